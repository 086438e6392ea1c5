// A Costas loop per channel: it tracks the carrier of interleaved QPSK symbols and turns them back.
//
// large: channels=23 symbols=30011
// small: channels=7 symbols=271
// inputs: gain=0.05 drift_gain=0.001 in=uniform(-1,1)
!in = memref<?x?x2xf32> // channels, symbols, 2
!out = memref<?x?x2xf32> // channels, symbols, 2

func.func @costas_loop(%channels: index, %symbols: index, %gain: f32, %drift_gain: f32, %in: !in,
    %out: !out) {
  %c1 = arith.constant 1.0 : f32
  %c0 = arith.constant 0.0 : f32
  %c0_5 = arith.constant 0.5 : f32
  %c1_5 = arith.constant 1.5 : f32
  affine.for %c = 0 to %channels {
    %cosine, %sine, %frequency = affine.for %n = 0 to %symbols iter_args(%cosine_in = %c1, %sine_in = %c0, %frequency_in = %c0) -> (f32, f32, f32) {
      %0 = affine.load %in[%c, %n, 0] : !in
      %1 = arith.mulf %0, %cosine_in : f32
      %2 = affine.load %in[%c, %n, 1] : !in
      %3 = arith.mulf %2, %sine_in : f32
      %re = arith.addf %1, %3 : f32
      %4 = affine.load %in[%c, %n, 1] : !in
      %5 = arith.mulf %4, %cosine_in : f32
      %6 = affine.load %in[%c, %n, 0] : !in
      %7 = arith.mulf %6, %sine_in : f32
      %im = arith.subf %5, %7 : f32
      affine.store %re, %out[%c, %n, 0] : !out
      affine.store %im, %out[%c, %n, 1] : !out
      %8 = arith.cmpf ogt, %re, %c0 : f32
      %9 = arith.negf %im : f32
      %10 = arith.select %8, %im, %9 : f32
      %11 = arith.cmpf ogt, %im, %c0 : f32
      %12 = arith.negf %re : f32
      %13 = arith.select %11, %re, %12 : f32
      %error = arith.subf %10, %13 : f32
      %14 = arith.mulf %drift_gain, %error : f32
      %frequency_2 = arith.addf %frequency_in, %14 : f32
      %15 = arith.mulf %gain, %error : f32
      %turn = arith.addf %frequency_2, %15 : f32
      %16 = arith.mulf %turn, %sine_in : f32
      %x = arith.subf %cosine_in, %16 : f32
      %17 = arith.mulf %turn, %cosine_in : f32
      %y = arith.addf %sine_in, %17 : f32
      %18 = arith.mulf %x, %x : f32
      %19 = arith.mulf %y, %y : f32
      %20 = arith.addf %18, %19 : f32
      %21 = arith.mulf %c0_5, %20 : f32
      %scale = arith.subf %c1_5, %21 : f32
      %cosine_2 = arith.mulf %x, %scale : f32
      %sine_2 = arith.mulf %y, %scale : f32
      affine.yield %cosine_2, %sine_2, %frequency_2 : f32, f32, f32
    }
  }
  return
}
