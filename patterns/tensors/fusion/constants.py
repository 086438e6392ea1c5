"""Transposes, reshapes and slices constant tensors at compile time."""

from math import prod
from typing import Any

from numpy.typing import NDArray
from xdsl.dialects import arith, tensor
from xdsl.dialects.builtin import DYNAMIC_INDEX
from xdsl.dialects.linalg.ops import GenericOp
from xdsl.ir import Attribute, Operation, SSAValue

from vdialects.upstream.dense.arrays import create_from_array, retype_constant, view_as_array

from ...builder import OpBuilder
from ...engine import Op, RuleSet, rule, satisfies, single_use, variables
from ..shapes import Slice, get_shape, is_tensor
from .terms import (
    RESHAPE_OPS,
    collapse_shape,
    expand_shape,
    generic,
    match_rearrangement,
    root,
    sizes,
    value,
)

(elements,) = variables("elements")
constant = Op(arith.ConstantOp, "value")(elements).named(value)


def _is_static(op: Operation) -> bool:
    return DYNAMIC_INDEX not in get_shape(op.results[0])


def _find_constant_array(value: SSAValue) -> NDArray[Any] | None:
    """Return a view of the elements of a constant, or of a static reshape or slice of one."""
    op = value.owner
    if isinstance(op, arith.ConstantOp):
        return view_as_array(op.value)
    if not isinstance(op, RESHAPE_OPS | tensor.ExtractSliceOp) or len(op.operands) > 1:
        return None
    if not _is_static(op) or (array := _find_constant_array(op.operands[0])) is None:
        return None
    if isinstance(op, tensor.ExtractSliceOp):
        box: Any = Slice.from_op(op)
        if min(box.steps, default=1) < 1:
            return None
        axes = zip(box.offsets, box.sizes, box.steps, strict=True)
        array = array[*(slice(start, start + size * step, step) for start, size, step in axes), ...]
    return array.reshape(get_shape(value)) if array.size == prod(get_shape(value)) else None


def _build_constant(elements: Attribute, op: Operation, build: OpBuilder) -> SSAValue:
    return build(arith.ConstantOp, type=op.results[0].type, value=elements)


@rule(
    collapse_shape(constant),
    expand_shape(constant, *sizes),
    when=single_use(value) & satisfies("{} has a static shape", _is_static, root),
)
def reshape_constant(root: Operation, elements: Attribute, build: OpBuilder):
    """The elements keep their row-major order."""
    return _build_constant(retype_constant(elements, root.results[0].type), root, build)


@rule(generic, benefit=2)
def transpose_constant(root: GenericOp, build: OpBuilder):
    """The op only permutes the axes of a constant."""
    copy = match_rearrangement(root.results[0]) if root.results else None
    if copy is None or not copy.inputs or copy.yielded_values[0] is not copy.body.args[0]:
        return None
    source, target = copy.inputs[0], copy.outputs[0]
    # An output that is defined may be a slice, which the copy is there to fill.
    is_new = isinstance(target.value.owner, tensor.EmptyOp) and _is_static(root)
    if not (is_new and is_tensor(source.value) and source.is_permutation(copy.loop_count)):
        return None
    if (array := _find_constant_array(source.value)) is None:
        return None
    array = array.transpose([source.loops.index(loop) for loop in target.loops])
    return _build_constant(create_from_array(array, root.results[0].type), root, build)


RULES = RuleSet.of_module(globals())
