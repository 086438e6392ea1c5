// Wagner-Whitin lot sizing: each product's cheapest plan of orders, from setup and holding costs.
//
// large: products=1003 periods=157
// small: products=31 periods=53
// inputs: demand=integers(0,200) setup=integers(500,5000) holding=integers(1,6)
!demand = memref<?x?xi16> // products, periods
!setup = memref<?xi32> // products
!holding = memref<?xi32> // products
!cost = memref<?x?xi32> // products, periods + 1
!last_order = memref<?x?xi16> // products, periods

func.func @lot_sizing(%products: index, %periods: index, %demand: !demand, %setup: !setup,
    %holding: !holding, %cost: !cost, %last_order: !last_order) {
  %c0_i32 = arith.constant 0 : i32
  %c2147483647_i32 = arith.constant 2147483647 : i32
  affine.for %p = 0 to %products {
    affine.store %c0_i32, %cost[%p, 0] : !cost
    affine.for %t = 0 to %periods {
      %best, %when, %stock, %carrying = affine.for %j_up = 0 to affine_map<(d0) -> (d0 + 1)>(%t) iter_args(%best_in = %c2147483647_i32, %when_in = %c0_i32, %stock_in = %c0_i32, %carrying_in = %c0_i32) -> (i32, i32, i32, i32) {
        %j = affine.apply affine_map<(d0, d1) -> (d0 - d1)>(%t, %j_up)
        %0 = affine.load %holding[%p] : !holding
        %1 = arith.muli %0, %stock_in : i32
        %carrying_2 = arith.addi %carrying_in, %1 : i32
        %2 = affine.load %demand[%p, %j] : !demand
        %3 = arith.extsi %2 : i16 to i32
        %stock_2 = arith.addi %stock_in, %3 : i32
        %4 = affine.load %cost[%p, %j] : !cost
        %5 = affine.load %setup[%p] : !setup
        %6 = arith.addi %4, %5 : i32
        %total = arith.addi %6, %carrying_2 : i32
        %7 = arith.cmpi slt, %total, %best_in : i32
        %best_2, %when_2 = scf.if %7 -> (i32, i32) {
          %when_3 = arith.index_cast %j : index to i32
          scf.yield %total, %when_3 : i32, i32
        } else {
          scf.yield %best_in, %when_in : i32, i32
        }
        affine.yield %best_2, %when_2, %stock_2, %carrying_2 : i32, i32, i32, i32
      }
      affine.store %best, %cost[%p, %t + 1] : !cost
      %8 = arith.trunci %when : i32 to i16
      affine.store %8, %last_order[%p, %t] : !last_order
    }
  }
  return
}
