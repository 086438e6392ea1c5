"""Declarative rewrite rules under a greedy driver, for any xDSL dialect."""

from ..builder import OpBuilder
from .analyses import get_analysis
from .conditions import Guard
from .debugging import debug_rules
from .driver import apply_greedily, apply_repeatedly
from .emit import inline_block
from .explanation import explain_mismatch
from .flags import get_fast_math_flags
from .guards import (
    bit_width,
    element_is,
    equals,
    has_flags,
    integer_in,
    is_constant,
    is_invariant,
    is_profitable,
    python,
    satisfies,
    single_use,
)
from .rule_pass import RulePass, RulePipeline
from .rule_set import RuleSet
from .rules import Rule, RuleError, rule
from .terms import Op, Term, Variable, const, empty_region, type_like, variables, yields

__all__ = [
    "Guard",
    "Op",
    "OpBuilder",
    "Rule",
    "RuleError",
    "RulePass",
    "RulePipeline",
    "RuleSet",
    "Term",
    "Variable",
    "apply_greedily",
    "apply_repeatedly",
    "bit_width",
    "const",
    "debug_rules",
    "element_is",
    "empty_region",
    "equals",
    "explain_mismatch",
    "get_analysis",
    "get_fast_math_flags",
    "has_flags",
    "inline_block",
    "integer_in",
    "is_constant",
    "is_invariant",
    "is_profitable",
    "python",
    "rule",
    "satisfies",
    "single_use",
    "type_like",
    "variables",
    "yields",
]
