// The final wealth and the deepest drawdown of each trading strategy, from its daily returns.
//
// large: strategies=6007 days=2519
// small: strategies=29 days=251
// inputs: returns=uniform(-0.02,0.0205)
!returns = memref<?x?xf32> // strategies, days
!final = memref<?xf32> // strategies
!deepest = memref<?xf32> // strategies

func.func @drawdown(%strategies: index, %days: index, %returns: !returns, %final: !final,
    %deepest: !deepest) {
  %c1_f32 = arith.constant 1.0 : f32
  %c0_f32 = arith.constant 0.0 : f32
  affine.for %s = 0 to %strategies {
    %wealth, %peak, %worst = affine.for %d = 0 to %days iter_args(%wealth_in = %c1_f32, %peak_in = %c1_f32, %worst_in = %c0_f32) -> (f32, f32, f32) {
      %0 = affine.load %returns[%s, %d] : !returns
      %1 = arith.addf %c1_f32, %0 : f32
      %wealth_2 = arith.mulf %wealth_in, %1 : f32
      %2 = arith.cmpf ogt, %peak_in, %wealth_2 : f32
      %peak_2 = arith.select %2, %peak_in, %wealth_2 : f32
      %3 = arith.subf %peak_2, %wealth_2 : f32
      %4 = arith.divf %3, %peak_2 : f32
      %5 = arith.cmpf ogt, %worst_in, %4 : f32
      %worst_2 = arith.select %5, %worst_in, %4 : f32
      affine.yield %wealth_2, %peak_2, %worst_2 : f32, f32, f32
    }
    affine.store %wealth, %final[%s] : !final
    affine.store %worst, %deepest[%s] : !deepest
  }
  return
}
