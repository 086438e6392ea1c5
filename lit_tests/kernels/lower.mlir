// RUN: vd-opt -p 'vd-lower-kernels{chip=sm_90}' %s | vd-opt | filecheck %s --check-prefixes=CHECK,CUDA
// RUN: vd-opt -p 'vd-lower-kernels{chip=spirv}' %s | vd-opt | filecheck %s --check-prefixes=CHECK,OPENCL
// RUN: vd-opt -p 'vd-lower-kernels{chip=sm_90}' %s | vd-opt -p vd-compile-kernels | vd-opt | filecheck %s --check-prefix=BINARY

module attributes {vd.checked} {
  // A memref's dynamic sizes follow it, and a narrow scalar is widened.
  // CHECK-LABEL: func.func @gather(
  // CHECK:         gpu.launch_func @vd.kernels::@gather_kernel0 blocks in (%n, %c1, %c1) threads in (%c64, %c1, %c1)
  // CHECK-SAME:      args(%K : memref<64xindex>, %A : memref<?xf16>, %{{.*}} : index, %{{.*}} : i32, %B : memref<64xf16>)
  // CHECK-SAME:      {vd.effects = ["read", "read", "none", "none", "write"], vd.can_fail}
  func.func @gather(%K: memref<64xindex>, %A: memref<?xf16>, %B: memref<64xf16>, %x: f16, %n: index) {
    %c1 = arith.constant 1 : index
    %c64 = arith.constant 64 : index
    gpu.launch blocks(%b, %by, %bz) in (%gx = %n, %gy = %c1, %gz = %c1)
        threads(%t, %ty, %tz) in (%sx = %c64, %sy = %c1, %sz = %c1) {
      %k = memref.load %K[%t] {vd.in_bounds = true} : memref<64xindex>
      %a = memref.load %A[%k] : memref<?xf16>
      %sum = arith.addf %a, %x : f16
      memref.store %sum, %B[%t] {vd.in_bounds = true} : memref<64xf16>
      gpu.terminator
    } {vd.noalias}
    return
  }
}

// CUDA:         gpu.module @vd.kernels [#nvvm.target<chip = "sm_90">]
// OPENCL:       gpu.module @vd.kernels [#spirv.target_env<
// CHECK-SAME:     vd.failures = ["{{.*}}lower.mlir:17:7: a subscript is outside %A"]
// OPENCL-SAME:    vd.requirements = ["fp32_denormals", "fp64"]
// CUDA:           llvm.func ptx_kernelcc @gather_kernel0(%{{[^:]*}}: !llvm.ptr<1> {llvm.noalias, llvm.readonly},
// CUDA-SAME:        ["nvvm.maxntid", "64,1,1"]
// CUDA:             "llvm.nvvm.read.ptx.sreg.tid.x"() {{.*}}#llvm.constant_range<i32, 0, 64>
// CUDA:             llvm.fadd {{.*}} : f16
// OPENCL:         llvm.func spir_kernelcc @gather_kernel0(
// OPENCL-SAME:      reqd_work_group_size = array<i32: 64, 1, 1>
// OPENCL-NOT:       f16
// OPENCL-NOT:       llvm.addrspacecast
// CHECK:            llvm.cmpxchg

// BINARY:      gpu.launch_func @vd.kernels::@gather_kernel0
// BINARY:      gpu.binary @vd.kernels {vd.failures = [{{.*}}]} [#gpu.object<#nvvm.target<chip = "sm_90">, assembly = "
// BINARY-SAME:   .entry gather_kernel0
// BINARY-SAME:   ld.global.nc.b16
// BINARY-SAME:   add.rn.f16
