"""Defines the semantics of the ops that only move lanes, on one-dimensional vectors.

This shares no code with the shuffle analysis in `patterns/vector`, which it checks.
"""

from collections.abc import Callable, Sequence
from typing import Any

from xdsl.dialects.builtin import DYNAMIC_INDEX
from xdsl.ir import Operation

from vdialects.upstream.types import get_lane_count

from ...patterns.attributes import read_attribute
from ...patterns.values import get_constant_integer
from .domain import Lane, UnsupportedSemanticsError

Lanes = list[Lane]
MoveSemantics = Callable[[Operation, Sequence[Lanes], Lane], list[Lanes]]
"""Computes an op's results from the op, its operands and a poison lane."""


def _get_lane_index(op: Operation) -> int:
    static = read_attribute(op.properties.get("static_position"))
    is_dynamic = static is None or static == (DYNAMIC_INDEX,)
    index = get_constant_integer(op.operands[-1]) if is_dynamic or not static else int(static[0])
    if index is None:
        raise UnsupportedSemanticsError(f"{op.name} at a position that is not constant")
    return index


def _get_slice_offset(op: Operation) -> int:
    offsets: Any = op.properties["offsets"]
    return read_attribute(offsets.data[0])


def _evaluate_shuffle(op: Operation, operands: Sequence[Lanes], poison: Lane) -> list[Lanes]:
    source_lanes = operands[0] + operands[1]
    return [[poison if k == -1 else source_lanes[k] for k in read_attribute(op.properties["mask"])]]


def _evaluate_extract(op: Operation, operands: Sequence[Lanes], poison: Lane) -> list[Lanes]:
    index, lanes = _get_lane_index(op), operands[0]
    return [[lanes[index] if 0 <= index < len(lanes) else poison]]


def _evaluate_insert(op: Operation, operands: Sequence[Lanes], poison: Lane) -> list[Lanes]:
    lanes, (new,) = operands[:2] if op.dialect_name() == "llvm" else (operands[1], operands[0])
    if not 0 <= (index := _get_lane_index(op)) < len(lanes):
        return [[poison] * len(lanes)]
    return [[*lanes[:index], new, *lanes[index + 1 :]]]


def _evaluate_broadcast(op: Operation, operands: Sequence[Lanes], poison: Lane) -> list[Lanes]:
    return [operands[0] * (get_lane_count(op.results[0].type) // len(operands[0]))]


def _evaluate_extract_slice(op: Operation, operands: Sequence[Lanes], poison: Lane) -> list[Lanes]:
    return [operands[0][_get_slice_offset(op) :][: get_lane_count(op.results[0].type)]]


def _evaluate_insert_slice(op: Operation, operands: Sequence[Lanes], poison: Lane) -> list[Lanes]:
    (source, destination), start = operands, _get_slice_offset(op)
    return [destination[:start] + source + destination[start + len(source) :]]


MOVE_SEMANTICS: dict[str, MoveSemantics] = {
    "llvm.extractelement": _evaluate_extract,
    "llvm.insertelement": _evaluate_insert,
    "llvm.shufflevector": _evaluate_shuffle,
    "vector.broadcast": _evaluate_broadcast,
    "vector.deinterleave": lambda op, operands, poison: [operands[0][0::2], operands[0][1::2]],
    "vector.extract": _evaluate_extract,
    "vector.extract_strided_slice": _evaluate_extract_slice,
    "vector.from_elements": lambda op, operands, poison: [[lane for (lane,) in operands]],
    "vector.insert": _evaluate_insert,
    "vector.insert_strided_slice": _evaluate_insert_slice,
    "vector.interleave": lambda op, operands, poison: [
        [lane for pair in zip(*operands, strict=True) for lane in pair]
    ],
    "vector.shape_cast": lambda op, operands, poison: [operands[0]],
    "vector.shuffle": _evaluate_shuffle,
    "vector.to_elements": lambda op, operands, poison: [[lane] for lane in operands[0]],
}
