// Polyphase resampling of interleaved stereo from 48 kHz to 44.1 kHz: 147 frames for each 160.
//
// large: frames=882001 taps=33
// small: frames=601 taps=23
// inputs: in=uniform(-1,1) filter=uniform(-0.2,0.2)
!in = memref<?x2xf32> // 2 * frames + taps, 2
!filter = memref<147x?xf32> // 147, taps
!out = memref<?x2xf32> // frames, 2

func.func @resample(%frames: index, %taps: index, %in: !in, %filter: !filter, %out: !out) {
  %c0_f32 = arith.constant 0.0 : f32
  affine.for %n = 0 to %frames {
    %first = affine.apply affine_map<(d0) -> (d0 * 160 floordiv 147)>(%n)
    %phase = affine.apply affine_map<(d0) -> (d0 * 160 mod 147)>(%n)
    %left, %right = affine.for %t = 0 to %taps iter_args(%left_in = %c0_f32, %right_in = %c0_f32) -> (f32, f32) {
      %0 = affine.load %filter[%phase, %t] : !filter
      %1 = affine.load %in[%first + %t, 0] : !in
      %2 = arith.mulf %0, %1 : f32
      %left_2 = arith.addf %left_in, %2 : f32
      %3 = affine.load %filter[%phase, %t] : !filter
      %4 = affine.load %in[%first + %t, 1] : !in
      %5 = arith.mulf %3, %4 : f32
      %right_2 = arith.addf %right_in, %5 : f32
      affine.yield %left_2, %right_2 : f32, f32
    }
    affine.store %left, %out[%n, 0] : !out
    affine.store %right, %out[%n, 1] : !out
  }
  return
}
