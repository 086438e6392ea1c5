// Converts an interleaved 8-bit image to a normalised planar tensor.
//
// large: height=720 width=1280
// small: height=40 width=50
// inputs: image=integers(0,256) mean=uniform(0.4,0.5) deviation=uniform(0.2,0.3)
!image = memref<?x?x3xi8> // height, width, 3
!mean = memref<3xf32> // 3
!deviation = memref<3xf32> // 3
!tensor = memref<3x?x?xf32> // 3, height, width

func.func @image_to_tensor(%height: index, %width: index, %image: !image, %mean: !mean,
    %deviation: !deviation, %tensor: !tensor) {
  %c255_f32 = arith.constant 255.0 : f32
  affine.for %c = 0 to 3 {
    affine.for %y = 0 to %height {
      affine.for %x = 0 to %width {
        %image_yxc = affine.load %image[%y, %x, %c] : !image
        %image_yxc_f32 = arith.uitofp %image_yxc : i8 to f32
        %quotient = arith.divf %image_yxc_f32, %c255_f32 : f32
        %mean_c = affine.load %mean[%c] : !mean
        %difference = arith.subf %quotient, %mean_c : f32
        %deviation_c = affine.load %deviation[%c] : !deviation
        %tensor_new = arith.divf %difference, %deviation_c : f32
        affine.store %tensor_new, %tensor[%c, %y, %x] : !tensor
      }
    }
  }
  return
}
