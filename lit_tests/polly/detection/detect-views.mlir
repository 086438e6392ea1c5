// RUN: vd-opt -p polly-detect %s | filecheck %s

// No scop may have a run-time check that always fails.
// CHECK:      uses a view that overlaps a written one, or itself
// CHECK-SAME: writes a flat array whose accessed rows overlap
// CHECK-SAME: has index arithmetic that wraps, leaves its axis or divides a negative number

// CHECK-LABEL: @static_reshapes_are_merged
// CHECK:         %[[VIEW:.*]] = memref.reinterpret_cast %A {{.*}} strides: [32, 1]
// CHECK:         polly.load %[[VIEW]] "[[[I:[a-z0-9]+]], [[J:[a-z0-9]+]]]"
// CHECK-NEXT:    polly.store %{{.*}}, %[[VIEW]] "[[[I]] + 1, [[J]]]"
func.func @static_reshapes_are_merged(%A: memref<8x32xf32>) {
  %F = memref.collapse_shape %A [[0, 1]] : memref<8x32xf32> into memref<256xf32>
  affine.for %i = 0 to 7 {
    affine.for %j = 0 to 32 {
      %x = affine.load %A[%i, %j] : memref<8x32xf32>
      affine.store %x, %F[%i * 32 + %j + 32] : memref<256xf32>
    }
  }
  return
}

// The first two nests use disjoint bytes, and the third reuses some.
// CHECK-LABEL: @reused_bytes_end_scop
// CHECK:         polly.scop
// CHECK:           polly.stmt @S1
// CHECK-NOT:       polly.stmt
// CHECK:         polly.scop
func.func @reused_bytes_end_scop(%bytes: memref<512xi8>, %x: f32, %k: i32) {
  %c0 = arith.constant 0 : index
  %c256 = arith.constant 256 : index
  %A = memref.view %bytes[%c0][] : memref<512xi8> to memref<64xf32>
  %B = memref.view %bytes[%c256][] : memref<512xi8> to memref<64xf32>
  %C = memref.view %bytes[%c0][] : memref<512xi8> to memref<64xi32>
  affine.for %i = 0 to 64 { affine.store %x, %A[%i] : memref<64xf32> }
  affine.for %i = 0 to 64 { affine.store %x, %B[%i] : memref<64xf32> }
  affine.for %i = 0 to 64 { affine.store %k, %C[%i] : memref<64xi32> }
  return
}

// CHECK-LABEL: @dynamic_reshapes_overlap
// CHECK-NOT:     polly.scop
func.func @dynamic_reshapes_overlap(%A: memref<?x?xf32>, %n: index) {
  %F = memref.collapse_shape %A [[0, 1]] : memref<?x?xf32> into memref<?xf32>
  affine.for %i = 0 to %n {
    %x = affine.load %A[0, %i] : memref<?x?xf32>
    affine.store %x, %F[%i + 1] : memref<?xf32>
  }
  return
}

// CHECK-LABEL: @flat_rows_overlap
// CHECK:         scf.for %i
// CHECK:           polly.scop
func.func @flat_rows_overlap(%A: memref<?xf32>, %n: index) {
  affine.for %i = 1 to %n {
    affine.for %j = 0 to %n {
      %x = affine.load %A[%i * symbol(%n) + %j - 1] : memref<?xf32>
      affine.store %x, %A[%i * symbol(%n) + %j] : memref<?xf32>
    }
  }
  return
}

// The dividend is negative whenever the loop runs.
// CHECK-LABEL: @assumption_excludes_every_run
// CHECK-NOT:     polly.scop
func.func @assumption_excludes_every_run(%A: memref<?xf32>, %n: index, %x: f32) {
  %c5 = arith.constant 5 : index
  %c7 = arith.constant 7 : index
  affine.for %i = 0 to %n {
    %shifted = arith.subi %i, %c5 : index
    %row = arith.divsi %shifted, %c7 : index
    memref.store %x, %A[%row] : memref<?xf32>
  }
  return
}
