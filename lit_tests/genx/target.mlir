// RUN: vd-opt -p genx-load-constants -t genx-llvm %s | filecheck %s

// CHECK:      target triple = "spir64-unknown-unknown"
// CHECK:      define internal <8 x float> @halve(<8 x float> %{{.*}}) nobuiltin "VCFunction" {
// CHECK:      call <8 x float> @llvm.genx.constantf.v8f32(
// CHECK:      call <8 x float> @llvm.fma.v8f32(
// CHECK:      define dllexport spir_kernel void @ramp(i8 addrspace(1)* %{{.*}}, i32 %{{.*}}, i16 %{{.*}}) nobuiltin "VCFunction" {
// CHECK:      call <8 x i16> @llvm.genx.constanti.v8i16(<8 x i16> <i16 0, i16 1, i16 2,
// CHECK:      call <8 x i1> @llvm.genx.constantpred.v8i1(
// CHECK:      call <8 x i32> @llvm.genx.wrregioni.v8i32.v8i32.i16.v8i1(
// CHECK:      @llvm.genx.wrconstregion.v8i32.v2i32.i16.i1(<8 x i32> %{{.*}}, <2 x i32> <i32 9, i32 9>, i32 0, i32 2, i32 4, i16 4, i32 undef, i1
// CHECK:      call <8 x float> @llvm.genx.rdregionf.v8f32.v8f32.i16(
// CHECK:      getelementptr <8 x float>, <8 x float> addrspace(1)* %
// CHECK:      store <8 x float> %{{.*}}, <8 x float> addrspace(1)* %
// CHECK-NOT:  _mlir_ciface
// CHECK:      declare <8 x i16> @llvm.genx.constanti.v8i16(<8 x i16>)

func.func private @halve(%v: vector<8xf32>) -> vector<8xf32> {
  %half = arith.constant dense<0.5> : vector<8xf32>
  %fused = vector.fma %v, %half, %v : vector<8xf32>
  return %fused : vector<8xf32>
}

func.func @ramp(%out: !llvm.ptr<1>, %n: i32, %offset: i16) attributes {genx.kernel} {
  %0 = arith.constant 0 : i32
  %1 = arith.constant 1 : i32
  %ramp = arith.constant dense<[0, 100, 200, 300, 400, 500, 600, 700]> : vector<8xi32>
  %mask = genx.literal [1, 0, 1, 1, 0, 0, 1, 0] : vector<8xi1>
  %nines = genx.literal [9, undef] : vector<2xi32>
  %last = scf.for %i = %0 to %n step %1 iter_args(%v = %ramp) -> vector<8xi32> : i32 {
    %square = arith.muli %v, %v : vector<8xi32>
    %next = genx.wrregion %square, %v[0] <0, 8, 1> mask(%mask : vector<8xi1>) : vector<8xi32> into vector<8xi32>
    scf.yield %next : vector<8xi32>
  }
  %patched = genx.wrconstregion %nines, %last[4] <0, 2, 4> : vector<2xi32> into vector<8xi32>
  %floats = arith.sitofp %patched : vector<8xi32> to vector<8xf32>
  %pairs = genx.rdregion %floats[4 + %offset : i16] <0, 2, 1> : vector<8xf32> -> vector<8xf32>
  %result = func.call @halve(%pairs) : (vector<8xf32>) -> vector<8xf32>
  %place = llvm.getelementptr %out[%n] : (!llvm.ptr<1>, i32) -> !llvm.ptr<1>, vector<8xf32>
  llvm.store %result, %place : vector<8xf32>, !llvm.ptr<1>
  return
}
