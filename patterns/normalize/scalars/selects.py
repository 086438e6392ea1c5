"""Removes a branch on a constant, and replaces results that only choose between values.

if x < least: least = x; f()    ==>     if x < least: f()
                                        least = x if x < least else least
"""

from collections.abc import Sequence

from xdsl.dialects import scf
from xdsl.ir import Block, Operation, SSAValue

from ...builder import OpBuilder, move_region
from ...engine import (
    Op,
    RuleSet,
    const,
    empty_region,
    inline_block,
    rule,
    satisfies,
    variables,
    yields,
)
from .control_flow import get_terminator

c, xs, ys, then_block, else_block, root = variables("c xs ys then_block else_block root")
if_ = Op(scf.IfOp)

type _Values = Sequence[SSAValue]


def _is_choice(branch: Operation, *values: SSAValue) -> bool:
    """Return whether `values` are numbers that exist before `branch`."""
    return not any(
        value.type.name in ("memref", "llvm.ptr") or branch.is_ancestor(value.owner)
        for value in values
    )


def _has_choice(branch: Operation, xs: _Values, ys: _Values) -> bool:
    return any(_is_choice(branch, *pair) for pair in zip(xs, ys, strict=True))


@rule(if_(const(c), yields(*xs, block=then_block), yields(*ys, block=else_block)))
def inline_constant_branch(c: int, then_block: Block, else_block: Block, build: OpBuilder):
    """Only one block can run."""
    return inline_block(then_block if c else else_block, build)


@rule(if_(const(c), yields(block=then_block), empty_region()))
def inline_constant_guard(c: int, then_block: Block, build: OpBuilder):
    """The block runs always or never."""
    return inline_block(then_block, build) if c else ()


@rule(
    if_(c, yields(*xs, block=then_block), yields(*ys, block=else_block)),
    when=satisfies("{} computes neither of some pair of {} and {}", _has_choice, root, xs, ys),
)
def branch_result_to_select(
    root: scf.IfOp, xs: _Values, ys: _Values, then_block: Block, else_block: Block, build: OpBuilder
):
    """Both values are available before the branch, so its condition only picks one."""
    selects = {
        k: build.select(root.cond, x, y)
        for k, (x, y) in enumerate(zip(xs, ys, strict=True))
        if _is_choice(root, x, y)
    }
    kept = [k for k in range(len(xs)) if k not in selects]
    for block, values in ((then_block, xs), (else_block, ys)):
        get_terminator(block).set_operands([values[k] for k in kept])
    then_region, else_region = map(move_region, root.regions)
    branch = build.insert(scf.IfOp(root.cond, [xs[k].type for k in kept], then_region, else_region))
    results = selects | dict(zip(kept, branch.results, strict=True))
    return [results[k] for k in range(len(xs))]


RULES = RuleSet.of_module(globals())
