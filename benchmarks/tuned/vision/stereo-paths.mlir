// Semi-global stereo matching: the path costs from left to right, for each disparity, in 16 bits.
//
// large: height=375 width=1241 disparities=90
// small: height=9 width=37 disparities=27
// inputs: slight=10 steep=120 cost=integers(0,64)
!cost = memref<?x?x?xi8> // height, width, disparities
!path = memref<?x?x?xi16> // height, width, disparities

func.func @stereo_paths(%height: index, %width: index, %disparities: index, %slight: i32,
    %steep: i32, %cost: !cost, %path: !path) {
  %c32767_i32 = arith.constant 32767 : i32
  affine.for %y = 0 to %height {
    affine.for %d = 0 to %disparities {
      %0 = affine.load %cost[%y, 0, %d] : !cost
      %1 = arith.extui %0 : i8 to i16
      affine.store %1, %path[%y, 0, %d] : !path
    }
    affine.for %x = 1 to %width {
      %least = affine.for %d = 0 to %disparities iter_args(%least_in = %c32767_i32) -> (i32) {
        %2 = affine.load %path[%y, %x - 1, %d] : !path
        %3 = arith.extsi %2 : i16 to i32
        %least_2 = arith.minsi %least_in, %3 : i32
        affine.yield %least_2 : i32
      }
      affine.for %d = 0 to %disparities {
        %4 = affine.load %path[%y, %x - 1, %d] : !path
        %5 = arith.addi %least, %steep : i32
        %6 = arith.extsi %4 : i16 to i32
        %best = arith.minsi %6, %5 : i32
        %best_2 = affine.if affine_set<(d0) : (d0 - 1 >= 0)>(%d) -> (i32) {
          %7 = affine.load %path[%y, %x - 1, %d - 1] : !path
          %8 = arith.extsi %7 : i16 to i32
          %9 = arith.addi %8, %slight : i32
          %best_3 = arith.minsi %best, %9 : i32
          affine.yield %best_3 : i32
        } else {
          affine.yield %best : i32
        }
        %best_4 = affine.if affine_set<(d0)[s0] : (s0 - 1 - d0 - 1 >= 0)>(%d)[%disparities] -> (i32) {
          %10 = affine.load %path[%y, %x - 1, %d + 1] : !path
          %11 = arith.extsi %10 : i16 to i32
          %12 = arith.addi %11, %slight : i32
          %best_5 = arith.minsi %best_2, %12 : i32
          affine.yield %best_5 : i32
        } else {
          affine.yield %best_2 : i32
        }
        %13 = affine.load %cost[%y, %x, %d] : !cost
        %14 = arith.extui %13 : i8 to i32
        %15 = arith.addi %14, %best_4 : i32
        %16 = arith.subi %15, %least : i32
        %17 = arith.trunci %16 : i32 to i16
        affine.store %17, %path[%y, %x, %d] : !path
      }
    }
  }
  return
}
