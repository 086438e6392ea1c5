// The gravitational acceleration of each body, summed over all pairs.
//
// large: n=3001
// small: n=150
// inputs: softening=0.0001 position=uniform(-1,1)
!position = memref<?x3xf64> // n, 3
!mass = memref<?xf64> // n
!acceleration = memref<?x3xf64> // n, 3

func.func @nbody(%n: index, %softening: f64, %position: !position, %mass: !mass,
    %acceleration: !acceleration) {
  %c0 = arith.constant 0.0 : f64
  affine.for %i = 0 to %n {
    %ax, %ay, %az = affine.for %j = 0 to %n iter_args(%ax_in = %c0, %ay_in = %c0, %az_in = %c0) -> (f64, f64, f64) {
      %0 = affine.load %position[%j, 0] : !position
      %1 = affine.load %position[%i, 0] : !position
      %dx = arith.subf %0, %1 : f64
      %2 = affine.load %position[%j, 1] : !position
      %3 = affine.load %position[%i, 1] : !position
      %dy = arith.subf %2, %3 : f64
      %4 = affine.load %position[%j, 2] : !position
      %5 = affine.load %position[%i, 2] : !position
      %dz = arith.subf %4, %5 : f64
      %6 = arith.mulf %dx, %dx : f64
      %7 = arith.mulf %dy, %dy : f64
      %8 = arith.addf %6, %7 : f64
      %9 = arith.mulf %dz, %dz : f64
      %10 = arith.addf %8, %9 : f64
      %r2 = arith.addf %10, %softening : f64
      %11 = affine.load %mass[%j] : !mass
      %12 = math.sqrt %r2 : f64
      %13 = arith.mulf %r2, %12 : f64
      %pull = arith.divf %11, %13 : f64
      %14 = arith.mulf %pull, %dx : f64
      %ax_2 = arith.addf %ax_in, %14 : f64
      %15 = arith.mulf %pull, %dy : f64
      %ay_2 = arith.addf %ay_in, %15 : f64
      %16 = arith.mulf %pull, %dz : f64
      %az_2 = arith.addf %az_in, %16 : f64
      affine.yield %ax_2, %ay_2, %az_2 : f64, f64, f64
    }
    affine.store %ax, %acceleration[%i, 0] : !acceleration
    affine.store %ay, %acceleration[%i, 1] : !acceleration
    affine.store %az, %acceleration[%i, 2] : !acceleration
  }
  return
}
