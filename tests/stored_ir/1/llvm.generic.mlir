"builtin.module"() ({
  "llvm.func"() <{sym_name = "convert", function_type = !llvm.func<f32 (f32, i32)>, CConv = #llvm.cconv<ccc>, linkage = #llvm.linkage<"external">, visibility_ = 0 : i64}> ({
  ^bb0(%x: f32, %n: i32):
    %i = "llvm.fptosi"(%x) : (f32) -> i32
    %m = "llvm.call_intrinsic"(%i, %n) <{intrin = "llvm.umin", op_bundle_sizes = array<i32>, operandSegmentSizes = array<i32: 2, 0>, fastmathFlags = #llvm.fastmath<none>}> : (i32, i32) -> i32
    %f = "llvm.uitofp"(%m) : (i32) -> f32
    %y = "llvm.call_intrinsic"(%f, %x) <{intrin = "llvm.maximum", op_bundle_sizes = array<i32>, operandSegmentSizes = array<i32: 2, 0>, fastmathFlags = #llvm.fastmath<none>}> : (f32, f32) -> f32
    %p = "llvm.mlir.poison"() : () -> f32
    %c = "llvm.icmp"(%i, %n) <{predicate = 2 : i64}> : (i32, i32) -> i1
    %r = "llvm.select"(%c, %y, %p) <{fastmathFlags = #llvm.fastmath<none>}> : (i1, f32, f32) -> f32
    "llvm.return"(%r) : (f32) -> ()
  }) : () -> ()
  "llvm.func"() <{sym_name = "_mlir_ciface_convert", function_type = !llvm.func<f32 (f32, i32)>, CConv = #llvm.cconv<ccc>, linkage = #llvm.linkage<"external">, visibility_ = 0 : i64}> ({
  ^bb0(%0: f32, %1: i32):
    %2 = "llvm.call"(%0, %1) <{callee = @convert, fastmathFlags = #llvm.fastmath<none>, CConv = #llvm.cconv<ccc>, op_bundle_sizes = array<i32>, operandSegmentSizes = array<i32: 2, 0>, TailCallKind = #llvm.tailcallkind<none>}> : (f32, i32) -> f32
    "llvm.return"(%2) : (f32) -> ()
  }) : () -> ()
}) : () -> ()
