"""Decides whether all threads of a block reach an op together."""

from collections.abc import Iterator

from xdsl.dialects import func, memref, scf
from xdsl.ir import Block, Operation, SSAValue

from vdialects.errors import UnsupportedError

from ...symbols import get_callee_name, get_enclosing_module

_THREAD_DEPENDENT_OPS = frozenset(
    [
        *("gpu.thread_id", "gpu.global_id", "gpu.lane_id", "gpu.subgroup_id", "gpu.shuffle"),
        *("gpu.subgroup_reduce", "memref.atomic_rmw", "memref.generic_atomic_rmw"),
        *(memref.AllocaOp.name, func.CallOp.name, "llvm.call"),
    ]
)


def _list_calls(function: func.FuncOp) -> list[Operation]:
    ops = get_enclosing_module(function).walk()
    return [op for op in ops if get_callee_name(op) == function.sym_name.data]


def _list_terminators(op: Operation) -> Iterator[Operation]:
    return (block.last_op for region in op.regions for block in region.blocks if block.last_op)


def _collect_inputs(value: SSAValue) -> Iterator[SSAValue]:
    """Yield the values on which `value` may depend, through data or through control flow."""
    owner = value.owner
    op = owner.parent_op() if isinstance(owner, Block) else owner
    if isinstance(op, scf.ForOp) and value is op.body.block.args[0]:
        yield from (op.lb, op.step)
    elif isinstance(op, func.FuncOp) and owner is op.body.blocks[0]:
        yield from (operand for call in _list_calls(op) for operand in call.operands)
    elif op is not None and op.name != "gpu.all_reduce":
        yield from (x for user in (op, *_list_terminators(op)) for x in user.operands)


def _collect_conditions(op: Operation, visited: set[Operation]) -> Iterator[SSAValue]:
    """Yield the values that decide whether, or how often, `op` runs."""
    parent = op.parent_op()
    if parent is None or op in visited:
        return
    visited.add(op)
    if isinstance(parent, scf.ForOp):
        yield from (parent.lb, parent.ub, parent.step)
    elif not isinstance(parent, scf.WhileOp):
        yield from parent.operands
    for last in _list_terminators(parent):
        if isinstance(last, scf.ConditionOp) or (
            last.successors[1:] and op.parent and op.parent.prev_block
        ):
            yield last.operands[0]
    for outer in _list_calls(parent) if isinstance(parent, func.FuncOp) else [parent]:
        yield from _collect_conditions(outer, visited)


def require_uniform_control(op: Operation) -> None:
    """Raise an error if the threads of a block may disagree on whether `op` runs."""
    visited = set(worklist := list(_collect_conditions(op, set())))
    while worklist:
        value = worklist.pop()
        if isinstance(value.owner, Operation) and value.owner.name in _THREAD_DEPENDENT_OPS:
            raise UnsupportedError.from_op(
                op,
                "with OpenCL, every thread of the block must run this op, but a condition around "
                f"it depends on {value.owner.name}; run it unconditionally, and select the result",
            )
        worklist += (inputs := set(_collect_inputs(value)) - visited)
        visited |= inputs
