// One step of the AdamW optimiser, after the gradient is clipped to a norm of one.
//
// large: n=9000011
// small: n=1901
// inputs: rate=0.001 decay=0.01 unbias1=1.5 unbias2=95.0 gradient=uniform(-1,1) first=uniform(-0.01,0.01) second=uniform(0.00001,0.001) weight=uniform(-1,1)
!gradient = memref<?xf32> // n
!first = memref<?xf32> // n
!second = memref<?xf32> // n
!weight = memref<?xf32> // n

func.func @adamw(%n: index, %rate: f32, %decay: f32, %unbias1: f32, %unbias2: f32,
    %gradient: !gradient, %first: !first, %second: !second, %weight: !weight) {
  %c0_f32 = arith.constant 0.0 : f32
  %c1em06_f32 = arith.constant 1.0e-06 : f32
  %c1_f32 = arith.constant 1.0 : f32
  %c0_9_f32 = arith.constant 0.9 : f32
  %c0_1_f32 = arith.constant 0.1 : f32
  %c0_999_f32 = arith.constant 0.999 : f32
  %c0_001_f32 = arith.constant 0.001 : f32
  %c1em08_f32 = arith.constant 1.0e-08 : f32
  %squares = affine.for %i = 0 to %n iter_args(%squares_in = %c0_f32) -> (f32) {
    %0 = affine.load %gradient[%i] : !gradient
    %1 = affine.load %gradient[%i] : !gradient
    %2 = arith.mulf %0, %1 : f32
    %squares_2 = arith.addf %squares_in, %2 : f32
    affine.yield %squares_2 : f32
  }
  %3 = math.sqrt %squares : f32
  %4 = arith.addf %3, %c1em06_f32 : f32
  %5 = arith.divf %c1_f32, %4 : f32
  %6 = arith.cmpf olt, %c1_f32, %5 : f32
  %clip = arith.select %6, %c1_f32, %5 : f32
  affine.for %i = 0 to %n {
    %7 = affine.load %gradient[%i] : !gradient
    %g = arith.mulf %clip, %7 : f32
    %8 = affine.load %first[%i] : !first
    %9 = arith.mulf %c0_9_f32, %8 : f32
    %10 = arith.mulf %c0_1_f32, %g : f32
    %11 = arith.addf %9, %10 : f32
    affine.store %11, %first[%i] : !first
    %12 = affine.load %second[%i] : !second
    %13 = arith.mulf %c0_999_f32, %12 : f32
    %14 = arith.mulf %c0_001_f32, %g : f32
    %15 = arith.mulf %14, %g : f32
    %16 = arith.addf %13, %15 : f32
    affine.store %16, %second[%i] : !second
    %17 = affine.load %first[%i] : !first
    %18 = arith.mulf %17, %unbias1 : f32
    %19 = affine.load %second[%i] : !second
    %20 = arith.mulf %19, %unbias2 : f32
    %21 = math.sqrt %20 : f32
    %22 = arith.addf %21, %c1em08_f32 : f32
    %update = arith.divf %18, %22 : f32
    %23 = affine.load %weight[%i] : !weight
    %24 = arith.mulf %decay, %23 : f32
    %25 = arith.addf %update, %24 : f32
    %26 = arith.mulf %rate, %25 : f32
    %27 = affine.load %weight[%i] : !weight
    %28 = arith.subf %27, %26 : f32
    affine.store %28, %weight[%i] : !weight
  }
  return
}
