// RUN: vd-opt -p 'amdgpu-lib-simplify{prelink=true}' %s | filecheck %s

// CHECK-LABEL: @a_zero_factor_needs_nnan_and_nsz(
// CHECK-NEXT:    %c0 = arith.constant 0.000000e+00
// CHECK-NEXT:    %c = amdgpu_lib.fma %c0, %x, %y fastmath<nnan>
// CHECK-NEXT:    %d = amdgpu_lib.fma %c0, %x, %y fastmath<nsz>
// CHECK-NEXT:    func.return %y, %y, %c, %d
func.func @a_zero_factor_needs_nnan_and_nsz(%x: f32, %y: f32) -> (f32, f32, f32, f32) {
  %c0 = arith.constant 0.0 : f32
  %cm0 = arith.constant -0.0 : f32
  %a = amdgpu_lib.fma %c0, %x, %y fastmath<nnan, nsz> : f32
  %b = amdgpu_lib.mad %x, %cm0, %y fastmath<nnan, nsz> : f32
  %c = amdgpu_lib.fma %c0, %x, %y fastmath<nnan> : f32
  %d = amdgpu_lib.fma %c0, %x, %y fastmath<nsz> : f32
  return %a, %b, %c, %d : f32, f32, f32, f32
}

// CHECK-LABEL: @a_factor_of_one_leaves_the_sum(
// CHECK-NEXT:    %cm1 = arith.constant -1.000000e+00
// CHECK-NEXT:    %a = arith.addf %x, %y
// CHECK-NEXT:    %b = arith.addf %x, %y
// CHECK-NEXT:    %c = amdgpu_lib.mad %cm1, %x, %y
// CHECK-NEXT:    func.return %a, %b, %c
func.func @a_factor_of_one_leaves_the_sum(%x: f32, %y: f32) -> (f32, f32, f32) {
  %c1 = arith.constant 1.0 : f32
  %cm1 = arith.constant -1.0 : f32
  %a = amdgpu_lib.fma %c1, %x, %y : f32
  %b = math.fma %x, %c1, %y : f32
  %c = amdgpu_lib.mad %cm1, %x, %y : f32
  return %a, %b, %c : f32, f32, f32
}

// CHECK-LABEL: @adding_positive_zero_needs_nsz(
// CHECK-NEXT:    %c0 = arith.constant 0.000000e+00
// CHECK-NEXT:    %a = arith.mulf %x, %y
// CHECK-NEXT:    %b = arith.mulf %x, %y fastmath<nsz>
// CHECK-NEXT:    %c = amdgpu_lib.fma %x, %y, %c0
// CHECK-NEXT:    func.return %a, %b, %c
func.func @adding_positive_zero_needs_nsz(%x: f32, %y: f32) -> (f32, f32, f32) {
  %cm0 = arith.constant -0.0 : f32
  %c0 = arith.constant 0.0 : f32
  %a = amdgpu_lib.fma %x, %y, %cm0 : f32
  %b = amdgpu_lib.mad %x, %y, %c0 fastmath<nsz> : f32
  %c = amdgpu_lib.fma %x, %y, %c0 : f32
  return %a, %b, %c : f32, f32, f32
}

// CHECK-LABEL: @the_divisor_and_its_reciprocal_must_be_normal(
// CHECK-NEXT:    %c7p3468em40 = arith.constant 7.346800e-40
// CHECK-NEXT:    %c2e38 = arith.constant 2.000000e+38
// CHECK-NEXT:    %c3 = arith.constant 3.000000e+00
// CHECK-NEXT:    %[[A:.*]] = arith.constant 2.500000e-01
// CHECK-NEXT:    %a = arith.mulf %x, %[[A]]
// CHECK-NEXT:    %b = amdgpu_lib.native_divide %x, %c7p3468em40
// CHECK-NEXT:    %c = amdgpu_lib.native_divide %x, %c2e38
// CHECK-NEXT:    %d = amdgpu_lib.divide %x, %c3
// CHECK-NEXT:    func.return %a, %b, %c, %d
func.func @the_divisor_and_its_reciprocal_must_be_normal(%x: f32) -> (f32, f32, f32, f32) {
  %c4 = arith.constant 4.0 : f32
  %c7p3468em40 = arith.constant 7.3468e-40 : f32
  %c2e38 = arith.constant 2.0e38 : f32
  %c3 = arith.constant 3.0 : f32
  %a = amdgpu_lib.half_divide %x, %c4 : f32
  %b = amdgpu_lib.native_divide %x, %c7p3468em40 : f32
  %c = amdgpu_lib.native_divide %x, %c2e38 : f32
  %d = amdgpu_lib.divide %x, %c3 : f32
  return %a, %b, %c, %d : f32, f32, f32, f32
}
