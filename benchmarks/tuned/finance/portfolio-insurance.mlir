// Constant-proportion portfolio insurance on each path, with a ratcheting floor and trading costs.
//
// large: paths=10007 days=251
// small: paths=61 days=101
// inputs: multiple=4 rate=0.0001 fee=0.0005 returns=uniform(-0.02,0.021)
!returns = memref<?x?xf32> // paths, days
!final = memref<?xf32> // paths
!turnover = memref<?xf32> // paths

func.func @portfolio_insurance(%paths: index, %days: index, %multiple: f32, %rate: f32, %fee: f32,
    %returns: !returns, %final: !final, %turnover: !turnover) {
  %c1 = arith.constant 1.0 : f32
  %c0_8 = arith.constant 0.8 : f32
  %c0 = arith.constant 0.0 : f32
  affine.for %p = 0 to %paths {
    %wealth, %guarantee, %risky, %traded = affine.for %d = 0 to %days iter_args(%wealth_in = %c1, %guarantee_in = %c0_8, %risky_in = %c0, %traded_in = %c0) -> (f32, f32, f32, f32) {
      %0 = arith.mulf %c0_8, %wealth_in : f32
      %1 = arith.cmpf ogt, %0, %guarantee_in : f32
      %guarantee_2 = scf.if %1 -> (f32) {
        %guarantee_3 = arith.mulf %c0_8, %wealth_in : f32
        scf.yield %guarantee_3 : f32
      } else {
        scf.yield %guarantee_in : f32
      }
      %2 = arith.subf %wealth_in, %guarantee_2 : f32
      %target = arith.mulf %multiple, %2 : f32
      %3 = arith.cmpf olt, %target, %c0 : f32
      %4 = arith.cmpf ogt, %target, %wealth_in : f32
      %5 = arith.select %4, %wealth_in, %target : f32
      %target_2 = arith.select %3, %c0, %5 : f32
      %6 = arith.subf %target_2, %risky_in : f32
      %trade = math.absf %6 : f32
      %traded_2 = arith.addf %traded_in, %trade : f32
      %7 = arith.subf %wealth_in, %target_2 : f32
      %8 = arith.mulf %fee, %trade : f32
      %9 = arith.subf %7, %8 : f32
      %10 = arith.addf %c1, %rate : f32
      %cash = arith.mulf %9, %10 : f32
      %11 = affine.load %returns[%p, %d] : !returns
      %12 = arith.addf %c1, %11 : f32
      %risky_2 = arith.mulf %target_2, %12 : f32
      %wealth_2 = arith.addf %cash, %risky_2 : f32
      affine.yield %wealth_2, %guarantee_2, %risky_2, %traded_2 : f32, f32, f32, f32
    }
    affine.store %wealth, %final[%p] : !final
    affine.store %traded, %turnover[%p] : !turnover
  }
  return
}
