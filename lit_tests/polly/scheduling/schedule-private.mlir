// RUN: vd-opt -p 'vd-set-target{cpu=haswell},polly-detect,polly-schedule{floor=false}' %s | filecheck %s

// Each iteration's copy of a short array is a column, so that lanes along %i are contiguous.
// CHECK-LABEL: @short_rows(
// CHECK:       polly.array "[20, 500]"
func.func @short_rows(%A: memref<500x20xf32>, %W: memref<20xf32>, %B: memref<500xf32>) {
  %T = memref.alloca() : memref<20xf32>
  affine.for %i = 0 to 500 {
    affine.for %k = 0 to 20 {
      %x = affine.load %B[%i] : memref<500xf32>
      %w = affine.load %W[%k] : memref<20xf32>
      %t = arith.divf %x, %w : f32
      affine.store %t, %T[%k] : memref<20xf32>
    }
    affine.for %k = 0 to 20 {
      %b = affine.load %B[%i] : memref<500xf32>
      %t = affine.load %T[19 - %k] : memref<20xf32>
      %next = arith.subf %t, %b : f32
      affine.store %next, %B[%i] : memref<500xf32>
    }
  }
  return
}

// CHECK-LABEL: @long_rows(
// CHECK:       polly.array "[500, 40]"
func.func @long_rows(%A: memref<500x40xf32>, %W: memref<40xf32>, %B: memref<500xf32>) {
  %T = memref.alloca() : memref<40xf32>
  affine.for %i = 0 to 500 {
    affine.for %k = 0 to 40 {
      %x = affine.load %B[%i] : memref<500xf32>
      %w = affine.load %W[%k] : memref<40xf32>
      %t = arith.divf %x, %w : f32
      affine.store %t, %T[%k] : memref<40xf32>
    }
    affine.for %k = 0 to 40 {
      %b = affine.load %B[%i] : memref<500xf32>
      %t = affine.load %T[39 - %k] : memref<40xf32>
      %next = arith.subf %t, %b : f32
      affine.store %next, %B[%i] : memref<500xf32>
    }
  }
  return
}

// %A has the same two axes, and the copies keep its order.
// CHECK-LABEL: @rows_of_another_array(
// CHECK:       polly.array "[500, 20]"
func.func @rows_of_another_array(%A: memref<500x20xf32>, %W: memref<20xf32>, %B: memref<500xf32>) {
  %T = memref.alloca() : memref<20xf32>
  affine.for %i = 0 to 500 {
    affine.for %k = 0 to 20 {
      %x = affine.load %A[%i, %k] : memref<500x20xf32>
      %w = affine.load %W[%k] : memref<20xf32>
      %t = arith.divf %x, %w : f32
      affine.store %t, %T[%k] : memref<20xf32>
    }
    affine.for %k = 0 to 20 {
      %b = affine.load %B[%i] : memref<500xf32>
      %t = affine.load %T[19 - %k] : memref<20xf32>
      %next = arith.subf %t, %b : f32
      affine.store %next, %B[%i] : memref<500xf32>
    }
  }
  return
}
