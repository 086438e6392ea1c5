// RUN: vd-opt -p 'amdgpu-lib-simplify{prelink=true}' %s | filecheck %s

// CHECK-LABEL: @smallest_exponents_need_no_flags(
// CHECK-NEXT:    %one = arith.constant 1.000000e+00
// CHECK-NEXT:    %square = arith.mulf %x, %x
// CHECK-NEXT:    %[[A:.*]] = arith.constant 1.000000e+00
// CHECK-NEXT:    %inverse = arith.divf %[[A]], %x
// CHECK-NEXT:    %splat = arith.mulf %v, %v
// CHECK-NEXT:    func.return %one, %x, %square, %inverse, %splat
func.func @smallest_exponents_need_no_flags(%x: f32, %v: vector<4xf64>)
    -> (f32, f32, f32, f32, vector<4xf64>) {
  %cm0 = arith.constant -0.0 : f32
  %c1_i32 = arith.constant 1 : i32
  %c2 = arith.constant 2.0 : f32
  %cm1_i32 = arith.constant -1 : i32
  %c2_4xf64 = arith.constant dense<2.0> : vector<4xf64>
  %one = amdgpu_lib.pow %x, %cm0 : f32
  %same = amdgpu_lib.pown %x, %c1_i32 : f32, i32
  %square = amdgpu_lib.pow %x, %c2 : f32
  %inverse = amdgpu_lib.pown %x, %cm1_i32 : f32, i32
  %splat = math.powf %v, %c2_4xf64 : vector<4xf64>
  return %one, %same, %square, %inverse, %splat : f32, f32, f32, f32, vector<4xf64>
}

// CHECK-LABEL: @powr_needs_its_flags(
// CHECK-NEXT:    %one = arith.constant 1.000000e+00
// CHECK-NEXT:    %square = arith.mulf %x, %x fastmath<nnan>
// CHECK-NEXT:    %[[A:.*]] = arith.constant 1.000000e+00
// CHECK-NEXT:    %inverse = arith.divf %[[A]], %x fastmath<nnan,ninf>
// CHECK-NEXT:    %[[B:.*]] = arith.mulf %x, %x
// CHECK-NEXT:    %cube = arith.mulf %[[B]], %x fastmath<nsz>
// CHECK-NEXT:    func.return %one, %x, %square, %inverse, %cube
func.func @powr_needs_its_flags(%x: f32) -> (f32, f32, f32, f32, f32) {
  %c0 = arith.constant 0.0 : f32
  %c1 = arith.constant 1.0 : f32
  %c2 = arith.constant 2.0 : f32
  %cm1 = arith.constant -1.0 : f32
  %c3 = arith.constant 3.0 : f32
  %one = amdgpu_lib.powr %x, %c0 fastmath<nnan> : f32
  %same = amdgpu_lib.powr %x, %c1 fastmath<nnan, nsz> : f32
  %square = amdgpu_lib.half_powr %x, %c2 fastmath<nnan> : f32
  %inverse = amdgpu_lib.powr %x, %cm1 fastmath<nnan, ninf> : f32
  %cube = amdgpu_lib.powr %x, %c3 fastmath<nnan, nsz> : f32
  return %one, %same, %square, %inverse, %cube : f32, f32, f32, f32, f32
}

