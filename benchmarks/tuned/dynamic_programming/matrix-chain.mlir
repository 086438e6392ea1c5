// The cheapest order in which to multiply a chain of matrices, and where to split each part.
//
// large: n=601
// small: n=59
// inputs: extent=integers(5,100) cost=0 split=0
!extent = memref<?xi32> // n + 1
!cost = memref<?x?xi32> // n, n
!split = memref<?x?xi32> // n, n

func.func @matrix_chain(%n: index, %extent: !extent, %cost: !cost, %split: !split) {
  %c0_i32 = arith.constant 0 : i32
  %c2147483647_i32 = arith.constant 2147483647 : i32
  affine.for %i = 0 to %n {
    affine.store %c0_i32, %cost[%i, %i] : !cost
  }
  affine.for %span = 1 to %n {
    affine.for %i = 0 to affine_map<(d0)[s0] -> (s0 - d0)>(%span)[%n] {
      %j = affine.apply affine_map<(d0, d1) -> (d0 + d1)>(%i, %span)
      %best, %where = affine.for %k = affine_map<(d0) -> (d0)>(%i) to affine_map<(d0) -> (d0)>(%j) iter_args(%best_in = %c2147483647_i32, %where_in = %c0_i32) -> (i32, i32) {
        %0 = affine.load %cost[%i, %k] : !cost
        %1 = affine.load %cost[%k + 1, %j] : !cost
        %2 = arith.addi %0, %1 : i32
        %3 = affine.load %extent[%i] : !extent
        %4 = affine.load %extent[%k + 1] : !extent
        %5 = arith.muli %3, %4 : i32
        %6 = affine.load %extent[%j + 1] : !extent
        %7 = arith.muli %5, %6 : i32
        %total = arith.addi %2, %7 : i32
        %8 = arith.cmpi slt, %total, %best_in : i32
        %best_2, %where_2 = scf.if %8 -> (i32, i32) {
          %where_3 = arith.index_cast %k : index to i32
          scf.yield %total, %where_3 : i32, i32
        } else {
          scf.yield %best_in, %where_in : i32, i32
        }
        affine.yield %best_2, %where_2 : i32, i32
      }
      affine.store %best, %cost[%i, %j] : !cost
      affine.store %where, %split[%i, %j] : !split
    }
  }
  return
}
