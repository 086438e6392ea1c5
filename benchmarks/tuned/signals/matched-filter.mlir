// Radar pulse compression: the power of each echo's correlation with a chirp, in interleaved I/Q.
//
// large: pulses=61 ranges=4001 taps=127
// small: pulses=5 ranges=401 taps=31
// inputs: echo=uniform(-1,1) chirp=uniform(-1,1)
!echo = memref<?x?x2xf32> // pulses, ranges + taps - 1, 2
!chirp = memref<?x2xf32> // taps, 2
!power = memref<?x?xf32> // pulses, ranges

func.func @matched_filter(%pulses: index, %ranges: index, %taps: index, %echo: !echo,
    %chirp: !chirp, %power: !power) {
  %c0_f32 = arith.constant 0.0 : f32
  affine.for %p = 0 to %pulses {
    affine.for %r = 0 to %ranges {
      %re, %im = affine.for %t = 0 to %taps iter_args(%re_in = %c0_f32, %im_in = %c0_f32) -> (f32, f32) {
        %0 = affine.load %echo[%p, %r + %t, 0] : !echo
        %1 = affine.load %chirp[%t, 0] : !chirp
        %2 = arith.mulf %0, %1 : f32
        %3 = affine.load %echo[%p, %r + %t, 1] : !echo
        %4 = affine.load %chirp[%t, 1] : !chirp
        %5 = arith.mulf %3, %4 : f32
        %6 = arith.addf %2, %5 : f32
        %re_2 = arith.addf %re_in, %6 : f32
        %7 = affine.load %echo[%p, %r + %t, 1] : !echo
        %8 = affine.load %chirp[%t, 0] : !chirp
        %9 = arith.mulf %7, %8 : f32
        %10 = affine.load %echo[%p, %r + %t, 0] : !echo
        %11 = affine.load %chirp[%t, 1] : !chirp
        %12 = arith.mulf %10, %11 : f32
        %13 = arith.subf %9, %12 : f32
        %im_2 = arith.addf %im_in, %13 : f32
        affine.yield %re_2, %im_2 : f32, f32
      }
      %14 = arith.mulf %re, %re : f32
      %15 = arith.mulf %im, %im : f32
      %16 = arith.addf %14, %15 : f32
      affine.store %16, %power[%p, %r] : !power
    }
  }
  return
}
