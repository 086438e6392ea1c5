// Windows the frames of an inverse STFT and adds them into the output with 75% overlap.
//
// large: frames=3400 hop=256
// small: frames=20 hop=64
// inputs: frame=uniform(-1,1) out=0
!window = memref<?xf32> // 4 * hop
!frame = memref<?x?xf32> // frames, 4 * hop
!out = memref<?xf32> // (frames + 3) * hop

func.func @overlap_add(%frames: index, %hop: index, %window: !window, %frame: !frame, %out: !out) {
  affine.for %f = 0 to %frames {
    affine.for %i = 0 to affine_map<()[hop] -> (hop * 4)>()[%hop] {
      %window_i = affine.load %window[%i] : !window
      %frame_fi = affine.load %frame[%f, %i] : !frame
      %product = arith.mulf %window_i, %frame_fi : f32
      %product_2 = arith.muli %f, %hop : index
      %sum = arith.addi %product_2, %i : index
      %out_value = memref.load %out[%sum] : !out
      %out_new = arith.addf %out_value, %product : f32
      memref.store %out_new, %out[%sum] : !out
    }
  }
  return
}
