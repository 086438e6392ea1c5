// RUN: vd-opt -p 'amdgpu-lib-use-native' %s | filecheck %s

// CHECK-LABEL: @replaces_unprefixed_f32_functions(
// CHECK-NEXT:    %a = amdgpu_lib.native_sin %x fastmath<nnan>
// CHECK-NEXT:    %b = amdgpu_lib.native_powr %x, %y
// CHECK-NEXT:    %c = amdgpu_lib.native_exp %v
// CHECK-NEXT:    %d = amdgpu_lib.half_sin %x
// CHECK-NEXT:    %e = amdgpu_lib.sin %w
// CHECK-NEXT:    %f = amdgpu_lib.sin %h
// CHECK-NEXT:    %g = amdgpu_lib.tanh %x
// CHECK-NEXT:    %s = amdgpu_lib.native_sin %y fastmath<nsz>
// CHECK-NEXT:    %co = amdgpu_lib.native_cos %y fastmath<nsz>
// CHECK-NEXT:    func.return %a, %b, %c, %d, %e, %f, %g, %s, %co
func.func @replaces_unprefixed_f32_functions(%x: f32, %y: f32, %v: vector<2xf32>, %w: f64, %h: f16)
    -> (f32, f32, vector<2xf32>, f32, f64, f16, f32, f32, f32) {
  %a = amdgpu_lib.sin %x fastmath<nnan> : f32
  %b = amdgpu_lib.powr %x, %y : f32
  %c = amdgpu_lib.exp %v : vector<2xf32>
  %d = amdgpu_lib.half_sin %x : f32
  %e = amdgpu_lib.sin %w : f64
  %f = amdgpu_lib.sin %h : f16
  %g = amdgpu_lib.tanh %x : f32
  %s, %co = amdgpu_lib.sincos %y fastmath<nsz> : f32
  return %a, %b, %c, %d, %e, %f, %g, %s, %co : f32, f32, vector<2xf32>, f32, f64, f16, f32, f32, f32
}

// CHECK-LABEL: @replaces_every_listed_function(
// CHECK-NEXT:    %cos = amdgpu_lib.native_cos %x
// CHECK-NEXT:    %tan = amdgpu_lib.native_tan %x
// CHECK-NEXT:    %exp2 = amdgpu_lib.native_exp2 %x
// CHECK-NEXT:    %exp10 = amdgpu_lib.native_exp10 %x
// CHECK-NEXT:    %log = amdgpu_lib.native_log %x
// CHECK-NEXT:    %log2 = amdgpu_lib.native_log2 %x
// CHECK-NEXT:    %log10 = amdgpu_lib.native_log10 %x
// CHECK-NEXT:    %sqrt = amdgpu_lib.native_sqrt %x
// CHECK-NEXT:    %rsqrt = amdgpu_lib.native_rsqrt %x
// CHECK-NEXT:    %recip = amdgpu_lib.native_recip %x
// CHECK-NEXT:    %divide = amdgpu_lib.native_divide %x, %x
// CHECK-NEXT:    func.return %cos, %tan, %exp2, %exp10, %log, %log2, %log10, %sqrt, %rsqrt, %recip, %divide
func.func @replaces_every_listed_function(%x: f32)
    -> (f32, f32, f32, f32, f32, f32, f32, f32, f32, f32, f32) {
  %cos = amdgpu_lib.cos %x : f32
  %tan = amdgpu_lib.tan %x : f32
  %exp2 = amdgpu_lib.exp2 %x : f32
  %exp10 = amdgpu_lib.exp10 %x : f32
  %log = amdgpu_lib.log %x : f32
  %log2 = amdgpu_lib.log2 %x : f32
  %log10 = amdgpu_lib.log10 %x : f32
  %sqrt = amdgpu_lib.sqrt %x : f32
  %rsqrt = amdgpu_lib.rsqrt %x : f32
  %recip = amdgpu_lib.recip %x : f32
  %divide = amdgpu_lib.divide %x, %x : f32
  return %cos, %tan, %exp2, %exp10, %log, %log2, %log10, %sqrt, %rsqrt, %recip, %divide : f32, f32, f32, f32, f32, f32, f32, f32, f32, f32, f32
}
