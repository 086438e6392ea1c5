// RUN: vd-opt -p vd-simplify-shuffles,vd-shrink-loads %s | filecheck %s
!masks = vector<4xi1>
!pointers = vector<4x!llvm.ptr>
!rows = vector<3x2xf64>

// CHECK-LABEL: @mask_constants
// CHECK-NEXT:    arith.constant dense<[false, false, true]>
// CHECK-NEXT:    return
func.func @mask_constants() -> vector<3xi1> {
  %a = arith.constant dense<[true, false, false, true]> : !masks
  %0 = vector.shuffle %a, %a [2, 1, 0] : !masks, !masks
  return %0 : vector<3xi1>
}

// CHECK-LABEL: @a_nan_keeps_its_payload
// CHECK-NEXT:    arith.constant dense<[-0.000000e+00, 0x7fc00123]>
func.func @a_nan_keeps_its_payload() -> vector<2xf32> {
  %a = arith.constant dense<[0x7FC00123, -0.0]> : vector<2xf32>
  %0 = vector.shuffle %a, %a [1, 0] : vector<2xf32>, vector<2xf32>
  return %0 : vector<2xf32>
}

// CHECK-LABEL: @inserted_rows_become_a_shuffle
// CHECK-NEXT:    vector.shuffle %a, %b [5, 1, 3] : vector<3x2xf64>, vector<3x2xf64>
// CHECK-NEXT:    return
func.func @inserted_rows_become_a_shuffle(%a: !rows, %b: !rows) -> !rows {
  %x = vector.extract %b[2] : vector<2xf64> from !rows
  %y = vector.extract %b[0] : vector<2xf64> from !rows
  %0 = vector.insert %x, %a[0] : vector<2xf64> into !rows
  %1 = vector.insert %y, %0[2] : vector<2xf64> into !rows
  return %1 : !rows
}

// CHECK-LABEL: @a_row_is_a_source_of_its_own_lanes
// CHECK-NEXT:    %[[R:.*]] = vector.extract %a[1] :
// CHECK-NEXT:    %[[X:.*]] = vector.extract %[[R]][1] :
// CHECK-NEXT:    return %[[X]]
func.func @a_row_is_a_source_of_its_own_lanes(%a: !rows) -> f64 {
  %row = vector.extract %a[1] : vector<2xf64> from !rows
  %0 = vector.shuffle %row, %row [1, 0] : vector<2xf64>, vector<2xf64>
  %1 = vector.extract %0[0] : f64 from vector<2xf64>
  return %1 : f64
}

// CHECK-LABEL: @scalable_vectors_stay
// CHECK-NEXT:    vector.load {{.*}} vector<[4]xf32>
// CHECK-NEXT:    vector.interleave
// CHECK-NEXT:    vector.extract
func.func @scalable_vectors_stay(%m: memref<?xf32>, %i: index) -> f32 {
  %v = vector.load %m[%i] : memref<?xf32>, vector<[4]xf32>
  %0 = vector.interleave %v, %v : vector<[4]xf32> -> vector<[8]xf32>
  %1 = vector.extract %0[2] : f32 from vector<[8]xf32>
  return %1 : f32
}

// CHECK-LABEL: @pointers
// CHECK-NEXT:    %[[P:.*]] = llvm.getelementptr inbounds %p[3] : (!llvm.ptr) -> !llvm.ptr, !llvm.ptr
// CHECK-NEXT:    %[[X:.*]] = llvm.load %[[P]] {alignment = 4 : i64} : !llvm.ptr -> !llvm.ptr
// CHECK-NEXT:    llvm.return %[[X]]
llvm.func @pointers(%p: !llvm.ptr) -> !llvm.ptr {
  %v = llvm.load %p {alignment = 32 : i64} : !llvm.ptr -> !pointers
  %0 = llvm.shufflevector %v, %v [3, 2, 1, 0] : !pointers
  %zero = llvm.mlir.constant(0 : i32) : i32
  %1 = llvm.extractelement %0[%zero : i32] : !pointers
  llvm.return %1 : !llvm.ptr
}
