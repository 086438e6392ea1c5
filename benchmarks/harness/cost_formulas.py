"""Records a price as a formula in the fields of a hardware record, and evaluates many at once.

The cost model runs unchanged on a record whose numbers remember the arithmetic done on them. A
formula is a list of `[operator, first, second]`, whose operands are the indices of earlier entries,
and of leaves: `["field", name, 0]` and `["constant", value, 0]`. Its last entry is the price.
"""

import builtins
import operator
import sys
from collections import defaultdict
from contextlib import ExitStack, contextmanager
from dataclasses import fields, replace
from functools import reduce
from unittest import mock

import numpy as np

from vdialects.patterns import machine
from vdialects.patterns.hardware.record import FittedCosts, SchedulingModel

TRACED_FIELDS = [field.name for cls in (SchedulingModel, FittedCosts) for field in fields(cls)]
_PRICING_PACKAGES = ("vdialects.patterns.polly.scheduling", "vdialects.patterns.polly.recipes")


class TracedFloat(float):
    """A number with the operator and the operands that produced it."""

    __slots__ = ("origin",)


def _create_traced(value, *origin):
    traced = TracedFloat(value)
    traced.origin = origin
    return traced


def _define_operator(name, identity):
    compute = getattr(float, f"__{name}__")

    def apply(first, second):
        if type(second) is not TracedFloat and second == identity:
            return first
        if name == "mul" and type(second) is not TracedFloat and second == 0:
            return 0.0
        return _create_traced(compute(first, second), name, first, second)

    def apply_reflected(second, first):
        if name in ("add", "mul"):
            return apply(second, first)
        return _create_traced(compute(float(first), second), name, first, second)

    setattr(TracedFloat, f"__{name}__", apply)
    setattr(TracedFloat, f"__r{name}__", apply_reflected)


for _name, _identity in (("add", 0), ("sub", 0), ("mul", 1), ("truediv", 1)):
    _define_operator(_name, _identity)


def _make_extremum(name):
    """Return a `min` or `max` that keeps the losers, which other field values may make winners."""
    select = getattr(builtins, name)

    def combine(first, second):
        if TracedFloat not in (type(first), type(second)):
            return select(first, second)
        return _create_traced(select(first, second), name, first, second)

    def find_extremum(*arguments, **options):
        if "key" in options:
            return select(*arguments, **options)
        values = arguments if len(arguments) > 1 else list(arguments[0])
        return reduce(combine, values) if values else select(values, **options)

    return find_extremum


def use_record(hardware):
    """Return a context in which every new `Machine` has the record `hardware`."""
    return mock.patch.object(machine, "load_record", lambda _: hardware)


@contextmanager
def trace_costs(hardware):
    """Make every `Machine` that is created inside price with a traced copy of `hardware`."""
    leaves = {n: _create_traced(getattr(hardware, n), "field", n, 0) for n in TRACED_FIELDS}
    traced = replace(hardware, **leaves)
    extrema = {name: _make_extremum(name) for name in ("min", "max")}
    with ExitStack() as stack:
        stack.enter_context(use_record(traced))
        for name, module in list(sys.modules.items()):
            if name.startswith(_PRICING_PACKAGES):
                stack.enter_context(mock.patch.multiple(module, create=True, **extrema))
        yield


def extract_formula(price):
    """Return the formula of `price`, with each distinct subexpression once."""
    entries, indices, stack = {}, {}, [price]
    while stack:
        value = stack[-1]
        entry = value.origin if type(value) is TracedFloat else ("constant", float(value), 0)
        if entry[0] not in ("field", "constant"):
            if missing := [x for x in entry[1:] if id(x) not in indices]:
                stack += missing
                continue
            entry = (entry[0], *(indices[id(x)] for x in entry[1:]))
        indices[id(stack.pop())] = entries.setdefault(entry, len(entries))
    return list(entries)


# Each operator, and its derivatives by both operands.
_OPERATORS = {
    "add": (operator.add, lambda a, b: (1, 1)),
    "sub": (operator.sub, lambda a, b: (1, -1)),
    "mul": (operator.mul, lambda a, b: (b, a)),
    "truediv": (operator.truediv, lambda a, b: (1 / b, -a / b**2)),
    "min": (np.minimum, lambda a, b: (a <= b, a > b)),
    "max": (np.maximum, lambda a, b: (a >= b, a < b)),
}


class FormulaBatch:
    """Evaluates and differentiates `formulas`, with one array operation per depth and operator."""

    def __init__(self, formulas, field_names):
        self.field_count, self.roots = len(field_names), []
        initial, depths = [0.0] * self.field_count, [0] * self.field_count
        known = {("field", name, 0): index for index, name in enumerate(field_names)}
        steps = defaultdict(list)
        for formula in formulas:
            slots = []
            for name, first, second in formula:
                key = (
                    (name, slots[first], slots[second]) if name in _OPERATORS else (name, first, 0)
                )
                if key not in known:
                    if name == "field":
                        raise KeyError(f"a formula reads '{first}', which is no longer a field")
                    known[key] = len(initial)
                    initial.append(first if name == "constant" else 0.0)
                    depths.append(name in _OPERATORS and 1 + max(depths[k] for k in key[1:]))
                    if name in _OPERATORS:
                        steps[depths[-1], name].append((known[key], *key[1:]))
                slots.append(known[key])
            self.roots.append(slots[-1])
        self.values = np.array(initial)
        self.steps = [(*_OPERATORS[key[1]], *np.array(steps[key]).T) for key in sorted(steps)]

    def compute_prices(self, field_values):
        values = self.values
        values[: self.field_count] = field_values
        for compute, _, results, firsts, seconds in self.steps:
            values[results] = compute(values[firsts], values[seconds])
        return values[self.roots]

    def compute_gradient(self, price_gradient):
        """Return the gradient by the fields, at the values of the last `compute_prices`."""
        gradient = np.zeros_like(self.values)
        np.add.at(gradient, self.roots, price_gradient)
        for _, differentiate, results, firsts, seconds in reversed(self.steps):
            derivatives = differentiate(self.values[firsts], self.values[seconds])
            for operands, derivative in zip((firsts, seconds), derivatives, strict=True):
                np.add.at(gradient, operands, gradient[results] * derivative)
        return gradient[: self.field_count]
