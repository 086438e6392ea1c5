"""Gives each contraction its register tile, its loop order and the neighbours that join it."""

from collections.abc import Iterable, Sequence

from ...scop.model import Statement
from ..cost.cost_model import CostModel
from ..cost.throughput import CopyShape
from ..cost.traffic import Cost
from ..search_space.bands import Dimensions, Group
from ..search_space.extents import Extents
from ..search_space.kernel_body import UNBOUNDED
from .matching import (
    Contraction,
    Renaming,
    are_elements_independent,
    match_contraction,
    match_neighbor,
    uses_iterator,
)
from .tiles import RegisterTile, TileSearch
from .tree import TiledContraction

_MAX_UNROLLED_OP_COUNT = 10
"""For a neighbour. Larger ones load the tile again, from L1, a row at a time."""
_MIN_INSTANCE_COUNT = 1024


class ContractionPlanner:
    """Plans contractions inside the `fixed` loops."""

    def __init__(self, model: CostModel, fixed: Dimensions, extents: Extents) -> None:
        self.model, self.bands = model, model.generator.bands
        self.fixed, self.extents = fixed, extents
        self.get_features = model.generator.get_features

    def split_components(
        self, components: Sequence[Group]
    ) -> list[tuple[Group, tuple[Cost, TiledContraction] | None]]:
        """Split the ordered `components` into tiles with plans, and the runs between those."""
        parts: list[tuple[Group, tuple[Cost, TiledContraction] | None]] = []
        remaining, before = list(components), list[Group]()
        while remaining:
            component = remaining.pop(0)
            if (found := self._plan_tile(component, before, remaining)) is None:
                before.append(component)
                continue
            members = tuple(found[1].members)
            others = tuple(s for group in before for s in group if s not in members)
            parts += [(others, None), (members, found)]
            remaining, before = [group for group in remaining if group[0] not in members], []
        parts.append((tuple(s for group in before for s in group), None))
        return [part for part in parts if part[0]]

    def _plan_tile(
        self, component: Group, before: Sequence[Group], after: Sequence[Group]
    ) -> tuple[Cost, TiledContraction] | None:
        statement, model, extents = component[0], self.model, self.extents
        if len(component) > 1 or extents.count_instances(statement) < _MIN_INSTANCE_COUNT:
            return None
        if (contraction := match_contraction(statement, self.fixed, self.bands)) is None:
            return None
        if (best := (search := TileSearch(contraction, model, extents)).find_best_tile()) is None:
            return None
        cycles, tile = best
        members: dict[Statement, Renaming] = {statement: {n: n for n in contraction.parallel}}
        self._add_neighbors(contraction, tile, members, reversed(before))
        members = dict(reversed(members.items()))
        self._add_neighbors(contraction, tile, members, after)
        others = [s for s in members if s is not statement]
        cycles += sum(self._estimate_neighbor(s, members[s][tile.vector], tile) for s in others)
        footprint = model.traffic.compute_footprint(tuple(members), extents)
        rolled, order = list(filter(self._is_large, others)), self._order_loops(contraction, tile)
        plan = TiledContraction(contraction, tile, members, rolled, order, search.native)
        return model.traffic.make_cold_cost(cycles, footprint), plan

    def _is_large(self, statement: Statement) -> bool:
        costs = (cost for _, cost, _, _ in self.get_features(statement).ops)
        return sum(cost.count for cost in costs) > _MAX_UNROLLED_OP_COUNT

    def _add_neighbors(
        self,
        contraction: Contraction,
        tile: RegisterTile,
        members: dict[Statement, Renaming],
        candidates: Iterable[Group],
    ) -> None:
        """Add the leading `candidates` that work on the elements of the tile to `members`."""
        for statement, *cycle in candidates:
            renaming = match_neighbor(contraction, statement, self.fixed, self.bands)
            if cycle or renaming is None:
                return
            features, lane = self.get_features(statement), ((renaming[tile.vector], 1),)
            scattered = {
                access.array
                for access in statement.accesses
                if features.get_stride(access, lane) not in (0, 1)
            }
            # The tile's own elements pass in registers, unless the statement loops over its rows.
            if scattered - (set() if self._is_large(statement) else {contraction.store.array}):
                return
            if not are_elements_independent(
                {**members, statement: renaming}, self.fixed, self.bands
            ):
                return
            members[statement] = renaming

    def _estimate_neighbor(self, statement: Statement, vector: str, tile: RegisterTile) -> float:
        direction, machine = tuple((name, 1) for name in statement.iterators), self.model.machine
        shape = CopyShape(direction, ((vector, 1),), tile.lane_count, (), ())
        usage = self.model.get_usage((statement,), (shape,))
        cycles = usage.estimate_cycles(machine, machine.vector_bits, UNBOUNDED)
        return cycles * self.extents.count_instances(statement) / tile.lane_count

    def _order_loops(self, contraction: Contraction, tile: RegisterTile) -> list[str]:
        """Keep a block of lanes' operands in cache while the rest streams, or else the reverse."""
        operands = [a for a in contraction.operands if uses_iterator(a, tile.vector)]
        batch = [
            name
            for name in contraction.parallel
            if name not in (tile.vector, tile.jam)
            and any(uses_iterator(access, name) for access in tile.panels or operands)
        ]
        rows = [n for n in contraction.parallel if n not in (*batch, tile.vector, tile.jam)]
        rows += [tile.jam] if tile.jam else []
        traffic = self.model.traffic
        sizes = traffic.compute_array_bytes((contraction.statement,), self.extents)
        operand_bytes = sum(sizes[array] for array in {access.array for access in operands})
        is_resident = operand_bytes <= min(traffic.capacities[1], sum(sizes.values())) / 2
        if is_resident and not tile.panels:
            return [*batch, *rows, tile.vector]
        return [*batch, tile.vector, *rows]
