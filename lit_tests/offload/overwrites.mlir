// RUN: vd-opt -p 'vd-normalize,polly-detect,polly-schedule{floor=false},polly-codegen' %s | filecheck %s

module attributes {vd.device = "cuda"} {
  // CHECK-LABEL: @written_before_it_is_read
  // CHECK:         %[[SIZE:.*]] = memref.dim %B
  // CHECK:         scf.if
  // CHECK-NEXT:      %[[POISON:.*]] = llvm.mlir.poison
  // CHECK-NEXT:      gpu.memset %B, %[[POISON]] {vd.discard}
  // CHECK-NOT:     gpu.memset
  // CHECK:         gpu.launch
  func.func @written_before_it_is_read(%A: memref<?x8xf32>, %B: memref<?xf32>, %n: index) {
    %zero = arith.constant 0.0 : f32
    affine.for %i = 0 to %n {
      affine.store %zero, %B[%i] : memref<?xf32>
      affine.for %k = 0 to 8 {
        %a = affine.load %A[%i, %k] : memref<?x8xf32>
        %b = affine.load %B[%i] : memref<?xf32>
        %sum = arith.addf %a, %b : f32
        affine.store %sum, %B[%i] : memref<?xf32>
      }
    }
    return
  }

  // A is read first, B keeps its last element, C every other one, and D depends on a condition.
  // CHECK-LABEL: @old_elements_matter
  // CHECK-NOT:     gpu.memset
  // CHECK:         gpu.launch
  func.func @old_elements_matter(
      %A: memref<4096xf32>, %B: memref<4097xf32>, %C: memref<8191xf32>, %D: memref<4096xf32>) {
    affine.for %i = 0 to 4096 {
      %a = affine.load %A[%i] : memref<4096xf32>
      %b = arith.mulf %a, %a : f32
      affine.store %b, %A[%i] : memref<4096xf32>
      affine.store %b, %B[%i] : memref<4097xf32>
      affine.store %b, %C[2 * %i] : memref<8191xf32>
      %is_larger = arith.cmpf ogt, %b, %a : f32
      scf.if %is_larger {
        affine.store %b, %D[%i] : memref<4096xf32>
      }
    }
    return
  }
}
