// RUN: vd-opt -p polly-detect %s | filecheck %s
// RUN: vd-opt -p vd-normalize,polly-detect %s | filecheck %s --check-prefix=NORMAL

!table = memref<?x?xi32>
!row = memref<?xi32>

// `T[i, j]` bounds the other subscripts from above, and the domain from below.
// CHECK-LABEL: @neighbor_in_one_arm(
// CHECK-NOT:   scf.if
// CHECK:       arith.select
// CHECK:       } schedule
func.func @neighbor_in_one_arm(%n: index, %M: memref<?x?xi1>, %T: !table, %x: i32) {
  affine.for %i = 1 to %n {
    affine.for %j = 1 to %n {
      %match = affine.load %M[%i, %j] : memref<?x?xi1>
      scf.if %match {
        %diagonal = affine.load %T[%i - 1, %j - 1] : !table
        affine.store %diagonal, %T[%i, %j] : !table
      } else {
        affine.store %x, %T[%i, %j] : !table
      }
    }
  }
  return
}

// Only the branch keeps `T[-1]` and `T[n]` from being loaded.
// CHECK-LABEL: @neighbors_out_of_bounds(
// CHECK:       scf.if
// CHECK-NEXT:  polly.load %T "[j - 1]"
// CHECK:       scf.if
// CHECK-NEXT:  polly.load %U "[j + 1]"
func.func @neighbors_out_of_bounds(%n: index, %M: memref<?xi1>, %T: !row, %U: !row, %x: i32) {
  affine.for %j = 0 to %n {
    %match = affine.load %M[%j] : memref<?xi1>
    scf.if %match {
      %left = affine.load %T[%j - 1] : !row
      affine.store %left, %T[%j] : !row
    } else {
      affine.store %x, %T[%j] : !row
    }
    scf.if %match {
      %right = affine.load %U[%j + 1] : !row
      affine.store %right, %U[%j] : !row
    } else {
      affine.store %x, %U[%j] : !row
    }
  }
  return
}

// The store stays conditional, although its element is loaded anyway: `T` may be read-only memory.
// CHECK-LABEL: @relaxation(
// CHECK-NOT:   arith.select
// CHECK:       scf.if
// CHECK-NEXT:  polly.store
func.func @relaxation(%n: index, %T: memref<?xf32>) {
  affine.for %j = 1 to %n {
    %left = affine.load %T[%j - 1] : memref<?xf32>
    %here = affine.load %T[%j] : memref<?xf32>
    %is_less = arith.cmpf olt, %left, %here : f32
    scf.if %is_less {
      affine.store %left, %T[%j] : memref<?xf32>
    }
  }
  return
}

// CHECK-LABEL: @rows_by_parity(
// CHECK:       polly.load %T "[1, j]"
// CHECK-NEXT:  polly.store {{.*}} %T "[0, j]"
// CHECK:       polly.load %T "[0, j]"
// CHECK-NEXT:  polly.store {{.*}} %T "[1, j]"
func.func @rows_by_parity(%n: index, %T: !table) {
  %c1 = arith.constant 1 : index
  affine.for %i = 0 to 100 {
    %current = arith.andi %i, %c1 : index
    %previous = arith.xori %current, %c1 : index
    affine.for %j = 0 to %n {
      %above = memref.load %T[%previous, %j] : !table
      memref.store %above, %T[%current, %j] : !table
    }
  }
  return
}

// The load in the branch is merged with that of the condition, and becomes a parameter.
// NORMAL-LABEL: @knapsack(
// NORMAL:       scf.for %i
// NORMAL:       polly.scop
// NORMAL-NOT:   scf.if
// NORMAL:       polly.load %T "[{{[^_]*}}]"
// NORMAL-NEXT:  polly.store
func.func @knapsack(%n: index, %W: memref<?xindex>, %T: !row) {
  affine.for %i = 0 to %n {
    affine.for %j = 0 to %n {
      %limit = affine.load %W[%i] : memref<?xindex>
      %fits = arith.cmpi sge, %j, %limit : index
      scf.if %fits {
        %weight = affine.load %W[%i] : memref<?xindex>
        %rest = arith.subi %j, %weight : index
        %best = memref.load %T[%rest] : !row
        affine.store %best, %T[%j] : !row
      }
    }
  }
  return
}

// An offset into an array that is only read costs no dependence, so the nest stays whole.
// NORMAL-LABEL: @offset_into_input(
// NORMAL:       polly.stmt @S0(i, j)
func.func @offset_into_input(%n: index, %W: memref<?xindex>, %A: !row, %T: !table) {
  affine.for %i = 0 to %n {
    affine.for %j = 0 to %n {
      %offset = affine.load %W[%i] : memref<?xindex>
      %index = arith.addi %j, %offset : index
      %x = memref.load %A[%index] : !row
      affine.store %x, %T[%i, %j] : !table
    }
  }
  return
}
