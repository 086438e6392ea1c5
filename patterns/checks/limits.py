"""Derives the constraints on subscripts that keep a view inside its root array.

Arguments, allocations, globals and the results of calls, loads and control flow are roots. A view
is checked at each access, against the root of its view chain. So it may be larger than the root, or
be read at -1, as the views of a stencil are.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from xdsl.dialects import memref
from xdsl.dialects.builtin import DYNAMIC_INDEX
from xdsl.dialects.utils import get_dynamic_index_list
from xdsl.ir import Block, Operation, SSAValue
from xdsl.rewriter import InsertPoint

from vdialects.upstream.memref.views import TransposeOp, find_kept_dimensions
from vdialects.upstream.types import get_memref_type

from ..aliases import IDENTITY_VIEWS, find_view_source
from ..builder import OpBuilder
from ..llvm_builder.descriptor import get_element_byte_count
from .folding import Condition, FoldingBuilder, Index, fold_constant


@dataclass(frozen=True)
class Constraint:
    """The condition `0 <= start + sum(factors[axis] * subscripts[axis]) < size`."""

    start: Index
    factors: Mapping[int, Index]
    size: Index

    def evaluate_at(self, subscripts: Sequence[Index], fold: FoldingBuilder) -> Index:
        terms = (fold.multiply_factors(k, subscripts[axis]) for axis, k in self.factors.items())
        return fold.add_terms(self.start, *terms)

    def test_point(self, subscripts: Sequence[Index], fold: FoldingBuilder) -> Condition:
        return fold.compare_indices("ult", self.evaluate_at(subscripts, fold), self.size)

    def test_box(
        self, first: Sequence[Index], last: Sequence[Index], fold: FoldingBuilder
    ) -> Condition:
        """Test every point from the subscripts `first` to `last`, inclusive."""
        spans = [(k, fold.subtract_term(last[a], first[a])) for a, k in self.factors.items()]
        return self.test_spans(self.evaluate_at(first, fold), spans, fold)

    def test_spans(
        self, origin: Index, spans: Sequence[tuple[Index, Index]], fold: FoldingBuilder
    ) -> Condition:
        """Test each `origin + sum(slope * x)`, with `0 <= x <= distance` for each of `spans`."""
        spans = [(fold_constant(slope), fold_constant(distance)) for slope, distance in spans]
        spans = [(slope, distance) for slope, distance in spans if slope != 0 and distance != 0]
        minimum = maximum = origin
        for slope, distance in spans:
            change = fold.multiply_factors(slope, distance)
            if isinstance(slope, int):
                decrease, increase = (0, change) if slope > 0 else (change, 0)
            else:
                decrease, increase = fold.compute_min(change, 0), fold.compute_max(change, 0)
            minimum, maximum = fold.add_terms(minimum, decrease), fold.add_terms(maximum, increase)
        tests = [
            fold.compare_indices("ule", minimum, maximum),
            fold.compare_indices("ult", maximum, self.size),
        ]
        if [slope for slope, _ in spans] not in ([1], [-1]):
            tests += (fold.is_small_product(*span, len(spans)) for span in spans)
        return fold.build_and(tests)


def _is_layout_cast(op: Operation) -> bool:
    """Return whether `op` only makes some strides of its source static, like `memref.cast`."""
    if not isinstance(op, memref.ReinterpretCastOp):
        return False
    source, result = get_memref_type(op.source), get_memref_type(op.result)
    if source.get_shape() != result.get_shape():
        return False
    before, after = ([t.get_offset(), *(t.get_strides() or ())] for t in (source, result))
    if any(old not in (None, new) for old, new in zip(before, after, strict=True)):
        return False
    static = [after[0], *result.get_shape(), *after[1:]]
    # The results of extract_strided_metadata are the base, the offset, the sizes and the strides.
    expected = [index for index, n in enumerate(static, 1) if n in (None, DYNAMIC_INDEX)]
    return len(op.operands) == 1 + len(expected) and all(
        isinstance(metadata := operand.owner, memref.ExtractStridedMetaDataOp)
        and metadata.source is op.source
        and metadata.results[index] is operand
        for operand, index in zip(op.operands[1:], expected, strict=True)
    )


class ArrayBounds:
    """The constraints on the subscripts of `array`. Their values are built after its definition."""

    def __init__(self, array: SSAValue, source: ArrayBounds | None) -> None:
        self.array, self.type, self.source = array, get_memref_type(array), source
        self.root: ArrayBounds = self if source is None else source.root
        owner = array.owner
        point = (
            InsertPoint.at_start(owner) if isinstance(owner, Block) else InsertPoint.after(owner)
        )
        self._fold = FoldingBuilder(OpBuilder.at(point))
        self.byte_shift: Index = 0 if source is None else source.byte_shift
        """The byte offset from the root's aligned pointer to that of `array`."""
        if isinstance(owner, memref.ViewOp):
            self.byte_shift = self._fold.add_terms(self.byte_shift, owner.byte_shift)
        self.constraints = self._derive_constraints()

    @cached_property
    def _metadata(self) -> memref.ExtractStridedMetaDataOp:
        self._fold.build.insert(metadata := memref.ExtractStridedMetaDataOp(self.array))
        return metadata

    @cached_property
    def sizes(self) -> list[Index]:
        shape = enumerate(self.type.get_shape())
        return [self._metadata.sizes[axis] if n == DYNAMIC_INDEX else n for axis, n in shape]

    @cached_property
    def strides(self) -> list[Index]:
        strides = enumerate(self.type.get_strides() or ())
        return [self._metadata.strides[axis] if n is None else n for axis, n in strides]

    @cached_property
    def offset(self) -> Index:
        offset = self.type.get_offset()
        return self._metadata.offset if offset is None else offset

    @cached_property
    def byte_range(self) -> tuple[Index, Index]:
        """The start and end byte offsets of a root array, relative to its aligned pointer."""
        fold = self._fold
        first = last = self.offset
        for size, stride in zip(self.sizes, self.strides, strict=True):
            span = fold.multiply_factors(fold.subtract_term(size, 1), stride)
            first, last = (
                fold.add_terms(first, fold.compute_min(span, 0)),
                fold.add_terms(last, fold.compute_max(span, 0)),
            )
        if self.type.get_offset() is None:
            first = fold.compute_min(first, 0)  # The allocation that holds a view starts there.
        has_elements = fold.build_and(fold.compare_indices("slt", 0, size) for size in self.sizes)
        end = fold.select_index(has_elements, fold.add_terms(last, 1), first)
        byte_count = get_element_byte_count(self.type)
        return fold.multiply_factors(first, byte_count), fold.multiply_factors(end, byte_count)

    @cached_property
    def linear_constraint(self) -> Constraint:
        """The constraint that an element lies between the first and the last byte of the root."""
        fold, byte_count = self._fold, get_element_byte_count(self.type)
        first, end = (fold.subtract_term(byte, self.byte_shift) for byte in self.root.byte_range)
        first = fold.compute_floor_div(fold.add_terms(first, byte_count - 1), byte_count)
        size = fold.compute_max(
            fold.subtract_term(fold.compute_floor_div(end, byte_count), first), 0
        )
        return Constraint(
            fold.subtract_term(self.offset, first), dict(enumerate(self.strides)), size
        )

    def _constrain_axes(self) -> list[Constraint]:
        sizes = (
            self.sizes
            if self.source is None
            else [self._fold.compute_max(n, 0) for n in self.sizes]
        )
        return [Constraint(0, {axis: 1}, size) for axis, size in enumerate(sizes)]

    def _derive_constraints(self) -> list[Constraint]:
        op, source = self.array.owner, self.source
        if source is None or not isinstance(op, Operation):
            return self._constrain_axes()
        if op.name in IDENTITY_VIEWS or _is_layout_cast(op):
            return source.constraints + self._constrain_layout(source)
        if isinstance(op, TransposeOp):
            return [
                replace(c, factors={op.order.index(axis): k for axis, k in c.factors.items()})
                for c in source.constraints
            ]
        if isinstance(op, memref.SubviewOp) and (kept_dims := find_kept_dimensions(op)) is not None:
            return [self._map_to_subview(c, op, kept_dims) for c in source.constraints]
        if isinstance(op, memref.ReinterpretCastOp):
            return [self.linear_constraint]  # `A[i * n + j - 1]` is read as `A[i, j - 1]`.
        return [*self._constrain_axes(), self.linear_constraint]

    def _constrain_layout(self, source: ArrayBounds) -> list[Constraint]:
        """Require the offset and strides that a cast makes static to equal those of `source`."""
        before, after = (
            [t.get_offset(), *(t.get_strides() or ())] for t in (source.type, self.type)
        )
        return [
            Constraint(
                self._fold.subtract_term([source.offset, *source.strides][index], new), {}, 1
            )
            for index, (old, new) in enumerate(zip(before, after, strict=False))
            if old is None and new is not None
        ]

    def _map_to_subview(
        self, constraint: Constraint, op: memref.SubviewOp, kept_dims: Sequence[int]
    ) -> Constraint:
        offsets = get_dynamic_index_list(op.static_offsets.get_values(), op.offsets, DYNAMIC_INDEX)
        steps = get_dynamic_index_list(op.static_strides.get_values(), op.strides, DYNAMIC_INDEX)
        factors = {
            kept_dims.index(axis): self._fold.multiply_factors(factor, steps[axis])
            for axis, factor in constraint.factors.items()
            if axis in kept_dims
        }
        return Constraint(constraint.evaluate_at(offsets, self._fold), factors, constraint.size)

    def test_box_in_bounds(
        self, first: Sequence[Index], last: Sequence[Index], fold: FoldingBuilder
    ) -> Condition:
        """Test that the subscripts from `first` to `last`, inclusive, are in bounds."""
        return fold.build_and(c.test_box(first, last, fold) for c in self.constraints)

    def test_view_in_bounds(self, fold: FoldingBuilder) -> Condition:
        """Test that the sizes are not negative, and that every element is inside the root."""
        if self.source is None:
            return True
        last = [fold.subtract_term(size, 1) for size in self.sizes]
        is_inside = self.test_box_in_bounds([0] * len(last), last, fold)
        for size in self.sizes:
            is_inside = fold.build_or(fold.compare_indices("ule", size, 0), is_inside)
        return fold.build_and(
            [is_inside, *(fold.compare_indices("sle", 0, size) for size in self.sizes)]
        )


class ArrayBoundsTable(dict[SSAValue, ArrayBounds]):
    """The bounds of each memref, derived on first use."""

    def __missing__(self, array: SSAValue) -> ArrayBounds:
        chain = [array]
        while (source := find_view_source(chain[-1])) is not None and source not in self:
            chain.append(source)
        bounds = None if source is None else self[source]
        for view in reversed(chain):
            bounds = self[view] = ArrayBounds(view, bounds)
        return self[array]
