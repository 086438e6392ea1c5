// RUN: vd-opt -p 'vd-set-target{cpu=gfx90a}' -t vd-llvm %s | filecheck %s
// RUN: vd-opt -p 'vd-set-target{cpu=gfx1100}' -t vd-asm %s | filecheck %s --check-prefix=ASM

// CHECK-LABEL: define float @exact_functions_are_intrinsics(
// CHECK-NEXT: b0:
// CHECK-NEXT: call float @llvm.sqrt(
// CHECK-NEXT: call float @llvm.fma(
// CHECK-NEXT: call float @llvm.fmuladd(
// CHECK-NEXT: call float @llvm.minnum(
// CHECK-NEXT: call float @llvm.maxnum(
// CHECK-NEXT: call float @llvm.round(
// CHECK-NEXT: call float @llvm.fabs(
// CHECK-NEXT: call float @llvm.copysign(
// CHECK-NEXT: call float @llvm.floor(
// CHECK-NEXT: call float @llvm.ceil(
// CHECK-NEXT: call float @llvm.trunc(
// CHECK-NEXT: call float @llvm.roundeven(
// CHECK-NEXT: call float @llvm.ldexp(
llvm.func @exact_functions_are_intrinsics(%x: f32, %n: i32) -> f32 {
  %0 = amdgpu_lib.sqrt %x : f32
  %1 = amdgpu_lib.fma %0, %x, %x : f32
  %2 = amdgpu_lib.mad %1, %x, %x : f32
  %3 = amdgpu_lib.fmin %2, %x : f32
  %4 = amdgpu_lib.fmax %3, %x : f32
  %5 = amdgpu_lib.round %4 : f32
  %6 = amdgpu_lib.fabs %5 : f32
  %7 = amdgpu_lib.copysign %6, %x : f32
  %8 = amdgpu_lib.floor %7 : f32
  %9 = amdgpu_lib.ceil %8 : f32
  %10 = amdgpu_lib.trunc %9 : f32
  %11 = amdgpu_lib.rint %10 : f32
  %12 = amdgpu_lib.ldexp %11, %n : f32, i32
  llvm.return %12 : f32
}

// CHECK-LABEL: define double @exp_and_log_are_intrinsics_under_any_flag(
// CHECK:      call nsz float @llvm.exp(
// CHECK-NEXT: call nnan float @llvm.log10(
// CHECK-NEXT: call float @_Z3expf(
// CHECK-NEXT: call nsz float @_Z5exp10f(
// CHECK:      call nsz double @_Z3expd(
llvm.func @exp_and_log_are_intrinsics_under_any_flag(%x: f32) -> f64 {
  %0 = amdgpu_lib.exp %x fastmath<nsz> : f32
  %1 = amdgpu_lib.log10 %0 fastmath<nnan> : f32
  %2 = math.exp %1 : f32
  %3 = amdgpu_lib.exp10 %2 fastmath<nsz> : f32
  %4 = llvm.fpext %3 : f32 to f64
  %5 = amdgpu_lib.exp %4 fastmath<nsz> : f64
  llvm.return %5 : f64
}

// CHECK-LABEL: define double @rsqrt_is_an_instruction_except_in_f64(
// CHECK:      call half @llvm.amdgcn.rsq(
// CHECK:      %[[IS_TINY:.*]] = fcmp olt float %[[X:.*]], 0x3810000000000000
// CHECK-NEXT: %[[SCALED:.*]] = fmul float %[[X]], 0x4170000000000000
// CHECK-NEXT: %[[OPERAND:.*]] = select i1 %[[IS_TINY]], float %[[SCALED]], float %[[X]]
// CHECK-NEXT: %[[ROOT:.*]] = call float @llvm.amdgcn.rsq(float %[[OPERAND]])
// CHECK-NEXT: %[[UNSCALED:.*]] = fmul float %[[ROOT]], 0x40B0000000000000
// CHECK-NEXT: select i1 %[[IS_TINY]], float %[[UNSCALED]], float %[[ROOT]]
// CHECK:      call double @_Z5rsqrtd(
// ASM-LABEL: rsqrt_is_an_instruction_except_in_f64:
// ASM:       v_rsq_f16
// ASM:       v_rsq_f32
llvm.func @rsqrt_is_an_instruction_except_in_f64(%x: f16) -> f64 {
  %0 = amdgpu_lib.rsqrt %x : f16
  %1 = llvm.fpext %0 : f16 to f32
  %2 = amdgpu_lib.rsqrt %1 : f32
  %3 = llvm.fpext %2 : f32 to f64
  %4 = amdgpu_lib.rsqrt %3 : f64
  llvm.return %4 : f64
}