// CHECK-LABEL: @powr_selects_nan_without_them(
// CHECK:         %[[POSITIVE:.*]] = arith.cmpf ogt, %x,
// CHECK:         %[[FINITE:.*]] = arith.cmpf olt, %x,
// CHECK-NEXT:    %[[VALID:.*]] = arith.andi %[[POSITIVE]], %[[FINITE]]
// CHECK:         %one = arith.select %[[VALID]],
// CHECK-NEXT:    %same = math.absf %x : f32
// CHECK-NEXT:    %[[MAGNITUDE:.*]] = math.absf %x : f32
// CHECK:         %[[NEGATIVE:.*]] = arith.cmpf olt, %x,
// CHECK-NEXT:    %[[NAN:.*]] = arith.constant 0x7{{[fF][cC]}}00000
// CHECK-NEXT:    %[[BASE:.*]] = arith.select %[[NEGATIVE]], %[[NAN]], %[[MAGNITUDE]]
// CHECK-NEXT:    %square = arith.mulf %[[BASE]], %[[BASE]]
// CHECK-NEXT:    %long = amdgpu_lib.powr %x, %c17
// CHECK-NEXT:    %native = amdgpu_lib.native_powr %x, %c2
// CHECK-NEXT:    func.return %one, %same, %square, %long, %native
func.func @powr_selects_nan_without_them(%x: f32) -> (f32, f32, f32, f32, f32) {
  %c0 = arith.constant 0.0 : f32
  %c1 = arith.constant 1.0 : f32
  %c2 = arith.constant 2.0 : f32
  %c17 = arith.constant 17.0 : f32
  %one = amdgpu_lib.powr %x, %c0 fastmath<ninf, nsz> : f32
  %same = amdgpu_lib.powr %x, %c1 fastmath<nnan> : f32
  %square = amdgpu_lib.powr %x, %c2 fastmath<ninf, nsz> : f32
  %long = amdgpu_lib.powr %x, %c17 : f32
  %native = amdgpu_lib.native_powr %x, %c2 : f32
  return %one, %same, %square, %long, %native : f32, f32, f32, f32, f32
}

// CHECK-LABEL: @undefined_exponent_lanes_repeat_a_defined_one(
// CHECK:         %square = arith.mulf %x, %x
// CHECK:         %variable = amdgpu_lib.pown %x, %{{.*}} : vector<2xf32>, vector<2xi32>
// CHECK-NEXT:    func.return %square, %x, %variable
func.func @undefined_exponent_lanes_repeat_a_defined_one(%x: vector<2xf32>, %n: i32)
    -> (vector<2xf32>, vector<2xf32>, vector<2xf32>) {
  %c0 = llvm.mlir.constant(0 : i32) : i32
  %c1 = llvm.mlir.constant(1 : i32) : i32
  %c2 = llvm.mlir.constant(2 : i32) : i32
  %poison = llvm.mlir.poison : vector<2xi32>
  %partial = llvm.insertelement %c2, %poison[%c1 : i32] : vector<2xi32>
  %unknown = llvm.insertelement %n, %partial[%c0 : i32] : vector<2xi32>
  %square = amdgpu_lib.pown %x, %partial : vector<2xf32>, vector<2xi32>
  %same = amdgpu_lib.rootn %x, %poison : vector<2xf32>, vector<2xi32>
  %variable = amdgpu_lib.pown %x, %unknown : vector<2xf32>, vector<2xi32>
  return %square, %same, %variable : vector<2xf32>, vector<2xf32>, vector<2xf32>
}

// CHECK-LABEL: @chains_end_at_16(
// CHECK-NEXT:    %c17_i32 = arith.constant 17
// CHECK-NEXT:    %[[A:.*]] = arith.mulf %x, %x
// CHECK-NEXT:    %[[B:.*]] = arith.mulf %[[A]], %[[A]]
// CHECK-NEXT:    %[[C:.*]] = arith.mulf %[[B]], %[[B]]
// CHECK-NEXT:    %a = arith.mulf %[[C]], %[[C]]
// CHECK-NEXT:    %b = amdgpu_lib.pown %x, %c17_i32
// CHECK-NEXT:    func.return %a, %b
func.func @chains_end_at_16(%x: f32) -> (f32, f32) {
  %c16_i32 = arith.constant 16 : i32
  %c17_i32 = arith.constant 17 : i32
  %a = amdgpu_lib.pown %x, %c16_i32 : f32, i32
  %b = amdgpu_lib.pown %x, %c17_i32 : f32, i32
  return %a, %b : f32, f32
}

