// RUN: vd-opt -p polly-detect %s | filecheck %s

// One statement runs full periods, without a division. Another runs the remainder.
// CHECK-LABEL: @halved_subscript(
// CHECK:       polly.stmt @S0(x)
// CHECK:       polly.load %B "[x]"
// CHECK:       polly.store {{.*}} %A "[2*x]"
// CHECK-NOT:   polly.stmt
// CHECK:       polly.store {{.*}} %A "[2*x + 1]"
// CHECK:       polly.stmt @S1(x)
// CHECK:       } schedule
func.func @halved_subscript(%n: index, %A: memref<?xf32>, %B: memref<?xf32>) {
  affine.for %x = 0 to %n {
    %b = affine.load %B[%x floordiv 2] : memref<?xf32>
    affine.store %b, %A[%x] : memref<?xf32>
  }
  return
}

// Periods of 2 and 3 make one of 6.
// CHECK-LABEL: @period_too_long(
// CHECK:       polly.stmt @S0(x)
// CHECK:       polly.store {{.*}} %A "[x]"
// CHECK-NEXT:  }
// CHECK-NEXT:  } schedule
func.func @period_too_long(%n: index, %A: memref<?xf32>, %B: memref<?x3xf32>) {
  affine.for %x = 0 to %n {
    %b = affine.load %B[%x floordiv 2, %x mod 3] : memref<?x3xf32>
    affine.store %b, %A[%x] : memref<?xf32>
  }
  return
}

// CHECK-LABEL: @unknown_phase(
// CHECK:       polly.stmt @S0(x)
// CHECK:       polly.store {{.*}} %A "[x]"
// CHECK-NEXT:  }
// CHECK-NEXT:  } schedule
func.func @unknown_phase(%m: index, %n: index, %A: memref<?xf32>, %B: memref<?xf32>) {
  affine.for %x = %m to %n {
    %b = affine.load %B[%x floordiv 2] : memref<?xf32>
    affine.store %b, %A[%x] : memref<?xf32>
  }
  return
}

// CHECK-LABEL: @ordered_sum_of_25(
// CHECK:       polly.stmt @S0(i)
// CHECK-COUNT-25: arith.addf
// CHECK-NEXT:  polly.store {{.*}} %A "[i]"
// CHECK-NEXT:  }
// CHECK-NEXT:  } schedule
func.func @ordered_sum_of_25(%n: index, %s: f32, %A: memref<?xf32>, %B: memref<?xf32>) {
  affine.for %i = 0 to %n {
    %sum = affine.for %k = 0 to 25 iter_args(%so_far = %s) -> f32 {
      %b = affine.load %B[%i + %k] : memref<?xf32>
      %next = arith.addf %so_far, %b : f32
      affine.yield %next : f32
    }
    affine.store %sum, %A[%i] : memref<?xf32>
  }
  return
}

// CHECK-LABEL: @ordered_sum_of_26(
// CHECK:       polly.stmt @S1(i, k)
func.func @ordered_sum_of_26(%n: index, %s: f32, %A: memref<?xf32>, %B: memref<?xf32>) {
  affine.for %i = 0 to %n {
    %sum = affine.for %k = 0 to 26 iter_args(%so_far = %s) -> f32 {
      %b = affine.load %B[%i + %k] : memref<?xf32>
      %next = arith.addf %so_far, %b : f32
      affine.yield %next : f32
    }
    affine.store %sum, %A[%i] : memref<?xf32>
  }
  return
}

// Its iterations can be vector lanes.
// CHECK-LABEL: @sum_in_any_order(
// CHECK:       polly.stmt @S1(i, k)
func.func @sum_in_any_order(%n: index, %s: f32, %A: memref<?xf32>, %B: memref<?xf32>) {
  affine.for %i = 0 to %n {
    %sum = affine.for %k = 0 to 25 iter_args(%so_far = %s) -> f32 {
      %b = affine.load %B[%i + %k] : memref<?xf32>
      %next = arith.addf %so_far, %b fastmath<reassoc> : f32
      affine.yield %next : f32
    }
    affine.store %sum, %A[%i] : memref<?xf32>
  }
  return
}

// CHECK-LABEL: @branch_on_the_short_counter(
// CHECK:       polly.stmt @S0(i)
// CHECK-NEXT:  polly.load %B "[i]"
// CHECK-NEXT:  arith.addf
// CHECK-NEXT:  polly.load %B "[i + 2]"
// CHECK-NEXT:  arith.addf
// CHECK-NEXT:  polly.store {{.*}} %A "[i]"
// CHECK-NEXT:  }
// CHECK-NEXT:  } schedule
func.func @branch_on_the_short_counter(%n: index, %s: f32, %A: memref<?xf32>, %B: memref<?xf32>) {
  %c1 = arith.constant 1 : index
  affine.for %i = 0 to %n {
    %sum = affine.for %k = 0 to 3 iter_args(%so_far = %s) -> f32 {
      %counts = arith.cmpi ne, %k, %c1 : index
      %next = scf.if %counts -> f32 {
        %b = affine.load %B[%i + %k] : memref<?xf32>
        %more = arith.addf %so_far, %b : f32
        scf.yield %more : f32
      } else {
        scf.yield %so_far : f32
      }
      affine.yield %next : f32
    }
    affine.store %sum, %A[%i] : memref<?xf32>
  }
  return
}

// Each guard excludes one of the first iterations, and the interior has none.
// CHECK-LABEL: @few_guards_on_a_long_counter(
// CHECK-NOT:   polly.stmt @{{.*}}(i, k)
// CHECK:       } schedule
func.func @few_guards_on_a_long_counter(%n: index, %s: f32, %A: memref<?xf32>, %B: memref<?xf32>) {
  affine.for %i = 0 to %n {
    %sum = affine.for %k = 0 to 3 iter_args(%so_far = %s) -> f32 {
      %counts = arith.cmpi sle, %k, %i : index
      %next = scf.if %counts -> f32 {
        %b = affine.load %B[%i + %k] : memref<?xf32>
        %more = arith.addf %so_far, %b : f32
        scf.yield %more : f32
      } else {
        scf.yield %so_far : f32
      }
      affine.yield %next : f32
    }
    affine.store %sum, %A[%i] : memref<?xf32>
  }
  return
}

// CHECK-LABEL: @many_guards_on_a_long_counter(
// CHECK:       polly.stmt @S1(i, k)
func.func @many_guards_on_a_long_counter(%n: index, %s: f32, %A: memref<?xf32>, %B: memref<?xf32>) {
  affine.for %i = 0 to %n {
    %sum = affine.for %k = 0 to 10 iter_args(%so_far = %s) -> f32 {
      %counts = arith.cmpi ne, %k, %i : index
      %next = scf.if %counts -> f32 {
        %b = affine.load %B[%i + %k] : memref<?xf32>
        %more = arith.addf %so_far, %b : f32
        scf.yield %more : f32
      } else {
        scf.yield %so_far : f32
      }
      affine.yield %next : f32
    }
    affine.store %sum, %A[%i] : memref<?xf32>
  }
  return
}
