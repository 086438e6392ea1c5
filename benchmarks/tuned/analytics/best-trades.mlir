// The largest profit from any number of trades in each stock, with a fee for each sale.
//
// large: stocks=500 days=5040
// small: stocks=30 days=252
// inputs: fee=25 price=integers(9000,11000)
!price = memref<?x?xi32> // stocks, days
!profit = memref<?xi32> // stocks

func.func @best_trades(%stocks: index, %days: index, %fee: i32, %price: !price, %profit: !profit) {
  %c0_i32 = arith.constant 0 : i32
  %cash_slot = memref.alloca() : memref<i32>
  %holding_slot = memref.alloca() : memref<i32>
  affine.for %s = 0 to %stocks {
    memref.store %c0_i32, %cash_slot[] : memref<i32>
    %price_value = affine.load %price[%s, 0] : !price
    %difference = arith.subi %c0_i32, %price_value : i32
    memref.store %difference, %holding_slot[] : memref<i32>
    affine.for %t = 1 to %days {
      %cash = memref.load %cash_slot[] : memref<i32>
      %holding = memref.load %holding_slot[] : memref<i32>
      %price_st = affine.load %price[%s, %t] : !price
      %sum = arith.addi %holding, %price_st : i32
      %difference_2 = arith.subi %sum, %fee : i32
      %cash_next = arith.maxsi %cash, %difference_2 : i32
      memref.store %cash_next, %cash_slot[] : memref<i32>
      %holding_2 = memref.load %holding_slot[] : memref<i32>
      %cash_2 = memref.load %cash_slot[] : memref<i32>
      %price_st_2 = affine.load %price[%s, %t] : !price
      %difference_3 = arith.subi %cash_2, %price_st_2 : i32
      %holding_next = arith.maxsi %holding_2, %difference_3 : i32
      memref.store %holding_next, %holding_slot[] : memref<i32>
    }
    %cash_3 = memref.load %cash_slot[] : memref<i32>
    affine.store %cash_3, %profit[%s] : !profit
  }
  return
}
