// Integrates each sampled curve over a shared, unevenly spaced grid.
//
// large: curves=800 points=2001
// small: curves=12 points=301
!x = memref<?xf64> // points
!y = memref<?x?xf64> // curves, points
!area = memref<?xf64> // curves

func.func @trapezoid_rule(%curves: index, %points: index, %x: !x, %y: !y, %area: !area) {
  %c0_f64 = arith.constant 0.0 : f64
  %c0_5_f64 = arith.constant 0.5 : f64
  affine.for %c = 0 to %curves {
    affine.store %c0_f64, %area[%c] : !area
    affine.for %i = 1 to %points {
      %y_ci = affine.load %y[%c, %i] : !y
      %y_value = affine.load %y[%c, %i - 1] : !y
      %sum = arith.addf %y_ci, %y_value : f64
      %product = arith.mulf %c0_5_f64, %sum : f64
      %x_i = affine.load %x[%i] : !x
      %x_value = affine.load %x[%i - 1] : !x
      %difference = arith.subf %x_i, %x_value : f64
      %product_2 = arith.mulf %product, %difference : f64
      %area_c = affine.load %area[%c] : !area
      %area_new = arith.addf %area_c, %product_2 : f64
      affine.store %area_new, %area[%c] : !area
    }
  }
  return
}
