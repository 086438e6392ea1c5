// Rotates an image of 32-bit pixels clockwise by 90 degrees.
//
// large: height=1200 width=1600
// small: height=50 width=75
// inputs: in=integers(0,4294967296)
!in = memref<?x?xi32> // height, width
!out = memref<?x?xi32> // width, height

func.func @rotate_image(%height: index, %width: index, %in: !in, %out: !out) {
  affine.for %y = 0 to %height {
    affine.for %x = 0 to %width {
      %out_new = affine.load %in[%y, %x] : !in
      affine.store %out_new, %out[%x, symbol(%height) - %y - 1] : !out
    }
  }
  return
}
