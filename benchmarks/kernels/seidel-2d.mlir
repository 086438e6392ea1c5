// A nine-point average, in place.
//
// large: tsteps=500 n=2000
// small: tsteps=20 n=60
!A = memref<?x?xf64> // n, n

func.func @seidel_2d(%tsteps: index, %n: index, %A: !A) {
  %c9 = arith.constant 9.0 : f64
  affine.for %t = 0 to %tsteps {
    affine.for %i = 1 to affine_map<()[s0] -> (s0 - 1)>()[%n] {
      affine.for %j = 1 to affine_map<()[s0] -> (s0 - 1)>()[%n] {
        %0 = affine.load %A[%i - 1, %j - 1] : !A
        %1 = affine.load %A[%i - 1, %j] : !A
        %2 = arith.addf %0, %1 : f64
        %3 = affine.load %A[%i - 1, %j + 1] : !A
        %4 = arith.addf %2, %3 : f64
        %5 = affine.load %A[%i, %j - 1] : !A
        %6 = arith.addf %4, %5 : f64
        %7 = affine.load %A[%i, %j] : !A
        %8 = arith.addf %6, %7 : f64
        %9 = affine.load %A[%i, %j + 1] : !A
        %10 = arith.addf %8, %9 : f64
        %11 = affine.load %A[%i + 1, %j - 1] : !A
        %12 = arith.addf %10, %11 : f64
        %13 = affine.load %A[%i + 1, %j] : !A
        %14 = arith.addf %12, %13 : f64
        %15 = affine.load %A[%i + 1, %j + 1] : !A
        %16 = arith.addf %14, %15 : f64
        %17 = arith.divf %16, %c9 : f64
        affine.store %17, %A[%i, %j] : !A
      }
    }
  }
  return
}
