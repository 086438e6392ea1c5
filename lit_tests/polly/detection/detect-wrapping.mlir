// RUN: vd-opt -p polly-detect --split-input-file %s | filecheck %s

// The limit on %n keeps a small multiple of the counter from wrapping.
// CHECK-LABEL: @small_factor
// CHECK:       polly.scop(n = %n) {
// CHECK:       polly.store %s, %A "[3*i]"
func.func @small_factor(%n: index, %s: f32, %A: memref<?xf32>) {
  affine.for %i = 0 to %n {
    affine.store %s, %A[%i * 3] : memref<?xf32>
  }
  return
}

// -----

// CHECK-LABEL: @large_factor
// CHECK:       polly.scop(n = %n) assume "n <= 67108864"
func.func @large_factor(%n: index, %s: f32, %A: memref<?x1xf32>) {
  affine.for %i = 0 to %n {
    affine.store %s, %A[%i * 1073741824, 0] : memref<?x1xf32>
  }
  return
}

// -----

// A value that may wrap is computed by its own ops, and needs no assumption.
// CHECK-LABEL: @hash
// CHECK:       polly.scop(n = %n) {
// CHECK:       %[[PRODUCT:.*]] = arith.muli
// CHECK-NEXT:  arith.shrsi %[[PRODUCT]]
// CHECK:       schedule
func.func @hash(%n: index, %A: memref<?xindex>) {
  %factor = arith.constant 2654435761 : index
  %shift = arith.constant 16 : index
  affine.for %i = 0 to %n {
    %product = arith.muli %i, %factor : index
    %hash = arith.shrsi %product, %shift : index
    affine.store %hash, %A[%i] : memref<?xindex>
  }
  return
}

// -----

// The guard holds unless %a + 1 wraps, so %a stays a parameter, for its limit to be tested.
// CHECK-LABEL: @overflow_guard
// CHECK:       polly.scop(a = %a) {
// CHECK-NEXT:  polly.stmt @S0(i) at [0, 0] domain "0 <= i <= 99"
func.func @overflow_guard(%a: index, %s: f32, %A: memref<100xf32>) {
  %one = arith.constant 1 : index
  affine.for %i = 0 to 100 {
    %next = arith.addi %a, %one : index
    %rises = arith.cmpi sgt, %next, %a : index
    scf.if %rises {
      affine.store %s, %A[%i] : memref<100xf32>
    }
  }
  return
}
