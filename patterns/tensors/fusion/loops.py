"""Splits and joins the loops of a generic, to move a reshape from between it and its neighbour.

T[m] = exp(A[m]);  U = expand(T);  R[j, i] = U[i, j]    ==>    U[i, j] = exp(expand(A)[i, j])
"""

from collections.abc import Mapping, Sequence
from functools import cache
from itertools import accumulate, pairwise

from xdsl.dialects import tensor
from xdsl.dialects.builtin import TensorType
from xdsl.dialects.linalg.ops import GenericOp, IndexOp
from xdsl.ir import Operation, SSAValue
from xdsl.ir.affine import AffineDimExpr

from ...builder import OpBuilder
from ...checks.folding import FoldingBuilder
from ...engine import RuleSet, rule
from ..generics import Access, Generic, build_generic, build_index, substitute_loops
from ..shapes import (
    Groups,
    build_collapse,
    build_expand,
    cast_tensor,
    create_tensor_type,
    get_groups,
    get_scalar_type,
    get_shape,
    get_static_shape,
    multiply_static_sizes,
)
from ..sizes import build_sizes
from .terms import (
    Values,
    collapse_shape,
    expand_shape,
    generic,
    is_pure,
    is_used_once_nearby,
    match_elementwise,
    match_generic,
    match_rearrangement,
    sizes,
    source,
)

_MAX_LOOP_COUNT = 8

type LoopGroups = Mapping[int, Sequence[int]]
"""The axes of a reshape's expanded tensor, by the loop that runs over all of them."""


def _split_ranges(counts: Sequence[int]) -> list[range]:
    return [range(*bounds) for bounds in pairwise(accumulate(counts, initial=0))]


def _create_collapsed_type(like: SSAValue, shape: Sequence[int], groups: Groups) -> TensorType:
    sizes = [multiply_static_sizes([shape[axis] for axis in group]) for group in groups]
    return TensorType(get_scalar_type(like), sizes)


def _is_only_plain(op: Generic, loops: Sequence[int]) -> bool:
    """Return whether `loops` occur in no subscript but as the whole of it."""
    subscripts = (subscript for access in op.accesses for subscript in access.subscripts)
    return all(isinstance(x, AffineDimExpr) or x.used_dims().isdisjoint(loops) for x in subscripts)


def _find_splits(op: Generic, access: Access, reshape: Operation, expanded: SSAValue):
    """Return how the loops of `op` would run over `expanded`, which `access` reads collapsed."""
    groups = zip(access.loops, get_groups(reshape), strict=True)
    splits = {loop: group for loop, group in groups if len(group) > 1}
    is_small = op.loop_count + len(get_shape(expanded)) - len(access.loops) <= _MAX_LOOP_COUNT
    # `drop_unit_axes` would undo a loop of one iteration.
    is_valid = is_small and 1 not in get_shape(expanded) and _is_only_plain(op, list(splits))
    return splits if is_valid and splits else None


def _split_loops(
    op: Generic, splits: LoopGroups, expanded: SSAValue, build: OpBuilder
) -> list[tuple[SSAValue, Groups]]:
    """Build `op` with `splits`, in the same order. Return each result, with its axes' groups."""
    expanded_sizes = build_sizes(expanded, build)
    counts = {loop: [expanded_sizes[axis] for axis in group] for loop, group in splits.items()}
    ranges = _split_ranges([len(splits.get(loop, [0])) for loop in range(op.loop_count)])
    loops = [AffineDimExpr(new_loops[0]) for new_loops in ranges]

    def expand_access(access: Access) -> tuple[Access, Groups]:
        old_loops = [x.position if isinstance(x, AffineDimExpr) else -1 for x in access.subscripts]
        groups = _split_ranges([len(splits.get(loop, [0])) for loop in old_loops])
        value, subscripts = access.value, substitute_loops(access.subscripts, loops)
        if splits.keys().isdisjoint(old_loops):
            return Access(value, subscripts), groups
        axes = list(zip(old_loops, build_sizes(value, build), subscripts, strict=True))
        sizes = [count for loop, size, _ in axes for count in counts.get(loop, [size])]
        subscripts = tuple(
            new
            for loop, _, subscript in axes
            for new in (map(AffineDimExpr, ranges[loop]) if loop in splits else [subscript])
        )
        value = cast_tensor(
            value, _create_collapsed_type(value, get_static_shape(sizes), groups), build
        )
        type = create_tensor_type(get_scalar_type(value), sizes)
        return Access(build_expand(value, groups, sizes, type, build), subscripts), groups

    def build_body(elements: Values, build: OpBuilder) -> Values:
        fold = FoldingBuilder(build)

        def get_index(loop: int) -> SSAValue:
            index, *digits = (build_index(AffineDimExpr(k), build) for k in ranges[loop])
            for digit, count in zip(digits, counts.get(loop, ())[1:], strict=True):
                index = fold.add_terms(fold.multiply_factors(index, count), digit)
            return fold.materialize_value(index)

        return op.copy_body(elements, cache(get_index), build)

    inputs = [expand_access(access)[0] for access in op.inputs]
    outputs, groups = zip(*map(expand_access, op.outputs), strict=True)
    iterators = [kind for kind, new in zip(op.iterators, ranges, strict=True) for _ in new]
    results = build_generic(inputs, outputs, iterators, build_body, build)
    return list(zip(results, groups, strict=True))


def _match_movable(result: SSAValue) -> Generic | None:
    """Return the elementwise op that defines `result`, if it is free or has no other user."""
    return match_elementwise(result) if is_used_once_nearby(result) else match_rearrangement(result)


