"""Finds the memory through which one iteration of the innermost loop reaches later ones."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from xdsl.ir import Operation, SSAValue

from vdialects import polly

from ...isl.linear import variable
from ...isl.sets import Subscripts, parse_subscripts


@dataclass(frozen=True, eq=False)
class State:
    """The accesses to one piece of carried memory, in program order."""

    kind: Literal["element", "previous", "table"]
    """`s` or `A[i]` in a loop over `j`; `A[j - 1]` and `A[j]`; or `A[k]` with `k` from data."""
    accesses: Sequence[polly.AccessOp]

    @cached_property
    def loaded(self) -> list[SSAValue]:
        return [op.result for op in self.accesses if isinstance(op, polly.LoadOp)]

    @cached_property
    def stores(self) -> list[polly.StoreOp]:
        return [op for op in self.accesses if isinstance(op, polly.StoreOp)]

    @property
    def is_updated_once(self) -> bool:
        """Whether all loads read the old value, and then one store may write the new one."""
        return self.kind != "table" and self.stores == [self.accesses[-1]]


def _read_subscripts(op: polly.AccessOp) -> Subscripts:
    return parse_subscripts(op.subscripts.data)


def _is_invariant(op: polly.AccessOp, iterator: str) -> bool:
    return not any(s and s.has_variable(iterator) for s in _read_subscripts(op))


def _find_previous_element(accesses: Sequence[polly.AccessOp], iterator: str) -> State | None:
    """Return the only store among `accesses`, with the loads of what it wrote an iteration ago."""
    store, *others = (op for op in accesses if isinstance(op, polly.StoreOp))
    subscripts = _read_subscripts(store)
    if others or not all(s is not None and s.is_linear_in(iterator) for s in subscripts):
        return None
    previous = tuple(s and s.substitute({iterator: variable(iterator) - 1}) for s in subscripts)
    loads = [op for op in accesses if _read_subscripts(op) == previous]
    return State("previous", [*loads, store]) if loads else None


def find_states(
    accesses: Sequence[polly.AccessOp], iterator: str, reduced: Collection[Operation]
) -> Iterator[State]:
    """Yield the states of the loop over `iterator`. `reduced` has the accesses of reductions."""
    accesses = [op for op in accesses if op not in reduced]
    for array in dict.fromkeys(op.array for op in accesses if isinstance(op, polly.StoreOp)):
        own = [op for op in accesses if op.array is array]
        stores = [op for op in own if isinstance(op, polly.StoreOp)]
        fixed = [op for op in stores if _is_invariant(op, iterator)]
        if any(op.indirect for op in fixed):
            yield State("table", own)
        elif fixed:
            for subscripts in dict.fromkeys(map(_read_subscripts, fixed)):
                yield State("element", [op for op in own if _read_subscripts(op) == subscripts])
        elif state := _find_previous_element(own, iterator):
            yield state
