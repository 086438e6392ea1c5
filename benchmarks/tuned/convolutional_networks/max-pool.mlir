// 3x3 max pooling at stride 2, channels first.
//
// large: planes=2048 height=55 width=55
// small: planes=5 height=13 width=19
// inputs: in=uniform(-1,1)
!in = memref<?x?x?xf32> // planes, 2 * height + 1, 2 * width + 1
!out = memref<?x?x?xf32> // planes, height, width

func.func @max_pool(%planes: index, %height: index, %width: index, %in: !in, %out: !out) {
  %cm1e30_f32 = arith.constant -1.0e+30 : f32
  affine.for %p = 0 to %planes {
    affine.for %y = 0 to %height {
      affine.for %x = 0 to %width {
        %top = affine.for %dy = 0 to 3 iter_args(%top_in = %cm1e30_f32) -> (f32) {
          %top_2 = affine.for %dx = 0 to 3 iter_args(%top_in_2 = %top_in) -> (f32) {
            %value = affine.load %in[%p, %y * 2 + %dy, %x * 2 + %dx] : !in
            %0 = arith.cmpf ogt, %value, %top_in_2 : f32
            %top_3 = arith.select %0, %value, %top_in_2 : f32
            affine.yield %top_3 : f32
          }
          affine.yield %top_2 : f32
        }
        affine.store %top, %out[%p, %y, %x] : !out
      }
    }
  }
  return
}
