// RUN: vd-opt -p vd-lower-to-llvm %s | filecheck %s

module attributes {gpu.container_module, vd.device = "cuda"} {
  gpu.binary @vd.kernels [#gpu.object<#nvvm.target, assembly = "">]

  // A loop of launches has no copy, and a host loop has its call before it.
  // CHECK-LABEL: llvm.func internal @steps.local
  // CHECK:         llvm.call @vd.gpu.operations.add_allocation
  // CHECK-NOT:     use_on_host
  // CHECK:         llvm.call @vd.gpu.operations.bind_array
  // CHECK:         llvm.call @vd.gpu.operations.launch_kernel
  // CHECK-NEXT:    llvm.add
  // CHECK-NEXT:    llvm.br
  // CHECK:         llvm.call @vd.gpu.operations.use_on_host
  // CHECK:         llvm.call @vd.gpu.operations.use_on_host
  // CHECK-NOT:     @vd.gpu
  // CHECK:         llvm.cond_br
  // CHECK-NOT:     @vd.gpu
  // CHECK:         llvm.fadd
  // CHECK-NOT:     use_on_host
  // CHECK:         llvm.call @vd.gpu.operations.release_array
  // CHECK-LABEL: llvm.func @steps(
  // CHECK:         llvm.call @vd.gpu.sessions.open_session
  // CHECK:         llvm.call @vd.gpu.sessions.add_argument
  // CHECK:         llvm.call @steps.local
  // CHECK:         llvm.call @vd.gpu.sessions.close_session
  func.func @steps(%A: memref<64xf32>, %n: index) {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %T = memref.alloc() : memref<64xf32>
    scf.for %t = %c0 to %n step %c1 {
      gpu.launch_func @vd.kernels::@step blocks in (%c1, %c1, %c1) threads in (%c1, %c1, %c1)
        args(%T : memref<64xf32>) {vd.effects = ["read_write"]}
    }
    scf.for %i = %c0 to %n step %c1 {
      %x = memref.load %T[%i] : memref<64xf32>
      %y = arith.addf %x, %x : f32
      memref.store %y, %A[%i] : memref<64xf32>
    }
    memref.dealloc %T : memref<64xf32>
    return
  }

  // An array that no kernel can use is not tracked, and a function without arrays needs no session.
  // CHECK-LABEL: llvm.func @host_only(
  // CHECK-NOT:     @vd.gpu
  // CHECK:         llvm.return
  func.func @host_only(%i: index, %x: f32) -> f32 {
    %T = memref.alloc() : memref<64xf32>
    memref.store %x, %T[%i] : memref<64xf32>
    %y = memref.load %T[%i] : memref<64xf32>
    memref.dealloc %T : memref<64xf32>
    return %y : f32
  }
}
