// The opening auction of each share: the price that trades the most, from interleaved limit orders.
//
// large: shares=2503 orders=4001 levels=201
// small: shares=7 orders=503 levels=61
// inputs: order=integers(0,levels) selling=integers(0,2)
!order = memref<?x?x2xi16> // shares, orders, 2
!selling = memref<?x?xi8> // shares, orders
!demand = memref<?xi32> // levels
!supply = memref<?xi32> // levels
!price = memref<?xi32> // shares
!volume = memref<?xi32> // shares

func.func @call_auction(%shares: index, %orders: index, %levels: index, %order: !order,
    %selling: !selling, %demand: !demand, %supply: !supply, %price: !price, %volume: !volume) {
  %c0_i32 = arith.constant 0 : i32
  affine.for %s = 0 to %shares {
    affine.for %p = 0 to %levels {
      affine.store %c0_i32, %demand[%p] : !demand
      affine.store %c0_i32, %supply[%p] : !supply
    }
    affine.for %k = 0 to %orders {
      %limit = affine.load %order[%s, %k, 0] : !order
      %limit_2 = arith.extsi %limit : i16 to i32
      %lots = affine.load %order[%s, %k, 1] : !order
      %lots_2 = arith.extsi %lots : i16 to i32
      %0 = affine.load %selling[%s, %k] : !selling
      %1 = arith.extui %0 : i8 to i32
      %2 = arith.cmpi ne, %1, %c0_i32 : i32
      scf.if %2 {
        %3 = arith.index_cast %limit_2 : i32 to index
        %4 = memref.load %supply[%3] : !supply
        %5 = arith.addi %4, %lots_2 : i32
        memref.store %5, %supply[%3] : !supply
      } else {
        %6 = arith.index_cast %limit_2 : i32 to index
        %7 = memref.load %demand[%6] : !demand
        %8 = arith.addi %7, %lots_2 : i32
        memref.store %8, %demand[%6] : !demand
      }
    }
    affine.for %p = 1 to %levels {
      %9 = affine.load %supply[%p - 1] : !supply
      %10 = affine.load %supply[%p] : !supply
      %11 = arith.addi %10, %9 : i32
      affine.store %11, %supply[%p] : !supply
    }
    affine.for %p_up = 0 to affine_map<()[s0] -> (s0 - 1)>()[%levels] {
      %p = affine.apply affine_map<(d0)[s0] -> (s0 - 2 - d0)>(%p_up)[%levels]
      %12 = affine.load %demand[%p + 1] : !demand
      %13 = affine.load %demand[%p] : !demand
      %14 = arith.addi %13, %12 : i32
      affine.store %14, %demand[%p] : !demand
    }
    %most, %where = affine.for %p = 0 to %levels iter_args(%most_in = %c0_i32, %where_in = %c0_i32) -> (i32, i32) {
      %15 = affine.load %demand[%p] : !demand
      %16 = affine.load %supply[%p] : !supply
      %traded = arith.minsi %15, %16 : i32
      %17 = arith.cmpi sgt, %traded, %most_in : i32
      %most_2, %where_2 = scf.if %17 -> (i32, i32) {
        %where_3 = arith.index_cast %p : index to i32
        scf.yield %traded, %where_3 : i32, i32
      } else {
        scf.yield %most_in, %where_in : i32, i32
      }
      affine.yield %most_2, %where_2 : i32, i32
    }
    affine.store %where, %price[%s] : !price
    affine.store %most, %volume[%s] : !volume
  }
  return
}
