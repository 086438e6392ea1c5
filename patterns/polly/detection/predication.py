"""Predicates a branch on data that holds a loop, so that the nest around it can be a scop.

for i:                        for i:
    if A[i] > 0:                  mask = A[i] > 0
        t = 0           =>        t = 0
        for k: t += W[k]          for k: t = mask ? t + W[k] : t
        B[i] = t                  if mask: B[i] = t
"""

from collections.abc import Container
from math import inf

from xdsl.dialects import arith, memref, scf
from xdsl.dialects.builtin import StringAttr
from xdsl.ir import Block, Operation, Region, SSAValue
from xdsl.rewriter import InsertPoint, Rewriter

from vdialects import polly

from ...analysis.affine import AffineAnalysis
from ...analysis.op_costs import is_cheap
from ...analysis.slices import collect_backward_slice
from ...builder import OpBuilder
from ...normalize.unrolling import find_varying_stores
from ...values import get_counter_values
from ..recipes.lane_ops import build_zero
from ..scop.op_kinds import MASK_TYPE
from ..scop.reductions import get_reduction_kind

_MAX_SHORT_ITERATIONS = 64
"""A nest of at most this many iterations gains little from a scop of its own."""


def _is_reduction(update: SSAValue, target: SSAValue) -> bool:
    """Return whether `update` reduces into the scalar or array `target`, perhaps on a condition."""
    candidates = [op] if isinstance(op := update.owner, Operation) else []
    if isinstance(op, arith.SelectOp | scf.IfOp):
        candidates = [*op.walk(), *(x.owner for x in op.operands if isinstance(x.owner, Operation))]
    inputs = (x for step in candidates if get_reduction_kind(step) for x in step.operands)
    return any(
        x is target or (isinstance(x.owner, memref.LoadOp) and x.owner.memref is target)
        for x in inputs
    )


def is_ordered(loop: scf.ForOp) -> bool:
    """Return whether `loop` updates a scalar or an element other than by a reduction."""
    *ops, terminator = loop.body.ops
    varying = find_varying_stores(loop)
    updates = [*zip(terminator.operands, loop.body.block.args[1:], strict=True)]
    updates += [
        (x.value, x.memref) for x in ops if isinstance(x, memref.StoreOp) and x not in varying
    ]
    return not all(_is_reduction(*update) for update in updates)


def needs_predication(branch: scf.IfOp) -> bool:
    """Return whether `branch`, whose condition is not affine, cannot stay within one statement."""
    return any(isinstance(op, scf.ForOp | memref.AllocaOp) for op in branch.walk())


def find_predication_obstacle(branch: scf.IfOp, nest: Block) -> str | None:
    """Return why `branch` should keep skipping its loops, which then become scops of their own.

    A mask pays if the loops cannot be vectorised alone, and the lanes of an outer one can differ.
    """
    iteration_counts: dict[Operation, float] = {}
    for loop in (op for op in branch.walk(region_first=True) if isinstance(op, scf.ForOp)):
        values = get_counter_values(loop)
        trip_count = inf if values is None else len(values[: _MAX_SHORT_ITERATIONS + 1])
        inner_count = max(iteration_counts.get(op, 1) for op in loop.body.walk())
        iteration_counts[loop] = trip_count * inner_count
        can_use_lanes = is_ordered(loop) and nest.is_ancestor(branch.cond.owner)
        if not can_use_lanes and iteration_counts[loop] > _MAX_SHORT_ITERATIONS:
            return "skips a long loop on a condition that is not affine"
    return None


def build_mask(branch: scf.IfOp, side: Region, build: OpBuilder) -> SSAValue:
    """Emit the value that is non-zero if `branch` takes `side`."""
    mask = build(arith.ExtUIOp, branch.cond, type=MASK_TYPE)
    is_negated = side is branch.false_region
    return build(arith.XOrIOp, mask, build.constant(1, MASK_TYPE)) if is_negated else mask


def mask_statement(
    body: Block, mask: SSAValue, scalars: Container[SSAValue], initialized: Container[SSAValue]
) -> None:
    """Make the statement `body` take effect only where the scalar `mask` is non-zero.

    Its accesses to `scalars` stay unconditional, so that those can be privatised. Where the mask
    is zero, a scalar keeps its value if an earlier statement has `initialized` it, or else is zero.
    """
    accesses = [op for op in body.ops if isinstance(op, polly.AccessOp) and op.array in scalars]
    loaded = {op.array: op.result for op in accesses if isinstance(op, polly.LoadOp)}
    stores = [op for op in accesses if isinstance(op, polly.StoreOp)]
    taken = [op for op in body.ops if op.operands and op not in accesses]
    for op in (*taken, *stores):
        op.detach()
    build = OpBuilder.at(InsertPoint.at_end(body), (taken + stores)[-1].location)

    def load_scalar(scalar: SSAValue) -> SSAValue:
        return (
            loaded.get(scalar)
            or build.insert(polly.LoadOp(scalar, StringAttr("[]"), [])).results[0]
        )

    skipped = [
        load_scalar(op.array) if op.array in initialized else build_zero(op.value.type, build)
        for op in stores
    ]
    taken_block = Block([*taken, scf.YieldOp(*(op.value for op in stores))])
    else_block = Block([scf.YieldOp(*skipped)])
    is_taken = build.compare("ne", load_scalar(mask), build.constant(0, MASK_TYPE))
    branch = scf.IfOp(is_taken, [x.type for x in skipped], Region(taken_block), Region(else_block))
    for store, result in zip(stores, build.insert(branch).results, strict=True):
        store.operands[0] = result
        build.insert(store)


def unswitch_loops(nest: Block) -> None:
    """Distribute each loop whose body is one invariant branch, to separate their dependences.

    for i: if c: S else: T   =>   for i: if c: S;  for i: if not c: T
    """
    post_order = nest.walk(region_first=True)
    for loop in [op for op in post_order if isinstance(op, scf.ForOp) and not op.results]:
        match [op for op in loop.body.ops if not is_cheap(op)]:
            case [scf.IfOp() as branch, scf.YieldOp()] if _can_unswitch(branch, loop, nest):
                Rewriter.insert_op(else_loop := loop.clone(), InsertPoint.after(loop))
                else_branch = next(op for op in else_loop.body.ops if isinstance(op, scf.IfOp))
                for region in (branch.false_region, else_branch.true_region):
                    for op in reversed(list(region.ops)[:-1]):
                        Rewriter.erase_op(op)
            case _:
                pass


def _can_unswitch(branch: scf.IfOp, loop: scf.ForOp, nest: Block) -> bool:
    inputs = collect_backward_slice([branch.cond], is_cheap).leaves
    return (
        not any(loop.is_ancestor(value.owner) for value in inputs)
        and all(region.blocks and len(region.ops) > 1 for region in branch.regions)
        and not branch.results
        and AffineAnalysis.from_counters(nest).read_condition(branch.cond) is None
    )
