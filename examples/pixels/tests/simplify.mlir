// RUN: xdsl-opt -p pixel-simplify %s | filecheck %s
// RUN: xdsl-opt -p pixel-simplify,pixel-to-arith,vd-optimize,vd-lower-to-llvm %s | filecheck %s --check-prefix LLVM

// CHECK-LABEL: @cancels
// CHECK-NEXT:    return %x
// LLVM-LABEL: llvm.func @cancels
// LLVM-NEXT:     llvm.return
func.func @cancels(%x: i8) -> i8 {
  %black = arith.constant 0 : i8
  %0 = pixel.invert %x : i8
  %1 = pixel.add %black, %0 : i8
  %2 = pixel.invert %1 : i8
  return %2 : i8
}

// CHECK-LABEL: @merges
// CHECK-NEXT:    %[[C:.*]] = arith.constant dense<100> : vector<16xi8>
// CHECK-NEXT:    %[[R:.*]] = pixel.add %x, %[[C]]
// CHECK-NEXT:    return %[[R]]
// LLVM-LABEL: llvm.func @merges
// LLVM:          llvm.xor
// LLVM:          llvm.add
func.func @merges(%x: vector<16xi8>) -> vector<16xi8> {
  %c = arith.constant dense<50> : vector<16xi8>
  %0 = pixel.add %x, %c : vector<16xi8>
  %1 = pixel.add %c, %0 : vector<16xi8>
  return %1 : vector<16xi8>
}

// CHECK-LABEL: @keeps_a_sum_that_is_needed
// CHECK:         %[[A:.*]] = pixel.add %x, %c
// CHECK-NEXT:    pixel.add %[[A]], %c
func.func @keeps_a_sum_that_is_needed(%x: i8) -> (i8, i8) {
  %c = arith.constant 50 : i8
  %0 = pixel.add %x, %c : i8
  %1 = pixel.add %0, %c : i8
  return %0, %1 : i8, i8
}

// CHECK-LABEL: @drops_repeated_operands
// CHECK-NEXT:    %[[R:.*]] = pixel.brightest %x, %y : i8
// CHECK-NEXT:    return %[[R]], %y
// LLVM-LABEL: llvm.func @drops_repeated_operands
// LLVM:          llvm.umax
func.func @drops_repeated_operands(%x: i8, %y: i8) -> (i8, i8) {
  %0 = pixel.brightest %x, %y, %x : i8
  %1 = pixel.brightest %y, %y : i8
  return %0, %1 : i8, i8
}

// CHECK-LABEL: @matches_a_region
// CHECK-NEXT:    %[[R:.*]] = pixel.invert %x
// CHECK-NEXT:    %[[S:.*]] = pixel.on_negative %x
// CHECK:         return %[[R]], %[[S]]
func.func @matches_a_region(%x: i8, %y: i8) -> (i8, i8) {
  %0 = pixel.on_negative %x : i8 {
  ^body(%negative: i8):
    %positive = pixel.invert %negative : i8
    pixel.yield %positive : i8
  }
  %1 = pixel.on_negative %x : i8 {
  ^body(%negative: i8):
    %sum = pixel.add %negative, %y : i8
    pixel.yield %sum : i8
  }
  return %0, %1 : i8, i8
}
