// RUN: vd-opt -p 'vd-set-target{cpu=haswell},vd-simplify-shuffles' %s | filecheck %s
!h4 = vector<4xi16>
!h8 = vector<8xi16>
!i2 = vector<2xi32>
!i4 = vector<4xi32>
!f4 = vector<4xf32>

// CHECK-LABEL: @equal_masks_sink_through_casts_and_constants
// CHECK-DAG:     %[[W:.*]] = arith.extsi %b
// CHECK-DAG:     %[[K:.*]] = arith.constant dense<[4, 1, 2, 3]>
// CHECK:         %[[P:.*]] = arith.muli %[[W]], %[[K]]
// CHECK-NEXT:    %[[S:.*]] = arith.subi %[[P]], %a overflow<nsw>
// CHECK-NEXT:    %[[R:.*]] = vector.shuffle %[[S]], %[[S]] [1, 2, 3, 0]
// CHECK-NEXT:    return %[[R]]
func.func @equal_masks_sink_through_casts_and_constants(%a: !i4, %b: !h4) -> !i4 {
  %k = arith.constant dense<[1, 2, 3, 4]> : !i4
  %0 = vector.shuffle %a, %a [1, 2, -1, 0] : !i4, !i4
  %1 = vector.shuffle %b, %b [1, 2, 3, 0] : !h4, !h4
  %2 = arith.extsi %1 : !h4 to !i4
  %3 = arith.muli %2, %k : !i4
  %4 = arith.subi %3, %0 overflow<nsw> : !i4
  return %4 : !i4
}

// CHECK-LABEL: @concatenations_sink
// CHECK-NEXT:    %[[L:.*]] = arith.xori %a, %c
// CHECK-NEXT:    %[[H:.*]] = arith.xori %b, %d
// CHECK-NEXT:    vector.shuffle %[[L]], %[[H]] [0, 1, 2, 3]
func.func @concatenations_sink(%a: !i2, %b: !i2, %c: !i2, %d: !i2) -> !i4 {
  %0 = vector.shuffle %a, %b [0, 1, 2, 3] : !i2, !i2
  %1 = vector.shuffle %c, %d [0, 1, 2, 3] : !i2, !i2
  %2 = arith.xori %0, %1 : !i4
  return %2 : !i4
}

// Lane 0 of %b may be 0.
// CHECK-LABEL: @shuffles_do_not_sink_through_division
// CHECK-COUNT-3: vector.shuffle
func.func @shuffles_do_not_sink_through_division(%a: !i4, %b: !i4, %c: !i4) -> !i4 {
  %0 = vector.shuffle %a, %a [1, 1, 2, 3] : !i4, !i4
  %1 = vector.shuffle %b, %b [1, 1, 2, 3] : !i4, !i4
  %2 = vector.shuffle %c, %c [1, 1, 2, 3] : !i4, !i4
  %3 = arith.divui %0, %1 : !i4
  %4 = arith.addi %3, %2 : !i4
  return %4 : !i4
}

// Lane 3 of the select is 7 where %c is false, although the shuffles are poison there.
// CHECK-LABEL: @poison_lane_does_not_sink_through_select
// CHECK-COUNT-2: vector.shuffle
// CHECK-NEXT:    arith.select
func.func @poison_lane_does_not_sink_through_select(%a: !i4, %b: !i4, %c: i1) -> !i4 {
  %k = arith.constant dense<7> : !i4
  %0 = vector.shuffle %a, %a [1, 0, 2, -1] : !i4, !i4
  %1 = vector.shuffle %b, %b [1, 0, 2, -1] : !i4, !i4
  %2 = arith.select %c, %0, %k : !i4
  %3 = arith.select %c, %1, %2 : !i4
  return %3 : !i4
}

// CHECK-LABEL: @shared_shuffle_does_not_sink
// CHECK-COUNT-2: vector.shuffle
// CHECK-NEXT:    arith.addf
func.func @shared_shuffle_does_not_sink(%a: !f4, %b: !f4) -> (!f4, !f4) {
  %0 = vector.shuffle %a, %a [1, 0, 3, 2] : !f4, !f4
  %1 = vector.shuffle %b, %b [1, 0, 3, 2] : !f4, !f4
  %2 = arith.addf %0, %1 : !f4
  return %0, %2 : !f4, !f4
}

