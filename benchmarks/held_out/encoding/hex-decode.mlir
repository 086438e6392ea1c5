// Converts pairs of hexadecimal digits to bytes, without validation.
//
// large: n=1250000
// small: n=7500
// inputs: text=integers(48,103)
!text = memref<?xi8> // 2 * n
!out = memref<?xi8> // n

func.func @hex_decode(%n: index, %text: !text, %out: !out) {
  %c57_i32 = arith.constant 57 : i32
  %c48_i32 = arith.constant 48 : i32
  %c32_i32 = arith.constant 32 : i32
  %c97_i32 = arith.constant 97 : i32
  %c10_i32 = arith.constant 10 : i32
  %c16_i32 = arith.constant 16 : i32
  affine.for %i = 0 to %n {
    %text_value = affine.load %text[%i * 2] : !text
    %high = arith.extui %text_value : i8 to i32
    %text_value_2 = affine.load %text[%i * 2 + 1] : !text
    %low = arith.extui %text_value_2 : i8 to i32
    %is_at_most = arith.cmpi sle, %high, %c57_i32 : i32
    %difference = arith.subi %high, %c48_i32 overflow<nsw> : i32
    %merged = arith.ori %high, %c32_i32 : i32
    %difference_2 = arith.subi %merged, %c97_i32 overflow<nsw> : i32
    %sum = arith.addi %difference_2, %c10_i32 overflow<nsw> : i32
    %high_next = arith.select %is_at_most, %difference, %sum : i32
    %is_at_most_2 = arith.cmpi sle, %low, %c57_i32 : i32
    %difference_3 = arith.subi %low, %c48_i32 overflow<nsw> : i32
    %merged_2 = arith.ori %low, %c32_i32 : i32
    %difference_4 = arith.subi %merged_2, %c97_i32 overflow<nsw> : i32
    %sum_2 = arith.addi %difference_4, %c10_i32 overflow<nsw> : i32
    %low_next = arith.select %is_at_most_2, %difference_3, %sum_2 : i32
    %product = arith.muli %high_next, %c16_i32 overflow<nsw> : i32
    %sum_3 = arith.addi %product, %low_next overflow<nsw> : i32
    %out_new = arith.trunci %sum_3 : i32 to i8
    affine.store %out_new, %out[%i] : !out
  }
  return
}
