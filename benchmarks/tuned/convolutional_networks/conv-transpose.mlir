// A transposed 4x4 convolution at stride 2, as a decoder upsamples: each input adds to a patch.
//
// large: height=45 width=59 channels=48 filters=27
// small: height=7 width=9 channels=10 filters=7
// inputs: in=uniform(-1,1) weight=uniform(-0.2,0.2)
!in = memref<?x?x?xf32> // channels, height, width
!weight = memref<?x?x4x4xf32> // channels, filters, 4, 4
!bias = memref<?xf32> // filters
!out = memref<?x?x?xf32> // filters, 2 * height + 2, 2 * width + 2

func.func @conv_transpose(%height: index, %width: index, %channels: index, %filters: index,
    %in: !in, %weight: !weight, %bias: !bias, %out: !out) {
  affine.for %f = 0 to %filters {
    affine.for %y = 0 to affine_map<()[s0] -> (s0 * 2 + 2)>()[%height] {
      affine.for %x = 0 to affine_map<()[s0] -> (s0 * 2 + 2)>()[%width] {
        %0 = affine.load %bias[%f] : !bias
        affine.store %0, %out[%f, %y, %x] : !out
      }
    }
    affine.for %c = 0 to %channels {
      affine.for %y = 0 to %height {
        affine.for %x = 0 to %width {
          affine.for %ky = 0 to 4 {
            affine.for %kx = 0 to 4 {
              %1 = affine.load %in[%c, %y, %x] : !in
              %2 = affine.load %weight[%c, %f, %ky, %kx] : !weight
              %3 = arith.mulf %1, %2 : f32
              %4 = affine.load %out[%f, %y * 2 + %ky, %x * 2 + %kx] : !out
              %5 = arith.addf %4, %3 : f32
              affine.store %5, %out[%f, %y * 2 + %ky, %x * 2 + %kx] : !out
            }
          }
        }
      }
    }
  }
  return
}
