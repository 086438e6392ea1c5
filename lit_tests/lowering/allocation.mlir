// RUN: vd-opt -p vd-lower-to-llvm %s | filecheck %s

func.func private @use(memref<?xf32> {llvm.nocapture})
func.func private @retain(memref<f32>)

// CHECK-LABEL: llvm.func internal @small_array_gets_one_slot
// CHECK-NOT:     llvm.br
// CHECK:         llvm.alloca %{{.*}} x f32
// CHECK-NOT:     scratch
// CHECK:         llvm.return
func.func private @small_array_gets_one_slot() {
  affine.for %i = 0 to 100 {
    %A = memref.alloca() : memref<16xf32>
    %view = memref.cast %A : memref<16xf32> to memref<?xf32>
    func.call @use(%view) : (memref<?xf32>) -> ()
  }
  return
}

// CHECK-LABEL: llvm.func internal @dynamic_array_goes_to_the_heap
// CHECK:         %[[BLOCKS:.*]] = llvm.alloca %{{.*}} x !llvm.ptr
// CHECK:         llvm.cond_br
// CHECK:         llvm.call @vd.release_scratch(%[[BLOCKS]])
// CHECK:         llvm.call @vd.allocate_scratch(%[[BLOCKS]],
// CHECK:         llvm.call @use
// CHECK:         llvm.call @vd.release_scratch(%[[BLOCKS]])
// CHECK-NEXT:    llvm.return
func.func private @dynamic_array_goes_to_the_heap() {
  affine.for %i = 0 to 100 {
    %A = memref.alloca(%i) : memref<?xf32>
    func.call @use(%A) : (memref<?xf32>) -> ()
  }
  return
}

// C may keep the address, so each iteration has its own array until the function returns.
// CHECK-LABEL: llvm.func internal @retained_array_goes_to_the_heap
// CHECK-NOT:     release_scratch
// CHECK:         llvm.call @vd.allocate_scratch(%[[BLOCKS:.*]], %{{.*}}, %{{.*}}, %{{.*}})
// CHECK:         llvm.call @retain
// CHECK:         llvm.br
// CHECK:         llvm.call @vd.release_scratch(%[[BLOCKS]])
// CHECK-NEXT:    llvm.return
func.func private @retained_array_goes_to_the_heap() {
  affine.for %i = 0 to 100 {
    %A = memref.alloca() : memref<f32>
    func.call @retain(%A) : (memref<f32>) -> ()
  }
  return
}

// CHECK-LABEL: llvm.func internal @scope_ends_the_lifetime
// CHECK-NOT:     scratch
// CHECK:         llvm.alloca %{{.*}} x f32
// CHECK-NOT:     scratch
// CHECK:         llvm.return
func.func private @scope_ends_the_lifetime() {
  affine.for %i = 0 to 100 {
    memref.alloca_scope {
      %A = memref.alloca() : memref<f32>
      func.call @retain(%A) : (memref<f32>) -> ()
    }
  }
  return
}

// CHECK: llvm.func weak @vd_fail
