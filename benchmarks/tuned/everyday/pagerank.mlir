// One PageRank iteration that pushes each node's rank along its packed list of outgoing edges.
//
// large: nodes=183000
// small: nodes=400
// inputs: damping=0.85 degree=integers(1,16) target=integers(0,nodes)
!degree = memref<?xi32> // nodes
!target = memref<?xi32> // 15 * nodes
!rank = memref<?xf32> // nodes
!next = memref<?xf32> // nodes

func.func @pagerank(%nodes: index, %damping: f32, %degree: !degree, %target: !target, %rank: !rank,
    %next: !next) {
  %c1_f32 = arith.constant 1.0 : f32
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %first_slot = memref.alloca() : memref<index>
  %share_slot = memref.alloca() : memref<f32>
  affine.for %v = 0 to %nodes {
    %difference = arith.subf %c1_f32, %damping : f32
    %nodes_i64 = arith.index_cast %nodes : index to i64
    %nodes_f32 = arith.sitofp %nodes_i64 : i64 to f32
    %next_new = arith.divf %difference, %nodes_f32 : f32
    affine.store %next_new, %next[%v] : !next
  }
  memref.store %c0, %first_slot[] : memref<index>
  affine.for %v = 0 to %nodes {
    %rank_v = affine.load %rank[%v] : !rank
    %product = arith.mulf %damping, %rank_v : f32
    %degree_v = affine.load %degree[%v] : !degree
    %degree_v_f32 = arith.sitofp %degree_v : i32 to f32
    %quotient = arith.divf %product, %degree_v_f32 : f32
    memref.store %quotient, %share_slot[] : memref<f32>
    %first = memref.load %first_slot[] : memref<index>
    %first_2 = memref.load %first_slot[] : memref<index>
    %degree_v_2 = affine.load %degree[%v] : !degree
    %degree_v_index = arith.index_cast %degree_v_2 : i32 to index
    %sum = arith.addi %first_2, %degree_v_index : index
    scf.for %e = %first to %sum step %c1 {
      %share = memref.load %share_slot[] : memref<f32>
      %target_e = memref.load %target[%e] : !target
      %target_e_index = arith.index_cast %target_e : i32 to index
      %next_value = memref.load %next[%target_e_index] : !next
      %next_new_2 = arith.addf %next_value, %share : f32
      memref.store %next_new_2, %next[%target_e_index] : !next
    }
    %degree_v_3 = affine.load %degree[%v] : !degree
    %first_3 = memref.load %first_slot[] : memref<index>
    %degree_v_index_2 = arith.index_cast %degree_v_3 : i32 to index
    %first_next = arith.addi %first_3, %degree_v_index_2 : index
    memref.store %first_next, %first_slot[] : memref<index>
  }
  return
}
