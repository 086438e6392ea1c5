// RUN: vd-opt -p 'polly-expand-copies{aligned=true}' %s | filecheck %s
// RUN: vd-opt -p polly-expand-copies %s | filecheck %s --check-prefix=PLAIN

// PLAIN:     vector.load
// PLAIN-NOT: alignment

// CHECK-LABEL: @whole_vectors(
// CHECK:       vector.load {{.*}}alignment = 16
// CHECK-NEXT:  vector.store {{.*}}alignment = 16
func.func @whole_vectors(%i: index, %A: memref<?xf32>, %B: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  polly.code {
    polly.stmt @S(b, i) domain "true" {
      %a = polly.load %A "[4b + i]" : memref<?xf32> -> f32
      polly.store %a, %B "[4b + i]" : memref<?xf32>, f32
    }
    polly.copy @S(b = %i, i = %c0) lanes 4 (i: 1)
  }
  return
}

// CHECK-LABEL: @one_element_on(
// CHECK:       vector.load {{.*}}alignment = 4
func.func @one_element_on(%i: index, %A: memref<?xf32>, %B: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  polly.code {
    polly.stmt @S(b, i) domain "true" {
      %a = polly.load %A "[4b + i + 1]" : memref<?xf32> -> f32
      polly.store %a, %B "[4b + i]" : memref<?xf32>, f32
    }
    polly.copy @S(b = %i, i = %c0) lanes 4 (i: 1)
  }
  return
}

// CHECK-LABEL: @two_elements_on(
// CHECK:       vector.load {{.*}}alignment = 8
func.func @two_elements_on(%i: index, %A: memref<?xf32>, %B: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  polly.code {
    polly.stmt @S(b, i) domain "true" {
      %a = polly.load %A "[4b + i + 2]" : memref<?xf32> -> f32
      polly.store %a, %B "[4b + i]" : memref<?xf32>, f32
    }
    polly.copy @S(b = %i, i = %c0) lanes 4 (i: 1)
  }
  return
}

// CHECK-LABEL: @backwards(
// CHECK:       vector.load {{.*}}alignment = 16
func.func @backwards(%i: index, %A: memref<?xf32>, %B: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  polly.code {
    polly.stmt @S(b, i) domain "true" {
      %a = polly.load %A "[4b + 3 - i]" : memref<?xf32> -> f32
      polly.store %a, %B "[4b + i]" : memref<?xf32>, f32
    }
    polly.copy @S(b = %i, i = %c0) lanes 4 (i: 1)
  }
  return
}

// CHECK-LABEL: @rows_of_six(
// CHECK:       vector.load {{.*}}alignment = 8
func.func @rows_of_six(%i: index, %A: memref<?x6xf32>, %B: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  polly.code {
    polly.stmt @S(b, i) domain "true" {
      %a = polly.load %A "[b, i]" : memref<?x6xf32> -> f32
      polly.store %a, %B "[4b + i]" : memref<?xf32>, f32
    }
    polly.copy @S(b = %i, i = %c0) lanes 4 (i: 1)
  }
  return
}

// CHECK-LABEL: @rows_of_unknown_length(
// CHECK:       vector.load {{.*}}alignment = 4
func.func @rows_of_unknown_length(%i: index, %A: memref<?x?xf32>, %B: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  polly.code {
    polly.stmt @S(b, i) domain "true" {
      %a = polly.load %A "[b, i]" : memref<?x?xf32> -> f32
      polly.store %a, %B "[4b + i]" : memref<?xf32>, f32
    }
    polly.copy @S(b = %i, i = %c0) lanes 4 (i: 1)
  }
  return
}

// CHECK-LABEL: @unknown_offset(
// CHECK:       vector.load {{.*}}alignment = 4
func.func @unknown_offset(%i: index, %A: memref<?xf32, strided<[1], offset: ?>>, %B: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  polly.code {
    polly.stmt @S(b, i) domain "true" {
      %a = polly.load %A "[4b + i]" : memref<?xf32, strided<[1], offset: ?>> -> f32
      polly.store %a, %B "[4b + i]" : memref<?xf32>, f32
    }
    polly.copy @S(b = %i, i = %c0) lanes 4 (i: 1)
  }
  return
}

// CHECK-LABEL: @scalar(
// CHECK:       memref.load %A[%{{[a-z0-9_]+}}] : memref
func.func @scalar(%i: index, %A: memref<?xf32>, %B: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  polly.code {
    polly.stmt @S(b, i) domain "true" {
      %a = polly.load %A "[4b + i]" : memref<?xf32> -> f32
      polly.store %a, %B "[4b + i]" : memref<?xf32>, f32
    }
    polly.copy @S(b = %i, i = %c0)
  }
  return
}
