// RUN: vd-opt -p 'vd-set-target{cpu=znver5},vd-simplify-shuffles' %s | filecheck %s
!v2 = vector<2xi32>
!v3 = vector<3xi32>
!v4 = vector<4xi32>

// CHECK-LABEL: @three_sources_over_poison_take_two_shuffles
// CHECK-NEXT:    %[[S:.*]] = vector.shuffle
// CHECK-NEXT:    %[[R:.*]] = vector.shuffle
// CHECK-NEXT:    return %[[R]]
func.func @three_sources_over_poison_take_two_shuffles(%a: !v4, %b: !v2, %c: !v4) -> !v4 {
  %p = ub.poison : !v4
  %x = vector.extract %a[3] : i32 from !v4
  %y = vector.extract %b[0] : i32 from !v2
  %z = vector.extract %c[1] : i32 from !v4
  %0 = vector.insert %x, %p[0] : i32 into !v4
  %1 = vector.insert %y, %0[1] : i32 into !v4
  %2 = vector.insert %z, %1[3] : i32 into !v4
  return %2 : !v4
}

// CHECK-LABEL: @a_live_base_keeps_its_lanes_and_a_scalar_its_insert
// CHECK-NEXT:    %[[S:.*]] = vector.shuffle %base, %a [5, 1, -1, 3] :
// CHECK-NEXT:    %[[R:.*]] = vector.insert %s, %[[S]]{{ ?}}[2]
// CHECK-NEXT:    return %[[R]]
func.func @a_live_base_keeps_its_lanes_and_a_scalar_its_insert(%base: !v4, %a: !v2, %s: i32) -> !v4 {
  %x = vector.extract %a[1] : i32 from !v2
  %0 = vector.insert %s, %base[2] : i32 into !v4
  %1 = vector.insert %x, %0[0] : i32 into !v4
  return %1 : !v4
}

// CHECK-LABEL: @a_lane_that_goes_back_never_left
// CHECK-NEXT:    return %a
func.func @a_lane_that_goes_back_never_left(%a: !v4) -> !v4 {
  %x = vector.extract %a[1] : i32 from !v4
  %0 = vector.insert %x, %a[1] : i32 into !v4
  return %0 : !v4
}

// CHECK-LABEL: @llvm_sources_are_brought_to_one_width
// CHECK-NEXT:    %[[W:.*]] = llvm.shufflevector %a, %a [0, 1, -1, -1] :
// CHECK-NEXT:    %[[R:.*]] = llvm.shufflevector %base, %[[W]] [0, 5, 2, 3] :
// CHECK-NEXT:    llvm.return %[[R]]
llvm.func @llvm_sources_are_brought_to_one_width(%base: !v4, %a: !v2) -> !v4 {
  %one = llvm.mlir.constant(1 : i32) : i32
  %x = llvm.extractelement %a[%one : i32] : !v2
  %0 = llvm.insertelement %x, %base[%one : i32] : !v4
  llvm.return %0 : !v4
}

// Lane 0 of the multiplier is undef. It may become y[0], which could be poison, only if frozen.
// CHECK-LABEL: @undef_is_not_poison
// CHECK-NEXT:    %[[M:.*]] = llvm.freeze %y
// CHECK-NEXT:    llvm.mul %x, %[[M]]
llvm.func @undef_is_not_poison(%x: !v2, %y: !v2) -> !v2 {
  %u = llvm.mlir.undef : !v2
  %one = llvm.mlir.constant(1 : i32) : i32
  %y1 = llvm.extractelement %y[%one : i32] : !v2
  %m = llvm.insertelement %y1, %u[%one : i32] : !v2
  %r = llvm.mul %x, %m : !v2
  llvm.return %r : !v2
}

// CHECK-LABEL: @poison_may_be_anything
// CHECK-NEXT:    llvm.mul %f, %g
llvm.func @poison_may_be_anything(%f: !v2, %g: !v2) -> !v2 {
  %u = llvm.mlir.poison : !v2
  %one = llvm.mlir.constant(1 : i32) : i32
  %y1 = llvm.extractelement %g[%one : i32] : !v2
  %m = llvm.insertelement %y1, %u[%one : i32] : !v2
  %r = llvm.mul %f, %m : !v2
  llvm.return %r : !v2
}

// CHECK-LABEL: @an_insert_at_a_run_time_position_is_a_live_base
// CHECK:         %[[B:.*]] = vector.insert %s{{.*}}, %{{.*}}[%at]
// CHECK-NEXT:    %[[R:.*]] = vector.shuffle %[[B]], %a{{.*}} [3, 4, 2] :
// CHECK-NEXT:    return %[[R]]
func.func @an_insert_at_a_run_time_position_is_a_live_base(%a: !v2, %s: i32, %at: index) -> !v3 {
  %p = ub.poison : !v3
  %0 = vector.insert %s, %p[%at] : i32 into !v3
  %x = vector.extract %a[0] : i32 from !v2
  %y = vector.extract %a[1] : i32 from !v2
  %1 = vector.insert %x, %0[0] : i32 into !v3
  %2 = vector.insert %y, %1[1] : i32 into !v3
  return %2 : !v3
}

// CHECK-LABEL: @slices_and_interleaves_cancel
// CHECK-NEXT:    return %b
func.func @slices_and_interleaves_cancel(%a: !v2, %b: !v2, %c: !v4) -> !v2 {
  %0 = vector.interleave %a, %b : !v2 -> !v4
  %even, %odd = vector.deinterleave %0 : !v4 -> !v2
  %1 = vector.insert_strided_slice %odd, %c {offsets = [1], strides = [1]} : !v2 into !v4
  %2 = vector.extract_strided_slice %1 {offsets = [1], sizes = [2], strides = [1]} : !v4 to !v2
  return %2 : !v2
}
