// Copies a string with a backslash before each quote and backslash.
//
// large: n=2000003
// small: n=10007
// inputs: text=integers(32,127)
!text = memref<?xi8> // n
!out = memref<?xi8> // 2 * n
!result = memref<1xi32> // 1

func.func @escape_quotes(%n: index, %text: !text, %out: !out, %result: !result) {
  %c0 = arith.constant 0 : index
  %c34_i32 = arith.constant 34 : i32
  %c92_i32 = arith.constant 92 : i32
  %c1 = arith.constant 1 : index
  %c92_i8 = arith.constant 92 : i8
  %length_out = affine.for %i = 0 to %n iter_args(%length_in = %c0) -> (index) {
    %c = affine.load %text[%i] : !text
    %c_i32 = arith.extsi %c : i8 to i32
    %is_equal = arith.cmpi eq, %c_i32, %c34_i32 : i32
    %c_i32_2 = arith.extsi %c : i8 to i32
    %is_equal_2 = arith.cmpi eq, %c_i32_2, %c92_i32 : i32
    %either = arith.ori %is_equal, %is_equal_2 : i1
    %length_merged = scf.if %either -> (index) {
      %length_next = arith.addi %length_in, %c1 : index
      memref.store %c92_i8, %out[%length_in] : !out
      scf.yield %length_next : index
    } else {
      scf.yield %length_in : index
    }
    %length_next_2 = arith.addi %length_merged, %c1 : index
    memref.store %c, %out[%length_merged] : !out
    affine.yield %length_next_2 : index
  }
  %length_out_i32 = arith.index_cast %length_out : index to i32
  affine.store %length_out_i32, %result[0] : !result
  return
}
