// The Gaussian log-likelihood of one series of returns under each of many GARCH(1,1) models.
//
// large: models=2003 days=2519
// small: models=45 days=503
// inputs: returns=uniform(-0.03,0.03) omega=uniform(1e-6,1e-5) alpha=uniform(0.02,0.1) beta=uniform(0.8,0.89)
!returns = memref<?xf64> // days
!omega = memref<?xf64> // models
!alpha = memref<?xf64> // models
!beta = memref<?xf64> // models
!likelihood = memref<?xf64> // models

func.func @garch(%models: index, %days: index, %returns: !returns, %omega: !omega, %alpha: !alpha,
    %beta: !beta, %likelihood: !likelihood) {
  %c1_f64 = arith.constant 1.0 : f64
  %c0_f64 = arith.constant 0.0 : f64
  %c1_8378770664093453_f64 = arith.constant 1.8378770664093453 : f64
  %cm0_5_f64 = arith.constant -0.5 : f64
  affine.for %m = 0 to %models {
    %0 = affine.load %omega[%m] : !omega
    %1 = affine.load %alpha[%m] : !alpha
    %2 = arith.subf %c1_f64, %1 : f64
    %3 = affine.load %beta[%m] : !beta
    %4 = arith.subf %2, %3 : f64
    %variance = arith.divf %0, %4 : f64
    %sum, %variance_2 = affine.for %d = 0 to %days iter_args(%sum_in = %c0_f64, %variance_in = %variance) -> (f64, f64) {
      %5 = affine.load %returns[%d] : !returns
      %6 = affine.load %returns[%d] : !returns
      %square = arith.mulf %5, %6 : f64
      %7 = math.log %variance_in : f64
      %8 = arith.divf %square, %variance_in : f64
      %9 = arith.addf %7, %8 : f64
      %sum_2 = arith.addf %sum_in, %9 : f64
      %10 = affine.load %omega[%m] : !omega
      %11 = affine.load %alpha[%m] : !alpha
      %12 = arith.mulf %11, %square : f64
      %13 = arith.addf %10, %12 : f64
      %14 = affine.load %beta[%m] : !beta
      %15 = arith.mulf %14, %variance_in : f64
      %variance_3 = arith.addf %13, %15 : f64
      affine.yield %sum_2, %variance_3 : f64, f64
    }
    %16 = arith.index_cast %days : index to i64
    %17 = arith.sitofp %16 : i64 to f64
    %18 = arith.mulf %17, %c1_8378770664093453_f64 : f64
    %19 = arith.addf %sum, %18 : f64
    %20 = arith.mulf %cm0_5_f64, %19 : f64
    affine.store %20, %likelihood[%m] : !likelihood
  }
  return
}
