// The side of the largest clear square that ends at each cell of an 8-bit map, and each map's best.
//
// large: maps=11 height=901 width=1203
// small: maps=3 height=45 width=71
// inputs: limit=240 cell=integers(0,256) side=0
!cell = memref<?x?x?xi8> // maps, height, width
!side = memref<?x?x?xi16> // maps, height + 1, width + 1
!largest = memref<?xi32> // maps

func.func @largest_square(%maps: index, %height: index, %width: index, %limit: i32, %cell: !cell,
    %side: !side, %largest: !largest) {
  %c0_i32 = arith.constant 0 : i32
  %c1_i32 = arith.constant 1 : i32
  affine.for %m = 0 to %maps {
    %best = affine.for %y = 0 to %height iter_args(%best_in = %c0_i32) -> (i32) {
      %best_2 = affine.for %x = 0 to %width iter_args(%best_in_2 = %best_in) -> (i32) {
        %0 = affine.load %cell[%m, %y, %x] : !cell
        %1 = arith.extui %0 : i8 to i32
        %2 = arith.cmpi slt, %1, %limit : i32
        %here = scf.if %2 -> (i32) {
          %3 = affine.load %side[%m, %y, %x] : !side
          %4 = affine.load %side[%m, %y, %x + 1] : !side
          %5 = affine.load %side[%m, %y + 1, %x] : !side
          %6 = arith.extsi %4 : i16 to i32
          %7 = arith.extsi %5 : i16 to i32
          %8 = arith.minsi %6, %7 : i32
          %9 = arith.extsi %3 : i16 to i32
          %10 = arith.minsi %9, %8 : i32
          %here_2 = arith.addi %c1_i32, %10 : i32
          scf.yield %here_2 : i32
        } else {
          scf.yield %c0_i32 : i32
        }
        %11 = arith.trunci %here : i32 to i16
        affine.store %11, %side[%m, %y + 1, %x + 1] : !side
        %best_3 = arith.maxsi %best_in_2, %here : i32
        affine.yield %best_3 : i32
      }
      affine.yield %best_2 : i32
    }
    affine.store %best, %largest[%m] : !largest
  }
  return
}
