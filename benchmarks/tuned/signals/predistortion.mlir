// A transmitter's predistorter: a memory polynomial of orders 1, 3 and 5 on interleaved 16-bit I/Q.
//
// large: samples=1500007 memory=5
// small: samples=2003 memory=5
// inputs: in=integers(-16000,16000) gain=uniform(-0.4,0.4)
!in = memref<?x2xi16> // samples + memory - 1, 2
!gain = memref<?x3x2xf32> // memory, 3, 2
!out = memref<?x2xi16> // samples, 2

func.func @predistortion(%samples: index, %memory: index, %in: !in, %gain: !gain, %out: !out) {
  %c0_f32 = arith.constant 0.0 : f32
  %c32768_f32 = arith.constant 32768.0 : f32
  %cm32768_f32 = arith.constant -32768.0 : f32
  %c32767_f32 = arith.constant 32767.0 : f32
  affine.for %t = 0 to %samples {
    %re, %im = affine.for %m = 0 to %memory iter_args(%re_in = %c0_f32, %im_in = %c0_f32) -> (f32, f32) {
      %0 = affine.load %in[%t + symbol(%memory) - 1 - %m, 0] : !in
      %1 = arith.extsi %0 : i16 to i32
      %2 = arith.sitofp %1 : i32 to f32
      %i = arith.divf %2, %c32768_f32 : f32
      %3 = affine.load %in[%t + symbol(%memory) - 1 - %m, 1] : !in
      %4 = arith.extsi %3 : i16 to i32
      %5 = arith.sitofp %4 : i32 to f32
      %q = arith.divf %5, %c32768_f32 : f32
      %6 = arith.mulf %i, %i : f32
      %7 = arith.mulf %q, %q : f32
      %power = arith.addf %6, %7 : f32
      %8 = affine.load %gain[%m, 0, 0] : !gain
      %9 = affine.load %gain[%m, 1, 0] : !gain
      %10 = affine.load %gain[%m, 2, 0] : !gain
      %11 = arith.mulf %power, %10 : f32
      %12 = arith.addf %9, %11 : f32
      %13 = arith.mulf %power, %12 : f32
      %a = arith.addf %8, %13 : f32
      %14 = affine.load %gain[%m, 0, 1] : !gain
      %15 = affine.load %gain[%m, 1, 1] : !gain
      %16 = affine.load %gain[%m, 2, 1] : !gain
      %17 = arith.mulf %power, %16 : f32
      %18 = arith.addf %15, %17 : f32
      %19 = arith.mulf %power, %18 : f32
      %b = arith.addf %14, %19 : f32
      %20 = arith.mulf %a, %i : f32
      %21 = arith.mulf %b, %q : f32
      %22 = arith.subf %20, %21 : f32
      %re_2 = arith.addf %re_in, %22 : f32
      %23 = arith.mulf %a, %q : f32
      %24 = arith.mulf %b, %i : f32
      %25 = arith.addf %23, %24 : f32
      %im_2 = arith.addf %im_in, %25 : f32
      affine.yield %re_2, %im_2 : f32, f32
    }
    %26 = arith.mulf %re, %c32768_f32 : f32
    %27 = arith.cmpf ogt, %26, %cm32768_f32 : f32
    %28 = arith.select %27, %26, %cm32768_f32 : f32
    %29 = arith.cmpf olt, %28, %c32767_f32 : f32
    %30 = arith.select %29, %28, %c32767_f32 : f32
    %31 = arith.fptosi %30 : f32 to i32
    %32 = arith.trunci %31 : i32 to i16
    affine.store %32, %out[%t, 0] : !out
    %33 = arith.mulf %im, %c32768_f32 : f32
    %34 = arith.cmpf ogt, %33, %cm32768_f32 : f32
    %35 = arith.select %34, %33, %cm32768_f32 : f32
    %36 = arith.cmpf olt, %35, %c32767_f32 : f32
    %37 = arith.select %36, %35, %c32767_f32 : f32
    %38 = arith.fptosi %37 : f32 to i32
    %39 = arith.trunci %38 : i32 to i16
    affine.store %39, %out[%t, 1] : !out
  }
  return
}
