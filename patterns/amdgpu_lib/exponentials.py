"""Rewrites general powers to `exp2` and `log2`, as OpenCL's relaxed math allows.

powr(x, y)  ->  exp2(log2(x) * y)
"""

import sys
from math import log2

from xdsl.dialects import arith, math
from xdsl.dialects.builtin import f16, f32, f64
from xdsl.ir import Attribute, Operation, SSAValue

from vdialects.upstream.types import get_element_bit_width, get_element_type, match_vector

from ..attributes import Number
from ..builder import OpBuilder
from ..engine import RuleSet, element_is, has_flags, rule, satisfies
from ..llvm_builder.lanes import Lanes
from .operand_analysis import (
    get_known_lanes,
    is_integer_constant,
    is_integral,
    is_non_negative,
    is_nonzero_constant,
    is_positive_constant,
)
from .powers import wrap_intermediate
from .terms import get_sibling_op, match_calls, require_functions, root_op, x, y

_MAX_FINITE: dict[Attribute, float] = {f32: (2 - 2.0**-23) * 2.0**127, f64: sys.float_info.max}

_is_relaxed = has_flags("afn", "nnan", "ninf") & element_is(x, f16, f32, f64)
_has_positive_base = satisfies("{} is a positive finite constant", is_positive_constant, x)
_has_integer_exponent = satisfies("{} is a constant integer", is_integer_constant, y)


def _widen_operand(value: SSAValue, root: Operation, build: OpBuilder) -> Lanes:
    """Wrap `value` in the type to compute in. In f16, `y * log2(x)` would lose half the bits."""
    lanes = wrap_intermediate(value, root, build)
    return lanes.convert_to(f32) if lanes.element_type == f16 else lanes


def _narrow_result(result: Lanes, root: Operation) -> SSAValue:
    return result.convert_to(get_element_type(root.results[0].type)).value


def _apply_function(name: str, operand: Lanes, root: Operation) -> Lanes:
    return operand.apply_op(get_sibling_op(root, name).op)


def _build_constant(lanes: list[Number], template: Lanes) -> Lanes:
    return template.convert_operand(lanes if match_vector(template.type) else lanes[0])


def _build_magnitude_power(
    base: Lanes, exponent: Lanes, root: Operation, *, may_be_zero: bool, is_integer: bool = True
) -> Lanes:
    """Build `exp2(log2(|base|) * exponent)`. 0 to the power 0 is 1, but 0 times -inf is NaN."""
    logarithm = _apply_function("log2", abs(base), root)
    if may_be_zero and is_integer:
        logarithm = logarithm.apply_op(arith.MaxnumfOp, -_MAX_FINITE[base.element_type])
    elif may_be_zero:  # The finite logarithm would give a tiny power of 0 a result near 1.
        logarithm = logarithm.replace_where(exponent.compare_with("oeq", 0.0), 0.0)
    return _apply_function("exp2", logarithm * exponent, root)


def _set_sign_bit(magnitude: Lanes, sign: Lanes) -> Lanes:
    return (magnitude.bitcast_to_int() | sign).apply_op(
        arith.BitcastOp, element=magnitude.element_type
    )


@require_functions("exp2")
@rule(*match_calls("pow powr", x, y), when=_is_relaxed & _has_positive_base)
def constant_base_to_exp2(x: SSAValue, y: SSAValue, root: Operation, build: OpBuilder):
    """Relaxed math allows `exp2(y * log2(x))`. Base 0 is excluded: its power 0 would be NaN."""
    exponent = _widen_operand(y, root, build)
    logarithm = _build_constant([log2(lane) for lane in get_known_lanes(x)], exponent)
    return _narrow_result(_apply_function("exp2", exponent * logarithm, root), root)


