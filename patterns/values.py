"""Reads what defines an SSA value: a constant, or an op of a given name."""

from typing import Any

from xdsl.dialects import scf
from xdsl.dialects.builtin import DenseIntOrFPElementsAttr, FloatAttr, TensorType
from xdsl.ir import Operation, OpResult, SSAValue

from vdialects.upstream.constants import is_bitwise_equal, read_numbers
from vdialects.upstream.limits import MAX_VECTOR_LANES
from vdialects.upstream.types import get_element_bit_width, get_lane_count, match_vector

from .attributes import Number

_CONSTANT_OPS = ("arith.constant", "llvm.mlir.constant")
CONSTANT_SOURCES = frozenset((*_CONSTANT_OPS, "vector.broadcast"))
"""The names of the ops whose results `get_constant_lanes` may read."""


def get_constant_lanes(value: SSAValue) -> tuple[Number, ...] | None:
    """Return the lanes of `value`, or None if it is not a constant. A scalar has one lane."""
    if not isinstance(value, OpResult):
        return None
    op = value.op
    if op.name == "vector.broadcast" and match_vector(op.operands[0].type) is None:
        lane = get_constant_lanes(op.operands[0])
        return lane and lane * get_lane_count(value.type)
    if op.name not in _CONSTANT_OPS:
        return None
    attribute: Any = op.properties["value"]
    if attribute.__class__ is FloatAttr and op.name == "arith.constant":  # The common, fast case.
        return (attribute.value.data,)
    if value.type.__class__ is TensorType and _is_long_constant(attribute):
        return None
    return read_numbers(attribute, value.type)


def _is_long_constant(attribute: Any) -> bool:
    """Return whether `attribute` has more elements than any vector, as a model's weights do."""
    return attribute.__class__ is DenseIntOrFPElementsAttr and len(attribute) > MAX_VECTOR_LANES


def get_splat_constant(value: SSAValue) -> Number | None:
    """Return the number in a scalar or splat constant, or None for any other value."""
    lanes = get_constant_lanes(value)
    if not lanes:
        return None
    first = lanes[0]
    is_splat = len(lanes) == 1 or all(is_bitwise_equal(lane, first) for lane in lanes)
    return first if is_splat else None


def get_constant_integer(value: SSAValue) -> int | None:
    number = get_splat_constant(value)
    return number if isinstance(number, int) else None


def get_constant_log2(value: SSAValue) -> int | None:
    """Return the log2 of a constant power of two whose sign bit is clear, or else None."""
    number = get_constant_integer(value)
    if (
        number is None
        or not 0 < number < 1 << get_element_bit_width(value.type) - 1
        or number.bit_count() > 1
    ):
        return None
    return number.bit_length() - 1


def find_defining_op(value: SSAValue, name: str) -> Operation | None:
    """Return the op that defines `value` if it is named `name`, or else None."""
    return op if isinstance(op := value.owner, Operation) and op.name == name else None


def get_counter_values(loop: scf.ForOp) -> range | None:
    start, stop, step = map(get_constant_integer, (loop.lb, loop.ub, loop.step))
    if start is None or stop is None or step is None or step < 1:
        return None
    return range(start, stop, step)
