// RUN: vd-opt -p 'polly-expand-copies' %s | filecheck %s

// A constant and an argument stay, an iterator is replaced, and copies keep names and flags.
// CHECK-LABEL: @operands(
// CHECK-NEXT:  %two = arith.constant 2.0
// CHECK-NEXT:  %a = memref.load %A[%i]
// CHECK-NEXT:  %scaled = arith.mulf %a, %s fastmath<nsz>
// CHECK-NEXT:  %sum = arith.addf %scaled, %two
// CHECK-NEXT:  memref.store %sum, %B[%i]
// CHECK-NEXT:  return
func.func @operands(%i: index, %s: f32, %A: memref<?xf32>, %B: memref<?xf32>) {
  polly.code {
    polly.stmt @S(i) domain "true" {
      %two = arith.constant 2.0 : f32
      %a = polly.load %A "[i]" : memref<?xf32> -> f32
      %scaled = arith.mulf %a, %s fastmath<nsz> : f32
      %sum = arith.addf %scaled, %two : f32
      polly.store %sum, %B "[i]" : memref<?xf32>, f32
    }
    polly.copy @S(i = %i)
  }
  return
}

// CHECK-LABEL: @function_of_the_iterators(
// CHECK:       %[[TWICE:[a-z0-9_]+]] = arith.muli %i
// CHECK-NEXT:  %[[SUM:[a-z0-9_]+]] = arith.addi %[[TWICE]], %n
// CHECK-NEXT:  %narrow = arith.index_cast %[[SUM]] : index to i32
// CHECK:       %[[HALF:[a-z0-9_]+]] = arith.shrsi %i
// CHECK-NEXT:  memref.store %narrow, %A[%[[HALF]]]
func.func @function_of_the_iterators(%i: index, %n: index, %A: memref<?xi32>) {
  polly.code {
    polly.stmt @S(i) domain "true" {
      %index = polly.index "2i + n"
      %narrow = arith.index_cast %index : index to i32
      polly.store %narrow, %A "[floor(i/2)]" : memref<?xi32>, i32
    }
    polly.copy @S(i = %i, n = %n)
  }
  return
}

// CHECK-LABEL: @changed_relation(
// CHECK:       %[[BACK:[a-z0-9_]+]] = arith.constant -8
// CHECK-NEXT:  %[[START:[a-z0-9_]+]] = arith.muli %t, %[[BACK]]
// CHECK-NEXT:  %[[ROW:[a-z0-9_]+]] = arith.addi %i, %[[START]]
// CHECK:       %a = memref.load %P[%[[ROW]], %{{[a-z0-9_]+}}]
// CHECK-NEXT:  memref.store %a, %B[%i]
func.func @changed_relation(%i: index, %t: index, %A: memref<?xf32>, %B: memref<?xf32>, %P: memref<8x2xf32>) {
  polly.code {
    polly.stmt @S(i) domain "true" {
      %a = polly.load %A "[i]" via %P "[i - 8t, 1]" : memref<8x2xf32> : memref<?xf32> -> f32
      polly.store %a, %B "[i]" : memref<?xf32>, f32
    }
    polly.copy @S(i = %i, t = %t)
  }
  return
}

// CHECK-LABEL: @staged(
// CHECK-NEXT:  %p = memref.load %P[%i]
// CHECK-NEXT:  memref.store %p, %B[%i]
func.func @staged(%i: index, %A: memref<?xf32>, %B: memref<?xf32>, %P: memref<8xf32>) {
  polly.code {
    polly.stmt @S(i) domain "true" {
      %a = polly.load %A "[i]" : memref<?xf32> -> f32
      %square = arith.mulf %a, %a : f32
      %p = polly.staged %square in %P "[i]" by @Fill : memref<8xf32>
      polly.store %p, %B "[i]" : memref<?xf32>, f32
    }
    polly.copy @S(i = %i) staged [@Fill]
  }
  return
}

// CHECK-LABEL: @not_staged(
// CHECK-NEXT:  %a = memref.load %A[%i]
// CHECK-NEXT:  memref.store %a, %B[%i]
func.func @not_staged(%i: index, %A: memref<?xf32>, %B: memref<?xf32>, %P: memref<8xf32>) {
  polly.code {
    polly.stmt @S(i) domain "true" {
      %a = polly.load %A "[i]" : memref<?xf32> -> f32
      %p = polly.staged %a in %P "[i]" by @Fill : memref<8xf32>
      polly.store %p, %B "[i]" : memref<?xf32>, f32
    }
    polly.copy @S(i = %i)
  }
  return
}

