// A vision transformer's patch embedding: 4x4 patches of 8-bit RGB, normalised and projected.
//
// large: rows=113 columns=111 width=96
// small: rows=5 columns=7 width=44
// inputs: image=integers(0,256) scale=uniform(0.015,0.02) weight=uniform(-0.2,0.2)
!image = memref<?x?x3xi8> // 4 * rows, 4 * columns, 3
!scale = memref<3xf32> // 3
!weight = memref<?x4x4x3xf32> // width, 4, 4, 3
!bias = memref<?xf32> // width
!token = memref<?x?x?xf32> // rows, columns, width

func.func @patch_embedding(%rows: index, %columns: index, %width: index, %image: !image,
    %scale: !scale, %weight: !weight, %bias: !bias, %token: !token) {
  %c128_i32 = arith.constant 128 : i32
  affine.for %r = 0 to %rows {
    affine.for %c = 0 to %columns {
      affine.for %o = 0 to %width {
        %sum = affine.load %bias[%o] : !bias
        %sum_2 = affine.for %y = 0 to 4 iter_args(%sum_in = %sum) -> (f32) {
          %sum_3 = affine.for %x = 0 to 4 iter_args(%sum_in_2 = %sum_in) -> (f32) {
            %sum_4 = affine.for %k = 0 to 3 iter_args(%sum_in_3 = %sum_in_2) -> (f32) {
              %0 = affine.load %image[%r * 4 + %y, %c * 4 + %x, %k] : !image
              %1 = arith.extui %0 : i8 to i32
              %2 = arith.subi %1, %c128_i32 : i32
              %3 = affine.load %scale[%k] : !scale
              %4 = arith.sitofp %2 : i32 to f32
              %5 = arith.mulf %4, %3 : f32
              %6 = affine.load %weight[%o, %y, %x, %k] : !weight
              %7 = arith.mulf %5, %6 : f32
              %sum_5 = arith.addf %sum_in_3, %7 : f32
              affine.yield %sum_5 : f32
            }
            affine.yield %sum_4 : f32
          }
          affine.yield %sum_3 : f32
        }
        affine.store %sum_2, %token[%r, %c, %o] : !token
      }
    }
  }
  return
}
