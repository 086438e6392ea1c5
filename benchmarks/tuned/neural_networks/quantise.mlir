// Per-channel quantisation of activations to int8, channels last, from each channel's range.
//
// large: pixels=75011 channels=91
// small: pixels=161 channels=37
// inputs: x=uniform(-2,5)
!x = memref<?x?xf32> // pixels, channels
!scale = memref<?xf32> // channels
!zero = memref<?xi32> // channels
!q = memref<?x?xi8> // pixels, channels

func.func @quantise(%pixels: index, %channels: index, %x: !x, %scale: !scale, %zero: !zero,
    %q: !q) {
  %c0_f32 = arith.constant 0.0 : f32
  %c1em06_f32 = arith.constant 1.0e-06 : f32
  %c255_f32 = arith.constant 255.0 : f32
  %c0_5_f32 = arith.constant 0.5 : f32
  %c128_i32 = arith.constant 128 : i32
  %cm128_i32 = arith.constant -128 : i32
  %c127_i32 = arith.constant 127 : i32
  affine.for %c = 0 to %channels {
    %low, %high = affine.for %p = 0 to %pixels iter_args(%low_in = %c0_f32, %high_in = %c0_f32) -> (f32, f32) {
      %0 = affine.load %x[%p, %c] : !x
      %1 = arith.cmpf olt, %low_in, %0 : f32
      %low_2 = arith.select %1, %low_in, %0 : f32
      %2 = affine.load %x[%p, %c] : !x
      %3 = arith.cmpf ogt, %high_in, %2 : f32
      %high_2 = arith.select %3, %high_in, %2 : f32
      affine.yield %low_2, %high_2 : f32, f32
    }
    %4 = arith.subf %high, %low : f32
    %5 = arith.cmpf ogt, %4, %c1em06_f32 : f32
    %6 = arith.select %5, %4, %c1em06_f32 : f32
    %7 = arith.divf %6, %c255_f32 : f32
    affine.store %7, %scale[%c] : !scale
    %8 = affine.load %scale[%c] : !scale
    %9 = arith.divf %low, %8 : f32
    %10 = arith.subf %c0_5_f32, %9 : f32
    %11 = math.floor %10 : f32
    %12 = arith.fptosi %11 : f32 to i32
    %13 = arith.subi %12, %c128_i32 : i32
    affine.store %13, %zero[%c] : !zero
  }
  affine.for %p = 0 to %pixels {
    affine.for %c = 0 to %channels {
      %14 = affine.load %x[%p, %c] : !x
      %15 = affine.load %scale[%c] : !scale
      %16 = arith.divf %14, %15 : f32
      %17 = arith.addf %16, %c0_5_f32 : f32
      %18 = math.floor %17 : f32
      %19 = arith.fptosi %18 : f32 to i32
      %20 = affine.load %zero[%c] : !zero
      %level = arith.addi %19, %20 : i32
      %21 = arith.maxsi %level, %cm128_i32 : i32
      %22 = arith.minsi %21, %c127_i32 : i32
      %23 = arith.trunci %22 : i32 to i8
      affine.store %23, %q[%p, %c] : !q
    }
  }
  return
}
