"""Evaluates a block of ops, lane by lane."""

from collections.abc import Container, Sequence
from dataclasses import replace
from functools import reduce

from xdsl.ir import Attribute, Block, Operation, SSAValue

from vdialects.upstream.types import get_element_type, get_lane_count, is_float, match_vector

from ...patterns.attributes import read_attribute
from ...patterns.engine import get_fast_math_flags
from ...patterns.values import get_constant_lanes
from .arithmetic import ARITHMETIC_SEMANTICS, LaneContext
from .domain import Domain, Format, Lane, UnsupportedSemanticsError
from .library import find_library_function, is_library_op
from .moves import MOVE_SEMANTICS, Lanes
from .reductions import REDUCTION_OPS, get_combiner_name

POISON_OPS = ("ub.poison", "llvm.mlir.poison")
BITCAST_OPS = ("vector.bitcast", "llvm.bitcast")
_SELECT_OPS = ("arith.select", "llvm.select")
_LEAF_OPS = (
    *POISON_OPS,
    "arith.constant",
    "llvm.mlir.constant",
    "llvm.mlir.undef",
    "llvm.mlir.zero",
)
UNMODELLED_POISON_FLAGS = ("isExact", "isDisjoint", "nonNeg")


def has_semantics(name: str) -> bool:
    tables = (
        ARITHMETIC_SEMANTICS,
        MOVE_SEMANTICS,
        REDUCTION_OPS,
        _SELECT_OPS,
        _LEAF_OPS,
        ("vector.step", "vector.bitcast", "llvm.freeze", "scf.if"),
    )
    return any(name in table for table in tables) or is_library_op(name)


def has_supported_types(
    name: str, operands: Sequence[Attribute], results: Sequence[Attribute]
) -> bool:
    """Return whether the types are valid for op `name`. xDSL accepts an `llvm.fadd` of integers."""
    if is_library_op(name):
        return is_float(results[0]) and operands[0] == results[0]
    if name in BITCAST_OPS:
        return (
            len({get_format(t).bit_width * get_lane_count(t) for t in (*operands, *results)}) == 1
        )
    if name not in ARITHMETIC_SEMANTICS:
        return True
    source, target = get_format(operands[0]), get_format(results[0])
    return len(set(operands)) == 1 and ARITHMETIC_SEMANTICS[name].can_accept_formats(source, target)


def get_format(type: Attribute) -> Format:
    return Format.from_type(get_element_type(type))


def list_lane_names(value: SSAValue) -> list[str]:
    name = f"%{value.name_hint}"
    if match_vector(value.type) is None:
        return [name]
    return [f"{name}[{k}]" for k in range(get_lane_count(value.type))]


def evaluate_block(
    block: Block, domain: Domain, zero_flipping_ops: Container[Operation] = ()
) -> list[Lane]:
    """Return the lanes that `block` returns. `zero_flipping_ops` negate a zero, as `nsz` allows."""
    values: dict[SSAValue, Lanes] = {
        argument: [
            domain.get_argument(name, get_format(argument.type))
            for name in list_lane_names(argument)
        ]
        for argument in block.args
    }
    yielded = _evaluate_ops(block, values, domain, zero_flipping_ops)
    return [lane for lanes in yielded for lane in lanes]


def _evaluate_ops(
    block: Block,
    values: dict[SSAValue, Lanes],
    domain: Domain,
    zero_flipping_ops: Container[Operation],
) -> list[Lanes]:
    """Add the results in `block` to `values`, and return the operands of its terminator."""
    *ops, terminator = block.ops
    for op in ops:
        operands = [values[operand] for operand in op.operands]
        if op.name == "scf.if" and all(region.blocks for region in op.regions):
            sides = [_evaluate_ops(r.block, values, domain, zero_flipping_ops) for r in op.regions]
            results = [
                [_choose_lane(operands[0][0], a, b, domain) for a, b in zip(*lanes, strict=True)]
                for lanes in zip(*sides, strict=True)
            ]
            values.update(zip(op.results, results, strict=True))
            continue
        results = _evaluate_op(op, operands, domain)
        if op in zero_flipping_ops and (format := get_format(op.results[0].type)).is_float:
            results = [[_flip_zero(lane, format, domain) for lane in lanes] for lanes in results]
        values.update(zip(op.results, results, strict=True))
    return [values[operand] for operand in terminator.operands]


def _choose_lane(condition: Lane, if_true: Lane, if_false: Lane, domain: Domain) -> Lane:
    """Return the lane that `condition` selects. Poison in the other one has no effect."""
    if any(lane.is_undef for lane in (condition, if_true, if_false)):
        raise UnsupportedSemanticsError("arithmetic on undef")
    is_true = condition.value == 1
    return Lane(
        domain.select_value(is_true, if_true.value, if_false.value),
        condition.poison | domain.select_value(is_true, if_true.poison, if_false.poison),
        ignores_zero_sign=if_true.ignores_zero_sign or if_false.ignores_zero_sign,
    )


def _flip_zero(lane: Lane, format: Format, domain: Domain) -> Lane:
    is_zero = domain.is_zero(lane.value, format)
    return replace(lane, value=domain.select_value(is_zero, -lane.value, lane.value))


