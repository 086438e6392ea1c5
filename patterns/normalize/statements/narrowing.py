"""Computes integers that are later truncated in a narrower type, to get more lanes per vector.

C promotes small integers to 32 bits. These rules move a truncation towards the extensions at the
leaves of its expression, where both cancel: `trunc(ext(a) + ext(b))` becomes `a + b`. A truncation
moves only if `DemandedBits` finds that it will cancel at every leaf.
"""

from typing import Any, cast

from xdsl.dialects import arith, math
from xdsl.dialects.builtin import IntegerType
from xdsl.ir import Attribute, Operation, SSAValue, Use

from vdialects.upstream.types import get_element_bit_width, replace_element_type

from ...analysis.ranges import fits_signed, fits_unsigned
from ...engine import (
    Op,
    RuleSet,
    Term,
    bit_width,
    const,
    get_analysis,
    is_profitable,
    rule,
    variables,
)
from .demanded_bits import LANE_WIDTHS, MODULAR_OPS, DemandedBits

_UNSIGNED_FORMS: dict[type[Operation], type[Operation]] = {
    arith.MinSIOp: arith.MinUIOp,
    arith.MaxSIOp: arith.MaxUIOp,
}
_MAX_CONDITION_USERS = 256

x, y, c, t, wide, predicate, root = variables("x y c t wide predicate root")
trunci, cmpi, absi = Op(arith.TruncIOp), Op(arith.CmpiOp, "predicate"), Op(math.AbsIOp)
width, half_width = bit_width(t), bit_width(x) // 2


def _match_truncated(cls: type[Operation], *operands: Any) -> Term:
    return trunci(Op(cls)(*operands).named(wide), type=t)


def _get_op_class(value: SSAValue) -> type[Operation]:
    return type(cast(Operation, value.owner))


