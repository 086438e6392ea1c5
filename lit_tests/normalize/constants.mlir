// RUN: vd-opt -p vd-normalize %s | filecheck %s

// CHECK-LABEL: @identities_leave_the_subscript
// CHECK:         scf.for %i
// CHECK-NEXT:      memref.store %x, %A[%i]
// CHECK-NEXT:    }
func.func @identities_leave_the_subscript(%A: memref<64xf32>, %x: f32, %p: i1, %n: index) {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %false = arith.constant false
  affine.for %i = 0 to 64 {
    %none = arith.andi %zero, %n : index
    %a = arith.ori %none, %i : index
    %b = arith.shrui %a, %zero : index
    %c = arith.ceildivui %b, %one : index
    %d = arith.select %false, %n, %c : index
    %e = arith.select %p, %d, %i : index
    memref.store %x, %A[%e] : memref<64xf32>
  }
  return
}

// CHECK-LABEL: @only_constant_branches_are_removed
// CHECK:         scf.for %i
// CHECK-NEXT:      memref.store %y, %A[%i]
// CHECK-NEXT:      memref.store %y, %B[%i]
// CHECK-NEXT:      scf.if %p {
// CHECK-NEXT:        %j = arith.xori %i, %one
func.func @only_constant_branches_are_removed(%A: memref<64xf32>, %B: memref<64xf32>, %x: f32, %y: f32, %p: i1) {
  %one = arith.constant 1 : index
  %true = arith.constant true
  %false = arith.constant false
  affine.for %i = 0 to 64 {
    %v = scf.if %false -> (f32) {
      scf.yield %x : f32
    } else {
      memref.store %y, %A[%i] : memref<64xf32>
      scf.yield %y : f32
    }
    scf.if %true {
      memref.store %v, %B[%i] : memref<64xf32>
    }
    scf.if %false {
      memref.store %x, %B[%i] : memref<64xf32>
    }
    scf.if %p {
      %j = arith.xori %i, %one : index
      memref.store %x, %A[%j] : memref<64xf32>
    }
  }
  return
}

// A bound such as `n / 2` stays static. A negative dividend rounds differently in each op.
// CHECK-LABEL: @divisions(
// CHECK-DAG:   %[[QUOTIENT:.*]] = arith.constant 1920 : index
// CHECK-DAG:   %[[REMAINDER:.*]] = arith.constant 1 : index
// CHECK-DAG:   %[[KEPT:.*]] = arith.divsi
// CHECK:       return %[[QUOTIENT]], %[[REMAINDER]], %[[KEPT]]
func.func @divisions(%A: memref<?xindex>) -> (index, index, index) {
  %n = arith.constant 3841 : index
  %negative = arith.constant -7 : index
  %c2 = arith.constant 2 : index
  %quotient = arith.divsi %n, %c2 : index
  %remainder = arith.remsi %n, %c2 : index
  %kept = arith.divsi %negative, %c2 : index
  affine.for %i = 0 to %quotient {
    affine.store %i, %A[%i] : memref<?xindex>
  }
  return %quotient, %remainder, %kept : index, index, index
}
