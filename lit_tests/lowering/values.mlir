// RUN: vd-opt -t vd-llvm %s | filecheck %s

// CHECK-LABEL: define i64 @a_cast_between_index_and_i64_vanishes(
// CHECK-SAME:    i64 %[[X:[^)]*]])
// CHECK-NOT:     =
// CHECK:         ret i64 %[[X]]
func.func @a_cast_between_index_and_i64_vanishes(%x: index) -> i64 {
  %y = builtin.unrealized_conversion_cast %x : index to i64
  return %y : i64
}

// CHECK-LABEL: define <4 x float> @poison_stays_poison(
// CHECK:         ret <4 x float> poison
func.func @poison_stays_poison() -> vector<2x2xf32> {
  %x = ub.poison : vector<2x2xf32>
  return %x : vector<2x2xf32>
}
