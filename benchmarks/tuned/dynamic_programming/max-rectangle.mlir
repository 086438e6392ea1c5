// The rectangle of greatest sum in a grid of int8 scores, by Kadane's scan of each band of rows.
//
// large: height=301 width=643
// small: height=75 width=131
// inputs: score=integers(-100,100)
!score = memref<?x?xi8> // height, width
!column = memref<?xi32> // width
!best = memref<?xi32> // height

func.func @max_rectangle(%height: index, %width: index, %score: !score, %column: !column,
    %best: !best) {
  %c0_i32 = arith.constant 0 : i32
  affine.for %top = 0 to %height {
    affine.for %x = 0 to %width {
      affine.store %c0_i32, %column[%x] : !column
    }
    %greatest = affine.for %bottom = affine_map<(d0) -> (d0)>(%top) to %height iter_args(%greatest_in = %c0_i32) -> (i32) {
      affine.for %x = 0 to %width {
        %0 = affine.load %score[%bottom, %x] : !score
        %1 = affine.load %column[%x] : !column
        %2 = arith.extsi %0 : i8 to i32
        %3 = arith.addi %1, %2 : i32
        affine.store %3, %column[%x] : !column
      }
      %running, %greatest_2 = affine.for %x = 0 to %width iter_args(%running_in = %c0_i32, %greatest_in_2 = %greatest_in) -> (i32, i32) {
        %4 = affine.load %column[%x] : !column
        %5 = arith.addi %running_in, %4 : i32
        %running_2 = arith.maxsi %5, %c0_i32 : i32
        %greatest_3 = arith.maxsi %greatest_in_2, %running_2 : i32
        affine.yield %running_2, %greatest_3 : i32, i32
      }
      affine.yield %greatest_2 : i32
    }
    affine.store %greatest, %best[%top] : !best
  }
  return
}
