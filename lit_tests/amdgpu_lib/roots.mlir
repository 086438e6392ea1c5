// RUN: vd-opt -p 'amdgpu-lib-simplify{prelink=true}' %s | filecheck %s

// CHECK-LABEL: @flags_leave_a_bare_root(
// CHECK-NEXT:    %a = amdgpu_lib.sqrt %x fastmath<ninf,nsz>
// CHECK-NEXT:    %b = amdgpu_lib.rsqrt %x fastmath<ninf>
// CHECK-NEXT:    %c = amdgpu_lib.half_sqrt %x fastmath<nsz>
// CHECK-NEXT:    %d = amdgpu_lib.sqrt %x fastmath<nsz>
// CHECK-NEXT:    %e = amdgpu_lib.native_rsqrt %x fastmath<ninf>
// CHECK-NEXT:    %f = amdgpu_lib.rsqrt %x fastmath<ninf>
// CHECK-NEXT:    func.return %a, %b, %c, %d, %e, %f
func.func @flags_leave_a_bare_root(%x: f32) -> (f32, f32, f32, f32, f32, f32) {
  %c0p5 = arith.constant 0.5 : f32
  %cm0p5 = arith.constant -0.5 : f32
  %c2_i32 = arith.constant 2 : i32
  %cm2_i32 = arith.constant -2 : i32
  %a = amdgpu_lib.pow %x, %c0p5 fastmath<ninf, nsz> : f32
  %b = amdgpu_lib.pow %x, %cm0p5 fastmath<ninf> : f32
  %c = amdgpu_lib.half_powr %x, %c0p5 fastmath<nsz> : f32
  %d = amdgpu_lib.rootn %x, %c2_i32 fastmath<nsz> : f32, i32
  %e = amdgpu_lib.native_powr %x, %cm0p5 fastmath<ninf> : f32
  %f = amdgpu_lib.rootn %x, %cm2_i32 fastmath<ninf> : f32, i32
  return %a, %b, %c, %d, %e, %f : f32, f32, f32, f32, f32, f32
}

// CHECK-LABEL: @without_flags_the_zero_is_put_right(
// CHECK-NEXT:    %[[A:.*]] = arith.constant 0.000000e+00
// CHECK-NEXT:    %[[B:.*]] = arith.addf %x, %[[A]]
// CHECK-NEXT:    %a = amdgpu_lib.sqrt %[[B]]
// CHECK-NEXT:    %[[C:.*]] = arith.constant 0.000000e+00
// CHECK-NEXT:    %[[D:.*]] = arith.addf %x, %[[C]]
// CHECK-NEXT:    %b = amdgpu_lib.rsqrt %[[D]]
// CHECK-NEXT:    func.return %a, %b
func.func @without_flags_the_zero_is_put_right(%x: f32) -> (f32, f32) {
  %c0p5 = arith.constant 0.5 : f32
  %cm2_i32 = arith.constant -2 : i32
  %a = amdgpu_lib.powr %x, %c0p5 : f32
  %b = amdgpu_lib.rootn %x, %cm2_i32 fastmath<nsz> : f32, i32
  return %a, %b : f32, f32
}

