// An FM receiver's front end: mix interleaved 8-bit I/Q down, then find the phase's rate of change.
//
// large: samples=7200007
// small: samples=1301
// inputs: raw=integers(0,256) carrier=uniform(-1,1)
!raw = memref<?x2xi8> // samples + 1, 2
!carrier = memref<?x2xf32> // samples + 1, 2
!base = memref<?x2xf32> // samples + 1, 2
!audio = memref<?xi16> // samples

func.func @fm_discriminator(%samples: index, %raw: !raw, %carrier: !carrier, %base: !base,
    %audio: !audio) {
  %c127_5_f32 = arith.constant 127.5 : f32
  %c1em06_f32 = arith.constant 1.0e-06 : f32
  %c8192_f32 = arith.constant 8192.0 : f32
  %cm32768_f32 = arith.constant -32768.0 : f32
  %c32767_f32 = arith.constant 32767.0 : f32
  affine.for %n = 0 to affine_map<()[s0] -> (s0 + 1)>()[%samples] {
    %0 = affine.load %raw[%n, 0] : !raw
    %1 = arith.extui %0 : i8 to i32
    %2 = arith.sitofp %1 : i32 to f32
    %i = arith.subf %2, %c127_5_f32 : f32
    %3 = affine.load %raw[%n, 1] : !raw
    %4 = arith.extui %3 : i8 to i32
    %5 = arith.sitofp %4 : i32 to f32
    %q = arith.subf %5, %c127_5_f32 : f32
    %6 = affine.load %carrier[%n, 0] : !carrier
    %7 = arith.mulf %i, %6 : f32
    %8 = affine.load %carrier[%n, 1] : !carrier
    %9 = arith.mulf %q, %8 : f32
    %10 = arith.addf %7, %9 : f32
    affine.store %10, %base[%n, 0] : !base
    %11 = affine.load %carrier[%n, 0] : !carrier
    %12 = arith.mulf %q, %11 : f32
    %13 = affine.load %carrier[%n, 1] : !carrier
    %14 = arith.mulf %i, %13 : f32
    %15 = arith.subf %12, %14 : f32
    affine.store %15, %base[%n, 1] : !base
  }
  affine.for %n = 0 to %samples {
    %i_2 = affine.load %base[%n + 1, 0] : !base
    %q_2 = affine.load %base[%n + 1, 1] : !base
    %16 = affine.load %base[%n, 0] : !base
    %17 = arith.mulf %q_2, %16 : f32
    %18 = affine.load %base[%n, 1] : !base
    %19 = arith.mulf %i_2, %18 : f32
    %20 = arith.subf %17, %19 : f32
    %21 = arith.mulf %i_2, %i_2 : f32
    %22 = arith.mulf %q_2, %q_2 : f32
    %23 = arith.addf %21, %22 : f32
    %24 = arith.addf %23, %c1em06_f32 : f32
    %turn = arith.divf %20, %24 : f32
    %25 = arith.mulf %c8192_f32, %turn : f32
    %26 = arith.cmpf ogt, %25, %cm32768_f32 : f32
    %27 = arith.select %26, %25, %cm32768_f32 : f32
    %28 = arith.cmpf olt, %27, %c32767_f32 : f32
    %29 = arith.select %28, %27, %c32767_f32 : f32
    %30 = arith.fptosi %29 : f32 to i32
    %31 = arith.trunci %30 : i32 to i16
    affine.store %31, %audio[%n] : !audio
  }
  return
}
