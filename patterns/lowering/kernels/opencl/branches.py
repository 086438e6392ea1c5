"""Edits the branches of a lowered kernel."""

from collections.abc import Sequence

from xdsl.dialects import llvm
from xdsl.ir import Block, Operation, SSAValue
from xdsl.rewriter import BlockInsertPoint, InsertPoint, Rewriter

from vdialects.upstream.llvm.branches import SwitchOp, get_successor_edges

from ....builder import OpBuilder
from .scalar_ops import build_comparison


def _expand_switch(op: SwitchOp) -> None:
    """Replace `op` with a chain of comparisons."""
    (default, default_values), *cases = get_successor_edges(op)
    block = op.parent
    assert block is not None
    value, numbers, build = op.value, op.case_numbers, OpBuilder.at(InsertPoint.at_end(block))
    Rewriter.erase_op(op)
    for number, (target, values) in zip(numbers, cases, strict=True):
        Rewriter.insert_block(otherwise := Block(), BlockInsertPoint.after(block))
        is_equal = build_comparison("eq", value, number, build)
        build.insert(llvm.CondBrOp(is_equal, target, values, otherwise, []))
        block, build = otherwise, build.into(otherwise)
    build.insert(llvm.BrOp(default, *default_values))


def expand_switches(kernel: llvm.FuncOp) -> None:
    """Leave `kernel` only branches with one or two successors."""
    for op in [op for op in kernel.walk() if isinstance(op, SwitchOp)]:
        _expand_switch(op)


def append_edge_operand(branch: Operation, target: Block, value: SSAValue) -> None:
    """Make `branch` also pass `value` on each of its edges to `target`."""
    first, *others = (
        (block, [*values, *[value] * (block is target)])
        for block, values in get_successor_edges(branch)
    )
    if others:
        replacement = llvm.CondBrOp(branch.operands[0], *first, *others[0])
    else:
        replacement = llvm.BrOp(first[0], *first[1])
    replacement.location = branch.location
    Rewriter.replace_op(branch, replacement)


def insert_preheader(header: Block, entries: Sequence[Block]) -> Operation:
    """Lead the edges from `entries` to `header` through a new block, and return its branch."""
    preheader = Block(arg_types=header.arg_types)
    Rewriter.insert_block(preheader, BlockInsertPoint.before(header))
    for use in [use for use in header.uses if use.operation.parent in entries]:
        use.operation.successors[use.index] = preheader
    preheader.add_op(branch := llvm.BrOp(header, *preheader.args))
    return branch
