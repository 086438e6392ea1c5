// Applies a 3x4 affine transformation to an array of 3D points.
//
// large: n=543652
// small: n=1200
// inputs: m=uniform(-1,1) in=uniform(-10,10)
!m = memref<3x4xf32> // 3, 4
!in = memref<?x3xf32> // n, 3
!out = memref<?x3xf32> // n, 3

func.func @transform_points(%n: index, %m: !m, %in: !in, %out: !out) {
  affine.for %i = 0 to %n {
    %x = affine.load %in[%i, 0] : !in
    %y = affine.load %in[%i, 1] : !in
    %z = affine.load %in[%i, 2] : !in
    %m_value = affine.load %m[0, 0] : !m
    %product = arith.mulf %m_value, %x : f32
    %m_value_2 = affine.load %m[0, 1] : !m
    %product_2 = arith.mulf %m_value_2, %y : f32
    %sum = arith.addf %product, %product_2 : f32
    %m_value_3 = affine.load %m[0, 2] : !m
    %product_3 = arith.mulf %m_value_3, %z : f32
    %sum_2 = arith.addf %sum, %product_3 : f32
    %m_value_4 = affine.load %m[0, 3] : !m
    %out_new = arith.addf %sum_2, %m_value_4 : f32
    affine.store %out_new, %out[%i, 0] : !out
    %m_value_5 = affine.load %m[1, 0] : !m
    %product_4 = arith.mulf %m_value_5, %x : f32
    %m_value_6 = affine.load %m[1, 1] : !m
    %product_5 = arith.mulf %m_value_6, %y : f32
    %sum_3 = arith.addf %product_4, %product_5 : f32
    %m_value_7 = affine.load %m[1, 2] : !m
    %product_6 = arith.mulf %m_value_7, %z : f32
    %sum_4 = arith.addf %sum_3, %product_6 : f32
    %m_value_8 = affine.load %m[1, 3] : !m
    %out_new_2 = arith.addf %sum_4, %m_value_8 : f32
    affine.store %out_new_2, %out[%i, 1] : !out
    %m_value_9 = affine.load %m[2, 0] : !m
    %product_7 = arith.mulf %m_value_9, %x : f32
    %m_value_10 = affine.load %m[2, 1] : !m
    %product_8 = arith.mulf %m_value_10, %y : f32
    %sum_5 = arith.addf %product_7, %product_8 : f32
    %m_value_11 = affine.load %m[2, 2] : !m
    %product_9 = arith.mulf %m_value_11, %z : f32
    %sum_6 = arith.addf %sum_5, %product_9 : f32
    %m_value_12 = affine.load %m[2, 3] : !m
    %out_new_3 = arith.addf %sum_6, %m_value_12 : f32
    affine.store %out_new_3, %out[%i, 2] : !out
  }
  return
}
