// One time step of particles that fall under gravity and bounce on the ground.
//
// large: n=500000
// small: n=1900
// inputs: dt=0.016 restitution=0.6 height=uniform(0,2) velocity=uniform(-20,10)
!height = memref<?xf32> // n
!velocity = memref<?xf32> // n

func.func @bouncing_particles(%n: index, %dt: f32, %restitution: f32, %height: !height,
    %velocity: !velocity) {
  %c9_81_f32 = arith.constant 9.81 : f32
  %c0_f32 = arith.constant 0.0 : f32
  affine.for %i = 0 to %n {
    %product = arith.mulf %c9_81_f32, %dt : f32
    %velocity_i = affine.load %velocity[%i] : !velocity
    %velocity_new = arith.subf %velocity_i, %product : f32
    affine.store %velocity_new, %velocity[%i] : !velocity
    %velocity_i_2 = affine.load %velocity[%i] : !velocity
    %product_2 = arith.mulf %velocity_i_2, %dt : f32
    %height_i = affine.load %height[%i] : !height
    %height_new = arith.addf %height_i, %product_2 : f32
    affine.store %height_new, %height[%i] : !height
    %height_i_2 = affine.load %height[%i] : !height
    %is_less = arith.cmpf olt, %height_i_2, %c0_f32 : f32
    scf.if %is_less {
      %height_i_3 = affine.load %height[%i] : !height
      %height_new_2 = arith.negf %height_i_3 : f32
      affine.store %height_new_2, %height[%i] : !height
      %negated = arith.negf %restitution : f32
      %velocity_i_3 = affine.load %velocity[%i] : !velocity
      %velocity_new_2 = arith.mulf %velocity_i_3, %negated : f32
      affine.store %velocity_new_2, %velocity[%i] : !velocity
    }
  }
  return
}
