// RUN: vd-opt -p vd-normalize %s | filecheck %s

// CHECK-LABEL: @only_safe_invariants_leave_the_nest
// CHECK:         %product = arith.muli %a, %b : i32
// CHECK:         %third = arith.divsi %product, %three
// CHECK:         scf.for %i
// CHECK-NEXT:      %quotient = arith.divsi %third, %b
// CHECK-NEXT:      %shifted = arith.shli %a, %b
// CHECK-NEXT:      %loaded = memref.load %K[]
func.func private @use(i32, i32, i32)
func.func @only_safe_invariants_leave_the_nest(%n: index, %a: i32, %b: i32, %K: memref<i32>) {
  affine.for %i = 0 to %n {
    %product = arith.muli %a, %b overflow<nsw> : i32
    %three = arith.constant 3 : i32
    %third = arith.divsi %product, %three : i32
    %quotient = arith.divsi %third, %b : i32
    %shifted = arith.shli %a, %b : i32
    %loaded = memref.load %K[] : memref<i32>
    func.call @use(%quotient, %shifted, %loaded) : (i32, i32, i32) -> ()
  }
  return
}

// CHECK-LABEL: @loads_merge_until_a_store
// CHECK:         %zero = arith.constant 0.0
// CHECK:         %negative_zero = arith.constant -0.0
// CHECK:           %x = memref.load %A
// CHECK-NEXT:      %sum = arith.addf %x, %x
// CHECK-NEXT:      memref.store %sum, %B
// CHECK-NEXT:      %z = memref.load %A
func.func private @take(f32, f32, f32)
func.func @loads_merge_until_a_store(%A: memref<9xf32>, %B: memref<9xf32>) {
  %zero = arith.constant 0.0 : f32
  %negative_zero = arith.constant -0.0 : f32
  affine.for %i = 0 to 8 {
    %x = affine.load %A[%i + 1] : memref<9xf32>
    %y = affine.load %A[%i + 1] : memref<9xf32>
    %sum = arith.addf %x, %y : f32
    affine.store %sum, %B[%i] : memref<9xf32>
    %z = affine.load %A[%i + 1] : memref<9xf32>
    func.call @take(%z, %zero, %negative_zero) : (f32, f32, f32) -> ()
  }
  return
}

// The dead and the constant variable go, and the others take the order of their assignments.
// CHECK-LABEL: @iter_args_are_pruned_and_sorted
// CHECK:         %[[FIRST:[^ ]*]], %[[SECOND:[^ ]*]] = scf.for {{.*}} iter_args(%first = %x, %second = %y)
// CHECK-NEXT:      arith.mulf %first, %y
// CHECK-NEXT:      arith.addf %second,
// CHECK-NEXT:      scf.yield
// CHECK:         return %[[SECOND]], %y, %[[FIRST]]
func.func @iter_args_are_pruned_and_sorted(%x: f32, %y: f32) -> (f32, f32, f32) {
  %r:4 = affine.for %i = 0 to 8
      iter_args(%second = %y, %dead = %x, %constant = %y, %first = %x) -> (f32, f32, f32, f32) {
    %0 = arith.mulf %first, %constant : f32
    %1 = arith.addf %second, %0 : f32
    %2 = arith.subf %dead, %1 : f32
    affine.yield %1, %2, %constant, %0 : f32, f32, f32, f32
  }
  return %r#0, %r#2, %r#3 : f32, f32, f32
}

// CHECK-LABEL: @integers_fold
// CHECK-DAG:     %[[WRAPPED:.*]] = arith.constant -56 : i8
// CHECK-DAG:     %[[TWO:.*]] = arith.constant 2 : i8
// CHECK-DAG:     %[[ZERO:.*]] = arith.constant 0 : i32
// CHECK:         func.call @show(%[[WRAPPED]], %[[TWO]], %[[ZERO]], %a, %b)
func.func private @show(i8, i8, i32, i32, i32)
func.func @integers_fold(%a: i32, %b: i32) {
  affine.for %i = 0 to 8 {
    %wide = arith.constant 356 : i32
    %hundred = arith.trunci %wide : i32 to i8
    %wrapped = arith.addi %hundred, %hundred : i8
    %least = arith.minsi %wrapped, %hundred : i8
    %greatest = arith.maxsi %wrapped, %hundred : i8
    %square = arith.muli %hundred, %hundred : i8
    %difference = arith.subi %greatest, %square : i8
    %two = arith.ceildivui %greatest, %difference : i8
    %zero = arith.subi %a, %a : i32
    %index = arith.index_cast %a : i32 to index
    %same_a = arith.index_cast %index : index to i32
    %sum = arith.addi %a, %b : i32
    %same_b = arith.subi %sum, %a : i32
    %also_b = arith.addi %zero, %same_b : i32
    func.call @show(%least, %two, %zero, %same_a, %also_b) : (i8, i8, i32, i32, i32) -> ()
  }
  return
}

// CHECK-LABEL: @integer_of_both_arms_is_hoisted
// CHECK:         %[[NEXT:.*]] = arith.addi %i, %k
// CHECK-NEXT:    scf.if %p {
// CHECK-NEXT:      memref.store %x, %A[%[[NEXT]]]
// CHECK-NEXT:    } else {
// CHECK-NEXT:      %[[ONE_ARM:.*]] = arith.muli %i, %k
// CHECK-NEXT:      memref.store %[[ONE_ARM]], %A[%[[NEXT]]]
func.func @integer_of_both_arms_is_hoisted(%p: i1, %k: index, %x: index, %A: memref<?xindex>) {
  affine.for %i = 0 to 100 {
    scf.if %p {
      %j = arith.addi %i, %k : index
      memref.store %x, %A[%j] : memref<?xindex>
    } else {
      %j = arith.addi %i, %k : index
      %y = arith.muli %i, %k : index
      memref.store %y, %A[%j] : memref<?xindex>
    }
  }
  return
}
