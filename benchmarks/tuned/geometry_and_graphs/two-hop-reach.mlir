// For each node, the union of the neighbour bitsets of the nodes adjacent to it.
//
// large: nodes=600 words=10
// small: nodes=100 words=2
// inputs: adjacent=integers(0,2) neighbours=integers(0,4611686018427387904) reach=0
!adjacent = memref<?x?xi8> // nodes, nodes
!neighbours = memref<?x?xi64> // nodes, words
!reach = memref<?x?xi64> // nodes, words

func.func @two_hop_reach(%nodes: index, %words: index, %adjacent: !adjacent,
    %neighbours: !neighbours, %reach: !reach) {
  %c0_i8 = arith.constant 0 : i8
  affine.for %u = 0 to %nodes {
    affine.for %v = 0 to %nodes {
      %adjacent_uv = affine.load %adjacent[%u, %v] : !adjacent
      %is_nonzero = arith.cmpi ne, %adjacent_uv, %c0_i8 : i8
      scf.if %is_nonzero {
        affine.for %w = 0 to %words {
          %neighbours_vw = affine.load %neighbours[%v, %w] : !neighbours
          %reach_uw = affine.load %reach[%u, %w] : !reach
          %reach_new = arith.ori %reach_uw, %neighbours_vw : i64
          affine.store %reach_new, %reach[%u, %w] : !reach
        }
      }
    }
  }
  return
}
