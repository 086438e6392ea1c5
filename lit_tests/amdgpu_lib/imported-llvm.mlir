// What `mlir-translate --import-llvm` writes survives printing, and reaches LLVM IR.
// RUN: vd-opt %s | vd-opt -t vd-llvm | filecheck %s
// RUN: vd-opt --print-op-generic %s | vd-opt -t vd-llvm | filecheck %s

#root = #llvm.tbaa_root<id = "a > b">
#int = #llvm.tbaa_type_desc<id = "int", members = {<#root, 0>}>
#tag = #llvm.tbaa_tag<base_type = #int, access_type = #int, offset = 0>
module attributes {llvm.target_triple = "amdgcn-amd-amdhsa"} {
  // CHECK: @pair = weak hidden addrspace(4) constant { i32, [2 x i32] } {i32 7, [2 x i32] [i32 undef, i32 7]}
  llvm.mlir.global weak hidden constant @pair() {addr_space = 4 : i32} : !llvm.struct<(i32, array<2 x i32>)> {
    %0 = llvm.mlir.constant(7 : i32) : i32
    %1 = llvm.mlir.undef : !llvm.struct<(i32, array<2 x i32>)>
    %2 = llvm.insertvalue %0, %1[0] : !llvm.struct<(i32, array<2 x i32>)>
    %3 = llvm.insertvalue %0, %2[1, 1] : !llvm.struct<(i32, array<2 x i32>)>
    llvm.return %3 : !llvm.struct<(i32, array<2 x i32>)>
  }

  // CHECK: !0 = !{i32 1, !"amdhsa_code_object_version", i32 500}
  llvm.module_flags [#llvm.mlir.module_flag<error, "amdhsa_code_object_version", 500 : i32>]

  // CHECK: declare range(i32 0, 5) i32 @helper(i8 signext) convergent memory(none, argmem: read)
  llvm.func @helper(i8 {llvm.signext}) -> (i32 {llvm.range = #llvm.constant_range<i32, 0, 5>}) attributes {
      convergent, memory_effects = #llvm.memory_effects<other = none, argMem = read, inaccessibleMem = none,
        errnoMem = none, targetMem0 = none, targetMem1 = none>}

  // CHECK:      define protected amdgpu_kernel void @kernel(ptr addrspace(1) align 4 noalias %p.{{.*}})
  // CHECK-SAME:   "amdgpu-flat-work-group-size"="64,64" !reqd_work_group_size !{i32 64, i32 1, i32 1} !kernel_arg_name !{!"", !"", !""} {
  // CHECK:      getelementptr inbounds nuw i32, ptr addrspace(1)
  // CHECK-NEXT: load atomic volatile i32, {{.*}} syncscope("agent") acquire, align 4, !nontemporal
  // CHECK-NEXT: store atomic i32 {{.*}} release, align 4
  // CHECK-NEXT: atomicrmw and {{.*}} seq_cst
  // CHECK-NEXT: cmpxchg weak {{.*}} acq_rel monotonic
  // CHECK-NEXT: fence syncscope("workgroup") seq_cst
  // CHECK-NEXT: addrspacecast ptr addrspace(1) {{.*}} to ptr
  // CHECK-NEXT: call void @llvm.memset({{.*}}, i1 0)
  // CHECK-NEXT: call i32 @llvm.smax(
  // CHECK-NEXT: call i32 asm sideeffect "v_mov_b32 $0, $1", "=v,v"(
  // CHECK-NEXT: tail call i32 @helper(i8 signext {{.*}}) convergent
  // CHECK-NEXT: switch i32 {{.*}}, label %b1 [ i32 1, label %b0.edge1 i32 -7, label %b0.edge2 ]
  // CHECK:      phi i32 [ %old.{{.*}}, %b0 ], [ %n.{{.*}}, %b0.edge1 ], [ %most.{{.*}}, %b0.edge2 ]
  llvm.func protected amdgpu_kernelcc @kernel(
      %p: !llvm.ptr<1> {llvm.align = 4 : i64, llvm.noalias}, %n: i32, %byte: i8) attributes {
      passthrough = [["amdgpu-flat-work-group-size", "64,64"]], reqd_work_group_size = array<i32: 64, 1, 1>} {
    %at = llvm.getelementptr inbounds|nuw %p[%n] : (!llvm.ptr<1>, i32) -> !llvm.ptr<1>, i32
    %x = llvm.load volatile %at atomic syncscope("agent") acquire
        {alignment = 4 : i64, nontemporal, tbaa = [#tag]} : !llvm.ptr<1> -> i32
    llvm.store %x, %p atomic release {alignment = 4 : i64} : i32, !llvm.ptr<1>
    %old = llvm.atomicrmw _and %p, %n seq_cst : !llvm.ptr<1>, i32
    %swap = llvm.cmpxchg weak %p, %old, %n acq_rel monotonic : !llvm.ptr<1>, i32
    llvm.fence syncscope("workgroup") seq_cst
    %flat = llvm.addrspacecast %p : !llvm.ptr<1> to !llvm.ptr
    "llvm.intr.memset"(%flat, %byte, %n) <{isVolatile = false}> : (!llvm.ptr, i8, i32) -> ()
    %most = llvm.intr.smax(%x, %n) : (i32, i32) -> i32
    %moved = llvm.inline_asm has_side_effects "v_mov_b32 $0, $1", "=v,v" %n : (i32) -> i32
    %which = llvm.call tail @helper(%byte) {convergent} : (i8 {llvm.signext}) -> i32
    llvm.switch %which : i32, ^end(%old : i32) [1: ^end(%n : i32), -7: ^end(%most : i32)]
  ^end(%result: i32):
    llvm.store %result, %p : i32, !llvm.ptr<1>
    llvm.return
  }
}
