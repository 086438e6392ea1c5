// RUN: vd-opt -t vd-llvm %s | filecheck %s

// A declaration that requests the C interface is called through it.
// CHECK: declare void @_mlir_ciface_outside(ptr, ptr, f
// CHECK: define internal {{.*}} @outside(
// CHECK:   call void @_mlir_ciface_outside(
func.func private @outside(memref<?xf32>, f32) -> memref<f32> attributes {llvm.emit_c_interface}

// CHECK-LABEL: define internal void @streams(
// CHECK:         store <4 x float> {{.*}}, align 16, !nontemporal
// CHECK:         call void @llvm.prefetch(ptr %{{.*}}, i32 1, i32 2, i32 1)
func.func private @streams(%A: memref<?xf32>, %v: vector<4xf32>, %i: index) {
  vector.store %v, %A[%i] {alignment = 16, nontemporal = true} : memref<?xf32>, vector<4xf32>
  memref.prefetch %A[%i], write, locality<2>, data : memref<?xf32>
  return
}

// Nothing here can fail.
// CHECK-NOT: vd_fail
