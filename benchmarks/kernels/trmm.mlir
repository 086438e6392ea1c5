// B = alpha * transpose(A) * B, for a lower triangular A with a unit diagonal.
//
// large: m=1000 n=1200
// small: m=38 n=46
// inputs: alpha=1.5
!A = memref<?x?xf64> // m, m
!B = memref<?x?xf64> // m, n

func.func @trmm(%m: index, %n: index, %alpha: f64, %A: !A, %B: !B) {
  affine.for %i = 0 to %m {
    affine.for %j = 0 to %n {
      affine.for %k = affine_map<(d0) -> (d0 + 1)>(%i) to %m {
        %0 = affine.load %B[%i, %j] : !B
        %1 = affine.load %A[%k, %i] : !A
        %2 = affine.load %B[%k, %j] : !B
        %3 = arith.mulf %1, %2 : f64
        %4 = arith.addf %0, %3 : f64
        affine.store %4, %B[%i, %j] : !B
      }
      %5 = affine.load %B[%i, %j] : !B
      %6 = arith.mulf %alpha, %5 : f64
      affine.store %6, %B[%i, %j] : !B
    }
  }
  return
}
