// RUN: vd-opt --split-input-file -p vd-normalize,polly-detect,polly-schedule %s | filecheck %s

// A contraction gets register tiles, and its operands go through shared memory.
// CHECK-LABEL: func.func @contraction
// CHECK:      polly.launch threads 256 {
// CHECK-NEXT:   polly.band "gi" = {S0 = "i"} threads 16 repeat 8 {
// CHECK-NEXT:     polly.band "gi1" = {S0 = "i1"} threads 16 repeat 8 {
// CHECK-NEXT:       polly.band "ci2" = {S0 = "i2"} stage 8 {
!M = memref<4096x4096xf32>
module attributes {vd.device = "cuda"} {
  func.func @contraction(%A: !M, %B: !M, %C: !M) {
    linalg.matmul ins(%A, %B : !M, !M) outs(%C : !M)
    return
  }
}

// -----

// Adjacent threads take adjacent elements, whichever loop is innermost in the source.
// CHECK-LABEL: func.func @columns
// CHECK:      polly.band "gj" = {S0 = "j"} threads
// CHECK-NEXT:   polly.band "gi" = {S0 = "i"} {{.*}}threads
// CHECK-NEXT:     polly.run @S0
module attributes {vd.device = "cuda"} {
  func.func @columns(%A: memref<4096x4096xf32>) {
    affine.for %i = 0 to 4096 {
      affine.for %j = 0 to 4096 {
        %a = affine.load %A[%j, %i] : memref<4096x4096xf32>
        %square = arith.mulf %a, %a : f32
        affine.store %square, %A[%j, %i] : memref<4096x4096xf32>
      }
    }
    return
  }
}

// -----

// A loop that carries a dependence between threads stays on the host.
// CHECK-LABEL: func.func @steps
// CHECK:      polly.band "ct" = {S0 = "t"} {
// CHECK-NEXT:   polly.launch
module attributes {vd.device = "cuda"} {
  func.func @steps(%A: memref<101x1000001xf32>) {
    affine.for %t = 0 to 100 {
      affine.for %i = 0 to 1000000 {
        %a = affine.load %A[%t, %i] : memref<101x1000001xf32>
        %b = affine.load %A[%t, %i + 1] : memref<101x1000001xf32>
        %sum = arith.addf %a, %b : f32
        affine.store %sum, %A[%t + 1, %i] : memref<101x1000001xf32>
      }
    }
    return
  }
}

// -----

// A sum of floats keeps its order, so it has one thread's worth of parallelism.
// CHECK:       runs on the CPU: its dependences leave too few iterations that can run at once
// CHECK-LABEL: func.func @ordered_sum
// CHECK-NOT:   polly.launch
module attributes {vd.device = "cuda"} {
  func.func @ordered_sum(%A: memref<10000000xf32>, %S: memref<f32>) {
    affine.for %i = 0 to 10000000 {
      %a = affine.load %A[%i] : memref<10000000xf32>
      %s = affine.load %S[] : memref<f32>
      %sum = arith.addf %s, %a : f32
      affine.store %sum, %S[] : memref<f32>
    }
    return
  }
}

// -----

// CHECK:       S0 reduced as a tree
// CHECK-LABEL: func.func @reordered_sum
// CHECK:       polly.store %{{.*}} "[i_lane]"
// CHECK:       polly.launch
module attributes {vd.device = "cuda"} {
  func.func @reordered_sum(%A: memref<10000000xf32>, %S: memref<f32>) {
    affine.for %i = 0 to 10000000 {
      %a = affine.load %A[%i] : memref<10000000xf32>
      %s = affine.load %S[] : memref<f32>
      %sum = arith.addf %s, %a fastmath<reassoc> : f32
      affine.store %sum, %S[] : memref<f32>
    }
    return
  }
}

// -----

// CHECK:       S0 reads a copy
// CHECK-LABEL: func.func @shift_in_place
// CHECK:       polly.stmt @In(x) at [0, 0] domain "0 < x <= 9999999"
module attributes {vd.device = "cuda"} {
  func.func @shift_in_place(%A: memref<10000000xf32>) {
    affine.for %i = 0 to 9999999 {
      %a = affine.load %A[%i + 1] : memref<10000000xf32>
      affine.store %a, %A[%i] : memref<10000000xf32>
    }
    return
  }
}

// -----

// CHECK:       runs on the CPU: at most 20 of its iterations can run at once
// CHECK-LABEL: func.func @short
// CHECK-NOT:   polly.launch
module attributes {vd.device = "cuda"} {
  func.func @short(%A: memref<20xf32>, %x: f32) {
    affine.for %i = 0 to 20 {
      affine.store %x, %A[%i] : memref<20xf32>
    }
    return
  }
}

// -----

// The sums fill shared memory. In their kernel, the update would wait for each of its loads.
// CHECK:       S0 on the GPU: i by {{.*}} iterations in shared memory; S1 on the GPU:
// CHECK-LABEL: func.func @sum_then_update
!M = memref<2048x1024xf64>
module attributes {vd.device = "cuda"} {
  func.func @sum_then_update(%A: !M, %x: memref<2048xf64>, %S: memref<1024xf64>) {
    affine.for %i = 0 to 1024 {
      affine.for %k = 0 to 2048 {
        %a = affine.load %A[%k, %i] : !M
        %weight = affine.load %x[%k] : memref<2048xf64>
        %s = affine.load %S[%i] : memref<1024xf64>
        %term = arith.mulf %a, %weight : f64
        %sum = arith.addf %s, %term : f64
        affine.store %sum, %S[%i] : memref<1024xf64>
      }
      affine.for %k = 0 to 2048 {
        %a = affine.load %A[%k, %i] : !M
        %weight = affine.load %x[%k] : memref<2048xf64>
        %s = affine.load %S[%i] : memref<1024xf64>
        %term = arith.mulf %s, %weight : f64
        %rest = arith.subf %a, %term : f64
        affine.store %rest, %A[%k, %i] : !M
      }
    }
    return
  }
}
