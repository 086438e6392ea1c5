// A direct-form FIR filter. The input starts with taps - 1 samples of history.
//
// large: n=480000 taps=127
// small: n=2000 taps=31
// inputs: h=uniform(-1,1) x=uniform(-1,1)
!h = memref<?xf32> // taps
!x = memref<?xf32> // n + taps - 1
!y = memref<?xf32> // n

func.func @fir(%n: index, %taps: index, %h: !h, %x: !x, %y: !y) {
  %c0 = arith.constant 0.0 : f32
  affine.for %i = 0 to %n {
    %sum = affine.for %k = 0 to %taps iter_args(%sum_in = %c0) -> (f32) {
      %0 = affine.load %h[%k] : !h
      %1 = affine.load %x[%i + symbol(%taps) - %k - 1] : !x
      %2 = arith.mulf %0, %1 : f32
      %sum_2 = arith.addf %sum_in, %2 : f32
      affine.yield %sum_2 : f32
    }
    affine.store %sum, %y[%i] : !y
  }
  return
}
