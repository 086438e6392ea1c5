// Maps each pixel to the index of the nearest palette colour.
//
// large: pixels=64000 colours=64
// small: pixels=1500 colours=16
// inputs: rgb=integers(0,256) palette=integers(0,256)
!rgb = memref<?x3xi8> // pixels, 3
!palette = memref<?x3xi8> // colours, 3
!out = memref<?xi8> // pixels

func.func @palette_match(%pixels: index, %colours: index, %rgb: !rgb, %palette: !palette,
    %out: !out) {
  %c1000000_i32 = arith.constant 1000000 : i32
  %c0_i32 = arith.constant 0 : i32
  %c2_i32 = arith.constant 2 : i32
  %c4_i32 = arith.constant 4 : i32
  %c3_i32 = arith.constant 3 : i32
  affine.for %i = 0 to %pixels {
    %best_distance_out, %best_out = affine.for %c = 0 to %colours
        iter_args(%best_distance_in = %c1000000_i32, %best_in = %c0_i32) -> (i32, i32) {
      %rgb_value = affine.load %rgb[%i, 0] : !rgb
      %palette_value = affine.load %palette[%c, 0] : !palette
      %rgb_value_i32 = arith.extui %rgb_value : i8 to i32
      %palette_value_i32 = arith.extui %palette_value : i8 to i32
      %dr = arith.subi %rgb_value_i32, %palette_value_i32 : i32
      %rgb_value_2 = affine.load %rgb[%i, 1] : !rgb
      %palette_value_2 = affine.load %palette[%c, 1] : !palette
      %rgb_value_i32_2 = arith.extui %rgb_value_2 : i8 to i32
      %palette_value_i32_2 = arith.extui %palette_value_2 : i8 to i32
      %dg = arith.subi %rgb_value_i32_2, %palette_value_i32_2 : i32
      %rgb_value_3 = affine.load %rgb[%i, 2] : !rgb
      %palette_value_3 = affine.load %palette[%c, 2] : !palette
      %rgb_value_i32_3 = arith.extui %rgb_value_3 : i8 to i32
      %palette_value_i32_3 = arith.extui %palette_value_3 : i8 to i32
      %db = arith.subi %rgb_value_i32_3, %palette_value_i32_3 : i32
      %product = arith.muli %c2_i32, %dr : i32
      %product_2 = arith.muli %product, %dr : i32
      %product_3 = arith.muli %c4_i32, %dg : i32
      %product_4 = arith.muli %product_3, %dg : i32
      %sum = arith.addi %product_2, %product_4 : i32
      %product_5 = arith.muli %c3_i32, %db : i32
      %product_6 = arith.muli %product_5, %db : i32
      %distance = arith.addi %sum, %product_6 : i32
      %is_less = arith.cmpi slt, %distance, %best_distance_in : i32
      %best_distance_merged, %best_merged = scf.if %is_less -> (i32, i32) {
        %c_i32 = arith.index_cast %c : index to i32
        scf.yield %distance, %c_i32 : i32, i32
      } else {
        scf.yield %best_distance_in, %best_in : i32, i32
      }
      affine.yield %best_distance_merged, %best_merged : i32, i32
    }
    %best_out_i8 = arith.trunci %best_out : i32 to i8
    affine.store %best_out_i8, %out[%i] : !out
  }
  return
}
