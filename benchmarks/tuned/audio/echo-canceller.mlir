// An echo canceller: an FIR filter that adapts after each sample, by normalised least mean squares.
//
// large: samples=160001 taps=255
// small: samples=1801 taps=61
// inputs: rate=0.5 far=uniform(-1,1) near=uniform(-1,1) weight=0
!far = memref<?xf32> // samples + taps
!near = memref<?xf32> // samples
!weight = memref<?xf32> // taps
!residual = memref<?xf32> // samples

func.func @echo_canceller(%samples: index, %taps: index, %rate: f32, %far: !far, %near: !near,
    %weight: !weight, %residual: !residual) {
  %c0_f32 = arith.constant 0.0 : f32
  %c1em06_f32 = arith.constant 1.0e-06 : f32
  affine.for %n = 0 to %samples {
    %echo, %power = affine.for %t = 0 to %taps iter_args(%echo_in = %c0_f32, %power_in = %c1em06_f32) -> (f32, f32) {
      %x = affine.load %far[%n + symbol(%taps) - 1 - %t] : !far
      %0 = affine.load %weight[%t] : !weight
      %1 = arith.mulf %0, %x : f32
      %echo_2 = arith.addf %echo_in, %1 : f32
      %2 = arith.mulf %x, %x : f32
      %power_2 = arith.addf %power_in, %2 : f32
      affine.yield %echo_2, %power_2 : f32, f32
    }
    %3 = affine.load %near[%n] : !near
    %error = arith.subf %3, %echo : f32
    %4 = arith.mulf %rate, %error : f32
    %gain = arith.divf %4, %power : f32
    affine.store %error, %residual[%n] : !residual
    affine.for %t = 0 to %taps {
      %5 = affine.load %far[%n + symbol(%taps) - 1 - %t] : !far
      %6 = arith.mulf %gain, %5 : f32
      %7 = affine.load %weight[%t] : !weight
      %8 = arith.addf %7, %6 : f32
      affine.store %8, %weight[%t] : !weight
    }
  }
  return
}
