// RUN: xdsl-opt --split-input-file --verify-diagnostics %s | filecheck %s
// RUN: echo | not vd-opt -p 'amdgpu-lib-use-native{names=tanh}' 2>&1 | filecheck %s --check-prefix=NAME

// NAME: tanh has no native form; choose from cos, divide,

// CHECK: takes f32, got f64
func.func @prefixed_forms_are_for_f32(%x: f64) {
  %0 = amdgpu_lib.native_sin %x : f64
  return
}

// -----

// CHECK: needs an operand of type vector<2xi32>, got i32
func.func @each_lane_has_an_exponent(%x: vector<2xf32>, %n: i32) {
  %0 = amdgpu_lib.pown %x, %n : vector<2xf32>, i32
  return
}

// -----

// CHECK: the size must be a power of two up to 128, got 256
func.func @packets_have_few_sizes(%p: !llvm.ptr) {
  %0 = amdgpu_lib.read_pipe %p, %p size 256 : !llvm.ptr, !llvm.ptr
  return
}
