// The product of a band matrix and a vector that is padded at both ends.
//
// large: n=120000 half_width=6
// small: n=250 half_width=5
!band = memref<?x?xf64> // n, 2 * half_width + 1
!x = memref<?xf64> // n + 2 * half_width
!y = memref<?xf64> // n

func.func @banded_product(%n: index, %half_width: index, %band: !band, %x: !x, %y: !y) {
  %c0_f64 = arith.constant 0.0 : f64
  affine.for %i = 0 to %n {
    %sum_out = affine.for %k = 0 to affine_map<()[half_width]
        -> (half_width * 2 + 1)>()[%half_width] iter_args(%sum_in = %c0_f64) -> (f64) {
      %band_ik = affine.load %band[%i, %k] : !band
      %x_value = affine.load %x[%i + %k] : !x
      %product = arith.mulf %band_ik, %x_value : f64
      %sum_next = arith.addf %sum_in, %product : f64
      affine.yield %sum_next : f64
    }
    affine.store %sum_out, %y[%i] : !y
  }
  return
}
