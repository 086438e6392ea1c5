// Replaces the green pixels of an RGBA frame with those of a background.
//
// large: pixels=921600
// small: pixels=4000
// inputs: margin=40 frame=integers(0,256) background=integers(0,256)
!background = memref<?x4xi8> // pixels, 4
!frame = memref<?x4xi8> // pixels, 4

func.func @chroma_key(%pixels: index, %margin: i32, %background: !background, %frame: !frame) {
  %red_slot = memref.alloca() : memref<i32>
  %green_slot = memref.alloca() : memref<i32>
  %blue_slot = memref.alloca() : memref<i32>
  affine.for %i = 0 to %pixels {
    %frame_value = affine.load %frame[%i, 0] : !frame
    %frame_value_i32 = arith.extui %frame_value : i8 to i32
    memref.store %frame_value_i32, %red_slot[] : memref<i32>
    %frame_value_2 = affine.load %frame[%i, 1] : !frame
    %frame_value_i32_2 = arith.extui %frame_value_2 : i8 to i32
    memref.store %frame_value_i32_2, %green_slot[] : memref<i32>
    %frame_value_3 = affine.load %frame[%i, 2] : !frame
    %frame_value_i32_3 = arith.extui %frame_value_3 : i8 to i32
    memref.store %frame_value_i32_3, %blue_slot[] : memref<i32>
    %green = memref.load %green_slot[] : memref<i32>
    %red = memref.load %red_slot[] : memref<i32>
    %sum = arith.addi %red, %margin : i32
    %is_greater = arith.cmpi sgt, %green, %sum : i32
    %green_2 = memref.load %green_slot[] : memref<i32>
    %blue = memref.load %blue_slot[] : memref<i32>
    %sum_2 = arith.addi %blue, %margin : i32
    %is_greater_2 = arith.cmpi sgt, %green_2, %sum_2 : i32
    %both = arith.andi %is_greater, %is_greater_2 : i1
    scf.if %both {
      affine.for %c = 0 to 4 {
        %frame_new = affine.load %background[%i, %c] : !background
        affine.store %frame_new, %frame[%i, %c] : !frame
      }
    }
  }
  return
}
