// Mixes interleaved 5.1 audio down to stereo, without the LFE channel.
//
// large: frames=720000
// small: frames=900
// inputs: in=uniform(-1,1) centre_gain=0.7071 surround_gain=0.5
!in = memref<?x6xf32> // frames, 6
!out = memref<?x2xf32> // frames, 2

func.func @surround_downmix(%frames: index, %centre_gain: f32, %surround_gain: f32, %in: !in,
    %out: !out) {
  affine.for %i = 0 to %frames {
    %in_value = affine.load %in[%i, 2] : !in
    %centre = arith.mulf %centre_gain, %in_value : f32
    %in_value_2 = affine.load %in[%i, 0] : !in
    %sum = arith.addf %in_value_2, %centre : f32
    %in_value_3 = affine.load %in[%i, 4] : !in
    %product = arith.mulf %surround_gain, %in_value_3 : f32
    %out_new = arith.addf %sum, %product : f32
    affine.store %out_new, %out[%i, 0] : !out
    %in_value_4 = affine.load %in[%i, 1] : !in
    %sum_2 = arith.addf %in_value_4, %centre : f32
    %in_value_5 = affine.load %in[%i, 5] : !in
    %product_2 = arith.mulf %surround_gain, %in_value_5 : f32
    %out_new_2 = arith.addf %sum_2, %product_2 : f32
    affine.store %out_new_2, %out[%i, 1] : !out
  }
  return
}
