"""Removes axes of size 1, and merges reshapes, which otherwise separate producers from consumers.

R[0, j] = A[0, j] + b[j]    ==>    R = expand(r),  r[j] = collapse(A)[j] + b[j]
"""

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from math import prod

from xdsl.dialects import tensor
from xdsl.dialects.builtin import DYNAMIC_INDEX, TensorType
from xdsl.dialects.linalg.ops import GenericOp
from xdsl.ir import Operation, SSAValue
from xdsl.ir.affine import AffineDimExpr, AffineExpr

from ...builder import OpBuilder
from ...engine import Op, RuleSet, rule, satisfies, variables
from ..generics import Access, Generic, build_generic, substitute_loops
from ..shapes import (
    Groups,
    build_collapse,
    build_expand,
    get_groups,
    get_scalar_type,
    get_shape,
    is_tensor,
)
from ..sizes import Axis, build_empty_like, build_sizes, trace_size
from .terms import (
    Values,
    collapse_shape,
    expand_shape,
    generic,
    is_pure,
    root,
    sizes,
    source,
    value,
)

(outer_sizes,) = variables("outer_sizes")


def group_unit_axes(shape: Sequence[int]) -> Groups:
    """Return the groups that join each axis of size 1 to a neighbour."""
    groups = [[axis] for axis, size in enumerate(shape) if size != 1]
    for axis in (axis for axis, size in enumerate(shape) if size == 1 and groups):
        next((x for x in reversed(groups) if min(x) < axis), groups[0]).append(axis)
    return list(map(sorted, groups))


def build_squeeze(value: SSAValue, build: OpBuilder) -> SSAValue:
    """Build `value` without its axes of size 1."""
    if not is_tensor(value) or 1 not in (shape := get_shape(value)):
        return value
    type = TensorType(get_scalar_type(value), [size for size in shape if size != 1])
    return build_collapse(value, group_unit_axes(shape), type, build)


def build_unsqueeze(value: SSAValue, like: SSAValue, build: OpBuilder) -> SSAValue:
    """Build `value` with the axes of size 1 that `like` has."""
    if value.type == like.type:
        return value
    groups = group_unit_axes(get_shape(like))
    return build_expand(value, groups, build_sizes(like, build), like.type, build)


def _has_unit_axis(op: Operation) -> bool:
    return any(1 in get_shape(operand) for operand in op.operands if is_tensor(operand))


@rule(
    generic, when=is_pure & satisfies("{} has an axis of size 1", _has_unit_axis, root), benefit=1
)
def drop_unit_axes(root: GenericOp, build: OpBuilder):
    """The only subscript on such an axis is 0, and a loop over it runs once."""
    old = Generic.from_op(root)
    axes = [
        list(zip(subscripts, get_shape(operand), strict=True)) if subscripts else []
        for operand, subscripts in old.accesses
    ]
    unit_loops = {subscript for pairs in axes for subscript, size in pairs if size == 1}
    kept = [loop for loop in range(old.loop_count) if AffineDimExpr(loop) not in unit_loops]
    loops = [
        AffineDimExpr(kept.index(loop)) if loop in kept else AffineExpr.constant(0)
        for loop in range(old.loop_count)
    ]
    accesses = [
        Access(
            build_squeeze(operand, build), substitute_loops([x for x, n in pairs if n != 1], loops)
        )
        for operand, pairs in zip(root.operands, axes, strict=True)
    ]
    count, iterators = len(old.inputs), [old.iterators[loop] for loop in kept]

    def build_body(elements: Values, build: OpBuilder) -> Values:
        return old.inline_body(elements, loops, build)

    results = build_generic(accesses[:count], accesses[count:], iterators, build_body, build)
    return [build_unsqueeze(*pair, build) for pair in zip(results, root.outputs, strict=True)]


@dataclass(frozen=True)
class _Product:
    """A size, as a coefficient times unknown sizes."""

    coefficient: Fraction = Fraction(1)
    unknowns: frozenset[tuple[Hashable, int]] = frozenset()

    @staticmethod
    def from_size(size: int, unknown: Hashable, divisor: int = 1) -> _Product:
        if size != DYNAMIC_INDEX:
            return _Product(Fraction(size))
        return _Product(Fraction(1, divisor), frozenset([(unknown, 1)]))

    def __mul__(self, other: _Product) -> _Product:
        unknowns = Counter(dict(self.unknowns)) + Counter(dict(other.unknowns))
        return _Product(self.coefficient * other.coefficient, frozenset(unknowns.items()))


