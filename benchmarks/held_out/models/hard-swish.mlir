// Adds each channel's bias and applies the hard-swish activation, in place.
//
// large: channels=96 pixels=12544
// small: channels=16 pixels=441
// inputs: x=uniform(-5,5) bias=uniform(-1,1)
!bias = memref<?xf32> // channels
!x = memref<?x?xf32> // channels, pixels

func.func @hard_swish(%channels: index, %pixels: index, %bias: !bias, %x: !x) {
  %c3_f32 = arith.constant 3.0 : f32
  %c0_f32 = arith.constant 0.0 : f32
  %c6_f32 = arith.constant 6.0 : f32
  affine.for %c = 0 to %channels {
    affine.for %i = 0 to %pixels {
      %x_ci = affine.load %x[%c, %i] : !x
      %bias_c = affine.load %bias[%c] : !bias
      %value = arith.addf %x_ci, %bias_c : f32
      %gate = arith.addf %value, %c3_f32 : f32
      %is_less = arith.cmpf olt, %gate, %c0_f32 : f32
      %gate_next = arith.select %is_less, %c0_f32, %gate : f32
      %is_greater = arith.cmpf ogt, %gate_next, %c6_f32 : f32
      %gate_next_2 = arith.select %is_greater, %c6_f32, %gate_next : f32
      %product = arith.mulf %value, %gate_next_2 : f32
      %x_new = arith.divf %product, %c6_f32 : f32
      affine.store %x_new, %x[%c, %i] : !x
    }
  }
  return
}
