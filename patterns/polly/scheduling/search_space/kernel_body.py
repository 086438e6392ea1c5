"""Describes the statements of a kernel: their size, and the trip counts of their loops."""

from collections.abc import Sequence
from functools import cache, cached_property
from math import ceil

from xdsl.dialects.builtin import VectorType
from xdsl.ir import Operation

from vdialects.upstream.types import get_allocation_size

from ....machine import Machine
from .bands import ScheduleDimension
from .extents import Extents
from .statement_features import StatementFeatures

UNBOUNDED = 1 << 30


class KernelBody:
    """The full-depth statements of a kernel, which scan all its dimensions, within `extents`."""

    def __init__(
        self, features: Sequence[StatementFeatures], extents: Extents, machine: Machine
    ) -> None:
        self.features, self.extents, self.machine = features, extents, machine
        self.statements = tuple(f.statement for f in features)
        self.native_lanes = max(1, machine.vector_bits // max(f.max_bit_width for f in features))
        ops = [op for statement in self.statements for op in statement.op.body.walk()]
        register_counts = [_count_vector_registers(op, machine) for op in ops]
        self.op_count = sum(max(1, count) for count in register_counts)
        self.per_lane_op_count = sum(register_counts)
        """The part of `op_count` that already has vector types, and is copied for each lane."""
        self.get_constant_trip_count = cache(self._find_constant_trip_count)

    @cached_property
    def single_statement_parts(self) -> list[KernelBody]:
        return [KernelBody([f], self.extents, self.machine) for f in self.features]

    def estimate_code_size(self, lane_count: int) -> int:
        """Estimate the instructions of one copy. A subscript from data takes some in each lane."""
        accesses = (access for statement in self.statements for access in statement.accesses)
        subscript_count = sum(len(access.op.indirect) for access in accesses)
        return self.op_count * ceil(lane_count / self.native_lanes) + subscript_count * lane_count

    def get_extent(self, dim: ScheduleDimension) -> int:
        return self.extents.get_extent(dim, self.statements)

    def get_untiled_extent(self, dim: ScheduleDimension) -> int:
        return self.extents.untiled.get_extent(dim, self.statements)

    def is_tiled(self, dim: ScheduleDimension) -> bool:
        return self.get_extent(dim) < self.get_untiled_extent(dim)

    def is_exact(self, dim: ScheduleDimension) -> bool:
        """Return whether the extent of `dim` is its trip count, rather than a typical value."""
        return self.get_constant_trip_count(dim) == self.get_extent(dim)

    def _find_constant_trip_count(self, dim: ScheduleDimension) -> int:
        """Return the trip count of `dim` if it is constant and below `UNBOUNDED`, or else 0."""
        (low, high), *others = {
            (s.domain.find_minimum(dim.values[s]), s.domain.find_maximum(dim.values[s]))
            for s in self.statements
        }
        if others or low is None or high is None or high - low >= UNBOUNDED:
            return 0
        return high - low + 1

    def have_dependent_bounds(self, first: ScheduleDimension, second: ScheduleDimension) -> bool:
        """Return whether a domain constraint involves both dimensions."""
        return any(
            {first.bases[f.statement], second.bases[f.statement]} <= names
            for f in self.features
            for names in f.constraint_names
        )

    def estimate_innermost(self, dim: ScheduleDimension) -> float:
        """Estimate the trip count of `dim`: half its extent if inner source loops bound it."""
        name, iterators = dim.bases[self.statements[0]], self.statements[0].iterators
        later = set(iterators[iterators.index(name) + 1 :])
        is_bounded = any(name in n and n & later for n in self.features[0].constraint_names)
        return self.get_extent(dim) / (2 if is_bounded and not self.is_tiled(dim) else 1)

    def estimate_remainder(self, dim: ScheduleDimension, step: int) -> float:
        """Return the typical number of values of `dim` outside its full blocks of `step`."""
        length = self.get_extent(dim)
        is_known = length < step or self.is_tiled(dim) or self.is_exact(dim)
        return length % step if is_known else (step - 1) / 2

    def balance_tile_size(self, dim: ScheduleDimension, size: int, multiple: int) -> int:
        """Adjust `size` so that it leaves no small last tile, if the trip count is constant."""
        if not (length := self.get_constant_trip_count(dim)):
            return size
        return ceil(length / max(1, round(length / size)) / multiple) * multiple


def _count_vector_registers(op: Operation, machine: Machine) -> int:
    """Return the registers that the widest vector of `op` fills, or 0 if it has only scalars."""
    types = [t for t in (*op.operand_types, *op.result_types) if t.name == VectorType.name]
    return ceil(8 * max(map(get_allocation_size, types), default=0) / machine.vector_bits)
