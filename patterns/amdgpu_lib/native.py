"""Replaces functions by their less accurate `native_` forms, on request."""

from collections.abc import Collection

from xdsl.dialects.builtin import f32
from xdsl.ir import Operation, SSAValue

from vdialects.amdgpu_lib.functions import FUNCTION_TABLE, NATIVE, STANDARD

from ..engine import Op, Rule, RuleSet, element_is, rule
from .terms import get_op_class, match_calls, x, y


def _create_native_rule(name: str) -> Rule:
    operands = (x, y)[: len(FUNCTION_TABLE[NATIVE, name].operands)]

    @rule(
        *match_calls(name, *operands, forms=(STANDARD,)),
        when=element_is(x, f32),
        name=f"native_{name}",
    )
    def use_native(root: Operation):
        """The user requested the native form, which the library has for f32 only."""
        return Op(get_op_class(NATIVE, name))(*root.operands)

    return use_native


@rule(*match_calls("sincos", x, forms=(STANDARD,)), when=element_is(x, f32))
def native_sincos(x: SSAValue):
    """The user requested the native forms of `sincos`, `sin` and `cos`."""
    return Op(get_op_class(NATIVE, "sin"))(x), Op(get_op_class(NATIVE, "cos"))(x)


RULES_BY_FUNCTION = {
    name: _create_native_rule(name) for form, name in FUNCTION_TABLE if form == NATIVE
}
FUNCTION_NAMES = sorted([*RULES_BY_FUNCTION, "sincos"])
RULES = RuleSet([*RULES_BY_FUNCTION.values(), native_sincos])


def select_rules(names: Collection[str]) -> RuleSet:
    sincos_rules = [native_sincos] if {"sincos", "sin", "cos"} <= set(names) else []
    return RuleSet(
        [*(member for name, member in RULES_BY_FUNCTION.items() if name in names), *sincos_rules]
    )
