// The heat equation on a cube, stepping from A to B and back.
//
// large: tsteps=500 n=120
// small: tsteps=20 n=12
!A = memref<?x?x?xf64> // n, n, n
!B = memref<?x?x?xf64> // n, n, n

func.func @heat_3d(%tsteps: index, %n: index, %A: !A, %B: !B) {
  %c0_125 = arith.constant 0.125 : f64
  %c2 = arith.constant 2.0 : f64
  affine.for %t = 1 to affine_map<()[s0] -> (s0 + 1)>()[%tsteps] {
    affine.for %i = 1 to affine_map<()[s0] -> (s0 - 1)>()[%n] {
      affine.for %j = 1 to affine_map<()[s0] -> (s0 - 1)>()[%n] {
        affine.for %k = 1 to affine_map<()[s0] -> (s0 - 1)>()[%n] {
          %0 = affine.load %A[%i + 1, %j, %k] : !A
          %1 = affine.load %A[%i, %j, %k] : !A
          %2 = arith.mulf %c2, %1 : f64
          %3 = arith.subf %0, %2 : f64
          %4 = affine.load %A[%i - 1, %j, %k] : !A
          %5 = arith.addf %3, %4 : f64
          %6 = arith.mulf %c0_125, %5 : f64
          %7 = affine.load %A[%i, %j + 1, %k] : !A
          %8 = arith.subf %7, %2 : f64
          %9 = affine.load %A[%i, %j - 1, %k] : !A
          %10 = arith.addf %8, %9 : f64
          %11 = arith.mulf %c0_125, %10 : f64
          %12 = arith.addf %6, %11 : f64
          %13 = affine.load %A[%i, %j, %k + 1] : !A
          %14 = arith.subf %13, %2 : f64
          %15 = affine.load %A[%i, %j, %k - 1] : !A
          %16 = arith.addf %14, %15 : f64
          %17 = arith.mulf %c0_125, %16 : f64
          %18 = arith.addf %12, %17 : f64
          %19 = arith.addf %18, %1 : f64
          affine.store %19, %B[%i, %j, %k] : !B
        }
      }
    }
    affine.for %i = 1 to affine_map<()[s0] -> (s0 - 1)>()[%n] {
      affine.for %j = 1 to affine_map<()[s0] -> (s0 - 1)>()[%n] {
        affine.for %k = 1 to affine_map<()[s0] -> (s0 - 1)>()[%n] {
          %20 = affine.load %B[%i + 1, %j, %k] : !B
          %21 = affine.load %B[%i, %j, %k] : !B
          %22 = arith.mulf %c2, %21 : f64
          %23 = arith.subf %20, %22 : f64
          %24 = affine.load %B[%i - 1, %j, %k] : !B
          %25 = arith.addf %23, %24 : f64
          %26 = arith.mulf %c0_125, %25 : f64
          %27 = affine.load %B[%i, %j + 1, %k] : !B
          %28 = arith.subf %27, %22 : f64
          %29 = affine.load %B[%i, %j - 1, %k] : !B
          %30 = arith.addf %28, %29 : f64
          %31 = arith.mulf %c0_125, %30 : f64
          %32 = arith.addf %26, %31 : f64
          %33 = affine.load %B[%i, %j, %k + 1] : !B
          %34 = arith.subf %33, %22 : f64
          %35 = affine.load %B[%i, %j, %k - 1] : !B
          %36 = arith.addf %34, %35 : f64
          %37 = arith.mulf %c0_125, %36 : f64
          %38 = arith.addf %32, %37 : f64
          %39 = arith.addf %38, %21 : f64
          affine.store %39, %A[%i, %j, %k] : !A
        }
      }
    }
  }
  return
}
