// The lower triangle of C = alpha * (A * transpose(B) + B * transpose(A)) + beta * C.
//
// large: m=1000 n=1200
// small: m=28 n=38
// inputs: alpha=1.5 beta=1.2
!C = memref<?x?xf64> // n, n
!A = memref<?x?xf64> // n, m
!B = memref<?x?xf64> // n, m

func.func @syr2k(%m: index, %n: index, %alpha: f64, %beta: f64, %C: !C, %A: !A, %B: !B) {
  affine.for %i = 0 to %n {
    affine.for %j = 0 to affine_map<(d0) -> (d0 + 1)>(%i) {
      %0 = affine.load %C[%i, %j] : !C
      %1 = arith.mulf %0, %beta : f64
      affine.store %1, %C[%i, %j] : !C
    }
    affine.for %k = 0 to %m {
      affine.for %j = 0 to affine_map<(d0) -> (d0 + 1)>(%i) {
        %2 = affine.load %C[%i, %j] : !C
        %3 = affine.load %A[%j, %k] : !A
        %4 = arith.mulf %3, %alpha : f64
        %5 = affine.load %B[%i, %k] : !B
        %6 = arith.mulf %4, %5 : f64
        %7 = affine.load %B[%j, %k] : !B
        %8 = arith.mulf %7, %alpha : f64
        %9 = affine.load %A[%i, %k] : !A
        %10 = arith.mulf %8, %9 : f64
        %11 = arith.addf %6, %10 : f64
        %12 = arith.addf %2, %11 : f64
        affine.store %12, %C[%i, %j] : !C
      }
    }
  }
  return
}
