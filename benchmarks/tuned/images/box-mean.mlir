// The summed-area table of an 8-bit image, and from it the mean of each 9x9 box.
//
// large: height=2461 width=4843
// small: height=61 width=83
// inputs: in=integers(0,256) table=0
!in = memref<?x?xi8> // height, width
!table = memref<?x?xi32> // height + 1, width + 1
!out = memref<?x?xi8> // height - 8, width - 8

func.func @box_mean(%height: index, %width: index, %in: !in, %table: !table, %out: !out) {
  %c0_i32 = arith.constant 0 : i32
  %c81_i32 = arith.constant 81 : i32
  affine.for %y = 0 to %height {
    %row = affine.for %x = 0 to %width iter_args(%row_in = %c0_i32) -> (i32) {
      %0 = affine.load %in[%y, %x] : !in
      %1 = arith.extui %0 : i8 to i32
      %row_2 = arith.addi %row_in, %1 : i32
      %2 = affine.load %table[%y, %x + 1] : !table
      %3 = arith.addi %2, %row_2 : i32
      affine.store %3, %table[%y + 1, %x + 1] : !table
      affine.yield %row_2 : i32
    }
  }
  affine.for %y = 0 to affine_map<()[s0] -> (s0 - 8)>()[%height] {
    affine.for %x = 0 to affine_map<()[s0] -> (s0 - 8)>()[%width] {
      %4 = affine.load %table[%y + 9, %x + 9] : !table
      %5 = affine.load %table[%y, %x + 9] : !table
      %6 = arith.subi %4, %5 : i32
      %7 = affine.load %table[%y + 9, %x] : !table
      %8 = arith.subi %6, %7 : i32
      %9 = affine.load %table[%y, %x] : !table
      %10 = arith.addi %8, %9 : i32
      %11 = arith.divsi %10, %c81_i32 : i32
      %12 = arith.trunci %11 : i32 to i8
      affine.store %12, %out[%y, %x] : !out
    }
  }
  return
}
