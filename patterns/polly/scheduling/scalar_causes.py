"""Explains why a schedule keeps a hot statement scalar: by a dependence, or by two costs."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial
from itertools import product

from xdsl.dialects import arith
from xdsl.ir import BlockArgument, Operation, SSAValue

from vdialects import polly
from vdialects.errors import format_location

from ...analysis.reduction_kinds import ROUNDING_OPS
from ...engine import get_fast_math_flags
from ...isl.linear import variable
from ...isl.sets import Set, format_list
from ..scop.dependences import format_same_element
from ..scop.model import Access, Statement
from .cost.cost_model import CostedKernel
from .search import ScheduleSearch
from .search_space.bands import BandAnalysis, Group, ScheduleDimension, format_names

_FAST_MATH_ADVICE = "fast_math (--fast-math) would allow this {} to be reordered"
_BATCH_ADVICE = "an outer loop over independent recurrences would supply lanes"


def _format_array(array: SSAValue) -> str:
    if array.name_hint:
        return f"%{array.name_hint}"
    if isinstance(array, BlockArgument):
        return f"argument {array.index}"
    if isinstance(owner := array.owner, Operation) and not isinstance(owner, polly.ArrayOp):
        return f"the array from {format_location(owner)}"
    return "a temporary"


def _describe_access(access: Access) -> str:
    """A local array may stand for an SSA value, whose producer or user is then located."""
    op, name = access.op, _format_array(access.array)
    if not isinstance(access.array.owner, polly.ArrayOp):
        name += format_list(access.subscripts)
    elif isinstance(op, polly.StoreOp):
        op = op.value.owner if isinstance(op.value.owner, Operation) else op
    else:
        op = op.results[0].get_user_of_unique_use() or op
    return f"the {'write' if access.is_write else 'read'} of {name} at {format_location(op)}"


def _find_ordered_reduction(load: Operation, store: Operation) -> str | None:
    """Return `sum` or `product` if only the rounding of its steps orders this update."""
    if not isinstance(load, polly.LoadOp) or not isinstance(store, polly.StoreOp):
        return None
    if load.subscripts != store.subscripts or store.indirect or load.parent is not store.parent:
        return None
    value, steps = load.result, list[Operation]()
    while (users := [use.operation for use in value.uses]) != [store]:
        step = next((user for user in users if user.name in ROUNDING_OPS), None)
        if step is None or (isinstance(step, arith.SubfOp) and step.rhs is value):
            return None
        steps.append(step)
        value = step.results[0]
        if len(users) == 2 and isinstance(select := value.get_user_of_unique_use(), arith.SelectOp):
            users, value = [user for user in users if user is not select], select.result
        if users != [step]:  # Only a select that skips the step may also use the old value.
            return None
    kinds = {"product" if isinstance(step, arith.MulfOp) else "sum" for step in steps}
    is_ordered = any("reassoc" not in get_fast_math_flags(step) for step in steps)
    return kinds.pop() if is_ordered and len(kinds) == 1 else None


@dataclass(frozen=True)
class _Conflict:
    """`second` follows `first` in a later iteration of the loop at `depth`, but not in its body."""

    source: Statement
    first: Access
    target: Statement
    second: Access
    depth: int

    @property
    def is_flow(self) -> bool:
        return not self.second.is_write

    @property
    def is_affine(self) -> bool:
        return None not in (*self.first.subscripts, *self.second.subscripts)

    @property
    def is_invariant(self) -> bool:
        """Whether both accesses are to one element in all iterations."""
        iterator, subscripts = self.source.iterators[self.depth], self.first.subscripts
        return subscripts == self.second.subscripts and all(
            subscript is not None and not subscript.has_variable(iterator)
            for subscript in subscripts
        )

    @property
    def ordered_reduction(self) -> str | None:
        """The kind of the float reduction that both accesses belong to, if any."""
        if self.source is not self.target or not self.is_invariant:
            return None
        own = [a.op for a in self.source.accesses if a.subscripts == self.first.subscripts]
        own = [op for op in own if op.array is self.first.array]
        return _find_ordered_reduction(*own) if len(own) == 2 else None

    def get_rank(self) -> tuple[int, bool]:
        """What no option lifts comes first, and what a `CarriedPlan` runs as lanes comes last."""
        plan = self.source.carried_plan if self.source is self.target else None
        states = plan.states_by_access if plan else {}
        is_planned = self.first.op in states and self.second.op in states
        return 1 if self.ordered_reduction else 2 * is_planned, not self.is_flow

    def format_cause(self, min_distance: int, max_distance: int | None) -> str:
        distance = f"distance {min_distance}"
        if not self.is_affine:
            distance = "a distance that depends on data"
        elif max_distance != min_distance and not self.is_invariant:
            distance += " or more"
        return (
            f"{_describe_access(self.second)} depends on {_describe_access(self.first)}, "
            f"at {distance} along {self.target.iterators[self.depth]}"
        )

    def find_advice(self) -> str | None:
        if kind := self.ordered_reduction:
            return _FAST_MATH_ADVICE.format(kind)
        return _BATCH_ADVICE if self.is_flow and self.is_affine and not self.depth else None


def _create_source_dimensions(group: Group, count: int) -> tuple[ScheduleDimension, ...]:
    levels = ({s: s.iterators[depth] for s in group} for depth in range(count))
    return tuple(ScheduleDimension({s: variable(x[s]) for s in group}, x) for x in levels)


def _enumerate_conflicts(source: Statement, target: Statement, depth: int) -> Iterator[_Conflict]:
    """Yield the access pairs that vector code would run in the wrong order, if they overlap."""
    for (k, first), (j, second) in product(enumerate(source.accesses), enumerate(target.accesses)):
        is_backward = (source.position or (), k) >= (target.position or (), j)
        if is_backward and first.array is second.array and (first.is_write or second.is_write):
            conflict = _Conflict(source, first, target, second, depth)
            if not (first.reduction_kind and second.reduction_kind and conflict.is_invariant):
                yield conflict


def _find_cycle(bands: BandAnalysis, statement: Statement) -> Group:
    """Return the statements that cannot be distributed from `statement` in its innermost loop."""
    depth, statements = len(statement.iterators), bands.dependences.scop.source_statements
    group = tuple(s for s in statements if s.get_common_depth(statement) == depth)
    components = bands.find_components(group, _create_source_dimensions(group, depth - 1))
    return next(component for component in components if statement in component)


def _find_obstacle(
    bands: BandAnalysis, cycle: Group, depth: int, lane_count: int
) -> tuple[str, _Conflict] | None:
    """Return the text and the accesses of a dependence in `cycle`, shorter than `lane_count`."""
    *outer, loop = _create_source_dimensions(cycle, depth + 1)
    edges = bands.find_edges(cycle, tuple(outer))
    # Steps of a reduction may be reordered, but lanes that share only some elements cannot combine.
    for s in (s for s in cycle if s.reductions and (s, s) in bands.dependences.conflicts):
        same_outer = Set.from_constraints(f"{dim.get_distance(s, s)} = 0" for dim in outer)
        edges[s, s] = bands.dependences.conflicts[s, s] & same_outer
    conflicts = (c for edge in edges for c in _enumerate_conflicts(*edge, depth))
    for c in sorted(conflicts, key=_Conflict.get_rank):
        overlap = format_same_element(c.source, c.first.subscripts, c.target, c.second.subscripts)
        distance = loop.get_distance(c.source, c.target)
        pairs = edges[c.source, c.target] & f"{overlap} and {distance} > 0"
        if pairs and (minimum := pairs.find_minimum(distance) or 1) < lane_count:
            return c.format_cause(minimum, pairs.find_maximum(distance)), c
    return None


def _compare_costs(statement: Statement, ranking: Sequence[CostedKernel]) -> str | None:
    for cost, kernel in ranking:
        if kernel.vector and (iterator := kernel.vector.bases.get(statement)):
            return (
                f"from cold caches it takes about {ranking[0].cost.total:.3g} cycles, "
                f"and {cost.total:.3g} with {kernel.lane_count} lanes along {iterator}"
            )
    return None


def explain_scalar_statements(
    search: ScheduleSearch, rankings: Sequence[Sequence[CostedKernel]]
) -> list[str]:
    """Return a remark for each cause that keeps hot statements out of the vector kernels."""
    by_statement = {s: ranking for ranking in rankings for s in ranking[0].kernel.group}
    find_obstacle = cache(partial(_find_obstacle, search.bands))
    statements_by_cause: dict[tuple[str, str], list[Statement]] = {}
    for statement in search.list_hot_statements():
        ranking = by_statement.get(statement, ())
        vector = ranking[0].kernel.vector if ranking else None
        iterator = vector.bases.get(statement) if vector else None
        if statement in search.tiled or (iterator and not statement.get_lane_plan(iterator)):
            continue
        lane_count = search.generator.create_body((statement,), search.extents).native_lanes
        cycle = _find_cycle(search.bands, statement)
        obstacle = find_obstacle(cycle, len(statement.iterators) - 1, lane_count)
        if iterator and not (obstacle and obstacle[1].ordered_reduction):
            continue
        costs = None if iterator else _compare_costs(statement, ranking)
        parts = [obstacle and obstacle[0], costs, obstacle and obstacle[1].find_advice()]
        neighbors = tuple(s for s in ranking[0].kernel.group if s not in cycle) if ranking else ()
        cause = "; ".join(filter(None, parts)) or (
            f"sharing a scalar loop with {format_names(neighbors)} is the cheapest plan"
            if neighbors
            else "its innermost loop has no short dependence, but no vector kernel fits the nest"
        )
        statements_by_cause.setdefault(("part of " * bool(iterator), cause), []).append(statement)
    return [
        f"the schedule keeps {extent}{format_names(tuple(statements))} scalar: {cause}"
        for (extent, cause), statements in statements_by_cause.items()
    ]
