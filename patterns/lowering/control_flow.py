"""Lowers `scf` to blocks and `cf` branches.

    scf.for %i = %lb to %ub step %s {          br ^header(%lb)
      body                             ==>   ^header(%i): cond_br %i < %ub, ^body, ^exit
    }                                        ^body: body; br ^header(%i + %s)

Splitting a block moves every op after the split, so these rules run in reverse program order.
"""

from collections.abc import Iterable, Sequence

from xdsl.dialects import arith, cf, llvm, memref, scf
from xdsl.ir import Block, Operation, Region, SSAValue
from xdsl.rewriter import BlockInsertPoint, Rewriter

from vdialects.upstream.types import get_element_bit_width

from ..builder import NO_SIGNED_WRAP, OpBuilder
from ..engine import RuleSet, python, rule
from ..llvm_builder.ops import build_intrinsic_call
from ..llvm_builder.types import POINTER
from ..loop_hints import copy_loop_hint
from .loop_overflow import can_last_step_overflow


def split_block_at(op: Operation) -> tuple[Block, Block]:
    """Split the block of `op` before `op`, and return both blocks.

    The first has no terminator. The second has an argument for each result of `op`.
    """
    before = op.parent
    assert before is not None
    return before, before.split_before(op, arg_types=op.result_types)


def inline_region(region: Region, before: Block) -> tuple[Block, Block, Sequence[SSAValue]]:
    """Move `region` ahead of the block `before`, and erase its terminator.

    Return its entry block, its exit block and the values that it yielded.
    """
    entry, exit = region.blocks[0], region.blocks[-1]
    terminator = exit.last_op
    assert terminator is not None
    yielded = tuple(terminator.operands)
    exit.erase_op(terminator)
    Rewriter.inline_region(region, BlockInsertPoint.before(before))
    return entry, exit, yielded


@rule(scf.ForOp)
def lower_for(root: scf.ForOp, build: OpBuilder):
    """A header block takes the loop's arguments and tests the upper bound."""
    before, after = split_block_at(root)
    body = root.body.blocks[0]
    header = Block(arg_types=body.arg_types)
    Rewriter.insert_block(header, BlockInsertPoint.after(before))
    for argument, replacement in reversed(list(zip(body.args, header.args, strict=True))):
        argument.replace_all_uses_with(replacement)
        body.erase_arg(argument)
    _, latch, yielded = inline_region(root.body, after)
    counter, *carried = header.args

    build.into(before).insert(cf.BranchOp(header, root.lb, *root.iter_args))
    should_continue = build.into(header).compare("slt", counter, root.ub)
    build.into(header).insert(cf.ConditionalBranchOp(should_continue, body, [], after, carried))
    next_counter = build.into(latch)(arith.AddiOp, counter, root.step, overflowFlags=NO_SIGNED_WRAP)
    copy_loop_hint(root, build.into(latch).insert(cf.BranchOp(header, next_counter, *yielded)))
    return after.args


@python
def can_counter_overflow(root: scf.ForOp) -> bool:
    return can_last_step_overflow(root)


@rule(scf.ForOp, when=can_counter_overflow, benefit=1)
def lower_for_near_overflow(root: scf.ForOp, build: OpBuilder):
    """The latch tests `counter < ub - step`, so the last iteration's increment is unused."""
    type = root.ub.type
    lowest = build(
        arith.AddiOp, build.constant(-1 << get_element_bit_width(type) - 1, type), root.step
    )
    limit = build(arith.SubiOp, build(arith.MaxSIOp, root.ub, lowest), root.step)
    is_entered = build.compare("slt", root.lb, root.ub)
    before, after = split_block_at(root)
    body, latch, yielded = inline_region(root.body, after)
    initial = [root.lb, *root.iter_args]
    build.into(before).insert(cf.ConditionalBranchOp(is_entered, body, initial, after, initial[1:]))
    build, counter = build.into(latch), body.args[0]
    should_continue = build.compare("slt", counter, limit)
    next_counter = build(arith.AddiOp, counter, root.step, overflowFlags=NO_SIGNED_WRAP)
    branch = cf.ConditionalBranchOp(should_continue, body, [next_counter, *yielded], after, yielded)
    copy_loop_hint(root, build.insert(branch))
    return after.args


