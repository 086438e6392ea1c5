// One step of stochastic gradient descent with momentum and weight decay.
//
// large: n=2359296
// small: n=2500
// inputs: rate=0.01 momentum=0.9 decay=0.0001 gradient=uniform(-1,1)
!gradient = memref<?xf32> // n
!velocity = memref<?xf32> // n
!weight = memref<?xf32> // n

func.func @momentum_step(%n: index, %rate: f32, %momentum: f32, %decay: f32, %gradient: !gradient,
    %velocity: !velocity, %weight: !weight) {
  affine.for %i = 0 to %n {
    %gradient_i = affine.load %gradient[%i] : !gradient
    %weight_i = affine.load %weight[%i] : !weight
    %product = arith.mulf %decay, %weight_i : f32
    %g = arith.addf %gradient_i, %product : f32
    %velocity_i = affine.load %velocity[%i] : !velocity
    %product_2 = arith.mulf %momentum, %velocity_i : f32
    %velocity_new = arith.addf %product_2, %g : f32
    affine.store %velocity_new, %velocity[%i] : !velocity
    %velocity_i_2 = affine.load %velocity[%i] : !velocity
    %product_3 = arith.mulf %rate, %velocity_i_2 : f32
    %weight_i_2 = affine.load %weight[%i] : !weight
    %weight_new = arith.subf %weight_i_2, %product_3 : f32
    affine.store %weight_new, %weight[%i] : !weight
  }
  return
}
