// C = alpha * A * B + beta * C, for a symmetric A given by its lower triangle.
//
// large: m=1000 n=1200
// small: m=30 n=40
// inputs: alpha=1.5 beta=1.2
!C = memref<?x?xf64> // m, n
!A = memref<?x?xf64> // m, m
!B = memref<?x?xf64> // m, n

func.func @symm(%m: index, %n: index, %alpha: f64, %beta: f64, %C: !C, %A: !A, %B: !B) {
  %c0 = arith.constant 0.0 : f64
  affine.for %i = 0 to %m {
    affine.for %j = 0 to %n {
      %sum_last = affine.for %k = 0 to affine_map<(d0) -> (d0)>(%i) iter_args(%sum = %c0) -> (f64) {
        %0 = affine.load %C[%k, %j] : !C
        %1 = affine.load %B[%i, %j] : !B
        %2 = arith.mulf %alpha, %1 : f64
        %3 = affine.load %A[%i, %k] : !A
        %4 = arith.mulf %2, %3 : f64
        %5 = arith.addf %0, %4 : f64
        affine.store %5, %C[%k, %j] : !C
        %6 = affine.load %B[%k, %j] : !B
        %7 = affine.load %A[%i, %k] : !A
        %8 = arith.mulf %6, %7 : f64
        %sum_1 = arith.addf %sum, %8 : f64
        affine.yield %sum_1 : f64
      }
      %9 = affine.load %C[%i, %j] : !C
      %10 = arith.mulf %beta, %9 : f64
      %11 = affine.load %B[%i, %j] : !B
      %12 = arith.mulf %alpha, %11 : f64
      %13 = affine.load %A[%i, %i] : !A
      %14 = arith.mulf %12, %13 : f64
      %15 = arith.addf %10, %14 : f64
      %16 = arith.mulf %alpha, %sum_last : f64
      %17 = arith.addf %15, %16 : f64
      affine.store %17, %C[%i, %j] : !C
    }
  }
  return
}
