"""Lowers bitcasts, loads and stores of lanes with irregular widths, such as 3, 4 or 12 bits.

A vector's lanes are bit-packed, as in MLIR, although each scalar element of an array is padded to
bytes. LLVM 22 miscompiles bitcasts of such vectors, and turns a store and a load into a bitcast, so
the bits are moved by shuffles and shifts.
"""

from typing import Any

from xdsl.dialects import arith, llvm, memref, vector
from xdsl.dialects.builtin import IntegerType, VectorType, i8
from xdsl.ir import Attribute, Operation, SSAValue

from vdialects.upstream.types import (
    get_element_bit_width,
    get_element_type,
    get_lane_count,
    is_float,
    match_vector,
    replace_element_type,
)
from vdialects.upstream.vector.ops import CompressStoreOp, ExpandLoadOp

from ..builder import OpBuilder
from ..engine import RuleSet, python, rule
from ..llvm_builder.descriptor import Descriptor, has_lowered_memrefs
from ..llvm_builder.ops import build_shuffle
from ..llvm_builder.types import get_llvm_type
from ..values import get_splat_constant
from .memref import get_access_alignment


def is_packed(type: Attribute) -> bool:
    """Return whether `type` is a vector of bit-packed integer lanes.

    A vector of `i1` is not: it is stored as one byte per lane, and LLVM bitcasts it correctly.
    """
    if match_vector(type) is None or not isinstance(get_element_type(type), IntegerType):
        return False
    bit_width = get_element_bit_width(type)
    return bit_width in (2, 4) or bit_width.bit_count() > 1


def _resize_lanes(value: SSAValue, bit_width: int, build: OpBuilder) -> SSAValue:
    if get_element_bit_width(value.type) == bit_width:
        return value
    cast = llvm.ZExtOp if get_element_bit_width(value.type) < bit_width else llvm.TruncOp
    return build(cast, value, type=replace_element_type(value.type, IntegerType(bit_width)))


def widen_packed_type(type: Attribute) -> Attribute:
    """Return `type` with packed lanes widened to a power-of-two number of bytes."""
    if not is_packed(type):
        return type
    return replace_element_type(
        type, IntegerType(1 << (max(get_element_bit_width(type), 8) - 1).bit_length())
    )


def repack_lanes(source: SSAValue, type: Attribute, build: OpBuilder) -> SSAValue:
    """Return the bits of `source` as a vector of `type`, truncated or zero-extended."""
    old_width, new_width, lane_count = (
        get_element_bit_width(source.type),
        get_element_bit_width(type),
        get_lane_count(source.type),
    )
    if is_float(source.type):
        source = build(
            llvm.BitcastOp, source, type=replace_element_type(source.type, IntegerType(old_width))
        )
    source = _resize_lanes(source, 1 << (max(old_width, new_width, 8) - 1).bit_length(), build)
    starts = range(0, get_lane_count(type) * new_width, new_width)
    overlaps = [
        range(s // old_width, min(lane_count, -(-(s + new_width) // old_width))) for s in starts
    ]
    wide_type = replace_element_type(type, IntegerType(get_element_bit_width(source.type)))
    zeros, total = build.constant(0, source.type), build.constant(0, wide_type)
    for step in range(max(map(len, overlaps))):
        mask = [lanes[step] if step < len(lanes) else lane_count for lanes in overlaps]
        pairs = zip(mask, starts, strict=True)
        shifts = [
            abs(lane * old_width - start) if lane < lane_count else 0 for lane, start in pairs
        ]
        # Only the first lane of an overlap starts below the lane that it contributes to.
        shift = arith.ShLIOp if step else arith.ShRUIOp
        part = build(
            shift, build_shuffle(source, zeros, mask, build), build.constant(shifts, wide_type)
        )
        total = build(arith.OrIOp, total, part)
    total = _resize_lanes(total, new_width, build)
    return build(llvm.BitcastOp, total, type=type) if is_float(type) else total


def _get_byte_vector_type(type: Attribute) -> Attribute:
    return VectorType(i8, [-(-get_element_bit_width(type) * get_lane_count(type) // 8)])


@python
def is_packed_bitcast(root: vector.BitcastOp) -> bool:
    return is_packed(root.source.type) or is_packed(root.result.type)


@rule(vector.BitcastOp, when=is_packed_bitcast, benefit=2)
def lower_packed_bitcast(root: vector.BitcastOp, build: OpBuilder):
    """Each lane of the result is the OR of the source's lanes that overlap it, shifted to fit."""
    return repack_lanes(root.source, get_llvm_type(root.result.type), build)


@python
def is_packed_load(root: Operation) -> bool:
    return is_packed(root.results[0].type)


@python
def is_packed_store(root: Operation) -> bool:
    return is_packed(root.operands[0].type)


@rule(vector.LoadOp, memref.LoadOp, when=is_packed_load & has_lowered_memrefs, benefit=2)
def lower_packed_load(root: Any, build: OpBuilder):
    """The lanes start at the first bit of the element at the subscripts."""
    array, type = Descriptor.from_memref(root.operands[0]), root.results[0].type
    address, alignment = array.build_address(root.indices, build), get_access_alignment(root, array)
    loaded = build(llvm.LoadOp, address, type=_get_byte_vector_type(type), alignment=alignment)
    return repack_lanes(loaded, type, build)


@rule(vector.StoreOp, memref.StoreOp, when=is_packed_store & has_lowered_memrefs, benefit=2)
def lower_packed_store(root: Any, build: OpBuilder):
    """The lanes are repacked as bytes, and the rest of the last byte is zeroed."""
    value, array = root.operands[0], Descriptor.from_memref(root.operands[1])
    stored = repack_lanes(value, _get_byte_vector_type(value.type), build)
    operands = [stored, array.build_address(root.indices, build)]
    return build.op(llvm.StoreOp, operands, alignment=get_access_alignment(root, array)).results


@python
def is_packed_and_unmasked(root: Any) -> bool:
    return is_packed(root.operands[-1].type) and bool(get_splat_constant(root.mask))


_MASKED_OPS = vector.MaskedLoadOp, vector.MaskedStoreOp, ExpandLoadOp, CompressStoreOp


@rule(*_MASKED_OPS, when=is_packed_and_unmasked, benefit=2)
def drop_mask_of_packed_access(root: Any, build: OpBuilder):
    """MLIR packs lanes under a constant all-true mask. Under others, each lane is an element."""
    if root.results:
        return build(vector.LoadOp, root.base, *root.indices, type=root.results[0].type)
    return build.op(vector.StoreOp, [root.operands[-1], root.base, *root.indices]).results


RULES = RuleSet.of_module(globals())
