// Accumulates the cross-spectrum of two channels over segments of interleaved complex bins.
//
// large: segments=500 bins=2049
// small: segments=14 bins=129
// inputs: a=uniform(-1,1) b=uniform(-1,1) out=0
!a = memref<?x?x2xf32> // segments, bins, 2
!b = memref<?x?x2xf32> // segments, bins, 2
!out = memref<?x2xf32> // bins, 2

func.func @cross_spectrum(%segments: index, %bins: index, %a: !a, %b: !b, %out: !out) {
  affine.for %s = 0 to %segments {
    affine.for %k = 0 to %bins {
      %a_value = affine.load %a[%s, %k, 0] : !a
      %b_value = affine.load %b[%s, %k, 0] : !b
      %product = arith.mulf %a_value, %b_value : f32
      %a_value_2 = affine.load %a[%s, %k, 1] : !a
      %b_value_2 = affine.load %b[%s, %k, 1] : !b
      %product_2 = arith.mulf %a_value_2, %b_value_2 : f32
      %sum = arith.addf %product, %product_2 : f32
      %out_value = affine.load %out[%k, 0] : !out
      %out_new = arith.addf %out_value, %sum : f32
      affine.store %out_new, %out[%k, 0] : !out
      %a_value_3 = affine.load %a[%s, %k, 1] : !a
      %b_value_3 = affine.load %b[%s, %k, 0] : !b
      %product_3 = arith.mulf %a_value_3, %b_value_3 : f32
      %a_value_4 = affine.load %a[%s, %k, 0] : !a
      %b_value_4 = affine.load %b[%s, %k, 1] : !b
      %product_4 = arith.mulf %a_value_4, %b_value_4 : f32
      %difference = arith.subf %product_3, %product_4 : f32
      %out_value_2 = affine.load %out[%k, 1] : !out
      %out_new_2 = arith.addf %out_value_2, %difference : f32
      affine.store %out_new_2, %out[%k, 1] : !out
    }
  }
  return
}
