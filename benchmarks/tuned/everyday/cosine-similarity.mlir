// The cosine similarity of a unit query vector to each stored embedding.
//
// large: items=10000 dimensions=384
// small: items=60 dimensions=128
// inputs: query=uniform(-1,1) embedding=uniform(-1,1)
!query = memref<?xf32> // dimensions
!embedding = memref<?x?xf32> // items, dimensions
!score = memref<?xf32> // items

func.func @cosine_similarity(%items: index, %dimensions: index, %query: !query,
    %embedding: !embedding, %score: !score) {
  %c0_f32 = arith.constant 0.0 : f32
  %c1em08_f32 = arith.constant 1.0e-08 : f32
  %dot_slot = memref.alloca() : memref<f32>
  %norm_slot = memref.alloca() : memref<f32>
  affine.for %i = 0 to %items {
    memref.store %c0_f32, %dot_slot[] : memref<f32>
    memref.store %c0_f32, %norm_slot[] : memref<f32>
    affine.for %k = 0 to %dimensions {
      %query_k = affine.load %query[%k] : !query
      %embedding_ik = affine.load %embedding[%i, %k] : !embedding
      %product = arith.mulf %query_k, %embedding_ik : f32
      %dot = memref.load %dot_slot[] : memref<f32>
      %dot_next = arith.addf %dot, %product : f32
      memref.store %dot_next, %dot_slot[] : memref<f32>
      %embedding_ik_2 = affine.load %embedding[%i, %k] : !embedding
      %embedding_ik_3 = affine.load %embedding[%i, %k] : !embedding
      %product_2 = arith.mulf %embedding_ik_2, %embedding_ik_3 : f32
      %norm = memref.load %norm_slot[] : memref<f32>
      %norm_next = arith.addf %norm, %product_2 : f32
      memref.store %norm_next, %norm_slot[] : memref<f32>
    }
    %dot_2 = memref.load %dot_slot[] : memref<f32>
    %norm_2 = memref.load %norm_slot[] : memref<f32>
    %root = math.sqrt %norm_2 : f32
    %sum = arith.addf %root, %c1em08_f32 : f32
    %score_new = arith.divf %dot_2, %sum : f32
    affine.store %score_new, %score[%i] : !score
  }
  return
}
