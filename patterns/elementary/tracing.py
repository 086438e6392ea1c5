"""Records an elementary function as a list of steps."""

from collections import Counter
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass
from functools import cache, partial
from typing import Any, NamedTuple, cast

from .values import Format, Value

type Definition = Callable[..., Value | tuple[Value, ...]]

MAX_INTERLEAVED_REGISTERS = 4
"""A CPU runs a trace on so many registers at a time, whose dependence chains then overlap."""
_FREE_OPERATIONS = ("argument", "constant", "bitcast", "result")


class Step(NamedTuple):
    """One operation on the results of the earlier steps whose indices are `operands`.

    A `branch` has the operands of `replace_rare`, and the rare path's `Trace` as its attribute.
    A `call` computes the one result of the `Trace` that is its attribute.
    """

    operation: str
    format: Format
    operands: tuple[int, ...]
    attribute: Any


@dataclass(frozen=True, eq=False)
class Trace:
    """A function of one lane, without dead or repeated steps."""

    name: str
    argument_formats: tuple[Format, ...]
    steps: tuple[Step, ...]
    results: tuple[int, ...]

    @property
    def result_formats(self) -> tuple[Format, ...]:
        return tuple(self.steps[index].format for index in self.results)

    def count_operations(self) -> Counter[str]:
        """Count the operations of the common path that need an instruction, by name."""
        return Counter(s.operation for s in self.steps if s.operation not in _FREE_OPERATIONS)

    def list_branches(self) -> list[Step]:
        return [step for step in self.steps if step.operation == "branch"]


def make_approximations(functions: Mapping[str, Definition], *names: str) -> dict[str, Definition]:
    """Return the `functions` of `names`, each with its parameter `is_approximate` set."""
    return {name: partial(functions[name], is_approximate=True) for name in names}


def _get_name(definition: Definition) -> str:
    if isinstance(definition, partial):
        return f"{_get_name(definition.func)}_afn"
    return definition.__name__.strip("_").removeprefix("compute_")


@cache
def trace_function(definition: Definition, *formats: Format) -> Trace:
    """Run `definition` on arguments of `formats`, and return its steps."""
    step_indices: dict[Step, int] = {}
    value_indices: dict[Value, int] = {}

    def record_value(value: Value) -> int:
        if value not in value_indices:
            attribute: Hashable = value.attribute
            if value.operation == "branch":
                rare_definition, result_count = cast(tuple[Definition, int], attribute)
                arguments = value.operands[1 + result_count :]
                attribute = trace_function(rare_definition, *(a.format for a in arguments))
            operands = tuple(map(record_value, value.operands))
            step = Step(value.operation, value.format, operands, attribute)
            value_indices[value] = step_indices.setdefault(step, len(step_indices))
        return value_indices[value]

    result = definition(*(Value(format, "argument", (), k) for k, format in enumerate(formats)))
    results = tuple(map(record_value, result if isinstance(result, tuple) else (result,)))
    return Trace(_get_name(definition), formats, tuple(step_indices), results)
