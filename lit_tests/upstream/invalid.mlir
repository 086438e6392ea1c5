// RUN: vd-opt --split-input-file --verify-diagnostics %s | filecheck %s

func.func @f(%A: memref<4x4xf32>) {
  // CHECK: invalid.mlir:5:3: affine.load: memref<4x4xf32> needs 2 subscripts, got 1
  %x = affine.load %A[0] : memref<4x4xf32>
  return
}

// -----

func.func @f(%x: i32) {
  // CHECK: invalid.mlir:13:3: arith.addi: operand %z is used before it is defined
  %y = arith.addi %x, %z : i32
  %z = arith.addi %x, %y : i32
  return
}

// -----

func.func @f(%c: i1, %x: f32) {
  // CHECK: scf.if: needs an else for its results
  %y = scf.if %c -> f32 {
    scf.yield %x : f32
  }
  return
}

// -----

func.func @f(%v: vector<8xf32>) {
  // CHECK: vector.extract_strided_slice: offsets [6] and sizes [4] are out of bounds for vector<8xf32>
  %w = vector.extract_strided_slice %v {offsets = [6], sizes = [4], strides = [1]} : vector<8xf32> to vector<4xf32>
  return
}

// -----

func.func @f(%v: vector<2x4xf32>) {
  // CHECK: vector.extract: position 4 is outside 0..3
  %x = vector.extract %v[0, 4] : f32 from vector<2x4xf32>
  return
}

// -----

func.func @f(%A: memref<8xf32, strided<[2]>>, %i: index) {
  // CHECK: vector.load: the last stride of memref<8xf32, strided<[2]>> must be 1
  %v = vector.load %A[%i] : memref<8xf32, strided<[2]>>, vector<4xf32>
  return
}

// -----

func.func @f(%A: memref<8xf32>, %i: index) {
  // CHECK: memref.load: the alignment must be a power of two up to 2^32, got 12
  %x = memref.load %A[%i] {alignment = 12} : memref<8xf32>
  return
}

// -----

memref.global @table : memref<2xi8> = dense<1>
func.func @f() {
  // CHECK: k.c:7:2: memref.get_global: there is no global @table of type memref<4xi8>
  %A = memref.get_global @table : memref<4xi8> loc("table"("k.c":7:2))
  return
}
