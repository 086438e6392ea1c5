// Run-length encoding of a mask into pairs of a count and a value.
//
// large: n=1000003
// small: n=10007
// inputs: in=integers(0,2)
!in = memref<?xi8> // n
!out = memref<?xi8> // 2 * n
!result = memref<1xi32> // 1

func.func @run_lengths(%n: index, %in: !in, %out: !out, %result: !result) {
  %c0 = arith.constant 0 : index
  %c1_i32 = arith.constant 1 : i32
  %c255_i32 = arith.constant 255 : i32
  %false = arith.constant false
  %c1 = arith.constant 1 : index
  %i_slot = memref.alloca() : memref<index>
  %length_slot = memref.alloca() : memref<index>
  %run_slot = memref.alloca() : memref<i32>
  memref.store %c0, %i_slot[] : memref<index>
  memref.store %c0, %length_slot[] : memref<index>
  scf.while : () -> () {
    %i = memref.load %i_slot[] : memref<index>
    %is_less = arith.cmpi slt, %i, %n : index
    scf.condition(%is_less)
  } do {
    memref.store %c1_i32, %run_slot[] : memref<i32>
    scf.while : () -> () {
      %i_2 = memref.load %i_slot[] : memref<index>
      %run = memref.load %run_slot[] : memref<i32>
      %run_index = arith.index_cast %run : i32 to index
      %sum = arith.addi %i_2, %run_index : index
      %is_less_2 = arith.cmpi slt, %sum, %n : index
      %run_2 = memref.load %run_slot[] : memref<i32>
      %is_less_3 = arith.cmpi slt, %run_2, %c255_i32 : i32
      %both = arith.andi %is_less_2, %is_less_3 : i1
      %both_2 = scf.if %both -> (i1) {
        %i_3 = memref.load %i_slot[] : memref<index>
        %run_3 = memref.load %run_slot[] : memref<i32>
        %run_index_2 = arith.index_cast %run_3 : i32 to index
        %sum_2 = arith.addi %i_3, %run_index_2 : index
        %in_value = memref.load %in[%sum_2] : !in
        %i_4 = memref.load %i_slot[] : memref<index>
        %in_i = memref.load %in[%i_4] : !in
        %in_value_i32 = arith.extui %in_value : i8 to i32
        %in_i_i32 = arith.extui %in_i : i8 to i32
        %is_equal = arith.cmpi eq, %in_value_i32, %in_i_i32 : i32
        scf.yield %is_equal : i1
      } else {
        scf.yield %false : i1
      }
      scf.condition(%both_2)
    } do {
      %run_4 = memref.load %run_slot[] : memref<i32>
      %run_next = arith.addi %run_4, %c1_i32 : i32
      memref.store %run_next, %run_slot[] : memref<i32>
      scf.yield
    }
    %run_5 = memref.load %run_slot[] : memref<i32>
    %length = memref.load %length_slot[] : memref<index>
    %length_next = arith.addi %length, %c1 : index
    memref.store %length_next, %length_slot[] : memref<index>
    %run_i8 = arith.trunci %run_5 : i32 to i8
    memref.store %run_i8, %out[%length] : !out
    %i_5 = memref.load %i_slot[] : memref<index>
    %in_i_2 = memref.load %in[%i_5] : !in
    %length_2 = memref.load %length_slot[] : memref<index>
    %length_next_2 = arith.addi %length_2, %c1 : index
    memref.store %length_next_2, %length_slot[] : memref<index>
    memref.store %in_i_2, %out[%length_2] : !out
    %run_6 = memref.load %run_slot[] : memref<i32>
    %i_6 = memref.load %i_slot[] : memref<index>
    %run_index_3 = arith.index_cast %run_6 : i32 to index
    %i_next = arith.addi %i_6, %run_index_3 : index
    memref.store %i_next, %i_slot[] : memref<index>
    scf.yield
  }
  %length_3 = memref.load %length_slot[] : memref<index>
  %length_i32 = arith.index_cast %length_3 : index to i32
  affine.store %length_i32, %result[0] : !result
  return
}
