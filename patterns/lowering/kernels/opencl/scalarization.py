"""Splits vectors, structs and arrays into scalars, which a driver may vectorise again.

SPIR-V has vectors of only a few sizes, no masked accesses and no vectors of pointers.
"""

from collections.abc import Sequence
from functools import cache, reduce
from typing import Any

from xdsl.dialects import llvm
from xdsl.dialects.builtin import IntegerType
from xdsl.ir import Attribute, Operation, SSAValue

from vdialects.upstream.constants import read_numbers
from vdialects.upstream.types import (
    get_element_bit_width,
    get_element_type,
    get_lane_count,
    match_vector,
)

from ....attributes import read_attribute
from ....builder import OpBuilder
from ....llvm_builder.expansions import build_lane_reduction
from ....llvm_builder.ops import build_constant, build_gep
from ....runtime.library import call_runtime
from ....symbols import get_callee_name
from ....values import get_constant_integer
from .scalar_ops import build_comparison, build_resize
from .translation import Parts, Translator, build_copy, create_lack_error

_FILLER_OPS = ("llvm.mlir.poison", "llvm.mlir.undef", "llvm.mlir.zero")


def _list_members(type: Attribute) -> Sequence[Attribute] | None:
    if match_vector(type) is not None:
        return [get_element_type(type)] * get_lane_count(type)
    if type.__class__ is llvm.LLVMArrayType:
        array: Any = type
        return [array.type] * array.size.data
    return type.types.data if isinstance(type, llvm.LLVMStructType) else None


@cache
def _list_scalars(type: Attribute) -> list[Attribute]:
    members = _list_members(type)
    return [type] if members is None else [x for member in members for x in _list_scalars(member)]


def _locate_member(type: Attribute, position: Sequence[int]) -> slice:
    """Return which of the scalars of `type` belong to its member at `position`."""
    start = 0
    for index in position:
        *previous, type = list(_list_members(type) or ())[: index + 1]
        start += sum(len(_list_scalars(member)) for member in previous)
    return slice(start, start + len(_list_scalars(type)))


def _build_zero(type: Attribute, build: OpBuilder) -> SSAValue:
    is_pointer = isinstance(type, llvm.LLVMPointerType)
    return build(llvm.ZeroOp, type=type) if is_pointer else build_constant(0, build, type)


def _build_bitcast(value: SSAValue, type: Attribute, build: OpBuilder) -> SSAValue:
    return value if value.type == type else build(llvm.BitcastOp, value, type=type)


