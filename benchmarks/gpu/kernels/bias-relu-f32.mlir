// Adds bias to each row of x, and replaces negative sums by zero.
//
// inputs: x=uniform(-1,1)
!x = memref<?x?xf32> // m, n
!bias = memref<?xf32> // n
!y = memref<?x?xf32> // m, n

func.func @bias_relu_f32(%m: index, %n: index, %x: !x, %bias: !bias, %y: !y) {
  %zero = arith.constant 0.0 : f32
  affine.for %i = 0 to %m {
    affine.for %j = 0 to %n {
      %value = affine.load %x[%i, %j] : !x
      %offset = affine.load %bias[%j] : !bias
      %sum = arith.addf %value, %offset : f32
      %is_positive = arith.cmpf ogt, %sum, %zero : f32
      %result = arith.select %is_positive, %sum, %zero : f32
      affine.store %result, %y[%i, %j] : !y
    }
  }
  return
}
