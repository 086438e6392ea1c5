// Converts planar float audio to interleaved 16-bit PCM, with clipping.
//
// large: frames=480000 channels=6
// small: frames=850 channels=6
// inputs: in=uniform(-1.1,1.1)
!in = memref<?x?xf32> // channels, frames
!out = memref<?x?xi16> // frames, channels

func.func @pcm_export(%frames: index, %channels: index, %in: !in, %out: !out) {
  %c1_f32 = arith.constant 1.0 : f32
  %cm1_f32 = arith.constant -1.0 : f32
  %c32767_f32 = arith.constant 32767.0 : f32
  affine.for %i = 0 to %frames {
    affine.for %c = 0 to %channels {
      %sample = affine.load %in[%c, %i] : !in
      %is_greater = arith.cmpf ogt, %sample, %c1_f32 : f32
      %sample_merged = scf.if %is_greater -> (f32) {
        scf.yield %c1_f32 : f32
      } else {
        scf.yield %sample : f32
      }
      %is_less = arith.cmpf olt, %sample_merged, %cm1_f32 : f32
      %sample_merged_2 = scf.if %is_less -> (f32) {
        scf.yield %cm1_f32 : f32
      } else {
        scf.yield %sample_merged : f32
      }
      %product = arith.mulf %sample_merged_2, %c32767_f32 : f32
      %product_i32 = arith.fptosi %product : f32 to i32
      %out_new = arith.trunci %product_i32 : i32 to i16
      affine.store %out_new, %out[%i, %c] : !out
    }
  }
  return
}
