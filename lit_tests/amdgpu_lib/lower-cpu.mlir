// RUN: vd-opt -t vd-llvm %s | filecheck %s

module attributes {vd.target = {triple = "x86_64-unknown-linux-gnu", cpu = "haswell", vector_bits = 256}} {
  // CHECK-LABEL: define float @equal_ops_share_one_function(
  // CHECK-COUNT-3: call float @vd.math.exp.f32(
  llvm.func @equal_ops_share_one_function(%x: f32) -> f32 {
    %0 = math.exp %x : f32
    %1 = amdgpu_lib.exp %0 : f32
    %2 = math.exp %1 fastmath<reassoc,contract> : f32
    llvm.return %2 : f32
  }

  // CHECK-LABEL: define <8 x float> @afn_selects_the_shorter_polynomial(
  // CHECK: call <8 x float> @vd.math.exp_afn.v8f32(
  llvm.func @afn_selects_the_shorter_polynomial(%x: vector<8xf32>) -> vector<8xf32> {
    %0 = math.exp %x fastmath<afn> : vector<8xf32>
    llvm.return %0 : vector<8xf32>
  }

  // CHECK-LABEL: define half @f16_is_computed_in_f32(
  // CHECK: fpext half
  // CHECK: call float @vd.math.exp.f32(
  // CHECK: fptrunc float
  llvm.func @f16_is_computed_in_f32(%x: f16) -> f16 {
    %0 = math.exp %x : f16
    llvm.return %0 : f16
  }

  // CHECK-LABEL: define <4 x double> @long_rare_path_is_outlined(
  // CHECK: call <4 x double> @vd.math.pow.v4f64(
  llvm.func @long_rare_path_is_outlined(%x: vector<4xf64>) -> vector<4xf64> {
    %0 = math.powf %x, %x : vector<4xf64>
    llvm.return %0 : vector<4xf64>
  }

  // CHECK-LABEL: define float @definition_in_module_takes_precedence(
  // CHECK: call float @_Z4tanhf(
  llvm.func @definition_in_module_takes_precedence(%x: f32) -> f32 {
    %0 = amdgpu_lib.tanh %x : f32
    llvm.return %0 : f32
  }
  llvm.func @_Z4tanhf(%x: f32) -> f32 {
    llvm.return %x : f32
  }

  // CHECK:     define internal float @vd.math.exp.f32({{.*}} alwaysinline
  // CHECK-NOT: {{reassoc|contract|afn float}}
  // CHECK:       freeze float
  // CHECK:       call i1 @llvm.expect
  // CHECK:     define internal <4 x double> @vd.math.pow.v4f64.cold({{.*}} noinline
  // CHECK:     define internal <4 x double> @vd.math.pow.v4f64({{.*}} alwaysinline
}
