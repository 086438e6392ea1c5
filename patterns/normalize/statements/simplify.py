"""Applies the statement rules to the statements of a new scop."""

from collections.abc import Sequence
from functools import partial

from vdialects import polly

from ...engine import apply_repeatedly
from .. import idioms
from ..scalars.dead_code import eliminate_dead_code
from ..scalars.subexpressions import eliminate_common_subexpressions
from . import branches, narrowing, subscripts, sums, updates
from .carried_scalars import fold_flag_selects, narrow_scalar

RULES = (
    branches.RULES + idioms.RULES + updates.RULES + narrowing.RULES + subscripts.RULES + sums.RULES
)


def simplify_statements(
    arrays: Sequence[polly.ArrayOp], statements: Sequence[polly.StatementOp]
) -> list[polly.ArrayOp]:
    """Rewrite the bodies of `statements`, and return the local `arrays`, narrowed where possible.

    Guards read users and whole expressions, so the rules are applied repeatedly. Each removes a
    branch, or moves a cast or an accumulator in one direction.
    """
    arrays = [narrow_scalar(array, statements) for array in arrays]
    for statement in statements:
        merge_subexpressions = partial(eliminate_common_subexpressions, statement.body.block)
        merge_subexpressions()
        apply_repeatedly(RULES, statement, merge_subexpressions)
    for array in arrays:
        fold_flag_selects(array, statements)
    for statement in statements:
        eliminate_dead_code(statement)
    return arrays
