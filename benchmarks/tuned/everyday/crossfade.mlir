// A linear crossfade between two interleaved stereo clips.
//
// large: frames=1323000
// small: frames=1200
// inputs: outgoing=uniform(-1,1) incoming=uniform(-1,1)
!outgoing = memref<?x2xf32> // frames, 2
!incoming = memref<?x2xf32> // frames, 2
!out = memref<?x2xf32> // frames, 2

func.func @crossfade(%frames: index, %outgoing: !outgoing, %incoming: !incoming, %out: !out) {
  %c1_f32 = arith.constant 1.0 : f32
  affine.for %i = 0 to %frames {
    %i_i64 = arith.index_cast %i : index to i64
    %i_f32 = arith.sitofp %i_i64 : i64 to f32
    %frames_i64 = arith.index_cast %frames : index to i64
    %frames_f32 = arith.sitofp %frames_i64 : i64 to f32
    %t = arith.divf %i_f32, %frames_f32 : f32
    %difference = arith.subf %c1_f32, %t : f32
    %outgoing_value = affine.load %outgoing[%i, 0] : !outgoing
    %product = arith.mulf %difference, %outgoing_value : f32
    %incoming_value = affine.load %incoming[%i, 0] : !incoming
    %product_2 = arith.mulf %t, %incoming_value : f32
    %out_new = arith.addf %product, %product_2 : f32
    affine.store %out_new, %out[%i, 0] : !out
    %difference_2 = arith.subf %c1_f32, %t : f32
    %outgoing_value_2 = affine.load %outgoing[%i, 1] : !outgoing
    %product_3 = arith.mulf %difference_2, %outgoing_value_2 : f32
    %incoming_value_2 = affine.load %incoming[%i, 1] : !incoming
    %product_4 = arith.mulf %t, %incoming_value_2 : f32
    %out_new_2 = arith.addf %product_3, %product_4 : f32
    affine.store %out_new_2, %out[%i, 1] : !out
  }
  return
}
