// Counts the lines and the words of a text.
//
// large: n=2500003
// small: n=30011
// inputs: text=integers(9,123)
!text = memref<?xi8> // n
!counts = memref<2xi32> // 2

func.func @word_count(%n: index, %text: !text, %counts: !counts) {
  %c0_i32 = arith.constant 0 : i32
  %c10_i32 = arith.constant 10 : i32
  %c1_i32 = arith.constant 1 : i32
  %c32_i32 = arith.constant 32 : i32
  %c9_i32 = arith.constant 9 : i32
  %lines_slot = memref.alloca() : memref<i32>
  %words_slot = memref.alloca() : memref<i32>
  %in_word_slot = memref.alloca() : memref<i32>
  %c_slot = memref.alloca() : memref<i8>
  memref.store %c0_i32, %lines_slot[] : memref<i32>
  memref.store %c0_i32, %words_slot[] : memref<i32>
  memref.store %c0_i32, %in_word_slot[] : memref<i32>
  affine.for %i = 0 to %n {
    %text_i = affine.load %text[%i] : !text
    memref.store %text_i, %c_slot[] : memref<i8>
    %c = memref.load %c_slot[] : memref<i8>
    %c_i32 = arith.extsi %c : i8 to i32
    %is_equal = arith.cmpi eq, %c_i32, %c10_i32 : i32
    scf.if %is_equal {
      %lines = memref.load %lines_slot[] : memref<i32>
      %lines_next = arith.addi %lines, %c1_i32 overflow<nsw> : i32
      memref.store %lines_next, %lines_slot[] : memref<i32>
    }
    %c_2 = memref.load %c_slot[] : memref<i8>
    %c_i32_2 = arith.extsi %c_2 : i8 to i32
    %is_equal_2 = arith.cmpi eq, %c_i32_2, %c32_i32 : i32
    %c_3 = memref.load %c_slot[] : memref<i8>
    %c_i32_3 = arith.extsi %c_3 : i8 to i32
    %is_equal_3 = arith.cmpi eq, %c_i32_3, %c10_i32 : i32
    %either = arith.ori %is_equal_2, %is_equal_3 : i1
    %c_4 = memref.load %c_slot[] : memref<i8>
    %c_i32_4 = arith.extsi %c_4 : i8 to i32
    %is_equal_4 = arith.cmpi eq, %c_i32_4, %c9_i32 : i32
    %either_2 = arith.ori %either, %is_equal_4 : i1
    scf.if %either_2 {
      memref.store %c0_i32, %in_word_slot[] : memref<i32>
    } else {
      %in_word = memref.load %in_word_slot[] : memref<i32>
      %is_equal_5 = arith.cmpi eq, %in_word, %c0_i32 : i32
      scf.if %is_equal_5 {
        memref.store %c1_i32, %in_word_slot[] : memref<i32>
        %words = memref.load %words_slot[] : memref<i32>
        %words_next = arith.addi %words, %c1_i32 overflow<nsw> : i32
        memref.store %words_next, %words_slot[] : memref<i32>
      }
    }
  }
  %lines_2 = memref.load %lines_slot[] : memref<i32>
  affine.store %lines_2, %counts[0] : !counts
  %words_2 = memref.load %words_slot[] : memref<i32>
  affine.store %words_2, %counts[1] : !counts
  return
}
