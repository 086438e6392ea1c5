// The Kronecker product of two matrices.
//
// large: m=40 n=35 p=30 q=33
// small: m=6 n=7 p=8 q=11
!A = memref<?x?xf64> // m, n
!B = memref<?x?xf64> // p, q
!C = memref<?x?xf64> // m * p, n * q

func.func @kronecker(%m: index, %n: index, %p: index, %q: index, %A: !A, %B: !B, %C: !C) {
  affine.for %i = 0 to %m {
    affine.for %j = 0 to %n {
      affine.for %k = 0 to %p {
        affine.for %l = 0 to %q {
          %A_ij = affine.load %A[%i, %j] : !A
          %B_kl = affine.load %B[%k, %l] : !B
          %product = arith.mulf %A_ij, %B_kl : f64
          %product_2 = arith.muli %i, %p : index
          %sum = arith.addi %product_2, %k : index
          %product_3 = arith.muli %j, %q : index
          %sum_2 = arith.addi %product_3, %l : index
          memref.store %product, %C[%sum, %sum_2] : !C
        }
      }
    }
  }
  return
}
