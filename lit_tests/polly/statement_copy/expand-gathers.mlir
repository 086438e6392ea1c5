// RUN: vd-opt -p polly-expand-copies %s | filecheck %s

// Each lane loads both of its elements at once.
// CHECK-LABEL: @neighbours(
// CHECK-NOT:   vector.gather
// CHECK-COUNT-4: vector.load %B{{.*}} vector<2xf32>
// CHECK-NOT:   %B[
// CHECK:       return
func.func @neighbours(%i: index, %X: memref<?xi32>, %A: memref<?xf32>, %B: memref<?xf32>) {
  polly.code {
    polly.stmt @S(i) domain "true" {
      %x = polly.load %X "[i]" : memref<?xi32> -> i32
      %p = arith.index_cast %x : i32 to index
      %gap = arith.constant 1 : index
      %q = arith.addi %p, %gap : index
      %a = polly.load %B "[_]"(%p) : memref<?xf32> -> f32
      %b = polly.load %B "[_]"(%q) : memref<?xf32> -> f32
      %c = arith.subf %a, %b : f32
      polly.store %c, %A "[i]" : memref<?xf32>, f32
    }
    polly.copy @S(i = %i) lanes 4 (i: 1)
  }
  return
}

// CHECK-LABEL: @fields_of_a_record(
// CHECK-NOT:   vector.gather
// CHECK-COUNT-4: vector.load %B{{.*}} vector<2xf32>
// CHECK-NOT:   %B[
// CHECK:       return
func.func @fields_of_a_record(%i: index, %X: memref<?xi32>, %A: memref<?xf32>, %B: memref<?x4xf32>) {
  polly.code {
    polly.stmt @S(i) domain "true" {
      %x = polly.load %X "[i]" : memref<?xi32> -> i32
      %p = arith.index_cast %x : i32 to index
      %a = polly.load %B "[_, 2]"(%p) : memref<?x4xf32> -> f32
      %b = polly.load %B "[_, 1]"(%p) : memref<?x4xf32> -> f32
      %c = arith.subf %a, %b : f32
      polly.store %c, %A "[i]" : memref<?xf32>, f32
    }
    polly.copy @S(i = %i) lanes 4 (i: 1)
  }
  return
}

// The source does not access the element between them.
// CHECK-LABEL: @gap(
// CHECK-COUNT-2: vector.gather %B
func.func @gap(%i: index, %X: memref<?xi32>, %A: memref<?xf32>, %B: memref<?xf32>) {
  polly.code {
    polly.stmt @S(i) domain "true" {
      %x = polly.load %X "[i]" : memref<?xi32> -> i32
      %p = arith.index_cast %x : i32 to index
      %gap = arith.constant 2 : index
      %q = arith.addi %p, %gap : index
      %a = polly.load %B "[_]"(%p) : memref<?xf32> -> f32
      %b = polly.load %B "[_]"(%q) : memref<?xf32> -> f32
      %c = arith.subf %a, %b : f32
      polly.store %c, %A "[i]" : memref<?xf32>, f32
    }
    polly.copy @S(i = %i) lanes 4 (i: 1)
  }
  return
}

// CHECK-LABEL: @masked(
// CHECK-COUNT-2: vector.gather %B
func.func @masked(%i: index, %mask: vector<4xi1>, %X: memref<?xi32>, %A: memref<?xf32>, %B: memref<?xf32>) {
  polly.code {
    polly.stmt @S(i) domain "true" {
      %x = polly.load %X "[i]" : memref<?xi32> -> i32
      %p = arith.index_cast %x : i32 to index
      %gap = arith.constant 1 : index
      %q = arith.addi %p, %gap : index
      %a = polly.load %B "[_]"(%p) : memref<?xf32> -> f32
      %b = polly.load %B "[_]"(%q) : memref<?xf32> -> f32
      %c = arith.subf %a, %b : f32
      polly.store %c, %A "[i]" : memref<?xf32>, f32
    }
    polly.copy @S(i = %i) lanes 4 (i: 1) mask %mask
  }
  return
}

// CHECK-LABEL: @written(
// CHECK-COUNT-2: vector.gather %B
func.func @written(%i: index, %X: memref<?xi32>, %B: memref<?xf32>) {
  polly.code {
    polly.stmt @S(i) domain "true" {
      %x = polly.load %X "[i]" : memref<?xi32> -> i32
      %p = arith.index_cast %x : i32 to index
      %gap = arith.constant 1 : index
      %q = arith.addi %p, %gap : index
      %a = polly.load %B "[_]"(%p) : memref<?xf32> -> f32
      %b = polly.load %B "[_]"(%q) : memref<?xf32> -> f32
      %c = arith.subf %a, %b : f32
      polly.store %c, %B "[i]" : memref<?xf32>, f32
    }
    polly.copy @S(i = %i) lanes 4 (i: 1)
  }
  return
}

// CHECK-LABEL: @index_that_may_wrap(
// CHECK-COUNT-2: vector.gather %B
func.func @index_that_may_wrap(%i: index, %X: memref<?xi8>, %A: memref<?xf32>, %B: memref<?xf32>) {
  polly.code {
    polly.stmt @S(i) domain "true" {
      %x = polly.load %X "[i]" : memref<?xi8> -> i8
      %p = arith.index_cast %x : i8 to index
      %gap = arith.constant 1 : i8
      %y = arith.addi %x, %gap : i8
      %q = arith.index_cast %y : i8 to index
      %a = polly.load %B "[_]"(%p) : memref<?xf32> -> f32
      %b = polly.load %B "[_]"(%q) : memref<?xf32> -> f32
      %c = arith.subf %a, %b : f32
      polly.store %c, %A "[i]" : memref<?xf32>, f32
    }
    polly.copy @S(i = %i) lanes 4 (i: 1)
  }
  return
}
