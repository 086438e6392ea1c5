// RUN: vd-opt %s | vd-opt -p vd-normalize | filecheck %s

// CHECK-LABEL: @each_input_is_cast_to_the_output_type
// CHECK:         %[[ZERO:.*]] = arith.extsi %a_zero : i32 to i64
// CHECK:         %[[A:.*]] = arith.extsi {{.*}} : i8 to i64
// CHECK:         %[[LEFT:.*]] = arith.subi %[[A]], %[[ZERO]] : i64
// CHECK:         %[[RIGHT:.*]] = arith.subi {{.*}}, %b_zero : i64
// CHECK:         arith.muli %[[LEFT]], %[[RIGHT]] : i64
func.func @each_input_is_cast_to_the_output_type(%A: memref<8x8xi8>, %B: memref<8x8xi64>, %a_zero: i32, %b_zero: i64, %C: memref<8x8xi64>) {
  linalg.quantized_matmul ins(%A, %B, %a_zero, %b_zero : memref<8x8xi8>, memref<8x8xi64>, i32, i64) outs(%C : memref<8x8xi64>)
  func.return
}
