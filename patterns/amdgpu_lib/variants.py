"""Rewrites `pow` to `powr` or `pown`, which a device library computes in fewer instructions.

pow(fabs(x), 2.5)  ->  powr(fabs(x), 2.5)
pow(x, sitofp(n))  ->  pown(x, n)
"""

from xdsl.dialects import arith
from xdsl.dialects.builtin import f16, f32, i32
from xdsl.ir import Operation, OpResult, SSAValue

from vdialects.amdgpu_lib.functions import STANDARD
from vdialects.upstream.types import (
    get_element_bit_width,
    get_fraction_bit_width,
    replace_element_type,
)

from ..builder import OpBuilder
from ..engine import RuleSet, element_is, get_fast_math_flags, rule, satisfies
from ..llvm_builder.lanes import Lanes
from ..values import get_splat_constant
from .operand_analysis import (
    SIGNED_CONVERSIONS,
    get_known_lanes,
    is_converted_integer,
    is_integer_constant,
    is_integral,
    is_non_negative,
    is_nonzero_constant,
    is_positive_constant,
)
from .powers import wrap_intermediate
from .terms import get_sibling_op, match_calls, require_functions, root_op, x, y

_MAX_F32_IN_I32 = 2.0**31 - 128
_POW = tuple(match_calls("pow", x, y, forms=(STANDARD,)))


def _can_use_powr(x: SSAValue, y: SSAValue, root: Operation) -> bool:
    """Return whether `pow(x, y)` and `powr(x, y)` are known to be equal."""
    if is_positive_constant(x) and 1 not in get_known_lanes(x):
        return True
    return is_nonzero_constant(y) and is_non_negative(x, root)


@require_functions("powr")
@rule(*_POW, when=satisfies("pow and powr agree at ({}, {})", _can_use_powr, x, y, root_op))
def pow_to_powr(x: SSAValue, y: SSAValue, root: Operation):
    """On bases of +0 or more, they differ only at the exponent 0 and at the base 1."""
    return get_sibling_op(root, "powr")(x, y)


def _build_pown(base: SSAValue, exponent: SSAValue, root: Operation, build: OpBuilder) -> SSAValue:
    """Build `pown` with all the flags of `root`, whose base and result it has."""
    lanes = Lanes(base, build, get_fast_math_flags(root))
    return lanes.apply_op(get_sibling_op(root, "pown").op, lanes.with_value(exponent)).value


@require_functions("pown")
@rule(*_POW)
def pow_to_pown(x: SSAValue, y: SSAValue, root: Operation, build: OpBuilder):
    """They are the same function where the exponent is an integer that fits an i32."""
    exponent = _convert_to_i32(y, build)
    return None if exponent is None else _build_pown(x, exponent, root, build)


def _convert_to_i32(value: SSAValue, build: OpBuilder) -> SSAValue | None:
    """Return an i32 that equals the float `value`, if one is known."""
    if is_integer_constant(value):
        lanes = [int(lane) for lane in get_known_lanes(value)]
        if not all(-(2**31) <= lane < 2**31 for lane in lanes):
            return None
        is_splat = get_splat_constant(value) is not None
        return build.constant(
            lanes[0] if is_splat else lanes, replace_element_type(value.type, i32)
        )
    if not isinstance(value, OpResult) or not is_converted_integer(value):
        return None
    source, is_signed = Lanes(value.op.operands[0], build), value.op.name in SIGNED_CONVERSIONS
    exact_bit_count = min(get_fraction_bit_width(value.type) + 1, 31)
    if get_element_bit_width(source.type) - is_signed > exact_bit_count:
        return None
    return (
        source.convert_to(i32) if is_signed else source.apply_op(arith.ExtUIOp, element=i32)
    ).value


def _may_be_below_i32(value: SSAValue) -> bool:
    """Return whether the integral float `value` may be less than the minimum i32."""
    if not isinstance(value, OpResult) or not is_converted_integer(value):
        return True
    is_wide = get_element_bit_width(value.op.operands[0].type) > 32
    may_overflow = get_element_bit_width(value.type) < 32
    return value.op.name in SIGNED_CONVERSIONS and (is_wide or may_overflow)


@require_functions("pown")
@rule(*_POW, when=element_is(x, f16, f32) & satisfies("{} is integral", is_integral, y))
def pow_to_clamped_pown(x: SSAValue, y: SSAValue, root: Operation, build: OpBuilder):
    """Exponents beyond i32 are even, like the limits, whose powers already overflow or underflow.

    That is not so in f64, where (1 + 2^-52) to the power 2^31 is near 1.
    """
    base, exponent = Lanes(x, build), Lanes(y, build)
    if not is_converted_integer(y) and "nnan" not in get_fast_math_flags(root):
        # The clamp loses a NaN exponent, so it moves to the base. 1 to the power NaN is 1.
        is_nan = exponent.compare_with("uno", exponent) & base.compare_with("une", 1.0)
        base = base.replace_where(is_nan, exponent)
    exponent = exponent.convert_to(f32).apply_op(arith.MinnumfOp, _MAX_F32_IN_I32)
    if _may_be_below_i32(y):
        exponent = exponent.apply_op(arith.MaxnumfOp, -_MAX_F32_IN_I32)
    return _build_pown(base.value, exponent.convert_to(i32).value, root, build)


@require_functions("powr")
@rule(*_POW, when=satisfies("{} is not negative", is_non_negative, x, root_op))
def pow_to_guarded_powr(x: SSAValue, y: SSAValue, root: Operation, build: OpBuilder):
    """A select gives 1 for the exponent 0 and for the base 1, where `powr` may be NaN."""
    base, exponent = wrap_intermediate(x, root, build), wrap_intermediate(y, root, build)
    power = base.apply_op(get_sibling_op(root, "powr").op, exponent)
    is_one = exponent.compare_with("oeq", 0.0) | base.compare_with("oeq", 1.0)
    return power.replace_where(is_one, 1.0).value


RULES = RuleSet.of_module(globals())
