// Applies the Householder reflection I - tau v v' to a matrix from the left.
//
// large: m=1100 n=730
// small: m=60 n=50
// inputs: tau=0.004 v=uniform(-1,1)
!v = memref<?xf64> // m
!A = memref<?x?xf64> // m, n

func.func @householder_apply(%m: index, %n: index, %tau: f64, %v: !v, %A: !A) {
  %c0_f64 = arith.constant 0.0 : f64
  affine.for %j = 0 to %n {
    %dot_out = affine.for %i = 0 to %m iter_args(%dot_in = %c0_f64) -> (f64) {
      %v_i = affine.load %v[%i] : !v
      %A_ij = affine.load %A[%i, %j] : !A
      %product = arith.mulf %v_i, %A_ij : f64
      %dot_next = arith.addf %dot_in, %product : f64
      affine.yield %dot_next : f64
    }
    %dot_next_2 = arith.mulf %dot_out, %tau : f64
    affine.for %i = 0 to %m {
      %v_i_2 = affine.load %v[%i] : !v
      %product_2 = arith.mulf %dot_next_2, %v_i_2 : f64
      %A_ij_2 = affine.load %A[%i, %j] : !A
      %A_new = arith.subf %A_ij_2, %product_2 : f64
      affine.store %A_new, %A[%i, %j] : !A
    }
  }
  return
}
