// RUN: vd-opt -p amdgpu-lib-raise,amdgpu-lib-simplify %s | vd-opt -t vd-llvm | filecheck %s

llvm.func @__read_pipe_2(!llvm.ptr<1>, !llvm.ptr<5>, i32, i32) -> i32
llvm.func @__write_pipe_4(!llvm.ptr<1>, !llvm.ptr<1>, i32, !llvm.ptr, i32, i32) -> i32

// CHECK-LABEL: @specializes_powers_of_two_up_to_128(
// CHECK:      call i32 @__read_pipe_2_4(ptr addrspace(1) noundef %{{[^ ]*}}, ptr addrspace(5) %{{[^ ]*}}) nounwind
// CHECK-NEXT: call i32 @__write_pipe_4_128(ptr addrspace(1) %{{[^ ]*}}, ptr addrspace(1) %{{[^ ]*}}, i32 4, ptr %{{[^ ]*}})
// CHECK-NEXT: call i32 @__read_pipe_2({{.*}}, i32 256, i32 256)
// CHECK-NEXT: call i32 @__read_pipe_2({{.*}}, i32 128, i32 4)
// CHECK-NEXT: call i32 @__read_pipe_2({{.*}}, i32 %n.{{.*}}, i32 %n.{{.*}})
llvm.func @specializes_powers_of_two_up_to_128(
    %pipe: !llvm.ptr<1>, %private: !llvm.ptr<5>, %generic: !llvm.ptr, %n: i32) {
  %c4 = llvm.mlir.constant(4 : i32) : i32
  %c128 = llvm.mlir.constant(128 : i32) : i32
  %c256 = llvm.mlir.constant(256 : i32) : i32
  %0 = llvm.call @__read_pipe_2(%pipe, %private, %c4, %c4) {no_unwind}
      : (!llvm.ptr<1> {llvm.noundef}, !llvm.ptr<5>, i32 {llvm.noundef}, i32) -> i32
  %1 = llvm.call @__write_pipe_4(%pipe, %pipe, %c4, %generic, %c128, %c128)
      : (!llvm.ptr<1>, !llvm.ptr<1>, i32, !llvm.ptr, i32, i32) -> i32
  %2 = llvm.call @__read_pipe_2(%pipe, %private, %c256, %c256)
      : (!llvm.ptr<1>, !llvm.ptr<5>, i32, i32) -> i32
  %3 = llvm.call @__read_pipe_2(%pipe, %private, %c128, %c4)
      : (!llvm.ptr<1>, !llvm.ptr<5>, i32, i32) -> i32
  %4 = llvm.call @__read_pipe_2(%pipe, %private, %n, %n)
      : (!llvm.ptr<1>, !llvm.ptr<5>, i32, i32) -> i32
  llvm.return
}
