// Merges a rendered layer into a frame buffer with a depth test.
//
// large: height=900 width=1600
// small: height=36 width=55
// inputs: layer_colour=integers(0,4294967296)
!layer_depth = memref<?x?xf32> // height, width
!layer_colour = memref<?x?xi32> // height, width
!depth = memref<?x?xf32> // height, width
!colour = memref<?x?xi32> // height, width

func.func @depth_composite(%height: index, %width: index, %layer_depth: !layer_depth,
    %layer_colour: !layer_colour, %depth: !depth, %colour: !colour) {
  affine.for %y = 0 to %height {
    affine.for %x = 0 to %width {
      %layer_depth_yx = affine.load %layer_depth[%y, %x] : !layer_depth
      %depth_yx = affine.load %depth[%y, %x] : !depth
      %is_less = arith.cmpf olt, %layer_depth_yx, %depth_yx : f32
      scf.if %is_less {
        %depth_new = affine.load %layer_depth[%y, %x] : !layer_depth
        affine.store %depth_new, %depth[%y, %x] : !depth
        %colour_new = affine.load %layer_colour[%y, %x] : !layer_colour
        affine.store %colour_new, %colour[%y, %x] : !colour
      }
    }
  }
  return
}
