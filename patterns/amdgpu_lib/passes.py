"""Implements `amdgpu-lib-raise`, `amdgpu-lib-simplify` and `amdgpu-lib-use-native`."""

from dataclasses import dataclass
from functools import cache

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp

from vdialects.errors import InputError

from ..engine import RulePass, RuleSet, has_flags
from ..machine import Machine
from . import exponentials, folds, native, powers, raising, sincos, specialization, variants
from .source_folds import fold_source_powers
from .terms import add_guard, restrict_to_linked_functions

SIMPLIFY_RULES = (
    folds.RULES
    + powers.RULES
    + exponentials.RULES
    + variants.RULES
    + sincos.RULES
    + specialization.RULES
)


_BIT_CHANGING_RULES = (*powers.RULES.rules, folds.multiply_by_reciprocal)
# These assume the device library: our own functions would give other bits, and be no faster.
_DEVICE_RULES = (folds.fold_constants, *variants.RULES.rules)


@dataclass(frozen=True)
class RaisePass(RulePass):
    """Raise device library calls to ops. Each rule removes a call, so the pass terminates."""

    name = "amdgpu-lib-raise"

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        if self.apply_rules(raising.RULES, op):
            raising.erase_unused_declarations(op)


RAISE_DECLARED_PASS = RaisePass(disable=("raise_linked_function",))
"""The pass for pipelines. It leaves calls to functions that the program defines, of any name."""


@cache
def _select_device_rules(prelink: bool) -> RuleSet:
    rules = SIMPLIFY_RULES.select(lambda rule: rule is not folds.evaluate_expansion)
    if not prelink:
        return restrict_to_linked_functions(rules)
    return rules.select(lambda rule: rule is not specialization.fold_wavefront_size)


@cache
def _select_bit_preserving_rules() -> RuleSet:
    """Return the rules that keep the bits of our own functions, unless an op has `afn`."""
    return RuleSet(
        add_guard(rule, has_flags("afn")) if rule in _BIT_CHANGING_RULES else rule
        for rule in SIMPLIFY_RULES.rules
        if rule not in (*_DEVICE_RULES, specialization.fold_wavefront_size)
    )


@dataclass(frozen=True)
class SimplifyPass(RulePass):
    """Fold library calls. Each rule leaves fewer or cheaper calls, so the pass terminates.

    If `vd.target` names a CPU, the results keep the bits of the unoptimised program.
    """

    name = "amdgpu-lib-simplify"
    prelink: bool = False
    """The library is linked later, so a rule may call functions that the module lacks."""

    def has_own_functions(self, machine: Machine) -> bool:
        """Return whether our expansions, and no device library, will compute the ops."""
        return bool(machine.triple) and not machine.is_amdgpu

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        if self.has_own_functions(Machine.from_op(op)):
            fold_source_powers(op)
            rules = _select_bit_preserving_rules()
        else:
            rules = _select_device_rules(self.prelink)
        self.apply_rules(rules, op, all_rules=SIMPLIFY_RULES)


@dataclass(frozen=True)
class PipelineSimplifyPass(SimplifyPass):
    """The pass for pipelines, in which a module without a target is for a CPU."""

    prelink: bool = True

    def has_own_functions(self, machine: Machine) -> bool:
        return not machine.is_amdgpu


@dataclass(frozen=True)
class UseNativePass(RulePass):
    """Replace f32 functions with their `native_` forms, whose range and error are unspecified."""

    name = "amdgpu-lib-use-native"
    names: tuple[str, ...] = ()
    """The functions to replace. An empty list, or `all`, selects every function."""

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        for name in self.names:
            if name not in (*native.FUNCTION_NAMES, "all"):
                valid_names = ", ".join(native.FUNCTION_NAMES)
                raise InputError(
                    f"{self.name}: {name} has no native form; choose from {valid_names}"
                )
        names = self.names if self.names and "all" not in self.names else native.FUNCTION_NAMES
        self.apply_rules(native.select_rules(names), op, all_rules=native.RULES)
