// A depthwise 3x3 convolution, channels last, clamped to [0, 6].
//
// large: batch=8 h=56 w=56 channels=144
// small: batch=1 h=9 w=9 channels=24
// inputs: in=uniform(-4,4) weights=uniform(-1,1)
!in = memref<?x?x?x?xf32> // batch, h + 2, w + 2, channels
!weights = memref<3x3x?xf32> // 3, 3, channels
!bias = memref<?xf32> // channels
!out = memref<?x?x?x?xf32> // batch, h, w, channels

func.func @depthwise(%batch: index, %h: index, %w: index, %channels: index, %in: !in,
    %weights: !weights, %bias: !bias, %out: !out) {
  %c0 = arith.constant 0.0 : f32
  %c6 = arith.constant 6.0 : f32
  affine.for %b = 0 to %batch {
    affine.for %y = 0 to %h {
      affine.for %x = 0 to %w {
        affine.for %c = 0 to %channels {
          %sum = affine.load %bias[%c] : !bias
          %sum_2 = affine.for %ky = 0 to 3 iter_args(%sum_in = %sum) -> (f32) {
            %sum_3 = affine.for %kx = 0 to 3 iter_args(%sum_in_2 = %sum_in) -> (f32) {
              %0 = affine.load %in[%b, %y + %ky, %x + %kx, %c] : !in
              %1 = affine.load %weights[%ky, %kx, %c] : !weights
              %2 = arith.mulf %0, %1 : f32
              %sum_4 = arith.addf %sum_in_2, %2 : f32
              affine.yield %sum_4 : f32
            }
            affine.yield %sum_3 : f32
          }
          %3 = arith.cmpf ogt, %sum_2, %c0 : f32
          %4 = arith.select %3, %sum_2, %c0 : f32
          %5 = arith.cmpf olt, %4, %c6 : f32
          %6 = arith.select %5, %4, %c6 : f32
          affine.store %6, %out[%b, %y, %x, %c] : !out
        }
      }
    }
  }
  return
}
