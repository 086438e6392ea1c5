// The simple daily return of each asset from a table of closing prices.
//
// large: days=2520 assets=503
// small: days=40 assets=50
// inputs: price=uniform(90,110)
!price = memref<?x?xf64> // days, assets
!change = memref<?x?xf64> // days - 1, assets

func.func @daily_returns(%days: index, %assets: index, %price: !price, %change: !change) {
  %c1_f64 = arith.constant 1.0 : f64
  affine.for %t = 1 to %days {
    affine.for %a = 0 to %assets {
      %price_ta = affine.load %price[%t, %a] : !price
      %price_value = affine.load %price[%t - 1, %a] : !price
      %quotient = arith.divf %price_ta, %price_value : f64
      %change_new = arith.subf %quotient, %c1_f64 : f64
      affine.store %change_new, %change[%t - 1, %a] : !change
    }
  }
  return
}
