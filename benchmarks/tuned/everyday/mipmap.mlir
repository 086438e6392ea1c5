// The next mipmap level of an RGBA texture: the rounded mean of each 2x2 block.
//
// large: height=768 width=1024
// small: height=30 width=50
// inputs: in=integers(0,256)
!in = memref<?x?x4xi8> // 2 * height, 2 * width, 4
!out = memref<?x?x4xi8> // height, width, 4

func.func @mipmap(%height: index, %width: index, %in: !in, %out: !out) {
  %c2_i32 = arith.constant 2 : i32
  affine.for %y = 0 to %height {
    affine.for %x = 0 to %width {
      affine.for %c = 0 to 4 {
        %in_value = affine.load %in[%y * 2, %x * 2, %c] : !in
        %in_value_2 = affine.load %in[%y * 2, %x * 2 + 1, %c] : !in
        %in_value_i32 = arith.extui %in_value : i8 to i32
        %in_value_i32_2 = arith.extui %in_value_2 : i8 to i32
        %top = arith.addi %in_value_i32, %in_value_i32_2 overflow<nsw> : i32
        %in_value_3 = affine.load %in[%y * 2 + 1, %x * 2, %c] : !in
        %in_value_4 = affine.load %in[%y * 2 + 1, %x * 2 + 1, %c] : !in
        %in_value_i32_3 = arith.extui %in_value_3 : i8 to i32
        %in_value_i32_4 = arith.extui %in_value_4 : i8 to i32
        %bottom = arith.addi %in_value_i32_3, %in_value_i32_4 overflow<nsw> : i32
        %sum = arith.addi %top, %bottom overflow<nsw> : i32
        %sum_2 = arith.addi %sum, %c2_i32 overflow<nsw> : i32
        %shifted = arith.shrsi %sum_2, %c2_i32 : i32
        %out_new = arith.trunci %shifted : i32 to i8
        affine.store %out_new, %out[%y, %x, %c] : !out
      }
    }
  }
  return
}
