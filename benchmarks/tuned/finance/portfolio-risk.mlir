// The volatility of each portfolio, from the lower triangle of the assets' covariance matrix.
//
// large: portfolios=301 assets=503
// small: portfolios=25 assets=47
// inputs: covariance=spd
!weights = memref<?x?xf64> // portfolios, assets
!covariance = memref<?x?xf64> // assets, assets
!risk = memref<?xf64> // portfolios

func.func @portfolio_risk(%portfolios: index, %assets: index, %weights: !weights,
    %covariance: !covariance, %risk: !risk) {
  %c0_f64 = arith.constant 0.0 : f64
  %c2_f64 = arith.constant 2.0 : f64
  affine.for %p = 0 to %portfolios {
    %variance = affine.for %i = 0 to %assets iter_args(%variance_in = %c0_f64) -> (f64) {
      %shared = affine.for %j = 0 to affine_map<(d0) -> (d0)>(%i) iter_args(%shared_in = %c0_f64) -> (f64) {
        %0 = affine.load %covariance[%i, %j] : !covariance
        %1 = affine.load %weights[%p, %j] : !weights
        %2 = arith.mulf %0, %1 : f64
        %shared_2 = arith.addf %shared_in, %2 : f64
        affine.yield %shared_2 : f64
      }
      %3 = affine.load %weights[%p, %i] : !weights
      %4 = arith.mulf %c2_f64, %shared : f64
      %5 = affine.load %covariance[%i, %i] : !covariance
      %6 = affine.load %weights[%p, %i] : !weights
      %7 = arith.mulf %5, %6 : f64
      %8 = arith.addf %4, %7 : f64
      %9 = arith.mulf %3, %8 : f64
      %variance_2 = arith.addf %variance_in, %9 : f64
      affine.yield %variance_2 : f64
    }
    %10 = math.sqrt %variance : f64
    affine.store %10, %risk[%p] : !risk
  }
  return
}
