"""Decides whether a whole integer expression can be computed in a narrower type."""

from collections.abc import Sequence

from xdsl.dialects import arith, math
from xdsl.dialects.builtin import IntegerType
from xdsl.ir import Operation, SSAValue

from vdialects.upstream.types import get_element_bit_width

from ...analysis.ranges import RangeAnalysis, get_signed_range, get_unsigned_range
from ...engine import get_analysis
from ...values import get_constant_integer

LANE_WIDTHS = (8, 16, 32)
MODULAR_OPS = (arith.AddiOp, arith.SubiOp, arith.MuliOp, arith.AndIOp, arith.OrIOp, arith.XOrIOp)
"""The low bits of their results depend only on the low bits of their operands."""
_SHIFTS = (arith.ShLIOp, arith.ShRSIOp, arith.ShRUIOp)
_UNSUPPORTED_BYTE_OPS = (arith.MuliOp, arith.DivSIOp, arith.DivUIOp, *_SHIFTS)
"""Few targets have these ops for vectors of i8."""
_UNSIGNED_OPS = (arith.MinUIOp, arith.MaxUIOp, arith.DivUIOp, arith.ShRUIOp)

type _Query = tuple[SSAValue, int, int]
"""A value, the narrow width, and the number of low bits that must be correct."""


class DemandedBits:
    """An expression is narrowable if its leaves are constants and extensions of narrow values."""

    def __init__(self) -> None:
        self.ranges = get_analysis(RangeAnalysis)
        self.answers: dict[_Query, bool] = {}

    def is_narrowable(self, value: SSAValue, width: int, demanded_bits: int) -> bool:
        """Return whether ops of `width` bits can compute the low `demanded_bits` of `value`."""
        if width not in LANE_WIDTHS or not isinstance(value.type, IntegerType):
            return False
        worklist = [(value, width, demanded_bits)]
        while worklist:
            if (query := worklist[-1]) in self.answers:
                worklist.pop()
                continue
            required = self._list_requirements(*query)
            if unanswered := [part for part in required or () if part not in self.answers]:
                worklist += unanswered
            else:
                self.answers[query] = required is not None and all(map(self.answers.get, required))
        return self.answers[value, width, demanded_bits]

    def _list_requirements(
        self, value: SSAValue, width: int, demanded_bits: int
    ) -> list[_Query] | None:
        """Return the queries on which this one depends, or None if its answer is no."""
        if get_constant_integer(value) is not None:
            return []
        op = value.owner
        if not isinstance(op, Operation) or (width == 8 and isinstance(op, _UNSUPPORTED_BYTE_OPS)):
            return None
        constant = get_constant_integer(op.operands[-1]) if op.operands else None
        if isinstance(op, _SHIFTS) and (constant is None or not 0 <= constant < width):
            return None
        match op:
            case arith.ExtSIOp() | arith.ExtUIOp():
                return [] if get_element_bit_width(op.input.type) <= width else None
            case _ if isinstance(op, (*MODULAR_OPS, arith.ShLIOp)):
                return [(operand, width, demanded_bits) for operand in op.operands]
            case arith.ShRSIOp() | arith.ShRUIOp() if demanded_bits + (constant or 0) <= width:
                return [(op.lhs, width, demanded_bits + (constant or 0))]
            case arith.DivSIOp() | arith.DivUIOp() if (constant or 0) <= 0:
                return None
            case _ if isinstance(op, _UNSIGNED_OPS):
                return self._require_whole_values(op.operands, width, may_be_signed=False)
            case arith.MinSIOp() | arith.MaxSIOp() | arith.DivSIOp() | arith.ShRSIOp():
                return self._require_whole_values(op.operands, width)
            case math.AbsIOp():
                return self._require_whole_values(op.operands, width)
            case arith.SelectOp():
                choices = [(operand, width, demanded_bits) for operand in op.operands[1:]]
                compared = self._require_narrow_condition(op.cond, width)
                return None if compared is None else choices + compared
            case _:
                return None

    def _require_narrow_condition(self, condition: SSAValue, width: int) -> list[_Query] | None:
        op = condition.owner
        if isinstance(op, arith.CmpiOp) and get_element_bit_width(op.lhs.type) > width:
            return self._require_whole_values(op.operands, width)
        return []

    def _require_whole_values(
        self, values: Sequence[SSAValue], width: int, may_be_signed: bool = True
    ) -> list[_Query] | None:
        """Return the queries for all bits of `values`, if they fit `width` with one signedness."""
        limits = [get_unsigned_range(width), *[get_signed_range(width)] * may_be_signed]
        if any(all(self.ranges.is_within(value, limit) for value in values) for limit in limits):
            return [(value, width, width) for value in values]
        return None
