"""Plans the shuffles and inserts that gather lanes from any number of sources into vectors."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from functools import reduce
from itertools import chain
from typing import Literal, NamedTuple

from xdsl.ir import Attribute, Operation

from vdialects.upstream.types import match_vector

from ..machine import Machine
from .butterfly import Layout, Stage, find_cheapest_stages
from .costs import POISON, Mask, ceil_power_of_two, get_cost_table
from .moves import (
    estimate_move_cost,
    get_constant_lane_bytes,
    get_lane_bit_width,
    get_vector_width,
    is_undef,
    is_uniform,
    make_vector_type,
)
from .plans import LaneOrigin, Lanes, Plan, Step, plan_poison, sum_plan_costs


def is_identity_mask(mask: Sequence[int], width: int, start: int = 0) -> bool:
    """Return whether `mask` selects the `width` lanes from `start` in order, ignoring poison."""
    return len(mask) == width and all(m in (POISON, start + i) for i, m in enumerate(mask))


def collect_sources(lanes: Lanes) -> list[Plan]:
    return list(dict.fromkeys(lane[0] for lane in lanes if lane))


class _PartialResult(NamedTuple):
    """The lanes that one source contributes to a result."""

    source: Plan
    mask: Mask


def _make_identity_mask(mask: Sequence[int]) -> Mask:
    return tuple(POISON if lane == POISON else i for i, lane in enumerate(mask))


class Planner:
    """Plans moves for one lane type. Steps are interned, so results share equal steps.

    Sources are merged in the order of their `ranks`, and otherwise of their first lanes.
    """

    def __init__(
        self,
        lane_type: Attribute,
        machine: Machine,
        as_llvm: bool = False,
        ranks: Mapping[Plan, int] = {},
    ) -> None:
        self.ranks = ranks
        self.lane_type = lane_type
        self.lane_bit_width = get_lane_bit_width(lane_type)
        self.table = get_cost_table(machine)
        self.as_llvm = as_llvm
        self._steps: dict[Hashable, Step] = {}

    def get_width(self, source: Plan) -> int:
        return get_vector_width(source.type, self.lane_type)

    def _intern_move(
        self,
        kind: Literal["shuffle", "insert", "extract", "splat", "poison"],
        operands: tuple[Plan, ...],
        mask: Mask,
    ) -> Step:
        if (step := self._steps.get(key := (kind, operands, mask))) is None:
            width = self.get_width(operands[0]) if kind == "insert" else len(mask)
            type = self.lane_type if kind == "extract" else make_vector_type(self.lane_type, width)
            cost = estimate_move_cost(
                self.table, kind, mask, tuple(map(self.get_width, operands)), self.lane_bit_width
            )
            step = self._steps[key] = Step(kind, type, operands, mask, cost)
        return step

    def plan_elementwise(
        self, op: Operation, operands: Sequence[Plan], width: int | None, cost: float
    ) -> Step:
        """Plan a clone of the elementwise `op` on `width` lanes, or on scalars if it is None."""
        type = self.lane_type if width is None else make_vector_type(self.lane_type, width)
        step = Step("compute", type, tuple(operands), op, cost)
        return self._steps.setdefault((op, step.operands, width), step)

    def plan_constant(self, lanes: Sequence[bytes | None]) -> Step:
        """Plan a constant vector. A lane that is None may hold any value except poison."""
        type = make_vector_type(self.lane_type, len(lanes))
        if (filler := next(filter(None, lanes), None)) is None:
            return self._steps.setdefault(type, Step("undef", type, (), (), 0))
        data = b"".join(lane or filler for lane in lanes)
        return self._steps.setdefault(data, Step("constant", type, (), data, 0))

    def plan_poison(self, width: int) -> Step:
        return self._intern_move("poison", (), (POISON,) * width)

    def plan_insert(self, base: Plan, scalar: Plan, index: int) -> Step:
        return self._intern_move("insert", (base, scalar), (index,))

    def plan_splat(self, scalar: Plan, width: int) -> Plan:
        if self.as_llvm:
            return self.plan_unary_shuffle(
                self.plan_insert(self.plan_poison(width), scalar, 0), (0,) * width
            )
        return self._intern_move("splat", (scalar,), (0,) * width)

    def plan_unary_shuffle(self, source: Plan, mask: Mask) -> Plan:
        """Plan a shuffle of `source` alone, or return `source` if `mask` is the identity."""
        if is_identity_mask(mask, self.get_width(source)):
            return source
        return self._intern_move("shuffle", (source,), mask)

    def plan_shuffle(self, first: Plan, second: Plan, mask: Mask) -> Step:
        """Plan a shuffle of two sources. For `llvm`, the narrower is padded to the same width."""
        if not self.as_llvm:
            return self._intern_move("shuffle", (first, second), mask)
        offset, width = self.get_width(first), max(self.get_width(first), self.get_width(second))
        padded = tuple(
            self.plan_unary_shuffle(
                source, tuple(i if i < self.get_width(source) else POISON for i in range(width))
            )
            for source in (first, second)
        )
        mask = tuple(lane if lane < offset else lane - offset + width for lane in mask)
        return self._intern_move("shuffle", padded, mask)

    def plan_scalar(self, lane: LaneOrigin) -> Plan:
        if lane is None:
            return plan_poison(self.lane_type)
        source, index = lane
        if source.type == self.lane_type:
            return source
        if (known_lanes := self._get_known_lanes(source)) is None:
            return self._intern_move("extract", (source,), (index,))
        data = known_lanes[index]
        return Step("undef" if data is None else "constant", self.lane_type, (), data or (), 0)

    def _get_known_lanes(self, source: Plan) -> Sequence[bytes | None] | None:
        """Return the bytes of each lane of a constant, or None for each lane of an undef."""
        if isinstance(source, Step):
            return None
        if is_undef(source) and match_vector(self.lane_type) is None:
            return [None] * self.get_width(source)
        lanes = get_constant_lane_bytes(source)
        return [b"".join(lanes)] if lanes and source.type == self.lane_type else lanes

    def plan_vector(self, lanes: Lanes) -> Plan:
        """Plan a vector of `lanes`, with the constant and undef ones merged into one source."""
        sources = collect_sources(lanes)
        known = {s: data for s in sources if (data := self._get_known_lanes(s)) is not None}
        if not known:
            return self._gather_lanes(lanes)
        if len(sources) == 1 and (unchanged := self._gather_lanes(lanes)) is sources[0]:
            return unchanged
        # A constant scalar may be cheaper to insert than to blend in.
        vectors = {s: data for s, data in known.items() if s.type != self.lane_type}
        candidates = [self._merge_known_lanes(lanes, vectors, len(lanes))]
        if len(vectors) < len(known):
            candidates.append(self._merge_known_lanes(lanes, known, len(lanes)))
        # An `llvm` shuffle takes operands of one width, so a constant of that width saves padding.
        widths = {self.get_width(s) for s in sources if s not in known and s.type != self.lane_type}
        if self.as_llvm and len(widths) == 1 and len(lanes) not in widths:
            candidates.append(self._merge_known_lanes(lanes, known, *widths))
        plans = (self._gather_lanes(candidate) for candidate in candidates if candidate)
        return min(plans, key=lambda plan: sum_plan_costs([plan]))

    def _merge_known_lanes(
        self, lanes: Lanes, known: Mapping[Plan, Sequence[bytes | None]], width: int
    ) -> Lanes | None:
        """Return `lanes` with one constant of `width` lanes for the `known` sources, or None."""
        data = {
            i: known[lane[0]][lane[1]] for i, lane in enumerate(lanes) if lane and lane[0] in known
        }
        constant_lanes: list[bytes | None] = [None] * width
        new_indices: dict[int, int] = {}
        for index, lane_data in data.items():
            for new_index in chain([index % width], range(width)):
                if lane_data is None or constant_lanes[new_index] in (None, lane_data):
                    constant_lanes[new_index] = lane_data or constant_lanes[new_index]
                    new_indices[index] = new_index
                    break
            else:
                return None
        constant = self.plan_constant(constant_lanes)
        return tuple(
            (constant, new_indices[i]) if i in data else lane for i, lane in enumerate(lanes)
        )

    def _get_merge_order(self, source: Plan) -> tuple[bool, int]:
        is_constant = isinstance(source, Step) and source.kind in ("constant", "undef")
        return is_constant, self.ranks.get(source, 0)

    def _gather_lanes(self, lanes: Lanes) -> Plan:
        """Plan a vector of `lanes`: k - 1 shuffles for k sources, then scalar inserts."""
        width = len(lanes)
        masks: dict[Plan, list[int]] = {}
        for index, lane in enumerate(lanes):
            if lane is not None:
                if lane[0] not in masks:
                    masks[lane[0]] = [POISON] * width
                masks[lane[0]][index] = lane[1]
        parts: list[_PartialResult] = []
        scalars: list[tuple[Plan, int]] = []
        for source, mask in sorted(masks.items(), key=lambda item: self._get_merge_order(item[0])):
            if source.type != self.lane_type:
                parts.append(self._make_part(source, tuple(mask)))
            elif mask.count(0) == 1:
                scalars.append((source, mask.index(0)))
            else:
                parts.append(
                    _PartialResult(self.plan_splat(source, width), _make_identity_mask(mask))
                )
        full_vector = self._merge_all_parts(parts) if parts else self.plan_poison(width)
        for scalar, index in scalars:
            full_vector = self.plan_insert(full_vector, scalar, index)
        return full_vector

    def _make_part(self, source: Plan, mask: Mask) -> _PartialResult:
        if isinstance(source, Step) or not is_uniform(source):
            return _PartialResult(source, mask)
        width = self.get_width(source)
        return _PartialResult(
            source, tuple(m if m == POISON else m % width for m in _make_identity_mask(mask))
        )

    def _merge_parts(self, first: _PartialResult, second: _PartialResult) -> _PartialResult:
        offset = self.get_width(first.source)
        pairs = zip(first.mask, second.mask, strict=True)
        mask = tuple(a if b == POISON else b + offset for a, b in pairs)
        return _PartialResult(
            self.plan_shuffle(first.source, second.source, mask), _make_identity_mask(mask)
        )

    def _merge_as_tree(self, parts: Sequence[_PartialResult]) -> _PartialResult:
        if len(parts) == 1:
            return parts[0]
        half = (len(parts) + 1) // 2
        return self._merge_parts(
            self._merge_as_tree(parts[:half]), self._merge_as_tree(parts[half:])
        )

    def _merge_packed(
        self, parts: Sequence[_PartialResult], last: _PartialResult
    ) -> _PartialResult:
        """Pack the distinct lanes of the other `parts` into a vector, and merge in `last`."""
        others = [part for part in parts if part is not last]
        width, expansion_mask = len(last.mask), [POISON] * len(last.mask)
        packed: list[_PartialResult] = []
        start = 0
        for source, mask in others:
            lanes = sorted(set(mask) - {POISON})
            for index, lane in enumerate(mask):
                if lane != POISON:
                    expansion_mask[index] = start + lanes.index(lane)
            packed.append(
                _PartialResult(source, (*[POISON] * start, *lanes, *[POISON] * width)[:width])
            )
            start += len(lanes)
        return self._merge_parts(
            _PartialResult(self._merge_as_tree(packed).source, tuple(expansion_mask)), last
        )

    def _merge_all_parts(self, parts: Sequence[_PartialResult]) -> Plan:
        if len(parts) == 1:
            return self.plan_unary_shuffle(*parts[0])
        candidates = [self._merge_as_tree(parts)]
        if len(parts) > 2:
            candidates += (
                reduce(self._merge_parts, parts),
                reduce(self._merge_parts, reversed(parts)),
            )
        if len(parts) == 3:
            candidates += (self._merge_packed(parts, last) for last in parts)
        return min(
            (candidate.source for candidate in candidates), key=lambda plan: sum_plan_costs([plan])
        )

    def plan_vectors(self, results: Sequence[Lanes]) -> list[Plan]:
        """Plan several vectors from the same sources, through a butterfly if that is cheaper."""
        candidates = [results, *self._generate_butterfly_lanes(results)]
        return min(
            ([self.plan_vector(lanes) for lanes in candidate] for candidate in candidates),
            key=sum_plan_costs,
        )

    def _generate_butterfly_lanes(self, results: Sequence[Lanes]) -> Iterator[list[Lanes]]:
        """Yield `results` in terms of a butterfly's vectors, before its last stage and after it."""
        if len(results) < 2 or (address_bits := self._infer_address_bits(results)) is None:
            return
        sources, target_layout = address_bits
        width = self.get_width(sources[0])
        stages = find_cheapest_stages(
            self.table, width.bit_length() - 1, target_layout, self.lane_bit_width
        )
        vectors = {
            (vector_index, 0): (source, [(source, i) for i in range(width)])
            for vector_index, source in enumerate(sources)
        }
        for stage_count, stage in enumerate(stages, 1):
            vectors = self._apply_stage(stage, vectors)
            if stage_count >= len(stages) - 1:
                lane_locations: dict[LaneOrigin, LaneOrigin] = {
                    origin: (vector, i)
                    for vector, origins in vectors.values()
                    for i, origin in enumerate(origins)
                }
                yield [tuple(map(lane_locations.get, lanes)) for lanes in results]

    def _apply_stage(self, stage: Stage, vectors: _ButterflyVectors) -> _ButterflyVectors:
        new_vectors: _ButterflyVectors = {}
        bit = 1 << stage.bit
        for (vector_index, branch), (first, origins) in vectors.items():
            if not vector_index & bit:
                second, second_origins = vectors[vector_index | bit, branch]
                pair_origins = origins + second_origins
                for result, mask in enumerate(stage.masks):
                    step = self.plan_shuffle(first, second, mask)
                    new_vectors[vector_index, 2 * branch + result] = (
                        step,
                        [pair_origins[lane] for lane in mask],
                    )
        return new_vectors

    def _infer_address_bits(self, results: Sequence[Lanes]) -> tuple[list[Plan], Layout] | None:
        """Return the ordered sources and the `Layout` of `results`, if they fit a butterfly.

        A wrong guess only raises the cost: the final shuffles read each lane from its actual index.
        """
        lanes = [lane for lane in results[0] if lane]
        sources = collect_sources(results[0])
        if len(sources) < 2 or len(lanes) != len(results[0]):
            return None
        type, width = sources[0].type, self.get_width(sources[0])
        if type == self.lane_type or any(source.type != type for source in sources):
            return None
        if any(n != ceil_power_of_two(n) for n in (width, len(lanes), len(sources))):
            return None
        target_layout: list[int] = []
        for k in range(len(lanes).bit_length() - 1):
            source, index = lanes[1 << k]
            if source is sources[0]:
                target_layout.append((index ^ lanes[0][1]).bit_length() - 1)
            else:
                target_layout.append(~sum(label < 0 for label in target_layout))
        if len(set(target_layout)) != len(target_layout) or 1 << sum(
            label < 0 for label in target_layout
        ) != len(sources):
            return None
        unused_bits = [k for k in range(width.bit_length() - 1) if k not in target_layout]
        extra_count = max(0, width.bit_length() - 1 - len(target_layout))
        return sources, (*target_layout, *unused_bits[len(unused_bits) - extra_count :])


_ButterflyVectors = dict[tuple[int, int], tuple[Plan, list[tuple[Plan, int]]]]
"""Each vector of a butterfly with its lanes' origins, by remaining index bits and stage results."""
