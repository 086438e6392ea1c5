"""Builds elementwise arithmetic on scalars and vectors through Python operators."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from xdsl.dialects import arith, llvm, math
from xdsl.dialects.builtin import IntegerType, VectorType, i1, i32
from xdsl.ir import Attribute, Operation, SSAValue

from vdialects.upstream.llvm.ops import ExtractElementOp
from vdialects.upstream.types import (
    get_element_bit_width,
    get_element_type,
    get_lane_count,
    is_float,
    match_vector,
    replace_element_type,
)

from ..attributes import Number
from ..builder import OpBuilder
from ..engine.flags import make_flag_properties
from .ops import (
    build_constant,
    build_intrinsic_call,
    build_poison,
    build_shuffle,
    get_fast_math_attribute,
)

OpClass = type[Operation]


@dataclass(frozen=True)
class Lanes:
    """A scalar or vector `value`, with the builder and fast-math flags for the ops that use it."""

    value: SSAValue
    build: OpBuilder
    flags: frozenset[str] = frozenset()

    @property
    def type(self) -> Attribute:
        return self.value.type

    @property
    def element_type(self) -> Attribute:
        return get_element_type(self.type)

    def with_value(self, value: SSAValue) -> Lanes:
        return replace(self, value=value)

    def convert_operand(self, other: Operand) -> Lanes:
        """Return `other` as `Lanes`. A number becomes a constant of this value's type."""
        if isinstance(other, Lanes):
            return other
        return self.with_value(self.build.constant(other, self.type))

    def apply_op(
        self,
        cls: OpClass,
        *others: Operand,
        element: Attribute | None = None,
        **properties: object,
    ) -> Lanes:
        """Build `cls` on this value and `others`. `element` overrides the result's element type."""
        operands = [self.convert_operand(other).value for other in others]
        type = self.type if element is None else replace_element_type(self.type, element)
        properties |= make_flag_properties(cls, self.flags)
        return self.with_value(self.build(cls, self.value, *operands, type=type, **properties))

    def call_intrinsic(self, name: str, *others: Lanes) -> Lanes:
        values = [operand.value for operand in (self, *others)]
        return self.with_value(
            build_intrinsic_call(
                name, values, self.type, self.build, get_fast_math_attribute(self.flags)
            )[0]
        )

    def __add__(self, other: Operand) -> Lanes:
        return self.apply_op(arith.AddfOp, other)

    def __sub__(self, other: Operand) -> Lanes:
        return self.apply_op(arith.SubfOp, other)

    def __rsub__(self, other: float) -> Lanes:
        return self.convert_operand(other) - self

    def __mul__(self, other: Operand) -> Lanes:
        return self.apply_op(arith.MulfOp, other)

    def __truediv__(self, other: Operand) -> Lanes:
        return self.apply_op(arith.DivfOp, other)

    def __rtruediv__(self, other: float) -> Lanes:
        return self.convert_operand(other) / self

    def __neg__(self) -> Lanes:
        return self.apply_op(arith.NegfOp)

    def __abs__(self) -> Lanes:
        return self.apply_op(math.AbsFOp)

    def __and__(self, other: Operand) -> Lanes:
        return self.apply_op(arith.AndIOp, other)

    def __or__(self, other: Operand) -> Lanes:
        return self.apply_op(arith.OrIOp, other)

    def compare_with(self, predicate: str, other: Operand) -> Lanes:
        if not is_float(self.type):
            return self.with_value(
                self.build.compare(predicate, self.value, self.convert_operand(other).value)
            )
        predicate_index = arith.CMPF_COMPARISON_OPERATIONS.index(predicate)
        return self.apply_op(arith.CmpfOp, other, element=i1, predicate=predicate_index)

    def replace_where(self, condition: Lanes, other: Operand) -> Lanes:
        """Select `other` where `condition` holds, and this value elsewhere."""
        return self.with_value(
            self.build.select(condition.value, self.convert_operand(other).value, self.value)
        )

    def copy_sign_from(self, other: Lanes) -> Lanes:
        return self.apply_op(math.CopySignOp, other)

    def is_odd(self) -> Lanes:
        return (self & 1).compare_with("ne", 0)

    def convert_to(self, element: Attribute) -> Lanes:
        """Convert to the element type `element`, treating integers as signed."""
        if element == self.element_type:
            return self
        is_extension = get_element_bit_width(element) > get_element_bit_width(self.type)
        if is_float(self.type):
            cls = (arith.ExtFOp if is_extension else arith.TruncFOp) if is_float(element) else None
            return self.apply_op(cls or arith.FPToSIOp, element=element)
        if is_float(element):
            return self.apply_op(arith.SIToFPOp, element=element)
        return self.apply_op(arith.ExtSIOp if is_extension else arith.TruncIOp, element=element)

    def bitcast_to_int(self) -> Lanes:
        return self.apply_op(arith.BitcastOp, element=IntegerType(get_element_bit_width(self.type)))


