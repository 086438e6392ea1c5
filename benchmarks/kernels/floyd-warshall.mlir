// The shortest paths between all pairs of nodes.
//
// large: n=2800
// small: n=84
// inputs: path=integers(1,1000)
!path = memref<?x?xi32> // n, n

func.func @floyd_warshall(%n: index, %path: !path) {
  affine.for %k = 0 to %n {
    affine.for %i = 0 to %n {
      affine.for %j = 0 to %n {
        %0 = affine.load %path[%i, %j] : !path
        %1 = affine.load %path[%i, %k] : !path
        %2 = affine.load %path[%k, %j] : !path
        %3 = arith.addi %1, %2 : i32
        %4 = arith.cmpi slt, %0, %3 : i32
        %5 = arith.select %4, %0, %3 : i32
        affine.store %5, %path[%i, %j] : !path
      }
    }
  }
  return
}
