// A quantised dense layer: an int8 matrix product summed in int32, rescaled, then ReLU.
//
// large: batch=197 outputs=1000 inputs=768
// small: batch=25 outputs=70 inputs=200
// inputs: in=integers(-128,128) weights=integers(-127,128) bias=integers(-5000,5000)
!in = memref<?x?xi8> // batch, inputs
!weights = memref<?x?xi8> // outputs, inputs
!bias = memref<?xi32> // outputs
!out = memref<?x?xi8> // batch, outputs

func.func @dense_i8(%batch: index, %outputs: index, %inputs: index, %in: !in, %weights: !weights,
    %bias: !bias, %out: !out) {
  %c1024_i32 = arith.constant 1024 : i32
  %c11_i32 = arith.constant 11 : i32
  %c0_i32 = arith.constant 0 : i32
  %c127_i32 = arith.constant 127 : i32
  affine.for %b = 0 to %batch {
    affine.for %o = 0 to %outputs {
      %sum = affine.load %bias[%o] : !bias
      %sum_2 = affine.for %i = 0 to %inputs iter_args(%sum_in = %sum) -> (i32) {
        %0 = affine.load %in[%b, %i] : !in
        %1 = arith.extsi %0 : i8 to i32
        %2 = affine.load %weights[%o, %i] : !weights
        %3 = arith.extsi %2 : i8 to i32
        %4 = arith.muli %1, %3 : i32
        %sum_3 = arith.addi %sum_in, %4 : i32
        affine.yield %sum_3 : i32
      }
      %5 = arith.addi %sum_2, %c1024_i32 : i32
      %6 = arith.shrsi %5, %c11_i32 : i32
      %7 = arith.maxsi %6, %c0_i32 : i32
      %8 = arith.minsi %7, %c127_i32 : i32
      %9 = arith.trunci %8 : i32 to i8
      affine.store %9, %out[%b, %o] : !out
    }
  }
  return
}
