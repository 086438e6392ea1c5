// RUN: vd-opt --split-input-file --verify-diagnostics --parsing-diagnostics -p vd-lower-to-llvm %s | filecheck %s
// RUN: vd-opt --split-input-file --verify-diagnostics --parsing-diagnostics -p vd-optimize %s | filecheck %s

func.func @f(%x: f32) {
  // CHECK: unsupported.mlir:6:3: builtin.unrealized_conversion_cast: does not support tensor<*xf32>; give the tensor a rank
  %t = builtin.unrealized_conversion_cast %x : f32 to tensor<*xf32>
  return
}

// -----

func.func @f(%x: f32) {
  // CHECK: unsupported.mlir:14:3: vector.broadcast: vector<[4]xf32>: scalable vectors are not supported
  %v = vector.broadcast %x : f32 to vector<[4]xf32>
  return
}

// -----

// CHECK: func.func: a C function cannot return an unranked memref; give its result a rank
func.func private @f() -> memref<*xf32>

// -----

// CHECK: func.func: {{.*}}a layout must be strided; run mlir-opt --normalize-memrefs first
func.func private @f(memref<8xf32, affine_map<(i) -> (i floordiv 2, i mod 2)>>)

// -----

func.func @f() {
  // CHECK: index.constant: unknown op; run mlir-opt --convert-index-to-llvm first
  %i = index.constant 4
  return
}