// CHECK-LABEL: @regrouping_drops_flags
// CHECK-NEXT:    %[[S:.*]] = llvm.add %a, %b :
// CHECK-NEXT:    %[[T:.*]] = llvm.shufflevector %[[S]], %[[S]] [2, 2, 0, 1]
// CHECK-NEXT:    llvm.add %[[T]], %y :
llvm.func @regrouping_drops_flags(%a: !i4, %b: !i4, %y: !i4) -> !i4 {
  %0 = llvm.shufflevector %a, %a [2, 2, 0, 1] : !i4
  %1 = llvm.shufflevector %b, %b [2, 2, 0, 1] : !i4
  %2 = llvm.add %0, %y overflow<nsw> : !i4
  %3 = llvm.add %2, %1 overflow<nsw> : !i4
  llvm.return %3 : !i4
}

// CHECK-LABEL: @opposite_blends_cancel_if_op_commutes
// CHECK-NEXT:    arith.mulf %a, %b
// CHECK-COUNT-2: vector.shuffle
// CHECK-NEXT:    arith.subf
func.func @opposite_blends_cancel_if_op_commutes(%a: !f4, %b: !f4) -> (!f4, !f4) {
  %0 = vector.shuffle %a, %b [0, 5, 2, 7] : !f4, !f4
  %1 = vector.shuffle %b, %a [0, 5, 2, 7] : !f4, !f4
  %2 = arith.mulf %0, %1 : !f4
  %3 = vector.shuffle %a, %b [0, 1, 6, 7] : !f4, !f4
  %4 = vector.shuffle %b, %a [0, 1, 6, 7] : !f4, !f4
  %5 = arith.subf %3, %4 : !f4
  return %2, %5 : !f4, !f4
}

// CHECK-LABEL: @constant_absorbs_shuffle_only_in_every_lane
// CHECK-DAG:     %[[Z:.*]] = arith.constant dense<0>
// CHECK-DAG:     %[[R:.*]] = arith.andi
// CHECK:         return %[[Z]], %[[R]]
func.func @constant_absorbs_shuffle_only_in_every_lane(%a: !i4) -> (!i4, !i4) {
  %k = arith.constant dense<[0, 9, 0, 0]> : !i4
  %0 = vector.shuffle %a, %a [3, -1, 1, 0] : !i4, !i4
  %1 = arith.andi %0, %k : !i4
  %2 = vector.shuffle %a, %a [-1, 0, 0, 2] : !i4, !i4
  %3 = arith.andi %2, %k : !i4
  return %1, %3 : !i4, !i4
}

// CHECK-LABEL: @blend_becomes_neutral_lanes
// CHECK-NEXT:    %[[K:.*]] = arith.constant dense<[1, 5, 1, 1]>
// CHECK-NEXT:    %[[R:.*]] = arith.divsi %a, %[[K]]
// CHECK-NEXT:    return %[[R]]
func.func @blend_becomes_neutral_lanes(%a: !i4) -> !i4 {
  %k = arith.constant dense<[3, 5, 7, 9]> : !i4
  %0 = arith.divsi %a, %k : !i4
  %1 = vector.shuffle %a, %0 [0, 5, -1, 3] : !i4, !i4
  return %1 : !i4
}

// CHECK-LABEL: @blend_stays_for_float_or_shared_division
// CHECK-COUNT-2: vector.shuffle
func.func @blend_stays_for_float_or_shared_division(%a: !f4, %b: !i4) -> (!f4, !i4, !i4) {
  %c = arith.constant dense<2.0> : !f4
  %k = arith.constant dense<7> : !i4
  %0 = arith.mulf %a, %c : !f4
  %1 = vector.shuffle %a, %0 [0, 5, 2, 7] : !f4, !f4
  %2 = arith.divsi %b, %k : !i4
  %3 = vector.shuffle %b, %2 [0, 5, 2, 7] : !i4, !i4
  return %1, %2, %3 : !f4, !i4, !i4
}

// CHECK-LABEL: @blend_of_like_ops_merges_constants
// CHECK-NEXT:    %[[K:.*]] = llvm.mlir.constant(dense<[3, 8, 3, 8]>
// CHECK-NEXT:    %[[R:.*]] = llvm.lshr %a, %[[K]] :
// CHECK-NEXT:    llvm.return %[[R]]
llvm.func @blend_of_like_ops_merges_constants(%a: !i4) -> !i4 {
  %j = llvm.mlir.constant(dense<3> : !i4) : !i4
  %k = llvm.mlir.constant(dense<8> : !i4) : !i4
  %0 = llvm.lshr exact %a, %j : !i4
  %1 = llvm.lshr %a, %k : !i4
  %2 = llvm.shufflevector %0, %1 [0, 5, 2, 7] : !i4
  llvm.return %2 : !i4
}

