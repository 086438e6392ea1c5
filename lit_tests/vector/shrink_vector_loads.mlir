// RUN: vd-opt -p vd-shrink-loads %s | filecheck %s
!row = memref<?xf32>
!v8 = vector<8xf32>

// CHECK-LABEL: @one_lane_is_loaded_before_the_store_for_every_extract
// CHECK-NEXT:    %[[K:.*]] = arith.constant 5 : index
// CHECK-NEXT:    %[[J:.*]] = arith.addi %j, %[[K]]
// CHECK-NEXT:    %[[V:.*]] = vector.load %m[%i, %[[J]]] {nontemporal = true} : memref<?x?xf32, 3{{.*}}, vector<1xf32>
// CHECK-NEXT:    %[[X:.*]] = vector.extract %[[V]][0]
// CHECK-NEXT:    memref.store
// CHECK-NEXT:    return %[[X]], %[[X]] :
func.func @one_lane_is_loaded_before_the_store_for_every_extract(%m: memref<?x?xf32, 3>, %i: index, %j: index, %s: f32) -> (f32, f32) {
  %v = vector.load %m[%i, %j] {nontemporal = true} : memref<?x?xf32, 3>, !v8
  memref.store %s, %m[%i, %j] : memref<?x?xf32, 3>
  %0 = vector.extract %v[5] : f32 from !v8
  %1 = vector.extract %v[5] : f32 from !v8
  return %0, %1 : f32, f32
}

// CHECK-LABEL: @only_a_lane_inside_its_row_becomes_a_scalar_load
// CHECK:         memref.load %m[%i, %{{.*}}] : memref<?x2xf64>
// CHECK:         vector.load %m[%i, %{{.*}}] : memref<?x2xf64>, vector<1xf64>
func.func @only_a_lane_inside_its_row_becomes_a_scalar_load(%m: memref<?x2xf64>, %i: index) -> (f64, f64) {
  %zero = arith.constant 0 : index
  %v = vector.load %m[%i, %zero] : memref<?x2xf64>, vector<4xf64>
  %0 = vector.extract %v[1] : f64 from vector<4xf64>
  %w = vector.load %m[%i, %zero] : memref<?x2xf64>, vector<4xf64>
  %1 = vector.extract %w[2] : f64 from vector<4xf64>
  return %0, %1 : f64, f64
}

// CHECK-LABEL: @packed_lanes_have_no_address
// CHECK-NEXT:    vector.load %nibbles[%i] : memref<?xi4>, vector<16xi4>
// CHECK:         vector.load %samples[%i] : memref<?xi12>, vector<8xi12>
// CHECK:         vector.load %triples[%i] : memref<?xi24>, vector<4xi24>
func.func @packed_lanes_have_no_address(%nibbles: memref<?xi4>, %samples: memref<?xi12>, %triples: memref<?xi24>, %i: index) -> (i4, i12, i24) {
  %u = vector.load %nibbles[%i] : memref<?xi4>, vector<16xi4>
  %0 = vector.extract %u[2] : i4 from vector<16xi4>
  %v = vector.load %samples[%i] : memref<?xi12>, vector<8xi12>
  %1 = vector.extract %v[2] : i12 from vector<8xi12>
  %w = vector.load %triples[%i] : memref<?xi24>, vector<4xi24>
  %2 = vector.extract %w[2] : i24 from vector<4xi24>
  return %0, %1, %2 : i4, i12, i24
}

// CHECK-LABEL: @a_poison_entry_stays_poison
// CHECK-NEXT:    %[[I:.*]] = arith.constant 2 : index
// CHECK-NEXT:    %[[V:.*]] = vector.load %m[%[[I]]] {alignment = 8 : i64} : memref<?xf32>, vector<2xf32>
// CHECK-NEXT:    vector.shuffle %[[V]], %[[V]] [0, -1, 1] :
func.func @a_poison_entry_stays_poison(%m: !row) -> vector<3xf32> {
  %zero = arith.constant 0 : index
  %v = vector.load %m[%zero] {alignment = 32 : i64} : !row, !v8
  %0 = vector.shuffle %v, %v [2, -1, 3] : !v8, !v8
  return %0 : vector<3xf32>
}

// CHECK-LABEL: @a_run_is_rounded_up_inside_the_old_load
// CHECK-NEXT:    arith.constant 4 : index
// CHECK:         %[[V:.*]] = vector.load {{.*}} vector<4xf32>
// CHECK-NEXT:    vector.extract %[[V]][1]
// CHECK-NEXT:    vector.extract %[[V]][3]
func.func @a_run_is_rounded_up_inside_the_old_load(%m: !row, %i: index) -> (f32, f32) {
  %v = vector.load %m[%i] : !row, !v8
  %0 = vector.extract %v[5] : f32 from !v8
  %1 = vector.extract %v[7] : f32 from !v8
  return %0, %1 : f32, f32
}

// CHECK-LABEL: @lanes_count_through_shuffles_and_slices
// CHECK-NEXT:    vector.load %m[%i] : memref<?xf32>, vector<2xf32>
// CHECK-NOT:     vector.load
func.func @lanes_count_through_shuffles_and_slices(%m: !row, %i: index) -> vector<2xf32> {
  %v = vector.load %m[%i] : !row, !v8
  %0 = vector.shuffle %v, %v [7, 6, 5, 4, 3, 2, 1, 0] : !v8, !v8
  %1 = vector.extract_strided_slice %0 {offsets = [6], sizes = [2], strides = [1]} : !v8 to vector<2xf32>
  return %1 : vector<2xf32>
}

// CHECK-LABEL: @these_stay
// CHECK-NEXT:    %spread = vector.load {{.*}} vector<8xf32>
// CHECK:         %dynamic = vector.load {{.*}} vector<8xf32>
// CHECK:         %whole = vector.load {{.*}} vector<8xf32>
// CHECK:         %long = vector.load {{.*}} vector<64xf32>
func.func @these_stay(%m: !row, %i: index) -> (vector<4xf32>, f32, f32, !v8, f32) {
  %spread = vector.load %m[%i] : !row, !v8
  %0 = vector.shuffle %spread, %spread [0, 2, 4, 6] : !v8, !v8
  %dynamic = vector.load %m[%i] : !row, !v8
  %1 = vector.extract %dynamic[%i] : f32 from !v8
  %whole = vector.load %m[%i] : !row, !v8
  %2 = vector.extract %whole[0] : f32 from !v8
  %long = vector.load %m[%i] : !row, vector<64xf32>
  %3 = vector.extract %long[0] : f32 from vector<64xf32>
  return %0, %1, %2, %whole, %3 : vector<4xf32>, f32, f32, !v8, f32
}
