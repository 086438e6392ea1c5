// RUN: vd-opt -p polly-detect %s | filecheck %s

// CHECK-LABEL: @symmetric_matrix(
// CHECK:       polly.stmt @S0(i, j)
// CHECK-NEXT:  polly.load %A "[i, j]"
// CHECK:       polly.stmt @S1(i, j)
// CHECK-NEXT:  polly.load %A "[j, i]"
// CHECK-NOT:   polly.stmt
func.func @symmetric_matrix(%n: index, %A: memref<?x?xf32>, %B: memref<?x?xf32>) {
  affine.for %i = 0 to %n {
    affine.for %j = 0 to %n {
      %row = arith.maxsi %i, %j : index
      %column = arith.minsi %i, %j : index
      %a = memref.load %A[%row, %column] : memref<?x?xf32>
      affine.store %a, %B[%i, %j] : memref<?x?xf32>
    }
  }
  return
}

// The clamp decides the dependences, so the outer loop is split.
// CHECK-LABEL: @clamped_row_of_written_array(
// CHECK:       polly.stmt @S0(i, j)
// CHECK-NEXT:  polly.load %A "[0, j]"
// CHECK:       polly.stmt @S1(i, j)
// CHECK-NEXT:  polly.load %A "[i - 1, j]"
func.func @clamped_row_of_written_array(%n: index, %A: memref<?x?xf32>) {
  affine.for %i = 0 to %n {
    %row = affine.max affine_map<(i) -> (i - 1, 0)>(%i)
    affine.for %j = 0 to %n {
      %a = memref.load %A[%row, %j] : memref<?x?xf32>
      affine.store %a, %A[%i, %j] : memref<?x?xf32>
    }
  }
  return
}

// One scalar per row chooses the row of an input, which a split would not improve.
// CHECK-LABEL: @clamped_row_of_input(
// CHECK:       polly.load %A "[_, j]"
// CHECK-NOT:   polly.stmt
func.func @clamped_row_of_input(%n: index, %A: memref<?x?xf32>, %B: memref<?x?xf32>) {
  affine.for %i = 0 to %n {
    %row = affine.max affine_map<(i) -> (i - 1, 0)>(%i)
    affine.for %j = 0 to %n {
      %a = memref.load %A[%row, %j] : memref<?x?xf32>
      affine.store %a, %B[%i, %j] : memref<?x?xf32>
    }
  }
  return
}

// CHECK-LABEL: @band(
// CHECK:       polly.stmt @S0(i, j)
// CHECK-NEXT:  polly.store %s, %A "[i, j]"
// CHECK-NOT:   polly.stmt
func.func @band(%n: index, %s: f32, %A: memref<?x?xf32>) {
  %c4 = arith.constant 4 : index
  affine.for %i = 0 to %n {
    affine.for %j = 0 to %n {
      %difference = arith.subi %i, %j : index
      %distance = math.absi %difference : index
      %is_near = arith.cmpi slt, %distance, %c4 : index
      scf.if %is_near {
        affine.store %s, %A[%i, %j] : memref<?x?xf32>
      }
    }
  }
  return
}

// CHECK-LABEL: @wrapped_once(
// CHECK:       polly.stmt @S1(i)
// CHECK-NEXT:  polly.load %A "[i - 1]"
func.func @wrapped_once(%A: memref<64xf32>, %B: memref<64xf32>) {
  affine.for %i = 0 to 64 {
    %a = affine.load %A[(%i - 1) mod 64] : memref<64xf32>
    affine.store %a, %B[%i] : memref<64xf32>
  }
  return
}

// CHECK-LABEL: @wrapped_many_times(
// CHECK:       polly.load %A "[{{.*}}floor{{.*}}]"
// CHECK-NOT:   polly.stmt
func.func @wrapped_many_times(%n: index, %A: memref<64xf32>, %B: memref<?xf32>) {
  affine.for %i = 0 to %n {
    %a = affine.load %A[(%i - 1) mod 64] : memref<64xf32>
    affine.store %a, %B[%i] : memref<?xf32>
  }
  return
}
