"""Finds the lanes of a vector that scalar code must run, and loops over them."""

from collections.abc import Callable

from xdsl.dialects import arith, math, memref, scf, vector
from xdsl.dialects.builtin import DYNAMIC_INDEX, VectorType, i1, i8
from xdsl.ir import Block, Region, SSAValue

from vdialects.upstream.arith import IndexCastUIOp
from vdialects.upstream.types import (
    get_element_bit_width,
    get_element_type,
    get_lane_count,
)

from ....builder import INDEX, OpBuilder
from .compaction import allocate_lane_buffer, count_set_bits, emit_branch, pack_mask

_BUFFERED_BIT_WIDTHS = (8, 16, 32, 64)

type LaneEmitter[Result] = Callable[[SSAValue, OpBuilder], Result]
"""Emits scalar code for the lane at a run-time index."""


def make_lane_reader(lanes: SSAValue, is_buffered: bool, build: OpBuilder) -> LaneEmitter[SSAValue]:
    """Read one of `lanes`. Without a buffer, LLVM would store the whole vector for each read."""
    type = get_element_type(lanes.type)
    if is_buffered and type == i1:
        flags = build(arith.ExtSIOp, lanes, type=VectorType(i8, [get_lane_count(lanes.type)]))
        read_flag = make_lane_reader(flags, is_buffered, build)
        return lambda lane, build: build(arith.TruncIOp, read_flag(lane, build), type=i1)
    if not is_buffered or get_element_bit_width(type) not in _BUFFERED_BIT_WIDTHS:
        return lambda lane, build: build(
            vector.ExtractOp, lanes, lane, type=type, static_position=[DYNAMIC_INDEX]
        )
    buffer = allocate_lane_buffer(lanes.type, build)
    build.op(vector.StoreOp, [lanes, buffer, build.constant(0)])
    return lambda lane, build: build(memref.LoadOp, buffer, lane, type=type)


def find_end_lane(mask: SSAValue, build: OpBuilder, *, is_last: bool) -> SSAValue:
    """Return the index of the first or last active lane of `mask`, or else the opposite end."""
    bits, last = pack_mask(mask, build), get_lane_count(mask.type) - 1
    bits = build(arith.OrIOp, bits, build.constant(1 if is_last else -1 << last, bits.type))
    cls = math.CountLeadingZerosOp if is_last else math.CountTrailingZerosOp
    count = build(IndexCastUIOp, build(cls, bits), type=INDEX)
    return build(arith.SubiOp, build.constant(last), count) if is_last else count


def run_lane_range(
    first: SSAValue, end: int, emit_lane: LaneEmitter[None], build: OpBuilder
) -> None:
    inside = build.into(body := Block(arg_types=[INDEX]))
    emit_lane(body.args[0], inside)
    inside.op(scf.YieldOp)
    build.insert(scf.ForOp(first, build.constant(end), build.constant(1), [], Region(body)))


def run_active_lanes(mask: SSAValue, emit_lane: LaneEmitter[None], build: OpBuilder) -> None:
    """Loop over the active lanes in order. A full mask takes a loop without the bit scans."""
    bits, lane_count = pack_mask(mask, build), get_lane_count(mask.type)
    zero, count = build.constant(0), count_set_bits(bits, build)

    def scan_bits(build: OpBuilder) -> None:
        inside = build.into(body := Block(arg_types=[INDEX, bits.type]))
        remaining = body.args[1]
        lane = inside(math.CountTrailingZerosOp, remaining)
        emit_lane(inside(IndexCastUIOp, lane, type=INDEX), inside)
        lower_bits = inside(arith.SubiOp, remaining, inside.constant(1, bits.type))
        inside.op(scf.YieldOp, [inside(arith.AndIOp, remaining, lower_bits)])
        build.insert(scf.ForOp(zero, count, build.constant(1), [bits], Region(body)))

    is_full = build.compare("eq", count, build.constant(lane_count))
    emit_branch(is_full, lambda b: run_lane_range(zero, lane_count, emit_lane, b), scan_bits, build)
