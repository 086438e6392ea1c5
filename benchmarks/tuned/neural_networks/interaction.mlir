// A recommender's feature interaction: the dot product of each pair of a sample's embeddings.
//
// large: batch=2003 features=27 width=60
// small: batch=4 features=27 width=36
// inputs: x=uniform(-1,1)
!x = memref<?x?x?xf32> // batch, features, width
!pair = memref<?x?x?xf32> // batch, features, features

func.func @interaction(%batch: index, %features: index, %width: index, %x: !x, %pair: !pair) {
  %c0_f32 = arith.constant 0.0 : f32
  affine.for %n = 0 to %batch {
    affine.for %i = 1 to %features {
      affine.for %j = 0 to affine_map<(d0) -> (d0)>(%i) {
        %sum = affine.for %k = 0 to %width iter_args(%sum_in = %c0_f32) -> (f32) {
          %0 = affine.load %x[%n, %i, %k] : !x
          %1 = affine.load %x[%n, %j, %k] : !x
          %2 = arith.mulf %0, %1 : f32
          %sum_2 = arith.addf %sum_in, %2 : f32
          affine.yield %sum_2 : f32
        }
        affine.store %sum, %pair[%n, %i, %j] : !pair
      }
    }
  }
  return
}
