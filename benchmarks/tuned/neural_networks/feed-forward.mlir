// A transformer's feed-forward block: widen each token, apply GELU, narrow it and add the residual.
//
// large: tokens=77 width=312 hidden=1100
// small: tokens=7 width=36 hidden=75
// inputs: x=uniform(-1,1) up=uniform(-0.1,0.1) down=uniform(-0.1,0.1) bias=uniform(-0.5,0.5)
!x = memref<?x?xf32> // tokens, width
!up = memref<?x?xf32> // hidden, width
!bias = memref<?xf32> // hidden
!down = memref<?x?xf32> // width, hidden
!active = memref<?xf32> // hidden
!y = memref<?x?xf32> // tokens, width

func.func @feed_forward(%tokens: index, %width: index, %hidden: index, %x: !x, %up: !up,
    %bias: !bias, %down: !down, %active: !active, %y: !y) {
  %c0_5_f32 = arith.constant 0.5 : f32
  %c0_044715_f32 = arith.constant 0.044715 : f32
  %c0_7978846_f32 = arith.constant 0.7978846 : f32
  %c1_f32 = arith.constant 1.0 : f32
  %c0_f32 = arith.constant 0.0 : f32
  affine.for %t = 0 to %tokens {
    affine.for %h = 0 to %hidden {
      %z = affine.load %bias[%h] : !bias
      %z_2 = affine.for %i = 0 to %width iter_args(%z_in = %z) -> (f32) {
        %0 = affine.load %up[%h, %i] : !up
        %1 = affine.load %x[%t, %i] : !x
        %2 = arith.mulf %0, %1 : f32
        %z_3 = arith.addf %z_in, %2 : f32
        affine.yield %z_3 : f32
      }
      %3 = arith.mulf %c0_5_f32, %z_2 : f32
      %4 = arith.mulf %c0_044715_f32, %z_2 : f32
      %5 = arith.mulf %4, %z_2 : f32
      %6 = arith.mulf %5, %z_2 : f32
      %7 = arith.addf %z_2, %6 : f32
      %8 = arith.mulf %c0_7978846_f32, %7 : f32
      %9 = math.tanh %8 : f32
      %10 = arith.addf %c1_f32, %9 : f32
      %11 = arith.mulf %3, %10 : f32
      affine.store %11, %active[%h] : !active
    }
    affine.for %i = 0 to %width {
      %sum = affine.for %h = 0 to %hidden iter_args(%sum_in = %c0_f32) -> (f32) {
        %12 = affine.load %down[%i, %h] : !down
        %13 = affine.load %active[%h] : !active
        %14 = arith.mulf %12, %13 : f32
        %sum_2 = arith.addf %sum_in, %14 : f32
        affine.yield %sum_2 : f32
      }
      %15 = affine.load %x[%t, %i] : !x
      %16 = arith.addf %15, %sum : f32
      affine.store %16, %y[%t, %i] : !y
    }
  }
  return
}