// CHECK-LABEL: @f16_chains_beyond_7_and_minus_3_are_computed_in_f32(
// CHECK-NEXT:    %c33_i32 = arith.constant 33
// CHECK-NEXT:    %[[A:.*]] = arith.mulf %x, %x
// CHECK-NEXT:    %[[B:.*]] = arith.mulf %[[A]], %x
// CHECK-NEXT:    %[[C:.*]] = arith.mulf %[[B]], %[[B]]
// CHECK-NEXT:    %a = arith.mulf %[[C]], %x
// CHECK-NEXT:    arith.extf %x
// CHECK-COUNT-3: arith.mulf {{.*}} : f32
// CHECK-NEXT:    %b = arith.truncf
// CHECK-NEXT:    %[[D:.*]] = arith.constant 1.000000e+00
// CHECK-NEXT:    %[[E:.*]] = arith.divf %[[D]], %x
// CHECK-NEXT:    %[[F:.*]] = arith.mulf %[[E]], %[[E]]
// CHECK-NEXT:    %c = arith.mulf %[[F]], %[[E]]
// CHECK-NEXT:    arith.extf %x
// CHECK:         arith.divf {{.*}} : f32
// CHECK-COUNT-2: arith.mulf {{.*}} : f32
// CHECK-NEXT:    %d = arith.truncf
// CHECK-NEXT:    %e = amdgpu_lib.pown %x, %c33_i32
// CHECK-NEXT:    func.return %a, %b, %c, %d, %e
func.func @f16_chains_beyond_7_and_minus_3_are_computed_in_f32(%x: f16)
    -> (f16, f16, f16, f16, f16) {
  %c7_i32 = arith.constant 7 : i32
  %c8_i32 = arith.constant 8 : i32
  %cm3_i32 = arith.constant -3 : i32
  %cm4_i32 = arith.constant -4 : i32
  %c33_i32 = arith.constant 33 : i32
  %a = amdgpu_lib.pown %x, %c7_i32 : f16, i32
  %b = amdgpu_lib.pown %x, %c8_i32 : f16, i32
  %c = amdgpu_lib.pown %x, %cm3_i32 : f16, i32
  %d = amdgpu_lib.pown %x, %cm4_i32 : f16, i32
  %e = amdgpu_lib.pown %x, %c33_i32 : f16, i32
  return %a, %b, %c, %d, %e : f16, f16, f16, f16, f16
}

// CHECK-LABEL: @negative_chains_invert_first(
// CHECK-NEXT:    %cm9_i32 = arith.constant -9
// CHECK-NEXT:    %[[A:.*]] = arith.constant 1.000000e+00
// CHECK-NEXT:    %[[B:.*]] = arith.divf %[[A]], %x
// CHECK-NEXT:    %[[C:.*]] = arith.mulf %[[B]], %[[B]]
// CHECK-NEXT:    %[[D:.*]] = arith.mulf %[[C]], %[[C]]
// CHECK-NEXT:    %a = arith.mulf %[[D]], %[[D]]
// CHECK-NEXT:    %b = amdgpu_lib.pown %x, %cm9_i32
// CHECK-NEXT:    func.return %a, %b
func.func @negative_chains_invert_first(%x: f32) -> (f32, f32) {
  %cm8_i32 = arith.constant -8 : i32
  %cm9_i32 = arith.constant -9 : i32
  %a = amdgpu_lib.pown %x, %cm8_i32 : f32, i32
  %b = amdgpu_lib.pown %x, %cm9_i32 : f32, i32
  return %a, %b : f32, f32
}

// CHECK-LABEL: @math_chains_end_at_5_and_minus_2(
// CHECK-NEXT:    %c6 = arith.constant 6.000000e+00
// CHECK-NEXT:    %cm3 = arith.constant -3.000000e+00
// CHECK-NEXT:    %[[A:.*]] = arith.mulf %x, %x
// CHECK-NEXT:    %[[B:.*]] = arith.mulf %[[A]], %[[A]]
// CHECK-NEXT:    %a = arith.mulf %[[B]], %x
// CHECK-NEXT:    %b = math.powf %x, %c6
// CHECK-NEXT:    %[[C:.*]] = arith.constant 1.000000e+00
// CHECK-NEXT:    %[[D:.*]] = arith.divf %[[C]], %x
// CHECK-NEXT:    %c = arith.mulf %[[D]], %[[D]]
// CHECK-NEXT:    %d = math.powf %x, %cm3
// CHECK-NEXT:    func.return %a, %b, %c, %d
func.func @math_chains_end_at_5_and_minus_2(%x: f32) -> (f32, f32, f32, f32) {
  %c5_i32 = arith.constant 5 : i32
  %c6 = arith.constant 6.0 : f32
  %cm2 = arith.constant -2.0 : f32
  %cm3 = arith.constant -3.0 : f32
  %a = math.fpowi %x, %c5_i32 : f32, i32
  %b = math.powf %x, %c6 : f32
  %c = math.powf %x, %cm2 : f32
  %d = math.powf %x, %cm3 : f32
  return %a, %b, %c, %d : f32, f32, f32, f32
}

