// RUN: vd-opt -p 'amdgpu-lib-simplify{prelink=true}' %s | filecheck %s

// CHECK-LABEL: @pow_becomes_powr_for_a_non_negative_base(
// CHECK-NEXT:    %c2p5 = arith.constant 2.500000e+00
// CHECK-NEXT:    %c3 = arith.constant 3.000000e+00
// CHECK-NEXT:    %c1 = arith.constant 1.000000e+00
// CHECK-NEXT:    %base = amdgpu_lib.fabs %x
// CHECK-NEXT:    %a = amdgpu_lib.powr %base, %c2p5
// CHECK-NEXT:    %b = amdgpu_lib.powr %c3, %y
// CHECK-NEXT:    %[[POWER:.*]] = amdgpu_lib.powr %base, %y
// CHECK:         %[[IS_ZERO:.*]] = arith.cmpf oeq, %y,
// CHECK:         %[[IS_ONE:.*]] = arith.cmpf oeq, %base,
// CHECK-NEXT:    %[[IS_SPECIAL:.*]] = arith.ori %[[IS_ZERO]], %[[IS_ONE]]
// CHECK:         %any_exponent = arith.select %[[IS_SPECIAL]], %{{.*}}, %[[POWER]]
// CHECK:         %base_one = arith.select
// CHECK-NEXT:    %any_sign = amdgpu_lib.pow %x, %c2p5
// CHECK-NEXT:    func.return %a, %b, %any_exponent, %base_one, %any_sign
func.func @pow_becomes_powr_for_a_non_negative_base(%x: f32, %y: f32) -> (f32, f32, f32, f32, f32) {
  %c2p5 = arith.constant 2.5 : f32
  %c3 = arith.constant 3.0 : f32
  %c1 = arith.constant 1.0 : f32
  %base = amdgpu_lib.fabs %x : f32
  %a = amdgpu_lib.pow %base, %c2p5 : f32
  %b = amdgpu_lib.pow %c3, %y : f32
  %any_exponent = amdgpu_lib.pow %base, %y : f32
  %base_one = amdgpu_lib.pow %c1, %y : f32
  %any_sign = amdgpu_lib.pow %x, %c2p5 : f32
  return %a, %b, %any_exponent, %base_one, %any_sign : f32, f32, f32, f32, f32
}

// CHECK-LABEL: @pow_becomes_pown_if_the_exponent_fits(
// CHECK-NEXT:    %c1e10 = arith.constant 1.000000e+10
// CHECK-NEXT:    %[[A:.*]] = arith.constant 100
// CHECK-NEXT:    %a = amdgpu_lib.pown %x, %[[A]]
// CHECK-NEXT:    %b = amdgpu_lib.pow %x, %c1e10
// CHECK-NEXT:    func.return %a, %b
func.func @pow_becomes_pown_if_the_exponent_fits(%x: f32) -> (f32, f32) {
  %c100 = arith.constant 100.0 : f32
  %c1e10 = arith.constant 1.0e10 : f32
  %a = amdgpu_lib.pow %x, %c100 : f32
  %b = amdgpu_lib.pow %x, %c1e10 : f32
  return %a, %b : f32, f32
}

// CHECK-LABEL: @converted_exponents_must_fit_too(
// CHECK-NEXT:    %unsigned = arith.uitofp %n
// CHECK-NEXT:    %rounded = arith.sitofp %n
// CHECK-NEXT:    %a = amdgpu_lib.pown %w, %n
// CHECK-NEXT:    %b = amdgpu_lib.pow %w, %unsigned
// CHECK-NEXT:    %[[A:.*]] = arith.constant 2.14748352e+09
// CHECK-NEXT:    %[[B:.*]] = arith.minnumf %rounded, %[[A]]
// CHECK-NEXT:    %[[C:.*]] = arith.fptosi %[[B]]
// CHECK-NEXT:    %c = amdgpu_lib.pown %x, %[[C]]
// CHECK-NEXT:    func.return %a, %b, %c
func.func @converted_exponents_must_fit_too(%x: f32, %w: f64, %n: i32) -> (f64, f64, f32) {
  %signed = arith.sitofp %n : i32 to f64
  %unsigned = arith.uitofp %n : i32 to f64
  %rounded = arith.sitofp %n : i32 to f32
  %a = amdgpu_lib.pow %w, %signed : f64
  %b = amdgpu_lib.pow %w, %unsigned : f64
  %c = amdgpu_lib.pow %x, %rounded : f32
  return %a, %b, %c : f64, f64, f32
}

// CHECK-LABEL: @rounded_exponents_are_clamped_except_in_f64(
// CHECK:         arith.cmpf uno, %floor, %floor
// CHECK:         %[[BASE:.*]] = arith.select %{{.*}}, %floor, %x
// CHECK:         arith.minnumf %floor,
// CHECK:         %[[CLAMPED:.*]] = arith.maxnumf
// CHECK-NEXT:    %[[N:.*]] = arith.fptosi %[[CLAMPED]]
// CHECK-NEXT:    %a = amdgpu_lib.pown %[[BASE]], %[[N]]
// CHECK:         %b = amdgpu_lib.pown %x, %{{.*}} fastmath<nnan>
// CHECK-NEXT:    %c = amdgpu_lib.pow %w, %wide_floor
func.func @rounded_exponents_are_clamped_except_in_f64(%x: f32, %y: f32, %w: f64)
    -> (f32, f32, f64) {
  %floor = math.floor %y : f32
  %wide_floor = math.floor %w : f64
  %a = amdgpu_lib.pow %x, %floor : f32
  %b = amdgpu_lib.pow %x, %floor fastmath<nnan> : f32
  %c = amdgpu_lib.pow %w, %wide_floor : f64
  return %a, %b, %c : f32, f32, f64
}

// CHECK-LABEL: @assumption_must_precede_the_call_and_exclude_minus_zero(
// CHECK:         %before = amdgpu_lib.pow %x, %c2p5
// CHECK:         %after = amdgpu_lib.powr %x, %c2p5
// CHECK:         %may_be_minus_zero = amdgpu_lib.pow %y, %c2p5
func.func @assumption_must_precede_the_call_and_exclude_minus_zero(%x: f32, %y: f32)
    -> (f32, f32, f32) {
  %c0 = arith.constant 0.0 : f32
  %c2p5 = arith.constant 2.5 : f32
  %before = amdgpu_lib.pow %x, %c2p5 : f32
  %is_positive = llvm.fcmp "ogt" %x, %c0 : f32
  llvm.intr.assume %is_positive : i1
  %after = amdgpu_lib.pow %x, %c2p5 : f32
  %is_not_negative = llvm.fcmp "oge" %y, %c0 : f32
  llvm.intr.assume %is_not_negative : i1
  %may_be_minus_zero = amdgpu_lib.pow %y, %c2p5 : f32
  return %before, %after, %may_be_minus_zero : f32, f32, f32
}
