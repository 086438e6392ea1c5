// RUN: vd-opt -p 'vd-set-target{cpu=znver3 threads=1},polly-detect,polly-schedule' %s | filecheck %s
// RUN: vd-opt -p 'vd-set-target{cpu=znver3 threads=1},polly-detect,polly-schedule{floor=false}' %s | filecheck %s --check-prefix=ALWAYS
// RUN: vd-opt -p 'vd-set-target{cpu=znver3 threads=4},polly-detect,polly-schedule' %s | filecheck %s --check-prefix=THREADS

// ALWAYS-NOT: when "false"

// LLVM vectorises this loop too, and memory bounds both forms. Only threads can gain.
// CHECK:      left to LLVM: its loops take about {{.*}} cycles, and the best schedule
// CHECK-LABEL: @stream
// CHECK:         polly.scop{{.*}} when "false"
// THREADS-LABEL: @stream
// THREADS-NOT:     when "false"
// THREADS:         parallel
func.func @stream(%A: memref<8000000xf32>, %B: memref<8000000xf32>) {
  affine.for %i = 0 to 8000000 {
    %a = affine.load %A[%i] : memref<8000000xf32>
    %square = arith.mulf %a, %a : f32
    affine.store %square, %B[%i] : memref<8000000xf32>
  }
  return
}

// Nobody can vectorise this recurrence.
// CHECK-LABEL: @recurrence
// CHECK:         polly.scop{{.*}} when "false"
// THREADS-LABEL: @recurrence
// THREADS:         polly.scop{{.*}} when "false"
func.func @recurrence(%A: memref<4096xf32>) {
  affine.for %i = 1 to 4096 {
    %previous = affine.load %A[%i - 1] : memref<4096xf32>
    %a = affine.load %A[%i] : memref<4096xf32>
    %product = arith.mulf %previous, %a : f32
    affine.store %product, %A[%i] : memref<4096xf32>
  }
  return
}

// LLVM keeps the order of a float sum, and never vectorises the loop around it.
// CHECK-LABEL: @float_row_sums
// CHECK-NOT:     when "false"
// CHECK:         vector
func.func @float_row_sums(%A: memref<100x1000xf32>, %S: memref<100xf32>) {
  affine.for %i = 0 to 100 {
    affine.for %j = 0 to 1000 {
      %a = affine.load %A[%i, %j] : memref<100x1000xf32>
      %s = affine.load %S[%i] : memref<100xf32>
      %sum = arith.addf %s, %a : f32
      affine.store %sum, %S[%i] : memref<100xf32>
    }
  }
  return
}

// It does reorder an integer sum.
// CHECK-LABEL: @integer_sum
// CHECK:         polly.scop{{.*}} when "false"
func.func @integer_sum(%A: memref<8000000xi32>, %S: memref<1xi32>) {
  affine.for %j = 0 to 8000000 {
    %a = affine.load %A[%j] : memref<8000000xi32>
    %s = affine.load %S[0] : memref<1xi32>
    %sum = arith.addi %s, %a : i32
    affine.store %sum, %S[0] : memref<1xi32>
  }
  return
}

// LLVM does not interchange loops.
// CHECK-LABEL: @column_order
// CHECK-NOT:     when "false"
// CHECK:         vector
func.func @column_order(%A: memref<1000x1000xf32>) {
  affine.for %j = 0 to 1000 {
    affine.for %i = 0 to 1000 {
      %a = affine.load %A[%i, %j] : memref<1000x1000xf32>
      %square = arith.mulf %a, %a : f32
      affine.store %square, %A[%i, %j] : memref<1000x1000xf32>
    }
  }
  return
}

// With equal typical sizes, the loop over %i would have one iteration, and nothing to gain.
// CHECK-LABEL: @valid_convolution
// CHECK-NOT:     when "false"
// CHECK:         {S0 = "i"} vector {{32|64}}
func.func @valid_convolution(%n: index, %taps: index, %A: memref<?xf32>, %W: memref<?xf32>, %B: memref<?xf32>) {
  affine.for %i = 0 to affine_map<()[n, taps] -> (n - taps + 1)>()[%n, %taps] {
    affine.for %k = 0 to %taps {
      %a = affine.load %A[%i + %k] : memref<?xf32>
      %w = affine.load %W[%k] : memref<?xf32>
      %b = affine.load %B[%i] : memref<?xf32>
      %product = arith.mulf %a, %w : f32
      %sum = arith.addf %b, %product : f32
      affine.store %sum, %B[%i] : memref<?xf32>
    }
  }
  return
}

// Each time step vectorises as it is, so it is no wavefront, and LLVM's loops are as good.
// CHECK-LABEL: @short_stencil
// CHECK:         polly.scop{{.*}} when "false"
func.func @short_stencil(%A: memref<1000xf64>, %B: memref<1000xf64>) {
  affine.for %t = 0 to 500 {
    affine.for %i = 1 to 999 {
      %left = affine.load %A[%i - 1] : memref<1000xf64>
      %right = affine.load %A[%i + 1] : memref<1000xf64>
      %sum = arith.addf %left, %right : f64
      affine.store %sum, %B[%i] : memref<1000xf64>
    }
    affine.for %i = 1 to 999 {
      %left = affine.load %B[%i - 1] : memref<1000xf64>
      %right = affine.load %B[%i + 1] : memref<1000xf64>
      %sum = arith.addf %left, %right : f64
      affine.store %sum, %A[%i] : memref<1000xf64>
    }
  }
  return
}

// Each maximum feeds the other's key, so it changes in most iterations: the rows are the lanes.
// CHECK-LABEL: @coupled_maxima
// CHECK-NOT:     when "false"
// CHECK:         "i"} vector
// CHECK-NOT:     "j"} vector
func.func @coupled_maxima(%A: memref<512x5000xi32>, %B: memref<512xi32>) {
  %zero = arith.constant 0 : i32
  affine.for %i = 0 to 512 {
    %last:2 = affine.for %j = 0 to 5000 iter_args(%x = %zero, %y = %zero) -> (i32, i32) {
      %a = affine.load %A[%i, %j] : memref<512x5000xi32>
      %sum = arith.addi %y, %a : i32
      %next_x = arith.maxsi %x, %sum : i32
      %difference = arith.subi %next_x, %a : i32
      %next_y = arith.maxsi %y, %difference : i32
      affine.yield %next_x, %next_y : i32, i32
    }
    affine.store %last#0, %B[%i] : memref<512xi32>
  }
  return
}
