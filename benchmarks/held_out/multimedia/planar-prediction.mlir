// Planar intra prediction of 16x16 video blocks from their top and left neighbours.
//
// large: blocks=8160
// small: blocks=90
// inputs: top=integers(0,256) left=integers(0,256)
!top = memref<?x17xi8> // blocks, 17
!left = memref<?x17xi8> // blocks, 17
!out = memref<?x16x16xi8> // blocks, 16, 16

func.func @planar_prediction(%blocks: index, %top: !top, %left: !left, %out: !out) {
  %c15 = arith.constant 15 : index
  %c1 = arith.constant 1 : index
  %c16_i32 = arith.constant 16 : i32
  %c5_i32 = arith.constant 5 : i32
  affine.for %b = 0 to %blocks {
    affine.for %y = 0 to 16 {
      affine.for %x = 0 to 16 {
        %difference = arith.subi %c15, %x : index
        %left_by = affine.load %left[%b, %y] : !left
        %left_by_i32 = arith.extui %left_by : i8 to i32
        %left_by_index = arith.index_cast %left_by_i32 : i32 to index
        %product = arith.muli %difference, %left_by_index : index
        %sum = arith.addi %x, %c1 : index
        %top_value = affine.load %top[%b, 16] : !top
        %top_value_i32 = arith.extui %top_value : i8 to i32
        %top_value_index = arith.index_cast %top_value_i32 : i32 to index
        %product_2 = arith.muli %sum, %top_value_index : index
        %sum_2 = arith.addi %product, %product_2 : index
        %horizontal = arith.index_cast %sum_2 : index to i32
        %difference_2 = arith.subi %c15, %y : index
        %top_bx = affine.load %top[%b, %x] : !top
        %top_bx_i32 = arith.extui %top_bx : i8 to i32
        %top_bx_index = arith.index_cast %top_bx_i32 : i32 to index
        %product_3 = arith.muli %difference_2, %top_bx_index : index
        %sum_3 = arith.addi %y, %c1 : index
        %left_value = affine.load %left[%b, 16] : !left
        %left_value_i32 = arith.extui %left_value : i8 to i32
        %left_value_index = arith.index_cast %left_value_i32 : i32 to index
        %product_4 = arith.muli %sum_3, %left_value_index : index
        %sum_4 = arith.addi %product_3, %product_4 : index
        %vertical = arith.index_cast %sum_4 : index to i32
        %sum_5 = arith.addi %horizontal, %vertical : i32
        %sum_6 = arith.addi %sum_5, %c16_i32 : i32
        %shifted = arith.shrsi %sum_6, %c5_i32 : i32
        %out_new = arith.trunci %shifted : i32 to i8
        affine.store %out_new, %out[%b, %y, %x] : !out
      }
    }
  }
  return
}
