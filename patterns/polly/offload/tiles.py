"""Describes which values of a kernel's loops belong to a block, and to one of its threads."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from math import prod

from ...isl.linear import Linear, number, variable
from ...isl.sets import Set, format_interval
from ..loop_generation.loops import Code, For, Let, LoopRange
from ..loop_generation.scanner import InstanceSet
from ..scop.tree import Band

THREAD = "thread__id"


@dataclass(frozen=True)
class Axis:
    """Deals each tile of `size` values of the loop `name` to `thread_count` threads in turn.

    With `lane_count`, each turn gives a thread that many consecutive values.
    """

    name: str
    size: int
    thread_count: int
    lane_count: int = 1

    @staticmethod
    def from_band(band: Band) -> Axis:
        lane_count = band.vector or 1
        size = band.threads * (band.repeat or 1) * lane_count
        return Axis(band.loop, size, band.threads, lane_count)

    @property
    def tile(self) -> str:
        return f"{self.name}__tile"

    @property
    def coordinate(self) -> str:
        """The position of a thread along this axis."""
        return f"{self.name}__thread"

    @property
    def counter(self) -> str:
        """The index of a value among those of its thread."""
        return f"{self.name}__repeat"

    @property
    def value_count(self) -> int:
        """The number of values that each thread takes."""
        return self.size // self.thread_count

    @property
    def start(self) -> Linear:
        return variable(self.tile) * self.size

    @property
    def offset(self) -> Linear:
        return variable(self.name) - self.start

    def get_value(self, index: Linear) -> Linear:
        """Return the value at `index` among those of the current thread."""
        first = self.start + variable(self.coordinate) * self.lane_count
        return first + index * (self.thread_count if self.lane_count == 1 else 1)

    @property
    def tile_span(self) -> tuple[Linear, Linear]:
        return self.start, self.start + (self.size - 1)

    @property
    def thread_span(self) -> tuple[Linear, Linear]:
        return self.get_value(number(0)), self.get_value(number(self.value_count - 1))


type Spans = Mapping[str, tuple[Linear, Linear]]
"""The first and the last value of each loop."""


def constrain_to_spans(spans: Spans) -> Set:
    return Set.from_constraints(f"{low} <= {name} <= {high}" for name, (low, high) in spans.items())


def find_full_condition(points: Set, spans: Spans) -> Set:
    """Return the condition under which the convex `points` hold for all values in `spans`."""

    def get_minimum(value: Linear) -> Linear:
        return value.substitute({name: span[value[name] < 0] for name, span in spans.items()})

    values = (x for constraint in points.get_constraints() for x in constraint.inequalities)
    return Set.from_constraints(f"{get_minimum(value)} >= 0" for value in values)


def count_threads(axes: Sequence[Axis]) -> int:
    return prod(axis.thread_count for axis in axes)


def compute_coordinates(axes: Sequence[Axis]) -> dict[str, Linear]:
    """Return the coordinates of `THREAD`, which `axes` must use. The last axis is fastest."""
    coordinates: dict[str, Linear] = {}
    for index, axis in enumerate(axes):
        quotient = variable(THREAD) // count_threads(axes[index + 1 :])
        is_slowest = axis.thread_count > 1 == count_threads(axes[:index])
        coordinates[axis.coordinate] = quotient if is_slowest else quotient % axis.thread_count
    return coordinates


def constrain_coordinates(axes: Sequence[Axis]) -> Set:
    return Set.from_constraints(
        format_interval(number(0), variable(axis.coordinate), axis.thread_count) for axis in axes
    )


def create_counted_loop(name: str, count: int, unroll_count: int, body: Code) -> For:
    span = LoopRange((number(0),), (number(count - 1),))
    return For(name, [span], body, is_nonempty=True, unroll_count=unroll_count)


def repeat_code(axes: Sequence[Axis], body: Code) -> Code:
    """Run `body` for each value that the thread has on `axes`, in loops that LLVM unrolls."""
    for axis in reversed(axes) if body else ():
        body = [Let({axis.name: axis.get_value(variable(axis.counter))}, body)]
        body = [create_counted_loop(axis.counter, axis.value_count, axis.value_count, body)]
    return body


@dataclass(frozen=True)
class TileInstances(InstanceSet):
    """The instances for a range of values of each loop in `spread`, which count as iterators."""

    spread: tuple[str, ...] = ()

    @property
    def free_iterators(self) -> list[str]:
        return [*super().free_iterators, *self.spread]

    def fix_value(self, value: Linear, target: Linear) -> TileInstances:
        fixed = InstanceSet.fix_value(replace(self, spread=()), value, target)
        return replace(self, points=fixed.points, solved=fixed.solved)


def spread_instances(pending: Sequence[InstanceSet], loops: Sequence[str]) -> list[TileInstances]:
    return [TileInstances(p.statement, p.points, p.solved, p.tiles, (*loops,)) for p in pending]


def project_onto_loops(pending: InstanceSet) -> Set:
    """Return the values of the enclosing loops, spread or not, that have an instance."""
    iterators = (name for name in pending.statement.iterators if name not in pending.solved)
    return pending.points.project_out(iterators)
