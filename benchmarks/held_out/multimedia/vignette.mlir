// Darkens an RGB image towards its corners, in place.
//
// large: height=1000 width=1500
// small: height=70 width=110
// inputs: strength=0.6 image=integers(0,256)
!image = memref<?x?x3xi8> // height, width, 3

func.func @vignette(%height: index, %width: index, %strength: f32, %image: !image) {
  %c0_5_f32 = arith.constant 0.5 : f32
  %c1_f32 = arith.constant 1.0 : f32
  %width_i64 = arith.index_cast %width : index to i64
  %width_f32 = arith.sitofp %width_i64 : i64 to f32
  %cx = arith.mulf %width_f32, %c0_5_f32 : f32
  %height_i64 = arith.index_cast %height : index to i64
  %height_f32 = arith.sitofp %height_i64 : i64 to f32
  %cy = arith.mulf %height_f32, %c0_5_f32 : f32
  %product = arith.mulf %cx, %cx : f32
  %product_2 = arith.mulf %cy, %cy : f32
  %sum = arith.addf %product, %product_2 : f32
  %scale = arith.divf %strength, %sum : f32
  affine.for %y = 0 to %height {
    affine.for %x = 0 to %width {
      %x_i64 = arith.index_cast %x : index to i64
      %x_f32 = arith.sitofp %x_i64 : i64 to f32
      %dx = arith.subf %x_f32, %cx : f32
      %y_i64 = arith.index_cast %y : index to i64
      %y_f32 = arith.sitofp %y_i64 : i64 to f32
      %dy = arith.subf %y_f32, %cy : f32
      %product_3 = arith.mulf %dx, %dx : f32
      %product_4 = arith.mulf %dy, %dy : f32
      %sum_2 = arith.addf %product_3, %product_4 : f32
      %product_5 = arith.mulf %scale, %sum_2 : f32
      %gain = arith.subf %c1_f32, %product_5 : f32
      affine.for %c = 0 to 3 {
        %image_yxc = affine.load %image[%y, %x, %c] : !image
        %image_yxc_f32 = arith.uitofp %image_yxc : i8 to f32
        %product_6 = arith.mulf %image_yxc_f32, %gain : f32
        %sum_3 = arith.addf %product_6, %c0_5_f32 : f32
        %sum_i32 = arith.fptosi %sum_3 : f32 to i32
        %image_new = arith.trunci %sum_i32 : i32 to i8
        affine.store %image_new, %image[%y, %x, %c] : !image
      }
    }
  }
  return
}
