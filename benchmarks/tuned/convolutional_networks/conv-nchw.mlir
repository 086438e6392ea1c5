// A 3x3 convolution layer with a bias, channels first, on an input that is already padded.
//
// large: batch=2 filters=64 channels=32 h=56 w=56
// small: batch=1 filters=8 channels=6 h=14 w=14
// inputs: in=uniform(-1,1) weights=uniform(-1,1)
!in = memref<?x?x?x?xf32> // batch, channels, h + 2, w + 2
!weights = memref<?x?x3x3xf32> // filters, channels, 3, 3
!bias = memref<?xf32> // filters
!out = memref<?x?x?x?xf32> // batch, filters, h, w

func.func @conv_nchw(%batch: index, %filters: index, %channels: index, %h: index, %w: index,
    %in: !in, %weights: !weights, %bias: !bias, %out: !out) {
  affine.for %b = 0 to %batch {
    affine.for %f = 0 to %filters {
      affine.for %y = 0 to %h {
        affine.for %x = 0 to %w {
          %sum = affine.load %bias[%f] : !bias
          %sum_2 = affine.for %c = 0 to %channels iter_args(%sum_in = %sum) -> (f32) {
            %sum_3 = affine.for %ky = 0 to 3 iter_args(%sum_in_2 = %sum_in) -> (f32) {
              %sum_4 = affine.for %kx = 0 to 3 iter_args(%sum_in_3 = %sum_in_2) -> (f32) {
                %0 = affine.load %in[%b, %c, %y + %ky, %x + %kx] : !in
                %1 = affine.load %weights[%f, %c, %ky, %kx] : !weights
                %2 = arith.mulf %0, %1 : f32
                %sum_5 = arith.addf %sum_in_3, %2 : f32
                affine.yield %sum_5 : f32
              }
              affine.yield %sum_4 : f32
            }
            affine.yield %sum_3 : f32
          }
          affine.store %sum_2, %out[%b, %f, %y, %x] : !out
        }
      }
    }
  }
  return
}
