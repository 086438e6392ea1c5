// RUN: vd-opt -p 'vd-set-target{cpu=haswell}' -t vd-llvm %s | filecheck %s

// A declaration resolves to a C function, and its narrow arguments are extended.
// CHECK: declare i32 @abs(i8 signext, i16 zeroext, i1 zeroext)
func.func private @abs(i8, ui16, i1) -> i32

// CHECK: define zeroext i1 @ordinary({{.*}} "target-cpu"="haswell"
// CHECK: define zeroext i1 @_mlir_ciface_ordinary(
func.func @ordinary(%x: i1) -> i1 {
  cf.assert %x, "false"
  return %x : i1
}

// CHECK: define void @memset.local()
// CHECK: define void @_mlir_ciface_memset()
func.func @memset() {
  return
}

// CHECK: define void @vd_require.local()
// CHECK: define void @_mlir_ciface_vd.require()
func.func @vd.require() {
  return
}

// A check that passes costs one branch.
// CHECK: define internal void @vd.require({{.*}} alwaysinline
// CHECK: define internal void @vd.fail({{.*}} cold noinline noreturn
