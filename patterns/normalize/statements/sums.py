"""Narrows the terms of integer sums, so that `polly.partial_sum` can add them.

s += (ext(a) - 3) * (ext(b) - 5)   =>   s += ext(ext16(a) - 3) * ext(ext16(b) - 5)
"""

from xdsl.dialects import arith, math
from xdsl.dialects.builtin import IntegerType, i8, i16, i32
from xdsl.ir import Operation, SSAValue

from vdialects import polly
from vdialects.upstream.types import get_element_bit_width, get_element_type, replace_element_type

from ...analysis.ranges import fits_signed, fits_unsigned
from ...analysis.slices import collect_backward_slice
from ...analysis.sum_terms import match_sum, strip_extensions
from ...engine import (
    Guard,
    Op,
    RuleSet,
    Term,
    bit_width,
    get_analysis,
    is_profitable,
    rule,
    satisfies,
    variables,
)
from ...values import find_defining_op, get_constant_integer
from .demanded_bits import DemandedBits

x, y, z, predicate, root = variables("x y z predicate root")
select, cmpi, absi = Op(arith.SelectOp), Op(arith.CmpiOp, "predicate"), Op(math.AbsIOp)
addi, subi, muli = Op(arith.AddiOp, commutative=True), Op(arith.SubiOp), Op(arith.MuliOp)
extsi, extui, trunci = Op(arith.ExtSIOp), Op(arith.ExtUIOp), Op(arith.TruncIOp)
_MAX_TERM_DEPTH = 16

_SLT, _SLE, _SGT, _SGE = map(arith.CMPI_COMPARISON_OPERATIONS.index, ("slt", "sle", "sgt", "sge"))
is_less = (predicate >= _SLT) & (predicate <= _SLE)
is_greater = (predicate >= _SGT) & (predicate <= _SGE)
is_exact_difference = fits_signed(x, bit_width(x) - 1) & fits_signed(y, bit_width(x) - 1)


@rule(select(cmpi(x, 0, predicate), subi(0, x), x), when=is_less)
def raise_negation_if_negative(x: SSAValue):
    """`x < 0 ? -x : x` is the absolute value, which also keeps the least integer."""
    return absi(x)


@rule(select(cmpi(x, 0, predicate), x, subi(0, x)), when=is_greater)
def raise_negation_unless_positive(x: SSAValue):
    """`x > 0 ? x : -x` is the absolute value, which also keeps the least integer."""
    return absi(x)


@rule(
    select(cmpi(x, y, predicate), subi(x, y), subi(y, x)),
    when=(bit_width(x) > 1) & is_greater & is_exact_difference,
)
def raise_difference_from_greater(x: SSAValue, y: SSAValue):
    """`x > y ? x - y : y - x` is their distance, as neither difference wraps."""
    return absi(subi(x, y))


@rule(
    select(cmpi(x, y, predicate), subi(y, x), subi(x, y)),
    when=(bit_width(x) > 1) & is_less & is_exact_difference,
)
def raise_difference_from_less(x: SSAValue, y: SSAValue):
    """`x < y ? y - x : x - y` is their distance, as neither difference wraps."""
    return absi(subi(x, y))


def _is_summed(op: Operation) -> bool:
    """Return whether the result of `op` is only added to an element, perhaps with other terms."""
    operands = list(op.operands)
    for _ in range(_MAX_TERM_DEPTH):
        user = op.results[0].get_user_of_unique_use()
        if isinstance(user, polly.StoreOp):
            loads = (x.owner for x in operands if isinstance(x.owner, polly.LoadOp))
            return any((x.array, x.subscripts) == (user.array, user.subscripts) for x in loads)
        if not isinstance(user, arith.AddiOp | arith.SubiOp | arith.ExtSIOp):
            break
        op, operands = user, list(user.operands)
    return False


def _is_narrowable(value: SSAValue, width: int) -> bool:
    """Return whether `value` and all that it is computed from fit lanes of `width` bits."""
    source = strip_extensions(value).source
    inputs = collect_backward_slice([source], lambda op: op.dialect_name() in ("arith", "math"))
    loaded = (leaf for leaf in inputs.leaves if isinstance(leaf.owner, polly.LoadOp))
    return all(get_element_bit_width(leaf.type) <= width for leaf in loaded) and (
        get_element_bit_width(source.type) <= width
        or get_analysis(DemandedBits).is_narrowable(source, width, width)
    )


def _has_wide_factor(product: Operation) -> bool:
    return (
        _is_summed(product)
        and all(_is_narrowable(factor, 16) for factor in product.operands)
        and any(
            not strip_extensions(factor).is_narrow and get_constant_integer(factor) is None
            for factor in product.operands
        )
    )


def _is_wide_term(term: SSAValue, width: int, step: Operation) -> bool:
    """Leave out a product of two variables, whose factors are narrowed instead."""
    if get_constant_integer(term) is not None or not _is_summed(step) or match_sum(term):
        return False
    product = find_defining_op(strip_extensions(term).source, "arith.muli")
    is_product = product and all(get_constant_integer(x) is None for x in product.operands)
    return not is_product and _is_narrowable(term, width)


def _has_wide_integers(value: SSAValue) -> bool:
    element = get_element_type(value.type)
    return isinstance(element, IntegerType) and element.bitwidth > 16


def _is_i32(value: SSAValue) -> bool:
    return value.type == i32


def _narrow_and_extend(value: SSAValue, element: IntegerType, extension: Op) -> Term:
    return extension(trunci(value, type=replace_element_type(value.type, element)), type=value.type)


is_wide = satisfies("{} has integers of over 16 bits", _has_wide_integers, y)


def _can_narrow_term(width: int) -> Guard:
    text = "{} is narrowable to {} bits, and {} is summed"
    return is_wide & is_profitable(text, _is_wide_term, y, width, root)


@rule(
    muli(x, y),
    when=satisfies("{} is an i32", _is_i32, y)
    & is_profitable("{} is summed, and has narrowable factors", _has_wide_factor, root)
    & fits_signed(x, 16)
    & fits_signed(y, 16),
)
def narrow_summed_factors(x: SSAValue, y: SSAValue):
    """Truncation and sign extension preserve values that fit."""
    return muli(_narrow_and_extend(x, i16, extsi), _narrow_and_extend(y, i16, extsi))


@rule(addi(x, y), when=_can_narrow_term(8) & fits_unsigned(y, 8), benefit=1)
def narrow_summed_byte(x: SSAValue, y: SSAValue):
    """Truncation and zero extension preserve a value that fits."""
    return addi(x, _narrow_and_extend(y, i8, extui))


@rule(addi(x, y), when=_can_narrow_term(16) & fits_signed(y, 16))
def narrow_summed_value(x: SSAValue, y: SSAValue):
    """Truncation and sign extension preserve a value that fits."""
    return addi(x, _narrow_and_extend(y, i16, extsi))


RULES = RuleSet.of_module(globals())
