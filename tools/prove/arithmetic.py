"""Defines the semantics of the exactly specified elementwise ops, on one lane.

Undefined behaviour, such as a division by zero, counts as poison.
"""

from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from typing import Any, NamedTuple, cast

from xdsl.dialects import arith
from xdsl.ir import Operation

from ...patterns.attributes import read_attribute
from .domain import Domain, Format, Rounding, UnsupportedSemanticsError

operator: Any = import_module("operator")


@dataclass
class LaneContext:
    """The evaluation state of one lane of one op. `poison` accumulates the undefined cases."""

    domain: Domain
    op: Operation
    source: Format
    target: Format
    poison: Any

    def add_poison_condition(self, condition: Any) -> None:
        self.poison = self.poison | condition

    def widen_integers(self, is_signed: bool, *values: Any) -> list[Any]:
        return [self.domain.widen_integer(value, self.source, is_signed) for value in values]

    def narrow_result(self, value: Any) -> Any:
        return self.domain.narrow_value(value, self.target)

    def convert_condition(self, condition: Any) -> Any:
        one, zero = (self.domain.make_constant(bit, self.target) for bit in (1, 0))
        return self.domain.select_value(condition, one, zero)

    def assume_no_wrap(self, exact: Any, is_signed: bool) -> None:
        self.add_poison_condition(
            self.domain.widen_integer(self.narrow_result(exact), self.target, is_signed) != exact
        )

    def get_predicate_name(self, names: list[str]) -> str:
        return names[int(read_attribute(self.op.properties["predicate"]))]


Semantics = Callable[..., Any]
_COMPARISONS = {name: getattr(operator, name) for name in ("lt", "le", "gt", "ge", "eq", "ne")}


def _list_no_wrap_flags(op: Operation) -> list[bool]:
    """Return True for an `nsw` flag of `op`, and False for an `nuw` flag."""
    flags = op.properties.get("overflowFlags")
    if isinstance(bits := read_attribute(flags), int):
        return [is_signed for is_signed, bit in ((True, 1), (False, 2)) if bits & bit]
    return [flag.value == "nsw" for flag in getattr(flags, "data", ())]


def _define_integer_op(compute: Semantics, is_signed: bool = False) -> Semantics:
    def evaluate_lane(context: LaneContext, *values: Any) -> Any:
        for is_nsw in _list_no_wrap_flags(context.op):
            context.assume_no_wrap(
                compute(context, *context.widen_integers(is_nsw, *values)), is_nsw
            )
        return context.narrow_result(compute(context, *context.widen_integers(is_signed, *values)))

    return evaluate_lane


def _ignore_context(function: Semantics) -> Semantics:
    def compute_result(context: LaneContext, *values: Any) -> Any:
        return function(*values)

    return compute_result


def _define_shift(function: Semantics) -> Semantics:
    def compute_shift(context: LaneContext, value: Any, amount: Any) -> Any:
        is_out_of_range = (amount < 0) | (amount >= context.source.bit_width)
        context.add_poison_condition(is_out_of_range)
        return function(
            value, context.domain.select_value(is_out_of_range, amount - amount, amount)
        )

    return compute_shift


def _define_division(kind: str, is_signed: bool) -> Semantics:
    def compute_division(context: LaneContext, dividend: Any, divisor: Any) -> Any:
        quotient = context.domain.divide_integers(dividend, divisor)
        remainder = dividend - quotient * divisor
        context.add_poison_condition(divisor == 0)
        context.assume_no_wrap(quotient, is_signed)
        if kind in ("div", "rem"):
            return quotient if kind == "div" else remainder
        is_negative = (remainder < 0) != (divisor < 0)
        needs_adjustment = (remainder != 0) & (is_negative if kind == "floordiv" else ~is_negative)
        return context.domain.select_value(
            needs_adjustment, quotient + (-1 if kind == "floordiv" else 1), quotient
        )

    return _define_integer_op(compute_division, is_signed)


def _compute_magnitude(context: LaneContext, value: Any) -> Any:
    return context.domain.select_value(value < 0, -value, value)


def _define_integer_extremum(comparison: Semantics, is_signed: bool) -> Semantics:
    def evaluate_lane(context: LaneContext, left: Any, right: Any) -> Any:
        return context.domain.select_value(
            comparison(*context.widen_integers(is_signed, left, right)), left, right
        )

    return evaluate_lane


def _compare_integers(context: LaneContext, left: Any, right: Any) -> Any:
    name = context.get_predicate_name(arith.CMPI_COMPARISON_OPERATIONS)
    return context.convert_condition(
        _COMPARISONS[name[-2:]](*context.widen_integers(name[0] == "s", left, right))
    )


