// RUN: vd-opt %s -p vd-version-loops | filecheck %s
// RUN: vd-opt %s -p vd-version-loops,vd-lower-to-llvm | vd-opt | filecheck %s --check-prefix=LLVM

module attributes {vd.checked} {

// CHECK-LABEL: @copy_is_versioned
// CHECK:         scf.if
// CHECK-NEXT:      scf.execute_region
// CHECK:             memref.load %A[{{.*}}] {vd.in_bounds = true}
// CHECK-NEXT:        memref.store {{.*}} {vd.in_bounds = true}
// CHECK:           } {vd.noalias}
// CHECK-NEXT:    } else {
// CHECK-NOT:       vd.in_bounds
// CHECK:           } {vd.final}
// LLVM-LABEL:  llvm.func @copy_is_versioned
// LLVM:          llvm.call @vd.nest0
// LLVM:          llvm.br {{.*}} {loop_annotation = #llvm.loop_annotation<disableNonforced = true>}
func.func @copy_is_versioned(%n: index, %A: memref<?xf32>, %B: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %n step %c1 {
    %a = memref.load %A[%i] : memref<?xf32>
    memref.store %a, %B[%i] : memref<?xf32>
  }
  return
}

// CHECK-LABEL: @static_loop_needs_no_test
// CHECK-NOT:     scf.if
// CHECK:         } {vd.noalias}
// CHECK-NEXT:    return
func.func @static_loop_needs_no_test(%A: memref<8xindex>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  scf.for %i = %c0 to %c8 step %c1 {
    memref.store %i, %A[%i] : memref<8xindex>
  }
  return
}

// CHECK-LABEL: @data_dependent_subscript_stays_checked
// CHECK:         scf.execute_region
// CHECK:           memref.load %K[{{.*}}] {vd.in_bounds = true}
// CHECK-NEXT:      memref.store %{{.*}}, %A[%{{.*}}] : memref<?xindex>
// CHECK-NOT:       vd.in_bounds
// CHECK:         } {vd.noalias}
func.func @data_dependent_subscript_stays_checked(%n: index, %K: memref<?xindex>, %A: memref<?xindex>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %n step %c1 {
    %k = memref.load %K[%i] : memref<?xindex>
    memref.store %i, %A[%k] : memref<?xindex>
  }
  return
}

func.func private @callback()

// A callee may reach the arrays through a global.
// CHECK-LABEL: @loop_with_call_is_refused
// CHECK-NOT:     vd.noalias
// CHECK:         return
func.func @loop_with_call_is_refused(%n: index, %A: memref<?xindex>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %n step %c1 {
    func.call @callback() : () -> ()
    memref.store %i, %A[%i] : memref<?xindex>
  }
  return
}

// LLVM:        llvm.func internal @vd.nest0({{.*}}{llvm.noalias}{{.*}}{llvm.noalias}
}
