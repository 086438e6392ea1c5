"""Simplifies `pow`, `pown`, `powr` and `rootn` with a small constant exponent.

pow(x, 4)    ->  (x * x) * (x * x)
rootn(x, 3)  ->  cbrt(x)
"""

from math import inf, nan

from xdsl.dialects import arith, llvm
from xdsl.dialects.builtin import f16, f32, i1
from xdsl.ir import Operation, SSAValue

from vdialects.amdgpu_lib.functions import HALF, MATH, STANDARD
from vdialects.upstream.types import (
    get_element_type,
    get_lane_count,
    match_vector,
    replace_element_type,
)

from ..builder import OpBuilder
from ..engine import (
    Guard,
    Op,
    RuleSet,
    Term,
    const,
    element_is,
    get_fast_math_flags,
    has_flags,
    integer_in,
    rule,
    satisfies,
    variables,
)
from ..engine.flags import VALUE_ASSUMPTION_FLAGS
from ..llvm_builder.lanes import Lanes
from ..symbols import find_enclosing_function
from .device import has_flush_to_zero_mode
from .operand_analysis import find_defined_lanes
from .terms import (
    LIBRARY_FORMS,
    add,
    divide,
    get_sibling_op,
    is_f32_or_f64,
    match_calls,
    multiply,
    n,
    require_functions,
    root_op,
    x,
    y,
)

_MAX_RELAXED_EXPONENT = 32

_is_even = Guard("n is even", lambda captures: captures["n"] % 2 == 0, frozenset("n"))
# A chain for n has n - 1 roundings of up to 1 ULP each, and one on 1/x has 2n - 1. In f16, whose
# bound is 4 ULP, the limits come from testing every x.
_is_within_library_bound = integer_in(n, -3, 7) | (is_f32_or_f64 & integer_in(n, -8, 16))
_is_within_math_bound = integer_in(n, -2, 5)
_is_short = integer_in(n, -_MAX_RELAXED_EXPONENT, _MAX_RELAXED_EXPONENT)
_is_relaxed = has_flags("afn") & is_f32_or_f64 & _is_short
# powr is NaN below zero, and reads -0 as +0, which changes the sign of an odd power.
_is_powr_equal_to_pow = has_flags("nnan") & (
    _is_even
    | (integer_in(n, 1, _MAX_RELAXED_EXPONENT) & has_flags("nsz"))
    | (integer_in(n, -_MAX_RELAXED_EXPONENT, -1) & has_flags("ninf"))
)


def wrap_intermediate(value: SSAValue, root: Operation, build: OpBuilder) -> Lanes:
    """Wrap `value` to build intermediate ops, with the flags of `root` that assume no values."""
    return Lanes(value, build, get_fast_math_flags(root) - VALUE_ASSUMPTION_FLAGS)


def _build_power(base: Lanes, exponent: int) -> Lanes:
    if exponent == 1:
        return base
    left, right = _build_factors(base, exponent)
    return left * right


