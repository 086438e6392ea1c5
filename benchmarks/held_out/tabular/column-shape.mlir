// The skewness and excess kurtosis of each column of a row-major table.
//
// large: rows=52000 columns=37
// small: rows=150 columns=21
!x = memref<?x?xf64> // rows, columns
!skewness = memref<?xf64> // columns
!kurtosis = memref<?xf64> // columns

func.func @column_shape(%rows: index, %columns: index, %x: !x, %skewness: !skewness,
    %kurtosis: !kurtosis) {
  %c0_f64 = arith.constant 0.0 : f64
  %c3_f64 = arith.constant 3.0 : f64
  affine.for %j = 0 to %columns {
    %mean_out = affine.for %i = 0 to %rows iter_args(%mean_in = %c0_f64) -> (f64) {
      %x_ij = affine.load %x[%i, %j] : !x
      %mean_next = arith.addf %mean_in, %x_ij : f64
      affine.yield %mean_next : f64
    }
    %rows_i64 = arith.index_cast %rows : index to i64
    %rows_f64 = arith.sitofp %rows_i64 : i64 to f64
    %mean_next_2 = arith.divf %mean_out, %rows_f64 : f64
    %m2_out, %m3_out, %m4_out = affine.for %i = 0 to %rows
        iter_args(%m2_in = %c0_f64, %m3_in = %c0_f64, %m4_in = %c0_f64) -> (f64, f64, f64) {
      %x_ij_2 = affine.load %x[%i, %j] : !x
      %d = arith.subf %x_ij_2, %mean_next_2 : f64
      %product = arith.mulf %d, %d : f64
      %m2_next = arith.addf %m2_in, %product : f64
      %product_2 = arith.mulf %d, %d : f64
      %product_3 = arith.mulf %product_2, %d : f64
      %m3_next = arith.addf %m3_in, %product_3 : f64
      %product_4 = arith.mulf %d, %d : f64
      %product_5 = arith.mulf %product_4, %d : f64
      %product_6 = arith.mulf %product_5, %d : f64
      %m4_next = arith.addf %m4_in, %product_6 : f64
      affine.yield %m2_next, %m3_next, %m4_next : f64, f64, f64
    }
    %rows_i64_2 = arith.index_cast %rows : index to i64
    %rows_f64_2 = arith.sitofp %rows_i64_2 : i64 to f64
    %variance = arith.divf %m2_out, %rows_f64_2 : f64
    %rows_i64_3 = arith.index_cast %rows : index to i64
    %rows_f64_3 = arith.sitofp %rows_i64_3 : i64 to f64
    %quotient = arith.divf %m3_out, %rows_f64_3 : f64
    %root = math.sqrt %variance : f64
    %product_7 = arith.mulf %variance, %root : f64
    %skewness_new = arith.divf %quotient, %product_7 : f64
    affine.store %skewness_new, %skewness[%j] : !skewness
    %rows_i64_4 = arith.index_cast %rows : index to i64
    %rows_f64_4 = arith.sitofp %rows_i64_4 : i64 to f64
    %quotient_2 = arith.divf %m4_out, %rows_f64_4 : f64
    %product_8 = arith.mulf %variance, %variance : f64
    %quotient_3 = arith.divf %quotient_2, %product_8 : f64
    %kurtosis_new = arith.subf %quotient_3, %c3_f64 : f64
    affine.store %kurtosis_new, %kurtosis[%j] : !kurtosis
  }
  return
}
