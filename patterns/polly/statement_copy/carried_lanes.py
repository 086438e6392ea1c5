"""Passes vector lanes between iterations in registers, where accesses overlap at an offset.

A wavefront over one rolling row loads what the previous iteration stored, one lane further, and
overwrites all lanes of that store but one. Only one element enters and one leaves each iteration:

    for t:                              for t:
        x = R[t : t-4 : -1]                 x = shuffle(R[t], y)
        y = f(x)                   =>       y = f(x)
        R[t : t-4 : -1] = y                 R[t - 3] = y[3]
                                        R[t : t-3 : -1] = y[0:3]
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import batched, groupby

from xdsl.dialects import arith, scf, vector
from xdsl.ir import SSAValue
from xdsl.rewriter import InsertPoint, Rewriter

from vdialects import polly

from ...builder import OpBuilder
from ...machine import Machine
from ...vector.costs import POISON
from ...vector.permute import permute
from ..recipes.carried import MIN_CARRIED_LANE_COUNT
from ..recipes.lane_ops import build_guarded, build_zero, extract_lane
from ..scop.lanes import get_row_stride
from .loop_rewriter import LoopRewriter
from .references import Load, Reference, Store
from .subscript_reader import SubscriptReader

type _Element = tuple[int, ...]
"""The constants of an element's subscripts. Those of one array have the same variable parts."""
type _Source = tuple[polly.StridedOp, int, bool]
"""The access and the lane that last held an element, and whether in the previous iteration."""
type _Lane = tuple[SSAValue, int] | None
type _FinalStore = tuple[Reference, int, list[tuple[int, int]], Store]
"""A segment, its sources' width, each element's loop result and lane, and its origin."""


class _ArrayLanes:
    """Follows the elements of one array through the lanes of its accesses in a loop."""

    def __init__(self, references: Mapping[polly.StridedOp, Reference], step: _Element) -> None:
        self.references, self.step = references, step
        self.elements = {op: _list_elements(ref) for op, ref in references.items()}
        self.stores = [op for op in references if isinstance(op, Store)]
        self.stored = {element for op in self.stores for element in self.elements[op]}
        self.final = {e: (op, k) for op in references for k, e in enumerate(self.elements[op])}
        """The access and the lane that hold each element at the end of an iteration."""
        known = {self._advance(e): (*holder, True) for e, holder in self.final.items()}
        written = set(map(self._advance, self.stored))
        self.sources: dict[Load, list[_Source | None]] = {}
        self.reloads: list[Load] = []
        """The loads of what this iteration or the previous one has stored."""
        for op, elements in self.elements.items():
            if isinstance(op, Load):
                self.sources[op] = list(map(known.get, elements))
                self.reloads += [op] * (not written.isdisjoint(elements))
            else:
                written.update(elements)
            known |= {element: (op, k, False) for k, element in enumerate(elements)}

    def _advance(self, element: _Element) -> _Element:
        """Return the constants by which the next iteration refers to `element`."""
        return tuple(x - step for x, step in zip(element, self.step, strict=True))

    def is_available(self, load: Load) -> bool:
        return self.sources[load].count(None) <= 1

    def is_shifted(self, load: Load) -> bool:
        return any(source and source[1] != k for k, source in enumerate(self.sources[load]))

    def find_deferred_stores(self) -> tuple[dict[Store, list[int]], dict[_Element, int]]:
        """Return the stores that only one lane, or none, outlives, each with that lane.

        Also return the elements that are then only in registers at the end of an iteration, each
        with its age: the number of iterations since it was stored.
        """
        live_lanes: dict[Store, list[int]] = {}
        pending: dict[_Element, int] = {}
        later: set[_Element] = set()
        for store in reversed(self.stores):
            paths = [[] if e in later else self._follow_element(e) for e in self.elements[store]]
            later.update(self.elements[store])
            if paths.count(None) <= 1:
                live_lanes[store] = [lane for lane, path in enumerate(paths) if path is None]
                pending |= {e: age for path in paths for age, e in enumerate(path or ())}
        return live_lanes, pending

    def _follow_element(self, element: _Element) -> list[_Element] | None:
        """List `element` for each iteration until it is overwritten; None if it leaves first."""
        path = [element]
        while (element := self._advance(element)) not in self.stored:
            if element not in self.final:
                return None
            path.append(element)
        return path


