// RUN: vd-opt -p polly-detect %s | filecheck %s

// CHECK-LABEL: @minimum(
// CHECK:       %r = arith.minsi %x, %y
func.func @minimum(%x: i32, %y: i32) -> i32 {
  %k = arith.cmpi slt, %x, %y : i32
  %r = arith.select %k, %x, %y : i32
  return %r : i32
}

// CHECK-LABEL: @swapped_operands(
// CHECK:       %r = arith.maxui %x, %y
func.func @swapped_operands(%x: i32, %y: i32) -> i32 {
  %k = arith.cmpi ule, %x, %y : i32
  %r = arith.select %k, %y, %x : i32
  return %r : i32
}

// CHECK-LABEL: @equality(
// CHECK:       %r = arith.select
func.func @equality(%x: i32, %y: i32) -> i32 {
  %k = arith.cmpi ne, %x, %y : i32
  %r = arith.select %k, %x, %y : i32
  return %r : i32
}

// CHECK-LABEL: @floor(
// CHECK-NOT:   arith.divsi
// CHECK:       %r = arith.floordivsi %x
func.func @floor(%x: i32, %y: i32) -> i32 {
  %c = arith.constant 3 : i32
  %c0 = arith.constant 0 : i32
  %m1 = arith.constant -1 : i32
  %k = arith.cmpi slt, %x, %c0 : i32
  %a = arith.subi %m1, %x : i32
  %s = arith.select %k, %a, %x : i32
  %q = arith.divsi %s, %c : i32
  %b = arith.subi %m1, %q : i32
  %r = arith.select %k, %b, %q : i32
  return %r : i32
}

// CHECK-LABEL: @floor_by_variable(
// CHECK:       %q = arith.divsi %s, %y
func.func @floor_by_variable(%x: i32, %y: i32) -> i32 {
  %c0 = arith.constant 0 : i32
  %m1 = arith.constant -1 : i32
  %k = arith.cmpi slt, %x, %c0 : i32
  %a = arith.subi %m1, %x : i32
  %s = arith.select %k, %a, %x : i32
  %q = arith.divsi %s, %y : i32
  %b = arith.subi %m1, %q : i32
  %r = arith.select %k, %b, %q : i32
  return %r : i32
}

// CHECK-LABEL: @ceiling(
// CHECK:       arith.constant -2147483648
// CHECK:       arith.constant 715827882
// CHECK:       arith.ceildivsi %x
// CHECK:       %r = arith.select
func.func @ceiling(%x: i32, %y: i32) -> i32 {
  %c = arith.constant 3 : i32
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %k = arith.cmpi sle, %x, %c0 : i32
  %a = arith.subi %c0, %x : i32
  %p = arith.subi %x, %c1 : i32
  %s = arith.select %k, %a, %p : i32
  %q = arith.divsi %s, %c : i32
  %b = arith.subi %c0, %q : i32
  %e = arith.addi %q, %c1 : i32
  %r = arith.select %k, %b, %e : i32
  return %r : i32
}

// CHECK-LABEL: @modulo(
// CHECK:       arith.floordivsi %x
// CHECK:       arith.muli
// CHECK:       %r = arith.subi %x
func.func @modulo(%x: i32, %y: i32) -> i32 {
  %c = arith.constant 3 : i32
  %c0 = arith.constant 0 : i32
  %m = arith.remsi %x, %c : i32
  %k = arith.cmpi slt, %m, %c0 : i32
  %a = arith.addi %m, %c : i32
  %r = arith.select %k, %a, %m : i32
  return %r : i32
}

// CHECK-LABEL: @modulo_by_power_of_two(
// CHECK:       arith.constant 7
// CHECK:       %r = arith.andi %x
func.func @modulo_by_power_of_two(%x: i32, %y: i32) -> i32 {
  %c0 = arith.constant 0 : i32
  %c8 = arith.constant 8 : i32
  %m = arith.remsi %x, %c8 : i32
  %k = arith.cmpi slt, %m, %c0 : i32
  %a = arith.addi %m, %c8 : i32
  %r = arith.select %k, %a, %m : i32
  return %r : i32
}

// CHECK-LABEL: @modulo_by_negative(
// CHECK:       arith.remsi %x, %m1
func.func @modulo_by_negative(%x: i32, %y: i32) -> i32 {
  %c0 = arith.constant 0 : i32
  %m1 = arith.constant -1 : i32
  %m = arith.remsi %x, %m1 : i32
  %k = arith.cmpi slt, %m, %c0 : i32
  %a = arith.addi %m, %m1 : i32
  %r = arith.select %k, %a, %m : i32
  return %r : i32
}
