// RUN: vd-opt -p 'genx-load-constants{device=tgllp}' %s | filecheck %s
// RUN: vd-opt -p 'genx-load-constants{strategy=intel}' %s | filecheck %s --check-prefix INTEL

// CHECK-LABEL: @widens_bytes
// CHECK:       %[[BYTES:.*]] = vector.bitcast {{.*}} to vector<8xi8>
// CHECK:       arith.extui %[[BYTES]]
// INTEL-LABEL: @widens_bytes
// INTEL-COUNT-8: genx.wrconstregion
func.func @widens_bytes() -> vector<8xi32> {
  %c = genx.literal [17, 245, 124, 206, 212, 88, 187, 191] : vector<8xi32>
  return %c : vector<8xi32>
}

// CHECK-LABEL: @repeats_a_packed_immediate
// CHECK:       genx.packed v [0, 1, 2, 3, 4, 5, 6, 7]
// CHECK:       genx.constant
// CHECK:       genx.rdregion %{{.*}}[0] <0, 8, 1>
func.func @repeats_a_packed_immediate() -> vector<16xi16> {
  %c = genx.literal [0, 1, 2, 3, 4, 5, 6, 7, 0, 1, 2, 3, 4, 5, 6, 7] : vector<16xi16>
  return %c : vector<16xi16>
}

// CHECK-LABEL: @replicates_a_period
// CHECK:       genx.rdregion %{{.*}}[0] <0, 8, 1>
func.func @replicates_a_period() -> vector<16xi32> {
  %c = genx.literal [11, 2222, 333333, -4, 55, 600000, -7777, 88, 11, 2222, 333333, -4, 55, 600000, -7777, 88] : vector<16xi32>
  return %c : vector<16xi32>
}

// CHECK-LABEL: @patches_a_progression
// CHECK:       arith.extsi {{.*}} to vector<16xi32>
// CHECK:       genx.literal 1500000
// CHECK:       genx.wrconstregion %{{.*}}[60] <0, 1, 1>
func.func @patches_a_progression() -> vector<16xi32> {
  %c = genx.literal [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 1500000] : vector<16xi32>
  return %c : vector<16xi32>
}

// CHECK-LABEL: @writes_with_strides
// CHECK:       genx.wrconstregion %{{.*}}[4] <0, 4, 2>
func.func @writes_with_strides() -> vector<8xi32> {
  %c = genx.literal [5, 100000, 5, 100000, 5, 100000, 5, 100000] : vector<8xi32>
  return %c : vector<8xi32>
}

// CHECK-LABEL: @converts_integers
// CHECK:       arith.sitofp %{{.*}} : vector<8xi16> to vector<8xf32>
func.func @converts_integers() -> vector<8xf32> {
  %c = genx.literal [100.0, 101.0, 102.0, 103.0, 104.0, 105.0, 106.0, 107.0] : vector<8xf32>
  return %c : vector<8xf32>
}

// CHECK-LABEL: @builds_halves_apart
// CHECK:       genx.packed v [0, 1, 2, 3, 4, 5, 6, 7]
// CHECK:       <0, 8, 2>
// CHECK:       genx.literal 124076833 : vector<8xi32>
// CHECK:       genx.wrconstregion %{{.*}}[4] <0, 8, 2>
func.func @builds_halves_apart() -> vector<8xi64> {
  %c = genx.literal [532905939926253568, 532905939926253569, 532905939926253570, 532905939926253571, 532905939926253572, 532905939926253573, 532905939926253574, 532905939926253575] : vector<8xi64>
  return %c : vector<8xi64>
}

// CHECK-LABEL: @scales_signed_nibbles
// CHECK:       genx.packed v [-4, -3, -2, -1, 0, 1, 2, 3]
// CHECK:       arith.muli
// CHECK-NOT:   arith.addi
// INTEL-LABEL: @scales_signed_nibbles
// INTEL:       arith.muli
// INTEL:       arith.addi
func.func @scales_signed_nibbles() -> vector<8xi32> {
  %c = genx.literal [-16, -12, -8, -4, 0, 4, 8, 12] : vector<8xi32>
  return %c : vector<8xi32>
}

// CHECK-LABEL: @packs_floats
// CHECK:       genx.packed vf [0.0, 0.5, 1.0, 1.5]
// CHECK:       genx.packed vf [2.0, 2.5, 3.0, 3.5]
func.func @packs_floats() -> vector<8xf32> {
  %c = genx.literal [0.0, 0.5, 1.0, 1.5, 2.0, 2.5, 3.0, 3.5] : vector<8xf32>
  return %c : vector<8xf32>
}
