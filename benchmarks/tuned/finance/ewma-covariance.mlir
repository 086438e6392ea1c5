// The exponentially weighted covariance of assets' returns, and a portfolio's variance each day.
//
// large: days=503 assets=299
// small: days=41 assets=53
// inputs: decay=0.94 returns=uniform(-0.03,0.03) holding=uniform(0,2/assets) covariance=0
!returns = memref<?x?xf32> // days, assets
!holding = memref<?xf32> // assets
!covariance = memref<?x?xf32> // assets, assets
!variance = memref<?xf32> // days

func.func @ewma_covariance(%days: index, %assets: index, %decay: f32, %returns: !returns,
    %holding: !holding, %covariance: !covariance, %variance: !variance) {
  %c1_f32 = arith.constant 1.0 : f32
  %c0_f32 = arith.constant 0.0 : f32
  affine.for %d = 0 to %days {
    affine.for %i = 0 to %assets {
      affine.for %j = 0 to %assets {
        %0 = affine.load %covariance[%i, %j] : !covariance
        %1 = arith.mulf %decay, %0 : f32
        %2 = arith.subf %c1_f32, %decay : f32
        %3 = affine.load %returns[%d, %i] : !returns
        %4 = arith.mulf %2, %3 : f32
        %5 = affine.load %returns[%d, %j] : !returns
        %6 = arith.mulf %4, %5 : f32
        %7 = arith.addf %1, %6 : f32
        affine.store %7, %covariance[%i, %j] : !covariance
      }
    }
    %total = affine.for %i = 0 to %assets iter_args(%total_in = %c0_f32) -> (f32) {
      %row = affine.for %j = 0 to %assets iter_args(%row_in = %c0_f32) -> (f32) {
        %8 = affine.load %covariance[%i, %j] : !covariance
        %9 = affine.load %holding[%j] : !holding
        %10 = arith.mulf %8, %9 : f32
        %row_2 = arith.addf %row_in, %10 : f32
        affine.yield %row_2 : f32
      }
      %11 = affine.load %holding[%i] : !holding
      %12 = arith.mulf %11, %row : f32
      %total_2 = arith.addf %total_in, %12 : f32
      affine.yield %total_2 : f32
    }
    affine.store %total, %variance[%d] : !variance
  }
  return
}
