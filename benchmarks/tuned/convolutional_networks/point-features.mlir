// PointNet in int8: two layers shared by all interleaved points, then each feature's maximum.
//
// large: clouds=23 points=1021 hidden=64 features=125
// small: clouds=3 points=101 hidden=32 features=45
// inputs: point=integers(-128,128) first=integers(-128,128) bias=integers(-2000,2000) second=integers(-128,128)
!point = memref<?x?x3xi8> // clouds, points, 3
!first = memref<?x3xi8> // hidden, 3
!bias = memref<?xi32> // hidden
!second = memref<?x?xi8> // features, hidden
!active = memref<?xi8> // hidden
!pooled = memref<?x?xi32> // clouds, features

func.func @point_features(%clouds: index, %points: index, %hidden: index, %features: index,
    %point: !point, %first: !first, %bias: !bias, %second: !second, %active: !active,
    %pooled: !pooled) {
  %c0_i32 = arith.constant 0 : i32
  %c7_i32 = arith.constant 7 : i32
  %c255_i32 = arith.constant 255 : i32
  affine.for %c = 0 to %clouds {
    affine.for %f = 0 to %features {
      affine.store %c0_i32, %pooled[%c, %f] : !pooled
    }
    affine.for %p = 0 to %points {
      affine.for %h = 0 to %hidden {
        %sum = affine.load %bias[%h] : !bias
        %sum_2 = affine.for %d = 0 to 3 iter_args(%sum_in = %sum) -> (i32) {
          %0 = affine.load %first[%h, %d] : !first
          %1 = affine.load %point[%c, %p, %d] : !point
          %2 = arith.extsi %0 : i8 to i32
          %3 = arith.extsi %1 : i8 to i32
          %4 = arith.muli %2, %3 : i32
          %sum_3 = arith.addi %sum_in, %4 : i32
          affine.yield %sum_3 : i32
        }
        %5 = arith.shrsi %sum_2, %c7_i32 : i32
        %6 = arith.maxsi %5, %c0_i32 : i32
        %7 = arith.minsi %6, %c255_i32 : i32
        %8 = arith.trunci %7 : i32 to i8
        affine.store %8, %active[%h] : !active
      }
      affine.for %f = 0 to %features {
        %sum_4 = affine.for %h = 0 to %hidden iter_args(%sum_in_2 = %c0_i32) -> (i32) {
          %9 = affine.load %second[%f, %h] : !second
          %10 = affine.load %active[%h] : !active
          %11 = arith.extsi %9 : i8 to i32
          %12 = arith.extui %10 : i8 to i32
          %13 = arith.muli %11, %12 : i32
          %sum_5 = arith.addi %sum_in_2, %13 : i32
          affine.yield %sum_5 : i32
        }
        %14 = affine.load %pooled[%c, %f] : !pooled
        %15 = arith.maxsi %14, %sum_4 : i32
        affine.store %15, %pooled[%c, %f] : !pooled
      }
    }
  }
  return
}
