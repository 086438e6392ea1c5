// A Ho-Lee tree of short rates fitted to each forward curve, by forward induction of state prices.
//
// large: curves=211 steps=359
// small: curves=7 steps=47
// inputs: dt=0.0833 forward=uniform(0.01,0.05) ratio=uniform(0.9993,0.9997)
!forward = memref<?x?xf64> // curves, steps
!ratio = memref<?xf64> // curves
!price = memref<?x?xf64> // steps + 1, steps + 1
!discounted = memref<?xf64> // steps
!lowest = memref<?x?xf64> // curves, steps

func.func @short_rate_tree(%curves: index, %steps: index, %dt: f64, %forward: !forward,
    %ratio: !ratio, %price: !price, %discounted: !discounted, %lowest: !lowest) {
  %c1 = arith.constant 1.0 : f64
  %c0 = arith.constant 0.0 : f64
  %c0_5 = arith.constant 0.5 : f64
  affine.for %c = 0 to %curves {
    affine.store %c1, %price[0, 0] : !price
    %bond = affine.for %t = 0 to %steps iter_args(%bond_in = %c1) -> (f64) {
      %factor, %sum = affine.for %j = 0 to affine_map<(d0) -> (d0 + 1)>(%t) iter_args(%factor_in = %c1, %sum_in = %c0) -> (f64, f64) {
        %0 = affine.load %price[%t, %j] : !price
        %1 = arith.mulf %0, %factor_in : f64
        affine.store %1, %discounted[%j] : !discounted
        %2 = affine.load %discounted[%j] : !discounted
        %sum_2 = arith.addf %sum_in, %2 : f64
        %3 = affine.load %ratio[%c] : !ratio
        %factor_2 = arith.mulf %factor_in, %3 : f64
        affine.yield %factor_2, %sum_2 : f64, f64
      }
      %4 = affine.load %forward[%c, %t] : !forward
      %5 = arith.mulf %4, %dt : f64
      %6 = arith.addf %c1, %5 : f64
      %bond_2 = arith.divf %bond_in, %6 : f64
      %shift = arith.divf %bond_2, %sum : f64
      %7 = arith.divf %c1, %shift : f64
      %8 = arith.subf %7, %c1 : f64
      %9 = arith.divf %8, %dt : f64
      affine.store %9, %lowest[%c, %t] : !lowest
      %10 = arith.mulf %c0_5, %shift : f64
      %11 = affine.load %discounted[0] : !discounted
      %12 = arith.mulf %10, %11 : f64
      affine.store %12, %price[%t + 1, 0] : !price
      affine.for %j = 1 to affine_map<(d0) -> (d0 + 1)>(%t) {
        %13 = arith.mulf %c0_5, %shift : f64
        %14 = affine.load %discounted[%j - 1] : !discounted
        %15 = affine.load %discounted[%j] : !discounted
        %16 = arith.addf %14, %15 : f64
        %17 = arith.mulf %13, %16 : f64
        affine.store %17, %price[%t + 1, %j] : !price
      }
      %18 = arith.mulf %c0_5, %shift : f64
      %19 = affine.load %discounted[%t] : !discounted
      %20 = arith.mulf %18, %19 : f64
      affine.store %20, %price[%t + 1, %t + 1] : !price
      affine.yield %bond_2 : f64
    }
  }
  return
}
