"""Exposes the constant distance between two subscripts that depend on data."""

from collections.abc import Iterator

from xdsl.dialects import arith
from xdsl.dialects.builtin import i32
from xdsl.ir import Operation, SSAValue

from vdialects import polly

from ...builder import INDEX
from ...engine import Guard, Op, RuleSet, Variable, const, integer_in, rule, variables
from ...engine.conditions import AnalysisTest

_MAX_OFFSET = 8
"""The longest record whose fields are loaded together."""

x, c, total = variables("x c total")
index_cast, addi = Op(arith.IndexCastOp), Op(arith.AddiOp)


def _find_users(value: SSAValue) -> Iterator[Operation]:
    return (use.operation for use in value.uses)


def is_subscript(value: Variable) -> Guard:
    """Return a guard that requires the statement always to use the i32 `value` as a subscript."""

    def has_access(value: SSAValue, root: Operation) -> bool:
        casts = (op.result for op in _find_users(value) if isinstance(op, arith.IndexCastOp))
        return isinstance(root.parent_op(), polly.StatementOp) and any(
            isinstance(op, polly.AccessOp) and op.parent is root.parent and cast in op.indirect
            for cast in casts
            for op in _find_users(cast)
        )

    test = AnalysisTest(f"{value} is a subscript", value.name, 0, (1 << 31) - 1)
    return test.to_guard(lambda captures: has_access(captures[value.name], captures["root"]))


@rule(
    index_cast(addi(x.of_type(i32), const(c)).named(total), type=INDEX),
    when=integer_in(c, -_MAX_OFFSET, _MAX_OFFSET) & is_subscript(x) & is_subscript(total),
)
def move_offset_after_cast(x: SSAValue, c: int):
    """`A[cast(x + 1)]` becomes `A[cast(x) + 1]`. No subscript is negative, so it did not wrap."""
    return addi(index_cast(x, type=INDEX), c)


RULES = RuleSet.of_module(globals())
