// A quantised 1-D convolution of width 5 at stride 2, channels last, with a scale for each filter.
//
// large: length=3001 filters=90 channels=77
// small: length=51 filters=22 channels=37
// inputs: zero=128 in=integers(0,256) weights=integers(-127,128) bias=integers(-5000,5000) scale=uniform(0.0002,0.0006)
!in = memref<?x?xi8> // 2 * length + 3, channels
!weights = memref<?x5x?xi8> // filters, 5, channels
!bias = memref<?xi32> // filters
!scale = memref<?xf32> // filters
!out = memref<?x?xi8> // length, filters

func.func @conv1d_u8(%length: index, %filters: index, %channels: index, %zero: i32, %in: !in,
    %weights: !weights, %bias: !bias, %scale: !scale, %out: !out) {
  %c0_i32 = arith.constant 0 : i32
  %c255_i32 = arith.constant 255 : i32
  affine.for %t = 0 to %length {
    affine.for %f = 0 to %filters {
      %sum = affine.load %bias[%f] : !bias
      %sum_2 = affine.for %k = 0 to 5 iter_args(%sum_in = %sum) -> (i32) {
        %sum_3 = affine.for %c = 0 to %channels iter_args(%sum_in_2 = %sum_in) -> (i32) {
          %0 = affine.load %in[%t * 2 + %k, %c] : !in
          %1 = arith.extui %0 : i8 to i32
          %2 = arith.subi %1, %zero : i32
          %3 = affine.load %weights[%f, %k, %c] : !weights
          %4 = arith.extsi %3 : i8 to i32
          %5 = arith.muli %2, %4 : i32
          %sum_4 = arith.addi %sum_in_2, %5 : i32
          affine.yield %sum_4 : i32
        }
        affine.yield %sum_3 : i32
      }
      %6 = affine.load %scale[%f] : !scale
      %7 = arith.sitofp %sum_2 : i32 to f32
      %8 = arith.mulf %7, %6 : f32
      %9 = arith.fptosi %8 : f32 to i32
      %10 = arith.addi %9, %zero : i32
      %11 = arith.maxsi %10, %c0_i32 : i32
      %12 = arith.minsi %11, %c255_i32 : i32
      %13 = arith.trunci %12 : i32 to i8
      affine.store %13, %out[%t, %f] : !out
    }
  }
  return
}
