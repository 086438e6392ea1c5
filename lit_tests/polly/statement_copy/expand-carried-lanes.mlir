// RUN: vd-opt -p polly-expand-copies %s | filecheck %s

// One element enters and one leaves each iteration. The other three are stored after the loop.
// CHECK-LABEL: @rolling_row(
// CHECK:       vector.load %R
// CHECK:       scf.for %t {{.*}} iter_args
// CHECK-NOT:   vector.load
// CHECK:       memref.load %R
// CHECK-NOT:   vector.{{load|store}}
// CHECK:       %[[LAST:[a-z0-9_]+]] = vector.extract %y[3]
// CHECK-NOT:   vector.store
// CHECK:       memref.store %[[LAST]], %R
// CHECK-NEXT:  scf.yield %y
// CHECK:       vector.store {{.*}} vector<3xf32>
func.func @rolling_row(%first: index, %n: index, %R: memref<?xf32>) {
  %c1 = arith.constant 1 : index
  polly.code {
    polly.stmt @S(j) domain "true" {
      %x = polly.load %R "[j]" : memref<?xf32> -> f32
      %y = arith.mulf %x, %x : f32
      polly.store %y, %R "[j]" : memref<?xf32>, f32
    }
    scf.for %t = %first to %n step %c1 {
      polly.copy @S(j = %t) lanes 4 (j: -1)
    }
  }
  return
}

// Two lanes would have to enter each iteration.
// CHECK-LABEL: @two_new_lanes(
// CHECK-NOT:   iter_args
// CHECK:       vector.load %R
// CHECK:       vector.store {{.*}} vector<4xf32>
func.func @two_new_lanes(%first: index, %n: index, %R: memref<?xf32>) {
  %c2 = arith.constant 2 : index
  polly.code {
    polly.stmt @S(j) domain "true" {
      %x = polly.load %R "[j]" : memref<?xf32> -> f32
      %y = arith.mulf %x, %x : f32
      polly.store %y, %R "[j]" : memref<?xf32>, f32
    }
    scf.for %t = %first to %n step %c2 {
      polly.copy @S(j = %t) lanes 4 (j: -1)
    }
  }
  return
}

// The load at `k` may read an element that would be only in a register.
// CHECK-LABEL: @load_at_unknown_distance(
// CHECK-NOT:   iter_args
// CHECK:       vector.store {{.*}} vector<4xf32>
func.func @load_at_unknown_distance(%first: index, %n: index, %k: index, %R: memref<?xf32>) {
  %c1 = arith.constant 1 : index
  polly.code {
    polly.stmt @S(j, k) domain "true" {
      %x = polly.load %R "[j]" : memref<?xf32> -> f32
      %z = polly.load %R "[k]" : memref<?xf32> -> f32
      %y = arith.mulf %x, %z : f32
      polly.store %y, %R "[j]" : memref<?xf32>, f32
    }
    scf.for %t = %first to %n step %c1 {
      polly.copy @S(j = %t, k = %k) lanes 4 (j: -1)
    }
  }
  return
}
