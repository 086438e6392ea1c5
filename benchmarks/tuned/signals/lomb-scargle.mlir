// The Lomb-Scargle periodogram of an unevenly sampled series, from five sums at each frequency.
//
// large: frequencies=1201 samples=1499
// small: frequencies=23 samples=301
// inputs: omega=uniform(0.5,6) time=uniform(0,15) value=uniform(-1,1)
!omega = memref<?xf32> // frequencies
!time = memref<?xf32> // samples
!value = memref<?xf32> // samples
!power = memref<?xf32> // frequencies

func.func @lomb_scargle(%frequencies: index, %samples: index, %omega: !omega, %time: !time,
    %value: !value, %power: !power) {
  %c0_f32 = arith.constant 0.0 : f32
  %c2_f32 = arith.constant 2.0 : f32
  %c0_5_f32 = arith.constant 0.5 : f32
  affine.for %f = 0 to %frequencies {
    %yc, %ys, %cc, %ss, %cs = affine.for %i = 0 to %samples iter_args(%yc_in = %c0_f32, %ys_in = %c0_f32, %cc_in = %c0_f32, %ss_in = %c0_f32, %cs_in = %c0_f32) -> (f32, f32, f32, f32, f32) {
      %0 = affine.load %omega[%f] : !omega
      %1 = affine.load %time[%i] : !time
      %phase = arith.mulf %0, %1 : f32
      %c = math.cos %phase : f32
      %s = math.sin %phase : f32
      %2 = affine.load %value[%i] : !value
      %3 = arith.mulf %2, %c : f32
      %yc_2 = arith.addf %yc_in, %3 : f32
      %4 = affine.load %value[%i] : !value
      %5 = arith.mulf %4, %s : f32
      %ys_2 = arith.addf %ys_in, %5 : f32
      %6 = arith.mulf %c, %c : f32
      %cc_2 = arith.addf %cc_in, %6 : f32
      %7 = arith.mulf %s, %s : f32
      %ss_2 = arith.addf %ss_in, %7 : f32
      %8 = arith.mulf %c, %s : f32
      %cs_2 = arith.addf %cs_in, %8 : f32
      affine.yield %yc_2, %ys_2, %cc_2, %ss_2, %cs_2 : f32, f32, f32, f32, f32
    }
    %9 = arith.mulf %ss, %yc : f32
    %10 = arith.mulf %9, %yc : f32
    %11 = arith.mulf %c2_f32, %cs : f32
    %12 = arith.mulf %11, %yc : f32
    %13 = arith.mulf %12, %ys : f32
    %14 = arith.subf %10, %13 : f32
    %15 = arith.mulf %cc, %ys : f32
    %16 = arith.mulf %15, %ys : f32
    %17 = arith.addf %14, %16 : f32
    %18 = arith.mulf %c0_5_f32, %17 : f32
    %19 = arith.mulf %cc, %ss : f32
    %20 = arith.mulf %cs, %cs : f32
    %21 = arith.subf %19, %20 : f32
    %22 = arith.divf %18, %21 : f32
    affine.store %22, %power[%f] : !power
  }
  return
}
