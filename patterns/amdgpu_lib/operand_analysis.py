"""Finds what is known of the operands of a power: sign, integrality and constant lanes."""

from math import copysign, inf

from xdsl.ir import Operation, OpResult, SSAValue

from vdialects.amdgpu_lib.functions import FUNCTIONS_BY_OP_NAME
from vdialects.upstream.types import get_lane_count

from ..attributes import Number
from ..engine.terms import PREDICATES
from ..llvm_builder.attributes import get_attribute_value
from ..values import find_defining_op, get_constant_integer, get_constant_lanes, get_splat_constant

_MAX_SIGN_ANALYSIS_DEPTH = 6

SIGNED_CONVERSIONS = ("arith.sitofp", "llvm.sitofp")
UNSIGNED_CONVERSIONS = ("arith.uitofp", "llvm.uitofp")
_ROUNDING_OPS = (
    *("ceil", "floor", "rint", "round", "trunc"),
    *(f"llvm.intr.{name}" for name in "ceil floor nearbyint rint round roundeven trunc".split()),
)
_NON_NEGATIVE_FUNCTIONS = ("fabs", "exp", "exp2", "exp10", "cosh", "hypot", "powr", "erfc")
_MULTIPLY_OPS = ("arith.mulf", "llvm.fmul")
_FMA_OPS = ("llvm.intr.fmuladd", "llvm.intr.fma", "fma", "mad")
_SIGN_PRESERVING_OPS = (
    *("arith.addf", "arith.divf", "arith.extf", "arith.truncf", "sqrt", "rsqrt", "cbrt"),
    *("llvm.fadd", "llvm.fdiv", "llvm.fpext", "llvm.fptrunc", "llvm.intr.sqrt"),
)
_UNDEFINED_OPS = ("llvm.mlir.poison", "llvm.mlir.undef", "ub.poison")


def get_known_lanes(value: SSAValue) -> tuple[Number, ...]:
    """Return the lanes of the constant `value`. Any other value has none."""
    return get_constant_lanes(value) or ()


def get_producer_name(value: SSAValue) -> str:
    """Return OpenCL's name for the function that computes `value`, else its op's name, else ""."""
    if not isinstance(value, OpResult):
        return ""
    name = value.op.name
    return FUNCTIONS_BY_OP_NAME[name].name if name in FUNCTIONS_BY_OP_NAME else name


def _has_clear_sign(value: SSAValue, depth: int) -> bool:
    if lanes := get_known_lanes(value):
        return all(copysign(1, lane) > 0 for lane in lanes)
    if not isinstance(value, OpResult) or depth == 0:
        return False
    name, operands = get_producer_name(value), list(value.op.operands)
    if name in (*_NON_NEGATIVE_FUNCTIONS, *UNSIGNED_CONVERSIONS, "llvm.intr.fabs"):
        return True
    if name in (*_MULTIPLY_OPS, *_FMA_OPS) and operands[0] is operands[1]:
        del operands[:2]
    is_sign_preserving = name in (*_MULTIPLY_OPS, *_FMA_OPS, *_SIGN_PRESERVING_OPS)
    return is_sign_preserving and all(_has_clear_sign(operand, depth - 1) for operand in operands)


def _is_positivity_test(op: Operation, value: SSAValue) -> bool:
    """Return whether `op` is `value > c` for a constant `c >= 0`. `value >= 0` would admit -0."""
    if op.name not in ("arith.cmpf", "llvm.fcmp") or op.operands[0] is not value:
        return False
    bound = get_splat_constant(op.operands[1])
    predicate = PREDICATES[op.name][int(get_attribute_value(op, "predicate"))]
    return predicate in ("ogt", "ugt") and bound is not None and bound >= 0


def _is_assumed_positive(value: SSAValue, user: Operation) -> bool:
    return any(
        use.operation.name == "llvm.intr.assume"
        and use.index == 0
        and use.operation.is_before_in_block(user)
        for comparison in value.uses
        if _is_positivity_test(comparison.operation, value)
        for use in comparison.operation.results[0].uses
    )


def is_non_negative(value: SSAValue, user: Operation) -> bool:
    """Return whether, at `user`, every lane of `value` is NaN or has a clear sign bit."""
    return _has_clear_sign(value, _MAX_SIGN_ANALYSIS_DEPTH) or _is_assumed_positive(value, user)


def is_positive_constant(value: SSAValue) -> bool:
    return bool(lanes := get_known_lanes(value)) and all(0 < lane < inf for lane in lanes)


def is_nonzero_constant(value: SSAValue) -> bool:
    """Return whether `value` is a constant whose lanes are all finite and not zero."""
    return bool(lanes := get_known_lanes(value)) and all(0 < abs(lane) < inf for lane in lanes)


def is_integer_constant(value: SSAValue) -> bool:
    return bool(lanes := get_known_lanes(value)) and all(lane % 1 == 0 for lane in lanes)


def is_converted_integer(value: SSAValue) -> bool:
    return get_producer_name(value) in (*SIGNED_CONVERSIONS, *UNSIGNED_CONVERSIONS)


def is_integral(value: SSAValue) -> bool:
    """Return whether the op that computes `value` gives only integers, infinities and NaN."""
    return is_converted_integer(value) or get_producer_name(value) in _ROUNDING_OPS


def find_defined_lanes(value: SSAValue) -> dict[int, Number] | None:
    """Return the lanes of `value` that are not poison or undef, by index, if all are constants.

    MLIR has no attribute for such a vector, and imports it as a chain of `llvm.insertelement`.
    """
    lane_count, lanes = get_lane_count(value.type), dict[int, Number | None]()
    while (insertion := find_defining_op(value, "llvm.insertelement")) is not None:
        value, element, position = insertion.operands
        index, number = get_constant_integer(position), get_splat_constant(element)
        if index is None or not 0 <= index < lane_count:
            return None
        if number is None and get_producer_name(element) not in _UNDEFINED_OPS:
            return None
        lanes.setdefault(index, number)
    if get_producer_name(value) not in _UNDEFINED_OPS:
        return None
    return {index: number for index, number in lanes.items() if number is not None}