def _define_resize(is_signed: bool) -> Semantics:
    def evaluate_lane(context: LaneContext, value: Any) -> Any:
        return context.narrow_result(*context.widen_integers(is_signed, value))

    return evaluate_lane


def _define_float_op(function: Semantics) -> Semantics:
    def evaluate_lane(context: LaneContext, *values: Any) -> Any:
        return context.narrow_result(function(*values))

    return evaluate_lane


def _compare_floats(context: LaneContext, left: Any, right: Any) -> Any:
    name, domain = context.get_predicate_name(arith.CMPF_COMPARISON_OPERATIONS), context.domain
    unordered = domain.is_nan(left) | domain.is_nan(right)
    special_results = {
        "false": domain.false,
        "true": ~domain.false,
        "ord": ~unordered,
        "uno": unordered,
    }
    if name in special_results:
        return context.convert_condition(special_results[name])
    equalities = {"eq": (left <= right) & (left >= right), "ne": (left < right) | (left > right)}
    ordered = (
        equalities[name[1:]] if name[1:] in equalities else _COMPARISONS[name[1:]](left, right)
    )
    return context.convert_condition(ordered | unordered if name[0] == "u" else ordered)


def _define_float_extremum(is_max: bool, propagates_nan: bool) -> Semantics:
    def evaluate_lane(context: LaneContext, left: Any, right: Any) -> Any:
        domain = context.domain
        is_less = (left < right) | (domain.is_negative(left) & ~domain.is_negative(right))
        extremum = domain.select_value(is_less, *((right, left) if is_max else (left, right)))
        for tested, other in ((left, right), (right, left)):
            extremum = domain.select_value(
                domain.is_nan(tested), tested if propagates_nan else other, extremum
            )
        return extremum

    return evaluate_lane


def _copy_sign(context: LaneContext, magnitude: Any, sign: Any) -> Any:
    domain = context.domain
    return domain.select_value(
        domain.is_negative(magnitude) == domain.is_negative(sign), magnitude, -magnitude
    )


def _evaluate_abs(context: LaneContext, value: Any) -> Any:
    return context.domain.select_value(context.domain.is_negative(value), -value, value)


def _define_rounding(rounding: str) -> Semantics:
    def evaluate_lane(context: LaneContext, value: Any) -> Any:
        return context.domain.round_to_integral(value, cast(Rounding, rounding))

    return evaluate_lane


def _evaluate_sqrt(context: LaneContext, value: Any) -> Any:
    return context.narrow_result(context.domain.compute_sqrt(value))


def _evaluate_fma(context: LaneContext, a: Any, b: Any, c: Any) -> Any:
    return context.domain.compute_fma(a, b, c, context.target)


def _define_float_conversion(is_signed: bool) -> Semantics:
    def evaluate_lane(context: LaneContext, value: Any) -> Any:
        (value,) = (value,) if context.source.is_float else context.widen_integers(is_signed, value)
        return context.domain.convert_value(value, context.source, context.target)

    return evaluate_lane


def _define_integer_conversion(is_signed: bool) -> Semantics:
    def evaluate_lane(context: LaneContext, value: Any) -> Any:
        domain, limit = context.domain, 2.0 ** (context.target.bit_width - is_signed)
        integer = domain.round_to_integral(value, "trunc")
        low, high = (
            domain.make_constant(n, context.source) for n in (-limit if is_signed else 0, limit)
        )
        context.add_poison_condition(
            ~((integer >= low) & (integer < high)) | domain.is_infinite(value)
        )
        return domain.convert_value(integer, context.source, context.target)

    return evaluate_lane


def _evaluate_bitcast(context: LaneContext, value: Any) -> Any:
    if context.source.is_float == context.target.is_float:
        if context.source != context.target:
            raise UnsupportedSemanticsError(f"{context.op.name} between these types")
        return value
    return context.domain.bitcast_value(value, context.source, context.target)