Operand = Lanes | Number | Sequence[Number]
Computation = Callable[[list[SSAValue]], Sequence[SSAValue]]


def map_lanes(operands: Sequence[Lanes], compute: Computation) -> list[Lanes]:
    """Apply the scalar function `compute` to each lane of `operands`, in the LLVM dialect."""
    first, build = operands[0], operands[0].build
    if match_vector(first.type) is None:
        return [first.with_value(result) for result in compute([o.value for o in operands])]
    results: list[SSAValue] = []
    for lane in range(get_lane_count(first.type)):
        index = build_constant(lane, build, i32)
        scalars = compute(
            [build(ExtractElementOp, o.value, index, type=o.element_type) for o in operands]
        )
        results = [
            build(llvm.InsertElementOp, vector, scalar, index)
            for vector, scalar in zip(
                results or [build_poison(first.type, build)] * len(scalars), scalars, strict=True
            )
        ]
    return [first.with_value(result) for result in results]


def split_lanes(value: SSAValue, width: int, build: OpBuilder) -> list[SSAValue]:
    """Split a scalar or vector into vectors of `width` lanes. Padding repeats the last lane."""
    lane_count = get_lane_count(value.type)
    if match_vector(value.type) is None:
        empty = build_poison(VectorType(value.type, [1]), build)
        value = build(llvm.InsertElementOp, empty, value, build_constant(0, build, i32))
    masks = (
        [min(lane, lane_count - 1) for lane in range(start, start + width)]
        for start in range(0, lane_count, width)
    )
    return [_build_shuffle_unless_identity(value, value, mask, build) for mask in masks]


def _join_chunks(chunks: Sequence[SSAValue], shape_type: Attribute, build: OpBuilder) -> SSAValue:
    """Undo `split_lanes` of a value with the shape of `shape_type`."""
    if match_vector(shape_type) is None:
        zero = build_constant(0, build, i32)
        return build(ExtractElementOp, chunks[0], zero, type=get_element_type(chunks[0].type))
    while len(chunks) > 1:
        mask = range(2 * get_lane_count(chunks[0].type))
        pairs = zip(chunks[::2], [*chunks[1::2], chunks[-1]], strict=False)
        chunks = [build_shuffle(low, high, mask, build) for low, high in pairs]
    mask = range(get_lane_count(shape_type))
    return _build_shuffle_unless_identity(chunks[0], chunks[0], mask, build)


def map_chunks(
    operands: Sequence[SSAValue], width: int, compute: Computation, build: OpBuilder
) -> list[SSAValue]:
    """Apply `compute` to chunks of `width` lanes of `operands`, and return its joined results."""
    chunks = zip(*(split_lanes(operand, width, build) for operand in operands), strict=True)
    results = zip(*(compute(list(chunk)) for chunk in chunks), strict=True)
    return [_join_chunks(result, operands[0].type, build) for result in results]


def _build_shuffle_unless_identity(
    low: SSAValue, high: SSAValue, mask: Sequence[int], build: OpBuilder
) -> SSAValue:
    is_identity = list(mask) == list(range(get_lane_count(low.type)))
    return low if is_identity else build_shuffle(low, high, mask, build)
