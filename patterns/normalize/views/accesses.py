"""Rewrites loads and stores through a view as accesses to the view's source.

    %V = subview %A[%i, 1] [1, 8] [1, 2];  load %V[%j]    ==>    load %A[%i, 1 + 2 * %j]

The run-time bounds checks of both forms are the same. A view stays where its subscripts say more
than the source's would, as those of most reshapes do; `polly-detect` then relates it to its source.
"""

from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Any

from xdsl.dialects import arith, memref
from xdsl.dialects.builtin import NoneAttr
from xdsl.ir import Operation, SSAValue

from vdialects.upstream.memref.views import TransposeOp, find_kept_dimensions, get_reassociation
from vdialects.upstream.types import get_memref_type, match_memref

from ...aliases import find_view_source, walk_view_chain
from ...builder import OpBuilder
from ...engine import Op, RuleSet, rule, satisfies, variables
from ..affine import reduce_values
from .sizes import Index, merge_static_values
from .subscripts import compute_degree, is_in_loop, is_within_size

Values = Sequence[SSAValue]

_MAX_CHAIN_LENGTH = 64
"""Each access is rewritten once for each view, which in a long chain would take quadratic time."""

array, view, x, subscripts = variables("array view x subscripts")
offsets, sizes, steps = variables("offsets sizes steps")
load, store = Op(memref.LoadOp), Op(memref.StoreOp)
cast, assume_alignment, transpose = map(Op, (memref.CastOp, memref.AssumeAlignmentOp, TransposeOp))
subview, reinterpret_cast = Op(memref.SubviewOp), Op(memref.ReinterpretCastOp)
expand_shape, collapse_shape = Op(memref.ExpandShapeOp), Op(memref.CollapseShapeOp)


def _match_accesses(term: Any) -> tuple[Any, Any]:
    """Return the patterns of a load and of a store through the view `term`."""
    return load(term.named(view), *subscripts), store(x, term.named(view), *subscripts)


def _rebuild_access(root: Operation, array: SSAValue, subscripts: Values, build: OpBuilder):
    stored = root.operands[: isinstance(root, memref.StoreOp)]
    op = build.op(type(root), [*stored, array, *subscripts], root.result_types, **root.properties)
    op.attributes.update(root.attributes)
    return op.results


def _build_sum(start: Index, terms: Iterable[tuple[SSAValue, Index]], build: OpBuilder) -> SSAValue:
    """Build `start + sum(subscript * step)`, which wraps as an address does."""

    def materialize(value: Index) -> SSAValue:
        return build.constant(value) if isinstance(value, int) else value

    parts = [x if step == 1 else build(arith.MuliOp, x, materialize(step)) for x, step in terms]
    parts = parts if parts and start == 0 else [materialize(start), *parts]
    return reduce_values(arith.AddiOp, parts, build)


def _get_offsets_and_steps(view: SSAValue) -> tuple[list[Index], list[Index]]:
    op = view.owner
    assert isinstance(op, memref.SubviewOp | memref.ReinterpretCastOp)
    return (
        merge_static_values(op.static_offsets.get_values(), op.offsets),
        merge_static_values(op.static_strides.get_values(), op.strides),
    )


def _get_kept_axes(view: SSAValue) -> list[int]:
    assert isinstance(view.owner, memref.SubviewOp)
    return find_kept_dimensions(view.owner) or []


def _get_groups(view: SSAValue) -> list[list[int]]:
    assert isinstance(view.owner, memref.ExpandShapeOp | memref.CollapseShapeOp)
    return get_reassociation(view.owner)


def _adds_no_layout(view: SSAValue, array: SSAValue) -> bool:
    if (source := match_memref(array.type)) is None or source.get_strides() is None:
        return False
    before, after = (
        [type.get_offset(), *(type.get_strides() or ())] for type in (source, get_memref_type(view))
    )
    return all(new in (None, old) for old, new in zip(before, after, strict=False))


@rule(
    *_match_accesses(cast(array)),
    *_match_accesses(assume_alignment(array)),
    when=satisfies("{} has no static stride or offset that {} lacks", _adds_no_layout, view, array),
)
def fold_cast(root: Operation, array: SSAValue, subscripts: Values, build: OpBuilder):
    """Only the static information about the array changes."""
    return _rebuild_access(root, array, subscripts, build)


@rule(*_match_accesses(transpose(array)))
def fold_transpose(
    root: Operation, view: SSAValue, array: SSAValue, subscripts: Values, build: OpBuilder
):
    """Axis `k` of the view is axis `order[k]` of its source."""
    assert isinstance(view.owner, TransposeOp)
    by_axis = dict(zip(view.owner.order, subscripts, strict=True))
    return _rebuild_access(root, array, [by_axis[axis] for axis in sorted(by_axis)], build)


