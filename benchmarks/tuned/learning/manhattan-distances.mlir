// The Manhattan distance from each query to each reference, for a nearest-neighbour classifier.
//
// large: queries=100 references=1500 features=54
// small: queries=20 references=70 features=54
!query = memref<?x?xf32> // queries, features
!reference = memref<?x?xf32> // references, features
!distance = memref<?x?xf32> // queries, references

func.func @manhattan_distances(%queries: index, %references: index, %features: index,
    %query: !query, %reference: !reference, %distance: !distance) {
  %c0_f32 = arith.constant 0.0 : f32
  affine.for %i = 0 to %queries {
    affine.for %j = 0 to %references {
      %total_out = affine.for %k = 0 to %features iter_args(%total_in = %c0_f32) -> (f32) {
        %query_ik = affine.load %query[%i, %k] : !query
        %reference_jk = affine.load %reference[%j, %k] : !reference
        %difference = arith.subf %query_ik, %reference_jk : f32
        %magnitude = math.absf %difference : f32
        %total_next = arith.addf %total_in, %magnitude : f32
        affine.yield %total_next : f32
      }
      affine.store %total_out, %distance[%i, %j] : !distance
    }
  }
  return
}
