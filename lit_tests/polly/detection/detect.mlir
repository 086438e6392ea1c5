// RUN: vd-opt -p polly-detect %s | filecheck %s

// CHECK-LABEL: @imperfect_and_triangular(
// CHECK:       polly.scop(n = %n) {
// CHECK-NEXT:  polly.stmt @S0(i, j) at [0, 0, 0] domain "j >= 0 and i > j and i >= 0 and n > i" {
// CHECK-NEXT:  %[[L:[a-z0-9_]+]] = polly.load %L "[i, j]"
// CHECK-NEXT:  polly.store %[[L]], %x "[j + 1]"
// CHECK:       polly.stmt @S1(i) at [0, 1] domain "i >= 0 and n > i" {
// CHECK:       } schedule {
// CHECK-NEXT:  polly.band "c0" = {S0 = "i", S1 = "i"} {
// CHECK-NEXT:  polly.band "c1" = {S0 = "j"} {
// CHECK-NEXT:  polly.run @S0
// CHECK-NEXT:  }
// CHECK-NEXT:  polly.run @S1
// CHECK:       } otherwise {
// CHECK-NEXT:  scf.for %i
func.func @imperfect_and_triangular(%n: index, %L: memref<?x?xf64>, %x: memref<?xf64>) {
  affine.for %i = 0 to %n {
    affine.for %j = 0 to affine_map<(i) -> (i)>(%i) {
      %l = affine.load %L[%i, %j] : memref<?x?xf64>
      affine.store %l, %x[%j + 1] : memref<?xf64>
    }
    %d = affine.load %L[%i, %i] : memref<?x?xf64>
    affine.store %d, %x[%i] : memref<?xf64>
  }
  return
}

// An iterator counts the steps, and a guard becomes part of the domain.
// CHECK-LABEL: @steps_and_guards(
// CHECK:       polly.stmt @S0(i) at [0, 0] domain "i >= 3 and n >= 2 + 3i" {
// CHECK-NEXT:  polly.store %s, %A "[floor((3*i + 1)/2)]"
// CHECK:       polly.stmt @S1(i) at [0, 1] domain "0 <= i <= 2 and n >= 2 + 3i" {
// CHECK-NEXT:  polly.store %s, %A "[3*i + 1]"
func.func @steps_and_guards(%n: index, %s: f32, %A: memref<?xf32>) {
  affine.for %i = 1 to %n step 3 {
    affine.if affine_set<(i) : (i - 10 >= 0)>(%i) {
      affine.store %s, %A[%i floordiv 2] : memref<?xf32>
    } else {
      affine.store %s, %A[%i] : memref<?xf32>
    }
  }
  return
}

// CHECK-LABEL: @carried_scalar(
// CHECK:       %[[AFTER:[a-z0-9_]+]] = memref.alloca() : memref<f32>
// CHECK:       %[[CELL:[a-z0-9_]+]] = polly.array "[]" : memref<f32>
// CHECK:       polly.store %start, %[[CELL]] "[]"
// CHECK:       polly.stmt @S1(i)
// CHECK-NEXT:  polly.load %[[CELL]] "[]"
// CHECK:       polly.store %next, %[[CELL]] "[]"
// CHECK:       polly.store %{{[a-z0-9_]+}}, %[[AFTER]] "[]"
// CHECK:       %[[SUM:[a-z0-9_]+]] = memref.load %[[AFTER]][]
// CHECK-NEXT:  return %[[SUM]]
func.func @carried_scalar(%n: index, %start: f32, %A: memref<?xf32>) -> f32 {
  %sum = affine.for %i = 0 to %n iter_args(%s = %start) -> f32 {
    %a = affine.load %A[%i] : memref<?xf32>
    %next = arith.addf %s, %a : f32
    affine.yield %next : f32
  }
  return %sum : f32
}

// CHECK-LABEL: @indirect_subscript(
// CHECK:       %[[AT:[a-z0-9_]+]] = polly.load %I "[i]"
// CHECK-NEXT:  %[[TWICE:[a-z0-9_]+]] = polly.index "2*i"
// CHECK-NEXT:  polly.store %[[TWICE]], %A "[i, _]"(%[[AT]])
func.func @indirect_subscript(%n: index, %I: memref<?xindex>, %A: memref<?x?xindex>) {
  affine.for %i = 0 to %n {
    %at = affine.load %I[%i] : memref<?xindex>
    %twice = arith.addi %i, %i : index
    memref.store %twice, %A[%i, %at] : memref<?x?xindex>
  }
  return
}

// CHECK-LABEL: @condition_on_data(
// CHECK:       polly.stmt @S0(i)
// CHECK:       scf.if %above {
// CHECK-NEXT:  polly.store %limit, %A "[i]"
func.func @condition_on_data(%n: index, %limit: f32, %A: memref<?xf32>) {
  affine.for %i = 0 to %n {
    %a = affine.load %A[%i] : memref<?xf32>
    %above = arith.cmpf ogt, %a, %limit : f32
    scf.if %above {
      affine.store %limit, %A[%i] : memref<?xf32>
    }
  }
  return
}

// CHECK-LABEL: @select_as_minimum(
// CHECK:       arith.minsi %n, %m
// CHECK:       polly.stmt @S0(i) at [0, 0] domain "i >= 0 and n > i and m > i"
func.func @select_as_minimum(%n: index, %m: index, %s: f32, %A: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %less = arith.cmpi slt, %n, %m : index
  %stop = arith.select %less, %n, %m : index
  scf.for %i = %c0 to %stop step %c1 {
    memref.store %s, %A[%i] : memref<?xf32>
  }
  return
}

// CHECK-LABEL: @select_on_equality(
// CHECK-NEXT:  arith.cmpi eq
// CHECK-NEXT:  arith.select
func.func @select_on_equality(%n: index, %m: index) -> index {
  %same = arith.cmpi eq, %n, %m : index
  %either = arith.select %same, %n, %m : index
  return %either : index
}

// The sum is affine only where it does not wrap.
// CHECK-LABEL: @narrow_arithmetic(
// CHECK:       polly.scop(n = %n, k = %{{[a-z0-9_]+}}) assume "n <= 128 and {{.*}}n <= 128 - k
// CHECK:       polly.store %s, %A "[i + k]"
func.func @narrow_arithmetic(%n: index, %k: i8, %s: f32, %A: memref<?xf32>) {
  affine.for %i = 0 to %n {
    %narrow = arith.index_cast %i : index to i8
    %sum = arith.addi %narrow, %k : i8
    %at = arith.index_cast %sum : i8 to index
    memref.store %s, %A[%at] : memref<?xf32>
  }
  return
}

// CHECK-LABEL: @flat_subscript(
// CHECK:       %[[ROWS:.*]] = memref.reinterpret_cast %A {{.*}}strides: [%n, 1]
// CHECK:       polly.store %s, %[[ROWS]] "[i, j]"
func.func @flat_subscript(%n: index, %s: f32, %A: memref<?xf32>) {
  affine.for %i = 0 to %n {
    affine.for %j = 0 to %n {
      %row = arith.muli %i, %n : index
      %at = arith.addi %row, %j : index
      memref.store %s, %A[%at] : memref<?xf32>
    }
  }
  return
}
