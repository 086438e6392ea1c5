"""Turns a stack overflow into a reported failure, in checked code that Python calls.

Before its first call, a function checks that the thread's stack can hold the deepest call chain up
to the next check. Recursive functions check, as do C interfaces and thread entries with large call
chains. Looking up the stack limit costs more than a call, so recursive functions pass it on as an
extra argument.
"""

from collections.abc import Collection
from contextlib import suppress
from graphlib import CycleError, TopologicalSorter

from xdsl.dialects import llvm
from xdsl.dialects.builtin import (
    ArrayAttr,
    DenseArrayBase,
    ModuleOp,
    StringAttr,
    UnitAttr,
    i32,
    i64,
)
from xdsl.ir import Attribute, Operation, SSAValue
from xdsl.rewriter import InsertPoint

from vdialects.errors import format_location
from vdialects.upstream.types import (
    get_allocation_size,
    get_element_type,
    get_lane_count,
    match_vector,
)

from ..builder import OpBuilder
from ..llvm_builder.global_data import build_string_pointer
from ..llvm_builder.ops import build_constant, build_intrinsic_call
from ..llvm_builder.symbols import C_INTERFACE_PREFIX
from ..symbols import collect_referenced_names, get_callee_name, has_body
from ..values import get_constant_integer
from .library import call_runtime, find_first_call
from .library_text import CONSTANTS, format_word_addresses

CHECK_STACK = "vd.check_stack"
GET_LIMIT = "vd.get_stack_limit"
_RESERVE_BYTES = 16 << 10
"""The stack space reserved for spills, the runtime, the C library and signal handlers."""
_MAX_UNCHECKED_BYTES = 4 << 10
"""A call chain up to this size is no greater a risk than a call to the C library."""
_FRAME_BYTES = 256
_MAX_STACK_BYTES = 1 << 30
"""Bounds an unlimited main-thread stack, where a recursion would exhaust all memory."""

SOURCES = {
    # A stack pointer outside the thread's own stack, as in a coroutine, gives a huge distance.
    CHECK_STACK: """
func.func private @vd.check_stack(%limit: i64, %bytes: i64, %message: !llvm.ptr) {
  %pointer = llvm.call_intrinsic "llvm.stacksave"() : () -> !llvm.ptr
  %top = llvm.ptrtoint %pointer : !llvm.ptr to i64
  %available = arith.subi %top, %limit : i64
  %fits = arith.cmpi uge, %available, %bytes : i64
  call @vd.require(%fits, %message) : (i1, !llvm.ptr) -> ()
  return
}""",
    GET_LIMIT: f"""
func.func private @pthread_getspecific(i64) -> !llvm.ptr
func.func private @vd.get_stack_limit() -> i64 {{{CONSTANTS}
  %keys = llvm.mlir.addressof @vd.key : !llvm.ptr
{format_word_addresses("keys", key_word=1)}
  %key = llvm.load %key_word : !llvm.ptr -> i64
  %cached = call @pthread_getspecific(%key) : (i64) -> !llvm.ptr
  %is_missing = llvm.icmp "eq" %cached, %null : !llvm.ptr
  %limit = scf.if %is_missing -> i64 {{
    %found = func.call @vd.find_stack_limit(%key) : (i64) -> i64
    scf.yield %found : i64
  }} else {{
    %address = llvm.ptrtoint %cached : !llvm.ptr to i64
    scf.yield %address : i64
  }}
  return %limit : i64
}}""",
    # The lowest usable address, or 1 if the C library does not report it.
    "vd.find_stack_limit": f"""
func.func private @pthread_self() -> i64
func.func private @pthread_getattr_np(i64, !llvm.ptr) -> i32
func.func private @pthread_attr_getstack(!llvm.ptr, !llvm.ptr, !llvm.ptr) -> i32
func.func private @pthread_attr_destroy(!llvm.ptr) -> i32
func.func private @pthread_setspecific(i64, !llvm.ptr) -> i32
func.func private @vd.find_stack_limit(%key: i64) -> i64 attributes {{no_inline}} {{{CONSTANTS}
  %word_count = arith.constant 18 : i64
  %attributes = llvm.alloca %word_count x i64 : (i64) -> !llvm.ptr
{format_word_addresses("attributes", start_word=16, size_word=17)}
  %self = call @pthread_self() : () -> i64
  %status = call @pthread_getattr_np(%self, %attributes) : (i64, !llvm.ptr) -> i32
  %success = arith.constant 0 : i32
  %is_known = arith.cmpi eq, %status, %success : i32
  %limit = scf.if %is_known -> i64 {{
    %read = func.call @pthread_attr_getstack(%attributes, %start_word, %size_word)
      : (!llvm.ptr, !llvm.ptr, !llvm.ptr) -> i32
    %destroyed = func.call @pthread_attr_destroy(%attributes) : (!llvm.ptr) -> i32
    %start = llvm.load %start_word : !llvm.ptr -> i64
    %size = llvm.load %size_word : !llvm.ptr -> i64
    %max_size = arith.constant {_MAX_STACK_BYTES} : i64
    %usable = arith.minui %size, %max_size : i64
    %end = arith.addi %start, %size : i64
    %lowest = arith.subi %end, %usable : i64
    scf.yield %lowest : i64
  }} else {{
    scf.yield %c1 : i64
  }}
  %pointer = llvm.inttoptr %limit : i64 to !llvm.ptr
  %stored = call @pthread_setspecific(%key, %pointer) : (i64, !llvm.ptr) -> i32
  return %limit : i64
}}""",
}
DARWIN_SOURCES = SOURCES | {
    "vd.find_stack_limit": """
func.func private @pthread_self() -> i64
func.func private @pthread_get_stackaddr_np(i64) -> i64
func.func private @pthread_get_stacksize_np(i64) -> i64
func.func private @pthread_setspecific(i64, !llvm.ptr) -> i32
func.func private @vd.find_stack_limit(%key: i64) -> i64 attributes {no_inline} {
  %self = call @pthread_self() : () -> i64
  %end = call @pthread_get_stackaddr_np(%self) : (i64) -> i64
  %size = call @pthread_get_stacksize_np(%self) : (i64) -> i64
  %limit = arith.subi %end, %size : i64
  %pointer = llvm.inttoptr %limit : i64 to !llvm.ptr
  %stored = call @pthread_setspecific(%key, %pointer) : (i64, !llvm.ptr) -> i32
  return %limit : i64
}"""
}
"""macOS has no `pthread_getattr_np`."""


