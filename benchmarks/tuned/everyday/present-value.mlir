// The net present value of each project's cash flows at its own discount rate.
//
// large: projects=12000 periods=120
// small: projects=60 periods=60
// inputs: rate=uniform(0.002,0.01) cash=uniform(-500,1500)
!rate = memref<?xf64> // projects
!cash = memref<?x?xf64> // projects, periods
!npv = memref<?xf64> // projects

func.func @present_value(%projects: index, %periods: index, %rate: !rate, %cash: !cash,
    %npv: !npv) {
  %c0_f64 = arith.constant 0.0 : f64
  %c1_f64 = arith.constant 1.0 : f64
  affine.for %p = 0 to %projects {
    %value_out, %discount_out = affine.for %t = 0 to %periods
        iter_args(%value_in = %c0_f64, %discount_in = %c1_f64) -> (f64, f64) {
      %cash_pt = affine.load %cash[%p, %t] : !cash
      %product = arith.mulf %cash_pt, %discount_in : f64
      %value_next = arith.addf %value_in, %product : f64
      %rate_p = affine.load %rate[%p] : !rate
      %sum = arith.addf %c1_f64, %rate_p : f64
      %discount_next = arith.divf %discount_in, %sum : f64
      affine.yield %value_next, %discount_next : f64, f64
    }
    affine.store %value_out, %npv[%p] : !npv
  }
  return
}
