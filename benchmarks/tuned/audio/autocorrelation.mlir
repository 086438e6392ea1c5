// The autocorrelation of each frame of 16-bit speech, as a pitch tracker needs it.
//
// large: frames=5003 samples=441 lags=147
// small: frames=41 samples=161 lags=37
// inputs: speech=integers(-2000,2000)
!speech = memref<?x?xi16> // frames, samples
!out = memref<?x?xi32> // frames, lags

func.func @autocorrelation(%frames: index, %samples: index, %lags: index, %speech: !speech,
    %out: !out) {
  %c0_i32 = arith.constant 0 : i32
  affine.for %f = 0 to %frames {
    affine.for %lag = 0 to %lags {
      %sum = affine.for %n = affine_map<(d0) -> (d0)>(%lag) to %samples iter_args(%sum_in = %c0_i32) -> (i32) {
        %0 = affine.load %speech[%f, %n] : !speech
        %1 = affine.load %speech[%f, %n - %lag] : !speech
        %2 = arith.extsi %0 : i16 to i32
        %3 = arith.extsi %1 : i16 to i32
        %4 = arith.muli %2, %3 : i32
        %sum_2 = arith.addi %sum_in, %4 : i32
        affine.yield %sum_2 : i32
      }
      affine.store %sum, %out[%f, %lag] : !out
    }
  }
  return
}
