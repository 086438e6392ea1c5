// The product of a sparse matrix, stored row after row, and a vector.
//
// large: rows=120000
// small: rows=150
// inputs: count=integers(3,16) column=integers(0,rows) value=uniform(-1,1)
!count = memref<?xi32> // rows
!column = memref<?xi32> // 15 * rows
!value = memref<?xf64> // 15 * rows
!x = memref<?xf64> // rows
!y = memref<?xf64> // rows

func.func @sparse_product(%rows: index, %count: !count, %column: !column, %value: !value, %x: !x,
    %y: !y) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c0_f64 = arith.constant 0.0 : f64
  %start_out = affine.for %i = 0 to %rows iter_args(%start_in = %c0) -> (index) {
    %count_i = affine.load %count[%i] : !count
    %count_i_index = arith.index_cast %count_i : i32 to index
    %end = arith.addi %start_in, %count_i_index : index
    %total_out = scf.for %k = %start_in to %end step %c1 iter_args(%total_in = %c0_f64) -> (f64) {
      %value_k = memref.load %value[%k] : !value
      %column_k = memref.load %column[%k] : !column
      %column_k_index = arith.index_cast %column_k : i32 to index
      %x_value = memref.load %x[%column_k_index] : !x
      %product = arith.mulf %value_k, %x_value : f64
      %total_next = arith.addf %total_in, %product : f64
      scf.yield %total_next : f64
    }
    affine.store %total_out, %y[%i] : !y
    affine.yield %end : index
  }
  return
}
