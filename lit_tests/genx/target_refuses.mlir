// RUN: not vd-opt -t genx-llvm %s 2>&1 | filecheck %s

// CHECK: target_refuses.mlir:4:{{.*}} a kernel is public, has a body and returns nothing
func.func @kernel(%x: i32) -> i32 attributes {genx.kernel} {
  return %x : i32
}