def _describe_axes(value: SSAValue) -> list[_Product]:
    return [
        _Product.from_size(size, trace_size(Axis(value, axis)))
        for axis, size in enumerate(get_shape(value))
    ]


def _multiply_groups(sizes: Sequence[_Product], reshape: Operation) -> list[_Product]:
    return [prod((sizes[k] for k in group), start=_Product()) for group in get_groups(reshape)]


def _describe_regrouping(collapse: Operation, expand: Operation) -> list[list[_Product]]:
    """Describe both ends. The only dynamic size in a group follows from the size of the group."""
    ends = collapse.operands[0], expand.results[0]
    sizes = list(map(_describe_axes, ends))
    for groups in zip(get_groups(collapse), get_groups(expand), strict=True):
        shapes = [
            [get_shape(end)[k] for k in group] for end, group in zip(ends, groups, strict=True)
        ]
        if all(shape.count(DYNAMIC_INDEX) == 1 and 0 not in shape for shape in shapes):
            for products, group, shape in zip(sizes, groups, shapes, strict=True):
                divisor = prod(size for size in shape if size != DYNAMIC_INDEX)
                axis = group[shape.index(DYNAMIC_INDEX)]
                products[axis] = _Product.from_size(DYNAMIC_INDEX, ("group", *groups[0]), divisor)
    return sizes


def _describe_ends(inner: Operation, outer: Operation) -> list[list[_Product]]:
    """Return the sizes of the source of `inner` and of the result of `outer`, in common terms."""
    match isinstance(inner, tensor.CollapseShapeOp), isinstance(outer, tensor.CollapseShapeOp):
        case True, True:
            first = _describe_axes(inner.operands[0])
            return [first, _multiply_groups(_multiply_groups(first, inner), outer)]
        case False, False:
            last = _describe_axes(outer.results[0])
            return [_multiply_groups(_multiply_groups(last, outer), inner), last]
        case False, True:
            middle = _describe_axes(inner.results[0])
            return [_multiply_groups(middle, inner), _multiply_groups(middle, outer)]
        case True, False:
            return _describe_regrouping(inner, outer)


def _find_groups(expanded: Sequence[_Product], collapsed: Sequence[_Product]) -> Groups | None:
    groups, axis = list[list[int]](), 0
    for size in collapsed:
        start, product = axis, _Product()
        while axis < len(expanded) and (axis == start or product != size):
            product, axis = product * expanded[axis], axis + 1
        if product != size or axis == start:
            return None
        groups.append(list(range(start, axis)))
    for group in groups[-1:]:
        group += range(axis, len(expanded))
    return groups if all(size == _Product() for size in expanded[axis:]) else None


_RESHAPES = collapse_shape(source).named(value), expand_shape(source, *sizes).named(value)


@rule(
    *(collapse_shape(inner) for inner in _RESHAPES),
    *(expand_shape(inner, *outer_sizes) for inner in _RESHAPES),
)
def merge_reshapes(root: Operation, value: SSAValue, source: SSAValue, build: OpBuilder):
    """A reshape keeps the row-major order, so only the first and the last shape matter."""
    assert isinstance(value.owner, Operation)
    (first, last), (result,) = _describe_ends(value.owner, root), root.results
    if first == last:
        return source
    if len(first) > len(last) and (groups := _find_groups(first, last)) is not None:
        return build_collapse(source, groups, result.type, build)
    if len(first) < len(last) and (groups := _find_groups(last, first)) is not None:
        return build_expand(source, groups, build_sizes(result, build), result.type, build)
    return None


_EMPTY = Op(tensor.EmptyOp)(*sizes)


@rule(collapse_shape(_EMPTY), expand_shape(_EMPTY, *outer_sizes))
def fold_reshape_of_empty(root: Operation, build: OpBuilder):
    """The elements are undefined either way."""
    return build_empty_like(root.results[0], build)


RULES = RuleSet.of_module(globals())
