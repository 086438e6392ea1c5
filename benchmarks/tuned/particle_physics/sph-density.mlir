// The density at each particle of a smoothed-particle fluid, by the cubic spline, each pair once.
//
// large: n=5003
// small: n=401
// inputs: h=0.12 mass=uniform(0.5,1.5)
!position = memref<?x3xf32> // n, 3
!mass = memref<?xf32> // n
!density = memref<?xf32> // n

func.func @sph_density(%n: index, %h: f32, %position: !position, %mass: !mass, %density: !density) {
  %c3_14159265_f32 = arith.constant 3.14159265 : f32
  %c1_f32 = arith.constant 1.0 : f32
  %c0_f32 = arith.constant 0.0 : f32
  %c4_f32 = arith.constant 4.0 : f32
  %c2_f32 = arith.constant 2.0 : f32
  %c1_5_f32 = arith.constant 1.5 : f32
  %c0_5_f32 = arith.constant 0.5 : f32
  %c0_25_f32 = arith.constant 0.25 : f32
  %0 = arith.mulf %c3_14159265_f32, %h : f32
  %1 = arith.mulf %0, %h : f32
  %2 = arith.mulf %1, %h : f32
  %norm = arith.divf %c1_f32, %2 : f32
  affine.for %i = 0 to %n {
    %3 = affine.load %mass[%i] : !mass
    %4 = arith.mulf %norm, %3 : f32
    affine.store %4, %density[%i] : !density
  }
  affine.for %i = 0 to %n {
    affine.for %j = affine_map<(d0) -> (d0 + 1)>(%i) to %n {
      %square = affine.for %d = 0 to 3 iter_args(%square_in = %c0_f32) -> (f32) {
        %5 = affine.load %position[%i, %d] : !position
        %6 = affine.load %position[%j, %d] : !position
        %apart = arith.subf %5, %6 : f32
        %7 = arith.mulf %apart, %apart : f32
        %square_2 = arith.addf %square_in, %7 : f32
        affine.yield %square_2 : f32
      }
      %8 = arith.mulf %c4_f32, %h : f32
      %9 = arith.mulf %8, %h : f32
      %10 = arith.cmpf olt, %square, %9 : f32
      scf.if %10 {
        %11 = math.sqrt %square : f32
        %q = arith.divf %11, %h : f32
        %rest = arith.subf %c2_f32, %q : f32
        %12 = arith.cmpf olt, %q, %c1_f32 : f32
        %13 = arith.mulf %c1_5_f32, %q : f32
        %14 = arith.mulf %13, %q : f32
        %15 = arith.mulf %c0_5_f32, %q : f32
        %16 = arith.subf %c1_f32, %15 : f32
        %17 = arith.mulf %14, %16 : f32
        %18 = arith.subf %c1_f32, %17 : f32
        %19 = arith.mulf %c0_25_f32, %rest : f32
        %20 = arith.mulf %19, %rest : f32
        %21 = arith.mulf %20, %rest : f32
        %22 = arith.select %12, %18, %21 : f32
        %w = arith.mulf %norm, %22 : f32
        %23 = affine.load %mass[%j] : !mass
        %24 = arith.mulf %23, %w : f32
        %25 = affine.load %density[%i] : !density
        %26 = arith.addf %25, %24 : f32
        affine.store %26, %density[%i] : !density
        %27 = affine.load %mass[%i] : !mass
        %28 = arith.mulf %27, %w : f32
        %29 = affine.load %density[%j] : !density
        %30 = arith.addf %29, %28 : f32
        affine.store %30, %density[%j] : !density
      }
    }
  }
  return
}
