// RUN: vd-opt -p polly-detect %s | filecheck %s

// CHECK-LABEL: @zero_points(
// CHECK:       polly.stmt
// CHECK-COUNT-2: arith.subi {{.*}} : i16
// CHECK:       arith.muli {{.*}} : i32
// CHECK:       } schedule
func.func @zero_points(%n: index, %A: memref<?xi8>, %B: memref<?xi8>, %S: memref<i32>) {
  %c = arith.constant 119 : i32
  affine.for %i = 0 to %n {
    %a = affine.load %A[%i] : memref<?xi8>
    %b = affine.load %B[%i] : memref<?xi8>
    %x = arith.extui %a : i8 to i32
    %y = arith.extsi %b : i8 to i32
    %p = arith.subi %x, %c : i32
    %q = arith.subi %y, %c : i32
    %term = arith.muli %p, %q : i32
    %sum = affine.load %S[] : memref<i32>
    %next = arith.addi %sum, %term : i32
    affine.store %next, %S[] : memref<i32>
  }
  return
}

// The difference of two 16-bit integers needs 17 bits.
// CHECK-LABEL: @wide_difference(
// CHECK:       polly.stmt
// CHECK-NOT:   arith.trunci
// CHECK:       arith.subi {{.*}} : i32
// CHECK-NOT:   arith.trunci
// CHECK:       } schedule
func.func @wide_difference(%n: index, %A: memref<?xi16>, %B: memref<?xi16>, %S: memref<i32>) {
  affine.for %i = 0 to %n {
    %a = affine.load %A[%i] : memref<?xi16>
    %b = affine.load %B[%i] : memref<?xi16>
    %x = arith.extsi %a : i16 to i32
    %y = arith.extsi %b : i16 to i32
    %p = arith.subi %x, %y : i32
    %term = arith.muli %p, %p : i32
    %sum = affine.load %S[] : memref<i32>
    %next = arith.addi %sum, %term : i32
    affine.store %next, %S[] : memref<i32>
  }
  return
}

// CHECK-LABEL: @count(
// CHECK:       polly.stmt
// CHECK:       %[[BYTE:.*]] = arith.select {{.*}} : i8
// CHECK:       arith.extui %[[BYTE]] : i8 to i32
// CHECK:       } schedule
func.func @count(%n: index, %key: i8, %A: memref<?xi8>, %S: memref<i32>) {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  affine.for %i = 0 to %n {
    %a = affine.load %A[%i] : memref<?xi8>
    %is_key = arith.cmpi eq, %a, %key : i8
    %term = arith.select %is_key, %one, %zero : i32
    %sum = affine.load %S[] : memref<i32>
    %next = arith.addi %sum, %term : i32
    affine.store %next, %S[] : memref<i32>
  }
  return
}

// Bytes would have to be packed from the lanes of the comparison.
// CHECK-LABEL: @count_of_floats(
// CHECK:       polly.stmt
// CHECK-NOT:   i8
// CHECK:       } schedule
func.func @count_of_floats(%n: index, %key: f32, %A: memref<?xf32>, %S: memref<i32>) {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  affine.for %i = 0 to %n {
    %a = affine.load %A[%i] : memref<?xf32>
    %is_key = arith.cmpf oeq, %a, %key : f32
    %term = arith.select %is_key, %one, %zero : i32
    %sum = affine.load %S[] : memref<i32>
    %next = arith.addi %sum, %term : i32
    affine.store %next, %S[] : memref<i32>
  }
  return
}

// A difference of two i32 may wrap, so the last select stays.
// CHECK-LABEL: @absolute_values(
// CHECK:       polly.stmt
// CHECK-COUNT-3: math.absi
// CHECK:       arith.select
// CHECK:       } schedule
func.func @absolute_values(%n: index, %A: memref<?xi16>, %B: memref<?xi16>, %C: memref<?xi32>) {
  %zero = arith.constant 0 : i32
  affine.for %i = 0 to %n {
    %a = affine.load %A[%i] : memref<?xi16>
    %b = affine.load %B[%i] : memref<?xi16>
    %x = arith.extsi %a : i16 to i32
    %y = arith.extsi %b : i16 to i32
    %xy = arith.subi %x, %y : i32
    %yx = arith.subi %y, %x : i32
    %is_greater = arith.cmpi sgt, %x, %y : i32
    %p = arith.select %is_greater, %xy, %yx : i32
    %is_less = arith.cmpi sle, %x, %y : i32
    %q = arith.select %is_less, %yx, %xy : i32
    %minus_x = arith.subi %zero, %x : i32
    %is_negative = arith.cmpi slt, %x, %zero : i32
    %r = arith.select %is_negative, %minus_x, %x : i32
    %minus_y = arith.subi %zero, %y : i32
    %is_positive = arith.cmpi sgt, %y, %zero : i32
    %s = arith.select %is_positive, %y, %minus_y : i32
    %pr = arith.muli %p, %r : i32
    %qs = arith.muli %q, %s : i32
    %u = arith.addi %pr, %qs : i32
    %c = affine.load %C[%i] : memref<?xi32>
    %uc = arith.subi %u, %c : i32
    %cu = arith.subi %c, %u : i32
    %is_above = arith.cmpi sgt, %u, %c : i32
    %t = arith.select %is_above, %uc, %cu : i32
    affine.store %t, %C[%i] : memref<?xi32>
  }
  return
}
