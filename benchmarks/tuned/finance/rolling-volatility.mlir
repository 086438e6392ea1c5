// The standard deviation of each asset's returns over a moving window, by two passes.
//
// large: assets=203 days=2521 window=63
// small: assets=7 days=251 window=21
// inputs: returns=uniform(-0.03,0.03)
!returns = memref<?x?xf64> // assets, days + window - 1
!volatility = memref<?x?xf64> // assets, days

func.func @rolling_volatility(%assets: index, %days: index, %window: index, %returns: !returns,
    %volatility: !volatility) {
  %c0_f64 = arith.constant 0.0 : f64
  affine.for %a = 0 to %assets {
    affine.for %d = 0 to %days {
      %mean = affine.for %k = 0 to %window iter_args(%mean_in = %c0_f64) -> (f64) {
        %0 = affine.load %returns[%a, %d + %k] : !returns
        %mean_2 = arith.addf %mean_in, %0 : f64
        affine.yield %mean_2 : f64
      }
      %1 = arith.index_cast %window : index to i64
      %2 = arith.sitofp %1 : i64 to f64
      %mean_3 = arith.divf %mean, %2 : f64
      %squares = affine.for %k = 0 to %window iter_args(%squares_in = %c0_f64) -> (f64) {
        %3 = affine.load %returns[%a, %d + %k] : !returns
        %gap = arith.subf %3, %mean_3 : f64
        %4 = arith.mulf %gap, %gap : f64
        %squares_2 = arith.addf %squares_in, %4 : f64
        affine.yield %squares_2 : f64
      }
      %5 = affine.apply affine_map<()[s0] -> (s0 - 1)>()[%window]
      %6 = arith.index_cast %5 : index to i64
      %7 = arith.sitofp %6 : i64 to f64
      %8 = arith.divf %squares, %7 : f64
      %9 = math.sqrt %8 : f64
      affine.store %9, %volatility[%a, %d] : !volatility
    }
  }
  return
}
