// The number of lines in a text and the length of the longest.
//
// large: n=3145000
// small: n=24000
// inputs: text=integers(10,70)
!text = memref<?xi8> // n
!result = memref<2xi32> // 2

func.func @longest_line(%n: index, %text: !text, %result: !result) {
  %c0_i32 = arith.constant 0 : i32
  %c10_i32 = arith.constant 10 : i32
  %c1_i32 = arith.constant 1 : i32
  %lines_slot = memref.alloca() : memref<i32>
  %length_slot = memref.alloca() : memref<i32>
  %longest_slot = memref.alloca() : memref<i32>
  memref.store %c0_i32, %lines_slot[] : memref<i32>
  memref.store %c0_i32, %length_slot[] : memref<i32>
  memref.store %c0_i32, %longest_slot[] : memref<i32>
  affine.for %i = 0 to %n {
    %text_i = affine.load %text[%i] : !text
    %text_i_i32 = arith.extui %text_i : i8 to i32
    %is_equal = arith.cmpi eq, %text_i_i32, %c10_i32 : i32
    scf.if %is_equal {
      %lines = memref.load %lines_slot[] : memref<i32>
      %lines_next = arith.addi %lines, %c1_i32 : i32
      memref.store %lines_next, %lines_slot[] : memref<i32>
      memref.store %c0_i32, %length_slot[] : memref<i32>
    } else {
      %length = memref.load %length_slot[] : memref<i32>
      %length_next = arith.addi %length, %c1_i32 : i32
      memref.store %length_next, %length_slot[] : memref<i32>
      %length_2 = memref.load %length_slot[] : memref<i32>
      %longest = memref.load %longest_slot[] : memref<i32>
      %is_greater = arith.cmpi sgt, %length_2, %longest : i32
      scf.if %is_greater {
        %length_3 = memref.load %length_slot[] : memref<i32>
        memref.store %length_3, %longest_slot[] : memref<i32>
      }
    }
  }
  %lines_2 = memref.load %lines_slot[] : memref<i32>
  affine.store %lines_2, %result[0] : !result
  %longest_2 = memref.load %longest_slot[] : memref<i32>
  affine.store %longest_2, %result[1] : !result
  return
}
