// Bellman-Ford from several sources over a list of edges, with paths one edge longer each round.
//
// large: rounds=21 edges=60013 vertices=10007 sources=27
// small: rounds=7 edges=601 vertices=151 sources=13
// inputs: edge=integers(0,vertices) length=integers(1,1000)
!edge = memref<?x2xi32> // edges, 2
!length = memref<?xi16> // edges
!before = memref<?x?xi32> // vertices, sources
!distance = memref<?x?xi32> // vertices, sources

func.func @bellman_ford(%rounds: index, %edges: index, %vertices: index, %sources: index,
    %edge: !edge, %length: !length, %before: !before, %distance: !distance) {
  %c0_i32 = arith.constant 0 : i32
  %c1000000000_i32 = arith.constant 1000000000 : i32
  affine.for %v = 0 to %vertices {
    affine.for %s = 0 to %sources {
      %0 = arith.cmpi eq, %v, %s : index
      %1 = arith.select %0, %c0_i32, %c1000000000_i32 : i32
      affine.store %1, %distance[%v, %s] : !distance
    }
  }
  affine.for %r = 0 to %rounds {
    affine.for %v = 0 to %vertices {
      affine.for %s = 0 to %sources {
        %2 = affine.load %distance[%v, %s] : !distance
        affine.store %2, %before[%v, %s] : !before
      }
    }
    affine.for %e = 0 to %edges {
      %from = affine.load %edge[%e, 0] : !edge
      %from_2 = arith.index_cast %from : i32 to index
      %to = affine.load %edge[%e, 1] : !edge
      %to_2 = arith.index_cast %to : i32 to index
      affine.for %s = 0 to %sources {
        %3 = memref.load %distance[%to_2, %s] : !distance
        %4 = memref.load %before[%from_2, %s] : !before
        %5 = affine.load %length[%e] : !length
        %6 = arith.extsi %5 : i16 to i32
        %7 = arith.addi %4, %6 : i32
        %8 = arith.minsi %3, %7 : i32
        memref.store %8, %distance[%to_2, %s] : !distance
      }
    }
  }
  return
}