def _regroup_bits(lanes: Lanes, source: Format, target: Format, domain: Domain) -> Lanes:
    """Bitcast `lanes` in little-endian order. A lane is poison if any of its bits is."""
    if any(lane.is_undef for lane in lanes):
        raise UnsupportedSemanticsError("arithmetic on undef")
    if source.is_float and target.is_float and source.bit_width == target.bit_width:
        if source != target:
            raise UnsupportedSemanticsError("a bitcast between these types")
        return lanes
    source_bits, target_bits = Format(0, source.bit_width), Format(0, target.bit_width)
    total = Format(0, source.bit_width * len(lanes))
    bits = domain.widen_integer(domain.make_constant(0, total), total, False)
    for index, lane in enumerate(lanes):
        value = (
            domain.bitcast_value(lane.value, source, source_bits) if source.is_float else lane.value
        )
        value = domain.narrow_value(domain.widen_integer(value, source_bits, False), total)
        bits = bits | domain.widen_integer(value, total, False) << index * source.bit_width
    results: Lanes = []
    for start in range(0, total.bit_width, target.bit_width):
        value = domain.narrow_value(bits >> start, target_bits)
        parts = lanes[
            start // source.bit_width : -(-(start + target.bit_width) // source.bit_width)
        ]
        results.append(
            Lane(
                domain.bitcast_value(value, target_bits, target) if target.is_float else value,
                reduce(lambda poison, part: poison | part.poison, parts, domain.false),
            )
        )
    return results


def _evaluate_op(op: Operation, operands: Sequence[Lanes], domain: Domain) -> list[Lanes]:
    if not has_semantics(op.name) or not op.results:
        raise UnsupportedSemanticsError(op.name)
    for type in (*op.operand_types, *op.result_types):
        if (vector := match_vector(type)) is not None and vector.get_num_dims() != 1:
            raise UnsupportedSemanticsError(str(type))
    format, lane_count = get_format(op.results[0].type), get_lane_count(op.results[0].type)
    if op.name in MOVE_SEMANTICS or not operands:
        zero = Lane(domain.make_constant(0, format), domain.false)
        poison = replace(zero, poison=~domain.false)
        if op.name in MOVE_SEMANTICS:
            return MOVE_SEMANTICS[op.name](op, operands, poison)
        fill_lanes = {"llvm.mlir.zero": zero, "llvm.mlir.undef": replace(zero, is_undef=True)}
        if op.name in fill_lanes or op.name in POISON_OPS:
            return [[fill_lanes.get(op.name, poison)] * lane_count]
        numbers = get_constant_lanes(op.results[0]) or range(lane_count)
        return [[Lane(domain.make_constant(number, format), domain.false) for number in numbers]]
    if op.name in BITCAST_OPS:
        return [_regroup_bits(operands[0], get_format(op.operands[0].type), format, domain)]
    if op.name in REDUCTION_OPS:
        # The start value is the first operand in `llvm`, and the last in `vector`.
        ordered = operands if op.dialect_name() == "llvm" else operands[::-1]
        total, *terms = (lane for lanes in ordered for lane in lanes)
        for term in terms:
            total = _evaluate_elementwise(op, 0, [total, term], domain)
        return [[total]]
    if op.name == "llvm.freeze":
        # The value under a poison flag is one valid choice.
        return [[Lane(lane.value, domain.false) for lane in operands[0]]]
    if any(len(lanes) not in (1, lane_count) for lanes in operands):
        raise UnsupportedSemanticsError(f"{op.name} between these types")
    # An operand of one lane is a scalar that is broadcast, such as a select's condition.
    rows = [[lanes[k % len(lanes)] for lanes in operands] for k in range(lane_count)]
    return [
        [_evaluate_elementwise(op, result.index, row, domain) for row in rows]
        for result in op.results
    ]


def _evaluate_elementwise(
    op: Operation, result_index: int, operands: Lanes, domain: Domain
) -> Lane:
    if any(lane.is_undef for lane in operands):
        raise UnsupportedSemanticsError("arithmetic on undef")
    for flag_name in UNMODELLED_POISON_FLAGS:
        if read_attribute(op.properties.get(flag_name)):
            raise UnsupportedSemanticsError(f"{op.name} with {flag_name}")
    formats = [get_format(type) for type in (*op.operand_types, op.result_types[result_index])]
    name = op.name
    if name in REDUCTION_OPS:
        name, formats = get_combiner_name(op), formats[-1:] * 3
    context = LaneContext(domain, op, formats[0], formats[-1], domain.false)
    values, flags = [lane.value for lane in operands], get_fast_math_flags(op)
    exact, ulp_bound = None, 0
    if op.name in _SELECT_OPS:
        chosen = _choose_lane(operands[0], operands[1], operands[2], domain)
        value = chosen.value
        context.add_poison_condition(chosen.poison)
    else:
        for lane in operands:
            context.add_poison_condition(lane.poison)
        if (function := find_library_function(op, result_index)) is None:
            value = ARITHMETIC_SEMANTICS[name].semantics(context, *values)
        elif function.equivalent_op is not None:
            value = ARITHMETIC_SEMANTICS[function.equivalent_op].semantics(context, *values)
            # The rounded result approximates the exact one, which uses 0.5 ULP of the bound.
            exact, ulp_bound = (value, 0), max(function.ulp_bound - 0.5, 0)
        else:
            signed_values = [
                v if f.is_float else domain.widen_integer(v, f, True)
                for v, f in zip(values, formats, strict=False)
            ]
            (value, exact), ulp_bound = (
                domain.call_function(function.compute_exact, signed_values, context.target),
                function.ulp_bound,
            )
    for scalar, format in zip((*values, value), formats, strict=True):
        if format.is_float and "nnan" in flags:
            context.add_poison_condition(domain.is_nan(scalar))
        if format.is_float and "ninf" in flags:
            context.add_poison_condition(domain.is_infinite(scalar))
    ignores_zero_sign = "nsz" in flags or any(lane.ignores_zero_sign for lane in operands)
    return Lane(
        value, context.poison, ignores_zero_sign=ignores_zero_sign, ulp_bound=ulp_bound, exact=exact
    )
