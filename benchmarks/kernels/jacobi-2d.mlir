// A five-point average, stepping from A to B and back.
//
// large: tsteps=500 n=1300
// small: tsteps=20 n=42
!A = memref<?x?xf64> // n, n
!B = memref<?x?xf64> // n, n

func.func @jacobi_2d(%tsteps: index, %n: index, %A: !A, %B: !B) {
  %c0_2 = arith.constant 0.2 : f64
  affine.for %t = 0 to %tsteps {
    affine.for %i = 1 to affine_map<()[s0] -> (s0 - 1)>()[%n] {
      affine.for %j = 1 to affine_map<()[s0] -> (s0 - 1)>()[%n] {
        %0 = affine.load %A[%i, %j] : !A
        %1 = affine.load %A[%i, %j - 1] : !A
        %2 = arith.addf %0, %1 : f64
        %3 = affine.load %A[%i, %j + 1] : !A
        %4 = arith.addf %2, %3 : f64
        %5 = affine.load %A[%i + 1, %j] : !A
        %6 = arith.addf %4, %5 : f64
        %7 = affine.load %A[%i - 1, %j] : !A
        %8 = arith.addf %6, %7 : f64
        %9 = arith.mulf %c0_2, %8 : f64
        affine.store %9, %B[%i, %j] : !B
      }
    }
    affine.for %i = 1 to affine_map<()[s0] -> (s0 - 1)>()[%n] {
      affine.for %j = 1 to affine_map<()[s0] -> (s0 - 1)>()[%n] {
        %10 = affine.load %B[%i, %j] : !B
        %11 = affine.load %B[%i, %j - 1] : !B
        %12 = arith.addf %10, %11 : f64
        %13 = affine.load %B[%i, %j + 1] : !B
        %14 = arith.addf %12, %13 : f64
        %15 = affine.load %B[%i + 1, %j] : !B
        %16 = arith.addf %14, %15 : f64
        %17 = affine.load %B[%i - 1, %j] : !B
        %18 = arith.addf %16, %17 : f64
        %19 = arith.mulf %c0_2, %18 : f64
        affine.store %19, %A[%i, %j] : !A
      }
    }
  }
  return
}
