// The bounding box of the dark pixels of a scanned page, for cropping.
//
// large: height=1754 width=1240
// small: height=150 width=203
// inputs: threshold=12 page=integers(0,256)
!page = memref<?x?xi8> // height, width
!box = memref<4xi32> // 4

func.func @content_bounds(%height: index, %width: index, %threshold: i32, %page: !page,
    %box: !box) {
  %cm1_i32 = arith.constant -1 : i32
  %left_slot = memref.alloca() : memref<i32>
  %right_slot = memref.alloca() : memref<i32>
  %top_slot = memref.alloca() : memref<i32>
  %bottom_slot = memref.alloca() : memref<i32>
  %width_i32 = arith.index_cast %width : index to i32
  memref.store %width_i32, %left_slot[] : memref<i32>
  memref.store %cm1_i32, %right_slot[] : memref<i32>
  %height_i32 = arith.index_cast %height : index to i32
  memref.store %height_i32, %top_slot[] : memref<i32>
  memref.store %cm1_i32, %bottom_slot[] : memref<i32>
  affine.for %y = 0 to %height {
    affine.for %x = 0 to %width {
      %page_yx = affine.load %page[%y, %x] : !page
      %page_yx_i32 = arith.extui %page_yx : i8 to i32
      %is_less = arith.cmpi slt, %page_yx_i32, %threshold : i32
      scf.if %is_less {
        %left = memref.load %left_slot[] : memref<i32>
        %x_i32 = arith.index_cast %x : index to i32
        %left_next = arith.minsi %left, %x_i32 : i32
        memref.store %left_next, %left_slot[] : memref<i32>
        %right = memref.load %right_slot[] : memref<i32>
        %x_i32_2 = arith.index_cast %x : index to i32
        %right_next = arith.maxsi %right, %x_i32_2 : i32
        memref.store %right_next, %right_slot[] : memref<i32>
        %top = memref.load %top_slot[] : memref<i32>
        %y_i32 = arith.index_cast %y : index to i32
        %top_next = arith.minsi %top, %y_i32 : i32
        memref.store %top_next, %top_slot[] : memref<i32>
        %bottom = memref.load %bottom_slot[] : memref<i32>
        %y_i32_2 = arith.index_cast %y : index to i32
        %bottom_next = arith.maxsi %bottom, %y_i32_2 : i32
        memref.store %bottom_next, %bottom_slot[] : memref<i32>
      }
    }
  }
  %left_2 = memref.load %left_slot[] : memref<i32>
  affine.store %left_2, %box[0] : !box
  %top_2 = memref.load %top_slot[] : memref<i32>
  affine.store %top_2, %box[1] : !box
  %right_2 = memref.load %right_slot[] : memref<i32>
  affine.store %right_2, %box[2] : !box
  %bottom_2 = memref.load %bottom_slot[] : memref<i32>
  affine.store %bottom_2, %box[3] : !box
  return
}
