// RUN: vd-opt -p 'vd-set-target{cpu=haswell},polly-detect,polly-schedule{floor=false}' %s | filecheck %s

// The distance may be long. The isolate's `else` schedule handles short distances.
// CHECK-LABEL: @known_at_run_time(
// CHECK:       polly.isolate
// CHECK:       polly.band {{.*}} vector
// CHECK:       } otherwise
func.func @known_at_run_time(%n: index, %gap: index, %A: memref<?xf32>) {
  affine.for %i = %gap to %n {
    %far = affine.load %A[%i - symbol(%gap)] : memref<?xf32>
    %next = arith.mulf %far, %far : f32
    affine.store %next, %A[%i] : memref<?xf32>
  }
  return
}

// CHECK-LABEL: @known_to_be_short(
// CHECK-NOT:   vector
// CHECK:       } otherwise
func.func @known_to_be_short(%n: index, %A: memref<?xf32>) {
  affine.for %i = 1 to %n {
    %near = affine.load %A[%i - 1] : memref<?xf32>
    %next = arith.mulf %near, %near : f32
    affine.store %next, %A[%i] : memref<?xf32>
  }
  return
}
