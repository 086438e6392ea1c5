// Pearson's chi-square statistic of a contingency table.
//
// large: rows=900 columns=1200
// small: rows=70 columns=100
// inputs: observed=integers(1,200) row_total=0 column_total=0
!observed = memref<?x?xi32> // rows, columns
!row_total = memref<?xi32> // rows
!column_total = memref<?xi32> // columns
!result = memref<1xf64> // 1

func.func @chi_square(%rows: index, %columns: index, %observed: !observed, %row_total: !row_total,
    %column_total: !column_total, %result: !result) {
  %c0_i64 = arith.constant 0 : i64
  %c0_f64 = arith.constant 0.0 : f64
  %total_out_2 = affine.for %i = 0 to %rows iter_args(%total_in = %c0_i64) -> (i64) {
    %total_out = affine.for %j = 0 to %columns iter_args(%total_in_2 = %total_in) -> (i64) {
      %observed_ij = affine.load %observed[%i, %j] : !observed
      %row_total_i = affine.load %row_total[%i] : !row_total
      %row_total_new = arith.addi %row_total_i, %observed_ij overflow<nsw> : i32
      affine.store %row_total_new, %row_total[%i] : !row_total
      %observed_ij_2 = affine.load %observed[%i, %j] : !observed
      %column_total_j = affine.load %column_total[%j] : !column_total
      %column_total_new = arith.addi %column_total_j, %observed_ij_2 overflow<nsw> : i32
      affine.store %column_total_new, %column_total[%j] : !column_total
      %observed_ij_3 = affine.load %observed[%i, %j] : !observed
      %observed_ij_i64 = arith.extsi %observed_ij_3 : i32 to i64
      %total_next = arith.addi %total_in_2, %observed_ij_i64 overflow<nsw> : i64
      affine.yield %total_next : i64
    }
    affine.yield %total_out : i64
  }
  %statistic_out_2 = affine.for %i = 0 to %rows iter_args(%statistic_in = %c0_f64) -> (f64) {
    %statistic_out = affine.for %j = 0 to %columns
        iter_args(%statistic_in_2 = %statistic_in) -> (f64) {
      %row_total_i_2 = affine.load %row_total[%i] : !row_total
      %row_total_i_f64 = arith.sitofp %row_total_i_2 : i32 to f64
      %column_total_j_2 = affine.load %column_total[%j] : !column_total
      %column_total_j_f64 = arith.sitofp %column_total_j_2 : i32 to f64
      %product = arith.mulf %row_total_i_f64, %column_total_j_f64 : f64
      %total_out_f64 = arith.sitofp %total_out_2 : i64 to f64
      %expected = arith.divf %product, %total_out_f64 : f64
      %observed_ij_4 = affine.load %observed[%i, %j] : !observed
      %observed_ij_f64 = arith.sitofp %observed_ij_4 : i32 to f64
      %deviation = arith.subf %observed_ij_f64, %expected : f64
      %product_2 = arith.mulf %deviation, %deviation : f64
      %quotient = arith.divf %product_2, %expected : f64
      %statistic_next = arith.addf %statistic_in_2, %quotient : f64
      affine.yield %statistic_next : f64
    }
    affine.yield %statistic_out : f64
  }
  affine.store %statistic_out_2, %result[0] : !result
  return
}
