"""Marks where a call from Python may be interrupted. `tools.runtime.interrupts` does that.

An interrupt is a signal, whose handler calls `vd.fail`, so loops contain no test for it. It is
taken only while the thread runs the program's own code, and has an even token that is not 0. The
token is the address of the call's state. This module sets its low bit around the ops that must
complete, and polls after the calls in which a loop may spend nearly all its time.

    %memory = vd.allocate(...)             %token = vd.suspend_interrupts()
    %handle = vd.track(%memory)            %memory = vd.allocate(...)
    call @puts(...)                ==>     %handle = vd.track(%memory)
                                           vd.resume_interrupts(%token)
                                           call @puts(...)
                                           vd.poll_interrupt()
"""

from collections.abc import Container
from enum import Enum, auto
from itertools import groupby

from xdsl.dialects import llvm
from xdsl.dialects.builtin import ModuleOp, i64
from xdsl.ir import Attribute, Block, Operation
from xdsl.rewriter import InsertPoint

from vdialects.upstream.types import get_element_type, is_float

from ..builder import OpBuilder
from ..llvm_builder.symbols import RUNTIME_PREFIX, VERBATIM_PREFIX
from ..symbols import get_callee_name, get_symbol_name, has_body
from . import library, recycling, stack_checks, team, tracking
from .library import call_runtime
from .library_text import CONSTANTS, format_word_addresses
from .linkage import is_library_name

_SUSPEND, _RESUME, _POLL = "vd.suspend_interrupts", "vd.resume_interrupts", "vd.poll_interrupt"
_KEY_FIELDS = f"""
  %keys = llvm.mlir.addressof @vd.key : !llvm.ptr
{format_word_addresses("keys", key_word=2, flag_word=3, check_word=4, stop_word=5)}"""

SOURCES = {
    "vd.get_token": f"""
func.func private @pthread_getspecific(i64) -> !llvm.ptr
func.func private @vd.get_token() -> i64 {{{_KEY_FIELDS}
  %key = llvm.load %key_word : !llvm.ptr -> i64
  %pointer = call @pthread_getspecific(%key) : (i64) -> !llvm.ptr
  %token = llvm.ptrtoint %pointer : !llvm.ptr to i64
  return %token : i64
}}""",
    "vd.set_token": f"""
func.func private @pthread_setspecific(i64, !llvm.ptr) -> i32
func.func private @vd.set_token(%token: i64) {{{_KEY_FIELDS}
  %key = llvm.load %key_word : !llvm.ptr -> i64
  %pointer = llvm.inttoptr %token : i64 to !llvm.ptr
  %status = call @pthread_setspecific(%key, %pointer) : (i64, !llvm.ptr) -> i32
  return
}}""",
    _RESUME: """
func.func private @vd.resume_interrupts(%token: i64) {
  call @vd.set_token(%token) : (i64) -> ()
  call @vd.poll_interrupt() : () -> ()
  return
}""",
    _POLL: f"""
func.func private @vd.poll_interrupt() {{{CONSTANTS}{_KEY_FIELDS}
  %flag = llvm.load %flag_word atomic monotonic {{alignment = 8 : i64}} : !llvm.ptr -> i64
  %is_due = arith.cmpi ne, %flag, %c0 : i64
  scf.if %is_due {{
    func.call @vd.check_interrupt() : () -> ()
  }}
  return
}}""",
    "vd.check_interrupt": f"""
func.func private @vd.check_interrupt() {{{_KEY_FIELDS}
  %check = llvm.load %check_word : !llvm.ptr -> !llvm.ptr
  %own_address = llvm.mlir.addressof @vd.fail : !llvm.ptr
  llvm.call %check(%own_address) : !llvm.ptr, (!llvm.ptr) -> ()
  return
}}""",
    # A worker's chunk may never end, so the host signals the workers of an interrupted call.
    team.WAIT_FOR_CANCELLED: f"""
func.func private @usleep(i32) -> i32
func.func private @vd.wait_for_cancelled(%team: !llvm.ptr, %expected: i64) {{{CONSTANTS}
{format_word_addresses("team", started=5, finished=16, handles=team.TEAM_WORD_COUNT)}{_KEY_FIELDS}
  cf.br ^test
^test:
  %current = llvm.load %finished atomic acquire {{alignment = 8 : i64}} : !llvm.ptr -> i64
  %is_reached = arith.cmpi sge, %current, %expected : i64
  cf.cond_br %is_reached, ^done, ^wait
^wait:
  %stop = llvm.load %stop_word : !llvm.ptr -> !llvm.ptr
  %count = llvm.load %started : !llvm.ptr -> i64
  llvm.call %stop(%handles, %count) : !llvm.ptr, (!llvm.ptr, i64) -> ()
  %sleep_microseconds = arith.constant 50 : i32
  %status = call @usleep(%sleep_microseconds) : (i32) -> i32
  cf.br ^test
^done:
  return
}}""",
}

