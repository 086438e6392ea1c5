// z = x + alpha * y.
//
// inputs: alpha=1.2
!x = memref<?xf64> // n
!y = memref<?xf64> // n
!z = memref<?xf64> // n

func.func @triad_f64(%n: index, %alpha: f64, %x: !x, %y: !y, %z: !z) {
  affine.for %i = 0 to %n {
    %addend = affine.load %x[%i] : !x
    %factor = affine.load %y[%i] : !y
    %product = arith.mulf %alpha, %factor : f64
    %sum = arith.addf %addend, %product : f64
    affine.store %sum, %z[%i] : !z
  }
  return
}