def _estimate_byte_count(type: Attribute) -> int:
    if isinstance(type, llvm.LLVMArrayType):
        return type.size.data * _estimate_byte_count(type.type)
    if isinstance(type, llvm.LLVMStructType):
        return sum(max(8, _estimate_byte_count(member)) for member in type.types)
    is_pointer = isinstance(get_element_type(type), llvm.LLVMPointerType)
    return 8 * get_lane_count(type) if is_pointer else get_allocation_size(type)


def _get_static_byte_count(alloca: llvm.AllocaOp, function: llvm.FuncOp) -> int | None:
    """Return the size of `alloca` if it is part of the function's frame."""
    count = (
        get_constant_integer(alloca.size) if alloca.parent is function.body.first_block else None
    )
    return None if count is None else count * _estimate_byte_count(alloca.elem_type)


def _estimate_frame_bytes(function: llvm.FuncOp) -> int:
    """Count the allocas, and a spill for each vector that is too large for a few registers."""
    total = _FRAME_BYTES
    for op in function.walk():
        if isinstance(op, llvm.AllocaOp):
            total += _get_static_byte_count(op, function) or 0
        for result in op.results:
            if (vector := match_vector(result.type)) is not None and vector.element_count() > 64:
                total += _estimate_byte_count(vector)
    return total


def _insert_check(
    build: OpBuilder,
    limit: SSAValue | None,
    byte_count: SSAValue,
    failing_op: Operation,
    cause: str,
) -> SSAValue:
    """Check that `byte_count` bytes of stack remain. Return `limit`, looked up if it is None."""
    limit = limit or call_runtime(GET_LIMIT, [], i64, build)[0]
    message = build_string_pointer(
        f"{format_location(failing_op)}: stack overflow: {cause}", failing_op, build
    )
    call_runtime(CHECK_STACK, [limit, byte_count, message], None, build)
    return limit


def _insert_entry_check(
    function: llvm.FuncOp, limit: SSAValue | None, byte_count: int, cause: str
) -> SSAValue:
    build = OpBuilder.at(InsertPoint.before(find_first_call(function)), function.location)
    total = build_constant(min(byte_count + _RESERVE_BYTES, 1 << 62), build)
    return _insert_check(build, limit, total, function, cause)


