// Evaluates a calibration polynomial at each reading by Horner's rule.
//
// large: n=500000 terms=10
// small: n=1900 terms=10
// inputs: coefficient=uniform(-1,1) x=uniform(-1,1)
!coefficient = memref<?xf64> // terms
!x = memref<?xf64> // n
!y = memref<?xf64> // n

func.func @horner(%n: index, %terms: index, %coefficient: !coefficient, %x: !x, %y: !y) {
  affine.for %i = 0 to %n {
    %value = affine.load %coefficient[symbol(%terms) - 1] : !coefficient
    %value_out = affine.for %k_reversed = 0 to affine_map<()[terms] -> (terms - 1)>()[%terms]
        iter_args(%value_in = %value) -> (f64) {
      %k = affine.apply affine_map<(k_reversed)[terms]
          -> (terms - k_reversed - 2)>(%k_reversed)[%terms]
      %x_i = affine.load %x[%i] : !x
      %product = arith.mulf %value_in, %x_i : f64
      %coefficient_k = affine.load %coefficient[%k] : !coefficient
      %value_next = arith.addf %product, %coefficient_k : f64
      affine.yield %value_next : f64
    }
    affine.store %value_out, %y[%i] : !y
  }
  return
}
