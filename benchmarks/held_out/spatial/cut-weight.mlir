// The total weight of the edges that join different parts of a partitioned graph.
//
// large: edges=900000 nodes=81306
// small: edges=2200 nodes=500
// inputs: source=integers(0,nodes) target=integers(0,nodes) part=integers(0,8)
!source = memref<?xi32> // edges
!target = memref<?xi32> // edges
!weight = memref<?xi32> // edges
!part = memref<?xi32> // nodes
!result = memref<1xi64> // 1

func.func @cut_weight(%edges: index, %nodes: index, %source: !source, %target: !target,
    %weight: !weight, %part: !part, %result: !result) {
  %c0_i64 = arith.constant 0 : i64
  %total_slot = memref.alloca() : memref<i64>
  memref.store %c0_i64, %total_slot[] : memref<i64>
  affine.for %e = 0 to %edges {
    %source_e = affine.load %source[%e] : !source
    %source_e_index = arith.index_cast %source_e : i32 to index
    %part_value = memref.load %part[%source_e_index] : !part
    %target_e = affine.load %target[%e] : !target
    %target_e_index = arith.index_cast %target_e : i32 to index
    %part_value_2 = memref.load %part[%target_e_index] : !part
    %differs = arith.cmpi ne, %part_value, %part_value_2 : i32
    scf.if %differs {
      %weight_e = affine.load %weight[%e] : !weight
      %total = memref.load %total_slot[] : memref<i64>
      %weight_e_i64 = arith.extsi %weight_e : i32 to i64
      %total_next = arith.addi %total, %weight_e_i64 overflow<nsw> : i64
      memref.store %total_next, %total_slot[] : memref<i64>
    }
  }
  %total_2 = memref.load %total_slot[] : memref<i64>
  affine.store %total_2, %result[0] : !result
  return
}
