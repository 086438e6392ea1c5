// The solution and residual update of a conjugate gradient step, with the new squared residual.
//
// large: n=1030301
// small: n=1000
// inputs: alpha=0.37
!p = memref<?xf64> // n
!q = memref<?xf64> // n
!x = memref<?xf64> // n
!r = memref<?xf64> // n
!rho = memref<1xf64> // 1

func.func @residual_update(%n: index, %alpha: f64, %p: !p, %q: !q, %x: !x, %r: !r, %rho: !rho) {
  %c0_f64 = arith.constant 0.0 : f64
  %squares_out = affine.for %i = 0 to %n iter_args(%squares_in = %c0_f64) -> (f64) {
    %p_i = affine.load %p[%i] : !p
    %product = arith.mulf %alpha, %p_i : f64
    %x_i = affine.load %x[%i] : !x
    %x_new = arith.addf %x_i, %product : f64
    affine.store %x_new, %x[%i] : !x
    %q_i = affine.load %q[%i] : !q
    %product_2 = arith.mulf %alpha, %q_i : f64
    %r_i = affine.load %r[%i] : !r
    %r_new = arith.subf %r_i, %product_2 : f64
    affine.store %r_new, %r[%i] : !r
    %r_i_2 = affine.load %r[%i] : !r
    %r_i_3 = affine.load %r[%i] : !r
    %product_3 = arith.mulf %r_i_2, %r_i_3 : f64
    %squares_next = arith.addf %squares_in, %product_3 : f64
    affine.yield %squares_next : f64
  }
  affine.store %squares_out, %rho[0] : !rho
  return
}
