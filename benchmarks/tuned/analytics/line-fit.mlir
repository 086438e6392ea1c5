// The slope and intercept of a least-squares line.
//
// large: n=1250000
// small: n=1900
// inputs: x=uniform(0,50) y=uniform(-10,90)
!x = memref<?xf64> // n
!y = memref<?xf64> // n
!line = memref<2xf64> // 2

func.func @line_fit(%n: index, %x: !x, %y: !y, %line: !line) {
  %c0_f64 = arith.constant 0.0 : f64
  %sx_out, %sy_out, %sxx_out, %sxy_out = affine.for %i = 0 to %n
      iter_args(%sx_in = %c0_f64, %sy_in = %c0_f64, %sxx_in = %c0_f64, %sxy_in = %c0_f64) -> (f64,
      f64, f64, f64) {
    %x_i = affine.load %x[%i] : !x
    %sx_next = arith.addf %sx_in, %x_i : f64
    %y_i = affine.load %y[%i] : !y
    %sy_next = arith.addf %sy_in, %y_i : f64
    %x_i_2 = affine.load %x[%i] : !x
    %x_i_3 = affine.load %x[%i] : !x
    %product = arith.mulf %x_i_2, %x_i_3 : f64
    %sxx_next = arith.addf %sxx_in, %product : f64
    %x_i_4 = affine.load %x[%i] : !x
    %y_i_2 = affine.load %y[%i] : !y
    %product_2 = arith.mulf %x_i_4, %y_i_2 : f64
    %sxy_next = arith.addf %sxy_in, %product_2 : f64
    affine.yield %sx_next, %sy_next, %sxx_next, %sxy_next : f64, f64, f64, f64
  }
  %n_i64 = arith.index_cast %n : index to i64
  %n_f64 = arith.sitofp %n_i64 : i64 to f64
  %product_3 = arith.mulf %n_f64, %sxy_out : f64
  %product_4 = arith.mulf %sx_out, %sy_out : f64
  %difference = arith.subf %product_3, %product_4 : f64
  %n_i64_2 = arith.index_cast %n : index to i64
  %n_f64_2 = arith.sitofp %n_i64_2 : i64 to f64
  %product_5 = arith.mulf %n_f64_2, %sxx_out : f64
  %product_6 = arith.mulf %sx_out, %sx_out : f64
  %difference_2 = arith.subf %product_5, %product_6 : f64
  %slope = arith.divf %difference, %difference_2 : f64
  affine.store %slope, %line[0] : !line
  %product_7 = arith.mulf %slope, %sx_out : f64
  %difference_3 = arith.subf %sy_out, %product_7 : f64
  %n_i64_3 = arith.index_cast %n : index to i64
  %n_f64_3 = arith.sitofp %n_i64_3 : i64 to f64
  %line_new = arith.divf %difference_3, %n_f64_3 : f64
  affine.store %line_new, %line[1] : !line
  return
}
