// A recurrent layer with ReLU over one sequence. `state[0]` is the initial state.
//
// large: steps=301 hidden=307 inputs=161
// small: steps=19 hidden=53 inputs=39
// inputs: x=uniform(-1,1) W=uniform(-0.1,0.1) U=uniform(-0.05,0.05)
!x = memref<?x?xf32> // steps, inputs
!W = memref<?x?xf32> // hidden, inputs
!U = memref<?x?xf32> // hidden, hidden
!bias = memref<?xf32> // hidden
!state = memref<?x?xf32> // steps + 1, hidden

func.func @rnn_layer(%steps: index, %hidden: index, %inputs: index, %x: !x, %W: !W, %U: !U,
    %bias: !bias, %state: !state) {
  %c0_f32 = arith.constant 0.0 : f32
  affine.for %t = 0 to %steps {
    affine.for %h = 0 to %hidden {
      %sum = affine.load %bias[%h] : !bias
      %sum_2 = affine.for %i = 0 to %inputs iter_args(%sum_in = %sum) -> (f32) {
        %0 = affine.load %W[%h, %i] : !W
        %1 = affine.load %x[%t, %i] : !x
        %2 = arith.mulf %0, %1 : f32
        %sum_3 = arith.addf %sum_in, %2 : f32
        affine.yield %sum_3 : f32
      }
      %sum_4 = affine.for %k = 0 to %hidden iter_args(%sum_in_2 = %sum_2) -> (f32) {
        %3 = affine.load %U[%h, %k] : !U
        %4 = affine.load %state[%t, %k] : !state
        %5 = arith.mulf %3, %4 : f32
        %sum_5 = arith.addf %sum_in_2, %5 : f32
        affine.yield %sum_5 : f32
      }
      %6 = arith.cmpf ogt, %sum_4, %c0_f32 : f32
      %7 = arith.select %6, %sum_4, %c0_f32 : f32
      affine.store %7, %state[%t + 1, %h] : !state
    }
  }
  return
}
