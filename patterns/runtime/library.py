"""The runtime functions that lowered code calls. A module gets a copy of those that it needs.

`vd_fail` reports a run-time error and does not return. It is weak, so a program that links the code
may supply its own.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache

from xdsl.context import Context
from xdsl.dialects import arith, cf, func, llvm, scf
from xdsl.dialects.builtin import ArrayAttr, Builtin, ModuleOp, StringAttr, SymbolRefAttr
from xdsl.ir import Attribute, Operation, SSAValue

from vdialects.errors import format_location

from ..builder import OpBuilder
from ..llvm_builder.declarations import declare_library_function
from ..llvm_builder.global_data import build_string_pointer
from ..llvm_builder.symbols import RUNTIME_PREFIX, TEXT_PREFIX
from ..symbols import get_callee_name, get_symbol_name, is_declaration
from . import float_printing, team
from .half_floats import CONVERSIONS

FAIL_HANDLER = "vd_fail"
FAIL = "vd.fail"
REQUIRE = "vd.require"
ALLOCATE = "vd.allocate"
ALLOCATE_SCRATCH = "vd.allocate_scratch"
RELEASE_SCRATCH = "vd.release_scratch"

GPU_SOURCES = {
    FAIL_HANDLER: """
func.func private @vd_fail(%message: !llvm.ptr) {
  llvm.call_intrinsic "llvm.trap"() : () -> ()
  llvm.unreachable
}"""
}
SOURCES = {
    **CONVERSIONS,
    **team.SOURCES,
    **float_printing.SOURCES,
    FAIL_HANDLER: """
func.func private @strlen(!llvm.ptr) -> i64
func.func private @write(i32, !llvm.ptr, i64) -> i64
func.func private @abort()
func.func private @vd_fail(%message: !llvm.ptr) {
  %stderr = arith.constant 2 : i32
  %length = call @strlen(%message) : (!llvm.ptr) -> i64
  %written = call @write(%stderr, %message, %length) : (i32, !llvm.ptr, i64) -> i64
  %one = arith.constant 1 : i64
  %newline = arith.constant 10 : i8
  %end = llvm.alloca %one x i8 : (i64) -> !llvm.ptr
  llvm.store %newline, %end : i8, !llvm.ptr
  %newline_written = call @write(%stderr, %end, %one) : (i32, !llvm.ptr, i64) -> i64
  call @abort() : () -> ()
  llvm.unreachable
}""",
    FAIL: """
func.func private @vd.fail(%message: !llvm.ptr) {
  call @vd_fail(%message) : (!llvm.ptr) -> ()
  llvm.unreachable
}""",
    REQUIRE: """
func.func private @vd.require(%condition: i1, %message: !llvm.ptr) {
  cf.cond_br %condition, ^done, ^failed
^failed:
  call @vd.fail(%message) : (!llvm.ptr) -> ()
  llvm.unreachable
^done:
  return
}""",
    # aligned_alloc takes a multiple of the alignment, and may fail for size 0.
    ALLOCATE: """
func.func private @aligned_alloc(i64, i64) -> !llvm.ptr
func.func private @vd.allocate(%bytes: i64, %alignment: i64, %message: !llvm.ptr) -> !llvm.ptr {
  %zero = arith.constant 0 : i64
  %limit = arith.constant 0x4000000000000000 : i64
  %is_valid_size = arith.cmpi ult, %bytes, %limit : i64
  call @vd.require(%is_valid_size, %message) : (i1, !llvm.ptr) -> ()
  %padded = arith.addi %bytes, %alignment : i64
  %mask = arith.subi %zero, %alignment : i64
  %rounded = arith.andi %padded, %mask : i64
  %memory = call @aligned_alloc(%alignment, %rounded) : (i64, i64) -> !llvm.ptr
  %address = llvm.ptrtoint %memory : !llvm.ptr to i64
  %is_allocated = arith.cmpi ne, %address, %zero : i64
  call @vd.require(%is_allocated, %message) : (i1, !llvm.ptr) -> ()
  return %memory : !llvm.ptr
}""",
    # Blocks form a linked list: each starts with the address of the previous block.
    ALLOCATE_SCRATCH: """
func.func private @vd.allocate_scratch(
    %list: !llvm.ptr, %bytes: i64, %alignment: i64, %message: !llvm.ptr) -> !llvm.ptr {
  %sum = arith.addi %bytes, %alignment : i64
  %saturated_sum = arith.maxui %sum, %bytes : i64
  %block = call @vd.allocate(%saturated_sum, %alignment, %message)
    : (i64, i64, !llvm.ptr) -> !llvm.ptr
  %previous = llvm.load %list : !llvm.ptr -> !llvm.ptr
  llvm.store %previous, %block : !llvm.ptr, !llvm.ptr
  llvm.store %block, %list : !llvm.ptr, !llvm.ptr
  %memory = llvm.getelementptr inbounds %block[%alignment] : (!llvm.ptr, i64) -> !llvm.ptr, i8
  return %memory : !llvm.ptr
}""",
    RELEASE_SCRATCH: """
