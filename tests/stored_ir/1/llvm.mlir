builtin.module {
  llvm.func @convert(%x: f32, %n: i32) -> f32 {
    %i = llvm.fptosi %x : f32 to i32
    %m = llvm.call_intrinsic "llvm.umin"(%i, %n) : (i32, i32) -> i32
    %f = llvm.uitofp %m : i32 to f32
    %y = llvm.call_intrinsic "llvm.maximum"(%f, %x) : (f32, f32) -> f32
    %p = llvm.mlir.poison : f32
    %c = llvm.icmp "slt" %i, %n : i32
    %r = llvm.select %c, %y, %p : i1, f32
    llvm.return %r : f32
  }
  llvm.func @_mlir_ciface_convert(%0: f32, %1: i32) -> f32 {
    %2 = llvm.call @convert(%0, %1) : (f32, i32) -> f32
    llvm.return %2 : f32
  }
}