def _halve_type(type: Attribute) -> Attribute:
    return replace_element_type(type, IntegerType(get_element_bit_width(type) // 2))


def _is_narrowable(value: SSAValue, width: int, demanded_bits: int) -> bool:
    return get_analysis(DemandedBits).is_narrowable(value, width, demanded_bits)


def _can_cancel(value: SSAValue, width: int) -> bool:
    """Return whether truncating `value` cancels, perhaps after shifts at half of its width."""
    half = get_element_bit_width(value.type) // 2
    return _is_narrowable(value, width, width) or (
        width in LANE_WIDTHS and width < half and _is_narrowable(value, half, width)
    )


def _needs_two_steps(value: SSAValue, width: int) -> bool:
    half = get_element_bit_width(value.type) // 2
    return not _is_narrowable(value, width, width) and _is_narrowable(value, half, half)


can_cancel = is_profitable("{} is narrowable to {} bits", _can_cancel, wide, width)
is_shift_amount = (c >= 0) & (c < width)
are_signed = fits_signed(x, width) & fits_signed(y, width)
are_unsigned = fits_unsigned(x, width) & fits_unsigned(y, width)


class _Truncations(dict[tuple[SSAValue, Attribute], Use[Any]]):
    """A use of each value's latest truncation, which sees whatever has replaced it since."""


@rule(trunci(x, type=t), benefit=3)
def reuse_truncation(x: SSAValue, t: Attribute, root: arith.TruncIOp):
    """An earlier truncation has the same value. Without it, each path to `x` would narrow it."""
    uses = get_analysis(_Truncations)
    if (use := uses.get((x, t))) is not None and use.operation.parent is not None:
        earlier = use.operation.operands[use.index]
        if isinstance(op := earlier.owner, Operation) and op.parent is not None:
            ancestor = op.parent.find_ancestor_op_in_block(root)
            if ancestor is not None and op.is_before_in_block(ancestor):
                return earlier
    # Other rules edit the operands of terminators in place.
    if (use := root.result.first_use) is not None and use.operation.dialect_name() != "scf":
        uses[x, t] = use
    return None


@rule(trunci(const(c)), benefit=2)
def truncate_constant(c: int):
    """A constant keeps its low bits."""
    return c


@rule(_match_truncated(arith.ExtSIOp, x), _match_truncated(arith.ExtUIOp, x), benefit=2)
def cancel_extension(x: SSAValue, wide: SSAValue, t: Attribute):
    """An extension keeps the bits of `x`, so at most one of the two casts is needed."""
    if x.type == t:
        return x
    is_wider = get_element_bit_width(x.type) > get_element_bit_width(t)
    return trunci(x) if is_wider else Op(_get_op_class(wide))(x)


@rule(
    trunci(x, type=t),
    when=(half_width > width)
    & is_profitable("{} is narrowable to half its width, but not {}", _needs_two_steps, x, width),
    benefit=1,
)
def split_truncation(x: SSAValue):
    """Truncating in two steps keeps the same bits."""
    return trunci(trunci(x, type=_halve_type(x.type)))


@rule(*(_match_truncated(cls, x, y) for cls in MODULAR_OPS), when=can_cancel)
def narrow_modular_op(x: SSAValue, y: SSAValue, wide: SSAValue, t: Attribute):
    """The low bits of the result depend only on the low bits of the operands."""
    return Op(_get_op_class(wide))(trunci(x, type=t), trunci(y, type=t))


@rule(_match_truncated(arith.SelectOp, c, x, y), when=can_cancel)
def narrow_select(c: SSAValue, x: SSAValue, y: SSAValue, t: Attribute):
    """Truncation commutes with selection."""
    return Op(arith.SelectOp)(c, trunci(x, type=t), trunci(y, type=t))


@rule(_match_truncated(arith.ShLIOp, x, const(c)), when=is_shift_amount & can_cancel)
def narrow_left_shift(x: SSAValue, c: int, t: Attribute):
    """A left shift moves no bit downwards."""
    return Op(arith.ShLIOp)(trunci(x, type=t), c)


@rule(
    _match_truncated(arith.ShRSIOp, x, const(c)),
    _match_truncated(arith.ShRUIOp, x, const(c)),
    when=(c >= 0) & (width < half_width) & (c + width <= half_width) & can_cancel,
)
def halve_right_shift(x: SSAValue, c: int):
    """The bits that survive the shift and the truncation all lie in the low half of `x`."""
    return trunci(Op(arith.ShRUIOp)(trunci(x, type=_halve_type(x.type)), c))


@rule(
    _match_truncated(arith.MinSIOp, x, y),
    _match_truncated(arith.MaxSIOp, x, y),
    when=can_cancel & are_signed,
)
def narrow_signed_extreme(x: SSAValue, y: SSAValue, wide: SSAValue, t: Attribute):
    """Truncation preserves values that fit, and so their order."""
    return Op(_get_op_class(wide))(trunci(x, type=t), trunci(y, type=t))


@rule(
    *(
        _match_truncated(cls, x, y)
        for cls in (arith.MinSIOp, arith.MaxSIOp, arith.MinUIOp, arith.MaxUIOp)
    ),
    when=can_cancel & are_unsigned,
)
def narrow_unsigned_extreme(x: SSAValue, y: SSAValue, wide: SSAValue, t: Attribute):
    """Values that are not negative have the same signed and unsigned order."""
    cls = _get_op_class(wide)
    return Op(_UNSIGNED_FORMS.get(cls, cls))(trunci(x, type=t), trunci(y, type=t))


@rule(
    _match_truncated(arith.DivSIOp, x, const(c)),
    when=(c > 0) & (c < 1 << width - 1) & can_cancel & fits_signed(x, width),
)
def narrow_signed_division(x: SSAValue, c: int, t: Attribute):
    """Both operands fit, and a positive divisor cannot make the quotient overflow."""
    return Op(arith.DivSIOp)(trunci(x, type=t), c)


@rule(
    _match_truncated(arith.DivSIOp, x, const(c)),
    _match_truncated(arith.DivUIOp, x, const(c)),
    when=(c > 0) & (c < 1 << width) & can_cancel & fits_unsigned(x, width),
)
def narrow_unsigned_division(x: SSAValue, c: int, t: Attribute):
    """Both operands fit, and neither is negative."""
    return Op(arith.DivUIOp)(trunci(x, type=t), c)


@rule(
    _match_truncated(arith.ShRSIOp, x, const(c)),
    when=is_shift_amount & can_cancel & fits_signed(x, width),
)
def narrow_signed_shift(x: SSAValue, c: int, t: Attribute):
    """The bits that the truncation drops are copies of the narrow sign bit."""
    return Op(arith.ShRSIOp)(trunci(x, type=t), c)


@rule(
    _match_truncated(arith.ShRSIOp, x, const(c)),
    _match_truncated(arith.ShRUIOp, x, const(c)),
    when=is_shift_amount & can_cancel & fits_unsigned(x, width),
)
def narrow_unsigned_shift(x: SSAValue, c: int, t: Attribute):
    """The bits that the truncation drops are zeros."""
    return Op(arith.ShRUIOp)(trunci(x, type=t), c)


@rule(_match_truncated(math.AbsIOp, x), when=can_cancel & fits_signed(x, width))
def narrow_absolute_value(x: SSAValue, t: Attribute):
    """`x` keeps its sign. The least narrow integer has the bits of its own absolute value."""
    return absi(trunci(x, type=t))


@rule(_match_truncated(math.AbsIOp, x), when=can_cancel & fits_unsigned(x, width))
def drop_absolute_value(x: SSAValue):
    """`x` is not negative."""
    return trunci(x)


def _is_narrow_user(op: Operation, width: int) -> bool:
    if not isinstance(op, arith.SelectOp | arith.ExtSIOp | arith.ExtUIOp):
        return False
    type = op.results[0].type
    return type.name == IntegerType.name and 1 < get_element_bit_width(type) <= width


def _has_narrow_users(compare: Operation) -> bool:
    """Return whether `compare` is narrowable, and controls only integers of half its width."""
    half = get_element_bit_width(compare.operands[0].type) // 2
    conditions = [compare.results[0]]
    for condition in conditions:
        for user in (use.operation for use in condition.uses):
            if isinstance(user, MODULAR_OPS) and len(conditions) < _MAX_CONDITION_USERS:
                conditions += [user.result] * (user.result not in conditions)
            elif not _is_narrow_user(user, half):
                return False
    return all(_is_narrowable(operand, half, half) for operand in compare.operands)


can_halve = (half_width >= min(LANE_WIDTHS)) & is_profitable(
    "{} is narrowable and has narrow users", _has_narrow_users, root
)


def _compare_halves(x: SSAValue, y: SSAValue, predicate: str) -> Term:
    type = _halve_type(x.type)
    return cmpi(trunci(x, type=type), trunci(y, type=type), predicate)


@rule(
    cmpi(x, y, predicate), when=can_halve & fits_signed(x, half_width) & fits_signed(y, half_width)
)
def narrow_signed_comparison(x: SSAValue, y: SSAValue, predicate: int):
    """Sign extension preserves both the signed and the unsigned order."""
    return _compare_halves(x, y, arith.CMPI_COMPARISON_OPERATIONS[predicate])


@rule(
    cmpi(x, y, predicate),
    when=can_halve & fits_unsigned(x, half_width) & fits_unsigned(y, half_width),
)
def narrow_unsigned_comparison(x: SSAValue, y: SSAValue, predicate: int):
    """Values that are not negative have the same signed and unsigned order."""
    return _compare_halves(x, y, arith.CMPI_COMPARISON_OPERATIONS[predicate].replace("s", "u"))


RULES = RuleSet.of_module(globals())
