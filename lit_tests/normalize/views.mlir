// RUN: vd-opt -p vd-normalize %s | filecheck %s

!strided = memref<?x?xf32, strided<[?, ?], offset: ?>>
!row = memref<?xf32, strided<[?], offset: ?>>

// CHECK-LABEL: @chain_is_folded
// CHECK-NOT:     memref.{{subview|transpose|cast|dim|assume_alignment}}
// CHECK:         scf.for %i = %{{.*}} to %n
// CHECK-NEXT:      %[[SCALED:.*]] = arith.muli %i, %{{.*}}
// CHECK-NEXT:      %[[ROW:.*]] = arith.addi {{.*}}%[[SCALED]]
// CHECK-NEXT:      memref.store %x, %A[%[[ROW]], %k]
func.func @chain_is_folded(%A: memref<?x?xf32>, %k: index, %p: index, %n: index, %x: f32) {
  %c0 = arith.constant 0 : index
  %L = memref.assume_alignment %A, 4 : memref<?x?xf32>
  %C = memref.cast %L : memref<?x?xf32> to !strided
  %T = memref.transpose %C (i, j) -> (j, i) : !strided to !strided
  %V = memref.subview %T[%k, %p] [1, %n] [1, 2] : !strided to !row
  %size = memref.dim %V, %c0 : !row
  affine.for %i = 0 to %size {
    affine.store %x, %V[%i] : !row
  }
  return
}

// CHECK-LABEL: @size_comes_from_source
// CHECK-NOT:     {{memref.transpose|cf.assert}}
// CHECK:         %[[ONE:.*]] = arith.constant 1 : index
// CHECK:         %[[SIZE:.*]] = memref.dim %A, %[[ONE]]
// CHECK:         scf.for %i = %{{.*}} to %[[SIZE]]
func.func @size_comes_from_source(%A: !strided, %B: memref<?xf32>, %x: f32) {
  %c0 = arith.constant 0 : index
  %T = memref.transpose %A (i, j) -> (j, i) : !strided to !strided
  %size = memref.dim %T, %c0 : !strided
  %is_equal = arith.cmpi eq, %size, %size : index
  cf.assert %is_equal, "sizes differ"
  affine.for %i = 0 to %size {
    affine.store %x, %B[%i] : memref<?xf32>
  }
  return
}

// CHECK-LABEL: @inverse_reshapes_cancel
// CHECK-NOT:     _shape
// CHECK:           memref.load %A[%i, %i]
// CHECK-NEXT:      memref.store %{{.*}}, %B[%i]
func.func @inverse_reshapes_cancel(%A: memref<8x8xf32>, %B: memref<64xf32>) {
  %F = memref.collapse_shape %A [[0, 1]] : memref<8x8xf32> into memref<64xf32>
  %V = memref.expand_shape %F [[0, 1]] output_shape [8, 8] : memref<64xf32> into memref<8x8xf32>
  %M = memref.expand_shape %B [[0, 1]] output_shape [8, 8] : memref<64xf32> into memref<8x8xf32>
  %W = memref.collapse_shape %M [[0, 1]] : memref<8x8xf32> into memref<64xf32>
  affine.for %i = 0 to 8 {
    %x = affine.load %V[%i, %i] : memref<8x8xf32>
    affine.store %x, %W[%i] : memref<64xf32>
  }
  return
}

// CHECK-LABEL: @unit_axes_are_folded
// CHECK-NOT:     _shape
// CHECK:           memref.load %A[%{{.*}}, %i]
// CHECK-NEXT:      memref.store %{{.*}}, %B[%i]
func.func @unit_axes_are_folded(%A: memref<1x8xf32>, %B: memref<8xf32>) {
  %V = memref.collapse_shape %A [[0, 1]] : memref<1x8xf32> into memref<8xf32>
  %W = memref.expand_shape %B [[0, 1]] output_shape [8, 1] : memref<8xf32> into memref<8x1xf32>
  affine.for %i = 0 to 8 {
    %x = affine.load %V[%i] : memref<8xf32>
    affine.store %x, %W[%i, 0] : memref<8x1xf32>
  }
  return
}

!window = memref<16xf32, strided<[1], offset: ?>>
!block = memref<2x8xf32, strided<[8, 1], offset: ?>>

// CHECK-LABEL: @views_in_loop_are_folded
// CHECK-NOT:     {{_shape|reinterpret_cast}}
// CHECK:           memref.store %x, %A[
func.func @views_in_loop_are_folded(%A: memref<?xf32>, %n: index, %x: f32) {
  affine.for %t = 0 to %n step 16 {
    %V = memref.reinterpret_cast %A to offset: [%t], sizes: [16], strides: [1] : memref<?xf32> to !window
    %W = memref.expand_shape %V [[0, 1]] output_shape [2, 8] : !window into !block
    affine.for %j = 0 to 8 {
      affine.store %x, %W[1, %j] : !block
    }
  }
  return
}

// CHECK-LABEL: @views_are_kept
// CHECK:         memref.store %x, %static_stride[
// CHECK:         memref.store %x, %dynamic_step[
// CHECK:         memref.store %x, %loaded_offset[
// CHECK:         memref.store %x, %joined_rows[
// CHECK:         memref.store %x, %other_sizes[
// CHECK:         memref.store %x, %long_row[
func.func @views_are_kept(%A: !row, %M: memref<?x?xf32>, %P: memref<?xindex>, %n: index, %x: f32) {
  %static_stride = memref.cast %A : !row to !window
  %dynamic_step = memref.subview %A[0] [%n] [%n] : !row to !row
  %joined_rows = memref.collapse_shape %M [[0, 1]] : memref<?x?xf32> into memref<?xf32>
  %other_sizes = memref.expand_shape %joined_rows [[0, 1]] output_shape [%n, %n] : memref<?xf32> into memref<?x?xf32>
  affine.for %i = 0 to %n {
    %start = affine.load %P[%i] : memref<?xindex>
    %loaded_offset = memref.subview %A[%start] [%n] [1] : !row to !row
    %V = memref.subview %static_stride[%i] [16] [1] : !window to !window
    %long_row = memref.expand_shape %V [[0, 1]] output_shape [2, 8] : !window into !block
    affine.for %j = 0 to 9 {
      affine.store %x, %static_stride[%j] : !window
      affine.store %x, %dynamic_step[%j] : !row
      affine.store %x, %loaded_offset[%j] : !row
      affine.store %x, %joined_rows[%j] : memref<?xf32>
      affine.store %x, %other_sizes[%i, %j] : memref<?x?xf32>
      affine.store %x, %long_row[0, %j] : !block
    }
  }
  return
}
