// Grey-world white balance of a 12-bit RGB image: scales red and blue to the mean of green.
//
// large: pixels=1228800
// small: pixels=4800
// inputs: rgb=integers(0,4096)
!rgb = memref<?x3xi16> // pixels, 3

func.func @white_balance(%pixels: index, %rgb: !rgb) {
  %c0_i64 = arith.constant 0 : i64
  %c4095_i32 = arith.constant 4095 : i32
  %red_slot = memref.alloca() : memref<i64>
  %green_slot = memref.alloca() : memref<i64>
  %blue_slot = memref.alloca() : memref<i64>
  %red_gain_slot = memref.alloca() : memref<f32>
  %blue_gain_slot = memref.alloca() : memref<f32>
  memref.store %c0_i64, %red_slot[] : memref<i64>
  memref.store %c0_i64, %green_slot[] : memref<i64>
  memref.store %c0_i64, %blue_slot[] : memref<i64>
  affine.for %i = 0 to %pixels {
    %rgb_value = affine.load %rgb[%i, 0] : !rgb
    %red = memref.load %red_slot[] : memref<i64>
    %rgb_value_i64 = arith.extui %rgb_value : i16 to i64
    %red_next = arith.addi %red, %rgb_value_i64 overflow<nsw> : i64
    memref.store %red_next, %red_slot[] : memref<i64>
    %rgb_value_2 = affine.load %rgb[%i, 1] : !rgb
    %green = memref.load %green_slot[] : memref<i64>
    %rgb_value_i64_2 = arith.extui %rgb_value_2 : i16 to i64
    %green_next = arith.addi %green, %rgb_value_i64_2 overflow<nsw> : i64
    memref.store %green_next, %green_slot[] : memref<i64>
    %rgb_value_3 = affine.load %rgb[%i, 2] : !rgb
    %blue = memref.load %blue_slot[] : memref<i64>
    %rgb_value_i64_3 = arith.extui %rgb_value_3 : i16 to i64
    %blue_next = arith.addi %blue, %rgb_value_i64_3 overflow<nsw> : i64
    memref.store %blue_next, %blue_slot[] : memref<i64>
  }
  %green_2 = memref.load %green_slot[] : memref<i64>
  %green_f32 = arith.sitofp %green_2 : i64 to f32
  %red_2 = memref.load %red_slot[] : memref<i64>
  %red_f32 = arith.sitofp %red_2 : i64 to f32
  %quotient = arith.divf %green_f32, %red_f32 : f32
  memref.store %quotient, %red_gain_slot[] : memref<f32>
  %green_3 = memref.load %green_slot[] : memref<i64>
  %green_f32_2 = arith.sitofp %green_3 : i64 to f32
  %blue_2 = memref.load %blue_slot[] : memref<i64>
  %blue_f32 = arith.sitofp %blue_2 : i64 to f32
  %quotient_2 = arith.divf %green_f32_2, %blue_f32 : f32
  memref.store %quotient_2, %blue_gain_slot[] : memref<f32>
  affine.for %i = 0 to %pixels {
    %rgb_value_4 = affine.load %rgb[%i, 0] : !rgb
    %red_gain = memref.load %red_gain_slot[] : memref<f32>
    %rgb_value_f32 = arith.uitofp %rgb_value_4 : i16 to f32
    %product = arith.mulf %rgb_value_f32, %red_gain : f32
    %product_i32 = arith.fptosi %product : f32 to i32
    %minimum = arith.minsi %product_i32, %c4095_i32 : i32
    %rgb_new = arith.trunci %minimum : i32 to i16
    affine.store %rgb_new, %rgb[%i, 0] : !rgb
    %rgb_value_5 = affine.load %rgb[%i, 2] : !rgb
    %blue_gain = memref.load %blue_gain_slot[] : memref<f32>
    %rgb_value_f32_2 = arith.uitofp %rgb_value_5 : i16 to f32
    %product_2 = arith.mulf %rgb_value_f32_2, %blue_gain : f32
    %product_i32_2 = arith.fptosi %product_2 : f32 to i32
    %minimum_2 = arith.minsi %product_i32_2, %c4095_i32 : i32
    %rgb_new_2 = arith.trunci %minimum_2 : i32 to i16
    affine.store %rgb_new_2, %rgb[%i, 2] : !rgb
  }
  return
}