// CHECK-LABEL: define <2 x float> @rsqrt_is_not_scaled_where_subnormals_flush(
// CHECK-NOT:     fmul
// CHECK-COUNT-2: call float @llvm.amdgcn.rsq(
// CHECK-NOT:     fmul
// CHECK:         ret
llvm.func @rsqrt_is_not_scaled_where_subnormals_flush(%x: vector<2xf32>) -> vector<2xf32>
    attributes {denormal_fp_math_f32 = "preserve-sign,preserve-sign"} {
  %0 = math.rsqrt %x : vector<2xf32>
  llvm.return %0 : vector<2xf32>
}

// ASM-LABEL: native_functions_are_instructions:
// ASM:       v_sin_f32
// ASM:       v_rsq_f32
// ASM:       v_log_f32
// ASM:       v_exp_f32
// ASM-NOT:   v_div_scale_f32
// ASM:       v_rcp_f32
// ASM-NOT:   s_swappc
// ASM:       s_setpc
llvm.func @native_functions_are_instructions(%x: f32) -> f32 {
  %0 = amdgpu_lib.native_sin %x : f32
  %1 = amdgpu_lib.native_rsqrt %0 : f32
  %2 = amdgpu_lib.native_powr %1, %x : f32
  %3 = amdgpu_lib.native_divide %x, %2 : f32
  llvm.return %3 : f32
}

// CHECK-LABEL: define <4 x float> @the_cosine_goes_through_a_private_slot(
// CHECK-NEXT: b0:
// CHECK-NEXT:   %[[SLOT:.*]] = alloca <4 x float>, i32 1, addrspace(5)
// CHECK:      b1:
// CHECK-NEXT:   call <4 x float> @_Z6sincosDv4_fPU3AS5S_({{.*}}, ptr addrspace(5) %[[SLOT]])
// CHECK-NEXT:   load <4 x float>, ptr addrspace(5) %[[SLOT]]
llvm.func @the_cosine_goes_through_a_private_slot(%x: vector<4xf32>) -> vector<4xf32> {
  llvm.br ^next
^next:
  %s, %c = amdgpu_lib.sincos %x : vector<4xf32>
  llvm.return %c : vector<4xf32>
}

llvm.func internal fastcc @_Z4cbrtf(%x: f32) -> f32 {
  llvm.return %x : f32
}

// CHECK-LABEL: define float @a_linked_function_keeps_its_convention(
// CHECK: call fastcc float @_Z4cbrtf(
llvm.func @a_linked_function_keeps_its_convention(%x: f32) -> f32 {
  %0 = amdgpu_lib.cbrt %x : f32
  llvm.return %0 : f32
}

// CHECK-LABEL: define i32 @the_back_end_knows_the_wavefront_size(
// CHECK: call i32 @llvm.amdgcn.wavefrontsize()
// ASM-LABEL: the_back_end_knows_the_wavefront_size:
// ASM:       v_mov_b32_e32 v0, 32
llvm.func @the_back_end_knows_the_wavefront_size() -> i32 {
  %0 = amdgpu_lib.wavefront_size
  llvm.return %0 : i32
}
