// RUN: vd-opt -p polly-detect %s | filecheck %s

// CHECK-LABEL: @selected_update(
// CHECK:       polly.stmt
// CHECK:       %[[TERM:[a-z0-9_]+]] = arith.select %c, %y, %
// CHECK:       arith.addi %x, %[[TERM]]
// CHECK:       } schedule
func.func @selected_update(%n: index, %C: memref<?xi1>, %A: memref<?xi32>, %S: memref<i32>, %y: i32) {
  affine.for %i = 0 to %n {
    %c = affine.load %C[%i] : memref<?xi1>
    %x = affine.load %S[] : memref<i32>
    %s = arith.addi %y, %x : i32
    %r = arith.select %c, %s, %x : i32
    affine.store %r, %S[] : memref<i32>
  }
  return
}

// CHECK-LABEL: @branch_equals_select(
// CHECK:       polly.stmt
// CHECK-NOT:   scf.if
// CHECK:       %[[TERM:[a-z0-9_]+]] = arith.select %c, %y, %
// CHECK:       arith.addi %x, %[[TERM]]
// CHECK:       } schedule
func.func @branch_equals_select(%n: index, %C: memref<?xi1>, %A: memref<?xi32>, %S: memref<i32>, %y: i32) {
  affine.for %i = 0 to %n {
    %c = affine.load %C[%i] : memref<?xi1>
    %x = affine.load %S[] : memref<i32>
    %r = scf.if %c -> (i32) {
      %s = arith.addi %x, %y : i32
      scf.yield %s : i32
    } else {
      scf.yield %x : i32
    }
    affine.store %r, %S[] : memref<i32>
  }
  return
}

// CHECK-LABEL: @skipped_update(
// CHECK:       polly.stmt
// CHECK:       %[[ONE:[a-z0-9_]+]] = arith.constant 1 : i32
// CHECK:       %[[TERM:[a-z0-9_]+]] = arith.select %c, %[[ONE]], %y
// CHECK:       arith.muli %x, %[[TERM]]
// CHECK:       } schedule
func.func @skipped_update(%n: index, %C: memref<?xi1>, %A: memref<?xi32>, %S: memref<i32>, %y: i32) {
  affine.for %i = 0 to %n {
    %c = affine.load %C[%i] : memref<?xi1>
    %x = affine.load %S[] : memref<i32>
    %s = arith.muli %x, %y : i32
    %r = arith.select %c, %x, %s : i32
    affine.store %r, %S[] : memref<i32>
  }
  return
}

// The load may be valid only under the condition, so the branch stays.
// CHECK-LABEL: @guarded_load(
// CHECK:       polly.stmt
// CHECK:       %[[TERM:[a-z0-9_]+]] = scf.if %c
// CHECK:       polly.load %A
// CHECK-NOT:   arith.addi
// CHECK:       } else {
// CHECK:       arith.addi %x, %[[TERM]]
// CHECK:       } schedule
func.func @guarded_load(%n: index, %C: memref<?xi1>, %A: memref<?xi32>, %S: memref<i32>, %y: i32) {
  affine.for %i = 0 to %n {
    %c = affine.load %C[%i] : memref<?xi1>
    %x = affine.load %S[] : memref<i32>
    %r = scf.if %c -> (i32) {
      %a = affine.load %A[%i] : memref<?xi32>
      %s = arith.addi %x, %a : i32
      scf.yield %s : i32
    } else {
      scf.yield %x : i32
    }
    affine.store %r, %S[] : memref<i32>
  }
  return
}

// CHECK-LABEL: @guarded_division(
// CHECK:       polly.stmt
// CHECK:       scf.if %c
// CHECK:       arith.divsi
// CHECK:       } schedule
func.func @guarded_division(%n: index, %C: memref<?xi1>, %A: memref<?xi32>, %S: memref<i32>, %y: i32) {
  affine.for %i = 0 to %n {
    %c = affine.load %C[%i] : memref<?xi1>
    %x = affine.load %S[] : memref<i32>
    %r = scf.if %c -> (i32) {
      %s = arith.divsi %x, %y : i32
      scf.yield %s : i32
    } else {
      scf.yield %x : i32
    }
    affine.store %r, %S[] : memref<i32>
  }
  return
}

// CHECK-LABEL: @ordered_float_sum(
// CHECK:       polly.stmt
// CHECK:       arith.select %c, %s, %x
// CHECK:       } schedule
func.func @ordered_float_sum(%n: index, %C: memref<?xi1>, %A: memref<?xf32>, %S: memref<f32>, %y: f32) {
  affine.for %i = 0 to %n {
    %c = affine.load %C[%i] : memref<?xi1>
    %x = affine.load %S[] : memref<f32>
    %s = arith.addf %x, %y : f32
    %r = arith.select %c, %s, %x : f32
    affine.store %r, %S[] : memref<f32>
  }
  return
}

// CHECK-LABEL: @chain_of_steps(
// CHECK:       polly.stmt
// CHECK:       %[[TERM:[a-z0-9_]+]] = arith.addi %a, %y
// CHECK:       arith.addi %x, %[[TERM]]
// CHECK:       } schedule
func.func @chain_of_steps(%n: index, %C: memref<?xi1>, %A: memref<?xi32>, %S: memref<i32>, %y: i32) {
  affine.for %i = 0 to %n {
    %c = affine.load %C[%i] : memref<?xi1>
    %x = affine.load %S[] : memref<i32>
    %a = affine.load %A[%i] : memref<?xi32>
    %s = arith.addi %x, %a : i32
    %r = arith.addi %s, %y : i32
    affine.store %r, %S[] : memref<i32>
  }
  return
}

// CHECK-LABEL: @ordered_chain_of_steps(
// CHECK:       polly.stmt
// CHECK:       arith.addf %s, %y
// CHECK:       } schedule
func.func @ordered_chain_of_steps(%n: index, %C: memref<?xi1>, %A: memref<?xf32>, %S: memref<f32>, %y: f32) {
  affine.for %i = 0 to %n {
    %c = affine.load %C[%i] : memref<?xi1>
    %x = affine.load %S[] : memref<f32>
    %a = affine.load %A[%i] : memref<?xf32>
    %s = arith.addf %x, %a : f32
    %r = arith.addf %s, %y : f32
    affine.store %r, %S[] : memref<f32>
  }
  return
}
