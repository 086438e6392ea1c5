// RUN: vd-opt -p vd-simplify-shuffles %s | filecheck %s
!v2 = vector<2xf32>
!v4 = vector<4xf32>
!i4 = vector<4xi32>

// CHECK-LABEL: @cancels_through_constants_splats_compares_and_casts
// CHECK-NEXT:    %[[K:.*]] = arith.constant dense<[4, 3, 2, 1]>
// CHECK-NEXT:    %[[N:.*]] = arith.addi %a, %[[K]] overflow<nsw>
// CHECK-NEXT:    %[[F:.*]] = arith.sitofp %[[N]]
// CHECK-NEXT:    %[[S:.*]] = vector.broadcast %s
// CHECK-NEXT:    %[[C:.*]] = arith.cmpf olt, %[[F]], %[[S]]
// CHECK-NEXT:    %[[R:.*]] = arith.select %[[C]], %[[F]], %[[S]]
// CHECK-NEXT:    return %[[R]]
func.func @cancels_through_constants_splats_compares_and_casts(%a: !i4, %s: f32) -> !v4 {
  %k = arith.constant dense<[1, 2, 3, 4]> : !i4
  %limit = vector.broadcast %s : f32 to !v4
  %0 = vector.shuffle %a, %a [3, 2, 1, 0] : !i4, !i4
  %1 = arith.addi %0, %k overflow<nsw> : !i4
  %2 = arith.sitofp %1 : !i4 to !v4
  %3 = arith.cmpf olt, %2, %limit : !v4
  %4 = arith.select %3, %2, %limit : vector<4xi1>, !v4
  %5 = vector.shuffle %4, %4 [3, 2, 1, 0] : !v4, !v4
  return %5 : !v4
}

// CHECK-LABEL: @two_narrow_ops_become_a_wide_one
// CHECK-NEXT:    %[[R:.*]] = arith.negf %a : vector<4xf32>
// CHECK-NEXT:    return %[[R]]
func.func @two_narrow_ops_become_a_wide_one(%a: !v4) -> !v4 {
  %even, %odd = vector.deinterleave %a : !v4 -> !v2
  %0 = arith.negf %even : !v2
  %1 = arith.negf %odd : !v2
  %2 = vector.interleave %0, %1 : !v2 -> !v4
  return %2 : !v4
}

// CHECK-LABEL: @merged_op_has_only_common_flags
// CHECK-NEXT:    %[[R:.*]] = arith.mulf %a, %a fastmath<nsz> :
// CHECK-NEXT:    return %[[R]]
func.func @merged_op_has_only_common_flags(%a: !v4) -> !v4 {
  %even, %odd = vector.deinterleave %a : !v4 -> !v2
  %0 = arith.mulf %even, %even fastmath<nnan,nsz> : !v2
  %1 = arith.mulf %odd, %odd fastmath<nsz> : !v2
  %2 = vector.interleave %0, %1 : !v2 -> !v4
  return %2 : !v4
}

// CHECK-LABEL: @library_functions_keep_their_width
// CHECK:         vector.interleave
func.func @library_functions_keep_their_width(%a: !v4) -> !v4 {
  %even, %odd = vector.deinterleave %a : !v4 -> !v2
  %0 = math.exp %even : !v2
  %1 = math.exp %odd : !v2
  %2 = vector.interleave %0, %1 : !v2 -> !v4
  return %2 : !v4
}

// CHECK-LABEL: @an_op_with_another_user_is_not_copied
// CHECK-COUNT-2: vector.shuffle
func.func @an_op_with_another_user_is_not_copied(%a: !v4) -> (!v4, !v4) {
  %0 = vector.shuffle %a, %a [3, 2, 1, 0] : !v4, !v4
  %1 = arith.divf %0, %0 : !v4
  %2 = vector.shuffle %1, %1 [3, 2, 1, 0] : !v4, !v4
  return %1, %2 : !v4, !v4
}

// Lane 3 of %b may be 0, and the program never divides by it.
// CHECK-LABEL: @a_poison_lane_does_not_become_a_divisor
// CHECK:         %[[D:.*]] = vector.shuffle %b, %b [0, 1, 2, 0]
// CHECK-NEXT:    arith.divsi %{{.*}}, %[[D]]
func.func @a_poison_lane_does_not_become_a_divisor(%a: !i4, %b: !i4) -> !i4 {
  %0 = vector.shuffle %a, %a [3, 2, 1, 0] : !i4, !i4
  %1 = vector.shuffle %b, %b [2, 2, 1, 0] : !i4, !i4
  %2 = arith.divsi %0, %1 : !i4
  %3 = vector.shuffle %2, %2 [3, 2, 1, -1] : !i4, !i4
  return %3 : !i4
}

// CHECK-LABEL: @results_that_share_their_inputs_are_rebuilt_together
// CHECK-DAG:     %[[X:.*]] = arith.negf %a
// CHECK-DAG:     %[[Y:.*]] = arith.negf %b
// CHECK-NEXT:    return %[[X]], %[[Y]] :
func.func @results_that_share_their_inputs_are_rebuilt_together(%a: !v4, %b: !v4) -> (!v4, !v4) {
  %even = vector.shuffle %a, %b [0, 2, 4, 6] : !v4, !v4
  %odd = vector.shuffle %a, %b [1, 3, 5, 7] : !v4, !v4
  %0 = arith.negf %even : !v4
  %1 = arith.negf %odd : !v4
  %low = vector.shuffle %0, %1 [0, 4, 1, 5] : !v4, !v4
  %high = vector.shuffle %0, %1 [2, 6, 3, 7] : !v4, !v4
  return %low, %high : !v4, !v4
}
