"""Describes every `vector` and `llvm` op that only moves lanes as a `Move`.

A lane is an entry of the leading dimension: a scalar, or a row of a vector of higher rank.
"""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from itertools import accumulate
from typing import Literal, NamedTuple

from xdsl.dialects.builtin import (
    DYNAMIC_INDEX,
    DenseIntOrFPElementsAttr,
    FixedBitwidthType,
    FloatAttr,
    IntegerAttr,
    VectorType,
)
from xdsl.ir import Attribute, Operation, OpResult, SSAValue

from vdialects.upstream.constants import pack_numbers, read_numbers
from vdialects.upstream.types import (
    get_element_bit_width,
    get_element_type,
    get_lane_count,
    match_vector,
)

from ..attributes import read_attribute
from ..values import find_defining_op, get_constant_integer
from .costs import POISON, CostTable, Mask, estimate_shuffle_cost

MoveKind = Literal["shuffle", "insert", "extract", "splat", "elements", "poison"]

OP_COST = 1 / 256
"""The cost of any op in addition to its instructions, which breaks ties in favour of fewer ops."""
_POINTER_BITS = 64


@lru_cache(maxsize=1024)
def make_vector_type(lane_type: Attribute, width: int) -> VectorType:
    row_type = match_vector(lane_type)
    return VectorType(
        get_element_type(lane_type), [width, *(row_type.get_shape() if row_type else ())]
    )


def get_lane_type(type: Attribute) -> Attribute:
    vector = match_vector(type)
    assert vector is not None
    shape = vector.get_shape()
    return vector.element_type if len(shape) == 1 else VectorType(vector.element_type, shape[1:])


def get_vector_width(type: Attribute, lane_type: Attribute | None = None) -> int:
    """Return the number of lanes of `type`, which is 1 for a scalar and for `lane_type` itself."""
    vector = match_vector(type)
    return 1 if vector is None or vector == lane_type else vector.shape.data[0].data


def get_lane_bit_width(lane_type: Attribute) -> int:
    has_fixed_bit_width = isinstance(get_element_type(lane_type), FixedBitwidthType)
    return (
        get_element_bit_width(lane_type) if has_fixed_bit_width else _POINTER_BITS
    ) * get_lane_count(lane_type)


def has_fixed_width(type: Attribute) -> bool:
    """Return whether `type` is a scalar, or a vector with a static number of lanes."""
    vector = match_vector(type)
    return vector is None or (bool(vector.shape.data) and not vector.get_num_scalable_dims())


def estimate_move_cost(
    table: CostTable, kind: MoveKind, mask: Mask, widths: tuple[int, ...], bit_width: int
) -> float:
    match kind:
        case "poison":
            return 0
        case "shuffle":
            return OP_COST + estimate_shuffle_cost(table, mask, widths, bit_width)
        case "splat":
            return OP_COST + 1
        case "extract" | "insert":
            return OP_COST + table.estimate_lane_access_cost(mask[0], bit_width)
        case "elements":
            return sum(OP_COST + table.estimate_lane_access_cost(lane, bit_width) for lane in mask)


class Move(NamedTuple):
    """A value whose lane `i` is lane `mask[i]` of the concatenated `sources`.

    The mask of an insert is only the index of the replaced lane, so that it has a constant size.
    """

    kind: MoveKind
    lane_type: Attribute
    sources: tuple[SSAValue, ...]
    mask: Mask

    @property
    def widths(self) -> tuple[int, ...]:
        return tuple(get_vector_width(source.type, self.lane_type) for source in self.sources)

    def get_lane_origins(self) -> list[tuple[SSAValue, int] | None]:
        """Return the source and the source index of each lane, or None where it is poison."""
        lane_count = self.widths[0] if self.kind == "insert" else len(self.mask)
        return self.get_origins_of(range(lane_count))

    def get_origins_of(self, lanes: Iterable[int]) -> list[tuple[SSAValue, int] | None]:
        sources, mask = self.sources, self.mask
        if self.kind == "insert":
            return [(sources[1], 0) if lane == mask[0] else (sources[0], lane) for lane in lanes]
        starts = [0, *accumulate(self.widths)]

        def locate_index(index: int) -> tuple[SSAValue, int]:
            source_index = bisect_right(starts, index) - 1
            return sources[source_index], index - starts[source_index]

        return [None if mask[lane] == POISON else locate_index(mask[lane]) for lane in lanes]

    def estimate_cost(self, table: CostTable) -> float:
        return estimate_move_cost(
            table, self.kind, self.mask, self.widths, get_lane_bit_width(self.lane_type)
        )


def _make_vector_move(
    kind: MoveKind, value: OpResult, sources: Sequence[SSAValue], mask: Sequence[int]
) -> Move:
    return Move(kind, get_lane_type(value.type), tuple(sources), tuple(mask))


def _get_constant_index(op: Operation, width: int) -> int | None:
    """Return the lane index of an insert or extract, if it is a constant below `width`."""
    static_position = read_attribute(op.properties.get("static_position"))
    if op.dialect_name() == "llvm" or static_position == (DYNAMIC_INDEX,):
        index = get_constant_integer(op.operands[-1])
    else:
        index = int(static_position[0]) if len(static_position) == 1 else None
    return index if index is not None and 0 <= index < width else None


def _read_shuffle(op: Operation, value: OpResult) -> Move | None:
    return _make_vector_move("shuffle", value, op.operands, read_attribute(op.properties["mask"]))


def _read_extract(op: Operation, value: OpResult) -> Move | None:
    source = op.operands[0]
    index = _get_constant_index(op, get_vector_width(source.type))
    return None if index is None else Move("extract", value.type, (source,), (index,))


