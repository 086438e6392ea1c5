// RUN: vd-opt -p vd-outline-kernels %s | vd-opt | filecheck %s
// RUN: %if mlir-opt-22 %{ vd-opt -p vd-outline-kernels %s | mlir-opt-22 -o %t %}

!tile = memref<4xf32, #gpu.address_space<workgroup>>
memref.global "private" constant @table : memref<4xf32> = dense<1.0>
memref.global "private" @state : memref<f32> = dense<0.0>

// Only device code calls it, so it moves to the kernels.
// CHECK-NOT: @read_state
func.func private @read_state() -> f32 {
  %state = memref.get_global @state : memref<f32>
  %x = memref.load %state[] : memref<f32>
  return %x : f32
}

// CHECK-LABEL: func.func @scale(
// CHECK:         %[[STATE:.*]] = memref.get_global @state
// CHECK-NEXT:    gpu.launch_func @kernels0::@scale_kernel0 blocks in (%n, %c1, %c1) threads in (%c4, %c1, %c1)
// CHECK-SAME:      args(%[[STATE]] : memref<f32>, %A : memref<?xf32>)
// CHECK-NEXT:    return
func.func @scale(%A: memref<?xf32>, %n: index) {
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %marked = memref.cast %A {vd.in_bounds = true} : memref<?xf32> to memref<?xf32>
  %table = memref.get_global @table : memref<4xf32>
  gpu.launch blocks(%b, %by, %bz) in (%gx = %n, %gy = %c1, %gz = %c1)
      threads(%t, %ty, %tz) in (%sx = %c4, %sy = %c1, %sz = %c1) workgroup(%tile: !tile) {
    %x = func.call @read_state() : () -> f32
    %y = memref.load %table[%t] : memref<4xf32>
    memref.store %y, %tile[%t] : !tile
    %i = arith.muli %b, %c4 : index
    memref.store %x, %marked[%i] : memref<?xf32>
    gpu.terminator
  } {vd.noalias}
  return
}

// The constant, the view with its mark and the constant global are rebuilt. The other is passed.
// CHECK:      gpu.module @kernels0 {
// CHECK-NEXT:   gpu.func @scale_kernel0(%state: memref<f32> {llvm.noalias}, %A: memref<?xf32> {llvm.noalias})
// CHECK-SAME:       workgroup(%tile: memref<4xf32, #gpu.address_space<workgroup>>) kernel {
// CHECK-DAG:      %b = gpu.block_id x
// CHECK-DAG:      %t = gpu.thread_id x
// CHECK-DAG:      %marked = memref.cast %A {vd.in_bounds = true}
// CHECK-DAG:      %c4 = arith.constant 4 : index
// CHECK-DAG:      %table = memref.get_global @table
// CHECK:          func.call @read_state(%state)
// CHECK:          gpu.return
// CHECK:        func.func private @read_state(%[[ARGUMENT:.*]]: memref<f32>) -> f32 {
// CHECK-NEXT:     memref.load %[[ARGUMENT]][]
// CHECK:        memref.global "private" constant @table
