// Grey-scale erosion of an 8-bit image: the least value in a square window of any size.
//
// large: height=2161 width=3843 window=13
// small: height=91 width=131 window=5
// inputs: in=integers(0,256)
!in = memref<?x?xi8> // height + window - 1, width + window - 1
!out = memref<?x?xi8> // height, width

func.func @erosion(%height: index, %width: index, %window: index, %in: !in, %out: !out) {
  %c255_i32 = arith.constant 255 : i32
  affine.for %y = 0 to %height {
    affine.for %x = 0 to %width {
      %least = affine.for %dy = 0 to %window iter_args(%least_in = %c255_i32) -> (i32) {
        %least_2 = affine.for %dx = 0 to %window iter_args(%least_in_2 = %least_in) -> (i32) {
          %0 = affine.load %in[%y + %dy, %x + %dx] : !in
          %1 = arith.extui %0 : i8 to i32
          %least_3 = arith.minsi %least_in_2, %1 : i32
          affine.yield %least_3 : i32
        }
        affine.yield %least_2 : i32
      }
      %2 = arith.trunci %least : i32 to i8
      affine.store %2, %out[%y, %x] : !out
    }
  }
  return
}
