// Forward rates along Monte Carlo paths of the one-factor LIBOR market model, on given draws.
//
// large: paths=6007 rates=41
// small: paths=67 rates=21
// inputs: tenor=0.25 initial=uniform(0.02,0.06) volatility=uniform(0.1,0.3) draw=uniform(-1.73,1.73)
!initial = memref<?xf64> // rates
!volatility = memref<?xf64> // rates
!draw = memref<?x?xf64> // paths, rates
!forward = memref<?x?xf64> // paths, rates

func.func @libor_paths(%paths: index, %rates: index, %tenor: f64, %initial: !initial,
    %volatility: !volatility, %draw: !draw, %forward: !forward) {
  %c0_f64 = arith.constant 0.0 : f64
  %c1_f64 = arith.constant 1.0 : f64
  %c0_5_f64 = arith.constant 0.5 : f64
  affine.for %p = 0 to %paths {
    affine.for %i = 0 to %rates {
      %0 = affine.load %initial[%i] : !initial
      affine.store %0, %forward[%p, %i] : !forward
    }
    affine.for %t = 0 to affine_map<()[s0] -> (s0 - 1)>()[%rates] {
      %1 = math.sqrt %tenor : f64
      %2 = affine.load %draw[%p, %t] : !draw
      %shock = arith.mulf %1, %2 : f64
      %drift = affine.for %i = affine_map<(d0) -> (d0 + 1)>(%t) to %rates iter_args(%drift_in = %c0_f64) -> (f64) {
        %sigma = affine.load %volatility[%i - %t - 1] : !volatility
        %scaled = arith.mulf %tenor, %sigma : f64
        %3 = affine.load %forward[%p, %i] : !forward
        %4 = arith.mulf %scaled, %3 : f64
        %5 = affine.load %forward[%p, %i] : !forward
        %6 = arith.mulf %tenor, %5 : f64
        %7 = arith.addf %c1_f64, %6 : f64
        %8 = arith.divf %4, %7 : f64
        %drift_2 = arith.addf %drift_in, %8 : f64
        %9 = arith.mulf %scaled, %drift_2 : f64
        %10 = arith.mulf %c0_5_f64, %scaled : f64
        %11 = arith.subf %shock, %10 : f64
        %12 = arith.mulf %sigma, %11 : f64
        %13 = arith.addf %9, %12 : f64
        %14 = math.exp %13 : f64
        %15 = affine.load %forward[%p, %i] : !forward
        %16 = arith.mulf %15, %14 : f64
        affine.store %16, %forward[%p, %i] : !forward
        affine.yield %drift_2 : f64
      }
    }
  }
  return
}
