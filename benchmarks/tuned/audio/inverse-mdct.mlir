// An audio decoder's inverse MDCT of 18 lines per band, windowed and added to the last block.
//
// large: blocks=3001 bands=31
// small: blocks=5 bands=31
// inputs: line=uniform(-1,1) basis=uniform(-1,1) tail=0
!line = memref<?x?x18xf32> // blocks, bands, 18
!basis = memref<36x18xf32> // 36, 18
!window = memref<36xf32> // 36
!tail = memref<?x18xf32> // bands, 18
!out = memref<?x18x?xf32> // blocks, 18, bands

func.func @inverse_mdct(%blocks: index, %bands: index, %line: !line, %basis: !basis,
    %window: !window, %tail: !tail, %out: !out) {
  %c0_f32 = arith.constant 0.0 : f32
  affine.for %t = 0 to %blocks {
    affine.for %b = 0 to %bands {
      affine.for %n = 0 to 18 {
        %early, %late = affine.for %k = 0 to 18 iter_args(%early_in = %c0_f32, %late_in = %c0_f32) -> (f32, f32) {
          %0 = affine.load %line[%t, %b, %k] : !line
          %1 = affine.load %basis[%n, %k] : !basis
          %2 = arith.mulf %0, %1 : f32
          %early_2 = arith.addf %early_in, %2 : f32
          %3 = affine.load %line[%t, %b, %k] : !line
          %4 = affine.load %basis[%n + 18, %k] : !basis
          %5 = arith.mulf %3, %4 : f32
          %late_2 = arith.addf %late_in, %5 : f32
          affine.yield %early_2, %late_2 : f32, f32
        }
        %6 = affine.load %tail[%b, %n] : !tail
        %7 = affine.load %window[%n] : !window
        %8 = arith.mulf %7, %early : f32
        %9 = arith.addf %6, %8 : f32
        affine.store %9, %out[%t, %n, %b] : !out
        %10 = affine.load %window[%n + 18] : !window
        %11 = arith.mulf %10, %late : f32
        affine.store %11, %tail[%b, %n] : !tail
      }
    }
  }
  return
}
