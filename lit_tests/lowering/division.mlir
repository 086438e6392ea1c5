// RUN: vd-opt -t vd-llvm %s | filecheck %s

// CHECK-LABEL: @by_a_power_of_two(
// CHECK:         ashr i64 %{{.*}}, 3
// CHECK-NEXT:    and i64 %{{.*}}, 3
func.func private @by_a_power_of_two(%x: index) -> index {
  %y = affine.apply affine_map<(x) -> (x floordiv 8 + x mod 4)>(%x)
  return %y : index
}

// CHECK-LABEL: @by_the_sign_bit(
// CHECK-NOT:     ashr
// CHECK:         sdiv i8 %{{.*}}, -128
func.func private @by_the_sign_bit(%x: i8) -> i8 {
  %d = arith.constant 128 : i8
  %y = arith.floordivsi %x, %d : i8
  return %y : i8
}

// CHECK-LABEL: @narrow_vector(
// CHECK:         fdiv <8 x double>
// CHECK-NOT:     sdiv
func.func private @narrow_vector(%x: vector<8xi32>, %d: vector<8xi32>) -> vector<8xi32> {
  %y = arith.divsi %x, %d : vector<8xi32>
  return %y : vector<8xi32>
}

// A double cannot hold these operands.
// CHECK-LABEL: @wide_vector(
// CHECK:         sdiv <8 x i64>
func.func private @wide_vector(%x: vector<8xi64>, %d: vector<8xi64>) -> vector<8xi64> {
  %y = arith.divsi %x, %d : vector<8xi64>
  return %y : vector<8xi64>
}

// LLVM multiplies by the reciprocal.
// CHECK-LABEL: @constant_vector(
// CHECK:         sdiv <8 x i32>
func.func private @constant_vector(%x: vector<8xi32>) -> vector<8xi32> {
  %ten = arith.constant 10 : i32
  %d = vector.broadcast %ten : i32 to vector<8xi32>
  %y = arith.divsi %x, %d : vector<8xi32>
  return %y : vector<8xi32>
}
