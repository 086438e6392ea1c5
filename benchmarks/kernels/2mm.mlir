// D = alpha * A * B * C + beta * D.
//
// large: ni=800 nj=900 nk=1100 nl=1200
// small: ni=16 nj=18 nk=22 nl=24
// inputs: alpha=1.5 beta=1.2
!tmp = memref<?x?xf64> // ni, nj
!A = memref<?x?xf64> // ni, nk
!B = memref<?x?xf64> // nk, nj
!C = memref<?x?xf64> // nj, nl
!D = memref<?x?xf64> // ni, nl

func.func @two_mm(%ni: index, %nj: index, %nk: index, %nl: index, %alpha: f64, %beta: f64,
    %tmp: !tmp, %A: !A, %B: !B, %C: !C, %D: !D) {
  %c0 = arith.constant 0.0 : f64
  affine.for %i = 0 to %ni {
    affine.for %j = 0 to %nj {
      affine.store %c0, %tmp[%i, %j] : !tmp
      affine.for %k = 0 to %nk {
        %0 = affine.load %tmp[%i, %j] : !tmp
        %1 = affine.load %A[%i, %k] : !A
        %2 = arith.mulf %alpha, %1 : f64
        %3 = affine.load %B[%k, %j] : !B
        %4 = arith.mulf %2, %3 : f64
        %5 = arith.addf %0, %4 : f64
        affine.store %5, %tmp[%i, %j] : !tmp
      }
    }
  }
  affine.for %i = 0 to %ni {
    affine.for %j = 0 to %nl {
      %6 = affine.load %D[%i, %j] : !D
      %7 = arith.mulf %6, %beta : f64
      affine.store %7, %D[%i, %j] : !D
      affine.for %k = 0 to %nj {
        %8 = affine.load %D[%i, %j] : !D
        %9 = affine.load %tmp[%i, %k] : !tmp
        %10 = affine.load %C[%k, %j] : !C
        %11 = arith.mulf %9, %10 : f64
        %12 = arith.addf %8, %11 : f64
        affine.store %12, %D[%i, %j] : !D
      }
    }
  }
  return
}
