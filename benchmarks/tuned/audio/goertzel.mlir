// The power of chosen tones in each block of 16-bit audio, by Goertzel's recurrence.
//
// large: blocks=1501 tones=27 samples=205
// small: blocks=41 tones=11 samples=205
// inputs: audio=integers(-20000,20000) coefficient=uniform(-1.9,1.9)
!audio = memref<?x?xi16> // blocks, samples
!coefficient = memref<?xf64> // tones
!power = memref<?x?xf64> // blocks, tones

func.func @goertzel(%blocks: index, %tones: index, %samples: index, %audio: !audio,
    %coefficient: !coefficient, %power: !power) {
  %c0_f64 = arith.constant 0.0 : f64
  affine.for %b = 0 to %blocks {
    affine.for %k = 0 to %tones {
      %before, %last = affine.for %n = 0 to %samples iter_args(%before_in = %c0_f64, %last_in = %c0_f64) -> (f64, f64) {
        %0 = affine.load %audio[%b, %n] : !audio
        %1 = affine.load %coefficient[%k] : !coefficient
        %2 = arith.mulf %1, %last_in : f64
        %3 = arith.sitofp %0 : i16 to f64
        %4 = arith.addf %3, %2 : f64
        %next = arith.subf %4, %before_in : f64
        affine.yield %last_in, %next : f64, f64
      }
      %5 = arith.mulf %last, %last : f64
      %6 = arith.mulf %before, %before : f64
      %7 = arith.addf %5, %6 : f64
      %8 = affine.load %coefficient[%k] : !coefficient
      %9 = arith.mulf %8, %last : f64
      %10 = arith.mulf %9, %before : f64
      %11 = arith.subf %7, %10 : f64
      affine.store %11, %power[%b, %k] : !power
    }
  }
  return
}
