// Packs 24-bit RGB pixels into the 16-bit format of a display.
//
// large: pixels=2073600
// small: pixels=6000
// inputs: rgb=integers(0,256)
!rgb = memref<?xi8> // 3 * pixels
!out = memref<?xi16> // pixels

func.func @pack_rgb565(%pixels: index, %rgb: !rgb, %out: !out) {
  %c3_i32 = arith.constant 3 : i32
  %c11_i32 = arith.constant 11 : i32
  %c2_i32 = arith.constant 2 : i32
  %c5_i32 = arith.constant 5 : i32
  affine.for %i = 0 to %pixels {
    %rgb_value = affine.load %rgb[%i * 3] : !rgb
    %red = arith.extui %rgb_value : i8 to i32
    %rgb_value_2 = affine.load %rgb[%i * 3 + 1] : !rgb
    %green = arith.extui %rgb_value_2 : i8 to i32
    %rgb_value_3 = affine.load %rgb[%i * 3 + 2] : !rgb
    %blue = arith.extui %rgb_value_3 : i8 to i32
    %shifted = arith.shrsi %red, %c3_i32 : i32
    %shifted_2 = arith.shli %shifted, %c11_i32 : i32
    %shifted_3 = arith.shrsi %green, %c2_i32 : i32
    %shifted_4 = arith.shli %shifted_3, %c5_i32 : i32
    %merged = arith.ori %shifted_2, %shifted_4 : i32
    %shifted_5 = arith.shrsi %blue, %c3_i32 : i32
    %merged_2 = arith.ori %merged, %shifted_5 : i32
    %out_new = arith.trunci %merged_2 : i32 to i16
    affine.store %out_new, %out[%i] : !out
  }
  return
}