_CRITICAL_FUNCTIONS = {
    library.ALLOCATE,
    library.ALLOCATE_SCRATCH,
    library.RELEASE_SCRATCH,
    recycling.TAKE_BLOCK,
    team.START_TEAM,
    team.JOIN_TEAM,
    *tracking.SOURCES,
}
_DEVICE_PREFIX = f"{RUNTIME_PREFIX}gpu."
_SHORT_FUNCTIONS = {library.REQUIRE, stack_checks.CHECK_STACK, stack_checks.GET_LIMIT}
_WAITING_FUNCTIONS = {team.RUN_PARALLEL, team.WAIT_FOR_COUNTER}


class _Kind(Enum):
    SHORT = auto()
    CRITICAL = auto()
    """It holds a lock, or leaves a resource without an owner for a moment."""
    EXTERNAL = auto()
    """It calls a library, in which no interrupt is taken."""
    LONG = auto()
    """It calls code that must stay interruptible."""


def _contains_pointer(type: Attribute) -> bool:
    if isinstance(type, llvm.LLVMStructType):
        return any(map(_contains_pointer, type.types))
    if isinstance(type, llvm.LLVMArrayType):
        return _contains_pointer(type.type)
    return isinstance(get_element_type(type), llvm.LLVMPointerType)


def collect_root_globals(module: ModuleOp) -> list[llvm.GlobalOp]:
    """Return the variables of the lowered `module` that may hold a memref between calls."""
    variables = (op for op in module.ops if isinstance(op, llvm.GlobalOp) and not op.constant)
    return [
        op
        for op in variables
        if op.linkage.linkage.data != "appending" and _contains_pointer(op.global_type)
    ]


def _is_pure(declaration: llvm.FuncOp) -> bool:
    """Return whether LLVM may move or vectorise a call, which a poll would prevent."""
    name, type = declaration.sym_name.data.removeprefix(VERBATIM_PREFIX), declaration.function_type
    is_math = any(map(is_float, type.inputs)) and is_library_name(name)
    return is_math or name.startswith("llvm.") or "memory_effects" in declaration.properties


class _Classifier:
    def __init__(self, module: ModuleOp) -> None:
        self._functions = {op.sym_name.data: op for op in module.ops if isinstance(op, llvm.FuncOp)}
        self._has_roots = bool(collect_root_globals(module))
        addressed = (op for op in module.walk() if isinstance(op, llvm.AddressOfOp))
        names = {op.global_name.root_reference.data for op in addressed}
        # The code of a callback is the program's own, but the C function below it may hold a lock.
        self._has_callbacks = any(
            has_body(self._functions[name]) and not name.startswith(RUNTIME_PREFIX)
            for name in names & self._functions.keys()
        )

    def classify_op(self, op: Operation) -> _Kind:
        if not isinstance(op, llvm.CallOp):
            # A later call must not find half of a descriptor.
            is_stored = isinstance(op, llvm.StoreOp) and _contains_pointer(op.value.type)
            is_copied = "intrin" in op.properties and "memcpy" in str(op.properties["intrin"])
            return _Kind.CRITICAL if self._has_roots and (is_stored or is_copied) else _Kind.SHORT
        name = get_callee_name(op)
        if name in _CRITICAL_FUNCTIONS or name.startswith(_DEVICE_PREFIX):
            return _Kind.CRITICAL
        if name in _SHORT_FUNCTIONS:
            return _Kind.SHORT
        callee = self._functions.get(name)
        if callee is None or has_body(callee) or op.TailCallKind.data.value == "musttail":
            return _Kind.LONG
        if _is_pure(callee):
            return _Kind.SHORT
        return _Kind.CRITICAL if self._has_callbacks else _Kind.EXTERNAL


def _protect_block(block: Block, classifier: _Classifier) -> set[str]:
    """Suspend interrupts from the first to the last critical op between two long ones.

    Return the runtime functions that the new ops call.
    """
    kinds = {op: classifier.classify_op(op) for op in block.ops}
    for _, run in groupby(kinds, lambda op: kinds[op] in (_Kind.LONG, _Kind.EXTERNAL)):
        ops = list(run)
        if critical := [op for op in ops if kinds[op] is _Kind.CRITICAL]:
            first, last = critical[0], critical[-1]
            build = OpBuilder.at(InsertPoint.before(first), first.location)
            token = call_runtime(_SUSPEND, [], i64, build)
            call_runtime(_RESUME, token, None, OpBuilder.at(InsertPoint.after(last), last.location))
        for op in ops:
            if kinds[op] is _Kind.EXTERNAL:
                call_runtime(_POLL, [], None, OpBuilder.at(InsertPoint.after(op), op.location))
    helpers = {_Kind.CRITICAL: (_SUSPEND, _RESUME), _Kind.EXTERNAL: (_POLL,)}
    return {name for kind in set(kinds.values()) for name in helpers.get(kind, ())}


def mark_critical_sections(module: ModuleOp, runtime_names: Container[str]) -> list[str]:
    """Mark `module`, into which `runtime_names` are linked, and return the functions to add."""
    classifier, helpers = _Classifier(module), set[str]()
    for function in filter(has_body, module.ops):
        name = get_symbol_name(function) or ""
        if name in _WAITING_FUNCTIONS or not (
            name in runtime_names or name.startswith(_DEVICE_PREFIX)
        ):
            for block in function.regions[0].blocks:
                helpers |= _protect_block(block, classifier)
    return sorted(helpers)
