// RUN: vd-opt --split-input-file -p 'vd-set-target{cpu=znver3 threads=1},vd-normalize,polly-detect,polly-schedule{floor=false}' %s | filecheck %s
// RUN: vd-opt --split-input-file -p 'vd-set-target{cpu=znver3 threads=1},vd-normalize,polly-detect,polly-schedule,polly-codegen' %s | filecheck %s --check-prefix=CODE

// CHECK:      S1 packed at compile time, jammed {{\w+}} by 6, vectorised {{\w+}} by 16, with S0 S2 in its tile
// CHECK:      @constant_weights
// CHECK:      polly.array "[2, 48, 16]"
// CODE:       memref.global "private" constant @panel0 : memref<2x48x16xf32>
// CODE:       @constant_weights
// CODE-NOT:   polly.copy @P
// CODE:       return
memref.global "private" constant @weights : memref<48x32xf32> = dense<1.0>
func.func @constant_weights(%A: memref<36x48xf32>, %C: memref<36x32xf32>) {
  %zero = arith.constant 0.0 : f32
  %W = memref.get_global @weights : memref<48x32xf32>
  linalg.fill ins(%zero : f32) outs(%C : memref<36x32xf32>)
  linalg.matmul ins(%A, %W : memref<36x48xf32>, memref<48x32xf32>) outs(%C : memref<36x32xf32>)
  linalg.square ins(%C : memref<36x32xf32>) outs(%C : memref<36x32xf32>)
  return
}

// -----

// CHECK:      S0 packed, jammed
// CHECK:      @mutable_weights
// CODE-NOT:   @panel0
// CODE:       @mutable_weights
// CODE:       polly.copy @P
memref.global @weights : memref<48x32xf32> = dense<1.0>
func.func @mutable_weights(%A: memref<36x48xf32>, %C: memref<36x32xf32>) {
  %W = memref.get_global @weights : memref<48x32xf32>
  linalg.matmul ins(%A, %W : memref<36x48xf32>, memref<48x32xf32>) outs(%C : memref<36x32xf32>)
  return
}

// -----

// CHECK-LABEL: @strips_of_rows
// CHECK:       } schedule {
// CHECK-NEXT:    polly.band {{.*}} = {S0 = "i", S1 = "i"} tile
// CHECK-NEXT:      polly.band {{.*}} = {S0 = "i"} {
func.func @strips_of_rows(%A: memref<900x512xf32>, %M: memref<900xf32>) {
  affine.for %i = 0 to 900 {
    affine.for %j = 0 to 512 {
      %a = affine.load %A[%i, %j] : memref<900x512xf32>
      %m = affine.load %M[%i] : memref<900xf32>
      %max = arith.maximumf %a, %m : f32
      affine.store %max, %M[%i] : memref<900xf32>
    }
  }
  affine.for %i = 0 to 900 {
    affine.for %j = 0 to 512 {
      %a = affine.load %A[%i, %j] : memref<900x512xf32>
      %m = affine.load %M[%i] : memref<900xf32>
      %shifted = arith.subf %a, %m : f32
      affine.store %shifted, %A[%i, %j] : memref<900x512xf32>
    }
  }
  return
}
