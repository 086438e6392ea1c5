// The normal equations of least-squares Monte Carlo at each date, over the paths in the money.
//
// large: dates=51 paths=100003
// small: dates=7 paths=501
// inputs: strike=1.0 price=uniform(0.6,1.4) cash=uniform(0,0.4)
!price = memref<?x?xf32> // dates, paths
!cash = memref<?x?xf32> // dates, paths
!basis = memref<4xf64> // 4
!gram = memref<?x4x4xf64> // dates, 4, 4
!moment = memref<?x4xf64> // dates, 4

func.func @exercise_regression(%dates: index, %paths: index, %strike: f32, %price: !price,
    %cash: !cash, %basis: !basis, %gram: !gram, %moment: !moment) {
  %c0_f64 = arith.constant 0.0 : f64
  %c1_f64 = arith.constant 1.0 : f64
  affine.for %d = 0 to %dates {
    affine.for %i = 0 to 4 {
      affine.store %c0_f64, %moment[%d, %i] : !moment
      affine.for %j = 0 to 4 {
        affine.store %c0_f64, %gram[%d, %i, %j] : !gram
      }
    }
    affine.for %p = 0 to %paths {
      %0 = affine.load %price[%d, %p] : !price
      %1 = arith.cmpf olt, %0, %strike : f32
      scf.if %1 {
        affine.store %c1_f64, %basis[0] : !basis
        affine.for %i = 1 to 4 {
          %2 = affine.load %basis[%i - 1] : !basis
          %3 = affine.load %price[%d, %p] : !price
          %4 = arith.extf %3 : f32 to f64
          %5 = arith.mulf %2, %4 : f64
          affine.store %5, %basis[%i] : !basis
        }
        affine.for %i = 0 to 4 {
          %6 = affine.load %basis[%i] : !basis
          %7 = affine.load %cash[%d, %p] : !cash
          %8 = arith.extf %7 : f32 to f64
          %9 = arith.mulf %6, %8 : f64
          %10 = affine.load %moment[%d, %i] : !moment
          %11 = arith.addf %10, %9 : f64
          affine.store %11, %moment[%d, %i] : !moment
          affine.for %j = 0 to 4 {
            %12 = affine.load %basis[%i] : !basis
            %13 = affine.load %basis[%j] : !basis
            %14 = arith.mulf %12, %13 : f64
            %15 = affine.load %gram[%d, %i, %j] : !gram
            %16 = arith.addf %15, %14 : f64
            affine.store %16, %gram[%d, %i, %j] : !gram
          }
        }
      }
    }
  }
  return
}
