// RUN: vd-opt -p 'vd-set-target{cpu=haswell},polly-detect,polly-schedule{floor=false}' --split-input-file %s | filecheck %s

// These check the kind of each result. Sizes depend on the cost model, and are not checked.

// CHECK:       vd.remarks = {{.*}}S0 vectorised i
// CHECK:       func.func @independent
// CHECK:       polly.band {{.*}} = {S0 = "i"} vector
func.func @independent(%n: index, %A: memref<?xf64>, %B: memref<?xf64>) {
  affine.for %i = 0 to %n {
    %b = affine.load %B[%i] : memref<?xf64>
    %a = arith.mulf %b, %b : f64
    affine.store %a, %A[%i] : memref<?xf64>
  }
  return
}

// -----

// CHECK:       vd.remarks = {{.*}}scheduled without vectors{{.*}}the read of %A[i - 1] at {{.*}} at distance 1 along i
// CHECK-NEXT:  func.func @recurrence(
// CHECK-NOT:   {{ vector [0-9]}}
// CHECK:       otherwise
func.func @recurrence(%n: index, %A: memref<?xf64>) {
  affine.for %i = 1 to %n {
    %b = affine.load %A[%i - 1] : memref<?xf64>
    %a = arith.mulf %b, %b : f64
    affine.store %a, %A[%i] : memref<?xf64>
  }
  return
}

// -----

// CHECK:       vd.remarks = {{.*}}vectorised j
// CHECK-NEXT:  func.func @recurrence_down_columns
func.func @recurrence_down_columns(%n: index, %A: memref<?x?xf64>) {
  affine.for %j = 0 to %n {
    affine.for %i = 1 to %n {
      %b = affine.load %A[%i - 1, %j] : memref<?x?xf64>
      %a = arith.mulf %b, %b : f64
      affine.store %a, %A[%i, %j] : memref<?x?xf64>
    }
  }
  return
}

// -----

// CHECK:       vd.remarks = {{.*}}S0 vectorised i
// CHECK-NEXT:  func.func @integer_sum
func.func @integer_sum(%n: index, %A: memref<?xi32>, %sum: memref<i32>) {
  affine.for %i = 0 to %n {
    %a = affine.load %A[%i] : memref<?xi32>
    %s = affine.load %sum[] : memref<i32>
    %next = arith.addi %s, %a : i32
    affine.store %next, %sum[] : memref<i32>
  }
  return
}

// -----

// CHECK:       vd.remarks = {{.*}}scheduled without vectors{{.*}}allow this sum to be reordered
// CHECK-NEXT:  func.func @float_sum(
func.func @float_sum(%n: index, %A: memref<?xf32>, %sum: memref<f32>) {
  affine.for %i = 0 to %n {
    %a = affine.load %A[%i] : memref<?xf32>
    %s = affine.load %sum[] : memref<f32>
    %next = arith.addf %s, %a : f32
    affine.store %next, %sum[] : memref<f32>
  }
  return
}

// -----

// CHECK:       vd.remarks = {{.*}}S0 vectorised i
// CHECK-NEXT:  func.func @float_sum_in_any_order
func.func @float_sum_in_any_order(%n: index, %A: memref<?xf32>, %sum: memref<f32>) {
  affine.for %i = 0 to %n {
    %a = affine.load %A[%i] : memref<?xf32>
    %s = affine.load %sum[] : memref<f32>
    %next = arith.addf %s, %a fastmath<reassoc> : f32
    affine.store %next, %sum[] : memref<f32>
  }
  return
}

// -----

// CHECK:       vd.remarks = {{.*}}tiled {{.*}}packed{{.*}}jammed {{.*}}vectorised
// CHECK-NEXT:  func.func @contraction
// CHECK:       polly.array
// CHECK:       polly.staged
// CHECK:       polly.extension
func.func @contraction(%n: index, %C: memref<?x?xf64>, %A: memref<?x?xf64>, %B: memref<?x?xf64>) {
  affine.for %i = 0 to %n {
    affine.for %j = 0 to %n {
      affine.for %k = 0 to %n {
        %a = affine.load %A[%i, %k] : memref<?x?xf64>
        %b = affine.load %B[%k, %j] : memref<?x?xf64>
        %c = affine.load %C[%i, %j] : memref<?x?xf64>
        %product = arith.mulf %a, %b : f64
        %sum = arith.addf %c, %product : f64
        affine.store %sum, %C[%i, %j] : memref<?x?xf64>
      }
    }
  }
  return
}

// -----

