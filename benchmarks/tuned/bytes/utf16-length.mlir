// The number of UTF-16 code units that a UTF-8 text needs.
//
// large: n=4194301
// small: n=30011
// inputs: text=integers(0,245)
!text = memref<?xi8> // n
!result = memref<1xi64> // 1

func.func @utf16_length(%n: index, %text: !text, %result: !result) {
  %c0_i64 = arith.constant 0 : i64
  %c192_i32 = arith.constant 192 : i32
  %c128_i32 = arith.constant 128 : i32
  %c1_i64 = arith.constant 1 : i64
  %c240_i32 = arith.constant 240 : i32
  %units_out = affine.for %i = 0 to %n iter_args(%units_in = %c0_i64) -> (i64) {
    %text_i = affine.load %text[%i] : !text
    %text_i_i32 = arith.extui %text_i : i8 to i32
    %masked = arith.andi %text_i_i32, %c192_i32 : i32
    %differs = arith.cmpi ne, %masked, %c128_i32 : i32
    %units_merged = scf.if %differs -> (i64) {
      %units_next = arith.addi %units_in, %c1_i64 : i64
      scf.yield %units_next : i64
    } else {
      scf.yield %units_in : i64
    }
    %text_i_2 = affine.load %text[%i] : !text
    %text_i_i32_2 = arith.extui %text_i_2 : i8 to i32
    %is_at_least = arith.cmpi sge, %text_i_i32_2, %c240_i32 : i32
    %units_merged_2 = scf.if %is_at_least -> (i64) {
      %units_next_2 = arith.addi %units_merged, %c1_i64 : i64
      scf.yield %units_next_2 : i64
    } else {
      scf.yield %units_merged : i64
    }
    affine.yield %units_merged_2 : i64
  }
  affine.store %units_out, %result[0] : !result
  return
}
