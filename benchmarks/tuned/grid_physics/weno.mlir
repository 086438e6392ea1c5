// Advection along a line by finite volumes, with fifth-order WENO values at the faces.
//
// large: cells=20011 steps=751
// small: cells=1501 steps=7
// inputs: courant=0.01 u=uniform(1,2)
!u = memref<?xf32> // cells + 5
!face = memref<?xf32> // cells + 1

func.func @weno(%cells: index, %steps: index, %courant: f32, %u: !u, %face: !face) {
  %c2_f32 = arith.constant 2.0 : f32
  %c4_f32 = arith.constant 4.0 : f32
  %c3_f32 = arith.constant 3.0 : f32
  %c1_0833334_f32 = arith.constant 1.0833334 : f32
  %c1em06_f32 = arith.constant 1.0e-06 : f32
  %c0_25_f32 = arith.constant 0.25 : f32
  %c0_1_f32 = arith.constant 0.1 : f32
  %c0_6_f32 = arith.constant 0.6 : f32
  %c0_3_f32 = arith.constant 0.3 : f32
  %c7_f32 = arith.constant 7.0 : f32
  %c11_f32 = arith.constant 11.0 : f32
  %c5_f32 = arith.constant 5.0 : f32
  %c6_f32 = arith.constant 6.0 : f32
  affine.for %t = 0 to %steps {
    affine.for %i = 0 to affine_map<()[s0] -> (s0 + 1)>()[%cells] {
      %a = affine.load %u[%i] : !u
      %b = affine.load %u[%i + 1] : !u
      %c = affine.load %u[%i + 2] : !u
      %d = affine.load %u[%i + 3] : !u
      %e = affine.load %u[%i + 4] : !u
      %0 = arith.mulf %c2_f32, %b : f32
      %1 = arith.subf %a, %0 : f32
      %p0 = arith.addf %1, %c : f32
      %2 = arith.mulf %c2_f32, %c : f32
      %3 = arith.subf %b, %2 : f32
      %p1 = arith.addf %3, %d : f32
      %4 = arith.mulf %c2_f32, %d : f32
      %5 = arith.subf %c, %4 : f32
      %p2 = arith.addf %5, %e : f32
      %6 = arith.mulf %c4_f32, %b : f32
      %7 = arith.subf %a, %6 : f32
      %8 = arith.mulf %c3_f32, %c : f32
      %q0 = arith.addf %7, %8 : f32
      %q1 = arith.subf %b, %d : f32
      %9 = arith.mulf %c3_f32, %c : f32
      %10 = arith.mulf %c4_f32, %d : f32
      %11 = arith.subf %9, %10 : f32
      %q2 = arith.addf %11, %e : f32
      %12 = arith.mulf %c1_0833334_f32, %p0 : f32
      %13 = arith.mulf %12, %p0 : f32
      %14 = arith.addf %c1em06_f32, %13 : f32
      %15 = arith.mulf %c0_25_f32, %q0 : f32
      %16 = arith.mulf %15, %q0 : f32
      %s0 = arith.addf %14, %16 : f32
      %17 = arith.mulf %c1_0833334_f32, %p1 : f32
      %18 = arith.mulf %17, %p1 : f32
      %19 = arith.addf %c1em06_f32, %18 : f32
      %20 = arith.mulf %c0_25_f32, %q1 : f32
      %21 = arith.mulf %20, %q1 : f32
      %s1 = arith.addf %19, %21 : f32
      %22 = arith.mulf %c1_0833334_f32, %p2 : f32
      %23 = arith.mulf %22, %p2 : f32
      %24 = arith.addf %c1em06_f32, %23 : f32
      %25 = arith.mulf %c0_25_f32, %q2 : f32
      %26 = arith.mulf %25, %q2 : f32
      %s2 = arith.addf %24, %26 : f32
      %27 = arith.mulf %s0, %s0 : f32
      %w0 = arith.divf %c0_1_f32, %27 : f32
      %28 = arith.mulf %s1, %s1 : f32
      %w1 = arith.divf %c0_6_f32, %28 : f32
      %29 = arith.mulf %s2, %s2 : f32
      %w2 = arith.divf %c0_3_f32, %29 : f32
      %30 = arith.mulf %c2_f32, %a : f32
      %31 = arith.mulf %c7_f32, %b : f32
      %32 = arith.subf %30, %31 : f32
      %33 = arith.mulf %c11_f32, %c : f32
      %34 = arith.addf %32, %33 : f32
      %35 = arith.mulf %w0, %34 : f32
      %36 = arith.mulf %c5_f32, %c : f32
      %37 = arith.subf %36, %b : f32
      %38 = arith.mulf %c2_f32, %d : f32
      %39 = arith.addf %37, %38 : f32
      %40 = arith.mulf %w1, %39 : f32
      %41 = arith.addf %35, %40 : f32
      %42 = arith.mulf %c2_f32, %c : f32
      %43 = arith.mulf %c5_f32, %d : f32
      %44 = arith.addf %42, %43 : f32
      %45 = arith.subf %44, %e : f32
      %46 = arith.mulf %w2, %45 : f32
      %47 = arith.addf %41, %46 : f32
      %48 = arith.addf %w0, %w1 : f32
      %49 = arith.addf %48, %w2 : f32
      %50 = arith.mulf %c6_f32, %49 : f32
      %51 = arith.divf %47, %50 : f32
      affine.store %51, %face[%i] : !face
    }
    affine.for %i = 0 to %cells {
      %52 = affine.load %face[%i + 1] : !face
      %53 = affine.load %face[%i] : !face
      %54 = arith.subf %52, %53 : f32
      %55 = arith.mulf %courant, %54 : f32
      %56 = affine.load %u[%i + 3] : !u
      %57 = arith.subf %56, %55 : f32
      affine.store %57, %u[%i + 3] : !u
    }
  }
  return
}