def _build_factors(base: Lanes, exponent: int) -> tuple[Lanes, Lanes]:
    """Return the two factors of the last product of `base ** exponent` by square-and-multiply."""
    if exponent % 2:
        return _build_power(base, exponent - 1), base
    half = _build_power(base, exponent // 2)
    return half, half


def _build_multiply_chain(
    x: SSAValue, n: float, root: Operation, build: OpBuilder
) -> Term | SSAValue | float:
    """Return `x ** n` as multiplications of `x`, or of `1 / x` if `n` is negative."""
    if abs(n) < 2:
        return divide(1.0, x) if n < 0 else x if n else 1.0
    base = wrap_intermediate(x, root, build)
    left, right = _build_factors(base if n > 0 else 1.0 / base, abs(int(n)))
    return multiply(left.value, right.value)


def can_flush_subnormals(root: Operation) -> bool:
    function = find_enclosing_function(root)
    in_f32 = get_element_type(root.results[0].type) == f32
    return function is not None and has_flush_to_zero_mode(function, in_f32=in_f32)


_can_divide_by_chain = (
    has_flags("afn")
    & is_f32_or_f64
    & integer_in(n, -12, -2)
    & satisfies("the function of {} flushes subnormals", can_flush_subnormals, root_op)
)


@rule(*match_calls("pow pown", x, const(n)), when=_can_divide_by_chain)
def divide_by_chain(x: SSAValue, n: float, root: Operation, build: OpBuilder):
    """The chain overflows only where the result is subnormal, and may be flushed."""
    return divide(1.0, _build_power(wrap_intermediate(x, root, build), -int(n)).value)


@rule(*match_calls("powr", x, const(n)), when=_can_divide_by_chain & has_flags("nnan", "ninf"))
def divide_by_powr_chain(x: SSAValue, n: float, root: Operation, build: OpBuilder):
    """As for `pow`. The flags exclude a base that is negative or -0."""
    return divide(1.0, _build_power(wrap_intermediate(x, root, build), -int(n)).value)


@rule(*match_calls("pow pown", x, const(n), forms=LIBRARY_FORMS), when=_is_within_library_bound)
def multiply_out_pow(x: SSAValue, n: float, root: Operation, build: OpBuilder):
    """No step overflows or underflows unless the result does. The power 0 is 1, even of NaN."""
    return _build_multiply_chain(x, n, root, build)


@rule(*match_calls("pow pown", x, const(n), forms=(MATH,)), when=_is_within_math_bound)
def multiply_out_math_pow(x: SSAValue, n: float, root: Operation, build: OpBuilder):
    """As for the library's `pow`, with chains that are short enough for 4 ULP."""
    return _build_multiply_chain(x, n, root, build)


@rule(
    *match_calls("powr", x, const(n)),
    when=(_is_within_library_bound | _is_relaxed) & _is_powr_equal_to_pow,
)
def multiply_out_powr(x: SSAValue, n: float, root: Operation, build: OpBuilder):
    """The flags exclude every base at which `powr` and `pow` differ."""
    return _build_multiply_chain(x, n, root, build)


@rule(*match_calls("pow pown", x, const(n)), when=_is_relaxed)
def multiply_out_relaxed_pow(x: SSAValue, n: float, root: Operation, build: OpBuilder):
    """`afn` allows the error of a longer chain, which is at most 63 ULP."""
    return _build_multiply_chain(x, n, root, build)


@rule(*match_calls("pow pown", x, const(n)), when=element_is(x, f16) & _is_short)
def multiply_out_f16_pow(x: SSAValue, n: float, root: Operation, build: OpBuilder):
    """In f32, the whole chain errs by less than a hundredth of an f16 ULP."""
    if n == 0:
        return 1.0
    base = wrap_intermediate(x, root, build).convert_to(f32)
    return _build_power(base if n > 0 else 1.0 / base, abs(int(n))).convert_to(f16).value


# `native_powr` is three instructions, and leaves its range unspecified.
_EXACT_POWR_FORMS = (STANDARD, HALF)


@rule(*match_calls("powr", x, const(n), forms=_EXACT_POWR_FORMS), when=integer_in(n, 0, 0))
def zeroth_powr(x: SSAValue, root: Operation, build: OpBuilder):
    """The power 0 is 1 for a positive finite base, and NaN for any other."""
    base = wrap_intermediate(x, root, build)
    is_valid = base.compare_with("ogt", 0.0) & base.compare_with("olt", inf)
    return base.convert_operand(nan).replace_where(is_valid, 1.0).value


@rule(
    *match_calls("powr", x, const(n), forms=_EXACT_POWR_FORMS),
    when=(_is_within_library_bound | _is_relaxed) & ~integer_in(n, 0, 0),
)
def multiply_out_guarded_powr(x: SSAValue, n: float, root: Operation, build: OpBuilder):
    """The absolute value turns -0 into +0, and a select turns a negative base into NaN."""
    signed_base = wrap_intermediate(x, root, build)
    base = abs(signed_base)
    if "nnan" not in get_fast_math_flags(root):
        base = base.replace_where(signed_base.compare_with("olt", 0.0), nan)
    return _build_multiply_chain(base.value, n, root, build)


def _has_only_constant_lanes(y: SSAValue) -> bool:
    return find_defined_lanes(y) is not None


_UNDEFINED_EXPONENTS = (
    Op(llvm.PoisonOp)(),
    Op(llvm.UndefOp)(),
    Op(llvm.InsertElementOp)(*variables("vector element position")),
)


@rule(
    *(
        call
        for exponent in _UNDEFINED_EXPONENTS
        for call in match_calls("pow pown powr rootn", x, exponent.named(y))
    ),
    when=satisfies("each lane of {} is constant or undefined", _has_only_constant_lanes, y),
)
def fill_undefined_exponent(x: SSAValue, y: SSAValue, root: Operation, build: OpBuilder):
    """An undefined lane may hold any value, so it repeats a defined one, or else is 1."""
    defined = find_defined_lanes(y) or {}
    filler = next(iter(defined.values()), 1)
    lanes = [defined.get(index, filler) for index in range(get_lane_count(y.type))]
    base = Lanes(x, build, get_fast_math_flags(root))
    exponent = build.constant(lanes if match_vector(y.type) else filler, y.type)
    return base.apply_op(type(root), base.with_value(exponent)).value


@rule(*match_calls("rootn", x, 1))
def first_root(x: SSAValue):
    """An odd root preserves the sign, including that of a zero."""
    return x


@rule(*match_calls("rootn", x, -1))
def inverse_first_root(x: SSAValue):
    """An odd root preserves the sign, so both forms give -inf for -0."""
    return divide(1.0, x)


@require_functions("cbrt")
@rule(*match_calls("rootn", x, 3))
def cube_root(x: SSAValue, root: Operation):
    """`cbrt` is the same function, with a tighter ULP bound."""
    return get_sibling_op(root, "cbrt")(x)


@require_functions("sqrt")
@rule(*match_calls("pow", x, 0.5), when=has_flags("ninf", "nsz"))
def pow_to_sqrt(x: SSAValue, root: Operation):
    """They differ at -inf, where `pow` is +inf, and at -0, where it is +0."""
    return get_sibling_op(root, "sqrt")(x)


@require_functions("sqrt")
@rule(*match_calls("powr", x, 0.5), *match_calls("rootn", x, 2), when=has_flags("nsz"))
def root_to_sqrt(x: SSAValue, root: Operation):
    """They differ only at -0, where `powr` and `rootn` are +0."""
    return get_sibling_op(root, "sqrt")(x)


@require_functions("rsqrt")
@rule(*match_calls("pow powr", x, -0.5), *match_calls("rootn", x, -2), when=has_flags("ninf"))
def root_to_rsqrt(x: SSAValue, root: Operation):
    """They differ only where the operand or the result is infinite."""
    return get_sibling_op(root, "rsqrt")(x)


@require_functions("sqrt")
@rule(*match_calls("powr", x, 0.5), *match_calls("rootn", x, 2))
def root_to_sqrt_of_sum(x: SSAValue, root: Operation):
    """Adding +0 turns -0 into +0 and changes nothing else."""
    return get_sibling_op(root, "sqrt")(add(x, 0.0))


@require_functions("rsqrt")
@rule(*match_calls("powr", x, -0.5), *match_calls("rootn", x, -2))
def root_to_rsqrt_of_sum(x: SSAValue, root: Operation, build: OpBuilder):
    """Adding +0 turns -0 into +0. With `nsz` on the root, LLVM would drop the sum."""
    return (
        (wrap_intermediate(x, root, build) + 0.0).apply_op(get_sibling_op(root, "rsqrt").op).value
    )


def _select_at_minus_infinity(x: SSAValue, special_value: float, default: Term) -> Term:
    equal = arith.CMPF_COMPARISON_OPERATIONS.index("oeq")
    is_minus_infinity = Op(arith.CmpfOp)(
        x, -inf, predicate=equal, type=replace_element_type(x.type, i1)
    )
    return Op(arith.SelectOp)(is_minus_infinity, const(special_value, x.type), default)


@require_functions("sqrt")
@rule(*match_calls("pow", x, 0.5))
def pow_to_guarded_sqrt(x: SSAValue, root: Operation):
    """Adding +0 corrects the result for -0, and the select corrects it for -inf."""
    return _select_at_minus_infinity(x, inf, get_sibling_op(root, "sqrt")(add(x, 0.0)))


@require_functions("rsqrt")
@rule(*match_calls("pow", x, -0.5))
def pow_to_guarded_rsqrt(x: SSAValue, root: Operation):
    """Adding +0 corrects the result for -0, and the select corrects it for -inf."""
    return _select_at_minus_infinity(x, 0.0, get_sibling_op(root, "rsqrt")(add(x, 0.0)))


RULES = RuleSet.of_module(globals())
