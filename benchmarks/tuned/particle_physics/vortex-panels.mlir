// The velocity that a wing's straight vortex segments induce at each point, by the Biot-Savart law.
//
// large: points=1511 segments=1803
// small: points=67 segments=93
// inputs: core=0.0001 point=uniform(-1,1) segment=uniform(-1,1) circulation=uniform(-1,1)
!point = memref<?x3xf32> // points, 3
!segment = memref<?x2x3xf32> // segments, 2, 3
!circulation = memref<?xf32> // segments
!velocity = memref<?x3xf32> // points, 3

func.func @vortex_panels(%points: index, %segments: index, %core: f32, %point: !point,
    %segment: !segment, %circulation: !circulation, %velocity: !velocity) {
  %c0 = arith.constant 0.0 : f32
  %c0_07957747 = arith.constant 0.07957747 : f32
  affine.for %p = 0 to %points {
    %u, %v, %w = affine.for %s = 0 to %segments iter_args(%u_in = %c0, %v_in = %c0, %w_in = %c0) -> (f32, f32, f32) {
      %0 = affine.load %point[%p, 0] : !point
      %1 = affine.load %segment[%s, 0, 0] : !segment
      %ax = arith.subf %0, %1 : f32
      %2 = affine.load %point[%p, 0] : !point
      %3 = affine.load %segment[%s, 1, 0] : !segment
      %bx = arith.subf %2, %3 : f32
      %4 = affine.load %point[%p, 1] : !point
      %5 = affine.load %segment[%s, 0, 1] : !segment
      %ay = arith.subf %4, %5 : f32
      %6 = affine.load %point[%p, 1] : !point
      %7 = affine.load %segment[%s, 1, 1] : !segment
      %by = arith.subf %6, %7 : f32
      %8 = affine.load %point[%p, 2] : !point
      %9 = affine.load %segment[%s, 0, 2] : !segment
      %az = arith.subf %8, %9 : f32
      %10 = affine.load %point[%p, 2] : !point
      %11 = affine.load %segment[%s, 1, 2] : !segment
      %bz = arith.subf %10, %11 : f32
      %12 = arith.mulf %ax, %ax : f32
      %13 = arith.mulf %ay, %ay : f32
      %14 = arith.addf %12, %13 : f32
      %15 = arith.mulf %az, %az : f32
      %16 = arith.addf %14, %15 : f32
      %a = math.sqrt %16 : f32
      %17 = arith.mulf %bx, %bx : f32
      %18 = arith.mulf %by, %by : f32
      %19 = arith.addf %17, %18 : f32
      %20 = arith.mulf %bz, %bz : f32
      %21 = arith.addf %19, %20 : f32
      %b = math.sqrt %21 : f32
      %22 = arith.mulf %ax, %bx : f32
      %23 = arith.mulf %ay, %by : f32
      %24 = arith.addf %22, %23 : f32
      %25 = arith.mulf %az, %bz : f32
      %dot = arith.addf %24, %25 : f32
      %26 = affine.load %circulation[%s] : !circulation
      %27 = arith.mulf %c0_07957747, %26 : f32
      %28 = arith.addf %a, %b : f32
      %29 = arith.mulf %27, %28 : f32
      %30 = arith.mulf %a, %b : f32
      %31 = arith.mulf %a, %b : f32
      %32 = arith.addf %31, %dot : f32
      %33 = arith.mulf %30, %32 : f32
      %34 = arith.addf %33, %core : f32
      %scale = arith.divf %29, %34 : f32
      %35 = arith.mulf %ay, %bz : f32
      %36 = arith.mulf %az, %by : f32
      %37 = arith.subf %35, %36 : f32
      %38 = arith.mulf %scale, %37 : f32
      %u_2 = arith.addf %u_in, %38 : f32
      %39 = arith.mulf %az, %bx : f32
      %40 = arith.mulf %ax, %bz : f32
      %41 = arith.subf %39, %40 : f32
      %42 = arith.mulf %scale, %41 : f32
      %v_2 = arith.addf %v_in, %42 : f32
      %43 = arith.mulf %ax, %by : f32
      %44 = arith.mulf %ay, %bx : f32
      %45 = arith.subf %43, %44 : f32
      %46 = arith.mulf %scale, %45 : f32
      %w_2 = arith.addf %w_in, %46 : f32
      affine.yield %u_2, %v_2, %w_2 : f32, f32, f32
    }
    affine.store %u, %velocity[%p, 0] : !velocity
    affine.store %v, %velocity[%p, 1] : !velocity
    affine.store %w, %velocity[%p, 2] : !velocity
  }
  return
}