func.func private @free(!llvm.ptr)
func.func private @vd.release_scratch(%list: !llvm.ptr) {
  %zero = arith.constant 0 : i64
  cf.br ^test
^test:
  %block = llvm.load %list : !llvm.ptr -> !llvm.ptr
  %address = llvm.ptrtoint %block : !llvm.ptr to i64
  %is_empty = arith.cmpi eq, %address, %zero : i64
  cf.cond_br %is_empty, ^done, ^release
^release:
  %previous = llvm.load %block : !llvm.ptr -> !llvm.ptr
  llvm.store %previous, %list : !llvm.ptr, !llvm.ptr
  call @free(%block) : (!llvm.ptr) -> ()
  cf.br ^test
^done:
  return
}""",
}
RUNTIME_FILE_NAME = "vdialects"
"""The file in the locations of the runtime's ops."""
# A check that passes must cost one branch, even in the hottest loop.
_LLVM_ATTRIBUTES = {
    REQUIRE: "alwaysinline",
    FAIL: "cold noinline noreturn",
    "vd.attempt": "noinline optnone",
    "vd.check_interrupt": "cold noinline",
    "_setjmp": "returns_twice",
}


def is_runtime_definition(op: Operation) -> bool:
    """Return whether `op` is a weak runtime function with a fixed C name."""
    is_weak = isinstance(op, llvm.FuncOp) and op.linkage.linkage.data == "weak"
    return is_weak and get_symbol_name(op) in SOURCES


def call_runtime(
    name: str, operands: Sequence[SSAValue], type: Attribute | None, build: OpBuilder
) -> Sequence[SSAValue]:
    return build.insert(llvm.CallOp(name, *operands, return_type=type)).results


def find_first_call(function: Operation) -> Operation:
    """Return the first call in the entry block of `function`, or else its terminator."""
    ops = function.regions[0].blocks[0].ops
    return next(op for op in ops if isinstance(op, llvm.CallOp) or op.next_op is None)


def build_failure_message(op: Operation, cause: str, build: OpBuilder) -> SSAValue:
    """Return a pointer to a C string with the location and name of `op`, and `cause`."""
    return build_string_pointer(f"{format_location(op)}: {op.name}: {cause}", op, build)


@cache
def _parse_and_lower_source(source: str, lower: Callable[[ModuleOp], object]) -> ModuleOp:
    from vdialects.upstream.parser import VdParser

    ctx = Context()
    for dialect in (Builtin, arith.Arith, cf.Cf, func.Func, llvm.LLVM, scf.Scf):
        ctx.load_dialect(dialect)
    module = VdParser(ctx, source, RUNTIME_FILE_NAME).parse_module()
    lower(module)
    return module


def _collect_referenced_symbols(scope: Operation) -> list[str]:
    symbols = (
        op.properties.get("callee") or op.properties.get("global_name") for op in scope.walk()
    )
    return [symbol.root_reference.data for symbol in symbols if isinstance(symbol, SymbolRefAttr)]


def _add_llvm_attributes(function: Operation, name: str) -> None:
    if attributes := _LLVM_ATTRIBUTES.get(name):
        function.properties["passthrough"] = ArrayAttr(map(StringAttr, attributes.split()))


def link_runtime(
    module: ModuleOp,
    called: Iterable[str],
    lower: Callable[[ModuleOp], object],
    sources: Mapping[str, str],
    *,
    has_libc: bool,
) -> None:
    """Add to `module` the `called` functions that are in `sources`, and their dependencies."""
    existing: dict[str | None, Operation] = {}
    for op in list(module.ops):
        name = get_symbol_name(op)
        if name in existing and name and name.startswith(TEXT_PREFIX):
            module.body.block.erase_op(op)
        else:
            existing[name] = op
    worklist = [name for name in dict.fromkeys(called) if name in sources]
    while worklist:
        name = worklist.pop()
        if name in existing and not is_declaration(existing[name]):
            continue
        if name in existing:
            module.body.block.erase_op(existing[name])
        *declarations, definition = _parse_and_lower_source(sources[name], lower).ops
        existing[name] = definition = definition.clone()
        if has_libc and not name.startswith(RUNTIME_PREFIX):
            definition.properties["linkage"] = llvm.LinkageAttr("weak")
        _add_llvm_attributes(definition, name)
        for declaration in declarations:
            assert isinstance(declaration, llvm.FuncOp)
            callee = declaration.sym_name.data
            declared = declare_library_function(callee, declaration.function_type, module)
            _add_llvm_attributes(declared, callee)
            for op in definition.walk() if get_symbol_name(declared) != callee else ():
                if get_callee_name(op) == callee:
                    op.properties["callee"] = SymbolRefAttr(declared.sym_name)
        module.body.block.add_op(definition)
        worklist += (
            callee for callee in _collect_referenced_symbols(definition) if callee in sources
        )
