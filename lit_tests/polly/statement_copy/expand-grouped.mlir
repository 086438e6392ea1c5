// RUN: vd-opt -p 'polly-expand-copies{grouped=true}' %s | filecheck %s

// CHECK-LABEL: @op_by_op(
// CHECK-NEXT:  %[[X:[a-z0-9_]+]] = memref.load %A[%i]
// CHECK:       %[[Y:[a-z0-9_]+]] = memref.load %A[%[[NEXT:[a-z0-9_]+]]]
// CHECK-NEXT:  %[[XX:[a-z0-9_]+]] = arith.mulf %[[X]], %[[X]] : f32
// CHECK-NEXT:  %[[YY:[a-z0-9_]+]] = arith.mulf %[[Y]], %[[Y]] : f32
// CHECK-NEXT:  memref.store %[[XX]], %B[%i]
// CHECK-NEXT:  memref.store %[[YY]], %B[%[[NEXT]]]
func.func @op_by_op(%i: index, %A: memref<?xf32>, %B: memref<?xf32>) {
  polly.code {
    polly.stmt @S(i) domain "true" {
      %a = polly.load %A "[i]" : memref<?xf32> -> f32
      %b = arith.mulf %a, %a : f32
      polly.store %b, %B "[i]" : memref<?xf32>, f32
    }
    polly.copy @S(i = %i) lanes 2 (i: 1)
  }
  return
}

// CHECK-LABEL: @masked(
// CHECK-NEXT:  %[[FIRST:[a-z0-9_]+]] = vector.extract %mask[0]
// CHECK-NEXT:  scf.if %[[FIRST]] {
// CHECK-NEXT:  memref.store %s, %A[%i]
// CHECK:       %[[SECOND:[a-z0-9_]+]] = vector.extract %mask[1]
// CHECK-NEXT:  scf.if %[[SECOND]] {
func.func @masked(%i: index, %mask: vector<2xi1>, %s: f32, %A: memref<?xf32>) {
  polly.code {
    polly.stmt @S(i) domain "true" {
      polly.store %s, %A "[i]" : memref<?xf32>, f32
    }
    polly.copy @S(i = %i) lanes 2 (i: 1) mask %mask
  }
  return
}