@rule(expand_shape(source, *sizes), benefit=-1)
def split_producer_loops(root: Operation, source: SSAValue, build: OpBuilder):
    """An elementwise op gives the same elements whether its operands or its result are expanded."""
    producer, (result,) = _match_movable(source), root.results
    if producer is None or not any(isinstance(use.operation, GenericOp) for use in result.uses):
        return None
    if (splits := _find_splits(producer, producer.outputs[0], root, result)) is None:
        return None
    return cast_tensor(_split_loops(producer, splits, result, build)[0][0], result.type, build)


@rule(generic, when=is_pure, benefit=-4)
def split_consumer_loops(root: GenericOp, build: OpBuilder):
    """A loop over a collapsed axis equals a nest over its parts, which keeps the order of sums."""
    consumer = Generic.from_op(root)
    for access in consumer.inputs:
        collapse = access.value.owner
        if not isinstance(collapse, tensor.CollapseShapeOp) or not _match_movable(collapse.src):
            continue
        if not (access.is_permutation(consumer.loop_count) and is_used_once_nearby(access.value)):
            continue
        if (splits := _find_splits(consumer, access, collapse, collapse.src)) is not None:
            pairs = zip(
                _split_loops(consumer, splits, collapse.src, build), root.results, strict=True
            )
            return [_build_collapsed(new, groups, old, build) for (new, groups), old in pairs]
    return None


def _build_collapsed(value: SSAValue, groups: Groups, like: SSAValue, build: OpBuilder) -> SSAValue:
    """Build `value`, collapsed by `groups` and cast to the type of `like`."""
    return cast_tensor(_collapse_axes(value, groups, build), like.type, build)


def _collapse_axes(value: SSAValue, groups: Groups, build: OpBuilder) -> SSAValue:
    if all(len(group) == 1 for group in groups):
        return value
    return build_collapse(
        value, groups, _create_collapsed_type(value, get_shape(value), groups), build
    )


def _group_axes(access: Access, followers: set[int]) -> Groups:
    """Return the groups of the axes of `access`, if each of `followers` joins the loop before."""
    groups: list[list[int]] = []
    for axis, subscript in enumerate(access.subscripts):
        is_follower = isinstance(subscript, AffineDimExpr) and subscript.position in followers
        groups += [[]] * (not is_follower)
        groups[-1].append(axis)
    return groups


def _find_followers(op: Generic, access: Access, reshape: Operation) -> set[int] | None:
    """Return the loops that must join the loop before them, for `access` to be collapsed."""
    if len(access.loops) != len(access.subscripts):
        return None
    pairs = [
        (access.loops[a], access.loops[b]) for x in get_groups(reshape) for a, b in pairwise(x)
    ]
    if not pairs or not _is_only_plain(op, [loop for pair in pairs for loop in pair]):
        return None
    if any(b != a + 1 or op.iterators[a] != op.iterators[b] for a, b in pairs):
        return None
    for other in op.accesses:
        neighbors = list(pairwise([None, *other.subscripts, None]))
        for first, second in (map(AffineDimExpr, pair) for pair in pairs):
            if any((left == first) != (right == second) for left, right in neighbors):
                return None
            # A slice with gaps would have to be copied.
            if first in other.subscripts and isinstance(other.value.owner, tensor.ExtractSliceOp):
                return None
    return None if any(isinstance(x, IndexOp) for x in op.op.walk()) else {b for _, b in pairs}


def _join_loops(op: Generic, followers: set[int], build: OpBuilder) -> Values:
    """Build `op` with each of `followers` joined to the loop before it."""
    kept = [loop for loop in range(op.loop_count) if loop not in followers]
    loops = [AffineDimExpr(sum(k <= loop for k in kept) - 1) for loop in range(op.loop_count)]
    accesses: list[Access] = []
    for access in op.accesses:
        groups = _group_axes(access, followers)
        subscripts = substitute_loops([access.subscripts[group[0]] for group in groups], loops)
        accesses.append(Access(_collapse_axes(access.value, groups, build), subscripts))
    count, iterators = len(op.inputs), [op.iterators[loop] for loop in kept]

    def build_body(elements: Values, build: OpBuilder) -> Values:
        return op.inline_body(elements, loops, build)

    results = build_generic(accesses[:count], accesses[count:], iterators, build_body, build)
    return [
        result
        if result.type == output.value.type
        else build_expand(
            result,
            _group_axes(output, followers),
            build_sizes(output.value, build),
            output.value.type,
            build,
        )
        for result, output in zip(results, op.outputs, strict=True)
    ]


@rule(generic, when=is_pure)
def join_consumer_loops(root: GenericOp, build: OpBuilder):
    """Adjacent loops over axes that are adjacent in every operand equal one loop over them all."""
    consumer = Generic.from_op(root)
    for access in consumer.inputs:
        expand = access.value.owner
        if not (
            isinstance(expand, tensor.ExpandShapeOp) and isinstance(expand.src.owner, GenericOp)
        ):
            continue
        if (followers := _find_followers(consumer, access, expand)) is not None:
            return _join_loops(consumer, followers, build)
    return None


@rule(collapse_shape(source))
def join_producer_loops(root: Operation, source: SSAValue, build: OpBuilder):
    """The same holds for the op that computes a collapsed tensor."""
    producer = match_generic(source) if is_used_once_nearby(source) else None
    if (
        producer is None
        or (followers := _find_followers(producer, producer.outputs[0], root)) is None
    ):
        return None
    return _collapse_axes(_join_loops(producer, followers, build)[0], get_groups(root), build)


SPLIT_RULES = RuleSet([split_producer_loops, split_consumer_loops])
JOIN_RULES = RuleSet([join_consumer_loops, join_producer_loops])
"""These undo the others, so they run after fusion. They give neighbouring nests the same loops."""
