// RUN: vd-opt -p polly-detect --split-input-file %s | filecheck %s

// The inner loop still becomes a scop.
// CHECK:       left to LLVM: func.call at {{.*}}detect-refuses.mlir:{{[0-9]+}}:5 has effects or operands that cannot be analysed
// CHECK:       scf.for %t
// CHECK-NEXT:  func.call @tick
// CHECK-NEXT:  polly.scop(n = %n)
func.func private @tick()
func.func @call(%n: index, %s: f32, %A: memref<?xf32>) {
  affine.for %t = 0 to %n {
    func.call @tick() : () -> ()
    affine.for %i = 0 to %n {
      affine.store %s, %A[%i] : memref<?xf32>
    }
  }
  return
}

// -----

// CHECK:       left to LLVM: scf.for at {{.*}} has a bound that is not affine
// CHECK:       scf.for %i
// CHECK-NEXT:  %end = memref.load
// CHECK-NEXT:  polly.scop(end = %end)
func.func @bound_from_data(%n: index, %s: f32, %ends: memref<?xindex>, %A: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %n step %c1 {
    %end = memref.load %ends[%i] : memref<?xindex>
    scf.for %j = %c0 to %end step %c1 {
      memref.store %s, %A[%j] : memref<?xf32>
    }
  }
  return
}

// -----

// CHECK:       left to LLVM: scf.for at {{.*}} needs a constant step
// CHECK-NOT:   polly.scop
func.func @unknown_step(%n: index, %step: index, %s: f32, %A: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  scf.for %i = %c0 to %n step %step {
    memref.store %s, %A[%i] : memref<?xf32>
  }
  return
}

// -----

// CHECK:       left to LLVM: scf.for at {{.*}} chooses between arrays
// CHECK-NOT:   polly.scop
func.func @swapped_arrays(%n: index, %s: f32, %A: memref<f32>, %B: memref<f32>) {
  %0:2 = affine.for %i = 0 to %n iter_args(%x = %A, %y = %B) -> (memref<f32>, memref<f32>) {
    affine.store %s, %x[] : memref<f32>
    affine.yield %y, %x : memref<f32>, memref<f32>
  }
  return
}

// -----

// CHECK:       left to LLVM: memref.load at {{.*}} chooses between arrays
// CHECK-NOT:   polly.scop
func.func @array_of_arrays(%n: index, %s: f32, %rows: memref<?xmemref<f32>>) {
  affine.for %i = 0 to %n {
    %row = affine.load %rows[%i] : memref<?xmemref<f32>>
    affine.store %s, %row[] : memref<f32>
  }
  return
}

// -----

// CHECK:       left to LLVM: scf.for at {{.*}} yields !llvm.ptr, which no array can hold
// CHECK-NOT:   polly.scop
func.func @swapped_pointers(%n: index, %p: !llvm.ptr, %q: !llvm.ptr) -> !llvm.ptr {
  %0:2 = affine.for %i = 0 to %n iter_args(%x = %p, %y = %q) -> (!llvm.ptr, !llvm.ptr) {
    affine.yield %y, %x : !llvm.ptr, !llvm.ptr
  }
  return %0#0 : !llvm.ptr
}

// -----

// Both elements have one address, which they would not in a local array of the scop.
// CHECK:       left to LLVM: memref.alloca at {{.*}} has a layout
// CHECK-NOT:   polly.scop
func.func @alloca_with_layout(%n: index, %s: f32, %A: memref<?xf32>) {
  affine.for %i = 0 to %n {
    %pair = memref.alloca() : memref<2x2xf32, strided<[1, 1]>>
    affine.store %s, %pair[0, 1] : memref<2x2xf32, strided<[1, 1]>>
    %same = affine.load %pair[1, 0] : memref<2x2xf32, strided<[1, 1]>>
    affine.store %same, %A[%i] : memref<?xf32>
  }
  return
}

// -----

// %axis need not be valid if the loop is empty.
// CHECK:       left to LLVM: memref.dim at
// CHECK:       scf.for
// CHECK-NEXT:  memref.dim %A, %axis
func.func @size_of_unknown_axis(%n: index, %axis: index, %A: memref<?x?xindex>) {
  affine.for %i = 0 to %n {
    %size = memref.dim %A, %axis : memref<?x?xindex>
    affine.store %size, %A[%i, 0] : memref<?x?xindex>
  }
  return
}

// -----

// The loop under the branch is refused, although both loops look like ones to unswitch.
// CHECK:       left to LLVM: scf.if at {{.*}} skips a long loop on a condition that is not affine
func.func @nested_switches(%n: index, %s: f32, %t: f32, %A: memref<?xf32>) {
  %less = arith.cmpf olt, %s, %t : f32
  %equal = arith.cmpf oeq, %s, %t : f32
  affine.for %i = 0 to %n {
    scf.if %less {
      affine.store %s, %A[%i] : memref<?xf32>
    } else {
      affine.for %j = 0 to %n {
        scf.if %equal {
          affine.store %s, %A[%j] : memref<?xf32>
        } else {
          affine.store %t, %A[%j] : memref<?xf32>
        }
      }
    }
  }
  return
}
