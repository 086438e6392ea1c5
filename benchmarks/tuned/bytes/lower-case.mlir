// Converts ASCII text to lower case, in place.
//
// large: n=3000017
// small: n=30011
// inputs: text=integers(32,127)
!text = memref<?xi8> // n

func.func @lower_case(%n: index, %text: !text) {
  %c65_i32 = arith.constant 65 : i32
  %c90_i32 = arith.constant 90 : i32
  %false = arith.constant false
  %c32_i32 = arith.constant 32 : i32
  affine.for %i = 0 to %n {
    %text_i = affine.load %text[%i] : !text
    %text_i_i32 = arith.extsi %text_i : i8 to i32
    %is_at_least = arith.cmpi sge, %text_i_i32, %c65_i32 : i32
    %both = scf.if %is_at_least -> (i1) {
      %text_i_2 = affine.load %text[%i] : !text
      %text_i_i32_2 = arith.extsi %text_i_2 : i8 to i32
      %is_at_most = arith.cmpi sle, %text_i_i32_2, %c90_i32 : i32
      scf.yield %is_at_most : i1
    } else {
      scf.yield %false : i1
    }
    scf.if %both {
      %text_i_3 = affine.load %text[%i] : !text
      %text_i_i32_3 = arith.extsi %text_i_3 : i8 to i32
      %sum = arith.addi %text_i_i32_3, %c32_i32 overflow<nsw> : i32
      %text_new = arith.trunci %sum : i32 to i8
      affine.store %text_new, %text[%i] : !text
    }
  }
  return
}
