// G = (A * B) * (C * D).
//
// large: ni=800 nj=900 nk=1000 nl=1100 nm=1200
// small: ni=16 nj=18 nk=20 nl=22 nm=24
!E = memref<?x?xf64> // ni, nj
!A = memref<?x?xf64> // ni, nk
!B = memref<?x?xf64> // nk, nj
!F = memref<?x?xf64> // nj, nl
!C = memref<?x?xf64> // nj, nm
!D = memref<?x?xf64> // nm, nl
!G = memref<?x?xf64> // ni, nl

func.func @three_mm(%ni: index, %nj: index, %nk: index, %nl: index, %nm: index, %E: !E, %A: !A,
    %B: !B, %F: !F, %C: !C, %D: !D, %G: !G) {
  %c0 = arith.constant 0.0 : f64
  affine.for %i = 0 to %ni {
    affine.for %j = 0 to %nj {
      affine.store %c0, %E[%i, %j] : !E
      affine.for %k = 0 to %nk {
        %0 = affine.load %E[%i, %j] : !E
        %1 = affine.load %A[%i, %k] : !A
        %2 = affine.load %B[%k, %j] : !B
        %3 = arith.mulf %1, %2 : f64
        %4 = arith.addf %0, %3 : f64
        affine.store %4, %E[%i, %j] : !E
      }
    }
  }
  affine.for %i = 0 to %nj {
    affine.for %j = 0 to %nl {
      affine.store %c0, %F[%i, %j] : !F
      affine.for %k = 0 to %nm {
        %5 = affine.load %F[%i, %j] : !F
        %6 = affine.load %C[%i, %k] : !C
        %7 = affine.load %D[%k, %j] : !D
        %8 = arith.mulf %6, %7 : f64
        %9 = arith.addf %5, %8 : f64
        affine.store %9, %F[%i, %j] : !F
      }
    }
  }
  affine.for %i = 0 to %ni {
    affine.for %j = 0 to %nl {
      affine.store %c0, %G[%i, %j] : !G
      affine.for %k = 0 to %nj {
        %10 = affine.load %G[%i, %j] : !G
        %11 = affine.load %E[%i, %k] : !E
        %12 = affine.load %F[%k, %j] : !F
        %13 = arith.mulf %11, %12 : f64
        %14 = arith.addf %10, %13 : f64
        affine.store %14, %G[%i, %j] : !G
      }
    }
  }
  return
}
