// The census transform of an 8-bit image: a bit for each of 5x5 pixels that is below their centre.
//
// large: height=3455 width=5185
// small: height=61 width=91
// inputs: in=integers(0,256)
!in = memref<?x?xi8> // height + 4, width + 4
!code = memref<?x?xi32> // height, width

func.func @census(%height: index, %width: index, %in: !in, %code: !code) {
  %c0_i32 = arith.constant 0 : i32
  %c1_i32 = arith.constant 1 : i32
  affine.for %y = 0 to %height {
    affine.for %x = 0 to %width {
      %centre = affine.load %in[%y + 2, %x + 2] : !in
      %centre_2 = arith.extui %centre : i8 to i32
      %word = affine.for %i = 0 to 5 iter_args(%word_in = %c0_i32) -> (i32) {
        %word_2 = affine.for %j = 0 to 5 iter_args(%word_in_2 = %word_in) -> (i32) {
          %0 = arith.shli %word_in_2, %c1_i32 : i32
          %1 = affine.load %in[%y + %i, %x + %j] : !in
          %2 = arith.extui %1 : i8 to i32
          %3 = arith.cmpi slt, %2, %centre_2 : i32
          %4 = arith.extui %3 : i1 to i32
          %word_3 = arith.ori %0, %4 : i32
          affine.yield %word_3 : i32
        }
        affine.yield %word_2 : i32
      }
      affine.store %word, %code[%y, %x] : !code
    }
  }
  return
}
