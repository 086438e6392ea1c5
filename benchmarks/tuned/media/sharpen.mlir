// Sharpens a greyscale image with a five-point kernel.
//
// large: height=1080 width=1920
// small: height=100 width=150
// inputs: in=integers(0,256)
!in = memref<?x?xi8> // height, width
!out = memref<?x?xi8> // height, width

func.func @sharpen(%height: index, %width: index, %in: !in, %out: !out) {
  %c5_i32 = arith.constant 5 : i32
  %c0_i32 = arith.constant 0 : i32
  %c255_i32 = arith.constant 255 : i32
  affine.for %y = 1 to affine_map<()[height] -> (height - 1)>()[%height] {
    affine.for %x = 1 to affine_map<()[width] -> (width - 1)>()[%width] {
      %in_yx = affine.load %in[%y, %x] : !in
      %in_yx_i32 = arith.extui %in_yx : i8 to i32
      %product = arith.muli %c5_i32, %in_yx_i32 : i32
      %in_value = affine.load %in[%y - 1, %x] : !in
      %in_value_i32 = arith.extui %in_value : i8 to i32
      %difference = arith.subi %product, %in_value_i32 : i32
      %in_value_2 = affine.load %in[%y + 1, %x] : !in
      %in_value_i32_2 = arith.extui %in_value_2 : i8 to i32
      %difference_2 = arith.subi %difference, %in_value_i32_2 : i32
      %in_value_3 = affine.load %in[%y, %x - 1] : !in
      %in_value_i32_3 = arith.extui %in_value_3 : i8 to i32
      %difference_3 = arith.subi %difference_2, %in_value_i32_3 : i32
      %in_value_4 = affine.load %in[%y, %x + 1] : !in
      %in_value_i32_4 = arith.extui %in_value_4 : i8 to i32
      %value = arith.subi %difference_3, %in_value_i32_4 : i32
      %is_less = arith.cmpi slt, %value, %c0_i32 : i32
      %is_greater = arith.cmpi sgt, %value, %c255_i32 : i32
      %selected = arith.select %is_greater, %c255_i32, %value : i32
      %selected_2 = arith.select %is_less, %c0_i32, %selected : i32
      %out_new = arith.trunci %selected_2 : i32 to i8
      affine.store %out_new, %out[%y, %x] : !out
    }
  }
  return
}
