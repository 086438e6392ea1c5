// RUN: vd-opt -p polly-expand-copies --split-input-file --verify-diagnostics %s | filecheck %s

// CHECK: polly.copy: no polly.code around it has the statement @T
func.func @unknown_statement(%i: index, %A: memref<?xf32>, %B: memref<?xf32>) {
  polly.code {
    polly.stmt @S(i) domain "true" {
      %a = polly.load %A "[i]" : memref<?xf32> -> f32
      polly.store %a, %B "[i]" : memref<?xf32>, f32
    }
    polly.copy @T(i = %i) lanes 4 (i: 1)
  }
  return
}

// -----

// CHECK: polly.copy: @S uses 'n', which is not defined there
func.func @unbound_name(%i: index, %A: memref<?xf32>, %B: memref<?xf32>) {
  polly.code {
    polly.stmt @S(i) domain "true" {
      %a = polly.load %A "[i + n]" : memref<?xf32> -> f32
      polly.store %a, %B "[i]" : memref<?xf32>, f32
    }
    polly.copy @S(i = %i) lanes 4 (i: 1)
  }
  return
}

// -----

// CHECK: polly.copy: the subscripts [i, i] do not fit memref<?xf32>
func.func @wrong_rank(%i: index, %A: memref<?xf32>, %B: memref<?xf32>) {
  polly.code {
    polly.stmt @S(i) domain "true" {
      %a = polly.load %A "[i, i]" : memref<?xf32> -> f32
      polly.store %a, %B "[i]" : memref<?xf32>, f32
    }
    polly.copy @S(i = %i) lanes 4 (i: 1)
  }
  return
}

// -----

// CHECK: polly.copy: would make more than 4096 copies
func.func @too_many_copies(%i: index, %A: memref<?xf32>, %B: memref<?xf32>) {
  polly.code {
    polly.stmt @S(i) domain "true" {
      %a = polly.load %A "[i]" : memref<?xf32> -> f32
      polly.store %a, %B "[i]" : memref<?xf32>, f32
    }
    polly.copy @S(i = %i) unroll 200 (i: 1) unroll 200 (i: 200)
  }
  return
}

// -----

// CHECK: polly.copy: lies outside any polly.code
func.func @outside(%i: index) {
  polly.copy @S(i = %i)
  return
}
