// RUN: vd-opt -p 'vd-set-target{cpu=x86-64-v4}' -t vd-llvm %s | filecheck %s --check-prefixes=CHECK,BITS
// RUN: vd-opt -p 'vd-set-target{cpu=haswell}' -t vd-llvm %s | filecheck %s --check-prefixes=CHECK,LANES

// CHECK-LABEL: define <16 x i1> @mask_of_16(
// BITS:        shl i64 1,
// BITS:        bitcast i16 {{.*}} to <16 x i1>
// LANES:       icmp slt <16 x i32>
func.func @mask_of_16(%n: index) -> vector<16xi1> {
  %mask = vector.create_mask %n : vector<16xi1>
  return %mask : vector<16xi1>
}

// A shift by 64 would be poison.
// CHECK-LABEL: define <64 x i1> @mask_of_64(
// CHECK:       icmp slt <64 x i16>
func.func @mask_of_64(%n: index) -> vector<64xi1> {
  %mask = vector.create_mask %n : vector<64xi1>
  return %mask : vector<64xi1>
}

// CHECK-LABEL: define <4 x i32> @only_its_bits_are_used(
// CHECK:       load <4 x i32>, ptr {{.*}}, align 4
func.func @only_its_bits_are_used(%i: index, %A: memref<?xf32>) -> vector<4xi32> {
  %floats = vector.load %A[%i] : memref<?xf32>, vector<4xf32>
  %bits = vector.bitcast %floats : vector<4xf32> to vector<4xi32>
  return %bits : vector<4xi32>
}

// CHECK-LABEL: define <4 x i32> @used_as_floats_too(
// CHECK:       load <4 x float>
func.func @used_as_floats_too(%i: index, %A: memref<?xf32>) -> vector<4xi32> {
  %floats = vector.load %A[%i] : memref<?xf32>, vector<4xf32>
  vector.store %floats, %A[%i] : memref<?xf32>, vector<4xf32>
  %bits = vector.bitcast %floats : vector<4xf32> to vector<4xi32>
  return %bits : vector<4xi32>
}

// CHECK-LABEL: define <8 x i16> @other_lanes(
// CHECK:       load <4 x float>
func.func @other_lanes(%i: index, %A: memref<?xf32>) -> vector<8xi16> {
  %floats = vector.load %A[%i] : memref<?xf32>, vector<4xf32>
  %bits = vector.bitcast %floats : vector<4xf32> to vector<8xi16>
  return %bits : vector<8xi16>
}
