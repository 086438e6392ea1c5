// Each row of the tensor A is multiplied by the matrix C4, in place.
//
// large: nq=140 nr=150 np=160
// small: nq=10 nr=12 np=20
!A = memref<?x?x?xf64> // nr, nq, np
!C4 = memref<?x?xf64> // np, np
!sum = memref<?xf64> // np

func.func @doitgen(%nq: index, %nr: index, %np: index, %A: !A, %C4: !C4, %sum: !sum) {
  %c0 = arith.constant 0.0 : f64
  affine.for %r = 0 to %nr {
    affine.for %q = 0 to %nq {
      affine.for %p = 0 to %np {
        affine.store %c0, %sum[%p] : !sum
        affine.for %s = 0 to %np {
          %0 = affine.load %sum[%p] : !sum
          %1 = affine.load %A[%r, %q, %s] : !A
          %2 = affine.load %C4[%s, %p] : !C4
          %3 = arith.mulf %1, %2 : f64
          %4 = arith.addf %0, %3 : f64
          affine.store %4, %sum[%p] : !sum
        }
      }
      affine.for %p = 0 to %np {
        %5 = affine.load %sum[%p] : !sum
        affine.store %5, %A[%r, %q, %p] : !A
      }
    }
  }
  return
}
