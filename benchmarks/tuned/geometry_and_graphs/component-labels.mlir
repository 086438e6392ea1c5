// One pass of connected components: both ends of each edge take the smaller label.
//
// large: edges=800000 nodes=196591
// small: edges=3000 nodes=1200
// inputs: source=integers(0,nodes) target=integers(0,nodes) label=integers(0,nodes)
!source = memref<?xi32> // edges
!target = memref<?xi32> // edges
!label = memref<?xi32> // nodes
!result = memref<1xi32> // 1

func.func @component_labels(%edges: index, %nodes: index, %source: !source, %target: !target,
    %label: !label, %result: !result) {
  %c0_i32 = arith.constant 0 : i32
  %c1_i32 = arith.constant 1 : i32
  %changes_slot = memref.alloca() : memref<i32>
  %u_slot = memref.alloca() : memref<i32>
  %v_slot = memref.alloca() : memref<i32>
  %smaller_slot = memref.alloca() : memref<i32>
  memref.store %c0_i32, %changes_slot[] : memref<i32>
  affine.for %e = 0 to %edges {
    %source_e = affine.load %source[%e] : !source
    memref.store %source_e, %u_slot[] : memref<i32>
    %target_e = affine.load %target[%e] : !target
    memref.store %target_e, %v_slot[] : memref<i32>
    %u = memref.load %u_slot[] : memref<i32>
    %u_index = arith.index_cast %u : i32 to index
    %label_u = memref.load %label[%u_index] : !label
    %v = memref.load %v_slot[] : memref<i32>
    %v_index = arith.index_cast %v : i32 to index
    %label_v = memref.load %label[%v_index] : !label
    %differs = arith.cmpi ne, %label_u, %label_v : i32
    scf.if %differs {
      %u_2 = memref.load %u_slot[] : memref<i32>
      %u_index_2 = arith.index_cast %u_2 : i32 to index
      %label_u_2 = memref.load %label[%u_index_2] : !label
      %v_2 = memref.load %v_slot[] : memref<i32>
      %v_index_2 = arith.index_cast %v_2 : i32 to index
      %label_v_2 = memref.load %label[%v_index_2] : !label
      %minimum = arith.minsi %label_u_2, %label_v_2 : i32
      memref.store %minimum, %smaller_slot[] : memref<i32>
      %smaller = memref.load %smaller_slot[] : memref<i32>
      %u_3 = memref.load %u_slot[] : memref<i32>
      %u_index_3 = arith.index_cast %u_3 : i32 to index
      memref.store %smaller, %label[%u_index_3] : !label
      %smaller_2 = memref.load %smaller_slot[] : memref<i32>
      %v_3 = memref.load %v_slot[] : memref<i32>
      %v_index_3 = arith.index_cast %v_3 : i32 to index
      memref.store %smaller_2, %label[%v_index_3] : !label
      %changes = memref.load %changes_slot[] : memref<i32>
      %changes_next = arith.addi %changes, %c1_i32 overflow<nsw> : i32
      memref.store %changes_next, %changes_slot[] : memref<i32>
    }
  }
  %changes_2 = memref.load %changes_slot[] : memref<i32>
  affine.store %changes_2, %result[0] : !result
  return
}
