// The gradient on each spectral element of 5x5x5 nodes, by a derivative matrix along each axis.
//
// large: elements=29791
// small: elements=7
// inputs: D=uniform(-2,2)
!D = memref<5x5xf64> // 5, 5
!inverse = memref<?x3xf64> // elements, 3
!u = memref<?x5x5x5xf64> // elements, 5, 5, 5
!gradient = memref<?x5x5x5x3xf64> // elements, 5, 5, 5, 3

func.func @spectral_gradient(%elements: index, %D: !D, %inverse: !inverse, %u: !u,
    %gradient: !gradient) {
  %c0_f64 = arith.constant 0.0 : f64
  affine.for %e = 0 to %elements {
    affine.for %k = 0 to 5 {
      affine.for %j = 0 to 5 {
        affine.for %i = 0 to 5 {
          %ur, %us, %ut = affine.for %l = 0 to 5 iter_args(%ur_in = %c0_f64, %us_in = %c0_f64, %ut_in = %c0_f64) -> (f64, f64, f64) {
            %0 = affine.load %D[%i, %l] : !D
            %1 = affine.load %u[%e, %k, %j, %l] : !u
            %2 = arith.mulf %0, %1 : f64
            %ur_2 = arith.addf %ur_in, %2 : f64
            %3 = affine.load %D[%j, %l] : !D
            %4 = affine.load %u[%e, %k, %l, %i] : !u
            %5 = arith.mulf %3, %4 : f64
            %us_2 = arith.addf %us_in, %5 : f64
            %6 = affine.load %D[%k, %l] : !D
            %7 = affine.load %u[%e, %l, %j, %i] : !u
            %8 = arith.mulf %6, %7 : f64
            %ut_2 = arith.addf %ut_in, %8 : f64
            affine.yield %ur_2, %us_2, %ut_2 : f64, f64, f64
          }
          %9 = affine.load %inverse[%e, 0] : !inverse
          %10 = arith.mulf %9, %ur : f64
          affine.store %10, %gradient[%e, %k, %j, %i, 0] : !gradient
          %11 = affine.load %inverse[%e, 1] : !inverse
          %12 = arith.mulf %11, %us : f64
          affine.store %12, %gradient[%e, %k, %j, %i, 1] : !gradient
          %13 = affine.load %inverse[%e, 2] : !inverse
          %14 = arith.mulf %13, %ut : f64
          affine.store %14, %gradient[%e, %k, %j, %i, 2] : !gradient
        }
      }
    }
  }
  return
}
