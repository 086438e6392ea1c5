// Log mel energies of each frame: the power of an interleaved spectrum through a filter bank.
//
// large: frames=6007 bins=257 bands=40
// small: frames=23 bins=65 bands=20
// inputs: spectrum=uniform(-1,1)
!spectrum = memref<?x?x2xf32> // frames, bins, 2
!bank = memref<?x?xf32> // bands, bins
!power = memref<?xf32> // bins
!mel = memref<?x?xf32> // frames, bands

func.func @mel_energies(%frames: index, %bins: index, %bands: index, %spectrum: !spectrum,
    %bank: !bank, %power: !power, %mel: !mel) {
  %c0_f32 = arith.constant 0.0 : f32
  %c1em10_f32 = arith.constant 1.0e-10 : f32
  affine.for %f = 0 to %frames {
    affine.for %k = 0 to %bins {
      %0 = affine.load %spectrum[%f, %k, 0] : !spectrum
      %1 = affine.load %spectrum[%f, %k, 0] : !spectrum
      %2 = arith.mulf %0, %1 : f32
      %3 = affine.load %spectrum[%f, %k, 1] : !spectrum
      %4 = affine.load %spectrum[%f, %k, 1] : !spectrum
      %5 = arith.mulf %3, %4 : f32
      %6 = arith.addf %2, %5 : f32
      affine.store %6, %power[%k] : !power
    }
    affine.for %b = 0 to %bands {
      %sum = affine.for %k = 0 to %bins iter_args(%sum_in = %c0_f32) -> (f32) {
        %7 = affine.load %bank[%b, %k] : !bank
        %8 = affine.load %power[%k] : !power
        %9 = arith.mulf %7, %8 : f32
        %sum_2 = arith.addf %sum_in, %9 : f32
        affine.yield %sum_2 : f32
      }
      %10 = arith.cmpf ogt, %sum, %c1em10_f32 : f32
      %11 = arith.select %10, %sum, %c1em10_f32 : f32
      %12 = math.log %11 : f32
      affine.store %12, %mel[%f, %b] : !mel
    }
  }
  return
}
