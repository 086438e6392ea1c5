// RUN: vd-opt -p 'vd-set-target{cpu=x86-64-v4},polly-expand-copies' %s | filecheck %s

// The load aligned with the store is a full vector. The preceding element is loop-carried.
// CHECK-LABEL: @around_the_middle(
// CHECK:       scf.for %j {{.*}} iter_args
// CHECK:       vector.load %B{{.*}} vector<16xf32>
// CHECK:       vector.load %B{{.*}} vector<1xf32>
// CHECK-NOT:   load
// CHECK:       vector.store
func.func @around_the_middle(%n: index, %A: memref<?xf32>, %B: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %step = arith.constant 16 : index
  polly.code {
    polly.stmt @S(j) domain "true" {
      %a = polly.load %B "[j]" : memref<?xf32> -> f32
      %b = polly.load %B "[j + 1]" : memref<?xf32> -> f32
      %c = polly.load %B "[j + 2]" : memref<?xf32> -> f32
      %ab = arith.addf %a, %b : f32
      %sum = arith.addf %ab, %c : f32
      polly.store %sum, %A "[j + 1]" : memref<?xf32>, f32
    }
    scf.for %j = %c0 to %n step %step {
      polly.copy @S(j = %j) lanes 16 (j: 1)
    }
  }
  return
}

// CHECK-LABEL: @narrow_vectors(
// CHECK:       scf.for
// CHECK-COUNT-3: vector.load %B
// CHECK-NOT:   vector.shuffle
// CHECK:       return
func.func @narrow_vectors(%n: index, %A: memref<?xf32>, %B: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %step = arith.constant 8 : index
  polly.code {
    polly.stmt @S(j) domain "true" {
      %a = polly.load %B "[j]" : memref<?xf32> -> f32
      %b = polly.load %B "[j + 1]" : memref<?xf32> -> f32
      %c = polly.load %B "[j + 2]" : memref<?xf32> -> f32
      %ab = arith.addf %a, %b : f32
      %sum = arith.addf %ab, %c : f32
      polly.store %sum, %A "[j + 1]" : memref<?xf32>, f32
    }
    scf.for %j = %c0 to %n step %step {
      polly.copy @S(j = %j) lanes 8 (j: 1)
    }
  }
  return
}

// CHECK-LABEL: @row_is_written(
// CHECK:       scf.for
// CHECK-COUNT-3: vector.load %B
// CHECK-NOT:   vector.shuffle
// CHECK:       return
func.func @row_is_written(%n: index, %B: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %step = arith.constant 16 : index
  polly.code {
    polly.stmt @S(j) domain "true" {
      %a = polly.load %B "[j]" : memref<?xf32> -> f32
      %b = polly.load %B "[j + 1]" : memref<?xf32> -> f32
      %c = polly.load %B "[j + 2]" : memref<?xf32> -> f32
      %ab = arith.addf %a, %b : f32
      %sum = arith.addf %ab, %c : f32
      polly.store %sum, %B "[j + 1]" : memref<?xf32>, f32
    }
    scf.for %j = %c0 to %n step %step {
      polly.copy @S(j = %j) lanes 16 (j: 1)
    }
  }
  return
}
