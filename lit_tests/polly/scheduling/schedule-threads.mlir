// RUN: vd-opt -p 'vd-set-target{cpu=haswell threads=4},polly-detect,polly-schedule{floor=false}' --split-input-file %s | filecheck %s

// CHECK:       vd.remarks = {{.*}}spread over threads
// CHECK:       polly.band {{.*}} parallel {
func.func @independent(%n: index, %A: memref<?xf64>, %B: memref<?xf64>) {
  affine.for %i = 0 to %n {
    %b = affine.load %B[%i] : memref<?xf64>
    %a = arith.mulf %b, %b : f64
    affine.store %a, %A[%i] : memref<?xf64>
  }
  return
}

// -----

// CHECK-LABEL: @recurrence(
// CHECK-NOT:   parallel
func.func @recurrence(%n: index, %A: memref<?xf64>) {
  affine.for %i = 1 to %n {
    %b = affine.load %A[%i - 1] : memref<?xf64>
    %a = arith.mulf %b, %b : f64
    affine.store %a, %A[%i] : memref<?xf64>
  }
  return
}

// -----

// Each thread runs a strip of the columns over all rows.
// CHECK-LABEL: @columns(
// CHECK:       polly.band "strip" = {S0 = "j"} tile {{[0-9]+}} parallel {
// CHECK-NEXT:    polly.band {{.*}} = {S0 = "i{{.*}}"}
func.func @columns(%n: index, %m: index, %A: memref<?x?xf64>) {
  affine.for %i = 1 to %n {
    affine.for %j = 0 to %m {
      %above = affine.load %A[%i - 1, %j] : memref<?x?xf64>
      %square = arith.mulf %above, %above : f64
      affine.store %square, %A[%i, %j] : memref<?x?xf64>
    }
  }
  return
}
