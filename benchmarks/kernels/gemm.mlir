// C = alpha * A * B + beta * C.
//
// large: ni=1000 nj=1100 nk=1200
// small: ni=30 nj=35 nk=40
// inputs: alpha=1.5 beta=1.2
!C = memref<?x?xf64> // ni, nj
!A = memref<?x?xf64> // ni, nk
!B = memref<?x?xf64> // nk, nj

func.func @gemm(%ni: index, %nj: index, %nk: index, %alpha: f64, %beta: f64, %C: !C, %A: !A,
    %B: !B) {
  affine.for %i = 0 to %ni {
    affine.for %j = 0 to %nj {
      %0 = affine.load %C[%i, %j] : !C
      %1 = arith.mulf %0, %beta : f64
      affine.store %1, %C[%i, %j] : !C
    }
    affine.for %k = 0 to %nk {
      affine.for %j = 0 to %nj {
        %2 = affine.load %C[%i, %j] : !C
        %3 = affine.load %A[%i, %k] : !A
        %4 = arith.mulf %alpha, %3 : f64
        %5 = affine.load %B[%k, %j] : !B
        %6 = arith.mulf %4, %5 : f64
        %7 = arith.addf %2, %6 : f64
        affine.store %7, %C[%i, %j] : !C
      }
    }
  }
  return
}
