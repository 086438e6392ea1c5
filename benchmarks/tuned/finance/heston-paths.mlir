// Monte Carlo payoffs of an Asian call, by Euler steps of the Heston model on given draws.
//
// large: paths=12007 days=253
// small: paths=31 days=61
// inputs: spot=100 strike=98 rate=0.03 dt=0.004 draws=uniform(-1.73,1.73)
!draws = memref<?x?x2xf64> // paths, days, 2
!payoff = memref<?xf64> // paths

func.func @heston_paths(%paths: index, %days: index, %spot: f64, %strike: f64, %rate: f64, %dt: f64,
    %draws: !draws, %payoff: !payoff) {
  %c0_04_f64 = arith.constant 0.04 : f64
  %c0_f64 = arith.constant 0.0 : f64
  %cm0_6_f64 = arith.constant -0.6 : f64
  %c0_8_f64 = arith.constant 0.8 : f64
  %c1_5_f64 = arith.constant 1.5 : f64
  %c0_3_f64 = arith.constant 0.3 : f64
  affine.for %p = 0 to %paths {
    %price, %variance, %total = affine.for %d = 0 to %days iter_args(%price_in = %spot, %variance_in = %c0_04_f64, %total_in = %c0_f64) -> (f64, f64, f64) {
      %0 = arith.cmpf ogt, %variance_in, %c0_f64 : f64
      %floored = arith.select %0, %variance_in, %c0_f64 : f64
      %1 = arith.mulf %floored, %dt : f64
      %spread = math.sqrt %1 : f64
      %2 = affine.load %draws[%p, %d, 0] : !draws
      %3 = arith.mulf %cm0_6_f64, %2 : f64
      %4 = affine.load %draws[%p, %d, 1] : !draws
      %5 = arith.mulf %c0_8_f64, %4 : f64
      %shock = arith.addf %3, %5 : f64
      %6 = arith.mulf %rate, %dt : f64
      %7 = affine.load %draws[%p, %d, 0] : !draws
      %8 = arith.mulf %spread, %7 : f64
      %9 = arith.addf %6, %8 : f64
      %10 = arith.mulf %price_in, %9 : f64
      %price_2 = arith.addf %price_in, %10 : f64
      %11 = arith.subf %c0_04_f64, %floored : f64
      %12 = arith.mulf %c1_5_f64, %11 : f64
      %13 = arith.mulf %12, %dt : f64
      %14 = arith.mulf %c0_3_f64, %spread : f64
      %15 = arith.mulf %14, %shock : f64
      %16 = arith.addf %13, %15 : f64
      %variance_2 = arith.addf %variance_in, %16 : f64
      %total_2 = arith.addf %total_in, %price_2 : f64
      affine.yield %price_2, %variance_2, %total_2 : f64, f64, f64
    }
    %17 = arith.index_cast %days : index to i64
    %18 = arith.sitofp %17 : i64 to f64
    %19 = arith.divf %total, %18 : f64
    %gain = arith.subf %19, %strike : f64
    %20 = arith.cmpf ogt, %gain, %c0_f64 : f64
    %21 = arith.select %20, %gain, %c0_f64 : f64
    affine.store %21, %payoff[%p] : !payoff
  }
  return
}