@rule(scf.IfOp)
def lower_if(root: scf.IfOp, build: OpBuilder):
    """Both branches jump to a merge block whose arguments are the results."""
    before, after = split_block_at(root)
    targets = [after, after]
    for index, region in enumerate(root.regions):
        if region.blocks:
            targets[index], exit, yielded = inline_region(region, after)
            build.into(exit).insert(cf.BranchOp(after, *yielded))
    build.into(before).insert(cf.ConditionalBranchOp(root.cond, targets[0], [], targets[1], []))
    return after.args


@rule(scf.WhileOp)
def lower_while(root: scf.WhileOp, build: OpBuilder):
    """The condition passes the same values to the body and to the exit block."""
    before, after = split_block_at(root)
    header, header_exit, (should_continue, *forwarded) = inline_region(root.before_region, after)
    body, latch, yielded = inline_region(root.after_region, after)
    build.into(before).insert(cf.BranchOp(header, *root.arguments))
    build.into(header_exit).insert(
        cf.ConditionalBranchOp(should_continue, body, forwarded, after, forwarded)
    )
    copy_loop_hint(root, build.into(latch).insert(cf.BranchOp(header, *yielded)))
    return after.args


def _has_llvm_alloca(scope: Operation) -> bool:
    """Return whether `scope` has an `llvm.alloca`, which grows the stack on each execution."""
    return any(isinstance(op, llvm.AllocaOp) for op in scope.walk())


@rule(scf.ExecuteRegionOp, memref.AllocaScopeOp)
def lower_region(root: Operation, build: OpBuilder):
    """Every block that exits the region branches to the code after the op."""
    (region,), stack = root.regions, None
    if isinstance(root, memref.AllocaScopeOp) and _has_llvm_alloca(root):
        stack = build_intrinsic_call("stacksave", [], POINTER, build)
    before, after = split_block_at(root)
    build.into(before).insert(cf.BranchOp(region.blocks[0]))
    for block in region.blocks:
        if (last := block.last_op) is not None and not last.successors:
            yielded = tuple(last.operands)
            block.erase_op(last)
            if stack is not None:
                build_intrinsic_call("stackrestore", stack, None, build.into(block))
            build.into(block).insert(cf.BranchOp(after, *yielded))
    Rewriter.inline_region(region, BlockInsertPoint.before(after))
    return after.args


Edge = tuple[Block, Sequence[SSAValue]]


def _build_case_chain(
    block: Block, flag: SSAValue, cases: Iterable[tuple[int, Edge]], default: Edge, build: OpBuilder
) -> None:
    """End `block` with a chain of comparisons of `flag`, which LLVM turns back into a switch."""
    for number, edge in cases:
        next_block, build_test = Block(), build.into(block)
        Rewriter.insert_block(next_block, BlockInsertPoint.after(block))
        is_match = build_test.compare("eq", flag, build_test.constant(number, flag.type))
        build_test.insert(cf.ConditionalBranchOp(is_match, *edge, next_block, []))
        block = next_block
    build.into(block).insert(cf.BranchOp(default[0], *default[1]))


@rule(scf.IndexSwitchOp)
def lower_index_switch(root: scf.IndexSwitchOp, build: OpBuilder):
    """Every case jumps to a merge block whose arguments are the results."""
    before, after = split_block_at(root)
    edges: list[Edge] = []
    for region in root.regions:
        entry, exit, yielded = inline_region(region, after)
        build.into(exit).insert(cf.BranchOp(after, *yielded))
        edges.append((entry, ()))
    _build_case_chain(
        before, root.arg, zip(root.cases.get_values(), edges[1:], strict=True), edges[0], build
    )
    return after.args


@rule(cf.SwitchOp)
def lower_switch(root: cf.SwitchOp, build: OpBuilder):
    """The first case that equals the flag is taken."""
    assert root.parent is not None
    case_values = root.case_values.get_values() if root.case_values else ()
    cases = zip(case_values, zip(root.case_blocks, root.case_operand, strict=True), strict=True)
    _build_case_chain(
        root.parent, root.flag, cases, (root.default_block, root.default_operands), build
    )
    return ()


RULES = RuleSet.of_module(globals())
