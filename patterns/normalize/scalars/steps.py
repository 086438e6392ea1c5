"""Runs the normalisations of scalars in the order in which each enables the next."""

from xdsl.ir import Operation

from ...engine import apply_greedily
from . import folding, selects
from .control_flow import get_blocks
from .dead_code import eliminate_dead_code
from .exit_flags import separate_exit_flags
from .induction import replace_induction_variables
from .invariants import hoist_from_nests
from .promotion import promote_allocas
from .subexpressions import eliminate_common_subexpressions, forward_trivial_phis
from .while_loops import convert_while_loops

_RULES = folding.RULES + selects.RULES


def simplify_function(function: Operation) -> None:
    """Fold constants, hoist invariants out of nests, and erase redundant and dead code."""
    forward_trivial_phis(function)
    apply_greedily(_RULES, function)
    hoist_from_nests(function)
    for block in get_blocks(function):
        eliminate_common_subexpressions(block)
    eliminate_dead_code(function)


def normalize_scalars(function: Operation) -> None:
    """Put the scalars of `function` in SSA values, and its counters in closed form."""
    simplify_function(function)
    for transform in (
        promote_allocas,
        convert_while_loops,
        replace_induction_variables,
        separate_exit_flags,
    ):
        if transform(function):
            simplify_function(function)
