// Parses the leading decimal digits of each fixed-width text field.
//
// large: rows=300000 width=9
// small: rows=2200 width=9
// inputs: field=integers(47,58)
!field = memref<?x?xi8> // rows, width
!out = memref<?xi32> // rows

func.func @parse_integers(%rows: index, %width: index, %field: !field, %out: !out) {
  %c0_i32 = arith.constant 0 : i32
  %c0 = arith.constant 0 : index
  %true = arith.constant true
  %c48_i32 = arith.constant 48 : i32
  %c57_i32 = arith.constant 57 : i32
  %false = arith.constant false
  %c10_i32 = arith.constant 10 : i32
  %c1 = arith.constant 1 : index
  %value_slot = memref.alloca() : memref<i32>
  %c_slot = memref.alloca() : memref<i8>
  affine.for %i = 0 to %rows {
    memref.store %c0_i32, %value_slot[] : memref<i32>
    %j_out, %running_out = scf.while (%j_in = %c0, %running_in = %true)
        : (index, i1) -> (index, i1) {
      %is_less = arith.cmpi slt, %j_in, %width : index
      %continues = arith.andi %running_in, %is_less : i1
      scf.condition(%continues) %j_in, %running_in : index, i1
    } do {
    ^body(%j: index, %running: i1):
      %field_ij = memref.load %field[%i, %j] : !field
      memref.store %field_ij, %c_slot[] : memref<i8>
      %c = memref.load %c_slot[] : memref<i8>
      %c_i32 = arith.extsi %c : i8 to i32
      %is_less_2 = arith.cmpi slt, %c_i32, %c48_i32 : i32
      %c_2 = memref.load %c_slot[] : memref<i8>
      %c_i32_2 = arith.extsi %c_2 : i8 to i32
      %is_greater = arith.cmpi sgt, %c_i32_2, %c57_i32 : i32
      %either = arith.ori %is_less_2, %is_greater : i1
      %j_merged, %running_merged = scf.if %either -> (index, i1) {
        scf.yield %j, %false : index, i1
      } else {
        %value = memref.load %value_slot[] : memref<i32>
        %product = arith.muli %value, %c10_i32 overflow<nsw> : i32
        %c_3 = memref.load %c_slot[] : memref<i8>
        %c_i32_3 = arith.extsi %c_3 : i8 to i32
        %difference = arith.subi %c_i32_3, %c48_i32 overflow<nsw> : i32
        %value_next = arith.addi %product, %difference overflow<nsw> : i32
        memref.store %value_next, %value_slot[] : memref<i32>
        %j_next = arith.addi %j, %c1 : index
        scf.yield %j_next, %running : index, i1
      }
      scf.yield %j_merged, %running_merged : index, i1
    }
    %value_2 = memref.load %value_slot[] : memref<i32>
    affine.store %value_2, %out[%i] : !out
  }
  return
}
