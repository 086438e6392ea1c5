"""Unwinds the stack after a failure: joins threads and frees scratch memory before reporting it.

Each thread has a stack of records, which lie in the frames of the functions that pushed them:

    0 the next record   1 a cleanup function   2 its argument

`vd.fail` pops records and calls their functions. A record without a function belongs to a
`vd.attempt`, which then returns the message, by `longjmp`:

    0 the next record   1 null   2 the message   3 the call's number   4... a `jmp_buf`

Each worker job and each call from Python runs inside `vd.attempt`. Without one, as in a call from
C, the calling thread reaches `vd_fail` after all other threads have been joined.
"""

from collections.abc import Collection

from xdsl.dialects import llvm
from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation, SSAValue
from xdsl.rewriter import InsertPoint

from ..builder import OpBuilder
from ..llvm_builder.global_data import build_address
from ..llvm_builder.ops import build_constant
from ..llvm_builder.types import POINTER
from ..symbols import get_callee_name, has_body
from . import team
from .library import FAIL, call_runtime, find_first_call
from .library_text import CONSTANTS, format_word_addresses

ATTEMPT = "vd.attempt"
KEYS = "vd.key"
"""Words from the loader: a `pthread_key_t` for the records, one for the stack limit, and four more
for `interrupts`."""
PUSH_CLEANUP, POP_CLEANUP = "vd.push_cleanup", "vd.pop_cleanup"

SOURCES = {
    **team.UNWINDING_SOURCES,
    "vd.top_record": """
llvm.mlir.global internal thread_local @vd.top_record(0 : i64) {alignment = 8 : i64} : i64""",
    "vd.get_record": """
func.func private @vd.get_record() -> !llvm.ptr {
  %top = llvm.mlir.addressof @vd.top_record : !llvm.ptr
  %record = llvm.load %top : !llvm.ptr -> !llvm.ptr
  return %record : !llvm.ptr
}""",
    "vd.set_record": """
func.func private @vd.set_record(%record: !llvm.ptr) {
  %top = llvm.mlir.addressof @vd.top_record : !llvm.ptr
  llvm.store %record, %top : !llvm.ptr, !llvm.ptr
  return
}""",
    # Only code that Python calls has a token, which `interrupts` describes.
    "vd.get_token": f"func.func private @vd.get_token() -> i64 {{{CONSTANTS} return %c0 : i64 }}",
    "vd.set_token": "func.func private @vd.set_token(%token: i64) { return }",
    "vd.suspend_interrupts": f"""
func.func private @vd.suspend_interrupts() -> i64 {{{CONSTANTS}
  %token = call @vd.get_token() : () -> i64
  %suspended = arith.ori %token, %c1 : i64
  call @vd.set_token(%suspended) : (i64) -> ()
  return %token : i64
}}""",
    PUSH_CLEANUP: f"""
func.func private @vd.push_cleanup(%record: !llvm.ptr, %cleanup: !llvm.ptr, %resource: !llvm.ptr) {{
{format_word_addresses("record", function=1, argument=2)}
  %next = call @vd.get_record() : () -> !llvm.ptr
  llvm.store %next, %record : !llvm.ptr, !llvm.ptr
  llvm.store %cleanup, %function : !llvm.ptr, !llvm.ptr
  llvm.store %resource, %argument : !llvm.ptr, !llvm.ptr
  call @vd.set_record(%record) : (!llvm.ptr) -> ()
  return
}}""",
    POP_CLEANUP: """
func.func private @vd.pop_cleanup(%record: !llvm.ptr) {
  %next = llvm.load %record : !llvm.ptr -> !llvm.ptr
  call @vd.set_record(%next) : (!llvm.ptr) -> ()
  return
}""",
    ATTEMPT: f"""
func.func private @_setjmp(!llvm.ptr) -> i32
func.func private @vd.attempt(%callee: !llvm.ptr, %context: !llvm.ptr, %number: i64) -> !llvm.ptr {{
  %null = llvm.mlir.zero : !llvm.ptr
  %word_count = arith.constant 80 : i64
  %record = llvm.alloca %word_count x i64 {{alignment = 16 : i64}} : (i64) -> !llvm.ptr
{format_word_addresses("record", message=2, call=3, jump_buffer=4)}
  llvm.store %number, %call : i64, !llvm.ptr
  call @vd.push_cleanup(%record, %null, %null) : (!llvm.ptr, !llvm.ptr, !llvm.ptr) -> ()
  %status = call @_setjmp(%jump_buffer) : (!llvm.ptr) -> i32
  %zero = arith.constant 0 : i32
  %is_first_return = arith.cmpi eq, %status, %zero : i32
  scf.if %is_first_return {{
    %token = func.call @vd.get_token() : () -> i64
    %mask = arith.constant -2 : i64
    %resumed = arith.andi %token, %mask : i64
    func.call @vd.set_token(%resumed) : (i64) -> ()
    llvm.call %callee(%context) : !llvm.ptr, (!llvm.ptr) -> ()
    func.call @vd.set_token(%token) : (i64) -> ()
    func.call @vd.pop_cleanup(%record) : (!llvm.ptr) -> ()
  }}
  %outcome = llvm.load %message : !llvm.ptr -> !llvm.ptr
  return %outcome : !llvm.ptr
}}""",
    FAIL: f"""
func.func private @_longjmp(!llvm.ptr, i32)
func.func private @vd.fail(%message: !llvm.ptr) {{{CONSTANTS}
  %token = call @vd.suspend_interrupts() : () -> i64
  cf.br ^test
^test:
  %record = call @vd.get_record() : () -> !llvm.ptr
  %is_empty = llvm.icmp "eq" %record, %null : !llvm.ptr
  cf.cond_br %is_empty, ^report, ^pop
^pop:
{format_word_addresses("record", function=1, argument=2, jump_buffer=4)}
  call @vd.pop_cleanup(%record) : (!llvm.ptr) -> ()
  %cleanup = llvm.load %function : !llvm.ptr -> !llvm.ptr
  %is_attempt = llvm.icmp "eq" %cleanup, %null : !llvm.ptr
  cf.cond_br %is_attempt, ^jump, ^clean
^clean:
  %resource = llvm.load %argument : !llvm.ptr -> !llvm.ptr
  llvm.call %cleanup(%resource) : !llvm.ptr, (!llvm.ptr) -> ()
  cf.br ^test
^jump:
  llvm.store %message, %argument : !llvm.ptr, !llvm.ptr
  %one = arith.constant 1 : i32
  call @_longjmp(%jump_buffer, %one) : (!llvm.ptr, i32) -> ()
  llvm.unreachable
^report:
  call @vd_fail(%message) : (!llvm.ptr) -> ()
  llvm.unreachable
}}""",
    # Returns the call number of the innermost `vd.attempt`, or -1 if there is none.
    "vd.get_call_number": f"""
func.func private @vd.get_call_number() -> i64 {{{CONSTANTS}
  %top = call @vd.get_record() : () -> !llvm.ptr
  cf.br ^test(%top : !llvm.ptr)
^test(%record: !llvm.ptr):
  %is_empty = llvm.icmp "eq" %record, %null : !llvm.ptr
  cf.cond_br %is_empty, ^missing, ^inspect
^inspect:
{format_word_addresses("record", function=1, call=3)}
  %cleanup = llvm.load %function : !llvm.ptr -> !llvm.ptr
  %next = llvm.load %record : !llvm.ptr -> !llvm.ptr
  %is_attempt = llvm.icmp "eq" %cleanup, %null : !llvm.ptr
  cf.cond_br %is_attempt, ^found, ^test(%next : !llvm.ptr)
^found:
  %number = llvm.load %call : !llvm.ptr -> i64
  return %number : i64
^missing:
  %none = arith.constant -1 : i64
  return %none : i64
}}""",
}

