"""Applies the fusion rules to a function."""

from xdsl.ir import Operation

from ...engine import apply_repeatedly
from . import constants, loops, operands, producers, reshapes, slices

_CLEANUP_RULES = constants.RULES + reshapes.RULES + operands.RULES
_FUSION_RULES = _CLEANUP_RULES + producers.RULES + slices.RULES + loops.SPLIT_RULES
ALL_RULES = _FUSION_RULES + loops.JOIN_RULES


def fuse_ops(function: Operation) -> None:
    """Fuse the ops on tensors in `function`, whose sizes must have been checked."""
    apply_repeatedly(_FUSION_RULES, function)
    apply_repeatedly(_CLEANUP_RULES + loops.JOIN_RULES, function)
