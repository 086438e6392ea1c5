// RUN: vd-opt -p amdgpu-lib-raise %s | filecheck %s

// CHECK-NOT: @_Z3powDv4_fS_
func.func private @_Z3powDv4_fS_(vector<4xf32>, vector<4xf32>) -> vector<4xf32>
func.func private @_Z4pownDv4_fDv4_i(vector<4xf32>, vector<4xi32>) -> vector<4xf32>
func.func private @_Z4fminDv4_ff(vector<4xf32>, f32) -> vector<4xf32>

// CHECK-LABEL: @reads_mangled_vectors
// CHECK-NEXT:    %a = amdgpu_lib.pow %v, %v fastmath<afn> : vector<4xf32>
// CHECK-NEXT:    %b = amdgpu_lib.pown %a, %n : vector<4xf32>, vector<4xi32>
// CHECK-NEXT:    %[[SPLAT:.*]] = vector.broadcast %x
// CHECK-NEXT:    %c = amdgpu_lib.fmin %b, %[[SPLAT]] : vector<4xf32>
func.func @reads_mangled_vectors(%v: vector<4xf32>, %n: vector<4xi32>, %x: f32) -> vector<4xf32> {
  %a = func.call @_Z3powDv4_fS_(%v, %v) {fastmath = #arith.fastmath<afn>}
      : (vector<4xf32>, vector<4xf32>) -> vector<4xf32>
  %b = func.call @_Z4pownDv4_fDv4_i(%a, %n) : (vector<4xf32>, vector<4xi32>) -> vector<4xf32>
  %c = func.call @_Z4fminDv4_ff(%b, %x) : (vector<4xf32>, f32) -> vector<4xf32>
  return %c : vector<4xf32>
}

llvm.func @_Z10native_sinf(f32) -> f32
llvm.func @_Z11half_divideff(f32, f32) -> f32
llvm.func @__ocml_erf_f32(f32) -> f32
llvm.func @_Z3sinDh(f16) -> f16

// CHECK-LABEL: @reads_prefixes_and_rocm_names
// CHECK-NEXT:    amdgpu_lib.native_sin %x fastmath<nnan> : f32
// CHECK-NEXT:    amdgpu_lib.half_divide
// CHECK-NEXT:    amdgpu_lib.erf
// CHECK:         amdgpu_lib.sin {{.*}} : f16
llvm.func @reads_prefixes_and_rocm_names(%x: f32) -> f16 {
  %0 = llvm.call @_Z10native_sinf(%x) {fastmathFlags = #llvm.fastmath<nnan>} : (f32) -> f32
  %1 = llvm.call @_Z11half_divideff(%0, %x) : (f32, f32) -> f32
  %2 = llvm.call @__ocml_erf_f32(%1) : (f32) -> f32
  %3 = llvm.fptrunc %2 : f32 to f16
  %4 = llvm.call @_Z3sinDh(%3) : (f16) -> f16
  llvm.return %4 : f16
}

llvm.func @_Z6sincosfPf(f32, !llvm.ptr) -> f32
llvm.func @_Z6sincosfPU3AS0f(f32, !llvm.ptr) -> f32

// CHECK-LABEL: @stores_the_cosine_under_either_name
// CHECK-NEXT:    %first, %[[COSINE:.*]] = amdgpu_lib.sincos
// CHECK-NEXT:    llvm.store %[[COSINE]], %p
// CHECK-NEXT:    amdgpu_lib.sincos %first
llvm.func @stores_the_cosine_under_either_name(%angle: f32, %p: !llvm.ptr) -> f32 {
  %first = llvm.call @_Z6sincosfPf(%angle, %p) : (f32, !llvm.ptr) -> f32
  %second = llvm.call @_Z6sincosfPU3AS0f(%first, %p) : (f32, !llvm.ptr) -> f32
  llvm.return %second : f32
}

llvm.func @_Z3cosd(f32) -> f32
llvm.func @_Z3tanff(f32, f32) -> f32
llvm.func @_Z3expf(f32) -> f32 attributes {passthrough = ["nobuiltin"]}

// CHECK-LABEL: @leaves_wrong_signatures_and_nobuiltin
// CHECK-NEXT:    llvm.call @_Z3cosd
// CHECK-NEXT:    llvm.call @_Z3tanff
// CHECK-NEXT:    llvm.call @_Z3expf
llvm.func @leaves_wrong_signatures_and_nobuiltin(%x: f32) -> f32 {
  %0 = llvm.call @_Z3cosd(%x) : (f32) -> f32
  %1 = llvm.call @_Z3tanff(%0, %0) : (f32, f32) -> f32
  %2 = llvm.call @_Z3expf(%1) : (f32) -> f32
  llvm.return %2 : f32
}

// CHECK-LABEL: @leaves_a_call_marked_nobuiltin
// CHECK-NEXT:    llvm.call @__ocml_erf_f32
llvm.func @leaves_a_call_marked_nobuiltin(%x: f32) -> f32 {
  %0 = llvm.call @__ocml_erf_f32(%x) {nobuiltin} : (f32) -> f32
  llvm.return %0 : f32
}

// CHECK-LABEL: @leaves_strict_functions
// CHECK-NEXT:    llvm.call @__ocml_erf_f32
llvm.func @leaves_strict_functions(%x: f32) -> f32 attributes {passthrough = ["strictfp"]} {
  %0 = llvm.call @__ocml_erf_f32(%x) : (f32) -> f32
  llvm.return %0 : f32
}

// CHECK-LABEL: @raises_relaxed_calls_in_strict_functions
// CHECK-NEXT:    amdgpu_lib.erf %x fastmath<nnan,ninf,afn>
llvm.func @raises_relaxed_calls_in_strict_functions(%x: f32) -> f32
    attributes {passthrough = ["strictfp"]} {
  %0 = llvm.call @__ocml_erf_f32(%x) {fastmathFlags = #llvm.fastmath<afn, nnan, ninf>} : (f32) -> f32
  llvm.return %0 : f32
}

// If raised, the inner call would be lowered to a call of the enclosing function.
// CHECK-LABEL: llvm.func @_Z3erff
// CHECK-NEXT:    llvm.call @__ocml_erf_f32
llvm.func @_Z3erff(%x: f32) -> f32 {
  %0 = llvm.call @__ocml_erf_f32(%x) : (f32) -> f32
  llvm.return %0 : f32
}

// CHECK-LABEL: @reads_linked_functions_and_the_wavefront_size
// CHECK-NEXT:    amdgpu_lib.wavefront_size
// CHECK:         amdgpu_lib.erf
llvm.func @reads_linked_functions_and_the_wavefront_size() -> f32 {
  %0 = llvm.call_intrinsic "llvm.amdgcn.wavefrontsize"() : () -> i32
  %1 = llvm.sitofp %0 : i32 to f32
  %2 = llvm.call @_Z3erff(%1) : (f32) -> f32
  llvm.return %2 : f32
}

// CHECK-LABEL: @leaves_indirect_calls
// CHECK-NEXT:    llvm.call %callee(%x)
llvm.func @leaves_indirect_calls(%callee: !llvm.ptr, %x: f32) -> f32 {
  %0 = llvm.call %callee(%x) : !llvm.ptr, (f32) -> f32
  llvm.return %0 : f32
}