# LLVM's in-process linker has no thread-local variables.
HOSTED_SOURCES = {
    KEYS: "llvm.mlir.global external @vd.key() : !llvm.array<6 x i64>",
    "vd.get_record": """
func.func private @pthread_getspecific(i64) -> !llvm.ptr
func.func private @vd.get_record() -> !llvm.ptr {
  %keys = llvm.mlir.addressof @vd.key : !llvm.ptr
  %key = llvm.load %keys : !llvm.ptr -> i64
  %record = call @pthread_getspecific(%key) : (i64) -> !llvm.ptr
  return %record : !llvm.ptr
}""",
    "vd.set_record": """
func.func private @pthread_setspecific(i64, !llvm.ptr) -> i32
func.func private @vd.set_record(%record: !llvm.ptr) {
  %keys = llvm.mlir.addressof @vd.key : !llvm.ptr
  %key = llvm.load %keys : !llvm.ptr -> i64
  %status = call @pthread_setspecific(%key, %record) : (i64, !llvm.ptr) -> i32
  return
}""",
}


def _register_function_cleanups(function: Operation, cleanups: Collection[str]) -> None:
    ops = [op for block in function.regions[0].blocks for op in block.ops]
    resources: dict[SSAValue, str] = {
        op.operands[0]: get_callee_name(op) for op in ops if get_callee_name(op) in cleanups
    }
    if not resources:
        return
    # Each resource is initialised before the first call. A team may use the scratch memory, so its
    # record goes on top.
    build = OpBuilder.at(InsertPoint.before(find_first_call(function)), function.location)
    build_entry = OpBuilder.at(
        InsertPoint.at_start(function.regions[0].blocks[0]), function.location
    )
    records: list[SSAValue] = []
    for resource, cleanup in sorted(resources.items(), key=lambda item: item[1] == team.JOIN_TEAM):
        records.append(
            build_entry(
                llvm.AllocaOp, build_constant(3, build_entry), type=POINTER, elem_type=POINTER
            )
        )
        call_runtime(
            PUSH_CLEANUP, [records[-1], build_address(cleanup, build), resource], None, build
        )
    for op in ops:
        if isinstance(op, llvm.ReturnOp):
            call_runtime(POP_CLEANUP, records[:1], None, OpBuilder.at(InsertPoint.before(op)))


def register_cleanups(module: ModuleOp, cleanups: Collection[str]) -> None:
    """After lowering, make a failure run the `cleanups` that a return would have run."""
    for function in filter(has_body, module.ops):
        _register_function_cleanups(function, cleanups)
