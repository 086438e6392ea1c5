// Layer normalisation: each token gets zero mean and unit variance, then a gain and a bias.
//
// large: tokens=7001 features=771
// small: tokens=37 features=101
// inputs: in=uniform(-2,2)
!in = memref<?x?xf32> // tokens, features
!gain = memref<?xf32> // features
!bias = memref<?xf32> // features
!out = memref<?x?xf32> // tokens, features

func.func @layer_norm(%tokens: index, %features: index, %in: !in, %gain: !gain, %bias: !bias,
    %out: !out) {
  %c0_f32 = arith.constant 0.0 : f32
  %c1em05_f32 = arith.constant 1.0e-05 : f32
  %c1_f32 = arith.constant 1.0 : f32
  affine.for %t = 0 to %tokens {
    %mean = affine.for %f = 0 to %features iter_args(%mean_in = %c0_f32) -> (f32) {
      %0 = affine.load %in[%t, %f] : !in
      %mean_2 = arith.addf %mean_in, %0 : f32
      affine.yield %mean_2 : f32
    }
    %1 = arith.index_cast %features : index to i64
    %2 = arith.sitofp %1 : i64 to f32
    %mean_3 = arith.divf %mean, %2 : f32
    %variance = affine.for %f = 0 to %features iter_args(%variance_in = %c0_f32) -> (f32) {
      %3 = affine.load %in[%t, %f] : !in
      %centred = arith.subf %3, %mean_3 : f32
      %4 = arith.mulf %centred, %centred : f32
      %variance_2 = arith.addf %variance_in, %4 : f32
      affine.yield %variance_2 : f32
    }
    %5 = arith.index_cast %features : index to i64
    %6 = arith.sitofp %5 : i64 to f32
    %7 = arith.divf %variance, %6 : f32
    %8 = arith.addf %7, %c1em05_f32 : f32
    %9 = math.sqrt %8 : f32
    %scale = arith.divf %c1_f32, %9 : f32
    affine.for %f = 0 to %features {
      %10 = affine.load %in[%t, %f] : !in
      %11 = arith.subf %10, %mean_3 : f32
      %12 = arith.mulf %11, %scale : f32
      %13 = affine.load %gain[%f] : !gain
      %14 = arith.mulf %12, %13 : f32
      %15 = affine.load %bias[%f] : !bias
      %16 = arith.addf %14, %15 : f32
      affine.store %16, %out[%t, %f] : !out
    }
  }
  return
}
