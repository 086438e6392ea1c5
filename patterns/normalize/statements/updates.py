"""Brings the update of a loaded value into the form of a reduction: `x op term`."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, cast

from xdsl.dialects import arith, scf
from xdsl.ir import Block, Operation, SSAValue

from vdialects import polly

from ...analysis.reduction_kinds import ROUNDING_OPS, SUBTRACTIONS, get_reduction_kind
from ...builder import OpBuilder
from ...combining import COMBINER_CLASSES, KINDS_BY_OP_NAME, build_identity_value
from ...engine import (
    Op,
    RuleSet,
    Term,
    get_analysis,
    get_fast_math_flags,
    is_profitable,
    rule,
    satisfies,
    single_use,
    variables,
    yields,
)
from ...engine.flags import POISON_GENERATING_FLAGS, make_flag_properties
from .branches import BRANCH, else_block, then_block

_MAX_EARLIER_STEPS = 8

c, x, y, z, step, root = variables("c x y z step root")
select, if_ = Op(arith.SelectOp), Op(scf.IfOp)
_STEPS = [Op(cls, commutative=True)(x, y).named(step) for cls in COMBINER_CLASSES]


def _accepts_identity(step: SSAValue) -> bool:
    """Return whether `step` may be reordered, and take an identity that is infinite or NaN."""
    return (
        isinstance(op := step.owner, Operation)
        and op.name not in SUBTRACTIONS
        and get_reduction_kind(op) is not None
        and POISON_GENERATING_FLAGS.isdisjoint(get_fast_math_flags(op))
    )


def _is_accumulator(value: SSAValue, step: SSAValue) -> bool:
    """Return whether `value` is one operand of `step`, and is loaded or follows earlier steps."""
    op, start = cast(Operation, step.owner), value
    for _ in range(_MAX_EARLIER_STEPS):
        if isinstance(earlier := start.owner, Operation) and earlier.name == op.name:
            start = earlier.operands[0]
    return isinstance(start.owner, polly.LoadOp) and list(op.operands).count(value) == 1


def _build_identity(step: SSAValue, build: OpBuilder) -> SSAValue:
    return build_identity_value(
        KINDS_BY_OP_NAME[cast(Operation, step.owner).name], step.type, build
    )


def _make_step(step: SSAValue, accumulator: SSAValue, term: Any) -> Term:
    """Return `step` with new operands. It loses `nsz`, as it now also computes the kept value."""
    op = cast(Operation, step.owner)
    flags = make_flag_properties(type(op), get_fast_math_flags(op) - {"nsz"})
    return Op(type(op))(accumulator, term, **flags)


is_update = satisfies("{} may be reordered", _accepts_identity, step) & is_profitable(
    "{} starts from a load, and is one operand of {}", _is_accumulator, x, step
)


@rule(*(select(c, pattern, x) for pattern in _STEPS), when=is_update)
def hoist_selected_update(c: SSAValue, x: SSAValue, y: SSAValue, step: SSAValue, build: OpBuilder):
    """`c ? x + y : x` becomes `x + (c ? y : 0)`, with the identity of each op for 0."""
    return _make_step(step, x, select(c, y, _build_identity(step, build)))


@rule(*(select(c, x, pattern) for pattern in _STEPS), when=is_update)
def hoist_skipped_update(c: SSAValue, x: SSAValue, y: SSAValue, step: SSAValue, build: OpBuilder):
    """`c ? x : x + y` becomes `x + (c ? 0 : y)`, with the identity of each op for 0."""
    return _make_step(step, x, select(c, _build_identity(step, build), y))


class _Update(NamedTuple):
    """A result of a branch that is `accumulator` on one side, and `step` on the other."""

    result_index: int
    step_side: int
    accumulator: SSAValue
    step: SSAValue

    @property
    def is_reduction(self) -> bool:
        return _is_accumulator(self.accumulator, self.step)


def _get_yielded_values(block: Block) -> Sequence[SSAValue]:
    return cast(Operation, block.last_op).operands


def _find_updates(branch: Operation) -> Iterator[_Update]:
    sides = [_get_yielded_values(region.block) for region in branch.regions]
    for index, pair in enumerate(zip(*sides, strict=True)):
        for side in (0, 1):
            step, kept = pair[side], pair[1 - side]
            is_step = _accepts_identity(step) and kept in cast(Operation, step.owner).operands
            if is_step and not branch.is_ancestor(kept.owner):
                yield _Update(index, side, kept, step)


def _has_reduction(branch: Operation) -> bool:
    return any(update.is_reduction for update in _find_updates(branch))


# `BRANCH` subsumes the other patterns, which give the prover its instances.
@rule(
    if_(c, yields(_STEPS[0], block=then_block), yields(x, block=else_block)),
    if_(c, yields(x, block=then_block), yields(_STEPS[0], block=else_block)),
    BRANCH,
    when=is_profitable("a result of {} updates a loaded value", _has_reduction, root),
)
def hoist_guarded_update(root: scf.IfOp, then_block: Block, else_block: Block, build: OpBuilder):
    """`if c: x + y else: x` becomes `x + (if c: y else: 0)`, for any one result of the branch."""
    update = max(_find_updates(root), key=lambda update: update.is_reduction, default=None)
    if update is None:
        return None
    index, side, accumulator, step = update
    lhs, rhs = cast(Operation, step.owner).operands
    blocks = then_block, else_block
    sides = [list(_get_yielded_values(block)) for block in blocks]
    sides[side][index] = rhs if lhs is accumulator else lhs
    sides[1 - side][index] = _build_identity(step, build)
    regions = (yields(*values, block=block) for values, block in zip(sides, blocks, strict=True))
    branch = if_(root.cond, *regions, type=tuple(root.result_types))
    results = [branch.result(k) for k in range(len(root.results))]
    results[index] = _make_step(step, accumulator, results[index])
    return results


def _is_same_reduction(step: SSAValue, last: Operation) -> bool:
    flags = get_fast_math_flags(cast(Operation, step.owner))
    return flags == get_fast_math_flags(last) and get_reduction_kind(last) is not None


class _StoredChains(dict[SSAValue, SSAValue | None]):
    """Maps a loaded value to the array that receives the chain of steps that starts from it."""


def _is_stored_back(value: SSAValue, op: Operation) -> bool:
    """Return whether `value` is loaded from the array to which the chain through `op` is stored."""
    if not isinstance(load := value.owner, polly.LoadOp):
        return False
    if value not in (arrays := get_analysis(_StoredChains)):
        result = op.results[0]
        while (user := result.get_user_of_unique_use()) and user.name == op.name:
            if user.operands[0] is not result:
                break
            result = user.results[0]
        arrays[value] = user.array if isinstance(user, polly.StoreOp) else None
    return arrays[value] is load.array


@rule(
    *(Op(cls)(Op(cls)(x, y).named(step), z) for cls in COMBINER_CLASSES),
    when=is_profitable("{} is loaded from the array that receives {}", _is_stored_back, x, root)
    & single_use(step)
    & satisfies("{} and {} are steps of one reduction", _is_same_reduction, step, root),
)
def reassociate_update(x: SSAValue, y: SSAValue, z: SSAValue, root: Operation):
    """`(x + y) + z` becomes `x + (y + z)`. The op is associative, or has `reassoc`."""
    # A sum or product of other operands may overflow, so those lose `nnan` and `ninf`.
    is_extreme = root.name not in ROUNDING_OPS
    flags = make_flag_properties(type(root), get_fast_math_flags(root)) if is_extreme else {}
    combine = Op(type(root))
    return combine(x, combine(y, z, **flags), **flags)


RULES = RuleSet.of_module(globals())
