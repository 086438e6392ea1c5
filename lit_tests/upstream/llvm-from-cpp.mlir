// What MLIR's importer makes of C++: comdats, packed structs, inline assembly and traps.
// RUN: vd-opt %s | vd-opt --print-op-generic | vd-opt -t vd-llvm | filecheck %s
// RUN: sed 's/@twice any/@twice largest/' %s | not vd-opt -t vd-llvm 2>&1 | filecheck %s --check-prefix=ERROR

// ERROR: llvm.comdat: cannot carry llvm.comdat_selector @twice largest into LLVM IR
llvm.comdat @comdats {
  llvm.comdat_selector @twice any
  llvm.comdat_selector @rows any
}

// CHECK: @rows = linkonce_odr global [2 x <{ i8, { i32 } }>] zeroinitializer
llvm.mlir.global linkonce_odr @rows() comdat(@comdats::@rows) : !llvm.array<2 x struct<"Row", packed (i8, struct<(i32)>)>> {
  %zero = llvm.mlir.zero : !llvm.array<2 x struct<"Row", packed (i8, struct<(i32)>)>>
  llvm.return %zero : !llvm.array<2 x struct<"Row", packed (i8, struct<(i32)>)>>
}

// CHECK: @row = constant <{ i8, i32 }> <{i8 undef, i32 7}>
llvm.mlir.global constant @row() : !llvm.struct<packed (i8, i32)> {
  %seven = llvm.mlir.constant(7 : i32) : i32
  %undef = llvm.mlir.undef : !llvm.struct<packed (i8, i32)>
  %row = llvm.insertvalue %seven, %undef[1] : !llvm.struct<packed (i8, i32)>
  llvm.return %row : !llvm.struct<packed (i8, i32)>
}

// CHECK: @bytes = constant [2 x i8] c"\FF\00"
llvm.mlir.global constant @bytes("\FF\00")

// CHECK:      define linkonce_odr i32 @twice(
// CHECK:        getelementptr <{ i8, i32 }>, ptr
// CHECK:        call void asm sideeffect "nop", ""()
// CHECK-NEXT:   call void @llvm.trap()
llvm.func linkonce_odr @twice(%row: !llvm.ptr) -> i32 comdat(@comdats::@twice) {
  %field = llvm.getelementptr %row[0, 1] : (!llvm.ptr) -> !llvm.ptr, !llvm.struct<packed (i8, i32)>
  %value = llvm.load %field {alignment = 1 : i64} : !llvm.ptr -> i32
  %void = llvm.inline_asm has_side_effects tail_call_kind = <tail> asm_dialect = att "nop", "" : () -> !llvm.void
  llvm.intr.trap
  llvm.return %value : i32
}
