// A Wiener noise suppressor on interleaved spectra, with a decision-directed estimate of each SNR.
//
// large: frames=24007 bins=257
// small: frames=23 bins=129
// inputs: spectrum=uniform(-1,1) noise=uniform(0.05,0.2) clean=0
!spectrum = memref<?x?x2xf32> // frames, bins, 2
!noise = memref<?xf32> // bins
!clean = memref<?xf32> // bins

func.func @noise_suppression(%frames: index, %bins: index, %spectrum: !spectrum, %noise: !noise,
    %clean: !clean) {
  %c3 = arith.constant 3.0 : f32
  %c0_98 = arith.constant 0.98 : f32
  %c0_02 = arith.constant 0.02 : f32
  %c1 = arith.constant 1.0 : f32
  %c0_96 = arith.constant 0.96 : f32
  %c0 = arith.constant 0.0 : f32
  %c0_04 = arith.constant 0.04 : f32
  %c0_1 = arith.constant 0.1 : f32
  affine.for %f = 0 to %frames {
    affine.for %k = 0 to %bins {
      %re = affine.load %spectrum[%f, %k, 0] : !spectrum
      %im = affine.load %spectrum[%f, %k, 1] : !spectrum
      %0 = arith.mulf %re, %re : f32
      %1 = arith.mulf %im, %im : f32
      %power = arith.addf %0, %1 : f32
      %2 = affine.load %noise[%k] : !noise
      %3 = arith.mulf %c3, %2 : f32
      %4 = arith.cmpf olt, %power, %3 : f32
      scf.if %4 {
        %5 = affine.load %noise[%k] : !noise
        %6 = arith.mulf %c0_98, %5 : f32
        %7 = arith.mulf %c0_02, %power : f32
        %8 = arith.addf %6, %7 : f32
        affine.store %8, %noise[%k] : !noise
      }
      %9 = affine.load %noise[%k] : !noise
      %10 = arith.divf %power, %9 : f32
      %excess = arith.subf %10, %c1 : f32
      %11 = affine.load %clean[%k] : !clean
      %12 = arith.mulf %c0_96, %11 : f32
      %13 = affine.load %noise[%k] : !noise
      %14 = arith.divf %12, %13 : f32
      %15 = arith.cmpf ogt, %excess, %c0 : f32
      %16 = arith.select %15, %excess, %c0 : f32
      %17 = arith.mulf %c0_04, %16 : f32
      %prior = arith.addf %14, %17 : f32
      %18 = arith.addf %c1, %prior : f32
      %gain = arith.divf %prior, %18 : f32
      %19 = arith.cmpf ogt, %gain, %c0_1 : f32
      %gain_2 = arith.select %19, %gain, %c0_1 : f32
      %20 = arith.mulf %gain_2, %gain_2 : f32
      %21 = arith.mulf %20, %power : f32
      affine.store %21, %clean[%k] : !clean
      %22 = arith.mulf %gain_2, %re : f32
      affine.store %22, %spectrum[%f, %k, 0] : !spectrum
      %23 = arith.mulf %gain_2, %im : f32
      affine.store %23, %spectrum[%f, %k, 1] : !spectrum
    }
  }
  return
}
