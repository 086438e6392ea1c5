// The annual recovery from an excess-of-loss reinsurance layer in each simulated year.
//
// large: years=10000 events=120
// small: years=60 events=55
// inputs: retention=400000.0 limit=250000.0 annual_limit=9000000.0 loss=uniform(0,800000)
!loss = memref<?x?xf64> // years, events
!recovery = memref<?xf64> // years

func.func @reinsurance_layers(%years: index, %events: index, %retention: f64, %limit: f64,
    %annual_limit: f64, %loss: !loss, %recovery: !recovery) {
  %c0_f64 = arith.constant 0.0 : f64
  affine.for %y = 0 to %years {
    %total_out = affine.for %e = 0 to %events iter_args(%total_in = %c0_f64) -> (f64) {
      %loss_ye = affine.load %loss[%y, %e] : !loss
      %excess = arith.subf %loss_ye, %retention : f64
      %is_greater = arith.cmpf ogt, %excess, %c0_f64 : f64
      %total_merged = scf.if %is_greater -> (f64) {
        %is_less = arith.cmpf olt, %excess, %limit : f64
        %selected = arith.select %is_less, %excess, %limit : f64
        %total_next = arith.addf %total_in, %selected : f64
        scf.yield %total_next : f64
      } else {
        scf.yield %total_in : f64
      }
      affine.yield %total_merged : f64
    }
    %is_less_2 = arith.cmpf olt, %total_out, %annual_limit : f64
    %recovery_new = arith.select %is_less_2, %total_out, %annual_limit : f64
    affine.store %recovery_new, %recovery[%y] : !recovery
  }
  return
}
