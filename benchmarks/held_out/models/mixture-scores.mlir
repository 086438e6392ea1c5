// The log-likelihood of each frame under each diagonal Gaussian of a mixture.
//
// large: frames=500 components=128 dimensions=39
// small: frames=50 components=24 dimensions=39
!x = memref<?x?xf32> // frames, dimensions
!mean = memref<?x?xf32> // components, dimensions
!precision = memref<?x?xf32> // components, dimensions
!offset = memref<?xf32> // components
!score = memref<?x?xf32> // frames, components

func.func @mixture_scores(%frames: index, %components: index, %dimensions: index, %x: !x,
    %mean: !mean, %precision: !precision, %offset: !offset, %score: !score) {
  %c0_f32 = arith.constant 0.0 : f32
  %c0_5_f32 = arith.constant 0.5 : f32
  affine.for %f = 0 to %frames {
    affine.for %c = 0 to %components {
      %sum_out = affine.for %d = 0 to %dimensions iter_args(%sum_in = %c0_f32) -> (f32) {
        %x_fd = affine.load %x[%f, %d] : !x
        %mean_cd = affine.load %mean[%c, %d] : !mean
        %difference = arith.subf %x_fd, %mean_cd : f32
        %product = arith.mulf %difference, %difference : f32
        %precision_cd = affine.load %precision[%c, %d] : !precision
        %product_2 = arith.mulf %product, %precision_cd : f32
        %sum_next = arith.addf %sum_in, %product_2 : f32
        affine.yield %sum_next : f32
      }
      %offset_c = affine.load %offset[%c] : !offset
      %product_3 = arith.mulf %c0_5_f32, %sum_out : f32
      %score_new = arith.subf %offset_c, %product_3 : f32
      affine.store %score_new, %score[%f, %c] : !score
    }
  }
  return
}
