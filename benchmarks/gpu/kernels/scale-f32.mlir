// y = alpha * x.
//
// inputs: alpha=1.5
!x = memref<?xf32> // n
!y = memref<?xf32> // n

func.func @scale_f32(%n: index, %alpha: f32, %x: !x, %y: !y) {
  affine.for %i = 0 to %n {
    %value = affine.load %x[%i] : !x
    %product = arith.mulf %alpha, %value : f32
    affine.store %product, %y[%i] : !y
  }
  return
}