def _add_limit_parameter(function: llvm.FuncOp) -> SSAValue:
    type, entry = function.function_type, function.body.blocks[0]
    function.function_type = llvm.LLVMFunctionType([*type.inputs, i64], type.output)
    return entry.insert_arg(i64, len(entry.args))


def _check_recursion(
    function: llvm.FuncOp, byte_count: int, limit_receivers: Collection[str]
) -> None:
    """Insert the check of a recursive `function`. Pass the limit to `limit_receivers`."""
    # Inlining would merge frames, and tail calls would turn an infinite recursion into a hang.
    function.no_inline = UnitAttr()
    function.properties.pop("always_inline", None)
    no_tail_calls = ArrayAttr([StringAttr("disable-tail-calls"), StringAttr("true")])
    function.passthrough = ArrayAttr([*(function.passthrough or ()), no_tail_calls])
    limit = _add_limit_parameter(function) if function.sym_name.data in limit_receivers else None
    limit = _insert_entry_check(
        function, limit, byte_count, "the calls are too deep for this thread's stack"
    )
    for call in function.walk():
        if isinstance(call, llvm.CallOp) and get_callee_name(call) in limit_receivers:
            call.set_operands([*call.operands, limit])
            segments = DenseArrayBase.from_list(i32, [len(call.operands), 0])
            call.properties["operandSegmentSizes"] = segments


def _check_dynamic_alloca(alloca: llvm.AllocaOp, callee_bytes: int) -> None:
    build = OpBuilder.at(InsertPoint.before(alloca), alloca.location)
    count = alloca.size if alloca.size.type == i64 else build(llvm.ZExtOp, alloca.size, type=i64)
    factors = [
        count,
        build_constant(_estimate_byte_count(alloca.elem_type), build),
        build_constant(0, build, i32),
    ]
    (byte_count,) = build_intrinsic_call("umul.fix.sat", factors, i64, build)
    limited = build_intrinsic_call("umin", [byte_count, build_constant(1 << 62, build)], i64, build)
    total = build(llvm.AddOp, *limited, build_constant(callee_bytes + _RESERVE_BYTES, build))
    _insert_check(build, None, total, alloca, "llvm.alloca does not fit in this thread's stack")


def insert_stack_checks(module: ModuleOp) -> None:
    """Insert the stack checks, after lowering and before the runtime is linked."""
    defined = (op for op in module.ops if isinstance(op, llvm.FuncOp) and has_body(op))
    functions = {op.sym_name.data: op for op in defined}
    addresses = (op for op in module.walk() if isinstance(op, llvm.AddressOfOp))
    address_taken = {op.global_name.root_reference.data for op in addresses} & functions.keys()
    callees = {
        name: collect_referenced_names(op) & functions.keys() for name, op in functions.items()
    }
    for name, function in functions.items():
        if any(isinstance(op, llvm.CallOp) and op.callee is None for op in function.walk()):
            callees[name] |= address_taken

    # A function that gets no depth is recursive, or calls a recursive function.
    frame_sizes = {name: _estimate_frame_bytes(function) for name, function in functions.items()}
    depths: dict[str, int] = {}
    sorter = TopologicalSorter(callees)
    with suppress(CycleError):
        sorter.prepare()
    while ready := sorter.get_ready():
        for name in ready:
            depths[name] = frame_sizes[name] + max((depths[c] for c in callees[name]), default=0)
        sorter.done(*ready)

    entries = address_taken | {name for name in functions if name.startswith(C_INTERFACE_PREFIX)}
    recursive = functions.keys() - depths.keys()
    limit_receivers = {
        name for name in recursive - entries if not functions[name].function_type.is_variadic
    }
    for name, function in functions.items():
        required_bytes = max(
            (depths.get(callee, frame_sizes[callee]) for callee in callees[name]), default=0
        )
        for op in list(function.walk()):
            if isinstance(op, llvm.AllocaOp) and _get_static_byte_count(op, function) is None:
                _check_dynamic_alloca(op, required_bytes)
        if name in recursive:
            _check_recursion(function, required_bytes, limit_receivers)
        elif name in entries and required_bytes > _MAX_UNCHECKED_BYTES:
            for op in function.walk():
                if isinstance(op, llvm.CallOp) and get_callee_name(op) in functions:
                    op.properties["no_inline"] = UnitAttr()
            cause = (
                f"the call needs about {required_bytes >> 10} KiB of stack, which this thread lacks"
            )
            _insert_entry_check(function, None, required_bytes, cause)
