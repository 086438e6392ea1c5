memref.global "private" constant @table : memref<4x6xi32> = dense<[[0, 1, 2, 3, 4, 5], [10, 11, 12, 13, 14, 15], [20, 21, 22, 23, 24, 25], [30, 31, 32, 33, 34, 35]]> {alignment = 64 : i64}
memref.global "private" @counter : memref<f64> = dense<1.5>
memref.global @scratch : memref<3xindex> = uninitialized
memref.global "private" constant @flags : memref<3xi1> = dense<[true, false, true]>
!any = memref<?x?xi32, strided<[?, ?], offset: ?>>
func.func private @show(%A: !any) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rows = memref.dim %A, %c0 : !any
  %columns = memref.dim %A, %c1 : !any
  scf.for %i = %c0 to %rows step %c1 {
    scf.for %j = %c0 to %columns step %c1 {
      %x = memref.load %A[%i, %j] {alignment = 4 : i64} : !any
      vector.print %x : i32 punctuation <comma>
    }
    vector.print punctuation <newline>
  }
  return
}
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c8 = arith.constant 8 : index
  %table = memref.get_global @table : memref<4x6xi32>
  %part = memref.subview %table[1, %c1] [%c2, 3] [2, 2] : memref<4x6xi32> to memref<?x3xi32, strided<[12, 2], offset: ?>>
  %0 = memref.cast %part : memref<?x3xi32, strided<[12, 2], offset: ?>> to !any
  call @show(%0) : (!any) -> ()
  %turned = memref.transpose %0 (i, j) -> (j, i) : !any to !any
  call @show(%turned) : (!any) -> ()
  %column = memref.subview %table[0, 4] [4, 1] [1, 1] : memref<4x6xi32> to memref<4xi32, strided<[6], offset: 4>>
  %square = memref.expand_shape %column [[0, 1]] output_shape [2, 2] : memref<4xi32, strided<[6], offset: 4>> into memref<2x2xi32, strided<[12, 6], offset: 4>>
  %1 = memref.cast %square : memref<2x2xi32, strided<[12, 6], offset: 4>> to !any
  call @show(%1) : (!any) -> ()
  %heap = memref.alloc(%c2) : memref<?x3xi32>
  memref.copy %part, %heap : memref<?x3xi32, strided<[12, 2], offset: ?>> to memref<?x3xi32>
  %stack = memref.alloca() : memref<2x3xi32>
  memref.copy %heap, %stack : memref<?x3xi32> to memref<2x3xi32>
  %line = memref.collapse_shape %stack [[0, 1]] : memref<2x3xi32> into memref<6xi32>
  %overlapping = memref.reinterpret_cast %line to offset: [%c1], sizes: [%c3, %c3], strides: [%c1, %c1] : memref<6xi32> to !any
  call @show(%overlapping) : (!any) -> ()
  %shape = memref.get_global @scratch : memref<3xindex>
  memref.store %c8, %shape[%c0] : memref<3xindex>
  memref.store %c3, %shape[%c1] : memref<3xindex>
  %two = memref.reinterpret_cast %shape to offset: [0], sizes: [2], strides: [1] : memref<3xindex> to memref<2xindex>
  %tall = memref.reshape %table(%two) : (memref<4x6xi32>, memref<2xindex>) -> memref<?x?xi32>
  %2 = memref.cast %tall : memref<?x?xi32> to !any
  %flags = memref.get_global @flags : memref<3xi1>
  %yes = memref.load %flags[%c2] : memref<3xi1>
  %chosen = arith.select %yes, %2, %1 : !any
  call @show(%chosen) : (!any) -> ()
  %rank = memref.rank %tall : memref<?x?xi32>
  vector.print %rank : index

  %bytes = memref.alloc() : memref<16xi8>
  %pattern = arith.constant dense<[1, 0, 0, 0, 2, 0, 0, 0, 3, 1, 0, 0, 4, 0, 0, 1]> : vector<16xi8>
  vector.store %pattern, %bytes[%c0] : memref<16xi8>, vector<16xi8>
  %longer = memref.realloc %bytes : memref<16xi8> to memref<64xi8>
  %words = memref.view %longer[%c8][%c1] : memref<64xi8> to memref<?x2xi32>
  %3 = memref.cast %words : memref<?x2xi32> to !any
  call @show(%3) : (!any) -> ()
  memref.dealloc %longer : memref<64xi8>

  %counter = memref.get_global @counter : memref<f64>
  %step = arith.constant 2.25 : f64
  %old = memref.atomic_rmw addf %step, %counter[] : (f64, memref<f64>) -> f64
  %new = memref.load %counter[] : memref<f64>
  vector.print %old : f64
  vector.print %new : f64
  %twenty = arith.constant 20 : i32
  %was = memref.atomic_rmw maxs %twenty, %heap[%c0, %c1] : (i32, memref<?x3xi32>) -> i32
  %before = memref.generic_atomic_rmw %heap[%c1, %c2] : memref<?x3xi32> {
  ^bb0(%current: i32):
    %product = arith.muli %current, %was : i32
    memref.atomic_yield %product : i32
  }
  %swapped:2 = scf.for %i = %c0 to %c3 step %c1 iter_args(%a = %0, %b = %turned) -> (!any, !any) {
    memref.prefetch %a[%c8, %i], write, locality<1>, data : !any
    scf.yield %b, %a : !any, !any
  }
  call @show(%swapped#0) : (!any) -> ()
  %kept = memref.alloca_scope -> i32 {
    %cells = memref.alloca(%c3) : memref<?x3xi32>
    %4 = memref.cast %heap : memref<?x3xi32> to !any
    func.call @show(%4) : (!any) -> ()
    memref.store %was, %cells[%c2, %c2] : memref<?x3xi32>
    %cell = memref.load %cells[%c2, %c2] : memref<?x3xi32>
    memref.alloca_scope.return %cell : i32
  }
  vector.print %kept : i32
  memref.dealloc %heap : memref<?x3xi32>
  return
}
