// Winograd's F(2x2, 3x3) input transform of each overlapping 4x4 tile, channels last.
//
// large: rows=83 columns=111 channels=150
// small: rows=3 columns=5 channels=21
// inputs: in=uniform(-1,1)
!in = memref<?x?x?xf32> // 2 * rows + 2, 2 * columns + 2, channels
!half = memref<4x4xf32> // 4, 4
!out = memref<4x4x?x?x?xf32> // 4, 4, rows, columns, channels

func.func @winograd_input(%rows: index, %columns: index, %channels: index, %in: !in, %half: !half,
    %out: !out) {
  affine.for %y = 0 to %rows {
    affine.for %x = 0 to %columns {
      affine.for %c = 0 to %channels {
        affine.for %j = 0 to 4 {
          %d0 = affine.load %in[%y * 2, %x * 2 + %j, %c] : !in
          %d1 = affine.load %in[%y * 2 + 1, %x * 2 + %j, %c] : !in
          %d2 = affine.load %in[%y * 2 + 2, %x * 2 + %j, %c] : !in
          %d3 = affine.load %in[%y * 2 + 3, %x * 2 + %j, %c] : !in
          %0 = arith.subf %d0, %d2 : f32
          affine.store %0, %half[0, %j] : !half
          %1 = arith.addf %d1, %d2 : f32
          affine.store %1, %half[1, %j] : !half
          %2 = arith.subf %d2, %d1 : f32
          affine.store %2, %half[2, %j] : !half
          %3 = arith.subf %d1, %d3 : f32
          affine.store %3, %half[3, %j] : !half
        }
        affine.for %i = 0 to 4 {
          %4 = affine.load %half[%i, 0] : !half
          %5 = affine.load %half[%i, 2] : !half
          %6 = arith.subf %4, %5 : f32
          affine.store %6, %out[%i, 0, %y, %x, %c] : !out
          %7 = affine.load %half[%i, 1] : !half
          %8 = affine.load %half[%i, 2] : !half
          %9 = arith.addf %7, %8 : f32
          affine.store %9, %out[%i, 1, %y, %x, %c] : !out
          %10 = affine.load %half[%i, 2] : !half
          %11 = affine.load %half[%i, 1] : !half
          %12 = arith.subf %10, %11 : f32
          affine.store %12, %out[%i, 2, %y, %x, %c] : !out
          %13 = affine.load %half[%i, 1] : !half
          %14 = affine.load %half[%i, 3] : !half
          %15 = arith.subf %13, %14 : f32
          affine.store %15, %out[%i, 3, %y, %x, %c] : !out
        }
      }
    }
  }
  return
}
