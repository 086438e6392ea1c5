// RUN: vd-opt -p polly-detect %s | filecheck %s

// A short sum becomes one statement with one store.
// CHECK-LABEL: @short_window(
// CHECK:       polly.stmt @S0(i)
// CHECK:       polly.load %B "[i]"
// CHECK:       polly.load %B "[i + 1]"
// CHECK-NOT:   polly.store
// CHECK:       polly.load %B "[i + 2]"
// CHECK:       polly.store {{.*}} %A "[i]"
// CHECK-NEXT:  }
// CHECK-NEXT:  } schedule
func.func @short_window(%n: index, %A: memref<?xf32>, %B: memref<?xf32>) {
  affine.for %i = 0 to %n {
    affine.for %k = 0 to 3 {
      %a = affine.load %A[%i] : memref<?xf32>
      %b = affine.load %B[%i + %k] : memref<?xf32>
      %sum = arith.addf %a, %b : f32
      affine.store %sum, %A[%i] : memref<?xf32>
    }
  }
  return
}

// CHECK-LABEL: @fields_of_a_record(
// CHECK:       polly.stmt @S0(i)
// CHECK-NEXT:  polly.store %s, %A "[i, 0]"
// CHECK-NEXT:  polly.store %s, %A "[i, 1]"
// CHECK-NEXT:  polly.store %s, %A "[i, 2]"
func.func @fields_of_a_record(%n: index, %s: f32, %A: memref<?x3xf32>) {
  affine.for %i = 0 to %n {
    affine.for %k = 0 to 3 {
      affine.store %s, %A[%i, %k] : memref<?x3xf32>
    }
  }
  return
}

// CHECK-LABEL: @long_enough_for_a_vector(
// CHECK:       polly.stmt @S0(i, k)
func.func @long_enough_for_a_vector(%n: index, %s: f32, %A: memref<?x8xf32>) {
  affine.for %i = 0 to %n {
    affine.for %k = 0 to 8 {
      affine.store %s, %A[%i, %k] : memref<?x8xf32>
    }
  }
  return
}

// CHECK-LABEL: @narrowed(
// CHECK:       polly.stmt
// CHECK:       arith.muli {{.*}} : i16
// CHECK:       arith.shrui {{.*}} : i16
// CHECK:       } schedule
func.func @narrowed(%n: index, %A: memref<?xi8>) {
  %c8 = arith.constant 8 : i32
  affine.for %i = 0 to %n {
    %a = affine.load %A[%i] : memref<?xi8>
    %wide = arith.extui %a : i8 to i32
    %square = arith.muli %wide, %wide : i32
    %high = arith.shrsi %square, %c8 : i32
    %byte = arith.trunci %high : i32 to i8
    affine.store %byte, %A[%i] : memref<?xi8>
  }
  return
}

// CHECK-LABEL: @needs_its_high_bits(
// CHECK:       polly.stmt
// CHECK-NOT:   arith.muli {{.*}} : i16
// CHECK:       } schedule
func.func @needs_its_high_bits(%n: index, %A: memref<?xi16>) {
  %c8 = arith.constant 8 : i32
  affine.for %i = 0 to %n {
    %a = affine.load %A[%i] : memref<?xi16>
    %wide = arith.extui %a : i16 to i32
    %square = arith.muli %wide, %wide : i32
    %high = arith.shrsi %square, %c8 : i32
    %short = arith.trunci %high : i32 to i16
    affine.store %short, %A[%i] : memref<?xi16>
  }
  return
}

// CHECK-LABEL: @both_arms_store(
// CHECK:       %[[CHOSEN:[a-z0-9_]+]] = arith.select %low, %s, %negated
// CHECK:       polly.store %[[CHOSEN]], %A "[i]"
func.func @both_arms_store(%n: index, %s: f32, %A: memref<?xf32>) {
  affine.for %i = 0 to %n {
    %a = affine.load %A[%i] : memref<?xf32>
    %low = arith.cmpf olt, %a, %s : f32
    scf.if %low {
      affine.store %s, %A[%i] : memref<?xf32>
    } else {
      %negated = arith.negf %a : f32
      affine.store %negated, %A[%i] : memref<?xf32>
    }
  }
  return
}

// CHECK-LABEL: @two_buffers(
// CHECK:       polly.store %s, %A "[t - 2*floor((t)/2), i]"
func.func @two_buffers(%n: index, %s: f32, %A: memref<2x?xf32>) {
  affine.for %t = 0 to %n {
    affine.for %i = 0 to %n {
      affine.store %s, %A[%t mod 2, %i] : memref<2x?xf32>
    }
  }
  return
}

// CHECK-LABEL: @numbered_counters(
// CHECK:       polly.stmt @S0(i)
// CHECK:       polly.stmt @S1(i)
func.func @numbered_counters(%n: index, %s: f32, %A: memref<?xf32>, %B: memref<?xf32>) {
  affine.for %arg4 = 0 to %n {
    affine.store %s, %A[%arg4] : memref<?xf32>
  }
  affine.for %arg5 = 0 to %n {
    affine.store %s, %B[%arg5] : memref<?xf32>
  }
  return
}
