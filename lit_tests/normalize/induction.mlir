// RUN: vd-opt -p vd-normalize %s | filecheck %s

// CHECK-LABEL: @through_two_loops
// CHECK:         %[[LENGTH:.*]] = arith.maxsi %n, %{{.*}}
// CHECK-NOT:     iter_args
// CHECK:           %[[ROW:.*]] = arith.muli %i, %[[LENGTH]]
// CHECK-NEXT:      %[[START:.*]] = arith.addi %first, %[[ROW]]
// CHECK-NEXT:      scf.for %j = {{[^(]*}} {
// CHECK-NEXT:        %[[K:.*]] = arith.addi %[[START]], %j
// CHECK-NEXT:        memref.store %x, %A[%[[K]]]
// CHECK:         %[[TOTAL:.*]] = arith.muli %{{.*}}, %[[LENGTH]]
// CHECK-NEXT:    %[[END:.*]] = arith.addi %first, %[[TOTAL]]
// CHECK-NEXT:    return %[[END]]
func.func @through_two_loops(%n: index, %first: index, %x: f32, %A: memref<?xf32>) -> index {
  %end = affine.for %i = 0 to 8 iter_args(%row = %first) -> index {
    %next_row = affine.for %j = 0 to %n iter_args(%k = %row) -> index {
      memref.store %x, %A[%k] : memref<?xf32>
      %next = affine.apply affine_map<(d) -> (d + 1)>(%k)
      affine.yield %next : index
    }
    affine.yield %next_row : index
  }
  return %end : index
}

// CHECK-LABEL: @wrap_around
// CHECK-NOT:     iter_args
// CHECK:           %[[BEFORE:.*]] = arith.subi %i,
// CHECK-NEXT:      %[[IS_FIRST:.*]] = arith.cmpi eq, %i,
// CHECK-NEXT:      %[[PREVIOUS:.*]] = arith.select %[[IS_FIRST]], %last, %[[BEFORE]]
// CHECK-NEXT:      memref.load %A[%[[PREVIOUS]]]
func.func @wrap_around(%last: index, %A: memref<?xf32>, %B: memref<?xf32>) {
  %end = affine.for %i = 0 to 8 iter_args(%previous = %last) -> index {
    %x = memref.load %A[%previous] : memref<?xf32>
    memref.store %x, %B[%i] : memref<?xf32>
    affine.yield %i : index
  }
  return
}

// CHECK-LABEL: @refused
// CHECK:         iter_args(%loaded = %a, %doubled = %a, %rounded = %x, %may_be_poison = %a)
func.func @refused(%a: i32, %x: f32, %A: memref<8xi32>) -> (i32, i32, f32, i32) {
  %increment = arith.fptosi %x : f32 to i32
  %r:4 = affine.for %i = 0 to 8
      iter_args(%loaded = %a, %doubled = %a, %rounded = %x, %may_be_poison = %a) -> (i32, i32, f32, i32) {
    %step = affine.load %A[%i] : memref<8xi32>
    %0 = arith.addi %loaded, %step : i32
    %1 = arith.addi %doubled, %doubled : i32
    %2 = arith.addf %rounded, %x : f32
    %3 = arith.addi %may_be_poison, %increment : i32
    affine.yield %0, %1, %2, %3 : i32, i32, f32, i32
  }
  return %r#0, %r#1, %r#2, %r#3 : i32, i32, f32, i32
}
