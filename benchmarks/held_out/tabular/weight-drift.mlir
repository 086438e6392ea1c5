// The daily weights of a buy-and-hold portfolio, as its assets' returns move them.
//
// large: days=1260 assets=503
// small: days=30 assets=60
// inputs: returns=uniform(-0.03,0.03)
!returns = memref<?x?xf64> // days, assets
!weights = memref<?x?xf64> // days + 1, assets

func.func @weight_drift(%days: index, %assets: index, %returns: !returns, %weights: !weights) {
  %c0_f64 = arith.constant 0.0 : f64
  %c1_f64 = arith.constant 1.0 : f64
  %total_slot = memref.alloca() : memref<f64>
  affine.for %d = 0 to %days {
    memref.store %c0_f64, %total_slot[] : memref<f64>
    affine.for %a = 0 to %assets {
      %weights_da = affine.load %weights[%d, %a] : !weights
      %returns_da = affine.load %returns[%d, %a] : !returns
      %sum = arith.addf %c1_f64, %returns_da : f64
      %weights_new = arith.mulf %weights_da, %sum : f64
      affine.store %weights_new, %weights[%d + 1, %a] : !weights
      %weights_value = affine.load %weights[%d + 1, %a] : !weights
      %total = memref.load %total_slot[] : memref<f64>
      %total_next = arith.addf %total, %weights_value : f64
      memref.store %total_next, %total_slot[] : memref<f64>
    }
    affine.for %a = 0 to %assets {
      %total_2 = memref.load %total_slot[] : memref<f64>
      %weights_value_2 = affine.load %weights[%d + 1, %a] : !weights
      %weights_new_2 = arith.divf %weights_value_2, %total_2 : f64
      affine.store %weights_new_2, %weights[%d + 1, %a] : !weights
    }
  }
  return
}
