// The yield of each bond from its price and cash flows, by eight steps of Newton's method.
//
// large: bonds=20011 periods=61
// small: bonds=91 periods=37
// inputs: flows=uniform(2,4) price=uniform(55,70)
!flows = memref<?x?xf64> // bonds, periods
!price = memref<?xf64> // bonds
!yields = memref<?xf64> // bonds

func.func @bond_yields(%bonds: index, %periods: index, %flows: !flows, %price: !price,
    %yields: !yields) {
  %c0_02_f64 = arith.constant 0.02 : f64
  %c1_f64 = arith.constant 1.0 : f64
  %c0_f64 = arith.constant 0.0 : f64
  affine.for %b = 0 to %bonds {
    %rate = affine.for %round = 0 to 8 iter_args(%rate_in = %c0_02_f64) -> (f64) {
      %0 = arith.addf %c1_f64, %rate_in : f64
      %factor = arith.divf %c1_f64, %0 : f64
      %discount, %value, %slope = affine.for %p = 0 to %periods iter_args(%discount_in = %c1_f64, %value_in = %c0_f64, %slope_in = %c0_f64) -> (f64, f64, f64) {
        %discount_2 = arith.mulf %discount_in, %factor : f64
        %1 = affine.load %flows[%b, %p] : !flows
        %2 = arith.mulf %1, %discount_2 : f64
        %value_2 = arith.addf %value_in, %2 : f64
        %3 = affine.apply affine_map<(d0) -> (d0 + 1)>(%p)
        %4 = affine.load %flows[%b, %p] : !flows
        %5 = arith.index_cast %3 : index to i64
        %6 = arith.sitofp %5 : i64 to f64
        %7 = arith.mulf %6, %4 : f64
        %8 = arith.mulf %7, %discount_2 : f64
        %slope_2 = arith.addf %slope_in, %8 : f64
        affine.yield %discount_2, %value_2, %slope_2 : f64, f64, f64
      }
      %9 = affine.load %price[%b] : !price
      %10 = arith.subf %value, %9 : f64
      %11 = arith.mulf %slope, %factor : f64
      %12 = arith.divf %10, %11 : f64
      %rate_2 = arith.addf %rate_in, %12 : f64
      affine.yield %rate_2 : f64
    }
    affine.store %rate, %yields[%b] : !yields
  }
  return
}
