// RUN: vd-opt -p 'amdgpu-lib-simplify' %s | filecheck %s

func.func private @_Z4sqrtf(%x: f32) -> f32 {
  return %x : f32
}

func.func private @_Z4cbrtf(f32) -> f32

// CHECK-LABEL: @calls_only_functions_that_have_a_body(
// CHECK-NEXT:    %c2_i32 = arith.constant 2
// CHECK-NEXT:    %c0p5 = arith.constant 5.000000e-01
// CHECK-NEXT:    %c3_i32 = arith.constant 3
// CHECK-NEXT:    %linked = amdgpu_lib.sqrt %x fastmath<nsz>
// CHECK-NEXT:    %other_type = amdgpu_lib.rootn %w, %c2_i32 fastmath<nsz>
// CHECK-NEXT:    %other_form = amdgpu_lib.half_powr %x, %c0p5 fastmath<nsz>
// CHECK-NEXT:    %declared = amdgpu_lib.rootn %x, %c3_i32
// CHECK-NEXT:    %s = amdgpu_lib.sin %x
// CHECK-NEXT:    %c = amdgpu_lib.cos %x
// CHECK-NEXT:    func.return %linked, %other_type, %other_form, %declared, %s, %c
func.func @calls_only_functions_that_have_a_body(%x: f32, %w: f64)
    -> (f32, f64, f32, f32, f32, f32) {
  %c2_i32 = arith.constant 2 : i32
  %c0p5 = arith.constant 0.5 : f32
  %c3_i32 = arith.constant 3 : i32
  %linked = amdgpu_lib.rootn %x, %c2_i32 fastmath<nsz> : f32, i32
  %other_type = amdgpu_lib.rootn %w, %c2_i32 fastmath<nsz> : f64, i32
  %other_form = amdgpu_lib.half_powr %x, %c0p5 fastmath<nsz> : f32
  %declared = amdgpu_lib.rootn %x, %c3_i32 : f32, i32
  %s = amdgpu_lib.sin %x : f32
  %c = amdgpu_lib.cos %x : f32
  return %linked, %other_type, %other_form, %declared, %s, %c : f32, f64, f32, f32, f32, f32
}

// CHECK-LABEL: @arithmetic_and_math_need_no_library(
// CHECK-NEXT:    %a = arith.mulf %x, %x
// CHECK-NEXT:    %b = math.rsqrt %x fastmath<ninf>
// CHECK-NEXT:    func.return %a, %b
func.func @arithmetic_and_math_need_no_library(%x: f32) -> (f32, f32) {
  %c2_i32 = arith.constant 2 : i32
  %cm0p5 = arith.constant -0.5 : f32
  %a = amdgpu_lib.pown %x, %c2_i32 : f32, i32
  %b = math.powf %x, %cm0p5 fastmath<ninf> : f32
  return %a, %b : f32, f32
}

// CHECK-LABEL: @gfx90a_has_64(
// CHECK-NEXT:    %size = arith.constant 64
// CHECK-NEXT:    llvm.return %size
llvm.func @gfx90a_has_64() -> i32 attributes {target_cpu = "gfx90a"} {
  %size = amdgpu_lib.wavefront_size
  llvm.return %size : i32
}

// CHECK-LABEL: @gfx1030_has_32(
// CHECK-NEXT:    %size = arith.constant 32
// CHECK-NEXT:    llvm.return %size
llvm.func @gfx1030_has_32() -> i32 attributes {target_cpu = "gfx1030"} {
  %size = amdgpu_lib.wavefront_size
  llvm.return %size : i32
}

// CHECK-LABEL: @a_feature_overrides(
// CHECK-NEXT:    %size = arith.constant 64
// CHECK-NEXT:    llvm.return %size
llvm.func @a_feature_overrides() -> i32 attributes {target_cpu = "gfx1030",
    target_features = #llvm.target_features<["+wavefrontsize64"]>} {
  %size = amdgpu_lib.wavefront_size
  llvm.return %size : i32
}

// CHECK-LABEL: @unknown_without_a_processor(
// CHECK-NEXT:    %size = amdgpu_lib.wavefront_size
// CHECK-NEXT:    llvm.return %size
llvm.func @unknown_without_a_processor() -> i32 {
  %size = amdgpu_lib.wavefront_size
  llvm.return %size : i32
}