def _is_affine_subview(view: SSAValue) -> bool:
    """Return False if folding would make an affine subscript of `view` depend on data."""
    (offsets, steps), kept = _get_offsets_and_steps(view), _get_kept_axes(view)
    has_constant_steps = all(isinstance(steps[axis], int) for axis in kept)
    return has_constant_steps and compute_degree(offsets[axis] for axis in kept) <= 1


def _is_near_root(view: SSAValue) -> bool:
    return not list(islice(walk_view_chain(view), _MAX_CHAIN_LENGTH, _MAX_CHAIN_LENGTH + 1))


@rule(
    *_match_accesses(subview(array, [*offsets], [*sizes], [*steps])),
    when=satisfies("{} has affine offsets and constant steps", _is_affine_subview, view)
    & satisfies("{} ends a short chain of views", _is_near_root, view),
)
def fold_subview(
    root: Operation, view: SSAValue, array: SSAValue, subscripts: Values, build: OpBuilder
):
    """Each subscript becomes `offset + subscript * step`, and is 0 on a dropped axis."""
    kept = dict(zip(_get_kept_axes(view), subscripts, strict=True))
    mapped = [
        _build_sum(offset, [(kept[axis], step)] if axis in kept else [], build)
        for axis, (offset, step) in enumerate(zip(*_get_offsets_and_steps(view), strict=True))
    ]
    return _rebuild_access(root, array, mapped, build)


def _is_flat_view(view: SSAValue, array: SSAValue) -> bool:
    """Return whether `view` is affine over a flat root, and has no shape that is worth keeping."""
    source = match_memref(array.type)
    if not source or source.get_num_dims() != 1 or not isinstance(source.layout, NoneAttr):
        return False
    offsets, strides = _get_offsets_and_steps(view)
    return (
        find_view_source(array) is None
        and (is_in_loop(view) or (len(strides) == 1 and isinstance(strides[0], int)))
        and compute_degree(offsets) <= 1
        and compute_degree(strides) == 0
    )


@rule(
    *_match_accesses(reinterpret_cast(array, [*offsets], [*sizes], [*steps])),
    when=satisfies("{} is a linear window of the flat array {}", _is_flat_view, view, array),
)
def fold_reinterpret_cast(
    root: Operation, view: SSAValue, array: SSAValue, subscripts: Values, build: OpBuilder
):
    """The offset and the strides count elements from the start of `array`."""
    (offset,), strides = _get_offsets_and_steps(view)
    index = _build_sum(offset, zip(subscripts, strides, strict=True), build)
    return _rebuild_access(root, array, [index], build)


def _list_long_axes(array: SSAValue, group: Sequence[int]) -> list[int]:
    """Return the axes in `group` whose size is not 1, or else the first axis."""
    shape = get_memref_type(array).get_shape()
    return [axis for axis in group if shape[axis] != 1] or list(group[:1])


def _joins_only_unit_axes(view: SSAValue, expanded: SSAValue) -> bool:
    return all(len(_list_long_axes(expanded, group)) == 1 for group in _get_groups(view))


@rule(
    *_match_accesses(collapse_shape(array)),
    when=satisfies("{} drops only unit axes of {}", _joins_only_unit_axes, view, array),
)
def fold_collapse_shape(
    root: Operation, view: SSAValue, array: SSAValue, subscripts: Values, build: OpBuilder
):
    """The subscript on an axis of size 1 is 0. Other collapses would need divisions."""
    long_axes = (_list_long_axes(array, group)[0] for group in _get_groups(view))
    kept = dict(zip(long_axes, subscripts, strict=True))
    axes = range(get_memref_type(array).get_num_dims())
    return _rebuild_access(root, array, [kept.get(k) or build.constant(0) for k in axes], build)


def _stays_within_rows(view: SSAValue, subscripts: Values) -> bool:
    """Return whether `view` is worth folding, and no subscript can run into the next row."""
    leading = {_list_long_axes(view, group)[0] for group in _get_groups(view)}
    sizes = enumerate(get_memref_type(view).get_shape())
    return (is_in_loop(view) or _joins_only_unit_axes(view, view)) and all(
        size > 0 and is_within_size(subscripts[k], size) for k, size in sizes if k not in leading
    )


@rule(
    *_match_accesses(expand_shape(array, *sizes)),
    when=satisfies("in {}, {} stay within their rows", _stays_within_rows, view, subscripts),
)
def fold_expand_shape(
    root: Operation, view: SSAValue, array: SSAValue, subscripts: Values, build: OpBuilder
):
    """The subscripts of a group are the digits of the source's, in the radix of their sizes."""
    shape, mapped = get_memref_type(view).get_shape(), list[SSAValue]()
    for group in _get_groups(view):
        terms, stride = list[tuple[SSAValue, Index]](), 1
        for axis in reversed(_list_long_axes(view, group)):
            terms.insert(0, (subscripts[axis], stride))
            stride *= shape[axis]
        mapped.append(_build_sum(0, terms, build))
    return _rebuild_access(root, array, mapped, build)


RULES = RuleSet.of_module(globals())
