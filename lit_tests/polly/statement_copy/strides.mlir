// RUN: vd-opt -p 'vd-set-target{cpu=x86-64-v4},polly-expand-copies' %s | filecheck %s
// RUN: vd-opt -p polly-expand-copies %s | filecheck %s --check-prefix=PORTABLE

// CHECK-LABEL: @stride_0(
// CHECK-NEXT:  %[[X:[a-z0-9_]+]] = memref.load %A[%i]
// CHECK-NEXT:  %v = vector.broadcast %[[X]]
func.func @stride_0(%i: index, %A: memref<?xf32>) {
  %v = polly.strided_load %A[%i] stride [0] : memref<?xf32> -> vector<2xf32>
  polly.strided_store %v, %A[%i] stride [0] : memref<?xf32>, vector<2xf32>
  return
}

// CHECK-LABEL: @stride_1(
// CHECK-NEXT:  %v = vector.load %A[%i] : memref<?xf32>, vector<4xf32>
// CHECK-NEXT:  vector.store %v, %A[%i]
func.func @stride_1(%i: index, %A: memref<?xf32>) {
  %v = polly.strided_load %A[%i] stride [1] : memref<?xf32> -> vector<4xf32>
  polly.strided_store %v, %A[%i] stride [1] : memref<?xf32>, vector<4xf32>
  return
}

// CHECK-LABEL: @stride_minus_1(
// CHECK-NEXT:  %[[MASK:[a-z0-9_]+]] = vector.shuffle %mask, %mask [3, 2, 1, 0]
// CHECK-NEXT:  %[[BACK:[a-z0-9_]+]] = arith.constant -3
// CHECK-NEXT:  %[[LAST:[a-z0-9_]+]] = arith.addi %i, %[[BACK]]
// CHECK:       %[[ROW:[a-z0-9_]+]] = vector.maskedload %A[%[[LAST]]], %[[MASK]]
// CHECK-NEXT:  %v = vector.shuffle %[[ROW]], %[[ROW]] [3, 2, 1, 0]
// CHECK:       vector.maskedstore
func.func @stride_minus_1(%i: index, %A: memref<?xf32>, %mask: vector<4xi1>) {
  %v = polly.strided_load %A[%i] stride [-1] mask %mask : vector<4xi1> : memref<?xf32> -> vector<4xf32>
  polly.strided_store %v, %A[%i] stride [-1] mask %mask : vector<4xi1> : memref<?xf32>, vector<4xf32>
  return
}

// A mask keeps the wide access out of the gaps. If masks are expensive, accesses are scalar.
// CHECK-LABEL: @stride_2(
// CHECK-NEXT:  %[[MASK:[a-z0-9_]+]] = arith.constant dense<[true, false, true, false, true, false, true, false]>
// CHECK:       %[[ROW:[a-z0-9_]+]] = vector.maskedload %A[%i], %[[MASK]]
// CHECK-NEXT:  %v = vector.shuffle %[[ROW]], %[[ROW]] [0, 2, 4, 6]
// CHECK:       %[[SPREAD:[a-z0-9_]+]] = vector.shuffle %v, %v [0, -1, 1, -1, 2, -1, 3, -1]
// CHECK-NEXT:  vector.maskedstore %A[%i], %{{[a-z0-9_]+}}, %[[SPREAD]]
// PORTABLE-LABEL:   @stride_2
// PORTABLE-COUNT-4: memref.load
// PORTABLE-COUNT-4: memref.store
// PORTABLE-LABEL:   @stride_5
func.func @stride_2(%i: index, %A: memref<?xf32>) {
  %v = polly.strided_load %A[%i] stride [2] : memref<?xf32> -> vector<4xf32>
  polly.strided_store %v, %A[%i] stride [2] : memref<?xf32>, vector<4xf32>
  return
}

// CHECK-LABEL: @stride_5(
// CHECK-NEXT:  %[[ON:[a-z0-9_]+]] = vector.extract %mask[0]
// CHECK-NEXT:  scf.if %[[ON]]
// CHECK-NEXT:  memref.load %A[%i]
// CHECK:       vector.from_elements
// CHECK:       %[[ON_TOO:[a-z0-9_]+]] = vector.extract %mask[0]
// CHECK-NEXT:  scf.if %[[ON_TOO]]
// CHECK-NEXT:  memref.store
func.func @stride_5(%i: index, %A: memref<?xf32>, %mask: vector<2xi1>) {
  %v = polly.strided_load %A[%i] stride [5] mask %mask : vector<2xi1> : memref<?xf32> -> vector<2xf32>
  polly.strided_store %v, %A[%i] stride [5] mask %mask : vector<2xi1> : memref<?xf32>, vector<2xf32>
  return
}

// CHECK-LABEL: @down_a_column(
// CHECK-NEXT:  memref.load %A[%i, %i]
// CHECK:       %[[NEXT:[a-z0-9_]+]] = arith.addi %i
// CHECK-NEXT:  memref.load %A[%[[NEXT]], %i]
func.func @down_a_column(%i: index, %A: memref<?x?xf32>) {
  %v = polly.strided_load %A[%i, %i] stride [1, 0] : memref<?x?xf32> -> vector<2xf32>
  polly.strided_store %v, %A[%i, %i] stride [1, 0] : memref<?x?xf32>, vector<2xf32>
  return
}

// CHECK-LABEL: @elements_with_gaps(
// CHECK-NOT:   vector.load
// CHECK:       vector.from_elements
// CHECK-NOT:   vector.store
func.func @elements_with_gaps(%i: index, %A: memref<?xf32, strided<[2]>>) {
  %v = polly.strided_load %A[%i] stride [1] : memref<?xf32, strided<[2]>> -> vector<2xf32>
  polly.strided_store %v, %A[%i] stride [1] : memref<?xf32, strided<[2]>>, vector<2xf32>
  return
}

// A vector of i1 is packed, and an array of them is not.
// CHECK-LABEL: @bits(
// CHECK-NOT:   vector.load
// CHECK:       vector.from_elements
// CHECK-NOT:   vector.store
func.func @bits(%i: index, %A: memref<?xi1>) {
  %v = polly.strided_load %A[%i] stride [1] : memref<?xi1> -> vector<2xi1>
  polly.strided_store %v, %A[%i] stride [1] : memref<?xi1>, vector<2xi1>
  return
}

// CHECK-LABEL: @masked_reduction(
// CHECK-NEXT:  %[[NEUTRAL:[a-z0-9_]+]] = arith.constant dense<2147483647>
// CHECK-NEXT:  %[[LANES:[a-z0-9_]+]] = arith.select %mask, %v, %[[NEUTRAL]]
// CHECK-NEXT:  vector.reduction <minsi>, %[[LANES]]
// CHECK:       arith.minsi
func.func @masked_reduction(%v: vector<4xi32>, %mask: vector<4xi1>, %A: memref<i32>) {
  polly.strided_store combine <minsi> %v, %A[] stride [] mask %mask : vector<4xi1> : memref<i32>, vector<4xi32>
  return
}
