"""Applies the folds that change bits, once, to the program as it was written.

    math.powf(x, 5.0)  ->  ((x * x) * (x * x)) * x

Every pipeline starts here, with or without optimisation. The module is then marked, so that an
exponent that inlining, fusion or unrolling makes constant is not folded at some levels only.
"""

from xdsl.dialects.builtin import ModuleOp, UnitAttr

from ..engine import RuleSet, apply_greedily
from ..machine import Machine
from . import powers, raising
from .terms import list_op_classes

POWERS_FOLDED = "vd.powers_folded"

_POWER_OP_NAMES = frozenset(cls.name for cls in list_op_classes("pow", "pown", "powr", "rootn"))
_RAISING_RULES = RuleSet([raising.raise_declared_function])


def _has_power(module: ModuleOp) -> bool:
    return any(op.name in _POWER_OP_NAMES for op in module.walk())


def fold_source_powers(module: ModuleOp) -> None:
    """Raise the library calls of `module`, and fold its powers unless that has been done."""
    declares_function = any(map(raising.is_library_declaration, module.ops))
    is_foldable = POWERS_FOLDED not in module.attributes
    if not (declares_function or (is_foldable and _has_power(module))):
        return
    if Machine.from_op(module).is_amdgpu:  # Its library defines no bits that could be kept.
        return
    if declares_function and apply_greedily(_RAISING_RULES, module):
        raising.erase_unused_declarations(module)
    if is_foldable:
        apply_greedily(powers.RULES, module)
        if _has_power(module):
            module.attributes[POWERS_FOLDED] = UnitAttr()
