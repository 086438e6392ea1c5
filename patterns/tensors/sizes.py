"""Traces each size of a tensor to the operand or the argument that determines it.

%E = tensor.empty(%n);  %R = linalg.generic outs(%E);  tensor.dim %R, 0    ==>    %n
"""

from collections.abc import Mapping, Sequence
from functools import reduce
from itertools import takewhile
from typing import NamedTuple, cast

from xdsl.dialects import arith, tensor
from xdsl.dialects.builtin import DYNAMIC_INDEX
from xdsl.ir import Block, BlockArgument, Operation, OpResult, SSAValue
from xdsl.rewriter import InsertPoint

from ..attributes import read_attribute
from ..builder import INDEX, OpBuilder
from ..checks.folding import FoldingBuilder, Index, fold_constant
from ..values import get_constant_integer
from .shapes import (
    Slice,
    build_empty,
    get_expanded_sizes,
    get_groups,
    get_scalar_type,
    get_shape,
    is_tensor,
    merge_sizes,
)

FOR_OPS = ("scf.for", "affine.for")
BRANCH_OPS = ("scf.if", "scf.index_switch", "affine.if")
_EQUAL = arith.CMPI_COMPARISON_OPERATIONS.index("eq")
_DESTINATION_INDICES = {
    "tensor.cast": 0,
    "tensor.insert": 1,
    "tensor.insert_slice": 1,
    "vector.transfer_write": 1,
}


class Axis(NamedTuple):
    """The size of `value` on its axis `index`."""

    value: SSAValue
    index: int  # pyright: ignore[reportIncompatibleMethodOverride]


type Size = Index | Axis


def get_terminator(op: Operation, region_index: int = 0) -> Operation:
    terminator = op.regions[region_index].block.last_op
    assert terminator is not None
    return terminator


def find_destination(value: SSAValue) -> SSAValue | None:
    """Return the tensor of which `value` is an updated version, with the same sizes."""
    if not isinstance(value, OpResult):
        return None
    op = value.op
    if op.name == "linalg.generic":
        return op.operands[value.index - len(op.results)]
    index = _DESTINATION_INDICES.get(op.name)
    return None if index is None else op.operands[index]


def match_dim(size: SSAValue) -> Axis | None:
    """Return the axis that `size` measures, if it is a `tensor.dim` of a constant, valid axis."""
    if not isinstance(op := size.owner, tensor.DimOp):
        return None
    index = get_constant_integer(op.index)
    is_valid = index is not None and 0 <= index < len(get_shape(op.source))
    return Axis(op.source, index or 0) if is_valid else None


def _find_source(axis: Axis) -> Size | None:
    """Return the size that `axis` equals by its type or its defining op."""
    value, index = axis
    shape = get_shape(value)
    if shape[index] != DYNAMIC_INDEX:
        return shape[index]
    if (destination := find_destination(value)) is not None:
        return Axis(destination, index)
    match op := value.owner:
        case tensor.EmptyOp():
            return merge_sizes(shape, op.operands)[index]
        case tensor.ExtractSliceOp():
            slice = Slice.from_op(op)
            return slice.sizes[slice.find_kept_axes(shape)[index]]
        case tensor.ExpandShapeOp():
            return get_expanded_sizes(op)[index]
        case _:
            return None


def trace_size(size: Size, known: Mapping[Axis, Size] = {}) -> Size:
    """Follow `size` through the ops that define it, up to control flow or a `known` axis."""
    while not isinstance(size, int):
        if isinstance(size, Axis) and size in known:
            return known[size]
        source = _find_source(size) if isinstance(size, Axis) else match_dim(size)
        if source is None:
            return size if isinstance(size, Axis) else fold_constant(size)
        size = source
    return size