// CHECK-LABEL: @without_ninf_pow_chooses_at_minus_infinity(
// CHECK-NEXT:    %[[A:.*]] = arith.constant 0xff800000
// CHECK-NEXT:    %[[B:.*]] = arith.cmpf oeq, %x, %[[A]]
// CHECK-NEXT:    %[[C:.*]] = arith.constant 0x7f800000
// CHECK-NEXT:    %[[D:.*]] = arith.constant 0.000000e+00
// CHECK-NEXT:    %[[E:.*]] = arith.addf %x, %[[D]]
// CHECK-NEXT:    %[[F:.*]] = math.sqrt %[[E]]
// CHECK-NEXT:    %a = arith.select %[[B]], %[[C]], %[[F]]
// CHECK-NEXT:    %[[G:.*]] = arith.constant 0xff800000
// CHECK-NEXT:    %[[H:.*]] = arith.cmpf oeq, %x, %[[G]]
// CHECK-NEXT:    %[[I:.*]] = arith.constant 0.000000e+00
// CHECK-NEXT:    %[[J:.*]] = arith.constant 0.000000e+00
// CHECK-NEXT:    %[[K:.*]] = arith.addf %x, %[[J]]
// CHECK-NEXT:    %[[L:.*]] = amdgpu_lib.rsqrt %[[K]]
// CHECK-NEXT:    %b = arith.select %[[H]], %[[I]], %[[L]]
// CHECK-NEXT:    func.return %a, %b
func.func @without_ninf_pow_chooses_at_minus_infinity(%x: f32) -> (f32, f32) {
  %c0p5 = arith.constant 0.5 : f32
  %cm0p5 = arith.constant -0.5 : f32
  %a = math.powf %x, %c0p5 fastmath<nsz> : f32
  %b = amdgpu_lib.pow %x, %cm0p5 : f32
  return %a, %b : f32, f32
}

// CHECK-LABEL: @odd_roots_need_no_flags(
// CHECK-NEXT:    %c5_i32 = arith.constant 5
// CHECK-NEXT:    %b = amdgpu_lib.cbrt %x
// CHECK-NEXT:    %[[A:.*]] = arith.constant 1.000000e+00
// CHECK-NEXT:    %c = arith.divf %[[A]], %x
// CHECK-NEXT:    %d = amdgpu_lib.rootn %x, %c5_i32
// CHECK-NEXT:    func.return %x, %b, %c, %d
func.func @odd_roots_need_no_flags(%x: f32) -> (f32, f32, f32, f32) {
  %c1_i32 = arith.constant 1 : i32
  %c3_i32 = arith.constant 3 : i32
  %cm1_i32 = arith.constant -1 : i32
  %c5_i32 = arith.constant 5 : i32
  %a = amdgpu_lib.rootn %x, %c1_i32 : f32, i32
  %b = amdgpu_lib.rootn %x, %c3_i32 : f32, i32
  %c = amdgpu_lib.rootn %x, %cm1_i32 : f32, i32
  %d = amdgpu_lib.rootn %x, %c5_i32 : f32, i32
  return %a, %b, %c, %d : f32, f32, f32, f32
}

// CHECK-LABEL: @sqrt_is_native_only_for_one_f32_under_afn(
// CHECK-NEXT:    %a = amdgpu_lib.native_sqrt %x fastmath<afn>
// CHECK-NEXT:    %b = amdgpu_lib.native_sqrt %x fastmath<afn>
// CHECK-NEXT:    %c = amdgpu_lib.sqrt %x fastmath<nnan>
// CHECK-NEXT:    %d = amdgpu_lib.sqrt %w fastmath<afn>
// CHECK-NEXT:    %e = amdgpu_lib.sqrt %v fastmath<afn>
// CHECK-NEXT:    %f = math.sqrt %x fastmath<afn>
// CHECK-NEXT:    func.return %a, %b, %c, %d, %e, %f
func.func @sqrt_is_native_only_for_one_f32_under_afn(%x: f32, %w: f64, %v: vector<2xf32>)
    -> (f32, f32, f32, f64, vector<2xf32>, f32) {
  %a = amdgpu_lib.sqrt %x fastmath<afn> : f32
  %b = amdgpu_lib.half_sqrt %x fastmath<afn> : f32
  %c = amdgpu_lib.sqrt %x fastmath<nnan> : f32
  %d = amdgpu_lib.sqrt %w fastmath<afn> : f64
  %e = amdgpu_lib.sqrt %v fastmath<afn> : vector<2xf32>
  %f = math.sqrt %x fastmath<afn> : f32
  return %a, %b, %c, %d, %e, %f : f32, f32, f32, f64, vector<2xf32>, f32
}