// CHECK-LABEL: @blend_of_product_and_shift_is_product
// CHECK-NEXT:    %[[K:.*]] = arith.constant dense<[8, 3, 8, 3]>
// CHECK-NEXT:    %[[R:.*]] = arith.muli %a, %[[K]] :
// CHECK-NEXT:    return %[[R]]
func.func @blend_of_product_and_shift_is_product(%a: !i4) -> !i4 {
  %k = arith.constant dense<3> : !i4
  %0 = arith.shli %a, %k : !i4
  %1 = arith.muli %k, %a overflow<nsw> : !i4
  %2 = vector.shuffle %0, %1 [0, 5, 2, 7] : !i4, !i4
  return %2 : !i4
}

// CHECK-LABEL: @or_is_sum_only_if_disjoint
// CHECK:         llvm.mlir.constant(dense<[9, 6, 9, 6]>
// CHECK-COUNT-1: llvm.shufflevector
// CHECK-NOT:     llvm.shufflevector
llvm.func @or_is_sum_only_if_disjoint(%a: !i4, %b: !i4) -> !i4 {
  %j = llvm.mlir.constant(dense<9> : !i4) : !i4
  %k = llvm.mlir.constant(dense<6> : !i4) : !i4
  %0 = llvm.add %a, %j : !i4
  %1 = llvm.or disjoint %a, %k : !i4
  %2 = llvm.shufflevector %0, %1 [0, 5, 2, 7] : !i4
  %3 = llvm.add %b, %j : !i4
  %4 = llvm.or %b, %k : !i4
  %5 = llvm.shufflevector %3, %4 [0, 5, 2, 7] : !i4
  %6 = llvm.sub %2, %5 : !i4
  llvm.return %6 : !i4
}

// CHECK-LABEL: @extract_is_scalarized_only_if_moves_vanish
// CHECK-NEXT:    %[[E:.*]] = vector.extract %a[2]
// CHECK-NEXT:    arith.addf %[[E]], %s : f32
// CHECK-NEXT:    arith.mulf %a, %b : vector<4xf32>
func.func @extract_is_scalarized_only_if_moves_vanish(%a: !f4, %b: !f4, %s: f32) -> (f32, f32) {
  %0 = vector.broadcast %s : f32 to !f4
  %1 = arith.addf %a, %0 : !f4
  %2 = vector.extract %1[2] : f32 from !f4
  %3 = arith.mulf %a, %b : !f4
  %4 = vector.extract %3[1] : f32 from !f4
  return %2, %4 : f32, f32
}

// CHECK-LABEL: @insert_into_unused_lane_is_dropped
// CHECK-NEXT:    %[[S:.*]] = arith.addf %a, %b
// CHECK-NEXT:    vector.shuffle %[[S]], %[[S]] [1, 0, 1, 2]
func.func @insert_into_unused_lane_is_dropped(%a: !f4, %b: !f4, %s: f32) -> !f4 {
  %0 = vector.insert %s, %a[3] : f32 into !f4
  %1 = arith.addf %0, %b : !f4
  %2 = vector.shuffle %1, %1 [1, 0, 1, 2] : !f4, !f4
  return %2 : !f4
}

// CHECK-LABEL: @constant_and_undef_inserts_fold
// CHECK-NEXT:    %[[K:.*]] = llvm.mlir.constant(dense<5> : vector<2xi32>)
// CHECK-NEXT:    llvm.return %[[K]]
llvm.func @constant_and_undef_inserts_fold() -> !i2 {
  %u = llvm.mlir.undef : !i2
  %k = llvm.mlir.constant(dense<[4, 5]> : !i2) : !i2
  %one = llvm.mlir.constant(1 : i32) : i32
  %0 = llvm.extractelement %k[%one : i32] : !i2
  %1 = llvm.insertelement %0, %u[%one : i32] : !i2
  llvm.return %1 : !i2
}