_INTEGER_SEMANTICS: dict[str, Semantics] = {
    "arith.addi llvm.add": _define_integer_op(_ignore_context(operator.add)),
    "arith.subi llvm.sub": _define_integer_op(_ignore_context(operator.sub)),
    "arith.muli llvm.mul": _define_integer_op(_ignore_context(operator.mul)),
    "arith.andi llvm.and": _define_integer_op(_ignore_context(operator.and_)),
    "arith.ori llvm.or": _define_integer_op(_ignore_context(operator.or_)),
    "arith.xori llvm.xor": _define_integer_op(_ignore_context(operator.xor)),
    "arith.shli llvm.shl": _define_integer_op(_define_shift(operator.lshift)),
    "arith.shrui llvm.lshr": _define_integer_op(_define_shift(operator.rshift)),
    "arith.shrsi llvm.ashr": _define_integer_op(_define_shift(operator.rshift), is_signed=True),
    "arith.divui llvm.udiv": _define_division("div", is_signed=False),
    "arith.divsi llvm.sdiv": _define_division("div", is_signed=True),
    "arith.remui llvm.urem": _define_division("rem", is_signed=False),
    "arith.remsi llvm.srem": _define_division("rem", is_signed=True),
    "arith.floordivsi": _define_division("floordiv", is_signed=True),
    "arith.ceildivsi": _define_division("ceildiv", is_signed=True),
    "arith.ceildivui": _define_division("ceildiv", is_signed=False),
    "math.absi": _define_integer_op(_compute_magnitude, is_signed=True),
    "arith.minui": _define_integer_extremum(operator.lt, is_signed=False),
    "arith.minsi": _define_integer_extremum(operator.lt, is_signed=True),
    "arith.maxui": _define_integer_extremum(operator.gt, is_signed=False),
    "arith.maxsi": _define_integer_extremum(operator.gt, is_signed=True),
}
_FLOAT_SEMANTICS: dict[str, Semantics] = {
    "arith.addf llvm.fadd": _define_float_op(operator.add),
    "arith.subf llvm.fsub": _define_float_op(operator.sub),
    "arith.mulf llvm.fmul": _define_float_op(operator.mul),
    "arith.divf llvm.fdiv": _define_float_op(operator.truediv),
    "arith.negf llvm.fneg": _define_float_op(operator.neg),
    "arith.minimumf": _define_float_extremum(is_max=False, propagates_nan=True),
    "arith.maximumf": _define_float_extremum(is_max=True, propagates_nan=True),
    "arith.minnumf": _define_float_extremum(is_max=False, propagates_nan=False),
    "arith.maxnumf": _define_float_extremum(is_max=True, propagates_nan=False),
    "math.absf llvm.intr.fabs": _evaluate_abs,
    "math.copysign llvm.intr.copysign": _copy_sign,
    "math.sqrt llvm.intr.sqrt": _evaluate_sqrt,
    "math.fma vector.fma llvm.intr.fma": _evaluate_fma,
    **{
        f"math.{way}": _define_rounding(way)
        for way in ("floor", "ceil", "trunc", "round", "roundeven")
    },
}
# A type constraint is the operand's kind, its width relative to the result, and the result's kind.
_CONVERSION_SEMANTICS: dict[str, tuple[str, Semantics]] = {
    "arith.cmpi llvm.icmp": ("i?1", _compare_integers),
    "arith.cmpf llvm.fcmp": ("f?1", _compare_floats),
    "arith.extui llvm.zext": ("i<i", _define_resize(is_signed=False)),
    "arith.extsi llvm.sext": ("i<i", _define_resize(is_signed=True)),
    "arith.trunci llvm.trunc": ("i>i", _define_resize(is_signed=False)),
    "arith.index_castui": ("i?i", _define_resize(is_signed=False)),
    "arith.index_cast": ("i?i", _define_resize(is_signed=True)),
    "arith.extf llvm.fpext": ("f<f", _define_float_conversion(is_signed=True)),
    "arith.truncf llvm.fptrunc": ("f>f", _define_float_conversion(is_signed=True)),
    "arith.sitofp llvm.sitofp": ("i?f", _define_float_conversion(is_signed=True)),
    "arith.uitofp llvm.uitofp": ("i?f", _define_float_conversion(is_signed=False)),
    "arith.fptosi llvm.fptosi": ("f?i", _define_integer_conversion(is_signed=True)),
    "arith.fptoui llvm.fptoui": ("f?i", _define_integer_conversion(is_signed=False)),
    "arith.bitcast llvm.bitcast": ("?=?", _evaluate_bitcast),
}


class Operator(NamedTuple):
    type_constraint: str
    semantics: Semantics

    def can_accept_formats(self, source: Format, target: Format) -> bool:
        def is_kind(kind: str, format: Format) -> bool:
            return {"?": True, "1": format.bit_width == 1}.get(
                kind, format.is_float == (kind == "f")
            )

        source_kind, width_relation, target_kind = self.type_constraint
        order = (
            "<"
            if source.bit_width < target.bit_width
            else ">"
            if source.bit_width > target.bit_width
            else "="
        )
        return (
            is_kind(source_kind, source)
            and is_kind(target_kind, target)
            and width_relation in ("?", order)
        )


_OPERATORS = {
    **{names: Operator("i=i", entry) for names, entry in _INTEGER_SEMANTICS.items()},
    **{names: Operator("f=f", entry) for names, entry in _FLOAT_SEMANTICS.items()},
    **{names: Operator(*entry) for names, entry in _CONVERSION_SEMANTICS.items()},
}
ARITHMETIC_SEMANTICS = {
    name: entry for names, entry in _OPERATORS.items() for name in names.split()
}
