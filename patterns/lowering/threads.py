"""Outlines each `polly.parallel` into a function that a team of threads calls.

polly.parallel(lb, ub):            def part(start, stop, work, A): body(start, stop, A)
    body(start, stop, A)    ==>    vd.run_parallel(team, part.entry, context=(work, A), lb, ub)
"""

from xdsl.dialects import llvm
from xdsl.dialects.builtin import ModuleOp, UnitAttr, i1, i8, i64
from xdsl.ir import Block, Operation, Region, SSAValue
from xdsl.rewriter import InsertPoint, Rewriter

from vdialects import polly

from ..builder import OpBuilder
from ..llvm_builder.ops import build_aggregate, build_constant, build_intrinsic_call
from ..llvm_builder.types import POINTER
from ..machine import Machine
from ..outlining import generate_function_names, outline_region
from ..runtime.library import call_runtime
from ..runtime.team import JOIN_TEAM, RUN_PARALLEL, TEAM_WORD_COUNT

_OUTLINED_PREFIX = "vd.part"
MAX_THREAD_COUNT = 1024


def outline_parallel_loops(module: ModuleOp) -> set[str]:
    """Outline each `polly.parallel` before lowering, and return the new functions' names."""
    names, outlined = generate_function_names(module, _OUTLINED_PREFIX), set[str]()
    for op in list(module.walk(region_first=True)):
        if isinstance(op, polly.ParallelOp):
            op.body.block.insert_arg(op.work.type, 2)
            module.body.block.add_op(outline_region(op, name := next(names)))
            outlined.add(name)
    return outlined


def _build_thread_entry(
    call: llvm.CallOp, name: str, context_type: llvm.LLVMStructType
) -> llvm.FuncOp:
    """Build the function that a thread calls, which loads the arguments of `call` from memory."""
    block = Block(arg_types=[POINTER, i64, i64])
    build = OpBuilder.at(InsertPoint.at_end(block), call.location)
    context = build(llvm.LoadOp, block.args[0], type=context_type)
    fields = [
        build(llvm.ExtractValueOp, context, type=t, position=[k])
        for k, t in enumerate(context_type.types)
    ]
    build.insert(llvm.CallOp(name, *block.args[1:], *fields))
    build.op(llvm.ReturnOp)
    signature = llvm.LLVMFunctionType(block.arg_types)
    entry = llvm.FuncOp(
        f"{name}.entry", signature, llvm.LinkageAttr("internal"), body=Region(block)
    )
    entry.no_inline, entry.location = UnitAttr(), call.location
    return entry


def _allocate_team(function: Operation, thread_count: int) -> SSAValue:
    """Allocate a team in the frame of `function`, and join its threads before each return."""
    blocks = list(function.regions[0].blocks)
    build = OpBuilder.at(InsertPoint.at_start(blocks[0]), function.location)
    team = build(
        llvm.AllocaOp,
        build_constant(TEAM_WORD_COUNT + thread_count, build),
        type=POINTER,
        elem_type=i64,
        alignment=64,
    )
    zeros = [
        team,
        build_constant(0, build, i8),
        build_constant(8 * TEAM_WORD_COUNT, build),
        build_constant(0, build, i1),
    ]
    build_intrinsic_call("memset", zeros, None, build)
    for block in blocks:
        if isinstance(block.last_op, llvm.ReturnOp):
            call_runtime(JOIN_TEAM, [team], None, OpBuilder.at(InsertPoint.before(block.last_op)))
    return team


def _get_work_thresholds(machine: Machine, thread_count: int) -> tuple[int, int]:
    """Return the cycles from which a loop uses a running team, and from which it starts one."""
    hardware = machine.hardware
    return hardware.min_parallel_cycles, hardware.min_thread_start_cycles * thread_count


def parallelize_calls(module: ModuleOp, outlined: set[str]) -> None:
    """Replace each call to an `outlined` function with `vd.run_parallel`, after lowering."""
    thread_count = min(Machine.from_op(module).threads, MAX_THREAD_COUNT)
    for function in list(module.ops) if outlined and thread_count > 1 else ():
        team = None
        for call in [op for op in function.walk() if isinstance(op, llvm.CallOp)]:
            if call.callee is None or (name := call.callee.string_value()) not in outlined:
                continue
            team = team or _allocate_team(function, thread_count)
            start, stop, *fields = call.args
            type = llvm.LLVMStructType.from_type_list([field.type for field in fields])
            module.body.block.add_op(entry := _build_thread_entry(call, name, type))
            build_entry = OpBuilder.at(
                InsertPoint.at_start(function.regions[0].blocks[0]), call.location
            )
            context = build_entry(
                llvm.AllocaOp, build_constant(1, build_entry), type=POINTER, elem_type=type
            )
            build = OpBuilder.at(InsertPoint.before(call), call.location)
            struct = build_aggregate(type, (((k,), field) for k, field in enumerate(fields)), build)
            build.op(llvm.StoreOp, [struct, context])
            (entry_address,) = build.insert(llvm.AddressOfOp(entry.sym_name, POINTER)).results
            operands = [
                team,
                build_constant(thread_count, build),
                entry_address,
                context,
                start,
                stop,
                fields[0],
            ]
            thresholds = _get_work_thresholds(Machine.from_op(module), thread_count)
            operands += (build_constant(threshold, build) for threshold in thresholds)
            call_runtime(RUN_PARALLEL, operands, None, build)
            Rewriter.erase_op(call)
