// RUN: vd-opt --print-debuginfo %s | filecheck %s

// CHECK:      dlti.dl_spec = #dlti.dl_spec<f80 = dense<128> : vector<2xi64>, "dlti.stack_alignment" = 128 : i32>
// CHECK:      llvm.mlir.undef : f64 loc("clear.c":2:10)
// CHECK-NEXT: arith.index_cast %n : i32 to index loc("{{.*}}polygeist.mlir":14:5)
// CHECK:      affine.store %x, %A[%i, 7] : memref<?x1200xf64> loc(fused<"inlined">["clear.c":2:10, "clear.c":4:0])

module attributes {
  dlti.dl_spec = #dlti.dl_spec<#dlti.dl_entry<f80, dense<128> : vector<2xi32>>, #dlti.dl_entry<"dlti.stack_alignment", 128 : i32>>,
  "polygeist.target-cpu" = "x86-64"
} {
  func.func @clear(%n: i32, %A: memref<?x1200xf64>) attributes {llvm.linkage = #llvm.linkage<external>} {
    %x = llvm.mlir.undef : f64 loc(#declaration)
    %rows = arith.index_cast %n : i32 to index
    affine.for %i loc(#declaration) = 0 to %rows {
      affine.store %x, %A[%i, 7] : memref<?x1200xf64> loc(#both)
    }
    return
  }
}
#declaration = loc("clear.c":2:10 to 3:1)
#both = loc(fused<"inlined">[#declaration, "clear.c":4])
