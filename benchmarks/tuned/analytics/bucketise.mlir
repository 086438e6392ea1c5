// The bucket of each value: the number of bucket edges that it reaches.
//
// large: n=600000 edges=11
// small: n=3500 edges=11
// inputs: edge=uniform(0,1)
!edge = memref<?xf32> // edges
!x = memref<?xf32> // n
!out = memref<?xi32> // n

func.func @bucketise(%n: index, %edges: index, %edge: !edge, %x: !x, %out: !out) {
  %c0_i32 = arith.constant 0 : i32
  %c1_i32 = arith.constant 1 : i32
  %bucket_slot = memref.alloca() : memref<i32>
  affine.for %i = 0 to %n {
    memref.store %c0_i32, %bucket_slot[] : memref<i32>
    affine.for %k = 0 to %edges {
      %x_i = affine.load %x[%i] : !x
      %edge_k = affine.load %edge[%k] : !edge
      %is_at_least = arith.cmpf oge, %x_i, %edge_k : f32
      scf.if %is_at_least {
        %bucket = memref.load %bucket_slot[] : memref<i32>
        %bucket_next = arith.addi %bucket, %c1_i32 : i32
        memref.store %bucket_next, %bucket_slot[] : memref<i32>
      }
    }
    %bucket_2 = memref.load %bucket_slot[] : memref<i32>
    affine.store %bucket_2, %out[%i] : !out
  }
  return
}
