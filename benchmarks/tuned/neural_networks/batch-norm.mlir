// Batch normalisation in training, channels first: statistics over the batch and the pixels.
//
// large: batch=31 channels=67 pixels=3025
// small: batch=5 channels=11 pixels=49
// inputs: x=uniform(-2,3)
!x = memref<?x?x?xf32> // batch, channels, pixels
!gain = memref<?xf32> // channels
!bias = memref<?xf32> // channels
!y = memref<?x?x?xf32> // batch, channels, pixels

func.func @batch_norm(%batch: index, %channels: index, %pixels: index, %x: !x, %gain: !gain,
    %bias: !bias, %y: !y) {
  %c0_f32 = arith.constant 0.0 : f32
  %c1em05_f32 = arith.constant 1.0e-05 : f32
  affine.for %c = 0 to %channels {
    %count = arith.muli %batch, %pixels : index
    %0 = arith.index_cast %count : index to i64
    %count_2 = arith.sitofp %0 : i64 to f32
    %sum = affine.for %n = 0 to %batch iter_args(%sum_in = %c0_f32) -> (f32) {
      %sum_2 = affine.for %p = 0 to %pixels iter_args(%sum_in_2 = %sum_in) -> (f32) {
        %1 = affine.load %x[%n, %c, %p] : !x
        %sum_3 = arith.addf %sum_in_2, %1 : f32
        affine.yield %sum_3 : f32
      }
      affine.yield %sum_2 : f32
    }
    %mean = arith.divf %sum, %count_2 : f32
    %squares = affine.for %n = 0 to %batch iter_args(%squares_in = %c0_f32) -> (f32) {
      %squares_2 = affine.for %p = 0 to %pixels iter_args(%squares_in_2 = %squares_in) -> (f32) {
        %2 = affine.load %x[%n, %c, %p] : !x
        %deviation = arith.subf %2, %mean : f32
        %3 = arith.mulf %deviation, %deviation : f32
        %squares_3 = arith.addf %squares_in_2, %3 : f32
        affine.yield %squares_3 : f32
      }
      affine.yield %squares_2 : f32
    }
    %4 = affine.load %gain[%c] : !gain
    %5 = arith.divf %squares, %count_2 : f32
    %6 = arith.addf %5, %c1em05_f32 : f32
    %7 = math.sqrt %6 : f32
    %scale = arith.divf %4, %7 : f32
    affine.for %n = 0 to %batch {
      affine.for %p = 0 to %pixels {
        %8 = affine.load %x[%n, %c, %p] : !x
        %9 = arith.subf %8, %mean : f32
        %10 = arith.mulf %9, %scale : f32
        %11 = affine.load %bias[%c] : !bias
        %12 = arith.addf %10, %11 : f32
        affine.store %12, %y[%n, %c, %p] : !y
      }
    }
  }
  return
}
