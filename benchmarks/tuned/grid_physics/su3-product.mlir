// Lattice QCD: the complex 3x3 link of each site and direction, times that direction's matrix.
//
// large: sites=390625
// small: sites=53
// inputs: link=uniform(-1,1) gauge=uniform(-1,1)
!link = memref<?x4x3x3x2xf32> // sites, 4, 3, 3, 2
!gauge = memref<4x3x3x2xf32> // 4, 3, 3, 2
!out = memref<?x4x3x3x2xf32> // sites, 4, 3, 3, 2

func.func @su3_product(%sites: index, %link: !link, %gauge: !gauge, %out: !out) {
  %c0_f32 = arith.constant 0.0 : f32
  affine.for %s = 0 to %sites {
    affine.for %d = 0 to 4 {
      affine.for %i = 0 to 3 {
        affine.for %j = 0 to 3 {
          %re, %im = affine.for %k = 0 to 3 iter_args(%re_in = %c0_f32, %im_in = %c0_f32) -> (f32, f32) {
            %ar = affine.load %link[%s, %d, %i, %k, 0] : !link
            %ai = affine.load %link[%s, %d, %i, %k, 1] : !link
            %br = affine.load %gauge[%d, %k, %j, 0] : !gauge
            %bi = affine.load %gauge[%d, %k, %j, 1] : !gauge
            %0 = arith.mulf %ar, %br : f32
            %1 = arith.mulf %ai, %bi : f32
            %2 = arith.subf %0, %1 : f32
            %re_2 = arith.addf %re_in, %2 : f32
            %3 = arith.mulf %ar, %bi : f32
            %4 = arith.mulf %ai, %br : f32
            %5 = arith.addf %3, %4 : f32
            %im_2 = arith.addf %im_in, %5 : f32
            affine.yield %re_2, %im_2 : f32, f32
          }
          affine.store %re, %out[%s, %d, %i, %j, 0] : !out
          affine.store %im, %out[%s, %d, %i, %j, 1] : !out
        }
      }
    }
  }
  return
}
