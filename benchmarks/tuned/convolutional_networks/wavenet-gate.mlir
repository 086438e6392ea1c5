// A WaveNet layer: a causal convolution of two taps eight samples apart, gated by a sigmoid.
//
// large: samples=4001 channels=60 filters=45
// small: samples=101 channels=19 filters=13
// inputs: in=uniform(-1,1) filter=uniform(-0.2,0.2) gate=uniform(-0.2,0.2)
!in = memref<?x?xf32> // channels, samples + 8
!filter = memref<?x?x2xf32> // filters, channels, 2
!gate = memref<?x?x2xf32> // filters, channels, 2
!out = memref<?x?xf32> // filters, samples

func.func @wavenet_gate(%samples: index, %channels: index, %filters: index, %in: !in,
    %filter: !filter, %gate: !gate, %out: !out) {
  %c0_f32 = arith.constant 0.0 : f32
  %c1_f32 = arith.constant 1.0 : f32
  affine.for %f = 0 to %filters {
    affine.for %t = 0 to %samples {
      %signal, %opening = affine.for %c = 0 to %channels iter_args(%signal_in = %c0_f32, %opening_in = %c0_f32) -> (f32, f32) {
        %signal_2, %opening_2 = affine.for %k = 0 to 2 iter_args(%signal_in_2 = %signal_in, %opening_in_2 = %opening_in) -> (f32, f32) {
          %0 = affine.load %filter[%f, %c, %k] : !filter
          %1 = affine.load %in[%c, %t + %k * 8] : !in
          %2 = arith.mulf %0, %1 : f32
          %signal_3 = arith.addf %signal_in_2, %2 : f32
          %3 = affine.load %gate[%f, %c, %k] : !gate
          %4 = affine.load %in[%c, %t + %k * 8] : !in
          %5 = arith.mulf %3, %4 : f32
          %opening_3 = arith.addf %opening_in_2, %5 : f32
          affine.yield %signal_3, %opening_3 : f32, f32
        }
        affine.yield %signal_2, %opening_2 : f32, f32
      }
      %6 = math.tanh %signal : f32
      %7 = arith.negf %opening : f32
      %8 = math.exp %7 : f32
      %9 = arith.addf %c1_f32, %8 : f32
      %10 = arith.divf %6, %9 : f32
      affine.store %10, %out[%f, %t] : !out
    }
  }
  return
}
