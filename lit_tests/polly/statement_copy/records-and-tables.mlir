// RUN: vd-opt -p 'vd-set-target{cpu=znver3},polly-expand-copies' %s | filecheck %s

// CHECK-LABEL: @words(
// CHECK:       vector.bitcast {{.*}} vector<64xi8> to vector<16xi32>
// CHECK-NOT:   memref.load
// CHECK:       arith.shrui
func.func @words(%i: index, %A: memref<?x4xi8>, %B: memref<?xi32>) {
  polly.code {
    polly.stmt @S(i, j) domain "true" {
      %a = polly.load %A "[i, 0]" : memref<?x4xi8> -> i8
      %b = polly.load %A "[i, 2]" : memref<?x4xi8> -> i8
      %x = arith.extui %a : i8 to i32
      %y = arith.extui %b : i8 to i32
      %product = arith.muli %x, %y : i32
      polly.store %product, %B "[i]" : memref<?xi32>, i32
    }
    polly.copy @S(i = %i, j = %i) lanes 16 (i: 1)
  }
  return
}

// The second load starts one element early, to end with the last lane.
// CHECK-LABEL: @gaps(
// CHECK-COUNT-2: vector.load {{.*}} vector<4xi8>
// CHECK:       vector.shuffle {{.*}} [0, 2, 5, 7]
func.func @gaps(%i: index, %A: memref<?xi8>, %B: memref<?xi8>) {
  polly.code {
    polly.stmt @S(i, j) domain "true" {
      %a = polly.load %A "[2*i]" : memref<?xi8> -> i8
      polly.store %a, %B "[i]" : memref<?xi8>, i8
    }
    polly.copy @S(i = %i, j = %i) lanes 4 (i: 1)
  }
  return
}

// CHECK-LABEL: @gaps_outside_view(
// CHECK-NOT:   vector.load
// CHECK-COUNT-4: memref.load
func.func @gaps_outside_view(%i: index, %A: memref<?x3xi8, strided<[4, 1]>>, %B: memref<?xi8>) {
  polly.code {
    polly.stmt @S(i, j) domain "true" {
      %a = polly.load %A "[i, 1]" : memref<?x3xi8, strided<[4, 1]>> -> i8
      polly.store %a, %B "[i]" : memref<?xi8>, i8
    }
    polly.copy @S(i = %i, j = %i) lanes 4 (i: 1)
  }
  return
}

// CHECK-LABEL: @equal_fields(
// CHECK:       %[[PRODUCT:.*]] = arith.mulf
// CHECK:       vector.store %[[PRODUCT]]
func.func @equal_fields(%i: index, %left: f32, %right: f32, %A: memref<?x2xf32>) {
  polly.code {
    polly.stmt @S(i, j) domain "true" {
      %a = polly.load %A "[i, 0]" : memref<?x2xf32> -> f32
      %b = polly.load %A "[i, 1]" : memref<?x2xf32> -> f32
      %x = arith.mulf %a, %left : f32
      %y = arith.mulf %b, %right : f32
      polly.store %x, %A "[i, 0]" : memref<?x2xf32>, f32
      polly.store %y, %A "[i, 1]" : memref<?x2xf32>, f32
    }
    polly.copy @S(i = %i, j = %i) lanes 8 (i: 1)
  }
  return
}

// CHECK-LABEL: @different_fields(
// CHECK:       arith.addf
// CHECK:       %[[RECORDS:.*]] = vector.shuffle
// CHECK:       vector.store %[[RECORDS]]
func.func @different_fields(%i: index, %left: f32, %right: f32, %A: memref<?x2xf32>) {
  polly.code {
    polly.stmt @S(i, j) domain "true" {
      %a = polly.load %A "[i, 0]" : memref<?x2xf32> -> f32
      %b = polly.load %A "[i, 1]" : memref<?x2xf32> -> f32
      %x = arith.mulf %a, %left : f32
      %y = arith.addf %b, %right : f32
      polly.store %x, %A "[i, 0]" : memref<?x2xf32>, f32
      polly.store %y, %A "[i, 1]" : memref<?x2xf32>, f32
    }
    polly.copy @S(i = %i, j = %i) lanes 8 (i: 1)
  }
  return
}

// CHECK-LABEL: @table(
// CHECK:       polly.lookup {{.*}} vector<64xi8>, vector<32xi8> ->
func.func @table(%i: index, %A: memref<?xi8>, %T: memref<64xi8>) {
  polly.code {
    polly.stmt @S(i, j) domain "true" {
      %a = polly.load %A "[i]" : memref<?xi8> -> i8
      %limit = arith.constant 63 : i8
      %low = arith.andi %a, %limit : i8
      %k = arith.index_castui %low : i8 to index
      %x = polly.load %T "[_]" (%k) : memref<64xi8> -> i8
      polly.store %x, %A "[i]" : memref<?xi8>, i8
    }
    polly.copy @S(i = %i, j = %i) lanes 32 (i: 1)
  }
  return
}

// A subscript may lie outside the table, which checked code must report.
// CHECK-LABEL: @short_table(
// CHECK-NOT:   polly.lookup
// CHECK:       vector.gather
func.func @short_table(%i: index, %A: memref<?xi8>, %T: memref<63xi8>) {
  polly.code {
    polly.stmt @S(i, j) domain "true" {
      %a = polly.load %A "[i]" : memref<?xi8> -> i8
      %limit = arith.constant 63 : i8
      %low = arith.andi %a, %limit : i8
      %k = arith.index_castui %low : i8 to index
      %x = polly.load %T "[_]" (%k) : memref<63xi8> -> i8
      polly.store %x, %A "[i]" : memref<?xi8>, i8
    }
    polly.copy @S(i = %i, j = %i) lanes 32 (i: 1)
  }
  return
}

// CHECK-LABEL: @byte_triples(
// CHECK:       vector.load {{.*}} vector<48xi8>
// CHECK-COUNT-3: vector.shuffle
func.func @byte_triples(%i: index, %A: memref<?x3xi8>, %B: memref<?xi16>) {
  polly.code {
    polly.stmt @S(i) domain "true" {
      %a = polly.load %A "[i, 0]" : memref<?x3xi8> -> i8
      %b = polly.load %A "[i, 1]" : memref<?x3xi8> -> i8
      %c = polly.load %A "[i, 2]" : memref<?x3xi8> -> i8
      %x = arith.extui %a : i8 to i16
      %y = arith.extui %b : i8 to i16
      %z = arith.extui %c : i8 to i16
      %product = arith.muli %x, %y : i16
      %sum = arith.addi %product, %z : i16
      polly.store %sum, %B "[i]" : memref<?xi16>, i16
    }
    polly.copy @S(i = %i) lanes 16 (i: 1)
  }
  return
}
