// The mean of each bootstrap resample, given the drawn indices.
//
// large: resamples=1000 n=1873
// small: resamples=30 n=240
// inputs: draws=integers(0,n)
!x = memref<?xf64> // n
!draws = memref<?x?xi32> // resamples, n
!means = memref<?xf64> // resamples

func.func @bootstrap_means(%resamples: index, %n: index, %x: !x, %draws: !draws, %means: !means) {
  %c0_f64 = arith.constant 0.0 : f64
  affine.for %r = 0 to %resamples {
    %sum_out = affine.for %i = 0 to %n iter_args(%sum_in = %c0_f64) -> (f64) {
      %draws_ri = affine.load %draws[%r, %i] : !draws
      %draws_ri_index = arith.index_cast %draws_ri : i32 to index
      %x_value = memref.load %x[%draws_ri_index] : !x
      %sum_next = arith.addf %sum_in, %x_value : f64
      affine.yield %sum_next : f64
    }
    %n_i64 = arith.index_cast %n : index to i64
    %n_f64 = arith.sitofp %n_i64 : i64 to f64
    %means_new = arith.divf %sum_out, %n_f64 : f64
    affine.store %means_new, %means[%r] : !means
  }
  return
}
