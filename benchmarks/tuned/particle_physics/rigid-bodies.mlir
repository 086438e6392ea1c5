// Tumbling rigid bodies: Euler's equations turn each spin, and the spin turns a unit quaternion.
//
// large: bodies=10007 steps=301
// small: bodies=301 steps=11
// inputs: dt=0.002 inertia=uniform(1,2) spin=uniform(-3,3) attitude=uniform(-1,1)
!inertia = memref<?x3xf64> // bodies, 3
!spin = memref<?x3xf64> // bodies, 3
!attitude = memref<?x4xf64> // bodies, 4

func.func @rigid_bodies(%bodies: index, %steps: index, %dt: f64, %inertia: !inertia, %spin: !spin,
    %attitude: !attitude) {
  %c0_5 = arith.constant 0.5 : f64
  %c0 = arith.constant 0.0 : f64
  %c1 = arith.constant 1.0 : f64
  affine.for %t = 0 to %steps {
    affine.for %b = 0 to %bodies {
      %p = affine.load %spin[%b, 0] : !spin
      %q = affine.load %spin[%b, 1] : !spin
      %r = affine.load %spin[%b, 2] : !spin
      %0 = affine.load %inertia[%b, 1] : !inertia
      %1 = affine.load %inertia[%b, 2] : !inertia
      %2 = arith.subf %0, %1 : f64
      %3 = arith.mulf %dt, %2 : f64
      %4 = arith.mulf %3, %q : f64
      %5 = arith.mulf %4, %r : f64
      %6 = affine.load %inertia[%b, 0] : !inertia
      %7 = arith.divf %5, %6 : f64
      %8 = arith.addf %p, %7 : f64
      affine.store %8, %spin[%b, 0] : !spin
      %9 = affine.load %inertia[%b, 2] : !inertia
      %10 = affine.load %inertia[%b, 0] : !inertia
      %11 = arith.subf %9, %10 : f64
      %12 = arith.mulf %dt, %11 : f64
      %13 = arith.mulf %12, %r : f64
      %14 = arith.mulf %13, %p : f64
      %15 = affine.load %inertia[%b, 1] : !inertia
      %16 = arith.divf %14, %15 : f64
      %17 = arith.addf %q, %16 : f64
      affine.store %17, %spin[%b, 1] : !spin
      %18 = affine.load %inertia[%b, 0] : !inertia
      %19 = affine.load %inertia[%b, 1] : !inertia
      %20 = arith.subf %18, %19 : f64
      %21 = arith.mulf %dt, %20 : f64
      %22 = arith.mulf %21, %p : f64
      %23 = arith.mulf %22, %q : f64
      %24 = affine.load %inertia[%b, 2] : !inertia
      %25 = arith.divf %23, %24 : f64
      %26 = arith.addf %r, %25 : f64
      affine.store %26, %spin[%b, 2] : !spin
      %w = affine.load %attitude[%b, 0] : !attitude
      %x = affine.load %attitude[%b, 1] : !attitude
      %y = affine.load %attitude[%b, 2] : !attitude
      %z = affine.load %attitude[%b, 3] : !attitude
      %27 = arith.mulf %c0_5, %dt : f64
      %28 = arith.mulf %x, %p : f64
      %29 = arith.mulf %y, %q : f64
      %30 = arith.addf %28, %29 : f64
      %31 = arith.mulf %z, %r : f64
      %32 = arith.addf %30, %31 : f64
      %33 = arith.mulf %27, %32 : f64
      %34 = arith.subf %w, %33 : f64
      affine.store %34, %attitude[%b, 0] : !attitude
      %35 = arith.mulf %c0_5, %dt : f64
      %36 = arith.mulf %w, %p : f64
      %37 = arith.mulf %y, %r : f64
      %38 = arith.addf %36, %37 : f64
      %39 = arith.mulf %z, %q : f64
      %40 = arith.subf %38, %39 : f64
      %41 = arith.mulf %35, %40 : f64
      %42 = arith.addf %x, %41 : f64
      affine.store %42, %attitude[%b, 1] : !attitude
      %43 = arith.mulf %c0_5, %dt : f64
      %44 = arith.mulf %w, %q : f64
      %45 = arith.mulf %z, %p : f64
      %46 = arith.addf %44, %45 : f64
      %47 = arith.mulf %x, %r : f64
      %48 = arith.subf %46, %47 : f64
      %49 = arith.mulf %43, %48 : f64
      %50 = arith.addf %y, %49 : f64
      affine.store %50, %attitude[%b, 2] : !attitude
      %51 = arith.mulf %c0_5, %dt : f64
      %52 = arith.mulf %w, %r : f64
      %53 = arith.mulf %x, %q : f64
      %54 = arith.addf %52, %53 : f64
      %55 = arith.mulf %y, %p : f64
      %56 = arith.subf %54, %55 : f64
      %57 = arith.mulf %51, %56 : f64
      %58 = arith.addf %z, %57 : f64
      affine.store %58, %attitude[%b, 3] : !attitude
      %square = affine.for %k = 0 to 4 iter_args(%square_in = %c0) -> (f64) {
        %59 = affine.load %attitude[%b, %k] : !attitude
        %60 = affine.load %attitude[%b, %k] : !attitude
        %61 = arith.mulf %59, %60 : f64
        %square_2 = arith.addf %square_in, %61 : f64
        affine.yield %square_2 : f64
      }
      %62 = math.sqrt %square : f64
      %scale = arith.divf %c1, %62 : f64
      affine.for %k = 0 to 4 {
        %63 = affine.load %attitude[%b, %k] : !attitude
        %64 = arith.mulf %63, %scale : f64
        affine.store %64, %attitude[%b, %k] : !attitude
      }
    }
  }
  return
}
