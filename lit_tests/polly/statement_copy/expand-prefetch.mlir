// RUN: vd-opt -p polly-expand-copies %s | filecheck %s

// CHECK-LABEL: @next_row(
// CHECK:       scf.for %j
// CHECK:       memref.prefetch %B[{{.*}}], read, locality<2>, data
// CHECK:       memref.prefetch %A[{{.*}}], read, locality<2>, data
// CHECK-NOT:   prefetch
// CHECK:       return
func.func @next_row(%n: index, %A: memref<?x?xf32>, %B: memref<?x?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %step = arith.constant 16 : index
  polly.code {
    polly.stmt @S(i, j) domain "true" {
      %b = polly.load %B "[i, j]" : memref<?x?xf32> -> f32
      polly.store %b, %A "[i, j]" : memref<?x?xf32>, f32
    }
    scf.for %i = %c0 to %n step %c1 {
      scf.for %j = %c0 to %n step %step {
        polly.copy @S(i = %i, j = %j) lanes 16 (j: 1)
      } {polly.prefetch}
    }
  }
  return
}

// CHECK-LABEL: @two_lines_along_one_row(
// CHECK-COUNT-2: memref.prefetch %B[{{.*}}], read, locality<3>, data
// CHECK-COUNT-2: memref.prefetch %A
// CHECK-NOT:   prefetch
// CHECK:       return
func.func @two_lines_along_one_row(%n: index, %A: memref<?xf32>, %B: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %step = arith.constant 32 : index
  polly.code {
    polly.stmt @S(j) domain "true" {
      %b = polly.load %B "[j]" : memref<?xf32> -> f32
      polly.store %b, %A "[j]" : memref<?xf32>, f32
    }
    scf.for %j = %c0 to %n step %step {
      polly.copy @S(j = %j) lanes 32 (j: 1)
    } {polly.prefetch}
  }
  return
}

// CHECK-LABEL: @unmarked(
// CHECK-NOT:   prefetch
// CHECK:       return
func.func @unmarked(%n: index, %A: memref<?xf32>, %B: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %step = arith.constant 16 : index
  polly.code {
    polly.stmt @S(j) domain "true" {
      %b = polly.load %B "[j]" : memref<?xf32> -> f32
      polly.store %b, %A "[j]" : memref<?xf32>, f32
    }
    scf.for %j = %c0 to %n step %step {
      polly.copy @S(j = %j) lanes 16 (j: 1)
    }
  }
  return
}

// CHECK-LABEL: @small_arrays(
// CHECK-NOT:   prefetch
// CHECK:       return
func.func @small_arrays(%n: index, %A: memref<256xf32>, %B: memref<256xf32>) {
  %c0 = arith.constant 0 : index
  %step = arith.constant 16 : index
  polly.code {
    polly.stmt @S(j) domain "true" {
      %b = polly.load %B "[j]" : memref<256xf32> -> f32
      polly.store %b, %A "[j]" : memref<256xf32>, f32
    }
    scf.for %j = %c0 to %n step %step {
      polly.copy @S(j = %j) lanes 16 (j: 1)
    } {polly.prefetch}
  }
  return
}