// The copies share their load.
// CHECK-LABEL: @unrolled(
// CHECK:       %a = memref.load %A
// CHECK-NEXT:  memref.store %a, %B[%i]
// CHECK-NEXT:  %[[THREE:[a-z0-9_]+]] = arith.constant 3
// CHECK-NEXT:  %[[NEXT:[a-z0-9_]+]] = arith.addi %i, %[[THREE]]
// CHECK-NEXT:  memref.store %a, %B[%[[NEXT]]]
func.func @unrolled(%i: index, %A: memref<?xf32>, %B: memref<?xf32>) {
  polly.code {
    polly.stmt @S(i) domain "true" {
      %a = polly.load %A "[0]" : memref<?xf32> -> f32
      polly.store %a, %B "[i]" : memref<?xf32>, f32
    }
    polly.copy @S(i = %i) unroll 2 (i: 3)
  }
  return
}

// Nothing is hoisted out of a loop that may be empty without a test.
// CHECK-LABEL: @accumulator_in_a_register(
// CHECK:       %[[BEFORE:[a-z0-9_]+]] = memref.load %sum[]
// CHECK-NEXT:  %[[AFTER:[a-z0-9_]+]] = scf.for %i {{.*}} iter_args(%{{[a-z0-9_]+}} = %[[BEFORE]])
// CHECK-NOT:   memref.load %sum
// CHECK:       memref.store %[[AFTER]], %sum[]
// CHECK-NEXT:  %[[RUNS:[a-z0-9_]+]] = arith.cmpi slt, %first, %stop
// CHECK-NEXT:  scf.if %[[RUNS]] {
// CHECK-NEXT:  memref.load %sum[]
// CHECK-NEXT:  scf.for %j
func.func @accumulator_in_a_register(%first: index, %stop: index, %A: memref<?xf32>, %sum: memref<f32>) {
  %c1 = arith.constant 1 : index
  polly.code {
    polly.stmt @S(i) domain "true" {
      %s = polly.load %sum "[]" : memref<f32> -> f32
      %a = polly.load %A "[i]" : memref<?xf32> -> f32
      %next = arith.addf %s, %a : f32
      polly.store %next, %sum "[]" : memref<f32>, f32
    }
    scf.for %i = %first to %stop step %c1 {
      polly.copy @S(i = %i)
    } {polly.entered}
    scf.for %j = %first to %stop step %c1 {
      polly.copy @S(i = %j)
    }
  }
  return
}

// What an iteration stored passes through one register for each iteration until it is read.
// CHECK-LABEL: @recurrence_at_distance_two(
// CHECK-COUNT-2: memref.load %A
// CHECK:       scf.for {{.*}} iter_args(%[[NEWER:[a-z0-9_]+]] = %{{.*}}, %[[OLDER:[a-z0-9_]+]] = %{{.*}})
// CHECK-NOT:   memref.load
// CHECK:       %square = arith.mulf %[[OLDER]], %[[OLDER]]
// CHECK:       scf.yield %square, %[[NEWER]]
func.func @recurrence_at_distance_two(%start: index, %n: index, %A: memref<?xf32>) {
  %one = arith.constant 1 : index
  polly.code {
    polly.stmt @S(i) domain "true" {
      %a = polly.load %A "[i - 2]" : memref<?xf32> -> f32
      %square = arith.mulf %a, %a : f32
      polly.store %square, %A "[i]" : memref<?xf32>, f32
    }
    scf.for %i = %start to %n step %one {
      polly.copy @S(i = %i)
    }
  }
  return
}

// `A[n]` may be the element that is on its way.
// CHECK-LABEL: @recurrence_beside_unknown_store(
// CHECK-NOT:   iter_args
// CHECK:       scf.for
// CHECK-NOT:   iter_args
// CHECK:       memref.load %A
func.func @recurrence_beside_unknown_store(%start: index, %n: index, %A: memref<?xf32>) {
  %one = arith.constant 1 : index
  polly.code {
    polly.stmt @S(i) domain "true" {
      %a = polly.load %A "[i - 2]" : memref<?xf32> -> f32
      %square = arith.mulf %a, %a : f32
      polly.store %square, %A "[i]" : memref<?xf32>, f32
      polly.store %a, %A "[n]" : memref<?xf32>, f32
    }
    scf.for %i = %start to %n step %one {
      polly.copy @S(i = %i, n = %n)
    }
  }
  return
}

// The dead load is erased before the copy is expanded, and `apart` still names the store.
// CHECK-LABEL: @apart_counts_dead_accesses(
// CHECK:       %[[B:[a-z0-9_]+]] = memref.load %A[%n]
// CHECK:       scf.for
// CHECK-NOT:   memref.load
// CHECK:       memref.store %[[B]], %A
func.func @apart_counts_dead_accesses(%start: index, %n: index, %A: memref<?xf32>) {
  %one = arith.constant 1 : index
  polly.code {
    polly.stmt @S(i) domain "true" {
      %dead = polly.load %A "[i]" : memref<?xf32> -> f32
      %b = polly.load %A "[n]" : memref<?xf32> -> f32
      polly.store %b, %A "[i]" : memref<?xf32>, f32
    }
    scf.for %i = %start to %n step %one {
      polly.copy @S(i = %i, n = %n) apart [2]
    }
  }
  return
}