// CHECK:       vd.remarks = {{.*}}skewed
// CHECK-NEXT:  func.func @sweeps_in_place
func.func @sweeps_in_place(%steps: index, %n: index, %A: memref<?x?xf64>) {
  affine.for %t = 0 to %steps {
    affine.for %i = 1 to %n {
      affine.for %j = 1 to %n {
        %up = affine.load %A[%i - 1, %j] : memref<?x?xf64>
        %left = affine.load %A[%i, %j - 1] : memref<?x?xf64>
        %right = affine.load %A[%i, %j + 1] : memref<?x?xf64>
        %down = affine.load %A[%i + 1, %j] : memref<?x?xf64>
        %0 = arith.addf %up, %left : f64
        %1 = arith.addf %0, %right : f64
        %2 = arith.addf %1, %down : f64
        affine.store %2, %A[%i, %j] : memref<?x?xf64>
      }
    }
  }
  return
}

// -----

// Each lane gets its own partial sum.
// CHECK:       vd.remarks = {{.*}}S1 {{[^;]*}}vectorised j
// CHECK-NEXT:  func.func @scalar_for_each_column
func.func @scalar_for_each_column(%n: index, %zero: f64, %A: memref<?x?xf64>, %y: memref<?xf64>) {
  affine.for %j = 0 to %n {
    %total = affine.for %i = 0 to %n iter_args(%s = %zero) -> f64 {
      %a = affine.load %A[%i, %j] : memref<?x?xf64>
      %next = arith.addf %s, %a : f64
      affine.yield %next : f64
    }
    affine.store %total, %y[%j] : memref<?xf64>
  }
  return
}

// -----

// CHECK:       vd.remarks = {{.*}}scratch arrays privatised{{.*}}vectorised i
// CHECK-NEXT:  func.func @scratch_row
// CHECK:       polly.stmt @Out
func.func @scratch_row(%n: index, %A: memref<?x?xf64>, %row: memref<?xf64>) {
  affine.for %i = 0 to %n {
    %first = affine.load %A[0, %i] : memref<?x?xf64>
    affine.store %first, %row[0] : memref<?xf64>
    affine.for %j = 1 to %n {
      %before = affine.load %row[%j - 1] : memref<?xf64>
      %a = affine.load %A[%j, %i] : memref<?x?xf64>
      %ratio = arith.divf %a, %before : f64
      affine.store %ratio, %row[%j] : memref<?xf64>
      affine.store %before, %A[%j, %i] : memref<?x?xf64>
    }
  }
  return
}

// -----

// The first element comes from the previous row, so the rows cannot have a copy each.
// CHECK-NOT:   privatised
// CHECK:       func.func @row_that_lives_on
func.func @row_that_lives_on(%n: index, %A: memref<?x?xf64>, %row: memref<?xf64>) {
  affine.for %i = 0 to %n {
    affine.for %j = 1 to %n {
      %before = affine.load %row[%j] : memref<?xf64>
      %a = affine.load %A[%j, %i] : memref<?x?xf64>
      %ratio = arith.divf %a, %before : f64
      affine.store %ratio, %row[%j] : memref<?xf64>
    }
  }
  return
}

// -----

// CHECK:       vd.remarks = {{.*}}skewed, vectorised i
// CHECK-NEXT:  func.func @table
func.func @table(%n: index, %A: memref<?x?xf32>) {
  affine.for %i = 1 to %n {
    affine.for %j = 1 to %n {
      %up = affine.load %A[%i - 1, %j] : memref<?x?xf32>
      %left = affine.load %A[%i, %j - 1] : memref<?x?xf32>
      %sum = arith.addf %up, %left : f32
      %root = math.sqrt %sum : f32
      affine.store %root, %A[%i, %j] : memref<?x?xf32>
    }
  }
  return
}

// -----

// CHECK:       vd.remarks = {{.*}}S0 split; S0_part vectorised i
// CHECK-NEXT:  func.func @dear_terms_of_an_ordered_sum(
func.func @dear_terms_of_an_ordered_sum(%n: index, %A: memref<?xf32>, %T: memref<f32>) {
  affine.for %i = 0 to %n {
    %a = affine.load %A[%i] : memref<?xf32>
    %term = math.exp %a : f32
    %total = affine.load %T[] : memref<f32>
    %more = arith.addf %total, %term : f32
    affine.store %more, %T[] : memref<f32>
  }
  return
}

// -----

// CHECK:       vd.remarks = {{.*}}scheduled without vectors{{.*}}allow this sum to be reordered
// CHECK-NEXT:  func.func @cheap_terms_of_an_ordered_sum(
func.func @cheap_terms_of_an_ordered_sum(%n: index, %A: memref<?xf32>, %T: memref<f32>) {
  affine.for %i = 0 to %n {
    %a = affine.load %A[%i] : memref<?xf32>
    %term = arith.mulf %a, %a : f32
    %total = affine.load %T[] : memref<f32>
    %more = arith.addf %total, %term : f32
    affine.store %more, %T[] : memref<f32>
  }
  return
}