class SizeTracer:
    """Traces sizes through loops and branches too, where every path gives the same one."""

    def __init__(self, known: Mapping[Axis, Size] = {}) -> None:
        self._known = dict(known)

    def trace_axis(self, axis: Axis) -> Size:
        size = trace_size(axis, self._known)
        if isinstance(size, Axis) and size not in self._known:
            size = self._known.setdefault(size, self._trace_control_flow(size))
        self._known[axis] = size
        return size

    def _trace_control_flow(self, axis: Axis) -> Size:
        value, index = axis
        assert isinstance(value, OpResult | BlockArgument)
        op = value.op if isinstance(value, OpResult) else value.block.parent_op()
        if op is not None and op.name in BRANCH_OPS and op.regions[1:]:
            yields = (get_terminator(op, k).operands[value.index] for k in range(len(op.regions)))
            sizes = {self.trace_axis(Axis(yielded, index)) for yielded in yields}
            return sizes.pop() if len(sizes) == 1 else axis
        if op is None or op.name not in FOR_OPS:
            return axis
        arguments = op.regions[0].block.args
        from_end = value.index - len(op.results if isinstance(value, OpResult) else arguments)
        initial = self.trace_axis(Axis(op.operands[from_end], index))
        # By induction: if one iteration keeps the initial size, all do.
        hypothesis = SizeTracer(self._known | {Axis(arguments[from_end], index): initial})
        yielded = Axis(get_terminator(op).operands[from_end], index)
        return initial if hypothesis.trace_axis(yielded) == initial else axis


def match_equality(op: Operation) -> Sequence[SSAValue] | None:
    """Return the two integers that `op` asserts to be equal, if it is such a `cf.assert`."""
    test = op.operands[0].owner if op.name == "cf.assert" else None
    is_equality = isinstance(test, arith.CmpiOp) and read_attribute(test.predicate) == _EQUAL
    return cast(Operation, test).operands if is_equality else None


def _collect_equal_sizes(function: Operation) -> dict[Axis, Size]:
    """Return the equalities that `function` asserts before its first loop or branch."""
    known: dict[Axis, Size] = {}
    ops = (op for block in list(function.regions[0].blocks)[:1] for op in block.ops)
    for sides in filter(None, map(match_equality, takewhile(lambda op: not op.regions, ops))):
        sizes = (trace_size(side, known) for side in sides)
        first, second = sorted(sizes, key=lambda size: isinstance(size, Axis))
        if isinstance(second, Axis):
            known = {axis: first if size == second else size for axis, size in known.items()}
            known[second] = first
    return known


def collect_fixed_size_results(function: Operation) -> set[SSAValue]:
    """Return the tensor results of `for` loops whose sizes no iteration changes."""
    tracer = SizeTracer(_collect_equal_sizes(function))
    loops = (op for op in function.walk() if op.name in FOR_OPS)
    return {
        result
        for result in filter(is_tensor, (result for loop in loops for result in loop.results))
        if all(
            tracer.trace_axis(axis) != axis
            for axis in (Axis(result, index) for index in range(len(get_shape(result))))
        )
    }


def create_builder_after(value: SSAValue) -> OpBuilder:
    """Return a builder at the definition of `value`."""
    owner = value.owner
    return OpBuilder.at(
        InsertPoint.at_start(owner) if isinstance(owner, Block) else InsertPoint.after(owner)
    )


def build_size(value: SSAValue, index: int, build: OpBuilder) -> Index:
    """Return a size of `value`, which is an `int` only if the type of `value` gives it."""
    size = trace_size(Axis(value, index))
    if isinstance(size, Axis) and isinstance(op := size.value.owner, tensor.CollapseShapeOp):
        factors = (build_size(op.src, axis, build) for axis in get_groups(op)[size.index])
        size = reduce(FoldingBuilder(build).multiply_factors, factors)
    if isinstance(size, Axis):
        return build(tensor.DimOp, size.value, build.constant(size.index), type=INDEX)
    is_dynamic = get_shape(value)[index] == DYNAMIC_INDEX
    return build.constant(size) if is_dynamic and isinstance(size, int) else size


def build_sizes(value: SSAValue, build: OpBuilder) -> list[Index]:
    return [build_size(value, index, build) for index in range(len(get_shape(value)))]


def build_empty_like(value: SSAValue, build: OpBuilder) -> SSAValue:
    return build_empty(get_scalar_type(value), build_sizes(value, build), build)
