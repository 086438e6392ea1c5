"""Identifies elementwise ops, which commute with a permutation of their lanes."""

from collections.abc import Sequence

from xdsl.ir import Attribute, Operation, OpResult, SSAValue

from vdialects.upstream.types import get_element_type, get_lane_count, match_vector

from ..analysis.op_costs import get_op_cost
from ..engine.flags import find_flags_property, intersect_flags, make_flag_properties
from ..engine.verification import POISON_FLAG_PROPERTIES
from .costs import CostTable
from .moves import OP_COST, get_lane_bit_width, has_fixed_width

# `freeze` is excluded: a lane that is frozen twice may get two values.
_LLVM_MNEMONICS = (
    "add sub mul udiv sdiv urem srem and or xor shl lshr ashr fadd fsub fmul fdiv frem fneg icmp "
    "fcmp select trunc zext sext fptrunc fpext fptosi fptoui sitofp uitofp bitcast intr.fabs "
    "intr.ceil intr.floor intr.copysign intr.fma intr.sqrt intr.maxnum intr.minnum intr.maximum "
    "intr.minimum intr.smax intr.smin intr.umax intr.umin intr.abs intr.trunc intr.rint intr.round "
    "intr.roundeven intr.nearbyint intr.sadd.sat intr.uadd.sat intr.ssub.sat intr.usub.sat "
    "ptrtoint inttoptr getelementptr"
)
_ELEMENTWISE_OP_NAMES = {"vector.fma", *(f"llvm.{name}" for name in _LLVM_MNEMONICS.split())}
_SLOW_OP_COST = 10


def is_elementwise(value: SSAValue) -> bool:
    """Return whether an elementwise op on 1-D vectors, or a select of them, defines `value`."""
    if not isinstance(value, OpResult):
        return False
    op, type = value.op, match_vector(value.type)
    if op.name not in _ELEMENTWISE_OP_NAMES and not op.name.startswith(("arith.", "math.")):
        return False
    if (
        type is None
        or type.get_num_dims() != 1
        or not has_fixed_width(type)
        or len(op.results) != 1
    ):
        return False
    operands = list(op.operands)
    if op.name.endswith(".select") and match_vector(operands[0].type) is None:
        del operands[0]
    if op.name == "llvm.getelementptr":  # A scalar base or index applies to every lane.
        operands = [operand for operand in operands if match_vector(operand.type) is not None]
    vectors = [match_vector(operand.type) for operand in operands]
    return bool(vectors) and all(v is not None and v.shape == type.shape for v in vectors)


def _get_properties_without_flags(op: Operation) -> dict[str, Attribute]:
    flag_names = (*POISON_FLAG_PROPERTIES, *(find_flags_property(op.__class__) or ())[:1])
    return {name: value for name, value in op.properties.items() if name not in flag_names}


def create_template(ops: Sequence[Operation], *, keep_flags: bool = True) -> Operation:
    """Return an op for a plan to clone: the first of `ops`, with only the flags that all have."""
    first = ops[0]
    if keep_flags and all(op.properties == first.properties for op in ops):
        return first
    properties = _get_properties_without_flags(first)
    if keep_flags:
        for name, value in first.properties.items():
            if all(op.properties.get(name) == value for op in ops):
                properties[name] = value
        if flags := intersect_flags(ops):
            properties |= make_flag_properties(first.__class__, flags)
    return first.create(properties=properties, attributes=first.attributes)


def can_merge(ops: Sequence[Operation], width: int) -> bool:
    """Return whether one op of `width` lanes can compute any of the lanes of `ops`."""
    first, cost = ops[0], get_op_cost(ops[0])
    if cost.is_library_call and any(get_lane_count(op.results[0].type) != width for op in ops):
        return False  # A device library's functions for two widths may round differently.

    def get_signature(op: Operation) -> object:
        operands = [
            get_element_type(o.type) if match_vector(o.type) is not None else o for o in op.operands
        ]
        return op.name, _get_properties_without_flags(op), op.attributes, operands

    return all(get_signature(op) == get_signature(first) for op in ops[1:])


def estimate_elementwise_cost(table: CostTable, op: Operation, width: int) -> float:
    bit_width = max(
        get_lane_bit_width(get_element_type(type)) for type in (*op.operand_types, *op.result_types)
    )
    register_cost = 1 if get_op_cost(op).is_cheap else _SLOW_OP_COST
    return OP_COST + table.count_registers(bit_width * width) * register_cost
