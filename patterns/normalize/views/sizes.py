"""Traces the sizes of views to the values that define them, and cancels inverse reshapes.

%V = subview %A[%i] [%n] [1];  dim %V, 0    ==>    %n
"""

from collections.abc import Sequence

from xdsl.dialects import arith, cf, memref
from xdsl.dialects.builtin import DYNAMIC_INDEX
from xdsl.dialects.utils import get_dynamic_index_list
from xdsl.ir import Operation, SSAValue

from vdialects.upstream.memref.views import TransposeOp, find_kept_dimensions, get_reassociation
from vdialects.upstream.types import get_memref_type, match_memref

from ...builder import INDEX, OpBuilder
from ...engine import Op, RuleSet, const, rule, satisfies, variables
from ...values import find_defining_op, get_constant_integer
from ..affine import reduce_values

Index = int | SSAValue

array, view, axis, groups, sizes, type, x = variables("array view axis groups sizes type x")
dim, assert_ = Op(memref.DimOp), Op(cf.AssertOp)
collapse_shape = Op(memref.CollapseShapeOp, "reassociation")
expand_shape = Op(memref.ExpandShapeOp, "reassociation")


def merge_static_values(static: Sequence[int], dynamic: Sequence[SSAValue]) -> list[Index]:
    """Return the entries of a mixed list, such as `[4, %n]`, with constants as numbers."""
    entries = get_dynamic_index_list(static, dynamic, DYNAMIC_INDEX)
    return [
        x if isinstance(x, int) or (n := get_constant_integer(x)) is None else n for x in entries
    ]


def find_size(array: SSAValue, axis: int) -> Index | None:
    """Return the size of `array` on `axis`, if its type or its definition gives it."""
    type = match_memref(array.type)
    if type is None or not 0 <= axis < len(shape := type.get_shape()):
        return None
    if shape[axis] != DYNAMIC_INDEX:
        return shape[axis]
    match op := array.owner:
        case memref.SubviewOp() if kept := find_kept_dimensions(op):
            return merge_static_values(op.static_sizes.get_values(), op.sizes)[kept[axis]]
        case memref.ReinterpretCastOp():
            return merge_static_values(op.static_sizes.get_values(), op.sizes)[axis]
        case memref.ExpandShapeOp():
            return merge_static_values(op.static_output_shape.get_values(), op.output_shape)[axis]
        case memref.ViewOp():
            return merge_static_values(shape, op.sizes)[axis]
        case memref.AllocOp() | memref.AllocaOp():
            return merge_static_values(shape, op.dynamic_sizes)[axis]
        case _:
            return None


def _has_known_size(array: SSAValue, axis: int) -> bool:
    return find_size(array, axis) is not None


@rule(dim(array, const(axis)), when=satisfies("{} defines size {}", _has_known_size, array, axis))
def fold_known_size(array: SSAValue, axis: int):
    """The type of `array`, or an operand of the op that defines it, is that size."""
    return find_size(array, axis)


def _has_axis(view: SSAValue, array: SSAValue, axis: int) -> bool:
    type = match_memref(array.type) and match_memref(view.type)
    return type is not None and 0 <= axis < type.get_num_dims()


@rule(
    dim(Op(memref.CastOp)(array).named(view), const(axis)),
    dim(Op(memref.AssumeAlignmentOp)(array).named(view), const(axis)),
    dim(Op(TransposeOp)(array).named(view), const(axis)),
    dim(Op(memref.CollapseShapeOp)(array).named(view), const(axis)),
    when=satisfies("{} and {} are ranked, with an axis {}", _has_axis, view, array, axis),
)
def take_size_from_source(view: SSAValue, array: SSAValue, axis: int, build: OpBuilder):
    """The size is the product of the sizes of the source's axes that form `axis`."""
    op, axes = view.owner, [axis]
    if isinstance(op, TransposeOp):
        axes = [op.order[axis]]
    elif isinstance(op, memref.CollapseShapeOp):
        axes = get_reassociation(op)[axis]
    factors = [build(memref.DimOp, array, build.constant(k), type=INDEX) for k in axes]
    return reduce_values(arith.MuliOp, factors, build)


@rule(assert_(Op(arith.CmpiOp)(x, x, predicate="eq")), assert_(-1))
def drop_true_assertion():
    """The condition always holds. `linalg` ops on views of equal size leave such assertions."""
    return ()


def _restores_sizes(root: Operation, array: SSAValue) -> bool:
    """Return whether each size of the result of `root` is known to be that of `array`."""

    def is_restored(axis: int) -> bool:
        size = find_size(root.results[0], axis)
        op = find_defining_op(size, "memref.dim") if isinstance(size, SSAValue) else None
        is_dim = op and op.operands[0] is array and get_constant_integer(op.operands[1]) == axis
        return bool(is_dim) or size == find_size(array, axis)

    return all(map(is_restored, range(get_memref_type(array).get_num_dims())))


@rule(
    expand_shape(collapse_shape(array.of_type(type), groups), *sizes, groups, type=type),
    when=satisfies("{} has the sizes of {}", _restores_sizes, *variables("root"), array),
)
def cancel_expand_of_collapse(array: SSAValue):
    """Each group of axes is split as it was before."""
    return array


@rule(collapse_shape(expand_shape(array.of_type(type), *sizes, groups), groups, type=type))
def cancel_collapse_of_expand(array: SSAValue):
    """Each group of axes is joined as it was before."""
    return array


RULES = RuleSet.of_module(globals())
