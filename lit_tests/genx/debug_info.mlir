// RUN: vd-opt -p genx-load-constants -t genx-llvm %s | filecheck %s

// Debug information is discarded, so it neither keeps a constant alive nor causes its load.
// CHECK:      @count = global i32 0{{$}}
// CHECK:      define i32 @identity(
// CHECK-NEXT: b0:
// CHECK-NEXT:   ret i32

#file = #llvm.di_file<"a<b.c" in "/">
#unit = #llvm.di_compile_unit<id = distinct[0]<>, sourceLanguage = DW_LANG_C, file = #file, isOptimized = true, emissionKind = Full>
#function = #llvm.di_subprogram<id = distinct[1]<>, compileUnit = #unit, name = "identity", file = #file, subprogramFlags = Definition>
#variable = #llvm.di_local_variable<scope = #function, name = "v">
#global = #llvm.di_global_variable_expression<var = <scope = #unit, name = "count", file = #file, line = 1, type = #llvm.di_null_type>, expr = <>>
llvm.mlir.global external @count(0 : i32) {dbg_exprs = [#global]} : i32
llvm.func @identity(%x: i32) -> i32 {
  %v = llvm.mlir.constant(dense<[100000, 3]> : vector<2xi32>) : vector<2xi32>
  llvm.intr.dbg.value #variable #llvm.di_expression<[DW_OP_LLVM_fragment(0, 64)]> = %v : vector<2xi32>
  llvm.intr.dbg.label #llvm.di_label<scope = #function, name = "end">
  llvm.return %x : i32 loc(#scoped)
}
#di_lexical_block = #llvm.di_lexical_block<scope = #function>
#scoped = loc(fused<#di_lexical_block>["a.c":2:3])
