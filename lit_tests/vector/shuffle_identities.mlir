// RUN: xdsl-opt -p vd-simplify-shuffles %s | filecheck %s
!v2 = vector<2xf32>
!v4 = vector<4xf32>

// CHECK-LABEL: @strict_identities_go
// CHECK-NEXT:    return %a, %b :
func.func @strict_identities_go(%a: !v4, %b: !v2) -> (!v4, !v2) {
  %0 = vector.shuffle %a, %b [0, -1, 2, 3] : !v4, !v2
  %1 = vector.shuffle %a, %b [4, 5] : !v4, !v2
  return %0, %1 : !v4, !v2
}

// CHECK-LABEL: @loose_identities_still_need_an_op
// CHECK-NEXT:    vector.shuffle %a, %a [0, 1] :
// CHECK-NEXT:    vector.shuffle %b, %b [-1, -1, 0, 1] :
func.func @loose_identities_still_need_an_op(%a: !v4, %b: !v2) -> (!v2, !v4) {
  %0 = vector.shuffle %a, %a [0, 1] : !v4, !v4
  %1 = vector.shuffle %b, %b [-1, -1, 0, 1] : !v2, !v2
  return %0, %1 : !v2, !v4
}

// CHECK-LABEL: @resizes_cancel
// CHECK-NEXT:    return %a
func.func @resizes_cancel(%a: !v2) -> !v2 {
  %0 = vector.shuffle %a, %a [-1, -1, 0, 1] : !v2, !v2
  %1 = vector.shuffle %0, %0 [2, 3] : !v4, !v4
  return %1 : !v2
}

// CHECK-LABEL: @masks_compose
// CHECK-NEXT:    %[[R:.*]] = vector.shuffle %a, %a [2, -1, 1] :
// CHECK-NEXT:    return %[[R]]
func.func @masks_compose(%a: !v4, %b: !v4) -> vector<3xf32> {
  %0 = vector.shuffle %a, %b [1, 0, -1, 2] : !v4, !v4
  %1 = vector.shuffle %0, %b [3, 2, 0] : !v4, !v4
  return %1 : vector<3xf32>
}

// CHECK-LABEL: @an_identity_goes_whatever_else_uses_the_chain
// CHECK-NEXT:    %[[R:.*]] = vector.shuffle %a, %a [3, 2, 1, 0] :
// CHECK-NEXT:    return %[[R]], %a :
func.func @an_identity_goes_whatever_else_uses_the_chain(%a: !v4) -> (!v4, !v4) {
  %0 = vector.shuffle %a, %a [3, 2, 1, 0] : !v4, !v4
  %1 = vector.shuffle %0, %0 [3, 2, 1, 0] : !v4, !v4
  return %0, %1 : !v4, !v4
}

// CHECK-LABEL: @a_permuted_broadcast_goes_if_it_reads_defined_lanes
// CHECK-NEXT:    %[[B:.*]] = vector.shuffle %a, %a [0, 0, 0, -1] :
// CHECK-NEXT:    %[[R:.*]] = vector.shuffle
// CHECK-NEXT:    return %[[B]], %[[R]] :
func.func @a_permuted_broadcast_goes_if_it_reads_defined_lanes(%a: !v4) -> (!v4, !v4) {
  %0 = vector.shuffle %a, %a [0, 0, 0, -1] : !v4, !v4
  %1 = vector.shuffle %0, %0 [2, 0, 1, 3] : !v4, !v4
  %2 = vector.shuffle %0, %0 [3, 0, 1, 2] : !v4, !v4
  return %1, %2 : !v4, !v4
}

// CHECK-LABEL: @rows_are_lanes
// CHECK-NEXT:    %[[R:.*]] = vector.extract %a[1] : vector<2xf32> from
// CHECK-NEXT:    return %a, %[[R]] :
func.func @rows_are_lanes(%a: vector<2x2xf32>) -> (vector<2x2xf32>, !v2) {
  %0 = vector.shuffle %a, %a [1, 0] : vector<2x2xf32>, vector<2x2xf32>
  %row = vector.extract %0[0] : !v2 from vector<2x2xf32>
  %1 = vector.shuffle %0, %a [2, 3] : vector<2x2xf32>, vector<2x2xf32>
  %2 = vector.insert %row, %1[1] : !v2 into vector<2x2xf32>
  return %2, %row : vector<2x2xf32>, !v2
}

// CHECK-LABEL: @extracts_read_the_source
// CHECK-NEXT:    %[[R:.*]] = vector.extract %b[1] :
// CHECK-NEXT:    %[[P:.*]] = ub.poison : f32
// CHECK-NEXT:    return %[[R]], %[[P]], %s :
func.func @extracts_read_the_source(%a: !v4, %b: !v2, %s: f32) -> (f32, f32, f32) {
  %0 = vector.shuffle %a, %b [5, -1] : !v4, !v2
  %1 = vector.extract %0[0] : f32 from !v2
  %2 = vector.extract %0[1] : f32 from !v2
  %3 = vector.insert %s, %a[2] : f32 into !v4
  %4 = vector.extract %3[2] : f32 from !v4
  return %1, %2, %4 : f32, f32, f32
}

// CHECK-LABEL: @constants_fold
// CHECK-NEXT:    %[[R:.*]] = arith.constant dense<[3, {{.*}}, 2]> : vector<3xi32>
// CHECK-NEXT:    return %[[R]]
func.func @constants_fold() -> vector<3xi32> {
  %a = arith.constant dense<[1, 2]> : vector<2xi32>
  %b = arith.constant dense<3> : vector<2xi32>
  %0 = vector.shuffle %a, %b [3, -1, 1] : vector<2xi32>, vector<2xi32>
  return %0 : vector<3xi32>
}
