"""Defines guards: the conditions under which a matched rule applies."""

import operator
from collections.abc import Callable
from inspect import signature
from typing import Any

from xdsl.dialects.utils import FastMathFlag
from xdsl.ir import Attribute, Operation, OpResult, SSAValue

from vdialects.upstream.types import get_element_bit_width, get_element_type

from ..values import get_constant_lanes
from .conditions import AnalysisTest, Call, Captures, Expression, Guard
from .flags import NO_FLAGS, get_fast_math_flags
from .terms import Variable


def has_flags(*flags: str, of: Variable | None = None) -> Guard:
    """Return a guard that requires `flags` on the matched op, or on the op that defines `of`."""
    required, valid_flags = frozenset(flags), [flag.value for flag in FastMathFlag]
    if unknown := required.difference(valid_flags):
        raise ValueError(
            f"{min(unknown)} is not one of the fast-math flags: {', '.join(valid_flags)}"
        )
    text = f"flags {' '.join(flags)}"
    if of is None:
        return Guard(text, lambda c: required <= get_fast_math_flags(c["root"]), flags=required)

    def is_satisfied(captures: Captures) -> bool:
        value = captures[of.name]
        return isinstance(value, OpResult) and required <= get_fast_math_flags(value.op)

    return Guard(f"{text} on {of}", is_satisfied, frozenset([of.name]), flags=required)


def single_use(value: Variable) -> Guard:
    """Return a guard that requires `value` to have exactly one use."""
    name = value.name
    return Guard(
        f"{name} has one use",
        lambda c: c[name].has_one_use(),
        frozenset([name]),
        True,
        flags=NO_FLAGS,
    )


def element_is(value: Variable, *types: Attribute) -> Guard:
    """Return a guard that requires the element type of `value` to be one of `types`."""
    return Guard(
        f"{value} holds {' or '.join(map(str, types))}",
        lambda c: get_element_type(c[value.name].type) in types,
        frozenset([value.name]),
        boundaries=types,
        flags=NO_FLAGS,
    )


def integer_in(number: Variable, low: int, high: int) -> Guard:
    """Return a guard that requires `number`, an int or float, to be an integer in `low..high`."""
    return Guard(
        f"{number} is an integer in {low}..{high}",
        lambda c: low <= c[number.name] <= high and c[number.name] % 1 == 0,
        frozenset([number.name]),
        boundaries=(low, high),
        flags=NO_FLAGS,
    )


def equals(left: Expression, right: object) -> Guard:
    """Return a guard that requires two captures, or expressions of them, to be equal."""
    return Call("{} == {}", operator.eq, (left, right)).to_guard()


def bit_width(value: Variable) -> Expression:
    """Return an expression for the element width of a captured value or type."""

    def get_bit_width(capture: Any) -> int:
        return get_element_bit_width(capture if isinstance(capture, Attribute) else capture.type)

    return Call("width({})", get_bit_width, (value,))


def is_invariant(value: Variable) -> Guard:
    """Return a guard that requires `value` to be defined outside the matched op."""

    def is_defined_outside(value: SSAValue, root: Operation) -> bool:
        return not root.is_ancestor(value.owner)

    return Call("{} is invariant", is_defined_outside, (value, Variable("root"))).to_guard()


def is_constant(value: Variable) -> Guard:
    """Return a guard that requires `value` to be a scalar or vector constant."""

    def has_constant_lanes(value: SSAValue) -> bool:
        return get_constant_lanes(value) is not None

    return satisfies("{} is constant", has_constant_lanes, value)


def satisfies(text: str, predicate: Callable[..., bool], *arguments: object) -> Guard:
    """Return a guard that calls `predicate` on `arguments`: captures, expressions or literals.

    `text` states the condition, with `{}` for each argument, as in "{} is an identity mask".
    """
    return Call(text, predicate, arguments).to_guard()


def is_profitable(text: str, predicate: Callable[..., bool], *arguments: object) -> Guard:
    """Like `satisfies`, for a heuristic. The prover checks that the rule holds without it."""
    call = Call(text, predicate, arguments)
    return AnalysisTest(str(call)).to_guard(call.evaluate, *call.capture_names)


def python(predicate: Callable[..., bool]) -> Guard:
    """Return a guard that calls `predicate` with the captures that its parameters name."""
    names = tuple(signature(predicate).parameters)
    return Guard(
        f"python({predicate.__name__})",
        lambda c: predicate(*[c[name] for name in names]),
        frozenset(names),
        flags=NO_FLAGS,
    )
