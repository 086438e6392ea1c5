// RUN: xdsl-opt -f vd -p 'vd-bufferize{fuse=false}' %s | filecheck %s

!row = tensor<2048xf32>
!matrix = tensor<64x64xf32>

// CHECK-LABEL: @argument_is_copied_then_updated_in_place
// CHECK-SAME:  (%x: memref<2048xf32> {vd.tensor}, %value: f32, %i: index, %j: index) -> (memref<2048xf32> {vd.tensor})
// CHECK-NEXT:  %[[COPY:.*]] = memref.alloc()
// CHECK-NEXT:  linalg.copy {{.*}} ins(%x : memref<2048xf32>) outs(%[[COPY]] :
// CHECK-NEXT:  memref.store %value, %[[COPY]][%i]
// CHECK-NEXT:  memref.store %value, %[[COPY]][%j]
// CHECK-NEXT:  return %[[COPY]]
func.func @argument_is_copied_then_updated_in_place(%x: !row, %value: f32, %i: index, %j: index) -> !row {
  %first = tensor.insert %value into %x[%i] : !row
  %second = tensor.insert %value into %first[%j] : !row
  return %second : !row
}

// CHECK-LABEL: @tensor_that_is_read_later_is_copied
// CHECK:       linalg.generic {{.*}} outs(%[[OLD:.*]] : memref<2048xf32>)
// CHECK:       linalg.copy {{.*}} ins(%[[OLD]] : memref<2048xf32>) outs(%[[NEW:.*]] : memref<2048xf32>)
// CHECK-NEXT:  memref.store %y, %[[NEW]][%i]
// CHECK-NEXT:  memref.load %[[OLD]][%i]
// CHECK-NEXT:  memref.dealloc %[[OLD]]
func.func @tensor_that_is_read_later_is_copied(%x: f32, %y: f32, %i: index) -> (!row, f32) {
  %old = tensor.splat %x : !row
  %new = tensor.insert %y into %old[%i] : !row
  %element = tensor.extract %old[%i] : !row
  return %new, %element : !row, f32
}

// CHECK-LABEL: @tiles_are_updated_in_place
// CHECK:       %[[RESULT:.*]] = memref.alloc()
// CHECK:       scf.for %i = %zero to %n step %step {
// CHECK-NEXT:    %[[TILE:.*]] = memref.subview %[[RESULT]][%i, 0] [8, 64] [1, 1]
// CHECK-NEXT:    linalg.generic {{.*}} outs(%[[TILE]] :
// CHECK-NOT:     linalg.copy
// CHECK:       return %[[RESULT]]
func.func @tiles_are_updated_in_place(%x: f32, %zero: index, %n: index, %step: index) -> !matrix {
  %empty = tensor.empty() : !matrix
  %result = scf.for %i = %zero to %n step %step iter_args(%whole = %empty) -> !matrix {
    %tile = tensor.extract_slice %whole[%i, 0] [8, 64] [1, 1] : !matrix to tensor<8x64xf32>
    %filled = linalg.fill ins(%x : f32) outs(%tile : tensor<8x64xf32>) -> tensor<8x64xf32>
    %next = tensor.insert_slice %filled into %whole[%i, 0] [8, 64] [1, 1] : tensor<8x64xf32> into !matrix
    scf.yield %next : !matrix
  }
  return %result : !matrix
}

// CHECK-LABEL: @loop_alternates_between_two_buffers
// CHECK:       %[[LAST:.*]], %[[SPARE:.*]] = scf.for {{.*}} iter_args(%[[OLD:.*]] = %{{.*}}, %[[NEW:.*]] = %{{.*}}) ->
// CHECK-NEXT:    linalg.generic {{.*}} ins(%[[OLD]] : memref<64x64xf32>) outs(%[[NEW]] :
// CHECK:         scf.yield %[[NEW]], %[[OLD]]
// CHECK:       memref.dealloc %[[SPARE]]
// CHECK-NEXT:  return %[[LAST]]
func.func @loop_alternates_between_two_buffers(%x: !matrix, %zero: index, %n: index, %step: index) -> !matrix {
  %result = scf.for %i = %zero to %n step %step iter_args(%old = %x) -> !matrix {
    %empty = tensor.empty() : !matrix
    %new = linalg.transpose ins(%old : !matrix) outs(%empty : !matrix) permutation = [1, 0]
    scf.yield %new : !matrix
  }
  return %result : !matrix
}

// CHECK-LABEL: @temporaries_share_buffers
// CHECK:       %[[FIRST:.*]] = memref.alloc() : memref<64x64xf32>
// CHECK-NEXT:  linalg.generic {{.*}} ins(%x : memref<64x64xf32>) outs(%[[FIRST]] :
// CHECK:       %[[SECOND:.*]] = memref.alloc() : memref<64x64xf32>
// CHECK-NEXT:  linalg.generic {{.*}} ins(%[[FIRST]] : memref<64x64xf32>) outs(%[[SECOND]] :
// CHECK:       linalg.generic {{.*}} ins(%[[SECOND]] : memref<64x64xf32>) outs(%[[FIRST]] :
// CHECK:       memref.dealloc %[[SECOND]]
// CHECK-NEXT:  memref.load %[[FIRST]]
// CHECK-NEXT:  memref.dealloc %[[FIRST]]
func.func @temporaries_share_buffers(%x: !matrix, %i: index) -> f32 {
  %empty = tensor.empty() : !matrix
  %a = linalg.transpose ins(%x : !matrix) outs(%empty : !matrix) permutation = [1, 0]
  %b = linalg.transpose ins(%a : !matrix) outs(%empty : !matrix) permutation = [1, 0]
  %c = linalg.transpose ins(%b : !matrix) outs(%empty : !matrix) permutation = [1, 0]
  %element = tensor.extract %c[%i, %i] : !matrix
  return %element : f32
}

// CHECK-LABEL: @sizes_are_checked_first_and_merged
// CHECK:       %[[EQUAL:.*]] = arith.cmpi eq
// CHECK-NEXT:  cf.assert %[[EQUAL]]
// CHECK-NOT:   cf.assert
// CHECK:       memref.alloc(%[[SIZE:.*]]) :
// CHECK-NEXT:  memref.alloc(%[[SIZE]]) :
// CHECK-NOT:   cf.assert
func.func @sizes_are_checked_first_and_merged(%x: tensor<?xf32>, %y: tensor<?xf32>) -> (tensor<?xf32>, tensor<?xf32>) {
  %exp = math.exp %x : tensor<?xf32>
  %sum = arith.addf %exp, %y : tensor<?xf32>
  %product = arith.mulf %y, %x : tensor<?xf32>
  return %sum, %product : tensor<?xf32>, tensor<?xf32>
}
