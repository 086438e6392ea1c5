// RUN: vd-opt -p vd-normalize %s | filecheck %s

// CHECK-LABEL: @named_ops_take_index_elements
// CHECK-NOT:     linalg.
// CHECK:         arith.subi {{.*}} : index
// CHECK-NOT:     linalg.
// CHECK:         arith.select {{.*}} : index
// CHECK-NOT:     linalg.
// CHECK:         return
func.func @named_ops_take_index_elements(%C: memref<2x2xi1>, %A: memref<2x2xindex>, %B: memref<2x2xindex>, %R: memref<2xindex>) {
  linalg.sub ins(%A, %B : memref<2x2xindex>, memref<2x2xindex>) outs(%B : memref<2x2xindex>)
  linalg.select ins(%C, %A, %B : memref<2x2xi1>, memref<2x2xindex>, memref<2x2xindex>) outs(%B : memref<2x2xindex>)
  linalg.transpose ins(%B : memref<2x2xindex>) outs(%A : memref<2x2xindex>) permutation = [1, 0]
  linalg.broadcast ins(%R : memref<2xindex>) outs(%B : memref<2x2xindex>) dimensions = [1]
  func.return
}
