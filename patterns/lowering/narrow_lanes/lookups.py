"""Lowers `polly.lookup` to shuffles with a variable mask, or else to one extract for each lane."""

from xdsl.dialects import arith, vector
from xdsl.dialects.builtin import DYNAMIC_INDEX, IntegerType
from xdsl.ir import SSAValue

from vdialects import polly
from vdialects.upstream.types import get_element_bit_width, get_element_type, get_lane_count
from vdialects.upstream.vector.ops import FromElementsOp

from ...builder import INDEX, OpBuilder
from ...engine import RuleSet, rule
from ...lane_intrinsics import LookupInstruction, find_lookup_instruction
from ...llvm_builder.ops import build_intrinsic_call
from ...machine import Machine
from ...vector.costs import ceil_power_of_two
from .registers import bitcast_lanes, concatenate_parts, extract_part, select_lanes


def _split_table(
    table: SSAValue, instruction: LookupInstruction, build: OpBuilder
) -> list[list[SSAValue]]:
    """Return the table operands of each instruction. An operand may repeat its entries."""
    length, zeros = get_lane_count(table.type), build.constant(0, table.type)
    step = instruction.entry_count // instruction.table_operand_count

    def build_operand(start: int) -> SSAValue:
        lanes = [min(start + k % step, length) for k in range(instruction.lane_count)]
        return select_lanes(table, zeros, lanes, build)

    return [
        [build_operand(start) for start in range(first, first + instruction.entry_count, step)]
        for first in range(0, length, instruction.entry_count)
    ]


def _look_up_register(
    parts: list[list[SSAValue]], indices: SSAValue, instruction: LookupInstruction, build: OpBuilder
) -> SSAValue:
    """Look up the low bits of `indices` in each part of the table, and select by the high bits."""
    type, position = indices.type, instruction.index_position
    low = build(arith.AndIOp, indices, build.constant(instruction.entry_count - 1, type))
    operands = ([*part[:position], low, *part[position:]] for part in parts)
    values = [build_intrinsic_call(instruction.name, x, type, build)[0] for x in operands]
    bit = instruction.entry_count.bit_length() - 1
    while len(values) > 1:
        shift = build.constant(get_element_bit_width(type) - 1 - bit, type)
        is_odd = build.compare("slt", build(arith.ShLIOp, indices, shift), build.constant(0, type))
        pairs = zip(values[1::2], values[::2], strict=False)
        values = [build.select(is_odd, *pair) for pair in pairs] + values[len(values) // 2 * 2 :]
        bit += 1
    return values[0]


def _look_up_lanes(table: SSAValue, indices: SSAValue, build: OpBuilder) -> SSAValue:
    element, length = get_element_type(table.type), ceil_power_of_two(get_lane_count(table.type))
    table, lanes = extract_part(table, 0, length, build), list[SSAValue]()
    for lane in range(get_lane_count(indices.type)):
        index = build(vector.ExtractOp, indices, type=element, static_position=[lane])
        index = build(arith.IndexCastOp, index, type=INDEX)
        index = build(arith.AndIOp, index, build.constant(length - 1))
        position = [DYNAMIC_INDEX]
        lanes.append(build(vector.ExtractOp, table, index, type=element, static_position=position))
    return build(FromElementsOp, *lanes, type=indices.type)


@rule(polly.LookupOp)
def lower_lookup(root: polly.LookupOp, build: OpBuilder):
    """The high bits of an index select a part of the table, and its low bits an entry of that."""
    width, lane_count = get_element_bit_width(root.table.type), get_lane_count(root.indices.type)
    table = bitcast_lanes(root.table, IntegerType(width), build)
    if (instruction := find_lookup_instruction(Machine.from_op(root), width)) is None:
        entries = _look_up_lanes(table, root.indices, build)
    else:
        parts, step = _split_table(table, instruction, build), instruction.lane_count
        registers = (extract_part(root.indices, k, step, build) for k in range(0, lane_count, step))
        results = [_look_up_register(parts, x, instruction, build) for x in registers]
        entries = extract_part(concatenate_parts(results, build), 0, lane_count, build)
    return bitcast_lanes(entries, get_element_type(root.table.type), build)


RULES = RuleSet.of_module(globals())
