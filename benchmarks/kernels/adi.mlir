// Heat diffusion by alternating directions: a tridiagonal solve per column, then per row.
//
// large: tsteps=500 n=1000
// small: tsteps=20 n=30
!u = memref<?x?xf64> // n, n
!v = memref<?x?xf64> // n, n
!p = memref<?x?xf64> // n, n
!q = memref<?x?xf64> // n, n

func.func @adi(%tsteps: index, %n: index, %u: !u, %v: !v, %p: !p, %q: !q) {
  %c1 = arith.constant 1.0 : f64
  %c2 = arith.constant 2.0 : f64
  %c0 = arith.constant 0.0 : f64
  %0 = arith.index_cast %n : index to i64
  %1 = arith.sitofp %0 : i64 to f64
  %dx = arith.divf %c1, %1 : f64
  %2 = arith.index_cast %tsteps : index to i64
  %3 = arith.sitofp %2 : i64 to f64
  %dt = arith.divf %c1, %3 : f64
  %4 = arith.mulf %c2, %dt : f64
  %5 = arith.mulf %dx, %dx : f64
  %mul1 = arith.divf %4, %5 : f64
  %6 = arith.mulf %dx, %dx : f64
  %mul2 = arith.divf %dt, %6 : f64
  %7 = arith.negf %mul1 : f64
  %a = arith.divf %7, %c2 : f64
  %b = arith.addf %c1, %mul1 : f64
  %8 = arith.negf %mul2 : f64
  %d = arith.divf %8, %c2 : f64
  %e = arith.addf %c1, %mul2 : f64
  affine.for %t = 1 to affine_map<()[s0] -> (s0 + 1)>()[%tsteps] {
    affine.for %i = 1 to affine_map<()[s0] -> (s0 - 1)>()[%n] {
      affine.store %c1, %v[0, %i] : !v
      affine.store %c0, %p[%i, 0] : !p
      %9 = affine.load %v[0, %i] : !v
      affine.store %9, %q[%i, 0] : !q
      affine.for %j = 1 to affine_map<()[s0] -> (s0 - 1)>()[%n] {
        %10 = arith.negf %a : f64
        %11 = affine.load %p[%i, %j - 1] : !p
        %12 = arith.mulf %a, %11 : f64
        %13 = arith.addf %12, %b : f64
        %14 = arith.divf %10, %13 : f64
        affine.store %14, %p[%i, %j] : !p
        %15 = arith.negf %d : f64
        %16 = affine.load %u[%j, %i - 1] : !u
        %17 = arith.mulf %15, %16 : f64
        %18 = arith.mulf %c2, %d : f64
        %19 = arith.addf %c1, %18 : f64
        %20 = affine.load %u[%j, %i] : !u
        %21 = arith.mulf %19, %20 : f64
        %22 = arith.addf %17, %21 : f64
        %23 = affine.load %u[%j, %i + 1] : !u
        %24 = arith.mulf %d, %23 : f64
        %25 = arith.subf %22, %24 : f64
        %26 = affine.load %q[%i, %j - 1] : !q
        %27 = arith.mulf %a, %26 : f64
        %28 = arith.subf %25, %27 : f64
        %29 = affine.load %p[%i, %j - 1] : !p
        %30 = arith.mulf %a, %29 : f64
        %31 = arith.addf %30, %b : f64
        %32 = arith.divf %28, %31 : f64
        affine.store %32, %q[%i, %j] : !q
      }
      affine.store %c1, %v[symbol(%n) - 1, %i] : !v
      affine.for %j_up = 1 to affine_map<()[s0] -> (s0 - 1)>()[%n] {
        %j = affine.apply affine_map<(d0)[s0] -> (s0 - d0 - 1)>(%j_up)[%n]
        %33 = affine.load %p[%i, %j] : !p
        %34 = affine.load %v[%j + 1, %i] : !v
        %35 = arith.mulf %33, %34 : f64
        %36 = affine.load %q[%i, %j] : !q
        %37 = arith.addf %35, %36 : f64
        affine.store %37, %v[%j, %i] : !v
      }
    }
    affine.for %i = 1 to affine_map<()[s0] -> (s0 - 1)>()[%n] {
      affine.store %c1, %u[%i, 0] : !u
      affine.store %c0, %p[%i, 0] : !p
      %38 = affine.load %u[%i, 0] : !u
      affine.store %38, %q[%i, 0] : !q
      affine.for %j = 1 to affine_map<()[s0] -> (s0 - 1)>()[%n] {
        %39 = arith.negf %d : f64
        %40 = affine.load %p[%i, %j - 1] : !p
        %41 = arith.mulf %d, %40 : f64
        %42 = arith.addf %41, %e : f64
        %43 = arith.divf %39, %42 : f64
        affine.store %43, %p[%i, %j] : !p
        %44 = arith.negf %a : f64
        %45 = affine.load %v[%i - 1, %j] : !v
        %46 = arith.mulf %44, %45 : f64
        %47 = arith.mulf %c2, %a : f64
        %48 = arith.addf %c1, %47 : f64
        %49 = affine.load %v[%i, %j] : !v
        %50 = arith.mulf %48, %49 : f64
        %51 = arith.addf %46, %50 : f64
        %52 = affine.load %v[%i + 1, %j] : !v
        %53 = arith.mulf %a, %52 : f64
        %54 = arith.subf %51, %53 : f64
        %55 = affine.load %q[%i, %j - 1] : !q
        %56 = arith.mulf %d, %55 : f64
        %57 = arith.subf %54, %56 : f64
        %58 = affine.load %p[%i, %j - 1] : !p
        %59 = arith.mulf %d, %58 : f64
        %60 = arith.addf %59, %e : f64
        %61 = arith.divf %57, %60 : f64
        affine.store %61, %q[%i, %j] : !q
      }
      affine.store %c1, %u[%i, symbol(%n) - 1] : !u
      affine.for %j_up = 1 to affine_map<()[s0] -> (s0 - 1)>()[%n] {
        %j = affine.apply affine_map<(d0)[s0] -> (s0 - d0 - 1)>(%j_up)[%n]
        %62 = affine.load %p[%i, %j] : !p
        %63 = affine.load %u[%i, %j + 1] : !u
        %64 = arith.mulf %62, %63 : f64
        %65 = affine.load %q[%i, %j] : !q
        %66 = arith.addf %64, %65 : f64
        affine.store %66, %u[%i, %j] : !u
      }
    }
  }
  return
}
