// Charged particles in given electric and magnetic fields, moved by the Boris rotation.
//
// large: steps=101 particles=100003
// small: steps=9 particles=301
// inputs: dt=0.01 kick=0.005 E=uniform(-1,1) B=uniform(-4,4) velocity=uniform(-1,1)
!E = memref<?x3xf64> // particles, 3
!B = memref<?x3xf64> // particles, 3
!velocity = memref<?x3xf64> // particles, 3
!position = memref<?x3xf64> // particles, 3

func.func @boris_push(%steps: index, %particles: index, %dt: f64, %kick: f64, %E: !E, %B: !B,
    %velocity: !velocity, %position: !position) {
  %c1_f64 = arith.constant 1.0 : f64
  %c2_f64 = arith.constant 2.0 : f64
  affine.for %t = 0 to %steps {
    affine.for %p = 0 to %particles {
      %0 = affine.load %E[%p, 0] : !E
      %ex = arith.mulf %kick, %0 : f64
      %1 = affine.load %E[%p, 1] : !E
      %ey = arith.mulf %kick, %1 : f64
      %2 = affine.load %E[%p, 2] : !E
      %ez = arith.mulf %kick, %2 : f64
      %3 = affine.load %B[%p, 0] : !B
      %tx = arith.mulf %kick, %3 : f64
      %4 = affine.load %B[%p, 1] : !B
      %ty = arith.mulf %kick, %4 : f64
      %5 = affine.load %B[%p, 2] : !B
      %tz = arith.mulf %kick, %5 : f64
      %6 = affine.load %velocity[%p, 0] : !velocity
      %ux = arith.addf %6, %ex : f64
      %7 = affine.load %velocity[%p, 1] : !velocity
      %uy = arith.addf %7, %ey : f64
      %8 = affine.load %velocity[%p, 2] : !velocity
      %uz = arith.addf %8, %ez : f64
      %9 = arith.mulf %tx, %tx : f64
      %10 = arith.addf %c1_f64, %9 : f64
      %11 = arith.mulf %ty, %ty : f64
      %12 = arith.addf %10, %11 : f64
      %13 = arith.mulf %tz, %tz : f64
      %14 = arith.addf %12, %13 : f64
      %s = arith.divf %c2_f64, %14 : f64
      %15 = arith.mulf %uy, %tz : f64
      %16 = arith.mulf %uz, %ty : f64
      %17 = arith.subf %15, %16 : f64
      %wx = arith.addf %ux, %17 : f64
      %18 = arith.mulf %uz, %tx : f64
      %19 = arith.mulf %ux, %tz : f64
      %20 = arith.subf %18, %19 : f64
      %wy = arith.addf %uy, %20 : f64
      %21 = arith.mulf %ux, %ty : f64
      %22 = arith.mulf %uy, %tx : f64
      %23 = arith.subf %21, %22 : f64
      %wz = arith.addf %uz, %23 : f64
      %24 = arith.mulf %wy, %tz : f64
      %25 = arith.mulf %wz, %ty : f64
      %26 = arith.subf %24, %25 : f64
      %27 = arith.mulf %s, %26 : f64
      %28 = arith.addf %ux, %27 : f64
      %29 = arith.addf %28, %ex : f64
      affine.store %29, %velocity[%p, 0] : !velocity
      %30 = arith.mulf %wz, %tx : f64
      %31 = arith.mulf %wx, %tz : f64
      %32 = arith.subf %30, %31 : f64
      %33 = arith.mulf %s, %32 : f64
      %34 = arith.addf %uy, %33 : f64
      %35 = arith.addf %34, %ey : f64
      affine.store %35, %velocity[%p, 1] : !velocity
      %36 = arith.mulf %wx, %ty : f64
      %37 = arith.mulf %wy, %tx : f64
      %38 = arith.subf %36, %37 : f64
      %39 = arith.mulf %s, %38 : f64
      %40 = arith.addf %uz, %39 : f64
      %41 = arith.addf %40, %ez : f64
      affine.store %41, %velocity[%p, 2] : !velocity
      affine.for %d = 0 to 3 {
        %42 = affine.load %velocity[%p, %d] : !velocity
        %43 = arith.mulf %dt, %42 : f64
        %44 = affine.load %position[%p, %d] : !position
        %45 = arith.addf %44, %43 : f64
        affine.store %45, %position[%p, %d] : !position
      }
    }
  }
  return
}
