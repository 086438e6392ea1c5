"""Provides the term constructors and guards that the `amdgpu_lib` rules share."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

from xdsl.dialects import arith, math
from xdsl.dialects.builtin import f32, f64
from xdsl.ir import Operation

from vdialects.amdgpu_lib import FUNCTION_OPS
from vdialects.amdgpu_lib.functions import (
    FUNCTION_TABLE,
    FUNCTIONS_BY_OP_NAME,
    HALF,
    MATH,
    NATIVE,
    STANDARD,
    LibraryFunction,
)
from vdialects.upstream import math as more_math

from ..engine import (
    Guard,
    Op,
    Rule,
    RuleSet,
    Term,
    Variable,
    element_is,
    satisfies,
    variables,
)
from .definitions import is_defined

OP_CLASSES = {op.name: op for op in (*math.Math.operations, *more_math.OPS)} | FUNCTION_OPS
LIBRARY_FORMS = (STANDARD, NATIVE, HALF)

x, y, z, c, n, arguments = variables("x y z c n arguments")
root_op = Variable("root")
add, multiply, divide = Op(arith.AddfOp), Op(arith.MulfOp), Op(arith.DivfOp)
is_f32_or_f64 = element_is(x, f32, f64)

_REQUIRED_FUNCTIONS: dict[Rule, tuple[tuple[str, ...], str | None]] = {}


def get_op_class(form: str, name: str) -> type[Operation]:
    return OP_CLASSES[FUNCTION_TABLE[form, name].op_name]


def list_op_classes(
    *names: str, forms: tuple[str, ...] = (*LIBRARY_FORMS, MATH)
) -> list[type[Operation]]:
    """Return the op classes of the functions `names`, or of all functions, in each of `forms`."""
    return [
        get_op_class(form, name)
        for form, name in FUNCTION_TABLE
        if form in forms and (name in names or not names)
    ]


def match_calls(
    names: str,
    *operands: Any,
    forms: tuple[str, ...] = (*LIBRARY_FORMS, MATH),
    commutative: bool = False,
) -> Iterator[Term]:
    """Yield a pattern for each of the space-separated function `names` in each of `forms`."""
    for cls in list_op_classes(*names.split(), forms=forms):
        yield Op(cls, commutative=commutative)(*operands)


def get_library_function(op: Operation) -> LibraryFunction:
    return FUNCTIONS_BY_OP_NAME[op.name]


def get_sibling_op(op: Operation, name: str) -> Op:
    """Return the constructor of `name` in the form of `op`: `half_sqrt` for `half_powr`."""
    return Op(get_op_class(get_library_function(op).form, name))


def require_functions(*names: str, form: str | None = None) -> Callable[[Rule], Rule]:
    """Mark a rule as calling the functions `names` in `form`, by default that of its root."""

    def record_requirements(rule: Rule) -> Rule:
        _REQUIRED_FUNCTIONS[rule] = names, form
        return rule

    return record_requirements


def restrict_to_linked_functions(rules: RuleSet) -> RuleSet:
    """Return `rules`, each guarded so that it calls only functions that the module defines."""
    return RuleSet(
        _add_linkage_guard(rule) if rule in _REQUIRED_FUNCTIONS else rule for rule in rules.rules
    )


def _add_linkage_guard(rule: Rule) -> Rule:
    names, form = _REQUIRED_FUNCTIONS[rule]

    def is_linked(root: Operation) -> bool:
        root_form = get_library_function(root).form
        required = (FUNCTION_TABLE[root_form if form is None else form, name] for name in names)
        return root_form == MATH or all(is_defined(f, root.results[0].type, root) for f in required)

    guard: Guard = satisfies("the functions that replace {} are linked", is_linked, root_op)
    return add_guard(rule, guard)


def add_guard(rule: Rule, guard: Guard) -> Rule:
    return replace(rule, guard=guard if rule.guard is None else rule.guard & guard)
