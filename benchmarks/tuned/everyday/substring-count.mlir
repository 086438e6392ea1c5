// Counts the occurrences of a pattern in a text by direct comparison.
//
// large: n=2000003 length=6
// small: n=30011 length=6
// inputs: text=integers(97,113) pattern=integers(97,113) result=-1
!text = memref<?xi8> // n
!pattern = memref<?xi8> // length
!result = memref<1xi32> // 1

func.func @substring_count(%n: index, %length: index, %text: !text, %pattern: !pattern,
    %result: !result) {
  %c0_i32 = arith.constant 0 : i32
  %c0 = arith.constant 0 : index
  %false = arith.constant false
  %c1 = arith.constant 1 : index
  %c1_i32 = arith.constant 1 : i32
  %count_out = affine.for %i = 0 to affine_map<()[n, length] -> (n - length + 1)>()[%n, %length]
      iter_args(%count_in = %c0_i32) -> (i32) {
    %j_out = scf.while (%j_in = %c0) : (index) -> (index) {
      %is_less = arith.cmpi slt, %j_in, %length : index
      %both = scf.if %is_less -> (i1) {
        %sum = arith.addi %i, %j_in : index
        %text_value = memref.load %text[%sum] : !text
        %pattern_j = memref.load %pattern[%j_in] : !pattern
        %text_value_i32 = arith.extsi %text_value : i8 to i32
        %pattern_j_i32 = arith.extsi %pattern_j : i8 to i32
        %is_equal = arith.cmpi eq, %text_value_i32, %pattern_j_i32 : i32
        scf.yield %is_equal : i1
      } else {
        scf.yield %false : i1
      }
      scf.condition(%both) %j_in : index
    } do {
    ^body(%j: index):
      %j_next = arith.addi %j, %c1 : index
      scf.yield %j_next : index
    }
    %is_equal_2 = arith.cmpi eq, %j_out, %length : index
    %count_merged = scf.if %is_equal_2 -> (i32) {
      %count_next = arith.addi %count_in, %c1_i32 overflow<nsw> : i32
      scf.yield %count_next : i32
    } else {
      scf.yield %count_in : i32
    }
    affine.yield %count_merged : i32
  }
  affine.store %count_out, %result[0] : !result
  return
}
