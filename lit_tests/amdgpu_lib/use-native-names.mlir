// RUN: vd-opt -p 'amdgpu-lib-use-native{names=sin,sincos}' %s | filecheck %s

// CHECK-LABEL: @replaces_only_what_is_named(
// CHECK-NEXT:    %a = amdgpu_lib.native_sin %x
// CHECK-NEXT:    %b = amdgpu_lib.cos %x
// CHECK-NEXT:    %s, %c = amdgpu_lib.sincos %x
// CHECK-NEXT:    func.return %a, %b, %s, %c
func.func @replaces_only_what_is_named(%x: f32) -> (f32, f32, f32, f32) {
  %a = amdgpu_lib.sin %x : f32
  %b = amdgpu_lib.cos %x : f32
  %s, %c = amdgpu_lib.sincos %x : f32
  return %a, %b, %s, %c : f32, f32, f32, f32
}
