"""The sources of the functions that stand in for instructions that SPIR-V lacks."""

from ....runtime.half_floats import CONVERSIONS


def _format_masked_accesses(type: str) -> dict[str, str]:
    parameters = f"%is_enabled: i1, %address: !llvm.ptr, %value: {type}"
    return {
        f"vd.load_if.{type}": f"""
func.func private @vd.load_if.{type}({parameters}) -> {type} {{
  cf.cond_br %is_enabled, ^load, ^done(%value : {type})
^load:
  %loaded = llvm.load %address : !llvm.ptr -> {type}
  cf.br ^done(%loaded : {type})
^done(%result: {type}):
  return %result : {type}
}}""",
        f"vd.store_if.{type}": f"""
func.func private @vd.store_if.{type}({parameters}) {{
  scf.if %is_enabled {{
    llvm.store %value, %address : {type}, !llvm.ptr
  }}
  return
}}""",
    }


SOURCES = {
    **CONVERSIONS,
    **{
        name: source
        for type in "i8 i16 i32 i64 f16 bf16 f32 f64".split()
        for name, source in _format_masked_accesses(type).items()
    },
    "vd.memset": """
func.func private @vd.memset(%target: !llvm.ptr, %byte: i8, %count: i64) {
  %zero = arith.constant 0 : i64
  %one = arith.constant 1 : i64
  scf.for %i = %zero to %count step %one : i64 {
    %address = llvm.getelementptr %target[%i] : (!llvm.ptr, i64) -> !llvm.ptr, i8
    llvm.store %byte, %address : i8, !llvm.ptr
  }
  return
}""",
    "vd.memmove": """
func.func private @vd.memmove(%target: !llvm.ptr, %source: !llvm.ptr, %count: i64) {
  %zero = arith.constant 0 : i64
  %one = arith.constant 1 : i64
  %last = arith.subi %count, %one : i64
  %target_number = llvm.ptrtoint %target : !llvm.ptr to i64
  %source_number = llvm.ptrtoint %source : !llvm.ptr to i64
  %is_backward = arith.cmpi ugt, %target_number, %source_number : i64
  scf.for %step = %zero to %count step %one : i64 {
    %reversed = arith.subi %last, %step : i64
    %i = arith.select %is_backward, %reversed, %step : i64
    %from = llvm.getelementptr %source[%i] : (!llvm.ptr, i64) -> !llvm.ptr, i8
    %to = llvm.getelementptr %target[%i] : (!llvm.ptr, i64) -> !llvm.ptr, i8
    %byte = llvm.load %from : !llvm.ptr -> i8
    llvm.store %byte, %to : i8, !llvm.ptr
  }
  return
}""",
}
