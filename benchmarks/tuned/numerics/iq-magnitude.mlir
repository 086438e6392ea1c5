// The envelope of a radio signal from interleaved 16-bit I and Q samples.
//
// large: n=2048000
// small: n=3500
// inputs: iq=integers(-2048,2048)
!iq = memref<?xi16> // 2 * n
!envelope = memref<?xf32> // n

func.func @iq_magnitude(%n: index, %iq: !iq, %envelope: !envelope) {
  %c2048_f32 = arith.constant 2048.0 : f32
  affine.for %k = 0 to %n {
    %iq_value = affine.load %iq[%k * 2] : !iq
    %iq_value_f32 = arith.sitofp %iq_value : i16 to f32
    %real = arith.divf %iq_value_f32, %c2048_f32 : f32
    %iq_value_2 = affine.load %iq[%k * 2 + 1] : !iq
    %iq_value_f32_2 = arith.sitofp %iq_value_2 : i16 to f32
    %imaginary = arith.divf %iq_value_f32_2, %c2048_f32 : f32
    %product = arith.mulf %real, %real : f32
    %product_2 = arith.mulf %imaginary, %imaginary : f32
    %sum = arith.addf %product, %product_2 : f32
    %envelope_new = math.sqrt %sum : f32
    affine.store %envelope_new, %envelope[%k] : !envelope
  }
  return
}
