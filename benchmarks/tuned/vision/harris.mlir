// Harris's corner response: image gradients, then their structure tensor over 3x3 pixels.
//
// large: height=2161 width=3839
// small: height=35 width=45
// inputs: k=0.04
!image = memref<?x?xf32> // height + 4, width + 4
!gx = memref<?x?xf32> // height + 2, width + 2
!gy = memref<?x?xf32> // height + 2, width + 2
!response = memref<?x?xf32> // height, width

func.func @harris(%height: index, %width: index, %k: f32, %image: !image, %gx: !gx, %gy: !gy,
    %response: !response) {
  %c0_5_f32 = arith.constant 0.5 : f32
  %c0_f32 = arith.constant 0.0 : f32
  affine.for %y = 0 to affine_map<()[s0] -> (s0 + 2)>()[%height] {
    affine.for %x = 0 to affine_map<()[s0] -> (s0 + 2)>()[%width] {
      %0 = affine.load %image[%y + 1, %x + 2] : !image
      %1 = affine.load %image[%y + 1, %x] : !image
      %2 = arith.subf %0, %1 : f32
      %3 = arith.mulf %c0_5_f32, %2 : f32
      affine.store %3, %gx[%y, %x] : !gx
      %4 = affine.load %image[%y + 2, %x + 1] : !image
      %5 = affine.load %image[%y, %x + 1] : !image
      %6 = arith.subf %4, %5 : f32
      %7 = arith.mulf %c0_5_f32, %6 : f32
      affine.store %7, %gy[%y, %x] : !gy
    }
  }
  affine.for %y = 0 to %height {
    affine.for %x = 0 to %width {
      %xx, %xy, %yy = affine.for %i = 0 to 3 iter_args(%xx_in = %c0_f32, %xy_in = %c0_f32, %yy_in = %c0_f32) -> (f32, f32, f32) {
        %xx_2, %xy_2, %yy_2 = affine.for %j = 0 to 3 iter_args(%xx_in_2 = %xx_in, %xy_in_2 = %xy_in, %yy_in_2 = %yy_in) -> (f32, f32, f32) {
          %a = affine.load %gx[%y + %i, %x + %j] : !gx
          %b = affine.load %gy[%y + %i, %x + %j] : !gy
          %8 = arith.mulf %a, %a : f32
          %xx_3 = arith.addf %xx_in_2, %8 : f32
          %9 = arith.mulf %a, %b : f32
          %xy_3 = arith.addf %xy_in_2, %9 : f32
          %10 = arith.mulf %b, %b : f32
          %yy_3 = arith.addf %yy_in_2, %10 : f32
          affine.yield %xx_3, %xy_3, %yy_3 : f32, f32, f32
        }
        affine.yield %xx_2, %xy_2, %yy_2 : f32, f32, f32
      }
      %trace = arith.addf %xx, %yy : f32
      %11 = arith.mulf %xx, %yy : f32
      %12 = arith.mulf %xy, %xy : f32
      %13 = arith.subf %11, %12 : f32
      %14 = arith.mulf %k, %trace : f32
      %15 = arith.mulf %14, %trace : f32
      %16 = arith.subf %13, %15 : f32
      affine.store %16, %response[%y, %x] : !response
    }
  }
  return
}