// CHECK-LABEL: @afn_allows_longer_chains(
// CHECK-NEXT:    %c33 = arith.constant 3.300000e+01
// CHECK-NEXT:    %[[A:.*]] = arith.mulf %x, %x fastmath<afn>
// CHECK-NEXT:    %[[B:.*]] = arith.mulf %[[A]], %[[A]] fastmath<afn>
// CHECK-NEXT:    %[[C:.*]] = arith.mulf %[[B]], %[[B]] fastmath<afn>
// CHECK-NEXT:    %[[D:.*]] = arith.mulf %[[C]], %[[C]] fastmath<afn>
// CHECK-NEXT:    %a = arith.mulf %[[D]], %[[D]] fastmath<afn>
// CHECK-NEXT:    %b = math.powf %x, %c33 fastmath<afn>
// CHECK-NEXT:    func.return %a, %b
func.func @afn_allows_longer_chains(%x: f32) -> (f32, f32) {
  %c32 = arith.constant 32.0 : f32
  %c33 = arith.constant 33.0 : f32
  %a = math.powf %x, %c32 fastmath<afn> : f32
  %b = math.powf %x, %c33 fastmath<afn> : f32
  return %a, %b : f32, f32
}

// CHECK-LABEL: @inverts_last_only_under_afn_where_subnormals_flush(
// CHECK-NEXT:    %[[A:.*]] = arith.mulf %x, %x fastmath<afn>
// CHECK-NEXT:    %[[B:.*]] = arith.constant 1.000000e+00
// CHECK-NEXT:    %a = arith.divf %[[B]], %[[A]] fastmath<afn>
// CHECK-NEXT:    %[[C:.*]] = arith.mulf %x, %x fastmath<afn>
// CHECK-NEXT:    %[[D:.*]] = arith.constant 1.000000e+00
// CHECK-NEXT:    %b = arith.divf %[[D]], %[[C]] fastmath<afn>
// CHECK-NEXT:    %[[E:.*]] = arith.constant 1.000000e+00
// CHECK-NEXT:    %[[F:.*]] = arith.divf %[[E]], %x
// CHECK-NEXT:    %c = arith.mulf %[[F]], %[[F]]
// CHECK-NEXT:    func.return %a, %b, %c
func.func @inverts_last_only_under_afn_where_subnormals_flush(%x: f32)
    -> (f32, f32, f32) attributes {denormal_fp_math_f32 = "preserve-sign,preserve-sign"} {
  %cm2_i32 = arith.constant -2 : i32
  %cm2 = arith.constant -2.0 : f32
  %a = amdgpu_lib.pown %x, %cm2_i32 fastmath<afn, nnan, ninf> : f32, i32
  %b = amdgpu_lib.powr %x, %cm2 fastmath<afn, nnan, ninf> : f32
  %c = amdgpu_lib.pown %x, %cm2_i32 : f32, i32
  return %a, %b, %c : f32, f32, f32
}

// CHECK-LABEL: @inverts_first_where_subnormals_are_kept(
// CHECK-NEXT:    %[[A:.*]] = arith.constant 1.000000e+00
// CHECK-NEXT:    %[[B:.*]] = arith.divf %[[A]], %x fastmath<afn>
// CHECK-NEXT:    %a = arith.mulf %[[B]], %[[B]] fastmath<afn>
// CHECK-NEXT:    func.return %a
func.func @inverts_first_where_subnormals_are_kept(%x: f32) -> f32 {
  %cm2_i32 = arith.constant -2 : i32
  %a = amdgpu_lib.pown %x, %cm2_i32 fastmath<afn, nnan, ninf> : f32, i32
  return %a : f32
}
