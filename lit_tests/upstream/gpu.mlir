// RUN: vd-opt %s | vd-opt | filecheck %s
// RUN: vd-opt --print-op-generic %s | vd-opt | filecheck %s
// RUN: %if mlir-opt-22 %{ vd-opt %s | mlir-opt-22 -o %t %}
// RUN: %if mlir-opt-22 %{ vd-opt --print-op-generic %s | mlir-opt-22 --mlir-print-op-generic | vd-opt | mlir-opt-22 | diff - %t %}

!shared = memref<4xf32, #gpu.address_space<workgroup>>
module attributes {gpu.container_module} {
  // CHECK: gpu.module @kernels [#nvvm.target<chip = "sm_80">] {
  gpu.module @kernels [#nvvm.target<chip = "sm_80">] {
    // CHECK-NEXT: gpu.func @sum(%a: memref<?xf32> {llvm.noalias}, %n: index)
    // CHECK-SAME: workgroup(%tile: memref<4xf32, #gpu.address_space<workgroup>> {llvm.align = 16 : i64})
    // CHECK-SAME: private(%own: memref<4xf32, 5 : i64>) kernel attributes {known_block_size = array<i32: 4, 1, 1>} {
    gpu.func @sum(%a: memref<?xf32> {llvm.noalias}, %n: index)
        workgroup(%tile: !shared {llvm.align = 16}) private(%own: memref<4xf32, 5>)
        kernel attributes {known_block_size = array<i32: 4, 1, 1>} {
      // CHECK-NEXT: %i = gpu.thread_id x upper_bound 32
      // CHECK-NEXT: %lanes = gpu.subgroup_size : index
      %i = gpu.thread_id x upper_bound 32
      %lanes = gpu.subgroup_size : index
      %x = memref.load %a[%i] : memref<?xf32>
      %one = arith.constant 1 : i32
      // CHECK:      %y, %valid = gpu.shuffle xor %x, %one, %one : f32
      // CHECK-NEXT: %sum = gpu.all_reduce add %y uniform {
      // CHECK:      %largest = gpu.subgroup_reduce maximumf %y : (f32) -> f32
      %y, %valid = gpu.shuffle xor %x, %one, %one : f32
      %sum = gpu.all_reduce add %y uniform {} : (f32) -> f32
      %largest = gpu.subgroup_reduce maximumf %y : (f32) -> f32
      // CHECK:      gpu.yield %p : f32
      %first = gpu.all_reduce %y {
      ^bb0(%p: f32, %q: f32):
        gpu.yield %p : f32
      } : (f32) -> f32
      %bytes = gpu.dynamic_shared_memory : memref<?xi8, #gpu.address_space<workgroup>>
      gpu.barrier
      gpu.return
    }
  }
  // CHECK: gpu.binary @compiled [#gpu.object<#rocdl.target<chip = "gfx90a">, bin = "\00\FFa">]
  gpu.binary @compiled [#gpu.object<#rocdl.target<chip = "gfx90a">, bin = "\00\FFa">]

  func.func @host(%a: memref<?xf32>, %n: index, %size: i32, %x: f32) {
    // CHECK:      %t0 = gpu.wait async
    // CHECK-NEXT: %t1 = gpu.launch async [%t0] blocks(%bx, %by, %bz) in (%gx = %n, %gy = %n, %gz = %n)
    // CHECK-SAME: threads(%tx, %ty, %tz) in (%sx = %n, %sy = %n, %sz = %n) dynamic_shared_memory_size %size
    // CHECK-SAME: workgroup(%tile: memref<4xf32, #gpu.address_space<workgroup>>) {
    %t0 = gpu.wait async
    %t1 = gpu.launch async [%t0] blocks(%bx, %by, %bz) in (%gx = %n, %gy = %n, %gz = %n)
        threads(%tx, %ty, %tz) in (%sx = %n, %sy = %n, %sz = %n)
        dynamic_shared_memory_size %size workgroup(%tile : !shared) {
      gpu.terminator
    }
    // CHECK:      gpu.launch_func [%t1] @kernels::@sum blocks in (%size, %size, %size)
    // CHECK-SAME: threads in (%size, %size, %size) : i32 args(%a : memref<?xf32>, %n : index)
    gpu.launch_func [%t1] @kernels::@sum blocks in (%size, %size, %size)
        threads in (%size, %size, %size) : i32 args(%a : memref<?xf32>, %n : index)
    // CHECK-NEXT: %b, %t2 = gpu.alloc async [%t1] (%n) : memref<?xf32>
    // CHECK-NEXT: %t3 = gpu.memcpy async [%t2] %b, %a : memref<?xf32>, memref<?xf32>
    // CHECK-NEXT: gpu.memset %b, %x : memref<?xf32>, f32
    // CHECK-NEXT: gpu.wait [%t2, %t3]
    // CHECK-NEXT: gpu.dealloc %b : memref<?xf32>
    %b, %t2 = gpu.alloc async [%t1] (%n) : memref<?xf32>
    %t3 = gpu.memcpy async [%t2] %b, %a : memref<?xf32>, memref<?xf32>
    gpu.memset %b, %x : memref<?xf32>, f32
    gpu.wait [%t2, %t3]
    gpu.dealloc %b : memref<?xf32>
    // CHECK:      gpu.host_register %any : memref<*xf32>
    %any = memref.cast %a : memref<?xf32> to memref<*xf32>
    gpu.host_register %any : memref<*xf32>
    return
  }
}
