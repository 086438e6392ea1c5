// RUN: vd-opt -p polly-detect %s | filecheck %s

// CHECK-LABEL: @signed_operands(
// CHECK:       polly.stmt
// CHECK-NOT:   i32
// CHECK:       arith.cmpi slt, %a, %b : i16
// CHECK:       arith.shrsi {{.*}} : i16
// CHECK:       arith.maxsi {{.*}} : i16
// CHECK:       arith.divsi {{.*}} : i16
// CHECK:       math.absi {{.*}} : i16
// CHECK:       arith.shli {{.*}} : i16
// CHECK:       arith.select {{.*}} : i16
// CHECK-NOT:   i32
// CHECK:       } schedule
func.func @signed_operands(%n: index, %A: memref<?x2xi16>, %B: memref<?xi16>) {
  %c = arith.constant 3 : i32
  affine.for %i = 0 to %n {
    %a = affine.load %A[%i, 0] : memref<?x2xi16>
    %x = arith.extsi %a : i16 to i32
    %b = affine.load %A[%i, 1] : memref<?x2xi16>
    %y = arith.extsi %b : i16 to i32
    %s = arith.shrsi %x, %c : i32
    %q = arith.divsi %x, %c : i32
    %e = arith.maxsi %s, %y : i32
    %m = arith.addi %e, %q : i32
    %p = math.absi %x : i32
    %l = arith.shli %p, %c : i32
    %k = arith.cmpi slt, %x, %y : i32
    %r = arith.select %k, %m, %l : i32
    %t = arith.trunci %r : i32 to i16
    affine.store %t, %B[%i] : memref<?xi16>
  }
  return
}

// CHECK-LABEL: @unsigned_operands(
// CHECK:       polly.stmt
// CHECK-NOT:   i32
// CHECK:       arith.cmpi ult, %a, %b : i16
// CHECK:       arith.shrui {{.*}} : i16
// CHECK:       arith.maxui {{.*}} : i16
// CHECK:       arith.divui {{.*}} : i16
// CHECK-NOT:   math.absi
// CHECK:       arith.shli {{.*}} : i16
// CHECK:       arith.select {{.*}} : i16
// CHECK-NOT:   i32
// CHECK:       } schedule
func.func @unsigned_operands(%n: index, %A: memref<?x2xi16>, %B: memref<?xi16>) {
  %c = arith.constant 3 : i32
  affine.for %i = 0 to %n {
    %a = affine.load %A[%i, 0] : memref<?x2xi16>
    %x = arith.extui %a : i16 to i32
    %b = affine.load %A[%i, 1] : memref<?x2xi16>
    %y = arith.extui %b : i16 to i32
    %s = arith.shrsi %x, %c : i32
    %q = arith.divsi %x, %c : i32
    %e = arith.maxsi %s, %y : i32
    %m = arith.addi %e, %q : i32
    %p = math.absi %x : i32
    %l = arith.shli %p, %c : i32
    %k = arith.cmpi slt, %x, %y : i32
    %r = arith.select %k, %m, %l : i32
    %t = arith.trunci %r : i32 to i16
    affine.store %t, %B[%i] : memref<?xi16>
  }
  return
}

// Neither the signed nor the unsigned 16-bit order holds both operands.
// CHECK-LABEL: @mixed_signedness(
// CHECK:       polly.stmt
// CHECK:       arith.maxsi {{.*}} : i32
// CHECK:       } schedule
func.func @mixed_signedness(%n: index, %A: memref<?x2xi16>, %B: memref<?xi16>) {
  affine.for %i = 0 to %n {
    %a = affine.load %A[%i, 0] : memref<?x2xi16>
    %x = arith.extsi %a : i16 to i32
    %b = affine.load %A[%i, 1] : memref<?x2xi16>
    %y = arith.extui %b : i16 to i32
    %r = arith.maxsi %x, %y : i32
    %t = arith.trunci %r : i32 to i16
    affine.store %t, %B[%i] : memref<?xi16>
  }
  return
}

// CHECK-LABEL: @sum_exceeds_the_narrow_type(
// CHECK:       polly.stmt
// CHECK:       arith.addi {{.*}} : i32
// CHECK:       arith.divsi {{.*}} : i32
// CHECK:       } schedule
func.func @sum_exceeds_the_narrow_type(%n: index, %A: memref<?x2xi16>, %B: memref<?xi16>) {
  %c = arith.constant 3 : i32
  affine.for %i = 0 to %n {
    %a = affine.load %A[%i, 0] : memref<?x2xi16>
    %x = arith.extui %a : i16 to i32
    %b = affine.load %A[%i, 1] : memref<?x2xi16>
    %y = arith.extui %b : i16 to i32
    %s = arith.addi %x, %y : i32
    %r = arith.divsi %s, %c : i32
    %t = arith.trunci %r : i32 to i16
    affine.store %t, %B[%i] : memref<?xi16>
  }
  return
}

// Only bits 3 to 10 of the product survive.
// CHECK-LABEL: @high_byte_of_a_wrapping_product(
// CHECK:       polly.stmt
// CHECK-NOT:   i32
// CHECK:       arith.muli {{.*}} : i16
// CHECK:       arith.shrui {{.*}} : i16
// CHECK-NOT:   i32
// CHECK:       } schedule
func.func @high_byte_of_a_wrapping_product(%n: index, %A: memref<?x2xi16>, %B: memref<?xi8>) {
  %c = arith.constant 3 : i32
  affine.for %i = 0 to %n {
    %a = affine.load %A[%i, 0] : memref<?x2xi16>
    %x = arith.extui %a : i16 to i32
    %b = affine.load %A[%i, 1] : memref<?x2xi16>
    %y = arith.extui %b : i16 to i32
    %p = arith.muli %x, %y : i32
    %r = arith.shrsi %p, %c : i32
    %t = arith.trunci %r : i32 to i8
    affine.store %t, %B[%i] : memref<?xi8>
  }
  return
}

// CHECK-LABEL: @variable_shift(
// CHECK:       polly.stmt
// CHECK:       arith.shli {{.*}} : i32
// CHECK:       } schedule
func.func @variable_shift(%n: index, %A: memref<?x2xi8>, %B: memref<?xi16>) {
  affine.for %i = 0 to %n {
    %a = affine.load %A[%i, 0] : memref<?x2xi8>
    %x = arith.extui %a : i8 to i32
    %b = affine.load %A[%i, 1] : memref<?x2xi8>
    %y = arith.extui %b : i8 to i32
    %r = arith.shli %x, %y : i32
    %t = arith.trunci %r : i32 to i16
    affine.store %t, %B[%i] : memref<?xi16>
  }
  return
}