def _read_insert(op: Operation, value: OpResult) -> Move | None:
    width = get_vector_width(value.type)
    if (index := _get_constant_index(op, width)) is None:
        return None
    sources = op.operands[:2] if op.dialect_name() == "llvm" else op.operands[:2][::-1]
    return _make_vector_move("insert", value, sources, [index])


def _read_broadcast(op: Operation, value: OpResult) -> Move | None:
    source, lane_type, width = (
        op.operands[0],
        get_lane_type(value.type),
        get_vector_width(value.type),
    )
    if source.type == lane_type:
        return _make_vector_move("splat", value, [source], [0] * width)
    if source.type == value.type:
        return _make_vector_move("shuffle", value, [source], range(width))
    if source.type == make_vector_type(lane_type, 1):
        return _make_vector_move("shuffle", value, [source], [0] * width)
    return None


def _read_from_elements(op: Operation, value: OpResult) -> Move | None:
    if match_vector(get_lane_type(value.type)) is not None:
        return None
    return _make_vector_move("elements", value, op.operands, range(len(op.operands)))


def _read_to_elements(op: Operation, value: OpResult) -> Move | None:
    if get_lane_type(op.operands[0].type) != value.type:
        return None
    return Move("extract", value.type, (op.operands[0],), (value.index,))


def _read_strided_slice(op: Operation, value: OpResult) -> Move | None:
    """Return the move for a strided slice op, if it slices only the leading dimension."""
    lane_type = get_lane_type(value.type)
    if any(get_lane_type(operand.type) != lane_type for operand in op.operands):
        return None
    offsets: Sequence[IntegerAttr] = getattr(op.properties["offsets"], "data", ())
    start, width = offsets[0].value.data if offsets else 0, get_vector_width(value.type)
    if len(op.operands) == 1:
        return _make_vector_move("shuffle", value, op.operands, range(start, start + width))
    source, destination = op.operands
    lane_count = get_vector_width(source.type)
    mask = (*range(start), *range(width, width + lane_count), *range(start + lane_count, width))
    return _make_vector_move("shuffle", value, [destination, source], mask)


def _read_interleave(op: Operation, value: OpResult) -> Move | None:
    """Return the move for a (de)interleave of rank 1. At other ranks it does not act on lanes."""
    if match_vector(get_lane_type(value.type)) is not None:
        return None
    width = get_vector_width(value.type)
    if len(op.operands) == 1:
        return _make_vector_move("shuffle", value, op.operands, range(value.index, 2 * width, 2))
    mask = [i // 2 + i % 2 * (width // 2) for i in range(width)]
    return _make_vector_move("shuffle", value, op.operands, mask)


def _read_poison(op: Operation, value: OpResult) -> Move | None:
    if match_vector(value.type) is None:
        return Move("poison", value.type, (), (POISON,))
    return _make_vector_move("poison", value, (), [POISON] * get_vector_width(value.type))


MOVE_READERS: dict[str, Callable[[Operation, OpResult], Move | None]] = {
    "llvm.extractelement": _read_extract,
    "llvm.insertelement": _read_insert,
    "llvm.mlir.poison": _read_poison,
    "llvm.shufflevector": _read_shuffle,
    "ub.poison": _read_poison,
    "vector.broadcast": _read_broadcast,
    "vector.deinterleave": _read_interleave,
    "vector.extract": _read_extract,
    "vector.extract_strided_slice": _read_strided_slice,
    "vector.from_elements": _read_from_elements,
    "vector.insert": _read_insert,
    "vector.insert_strided_slice": _read_strided_slice,
    "vector.interleave": _read_interleave,
    "vector.shuffle": _read_shuffle,
    "vector.to_elements": _read_to_elements,
}


def find_move(value: SSAValue) -> Move | None:
    """Return the move that defines `value`, or None unless its lane indices are all constant."""
    if not isinstance(value, OpResult) or (reader := MOVE_READERS.get(value.op.name)) is None:
        return None
    op = value.op
    if not (
        has_fixed_width(value.type)
        and all(has_fixed_width(operand.type) for operand in op.operands)
    ):
        return None
    return reader(op, value)


def is_undef(value: SSAValue) -> bool:
    return find_defining_op(value, "llvm.mlir.undef") is not None


def is_uniform(value: SSAValue) -> bool:
    """Return whether any lane of `value` may replace any other, as in a splat or undef."""
    if is_undef(value):
        return True
    move = find_move(value)
    if move is None or move.kind == "extract":
        return False
    return move.widths[0] == 1 if move.kind == "insert" else len(set(move.mask)) == 1


def get_constant_lane_bytes(value: SSAValue) -> list[bytes] | None:
    """Return the bytes of each lane of a constant. A scalar has one lane."""
    if not isinstance(value, OpResult):
        return None
    if value.op.name not in ("arith.constant", "llvm.mlir.constant"):
        return None
    attribute = value.op.properties["value"]
    if attribute.__class__ in (IntegerAttr, FloatAttr) and match_vector(value.type) is None:
        has_dense_form = value.type.name not in ("f80", "f128")
        numbers = read_numbers(attribute, value.type) if has_dense_form else None
        return None if numbers is None else [pack_numbers(numbers, value.type)]
    if not isinstance(attribute, DenseIntOrFPElementsAttr):
        return None
    data = attribute.data.data
    lane_byte_size = len(data) // get_vector_width(value.type)
    return [data[start : start + lane_byte_size] for start in range(0, len(data), lane_byte_size)]
