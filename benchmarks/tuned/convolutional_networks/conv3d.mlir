// A video network's 3x3x3 convolution with a leaky ReLU, channels last, without padding.
//
// large: height=27 width=29 frames=5 channels=13 filters=19
// small: height=7 width=9 frames=3 channels=5 filters=11
// inputs: x=uniform(-1,1) w=uniform(-0.1,0.1)
!x = memref<?x?x?x?xf32> // frames + 2, height + 2, width + 2, channels
!w = memref<3x3x3x?x?xf32> // 3, 3, 3, channels, filters
!out = memref<?x?x?x?xf32> // frames, height, width, filters

func.func @conv3d(%height: index, %width: index, %frames: index, %channels: index, %filters: index,
    %x: !x, %w: !w, %out: !out) {
  %c0_f32 = arith.constant 0.0 : f32
  %c0_1_f32 = arith.constant 0.1 : f32
  affine.for %t = 0 to %frames {
    affine.for %i = 0 to %height {
      affine.for %j = 0 to %width {
        affine.for %f = 0 to %filters {
          %sum = affine.for %a = 0 to 3 iter_args(%sum_in = %c0_f32) -> (f32) {
            %sum_2 = affine.for %b = 0 to 3 iter_args(%sum_in_2 = %sum_in) -> (f32) {
              %sum_3 = affine.for %c = 0 to 3 iter_args(%sum_in_3 = %sum_in_2) -> (f32) {
                %sum_4 = affine.for %k = 0 to %channels iter_args(%sum_in_4 = %sum_in_3) -> (f32) {
                  %0 = affine.load %x[%t + %a, %i + %b, %j + %c, %k] : !x
                  %1 = affine.load %w[%a, %b, %c, %k, %f] : !w
                  %2 = arith.mulf %0, %1 : f32
                  %sum_5 = arith.addf %sum_in_4, %2 : f32
                  affine.yield %sum_5 : f32
                }
                affine.yield %sum_4 : f32
              }
              affine.yield %sum_3 : f32
            }
            affine.yield %sum_2 : f32
          }
          %3 = arith.cmpf ogt, %sum, %c0_f32 : f32
          %4 = arith.mulf %c0_1_f32, %sum : f32
          %5 = arith.select %3, %sum, %4 : f32
          affine.store %5, %out[%t, %i, %j, %f] : !out
        }
      }
    }
  }
  return
}
