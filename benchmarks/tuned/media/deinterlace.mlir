// Builds a frame from one field: copies its lines, and averages them for the missing lines.
//
// large: lines=540 width=1920
// small: lines=50 width=200
// inputs: field=integers(0,256)
!field = memref<?x?xi8> // lines, width
!frame = memref<?x?xi8> // 2 * lines, width

func.func @deinterlace(%lines: index, %width: index, %field: !field, %frame: !frame) {
  %c1 = arith.constant 1 : index
  %c1_i32 = arith.constant 1 : i32
  %c2_i32 = arith.constant 2 : i32
  affine.for %y = 0 to %lines {
    %sum = arith.addi %y, %c1 : index
    %is_less = arith.cmpi slt, %sum, %lines : index
    %sum_2 = arith.addi %y, %c1 : index
    %below = arith.select %is_less, %sum_2, %y : index
    affine.for %x = 0 to %width {
      %frame_new = affine.load %field[%y, %x] : !field
      affine.store %frame_new, %frame[%y * 2, %x] : !frame
      %field_yx = affine.load %field[%y, %x] : !field
      %field_value = memref.load %field[%below, %x] : !field
      %field_yx_i32 = arith.extui %field_yx : i8 to i32
      %field_value_i32 = arith.extui %field_value : i8 to i32
      %sum_3 = arith.addi %field_yx_i32, %field_value_i32 overflow<nsw> : i32
      %sum_4 = arith.addi %sum_3, %c1_i32 overflow<nsw> : i32
      %quotient = arith.divsi %sum_4, %c2_i32 : i32
      %frame_new_2 = arith.trunci %quotient : i32 to i8
      affine.store %frame_new_2, %frame[%y * 2 + 1, %x] : !frame
    }
  }
  return
}