def _list_elements(ref: Reference) -> list[_Element]:
    axes = list(zip(ref.subscripts, ref.strides, strict=True))
    return [tuple(x.constant + step * k for x, step in axes) for k in range(ref.lane_count)]


def _collect_lanes(lanes: Sequence[_Lane], width: int, build: OpBuilder) -> SSAValue:
    """Build the vector of `lanes`, which are taken from vectors of `width` lanes."""
    sources = list(dict.fromkeys(lane[0] for lane in lanes if lane))
    mask = [sources.index(lane[0]) * width + lane[1] if lane else POISON for lane in lanes]
    return permute(sources, mask, build)


class _LaneCarrier(LoopRewriter):
    def __init__(self, loop: scf.ForOp, reader: SubscriptReader, machine: Machine) -> None:
        super().__init__(loop, reader, machine)
        self.final_stores: dict[int, list[_FinalStore]] = {}
        """By the age of their elements."""

    def carry_arrays(self) -> None:
        references = {op: ref for ref, ops in self.accesses.items() for op in ops}
        arrays: dict[SSAValue, dict[polly.StridedOp, Reference]] = {}
        for op in self.body.ops:
            if isinstance(op, polly.StridedOp) and op in references:
                arrays.setdefault(op.array, {})[op] = references[op]
        for accesses in arrays.values():
            if lanes := self._analyze_array(accesses):
                self._carry_array(lanes)

    def _analyze_array(self, accesses: Mapping[polly.StridedOp, Reference]) -> _ArrayLanes | None:
        """Return None unless the accesses are vectors of one shape that move at a constant step."""
        first = next(iter(accesses.values()))
        is_strided = abs(get_row_stride(first.array, first.strides) or 0) > 1
        if not (
            (is_strided or self.last_stores.list_references(first.array))
            and first.lane_count >= MIN_CARRIED_LANE_COUNT
            and first.has_distinct_lanes
            and not (first.mask or first.is_disjoint)
            and len({_drop_constants(ref) for ref in accesses.values()}) == 1
            and all(x.is_linear_in(self.counter) for x in first.subscripts)
            and self._find_later_reference(first, 1) not in (None, first)
        ):
            return None
        return _ArrayLanes(accesses, tuple(x[self.counter] * self.step for x in first.subscripts))

    def _carry_array(self, lanes: _ArrayLanes) -> None:
        available = list(filter(lanes.is_available, lanes.sources))
        # Memory may be stale only if no load reads from it what a register holds.
        can_defer = all(load in available or not any(x) for load, x in lanes.sources.items())
        live_lanes, pending = lanes.find_deferred_stores() if can_defer else ({}, {})
        if pending:
            loads = available
        elif lanes.stores:
            loads = [load for load in available if load in lanes.reloads]
        else:  # `Interleaved` is better, unless each load is one of the previous iteration.
            loads = available if len(available) == len(lanes.sources) else []
        if not (pending or any(map(lanes.is_shifted, loads))):
            return
        values = self._replace_loads(lanes, loads, {lanes.final[e][0] for e in pending})
        if pending:
            for age in sorted(set(pending.values())):
                elements = [element for element in pending if pending[element] == age]
                self._plan_final_stores(lanes, elements, age, values)
            for store, live in live_lanes.items():
                build = OpBuilder.at(InsertPoint.before(store), store.location)
                for lane in live:
                    ref = lanes.references[store].select_segment(lane, 0, 0)
                    ref.emit_access(extract_lane(store.value, lane, build), self.reader, build)
                Rewriter.erase_op(store)

    def _replace_loads(
        self, lanes: _ArrayLanes, loads: Sequence[Load], live_out: Iterable[polly.StridedOp]
    ) -> dict[polly.StridedOp, int]:
        """Replace `loads` by shuffles. Return the `iter_arg` index of each carried access."""
        first = next(iter(lanes.references))
        width, type = len(lanes.elements[first]), _get_value(first).type
        initial: dict[polly.StridedOp, list[_Lane]] = {}
        for load in loads:
            if carried := [(k, x) for k, x in enumerate(lanes.sources[load]) if x and x[2]]:
                build = self._create_builder(self.preheader, load)
                start = self._load_before_loop(lanes.references[load], build)
                for index, (op, lane, _) in carried:
                    initial.setdefault(op, [None] * width)[lane] = start, index
        build = self._create_builder(self.preheader, first)
        previous: dict[polly.StridedOp, SSAValue] = {}
        indices: dict[polly.StridedOp, int] = {}
        for op in filter({*initial, *live_out}.__contains__, lanes.references):
            start = _collect_lanes(initial[op], width, build) if op in initial else None
            indices[op] = len(self.initial_values)
            previous[op] = self._add_iter_arg(start or build_zero(type, build))
            self._yield_value(_get_value(op))
        for load in reversed(loads):  # An earlier load is still there for a later one to use.
            build = OpBuilder.at(InsertPoint.before(load), load.location)
            parts: list[_Lane] = []
            for index, source in enumerate(lanes.sources[load]):
                if source is None:
                    ref = lanes.references[load].select_segment(index, 0, 0)
                    element = ref.emit_load(self.reader, build)
                    parts.append((build(vector.BroadcastOp, element, type=type), index))
                else:
                    op, lane, is_carried = source
                    parts.append((previous[op] if is_carried else _get_value(op), lane))
            Rewriter.replace_op(load, [], [_collect_lanes(parts, width, build)])
        return indices

    def _plan_final_stores(
        self,
        lanes: _ArrayLanes,
        pending: Iterable[_Element],
        age: int,
        indices: Mapping[polly.StridedOp, int],
    ) -> None:
        """Cut the `pending` elements of the last iteration into segments of one row."""
        first = _drop_constants(lanes.references[lanes.stores[0]])
        lower, upper = map(self.reader.read_index, (self.loop.lb, self.loop.ub))
        last = lower + (upper - lower - 1) // self.step * self.step
        numbered = enumerate(sorted(pending))
        for _, run in groupby(numbered, lambda x: (*x[1][:-1], x[1][-1] - x[0])):
            for segment in batched((element for _, element in run), first.lane_count, strict=False):
                subscripts = tuple(x + k for x, k in zip(first.subscripts, segment[0], strict=True))
                ref = replace(first, subscripts=subscripts).substitute_name(self.counter, last)
                sources = [
                    (indices[op], lane) for op, lane in map(lanes.final.__getitem__, segment)
                ]
                ref = ref.select_segment(0, 0, len(segment) if segment[1:] else 0)
                store = ref, first.lane_count, sources, lanes.stores[-1]
                self.final_stores.setdefault(age, []).append(store)

    def _emit_epilogue(self, results: Sequence[SSAValue]) -> None:
        """In a loop too short for its age, an element was only loaded, and must not be stored."""
        for age, stores in self.final_stores.items():
            build, is_stored = self._create_builder(self.preheader, self.loop), None
            if age:
                length = build(arith.SubiOp, self.loop.ub, self.loop.lb)
                is_stored = build.compare("ugt", length, build.constant(age * self.step))
            build_guarded(is_stored, [], partial(self._emit_final_stores, stores, results), build)

    def _emit_final_stores(
        self, stores: Iterable[_FinalStore], results: Sequence[SSAValue], build: OpBuilder
    ) -> Sequence[SSAValue]:
        for ref, width, sources, origin in stores:
            build.location = origin.location
            lanes = [(results[index], lane) for index, lane in sources]
            is_vector = ref.lane_count > 0
            value = (
                _collect_lanes(lanes, width, build) if is_vector else extract_lane(*lanes[0], build)
            )
            ref.emit_access(value, self.reader, build)
        return ()


def _get_value(op: polly.StridedOp) -> SSAValue:
    return op.value if isinstance(op, Store) else op.results[0]


def _drop_constants(ref: Reference) -> Reference:
    return replace(ref, subscripts=tuple(x.variable_part for x in ref.subscripts))


def carry_lanes(loop: scf.ForOp, reader: SubscriptReader, machine: Machine) -> scf.ForOp:
    """Rewrite `loop` as the module describes, and return the loop that replaces it."""
    carrier = _LaneCarrier(loop, reader, machine)
    carrier.carry_arrays()
    return carrier.rebuild_loop()
