// RUN: vd-opt -p 'vd-set-target{cpu=haswell},vd-lower-to-llvm' %s | filecheck %s

// A CPU has no device library, so its functions become our own. Other calls stay.
// CHECK-LABEL: llvm.func @apply
// CHECK-NOT:   llvm.call @_Z3expf
// CHECK:       llvm.call @vd.math.exp
// CHECK:       llvm.call @other
llvm.func @_Z3expf(f32) -> f32
llvm.func @other(f32) -> f32
llvm.func @apply(%x: f32) -> f32 {
  %y = llvm.call @_Z3expf(%x) : (f32) -> f32
  %z = llvm.call @other(%y) : (f32) -> f32
  llvm.return %z : f32
}
