// The backward pass of a dense layer with ReLU: gradients of its input, weights and bias.
//
// large: batch=250 outputs=601 inputs=785
// small: batch=17 outputs=37 inputs=59
// inputs: in=uniform(-1,1) weights=uniform(-1,1) out=uniform(-1,1) d_out=uniform(-1,1) d_in=0 d_weights=0 d_bias=0
!in = memref<?x?xf32> // batch, inputs
!weights = memref<?x?xf32> // outputs, inputs
!out = memref<?x?xf32> // batch, outputs
!d_out = memref<?x?xf32> // batch, outputs
!d_in = memref<?x?xf32> // batch, inputs
!d_weights = memref<?x?xf32> // outputs, inputs
!d_bias = memref<?xf32> // outputs

func.func @dense_backward(%batch: index, %outputs: index, %inputs: index, %in: !in,
    %weights: !weights, %out: !out, %d_out: !d_out, %d_in: !d_in, %d_weights: !d_weights,
    %d_bias: !d_bias) {
  %c0_f32 = arith.constant 0.0 : f32
  affine.for %b = 0 to %batch {
    affine.for %o = 0 to %outputs {
      %0 = affine.load %out[%b, %o] : !out
      %1 = arith.cmpf ogt, %0, %c0_f32 : f32
      %2 = affine.load %d_out[%b, %o] : !d_out
      %delta = arith.select %1, %2, %c0_f32 : f32
      %3 = affine.load %d_bias[%o] : !d_bias
      %4 = arith.addf %3, %delta : f32
      affine.store %4, %d_bias[%o] : !d_bias
      affine.for %i = 0 to %inputs {
        %5 = affine.load %in[%b, %i] : !in
        %6 = arith.mulf %delta, %5 : f32
        %7 = affine.load %d_weights[%o, %i] : !d_weights
        %8 = arith.addf %7, %6 : f32
        affine.store %8, %d_weights[%o, %i] : !d_weights
        %9 = affine.load %weights[%o, %i] : !weights
        %10 = arith.mulf %delta, %9 : f32
        %11 = affine.load %d_in[%b, %i] : !d_in
        %12 = arith.addf %11, %10 : f32
        affine.store %12, %d_in[%b, %i] : !d_in
      }
    }
  }
  return
}
