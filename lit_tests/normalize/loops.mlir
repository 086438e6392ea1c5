// RUN: vd-opt -p vd-normalize %s | filecheck %s

// CHECK-LABEL: @reduction_is_carried_in_order
// CHECK:         %[[ZERO:.*]] = arith.constant 0.0{{.*}} : f32
// CHECK:         scf.for %i = {{.*}} iter_args(%[[OUTER:.*]] = %[[ZERO]])
// CHECK:           scf.for %j = %{{.*}} to %n step {{.*}} iter_args(%[[INNER:.*]] = %[[OUTER]])
// CHECK-NEXT:        %x = memref.load %A[%i, %j]
// CHECK-NEXT:        arith.addf %[[INNER]], %x
func.func @reduction_is_carried_in_order(%A: memref<4x?xf32>, %n: index) -> f32 {
  %sum = affine.parallel (%i, %j) = (0, 1) to (4, symbol(%n)) step (1, 2) reduce ("addf") -> f32 {
    %x = affine.load %A[%i, %j] : memref<4x?xf32>
    affine.yield %x : f32
  }
  return %sum : f32
}

// CHECK-LABEL: @only_dynamic_sizes_are_checked
// CHECK:         %[[SIZE:.*]] = memref.dim %x
// CHECK:         %[[FITS:.*]] = arith.cmpi eq, %[[SIZE]]
// CHECK-NEXT:    cf.assert %[[FITS]], "linalg.matvec: dimension 0 of operand 1
// CHECK:         scf.for %[[I:[^ ]*]] =
// CHECK:           scf.for %[[K:[^ ]*]] =
// CHECK-NEXT:        memref.load %A[%[[I]], %[[K]]]
// CHECK:             memref.store %{{.*}}, %y[%[[I]]]
func.func @only_dynamic_sizes_are_checked(%A: memref<4x8xf32>, %x: memref<?xf32>, %y: memref<4xf32>) {
  linalg.matvec ins(%A, %x : memref<4x8xf32>, memref<?xf32>) outs(%y : memref<4xf32>)
  return
}

// CHECK-LABEL: @only_a_strided_copy_becomes_a_loop
// CHECK:         scf.for
// CHECK:         }
// CHECK-NEXT:    memref.copy %B, %C
func.func @only_a_strided_copy_becomes_a_loop(%A: memref<4xf32, strided<[3]>>, %B: memref<4xf32>, %C: memref<4xf32>) {
  memref.copy %A, %B : memref<4xf32, strided<[3]>> to memref<4xf32>
  memref.copy %B, %C : memref<4xf32> to memref<4xf32>
  return
}
