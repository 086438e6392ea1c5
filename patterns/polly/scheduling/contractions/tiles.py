"""Chooses the register tile of a contraction, and which of its operands are packed."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product
from math import ceil, prod
from typing import NamedTuple

from ....isl.linear import variable
from ...scop.constant_copies import find_constant_elements
from ...scop.model import Access, get_affine_subscripts
from ..cost.cost_model import CostModel
from ..cost.throughput import CopyShape
from ..search_space.extents import Extents
from ..search_space.kernel_body import UNBOUNDED
from .matching import Contraction, uses_iterator

_VECTOR_COUNTS = (2, 1, 4, 8)
"""The registers in one row of a tile. Of equally cheap tiles, the first is taken."""
_SCRATCH_REGISTER_COUNT = 2
_MAX_JAM_FACTOR = 12
_MAX_OP_COUNT = 24
_MIN_REUSE_TO_PACK = 32
"""Contiguous lanes are packed only to align them, which takes this many uses to repay."""
_PART_PENALTY = 0.01
"""For the compile time of each further shape of tile."""
_MAX_SLOWDOWN = 2.5
"""Against a full tile with free operands. Beyond this, the general search may do better."""
_MAX_STREAMED_L2_SIZES = 8
"""Larger arrays need cache tiles along the sum, which the general search has."""


class Part(NamedTuple):
    """The values from `start` up to `stop` of an iterator, in blocks of `size`."""

    start: int
    stop: int
    size: int

    @property
    def block_count(self) -> int:
        return ceil((self.stop - self.start) / self.size)

    @property
    def is_masked(self) -> bool:
        return (self.stop - self.start) % self.size != 0


@dataclass(frozen=True)
class RegisterTile:
    """Lanes along `vector` and copies along `jam`, which stay in registers for the whole sum.

    panels: the operands that are packed at run time, for each block of lanes.
    constants: the operands that are packed whole, at compile time.
    """

    vector: str
    lane_count: int
    vector_parts: Sequence[Part]
    jam: str | None
    jam_parts: Sequence[Part]
    panels: Sequence[Access]
    constants: Sequence[Access]


def _split_lanes(length: int, lane_count: int, native: int) -> list[Part]:
    """Return the full blocks, and a narrower last one. LLVM needs powers of 2 for its sums."""
    end = length - length % lane_count
    size = max(native, 1 << (length - end - 1).bit_length())
    parts = Part(0, end, lane_count), Part(end, length, size)
    return [part for part in parts if part.start < part.stop]


def _enumerate_jam_splits(length: int, max_factor: int) -> Iterator[list[Part]]:
    """Yield splits into blocks whose sizes differ by at most 1, as 19 into 5 + 5 + 5 + 4."""
    max_factor = min(max_factor, length)
    for factor in range(max_factor, max_factor // 2, -1):
        if (count := length - ceil(length / factor) * (factor - 1)) > 0:
            parts = Part(0, count * factor, factor), Part(count * factor, length, factor - 1)
            yield [part for part in parts if part.start < part.stop]


class TileSearch:
    def __init__(self, contraction: Contraction, model: CostModel, extents: Extents) -> None:
        self.contraction, self.model, self.extents = contraction, model, extents
        self.features = model.generator.get_features(contraction.statement)
        self.lengths = extents.by_statement[contraction.statement]
        self.native = max(1, model.machine.vector_bits // self.features.max_bit_width)

    def find_best_tile(self) -> tuple[float, RegisterTile] | None:
        """Return the cheapest tile and its cycles, or None to leave it to the general search."""
        statement, machine = self.contraction.statement, self.model.machine
        if len(self.features.ops) > _MAX_OP_COUNT or self.native == 1:
            return None
        costed = [(self._estimate_cycles(tile), tile) for tile in self._enumerate_tiles()]
        if not costed:
            return None
        cycles, tile = min(costed, key=lambda candidate: candidate[0])
        ideal = replace(tile, panels=self._list_vector_operands(tile.vector), constants=())
        full = Part(0, 2 * self.native, 2 * self.native)
        factor = self._get_max_jam_factor(2) if tile.jam else 1
        step_cycles = self._estimate_step(ideal, full, factor) / (full.size * factor)
        if cycles > _MAX_SLOWDOWN * step_cycles * self.extents.count_instances(statement):
            return None
        sizes = self.model.traffic.compute_array_bytes((statement,), self._limit_to_batch())
        is_small = max(sizes.values()) <= _MAX_STREAMED_L2_SIZES * machine.l2_bytes
        # The general search can pack a computed operand, such as `alpha * A[i, k]`.
        parallel = set(self.contraction.parallel)
        has_shared_op = any(names and not parallel <= names for _, _, names, _ in self.features.ops)
        return (cycles, tile) if tile.constants or (is_small and not has_shared_op) else None

    def _limit_to_batch(self) -> Extents:
        """Return the extents for one value of the iterators that every operand depends on."""
        contraction = self.contraction
        lengths = {
            name: 1
            for name in contraction.parallel
            if all(uses_iterator(a, name) for a in contraction.operands)
        }
        return replace(
            self.extents, by_statement={contraction.statement: {**self.lengths, **lengths}}
        )

    def _get_max_jam_factor(self, vector_count: int) -> int:
        free = self.model.machine.vector_registers - _SCRATCH_REGISTER_COUNT - vector_count
        return min(_MAX_JAM_FACTOR, free // vector_count)

    def _list_vector_operands(self, vector: str) -> list[Access]:
        return [
            access
            for access in self.contraction.operands
            if uses_iterator(access, vector) and uses_iterator(access, *self.contraction.reduced)
        ]

    def _is_packable_constant(self, access: Access) -> bool:
        """Return whether a packed copy of a constant would hold each element at most once."""
        intervals = self.contraction.intervals
        return find_constant_elements(access.array) is not None and all(
            x.variable_part == variable(name)
            and name in intervals
            and intervals[name].constant_length
            for x in get_affine_subscripts(access)
            for name in x.names
        )

    def _count_uses(self, access: Access) -> int:
        """Return the number of elements of the result that share each element of `access`."""
        parallel = self.contraction.parallel
        return prod(self.lengths[name] for name in parallel if not uses_iterator(access, name))

    def _enumerate_tiles(self) -> Iterator[RegisterTile]:
        contraction, native = self.contraction, self.native
        for vector in reversed(contraction.parallel):
            if not (length := contraction.intervals[vector].constant_length):
                continue
            operands = self._list_vector_operands(vector)
            constants = list(filter(self._is_packable_constant, operands))
            variables = [access for access in operands if access not in constants]
            panels = [
                access
                for access in variables
                if self._count_uses(access) >= _MIN_REUSE_TO_PACK
                or (self._count_uses(access) > 1 and not self._is_contiguous(access, vector))
            ]
            jams = [
                name
                for name in reversed(contraction.parallel)
                if not all(uses_iterator(access, name) for access in operands)
            ]
            if not all(x in panels or self._is_contiguous(x, vector) for x in variables):
                continue
            if any(map(self._misses_cache, set(contraction.operands) - {*panels, *constants})):
                continue
            for jam, vector_count in product(jams or [None], _VECTOR_COUNTS):
                parts = _split_lanes(length, lane_count := vector_count * native, native)
                is_masked = parts[-1].is_masked
                if length <= lane_count // 2 or (is_masked and not self._can_mask()):
                    continue
                if not jam and variables and lane_count < length:
                    continue  # Whole rows stream better than strips of columns do.
                for split in self._list_jam_splits(jam, vector_count):
                    yield RegisterTile(vector, lane_count, parts, jam, split, panels, constants)

    def _misses_cache(self, access: Access) -> bool:
        """Return whether each step of the sum reuses a new row of an array that exceeds L2."""
        statement, traffic = self.contraction.statement, self.model.traffic
        size = traffic.compute_array_bytes((statement,), self._limit_to_batch())[access.array]
        stride = self.features.get_stride(access, ((self.contraction.reduced[-1], 1),))
        return (
            stride is None and self._count_uses(access) > 1 and size > self.model.machine.l2_bytes
        )

    def _can_mask(self) -> bool:
        return self.model.hardware.has_masked_moves and min(self.features.bit_widths.values()) >= 32

    def _list_jam_splits(self, jam: str | None, vector_count: int) -> list[list[Part]]:
        if jam is None:
            return [[Part(0, 1, 1)]]
        factor = self._get_max_jam_factor(vector_count)
        if length := self.contraction.intervals[jam].constant_length:
            return list(_enumerate_jam_splits(length, factor))
        return [[Part(0, self.lengths[jam], factor)]] * (factor > 1)

    def _is_contiguous(self, access: Access, vector: str) -> bool:
        return self.features.get_stride(access, ((vector, 1),)) == 1

    def _estimate_step(self, tile: RegisterTile, lanes: Part, factor: int) -> float:
        """Estimate the cycles of one step of the sum, for one tile."""
        model, contraction = self.model, self.contraction
        shape = CopyShape(
            ((contraction.reduced[-1], 1),),
            ((tile.vector, 1),),
            lanes.size,
            ((((tile.jam, 1),), factor),) if tile.jam else (),
            tuple(access.op.results[0] for access in (*tile.panels, *tile.constants)),
            lanes.is_masked,
        )
        usage = model.get_usage((contraction.statement,), (shape,))
        return usage.estimate_cycles(model.machine, model.machine.vector_bits, UNBOUNDED)

    def _estimate_exit(self, tile: RegisterTile, lanes: Part) -> float:
        """Estimate the cycles to initialise and to store one row of a tile."""
        cpu = self.model.hardware
        if not self._is_contiguous(self.contraction.store, tile.vector):
            return cpu.hoisted_lane_cycles * (lanes.stop - lanes.start) / lanes.block_count / 2
        cycles = 2 * cpu.hoisted_vector_cycles * lanes.size / self.native
        return cycles + 2 * cpu.masked_move_stores * lanes.is_masked

    def _estimate_cycles(self, tile: RegisterTile) -> float:
        contraction, cpu = self.contraction, self.model.hardware
        cycles = sum(
            lanes.block_count
            * rows.block_count
            * (
                contraction.depth * self._estimate_step(tile, lanes, rows.size)
                + rows.size * self._estimate_exit(tile, lanes)
                + cpu.loop_entry_cycles
            )
            for lanes, rows in product(tile.vector_parts, tile.jam_parts)
        )
        others = (name for name in contraction.parallel if name not in (tile.vector, tile.jam))
        cycles *= prod(self.lengths[name] for name in others)
        for access in tile.panels:
            count = self.extents.count_instances(contraction.statement) / self._count_uses(access)
            is_contiguous = self._is_contiguous(access, tile.vector)
            cycles += count * (
                cpu.packed_element_cycles if is_contiguous else cpu.gathered_lane_cycles
            )
        return cycles * (1 + _PART_PENALTY * len(tile.vector_parts) * len(tile.jam_parts))
