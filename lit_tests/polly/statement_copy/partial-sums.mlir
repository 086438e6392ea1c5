// RUN: vd-opt -p 'vd-set-target{cpu=znver3},polly-expand-copies' %s | filecheck %s
// RUN: vd-opt -p 'vd-set-target{cpu=znver5},polly-expand-copies' %s | filecheck %s --check-prefix=VNNI

// Without VNNI, bytes are extended: the one instruction for them would saturate.
// CHECK-LABEL: @mixed_bytes(
// CHECK:       polly.partial_sum "signed" {{.*}} vector<32xi16>, vector<16xi32> ->
// VNNI:        polly.partial_sum "mixed" %{{.*}}, %b, %a {{.*}} vector<32xi8>, vector<8xi32> ->
func.func @mixed_bytes(%i: index, %A: memref<?xi8>, %B: memref<?xi8>, %S: memref<?xi32>) {
  polly.code {
    polly.stmt @S(i, j) domain "true" {
      %a = polly.load %A "[i]" : memref<?xi8> -> i8
      %b = polly.load %B "[i + j]" : memref<?xi8> -> i8
      %x = arith.extsi %a : i8 to i32
      %y = arith.extui %b : i8 to i32
      %term = arith.muli %x, %y : i32
      %sum = polly.load %S "[0]" : memref<?xi32> -> i32
      %next = arith.addi %sum, %term : i32
      polly.store %next, %S "[0]" : memref<?xi32>, i32
    }
    polly.copy @S(i = %i, j = %i) lanes 32 (i: 1)
  }
  return
}

// CHECK-LABEL: @distance(
// CHECK:       polly.partial_sum "distance" {{.*}} vector<32xi8>, vector<8xi32> ->
func.func @distance(%i: index, %A: memref<?xi8>, %B: memref<?xi8>, %S: memref<?xi32>) {
  polly.code {
    polly.stmt @S(i, j) domain "true" {
      %a = polly.load %A "[i]" : memref<?xi8> -> i8
      %b = polly.load %B "[i + j]" : memref<?xi8> -> i8
      %x = arith.extui %a : i8 to i32
      %y = arith.extui %b : i8 to i32
      %difference = arith.subi %x, %y : i32
      %term = math.absi %difference : i32
      %sum = polly.load %S "[0]" : memref<?xi32> -> i32
      %next = arith.addi %sum, %term : i32
      polly.store %next, %S "[0]" : memref<?xi32>, i32
    }
    polly.copy @S(i = %i, j = %i) lanes 32 (i: 1)
  }
  return
}

// An unsigned 16-bit factor does not fit a signed one.
// CHECK-LABEL: @unsigned_words(
// CHECK-NOT:   polly.partial_sum
// CHECK:       vector.reduction <add>, {{.*}} vector<16xi32>
func.func @unsigned_words(%i: index, %A: memref<?xi16>, %B: memref<?xi16>, %S: memref<?xi32>) {
  polly.code {
    polly.stmt @S(i, j) domain "true" {
      %a = polly.load %A "[i]" : memref<?xi16> -> i16
      %b = polly.load %B "[i + j]" : memref<?xi16> -> i16
      %x = arith.extui %a : i16 to i32
      %y = arith.extsi %b : i16 to i32
      %term = arith.muli %x, %y : i32
      %sum = polly.load %S "[0]" : memref<?xi32> -> i32
      %next = arith.addi %sum, %term : i32
      polly.store %next, %S "[0]" : memref<?xi32>, i32
    }
    polly.copy @S(i = %i, j = %i) lanes 16 (i: 1)
  }
  return
}

// Four accumulators are reduced together, and update their elements as one vector.
// CHECK-LABEL: @shared_reduction(
// CHECK-COUNT-4: polly.partial_sum
// CHECK-NOT:   vector.reduction
// CHECK:       vector.store {{.*}} vector<4xi32>
func.func @shared_reduction(%i: index, %A: memref<?xi16>, %B: memref<?xi16>, %S: memref<?xi32>) {
  polly.code {
    polly.stmt @S(i, j) domain "true" {
      %a = polly.load %A "[i]" : memref<?xi16> -> i16
      %b = polly.load %B "[i + j]" : memref<?xi16> -> i16
      %x = arith.extsi %a : i16 to i32
      %y = arith.extsi %b : i16 to i32
      %term = arith.muli %x, %y : i32
      %sum = polly.load %S "[j]" : memref<?xi32> -> i32
      %next = arith.addi %sum, %term : i32
      polly.store %next, %S "[j]" : memref<?xi32>, i32
    }
    polly.copy @S(i = %i, j = %i) lanes 16 (i: 1) unroll 4 (j: 1)
  }
  return
}
