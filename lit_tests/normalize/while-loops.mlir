// RUN: vd-opt -p vd-normalize %s | filecheck %s

func.func private @use(index)

// The outer bound passes through the loop, and the outer counter shows that `j <= i` cannot wrap.
// CHECK-LABEL: @triangular
// CHECK-NOT:     scf.if
// CHECK:         %[[ONE:.*]] = arith.constant 1 : index
// CHECK-NEXT:    scf.for %i = %c0 to %n step %[[ONE]] {
// CHECK-NEXT:      %[[STOP:.*]] = arith.addi %i, %[[ONE]]
// CHECK-NEXT:      scf.for %j = %c0 to %[[STOP]] step %[[ONE]] {
// CHECK-NEXT:        func.call @use(%j)
func.func @triangular(%n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r:2 = scf.while (%i = %c0, %bound = %n) : (index, index) -> (index, index) {
    %less = arith.cmpi slt, %i, %bound : index
    %int = arith.extui %less : i1 to i32
    %zero = arith.constant 0 : i32
    %test = arith.cmpi ne, %int, %zero : i32
    scf.condition(%test) %i, %bound : index, index
  } do {
  ^bb0(%row: index, %same_bound: index):
    %s = scf.while (%j = %c0) : (index) -> index {
      %test = arith.cmpi sle, %j, %row : index
      scf.condition(%test) %j : index
    } do {
    ^bb0(%column: index):
      func.call @use(%column) : (index) -> ()
      %next = arith.addi %column, %c1 : index
      scf.yield %next : index
    }
    %next = arith.addi %row, %c1 : index
    scf.yield %next, %same_bound : index, index
  }
  return
}

// CHECK-LABEL: @versioned_when_counter_may_wrap
// CHECK:         %[[IS_COUNTED:.*]] = arith.cmpi sle, %c0, %n
// CHECK-NEXT:    scf.if %[[IS_COUNTED]] {
// CHECK-NEXT:      scf.for %i = %c0 to %n step %c1 {
// CHECK:         } else {
// CHECK-NEXT:      scf.while
func.func @versioned_when_counter_may_wrap(%n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r = scf.while (%i = %c0) : (index) -> index {
    %test = arith.cmpi ne, %i, %n : index
    scf.condition(%test) %i : index
  } do {
  ^bb0(%k: index):
    func.call @use(%k) : (index) -> ()
    %next = arith.addi %k, %c1 : index
    scf.yield %next : index
  }
  return
}

// CHECK-LABEL: @refused
// CHECK-NOT:     scf.for
// CHECK:         return
func.func @refused(%n: index, %N: memref<index>) -> (index, index, index) {
  %c1 = arith.constant 1 : index
  %doubling = scf.while (%i = %c1) : (index) -> index {
    %test = arith.cmpi slt, %i, %n : index
    scf.condition(%test) %i : index
  } do {
  ^bb0(%k: index):
    %next = arith.addi %k, %k : index
    scf.yield %next : index
  }
  %bound_in_memory = scf.while (%i = %c1) : (index) -> index {
    %bound = memref.load %N[] : memref<index>
    %test = arith.cmpi slt, %i, %bound : index
    scf.condition(%test) %i : index
  } do {
  ^bb0(%k: index):
    func.call @use(%k) : (index) -> ()
    %next = arith.addi %k, %c1 : index
    scf.yield %next : index
  }
  %away_from_bound = scf.while (%i = %c1) : (index) -> index {
    %test = arith.cmpi sgt, %i, %n : index
    scf.condition(%test) %i : index
  } do {
  ^bb0(%k: index):
    %next = arith.addi %k, %c1 : index
    scf.yield %next : index
  }
  return %doubling, %bound_in_memory, %away_from_bound : index, index, index
}