// CHECK-LABEL: @reduction_skips_permutation_if_order_is_free
// CHECK-NEXT:    vector.reduction <xor>, %a
// CHECK-NEXT:    vector.shuffle %a, %a [1, 1, 3, 0]
// CHECK-NEXT:    vector.reduction <add>
// CHECK-NEXT:    %[[S:.*]] = vector.shuffle %b
// CHECK-NEXT:    vector.reduction <add>, %[[S]]
// CHECK-NEXT:    vector.reduction <add>, %b
func.func @reduction_skips_permutation_if_order_is_free(%a: !i4, %b: !f4) -> (i32, i32, f32, f32) {
  %0 = vector.shuffle %a, %a [2, 1, 3, 0] : !i4, !i4
  %1 = vector.reduction <xor>, %0 : !i4 into i32
  %2 = vector.shuffle %a, %a [1, 1, 3, 0] : !i4, !i4
  %3 = vector.reduction <add>, %2 : !i4 into i32
  %4 = vector.shuffle %b, %b [2, 1, 3, 0] : !f4, !f4
  %5 = vector.reduction <add>, %4 : !f4 into f32
  %6 = vector.reduction <add>, %4, %5 fastmath<reassoc> : !f4 into f32
  return %1, %3, %5, %6 : i32, i32, f32, f32
}

// CHECK-LABEL: @masked_reduction_keeps_permutation
// CHECK-NEXT:    %[[S:.*]] = vector.shuffle %a
// CHECK:         vector.reduction <add>, %[[S]]
func.func @masked_reduction_keeps_permutation(%a: !i4, %mask: vector<4xi1>) -> i32 {
  %0 = vector.shuffle %a, %a [3, 2, 1, 0] : !i4, !i4
  %1 = vector.mask %mask { vector.reduction <add>, %0 : !i4 into i32 } : vector<4xi1> -> i32
  return %1 : i32
}

// The index -1 of two bits is lane 3.
// CHECK-LABEL: @only_index_out_of_range_gives_poison
// CHECK:         %[[E:.*]] = llvm.extractelement %a
// CHECK-NEXT:    %[[P:.*]] = llvm.mlir.poison : i32
// CHECK-NEXT:    llvm.add %[[E]], %[[P]]
llvm.func @only_index_out_of_range_gives_poison(%a: !i4) -> i32 {
  %three = llvm.mlir.constant(-1 : i2) : i2
  %four = llvm.mlir.constant(4 : i32) : i32
  %0 = llvm.extractelement %a[%three : i2] : !i4
  %1 = llvm.extractelement %a[%four : i32] : !i4
  %2 = llvm.add %0, %1 : i32
  llvm.return %2 : i32
}

// CHECK-LABEL: @shuffles_cancel_across_bitcast
// CHECK-NEXT:    %[[R:.*]] = vector.bitcast %a
// CHECK-NEXT:    return %[[R]]
func.func @shuffles_cancel_across_bitcast(%a: !i2) -> !h4 {
  %0 = vector.shuffle %a, %a [1, 0] : !i2, !i2
  %1 = vector.bitcast %0 : !i2 to !h4
  %2 = vector.shuffle %1, %1 [2, -1, 0, 1] : !h4, !h4
  return %2 : !h4
}

// CHECK-LABEL: @shuffle_that_splits_lanes_stays_after_bitcast
// CHECK:         vector.bitcast
// CHECK-NEXT:    vector.shuffle
func.func @shuffle_that_splits_lanes_stays_after_bitcast(%a: !i2) -> !h4 {
  %0 = vector.shuffle %a, %a [1, 0] : !i2, !i2
  %1 = vector.bitcast %0 : !i2 to !h4
  %2 = vector.shuffle %1, %1 [1, 2, 3, 0] : !h4, !h4
  return %2 : !h4
}

// CHECK-LABEL: @only_low_parts_are_truncation
// CHECK:         arith.trunci %a
// CHECK-NEXT:    vector.shuffle %{{.*}} [1, 3, 5, 7]
func.func @only_low_parts_are_truncation(%a: !i4) -> (!h4, !h4) {
  %0 = vector.bitcast %a : !i4 to !h8
  %1 = vector.shuffle %0, %0 [0, 2, 4, 6] : !h8, !h8
  %2 = vector.shuffle %0, %0 [1, 3, 5, 7] : !h8, !h8
  return %1, %2 : !h4, !h4
}
