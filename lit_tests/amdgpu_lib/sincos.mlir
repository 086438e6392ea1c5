// RUN: vd-opt -p 'amdgpu-lib-simplify{prelink=true}' %s | filecheck %s

// CHECK-LABEL: @merges_at_the_earlier_call_with_the_common_flags(
// CHECK-NEXT:    %s, %c = amdgpu_lib.sincos %x fastmath<nsz>
// CHECK-NEXT:    %other = amdgpu_lib.exp %c
// CHECK-NEXT:    func.return %c, %other, %s
func.func @merges_at_the_earlier_call_with_the_common_flags(%x: f32) -> (f32, f32, f32) {
  %c = amdgpu_lib.cos %x fastmath<nnan, nsz> : f32
  %other = amdgpu_lib.exp %c : f32
  %s = amdgpu_lib.sin %x fastmath<nsz, afn> : f32
  return %c, %other, %s : f32, f32, f32
}

// CHECK-LABEL: @merges_math_ops_and_vectors(
// CHECK-NEXT:    %s, %c = math.sincos %x
// CHECK-NEXT:    func.return %s, %c
func.func @merges_math_ops_and_vectors(%x: vector<4xf64>) -> (vector<4xf64>, vector<4xf64>) {
  %s = math.sin %x : vector<4xf64>
  %c = math.cos %x : vector<4xf64>
  return %s, %c : vector<4xf64>, vector<4xf64>
}

// CHECK-LABEL: @keeps_other_angles_prefixes_and_f16(
// CHECK-NEXT:    %a = amdgpu_lib.sin %x
// CHECK-NEXT:    %b = amdgpu_lib.cos %y
// CHECK-NEXT:    %c = amdgpu_lib.native_cos %x
// CHECK-NEXT:    %d = amdgpu_lib.sin %h
// CHECK-NEXT:    %e = amdgpu_lib.cos %h
// CHECK-NEXT:    func.return %a, %b, %c, %d, %e
func.func @keeps_other_angles_prefixes_and_f16(%x: f32, %y: f32, %h: f16)
    -> (f32, f32, f32, f16, f16) {
  %a = amdgpu_lib.sin %x : f32
  %b = amdgpu_lib.cos %y : f32
  %c = amdgpu_lib.native_cos %x : f32
  %d = amdgpu_lib.sin %h : f16
  %e = amdgpu_lib.cos %h : f16
  return %a, %b, %c, %d, %e : f32, f32, f32, f16, f16
}

// CHECK-LABEL: @merges_across_blocks(
// CHECK-NEXT:    %s, %c = amdgpu_lib.sincos %x
// CHECK-NEXT:    cf.cond_br %which, ^sine, ^cosine
// CHECK-NEXT:    ^sine:
// CHECK-NEXT:    func.return %s
// CHECK-NEXT:    ^cosine:
// CHECK-NEXT:    func.return %c
func.func @merges_across_blocks(%x: f32, %which: i1) -> f32 {
  cf.cond_br %which, ^sine, ^cosine
^sine:
  %s = amdgpu_lib.sin %x : f32
  return %s : f32
^cosine:
  %c = amdgpu_lib.cos %x : f32
  return %c : f32
}

// CHECK-LABEL: @forwards_a_loaded_angle(
// CHECK-NEXT:    %first = llvm.load %p
// CHECK-NEXT:    %s, %c = amdgpu_lib.sincos %first
// CHECK-NEXT:    %again = llvm.load %p
// CHECK-NEXT:    func.return %s, %c
func.func @forwards_a_loaded_angle(%p: !llvm.ptr) -> (f32, f32) {
  %first = llvm.load %p : !llvm.ptr -> f32
  %s = amdgpu_lib.sin %first : f32
  %again = llvm.load %p : !llvm.ptr -> f32
  %c = amdgpu_lib.cos %again : f32
  return %s, %c : f32, f32
}

// CHECK-LABEL: @forwards_a_stored_angle(
// CHECK-NEXT:    memref.store %x, %m[]
// CHECK-NEXT:    %s = amdgpu_lib.sin %x
// CHECK-NEXT:    func.return %s
func.func @forwards_a_stored_angle(%x: f32, %m: memref<f32>, %other: memref<f32>) -> f32 {
  memref.store %x, %m[] : memref<f32>
  %angle = memref.load %m[] : memref<f32>
  %s = amdgpu_lib.sin %angle : f32
  return %s : f32
}

// CHECK-LABEL: @stops_at_a_store_that_may_alias(
// CHECK-NEXT:    memref.store %x, %m[]
// CHECK-NEXT:    memref.store %x, %other[]
// CHECK-NEXT:    %angle = memref.load %m[]
// CHECK-NEXT:    %s = amdgpu_lib.sin %angle
// CHECK-NEXT:    func.return %s
func.func @stops_at_a_store_that_may_alias(%x: f32, %m: memref<f32>, %other: memref<f32>) -> f32 {
  memref.store %x, %m[] : memref<f32>
  memref.store %x, %other[] : memref<f32>
  %angle = memref.load %m[] : memref<f32>
  %s = amdgpu_lib.sin %angle : f32
  return %s : f32
}

// CHECK-LABEL: @keeps_a_volatile_load(
// CHECK-NEXT:    %first = llvm.load %p
// CHECK-NEXT:    %s = amdgpu_lib.sin %first
// CHECK-NEXT:    %again = llvm.load volatile %p
// CHECK-NEXT:    %c = amdgpu_lib.cos %again
// CHECK-NEXT:    func.return %s, %c
func.func @keeps_a_volatile_load(%p: !llvm.ptr) -> (f32, f32) {
  %first = llvm.load %p : !llvm.ptr -> f32
  %s = amdgpu_lib.sin %first : f32
  %again = llvm.load volatile %p : !llvm.ptr -> f32
  %c = amdgpu_lib.cos %again : f32
  return %s, %c : f32, f32
}
