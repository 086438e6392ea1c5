// A state-space layer's selective scan: a few decaying states per channel, driven by the tokens.
//
// large: tokens=701 channels=383 states=16
// small: tokens=29 channels=45 states=12
// inputs: x=uniform(-1,1) delta=uniform(0.001,0.1) A=uniform(-8,-0.5) B=uniform(-1,1) C=uniform(-1,1) h=0
!x = memref<?x?xf32> // tokens, channels
!delta = memref<?x?xf32> // tokens, channels
!A = memref<?x?xf32> // channels, states
!B = memref<?x?xf32> // tokens, states
!C = memref<?x?xf32> // tokens, states
!h = memref<?x?xf32> // channels, states
!y = memref<?x?xf32> // tokens, channels

func.func @selective_scan(%tokens: index, %channels: index, %states: index, %x: !x, %delta: !delta,
    %A: !A, %B: !B, %C: !C, %h: !h, %y: !y) {
  %c0_f32 = arith.constant 0.0 : f32
  affine.for %t = 0 to %tokens {
    affine.for %c = 0 to %channels {
      %dt = affine.load %delta[%t, %c] : !delta
      %sum = affine.for %s = 0 to %states iter_args(%sum_in = %c0_f32) -> (f32) {
        %0 = affine.load %A[%c, %s] : !A
        %1 = arith.mulf %dt, %0 : f32
        %2 = math.exp %1 : f32
        %3 = affine.load %h[%c, %s] : !h
        %4 = arith.mulf %2, %3 : f32
        %5 = affine.load %B[%t, %s] : !B
        %6 = arith.mulf %dt, %5 : f32
        %7 = affine.load %x[%t, %c] : !x
        %8 = arith.mulf %6, %7 : f32
        %9 = arith.addf %4, %8 : f32
        affine.store %9, %h[%c, %s] : !h
        %10 = affine.load %C[%t, %s] : !C
        %11 = affine.load %h[%c, %s] : !h
        %12 = arith.mulf %10, %11 : f32
        %sum_2 = arith.addf %sum_in, %12 : f32
        affine.yield %sum_2 : f32
      }
      affine.store %sum, %y[%t, %c] : !y
    }
  }
  return
}
