// RUN: vd-opt -p vd-shrink-loads %s | filecheck %s
!v4 = vector<4xi32>

// CHECK-LABEL: @keeps_the_address_space_and_the_hints
// CHECK-NEXT:    %[[P:.*]] = llvm.getelementptr inbounds %p[13] : (!llvm.ptr<1>) -> !llvm.ptr<1>, i32
// CHECK-NEXT:    %[[X:.*]] = llvm.load %[[P]] invariant {lsc.cache.ctrl = 7 : i32, alignment = 4 : i64, nontemporal} : !llvm.ptr<1> -> i32
// CHECK-NEXT:    llvm.return %[[X]]
llvm.func @keeps_the_address_space_and_the_hints(%p: !llvm.ptr<1>) -> i32 {
  %v = llvm.load %p invariant {alignment = 64 : i64, nontemporal, lsc.cache.ctrl = 7 : i32} : !llvm.ptr<1> -> vector<16xi32>
  %k = llvm.mlir.constant(13 : i32) : i32
  %x = llvm.extractelement %v[%k : i32] : vector<16xi32>
  llvm.return %x : i32
}

// CHECK-LABEL: @alignment_never_rises
// CHECK:         llvm.load %p{{.*}} {alignment = 16 : i64} : !llvm.ptr -> i32
// CHECK:         llvm.load %{{.*}} {alignment = 4 : i64} : !llvm.ptr -> i32
// CHECK:         llvm.load %{{.*}} {alignment = 1 : i64} : !llvm.ptr -> i32
// CHECK:         llvm.load %{{.*}} {alignment = 4 : i64} : !llvm.ptr -> vector<2xi32>
func.func @alignment_never_rises(%p: !llvm.ptr) -> (i32, i32, i32, vector<2xi32>) {
  %a = llvm.load %p {alignment = 16 : i64} : !llvm.ptr -> !v4
  %0 = vector.extract %a[0] : i32 from !v4
  %b = llvm.load %p {alignment = 16 : i64} : !llvm.ptr -> !v4
  %1 = vector.extract %b[1] : i32 from !v4
  %c = llvm.load %p {alignment = 1 : i64} : !llvm.ptr -> !v4
  %2 = vector.extract %c[1] : i32 from !v4
  %d = llvm.load %p : !llvm.ptr -> !v4
  %3 = llvm.shufflevector %d, %d [1, 2] : !v4
  return %0, %1, %2, %3 : i32, i32, i32, vector<2xi32>
}

// CHECK-LABEL: @an_extract_in_another_block_is_redirected
// CHECK:         %[[X:.*]] = llvm.load %{{.*}} : !llvm.ptr -> i32
// CHECK-NEXT:    llvm.br
// CHECK:         llvm.return %[[X]]
llvm.func @an_extract_in_another_block_is_redirected(%p: !llvm.ptr) -> i32 {
  %v = llvm.load %p : !llvm.ptr -> !v4
  llvm.br ^next
^next:
  %k = llvm.mlir.constant(2 : i32) : i32
  %x = llvm.extractelement %v[%k : i32] : !v4
  llvm.return %x : i32
}

// CHECK-LABEL: @these_stay
// CHECK-NEXT:    llvm.load volatile %p{{.*}} : !llvm.ptr -> vector<4xi32>
// CHECK:         llvm.load %p{{.*}} atomic acquire {{.*}} -> vector<2xi32>
// CHECK:         llvm.load %p{{.*}} : !llvm.ptr -> vector<8xi1>
// CHECK:         llvm.load %p{{.*}} : !llvm.ptr -> vector<16xi4>
// CHECK:         llvm.load %p{{.*}} : !llvm.ptr -> vector<4xi24>
// CHECK:         llvm.load %p{{.*}} : !llvm.ptr -> vector<4xi8>
func.func @these_stay(%p: !llvm.ptr) -> (i32, i32, i1, i4, i24, i8) {
  %volatile = llvm.load volatile %p : !llvm.ptr -> !v4
  %0 = vector.extract %volatile[1] : i32 from !v4
  %atomic = llvm.load %p atomic acquire {alignment = 8 : i64} : !llvm.ptr -> vector<2xi32>
  %1 = vector.extract %atomic[1] : i32 from vector<2xi32>
  %bits = llvm.load %p : !llvm.ptr -> vector<8xi1>
  %2 = vector.extract %bits[2] : i1 from vector<8xi1>
  %nibbles = llvm.load %p : !llvm.ptr -> vector<16xi4>
  %3 = vector.extract %nibbles[2] : i4 from vector<16xi4>
  %odd = llvm.load %p : !llvm.ptr -> vector<4xi24>
  %4 = vector.extract %odd[2] : i24 from vector<4xi24>
  %small = llvm.load %p : !llvm.ptr -> vector<4xi8>
  %5 = vector.extract %small[1] : i8 from vector<4xi8>
  return %0, %1, %2, %3, %4, %5 : i32, i32, i1, i4, i24, i8
}

// CHECK-LABEL: @a_huge_position_does_not_wrap_to_a_lane
// CHECK-NEXT:    llvm.load %{{.*}} : !llvm.ptr -> vector<4xi32>
llvm.func @a_huge_position_does_not_wrap_to_a_lane(%p: !llvm.ptr) -> i32 {
  %v = llvm.load %p : !llvm.ptr -> !v4
  %k = llvm.mlir.constant(4294967297 : i64) : i64
  %x = llvm.extractelement %v[%k : i64] : !v4
  llvm.return %x : i32
}
