// RUN: vd-opt -p polly-expand-copies %s | filecheck %s

// CHECK-LABEL: @two_reductions(
// CHECK:       vector.reduction <add>
// CHECK:       vector.reduction <maxsi>
func.func @two_reductions(%i: index, %A: memref<?xi32>, %T: memref<?xi32>) {
  polly.code {
    polly.stmt @S(i) domain "true" {
      %a = polly.load %A "[i]" : memref<?xi32> -> i32
      %sum = polly.load %T "[0]" : memref<?xi32> -> i32
      %sum_next = arith.addi %sum, %a : i32
      polly.store %sum_next, %T "[0]" : memref<?xi32>, i32
      %most = polly.load %T "[1]" : memref<?xi32> -> i32
      %most_next = arith.maxsi %most, %a : i32
      polly.store %most_next, %T "[1]" : memref<?xi32>, i32
    }
    polly.copy @S(i = %i) lanes 4 (i: 1)
  }
  return
}

// CHECK-LABEL: @beside_a_plain_store(
// CHECK:       vector.reduction <add>
// CHECK:       vector.store {{.*}}, %A
func.func @beside_a_plain_store(%i: index, %A: memref<?xi32>, %T: memref<?xi32>) {
  polly.code {
    polly.stmt @S(i) domain "true" {
      %a = polly.load %A "[i]" : memref<?xi32> -> i32
      %sum = polly.load %T "[0]" : memref<?xi32> -> i32
      %sum_next = arith.addi %sum, %a : i32
      polly.store %sum_next, %T "[0]" : memref<?xi32>, i32
      polly.store %a, %A "[i + 8]" : memref<?xi32>, i32
    }
    polly.copy @S(i = %i) lanes 4 (i: 1)
  }
  return
}

// The other store may alias the accumulator.
// CHECK-LABEL: @disturbed(
// CHECK-NOT:   vector.reduction
// CHECK:       return
func.func @disturbed(%i: index, %A: memref<?xi32>, %T: memref<?xi32>) {
  polly.code {
    polly.stmt @S(i) domain "true" {
      %a = polly.load %A "[i]" : memref<?xi32> -> i32
      %sum = polly.load %T "[0]" : memref<?xi32> -> i32
      %sum_next = arith.addi %sum, %a : i32
      polly.store %sum_next, %T "[0]" : memref<?xi32>, i32
      polly.store %a, %T "[i]" : memref<?xi32>, i32
    }
    polly.copy @S(i = %i) lanes 4 (i: 1)
  }
  return
}

// The mask clears the factors, so the products are still added in pairs.
// CHECK-LABEL: @masked_dot_product(
// CHECK-COUNT-2: arith.select %mask, {{.*}} vector<4xi16>
// CHECK:       polly.partial_sum "signed" {{.*}} vector<4xi16>, vector<2xi32> -> vector<2xi32>
// CHECK:       vector.reduction <add>, {{.*}} vector<2xi32>
func.func @masked_dot_product(%i: index, %mask: vector<4xi1>, %A: memref<?xi16>, %B: memref<?xi16>, %T: memref<?xi32>) {
  polly.code {
    polly.stmt @S(i) domain "true" {
      %a = polly.load %A "[i]" : memref<?xi16> -> i16
      %x = arith.extsi %a : i16 to i32
      %b = polly.load %B "[i]" : memref<?xi16> -> i16
      %y = arith.extsi %b : i16 to i32
      %product = arith.muli %x, %y : i32
      %sum = polly.load %T "[0]" : memref<?xi32> -> i32
      %sum_next = arith.addi %sum, %product : i32
      polly.store %sum_next, %T "[0]" : memref<?xi32>, i32
    }
    polly.copy @S(i = %i) lanes 4 (i: 1) mask %mask
  }
  return
}

// CHECK-LABEL: @one_wide_factor(
// CHECK:       arith.select %mask, %product{{.*}} vector<4xi32>
// CHECK-NOT:   polly.partial_sum
// CHECK:       vector.reduction <add>, {{.*}} vector<4xi32>
func.func @one_wide_factor(%i: index, %mask: vector<4xi1>, %A: memref<?xi16>, %B: memref<?xi32>, %T: memref<?xi32>) {
  polly.code {
    polly.stmt @S(i) domain "true" {
      %a = polly.load %A "[i]" : memref<?xi16> -> i16
      %x = arith.extsi %a : i16 to i32
      %y = polly.load %B "[i]" : memref<?xi32> -> i32
      %product = arith.muli %x, %y : i32
      %sum = polly.load %T "[0]" : memref<?xi32> -> i32
      %sum_next = arith.addi %sum, %product : i32
      polly.store %sum_next, %T "[0]" : memref<?xi32>, i32
    }
    polly.copy @S(i = %i) lanes 4 (i: 1) mask %mask
  }
  return
}
