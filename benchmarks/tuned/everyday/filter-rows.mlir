// Collects the numbers of the rows whose price is in a range and whose quantity is below a limit.
//
// large: rows=1500000
// small: rows=2500
// inputs: low=0.2 high=0.45 limit=24
!price = memref<?xf32> // rows
!quantity = memref<?xi32> // rows
!selection = memref<?xi32> // rows
!result = memref<1xi32> // 1

func.func @filter_rows(%rows: index, %low: f32, %high: f32, %limit: i32, %price: !price,
    %quantity: !quantity, %selection: !selection, %result: !result) {
  %c0 = arith.constant 0 : index
  %false = arith.constant false
  %c1 = arith.constant 1 : index
  %count_out = affine.for %i = 0 to %rows iter_args(%count_in = %c0) -> (index) {
    %price_i = affine.load %price[%i] : !price
    %is_at_least = arith.cmpf oge, %price_i, %low : f32
    %both = scf.if %is_at_least -> (i1) {
      %price_i_2 = affine.load %price[%i] : !price
      %is_at_most = arith.cmpf ole, %price_i_2, %high : f32
      scf.yield %is_at_most : i1
    } else {
      scf.yield %false : i1
    }
    %both_2 = scf.if %both -> (i1) {
      %quantity_i = affine.load %quantity[%i] : !quantity
      %is_less = arith.cmpi slt, %quantity_i, %limit : i32
      scf.yield %is_less : i1
    } else {
      scf.yield %false : i1
    }
    %count_merged = scf.if %both_2 -> (index) {
      %count_next = arith.addi %count_in, %c1 : index
      %i_i32 = arith.index_cast %i : index to i32
      memref.store %i_i32, %selection[%count_in] : !selection
      scf.yield %count_next : index
    } else {
      scf.yield %count_in : index
    }
    affine.yield %count_merged : index
  }
  %count_out_i32 = arith.index_cast %count_out : index to i32
  affine.store %count_out_i32, %result[0] : !result
  return
}