@require_functions("exp2", "log2")
@rule(*match_calls("powr", x, y), when=_is_relaxed)
def powr_to_exp2(x: SSAValue, y: SSAValue, root: Operation, build: OpBuilder):
    """Relaxed math allows `exp2(y * log2(x))`. `log2(0)` is infinite, so `log2` drops `ninf`."""
    logarithm = _apply_function("log2", _widen_operand(x, root, build), root)
    product = logarithm * _widen_operand(y, root, build)
    return _narrow_result(_apply_function("exp2", product, root), root)


@require_functions("exp2", "log2")
@rule(*match_calls("pow pown", x, y), when=_is_relaxed & _has_integer_exponent)
def whole_power_to_exp2(x: SSAValue, y: SSAValue, root: Operation, build: OpBuilder):
    """The result is the power of |x|, with the sign of `x` in the lanes whose exponent is odd."""
    base, exponents = _widen_operand(x, root, build), get_known_lanes(y)
    power = _build_magnitude_power(
        base, _build_constant([*map(float, exponents)], base), root, may_be_zero=0 in exponents
    )
    if any(exponent % 2 for exponent in exponents):
        bits, sign_bit = base.bitcast_to_int(), -1 << get_element_bit_width(base.type) - 1
        mask = _build_constant([sign_bit * int(e % 2) for e in exponents], bits)
        power = _set_sign_bit(power, bits & mask)
    return _narrow_result(power, root)


@require_functions("exp2", "log2")
@rule(*match_calls("pown", x, y), when=_is_relaxed)
def pown_to_exp2(x: SSAValue, y: SSAValue, root: Operation, build: OpBuilder):
    """The result is the power of |x|, with the sign of `x` if the exponent's low bit is set."""
    base, exponent = _widen_operand(x, root, build), wrap_intermediate(y, root, build)
    magnitude = _build_magnitude_power(
        base, exponent.convert_to(base.element_type), root, may_be_zero=True
    )
    bits = base.bitcast_to_int()
    mask = exponent.convert_to(bits.element_type).apply_op(
        arith.ShLIOp, get_element_bit_width(base.type) - 1
    )
    return _narrow_result(_set_sign_bit(magnitude, bits & mask), root)


def _build_power_of_float(base: Lanes, y: SSAValue, exponent: Lanes, root: Operation) -> Lanes:
    """Build the power of |base| for the exponent `y`, which is `exponent` in the type of `base`."""
    return _build_magnitude_power(
        base, exponent, root, may_be_zero=not is_nonzero_constant(y), is_integer=is_integral(y)
    )


@require_functions("exp2", "log2")
@rule(
    *match_calls("pow", x, y),
    when=_is_relaxed & satisfies("{} is not negative", is_non_negative, x, root_op),
)
def unsigned_pow_to_exp2(x: SSAValue, y: SSAValue, root: Operation, build: OpBuilder):
    """As for `powr`, but `pow(0, 0)` stays 1."""
    base, exponent = _widen_operand(x, root, build), _widen_operand(y, root, build)
    return _narrow_result(_build_power_of_float(base, y, exponent, root), root)


# In f64, `exp2` and `log2` are two library calls, and OpenCL does not relax the bound of `pow`.
@require_functions("exp2", "log2")
@rule(
    *match_calls("pow", x, y),
    when=_is_relaxed & (~element_is(x, f64) | satisfies("{} is integral", is_integral, y)),
)
def pow_to_exp2(x: SSAValue, y: SSAValue, root: Operation, build: OpBuilder):
    """With `nnan`, a negative base has an integer exponent, and keeps its sign if that is odd."""
    base, exponent = _widen_operand(x, root, build), _widen_operand(y, root, build)
    magnitude = _build_power_of_float(base, y, exponent, root)
    half = Lanes(exponent.value, build) * 0.5
    truncated = half.apply_op(math.TruncOp)
    if is_integral(y):
        is_odd = half.compare_with("one", truncated)
    else:  # -0 is a valid base for any exponent.
        is_odd = abs(half - truncated).compare_with("oeq", 0.5)
    return _narrow_result(magnitude.replace_where(is_odd, magnitude.copy_sign_from(base)), root)


RULES = RuleSet.of_module(globals())