def _regroup_bits(lanes: Parts, types: Sequence[Attribute], build: OpBuilder) -> Parts:
    """Return scalars of `types` with the bits of `lanes`, in little-endian order."""
    source_width, width = get_element_bit_width(lanes[0].type), get_element_bit_width(types[0])
    words = [_build_bitcast(lane, IntegerType(source_width), build) for lane in lanes]
    results: Parts = []
    for start, type in zip(range(0, width * len(types), width), types, strict=True):
        pieces: Parts = []
        for index in range(start // source_width, (start + width - 1) // source_width + 1):
            piece, shift = words[index], index * source_width - start
            if shift < 0:
                piece = build(llvm.LShrOp, piece, build_constant(-shift, build, piece.type))
            piece = build_resize(piece, width, build)
            if shift > 0:
                piece = build(llvm.ShlOp, piece, build_constant(shift, build, piece.type))
            pieces.append(piece)
        bits = reduce(lambda low, high: build(llvm.OrOp, low, high), pieces)
        results.append(_build_bitcast(bits, type, build))
    return results


def _build_lane_tests(index: SSAValue, lane_count: int, build: OpBuilder) -> Parts:
    wide = build_resize(index, 64, build)
    return [build_comparison("eq", wide, lane, build) for lane in range(lane_count)]


def _extract_lane(lanes: Parts, index: SSAValue, build: OpBuilder) -> SSAValue:
    if (number := get_constant_integer(index)) is not None:
        return lanes[number % len(lanes)]
    result = lanes[0]
    for lane, test in zip(lanes, _build_lane_tests(index, len(lanes), build), strict=True):
        result = build(llvm.SelectOp, test, lane, result, type=lane.type)
    return result


def _insert_lane(lanes: Parts, value: SSAValue, index: SSAValue, build: OpBuilder) -> Parts:
    if (number := get_constant_integer(index)) is not None:
        return [value if k == number else lane for k, lane in enumerate(lanes)]
    pairs = zip(lanes, _build_lane_tests(index, len(lanes), build), strict=True)
    return [build(llvm.SelectOp, test, value, lane, type=lane.type) for lane, test in pairs]


def _build_addresses(op: Operation, start: SSAValue, value: SSAValue, build: OpBuilder) -> Parts:
    """Return the address of each lane of the vector `value`, which lies at `start`."""
    if match_vector(value.type) is None:
        raise create_lack_error(op, f"{value.type} in memory")
    indices = (build_constant(lane, build) for lane in range(get_lane_count(value.type)))
    element = get_element_type(value.type)
    return [build_gep(start, index, element, build, inbounds=False) for index in indices]


def _translate_masked_access(
    op: Operation, kind: str, operands: list[Parts], build: OpBuilder
) -> Parts:
    """Access each lane through a function that tests its bit of the mask."""
    if op.results:
        addresses, mask, lanes = operands
    else:
        lanes, addresses, mask = operands
    results: Parts = []
    for index, (is_enabled, lane) in enumerate(zip(mask, lanes, strict=True)):
        address = addresses[min(index, len(addresses) - 1)]
        name = f"vd.{'load' if op.results else 'store'}_if.{lane.type}"
        type = lane.type if op.results else None
        results += call_runtime(name, [is_enabled, address, lane], type, build)
        if kind not in ("gather", "scatter"):
            is_packed = kind in ("expandload", "compressstore")
            step = build_resize(is_enabled, 64, build) if is_packed else build_constant(1, build)
            addresses = [build_gep(address, step, lane.type, build, inbounds=False)]
    return results


def _translate_elementwise(op: Operation, operands: list[Parts], build: OpBuilder) -> Parts:
    types = _list_scalars(op.results[0].type)
    return [
        build_copy(op, [x[min(index, len(x) - 1)] for x in operands], [type], build)[0]
        for index, type in enumerate(types)
    ]


class Scalarizer(Translator):
    def split_type(self, type: Attribute) -> list[Attribute]:
        return _list_scalars(type)

    def must_translate(self, op: Operation) -> bool:
        # No value is poison afterwards, so none needs to be frozen.
        return op.name in (*_FILLER_OPS[:2], "llvm.freeze") or super().must_translate(op)

    def translate_op(self, op: Operation, operands: list[Parts], build: OpBuilder) -> Parts:
        types = [scalar for type in op.result_types for scalar in _list_scalars(type)]
        properties = {name: read_attribute(value) for name, value in op.properties.items()}
        callee = get_callee_name(op).removeprefix("llvm.")
        match op.name.removeprefix("llvm."):
            case _ if op.name in _FILLER_OPS:
                return [_build_zero(type, build) for type in types]
            case "mlir.constant":
                numbers = read_numbers(op.properties["value"], op.results[0].type) or ()
                return [build_constant(number, build, types[0]) for number in numbers]
            case "freeze":
                return operands[0]
            case "extractvalue":
                return operands[0][_locate_member(op.operands[0].type, properties["position"])]
            case "insertvalue":
                parts = list(operands[0])
                parts[_locate_member(op.operands[0].type, properties["position"])] = operands[1]
                return parts
            case "extractelement":
                return [_extract_lane(operands[0], operands[1][0], build)]
            case "insertelement":
                return _insert_lane(operands[0], operands[1][0], operands[2][0], build)
            case "shufflevector":
                return [[*operands[0], *operands[1]][max(k, 0)] for k in properties["mask"]]
            case "bitcast":
                return _regroup_bits(operands[0], types, build)
            case "load":
                addresses = _build_addresses(op, op.operands[0], op.results[0], build)
                return [build(llvm.LoadOp, address, type=types[0]) for address in addresses]
            case "store":
                addresses = _build_addresses(op, op.operands[1], op.operands[0], build)
                for pair in zip(operands[0], addresses, strict=True):
                    build.op(llvm.StoreOp, pair)
                return []
            case "cmpxchg":
                (outcome,) = build_copy(op, op.operands, op.result_types, build)
                old = build(llvm.ExtractValueOp, outcome, type=types[0], position=[0])
                return [old, build_comparison("eq", old, op.operands[1], build)]
            case _ if callee.startswith("masked."):
                return _translate_masked_access(op, callee.split(".")[1], operands, build)
            case _ if callee.startswith("vector.reduce."):
                lanes = [lane for parts in operands for lane in parts]
                return [build_lane_reduction(callee.split(".")[2], lanes, build)]
            case _ if op.results and (op.name == "llvm.select" or match_vector(op.result_types[0])):
                return _translate_elementwise(op, operands, build)
            case _:
                raise create_lack_error(op, callee or op.name)
