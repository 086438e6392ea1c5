// RUN: vd-opt -p vd-normalize %s | filecheck %s

// CHECK-LABEL: @swapped_arrays(
// CHECK-NOT:   iter_args
// CHECK:       memref.load %A
// CHECK-NEXT:  memref.store {{.*}} %B
// CHECK:       memref.load %B
// CHECK-NEXT:  memref.store {{.*}} %A
// CHECK:       %[[LAST:[a-z0-9_]+]] = arith.select {{.*}} %B, %A
// CHECK-NOT:   iter_args
// CHECK:       memref.load %A
// CHECK-NEXT:  memref.store {{.*}} %B
// CHECK:       return %[[LAST]]
!row = memref<99xf32>
func.func @swapped_arrays(%n: index, %A: !row, %B: !row) -> !row {
  %r:2 = affine.for %i = 0 to %n iter_args(%P = %A, %Q = %B) -> (!row, !row) {
    affine.for %j = 0 to 99 {
      %x = affine.load %P[%j] : !row
      affine.store %x, %Q[%j] : !row
    }
    affine.yield %Q, %P : !row, !row
  }
  return %r#0 : !row
}

// CHECK-LABEL: @toggled_subscript(
// CHECK-NOT:   iter_args
// CHECK:       memref.store %x, %T[%c1, %j
// CHECK:       memref.store %x, %T[%{{[a-z0-9_]+}}, %j
// CHECK-NOT:   iter_args
// CHECK:       memref.store %x, %T[%c1, %j
func.func @toggled_subscript(%n: index, %x: f32, %T: memref<2x99xf32>) {
  %c1 = arith.constant 1 : index
  %r = affine.for %i = 0 to %n iter_args(%row = %c1) -> index {
    affine.for %j = 0 to 99 {
      memref.store %x, %T[%row, %j] : memref<2x99xf32>
    }
    %next = arith.subi %c1, %row : index
    affine.yield %next : index
  }
  return
}

// A value that is only data gains nothing from a second copy of the loop.
// CHECK-LABEL: @toggled_data(
// CHECK:       iter_args
// CHECK:       memref.store
// CHECK-NOT:   memref.store
func.func @toggled_data(%n: index, %T: memref<99xindex>) {
  %c1 = arith.constant 1 : index
  %r = affine.for %i = 0 to %n iter_args(%sign = %c1) -> index {
    affine.for %j = 0 to 99 {
      memref.store %sign, %T[%j] : memref<99xindex>
    }
    %next = arith.subi %c1, %sign : index
    affine.yield %next : index
  }
  return
}

// The last one or two steps keep their `iter_args`.
// CHECK-LABEL: @three_rotating_arrays(
// CHECK-NOT:   iter_args
// CHECK:       memref.store %x, %A
// CHECK:       scf.if
// CHECK:       memref.store %x, %B
// CHECK:       scf.if
// CHECK:       memref.store %x, %C
// CHECK-NOT:   scf.for
// CHECK:       return
!grid = memref<99x99xf32>
func.func @three_rotating_arrays(%m: index, %n: index, %x: f32, %A: !grid, %B: !grid, %C: !grid) {
  %r:3 = affine.for %t = %m to %n iter_args(%P = %A, %Q = %B, %R = %C) -> (!grid, !grid, !grid) {
    affine.for %i = 0 to 99 {
      affine.for %j = 0 to 99 {
        affine.store %x, %P[%i, %j] : !grid
      }
    }
    affine.yield %Q, %R, %P : !grid, !grid, !grid
  }
  return
}

// Another carried value needs the last steps in a loop of their own.
// CHECK-LABEL: @rotating_grids_and_a_number(
// CHECK-NOT:   scf.if
// CHECK:       return
func.func @rotating_grids_and_a_number(%n: index, %x: f32, %A: !grid, %B: !grid) {
  %r:3 = affine.for %t = 0 to %n iter_args(%P = %A, %Q = %B, %y = %x) -> (!grid, !grid, f32) {
    affine.for %i = 0 to 99 {
      affine.store %y, %P[%i, %i] : !grid
    }
    %z = arith.mulf %y, %y : f32
    affine.yield %Q, %P, %z : !grid, !grid, f32
  }
  return
}
