"""Reads an integer sum as products, distances and values of 8- or 16-bit integers."""

from typing import Literal, NamedTuple

from xdsl.dialects import arith, math
from xdsl.ir import Operation, SSAValue

from vdialects.upstream.types import get_element_bit_width

NARROW_WIDTHS = (8, 16)
SUM_WIDTHS = (32, 64)


class Extension(NamedTuple):
    """A value that equals `source`, read as signed or unsigned, through the ops `casts`."""

    source: SSAValue
    is_signed: bool
    casts: tuple[Operation, ...]

    @property
    def bit_width(self) -> int:
        return get_element_bit_width(self.source.type)

    @property
    def is_narrow(self) -> bool:
        """Whether a signed 16-bit integer holds the value."""
        return self.bit_width == 8 or (self.bit_width == 16 and self.is_signed)


class SumTerm(NamedTuple):
    """The product or the distance of two `operands`, or the value of one, as `ops` compute it."""

    kind: Literal["product", "distance", "value"]
    operands: tuple[Extension, ...]
    ops: tuple[Operation, ...]
    is_negated: bool = False


def strip_extensions(value: SSAValue) -> Extension:
    """Look through the extensions of `value`, down to 8 bits."""
    is_signed, casts = True, list[Operation]()
    while isinstance(cast := value.owner, arith.ExtSIOp | arith.ExtUIOp):
        is_sign_extension = isinstance(cast, arith.ExtSIOp)
        if get_element_bit_width(cast.input.type) < 8 or (is_sign_extension and not is_signed):
            break
        value, is_signed = cast.input, is_sign_extension
        casts.append(cast)
    return Extension(value, is_signed, tuple(casts))


def match_term(value: SSAValue) -> SumTerm | None:
    """Return `value` as one term. No op inside it wraps, so it may be computed in any width."""
    outer = strip_extensions(value)
    op = outer.source.owner
    if isinstance(op, math.AbsIOp) and isinstance(difference := op.operand.owner, arith.SubiOp):
        operands = tuple(map(strip_extensions, difference.operands))
        if all(x.bit_width == 8 and not x.is_signed for x in operands):
            return SumTerm("distance", operands, (*outer.casts, op, difference))
    if isinstance(op, arith.MuliOp) and outer.bit_width in SUM_WIDTHS:
        operands = tuple(map(strip_extensions, op.operands))
        keeps_sign = outer.is_signed or not any(x.is_signed for x in operands)
        if keeps_sign and all(x.is_narrow for x in operands):
            return SumTerm("product", operands, (*outer.casts, op))
    return SumTerm("value", (outer,), ()) if outer.is_narrow else None


def match_sum(value: SSAValue, is_negated: bool = False) -> list[SumTerm] | None:
    """Return the terms that `value` adds or subtracts, if it has no others."""
    terms: list[SumTerm] = []
    worklist = [(value, is_negated, tuple[Operation, ...]())]
    while worklist:
        value, is_negated, steps = worklist.pop()
        if isinstance(op := value.owner, arith.AddiOp | arith.SubiOp) and value.has_one_use():
            worklist.append((op.rhs, is_negated != isinstance(op, arith.SubiOp), (op,)))
            worklist.append((op.lhs, is_negated, steps))
        elif (term := match_term(value)) is None:
            return None
        else:
            terms.append(term._replace(ops=(*term.ops, *steps), is_negated=is_negated))
    return terms
