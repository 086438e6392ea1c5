"""Defines a recipe, the facts that select it, and the cost that it reports."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from math import ceil

from xdsl.dialects.builtin import VectorType
from xdsl.ir import SSAValue

from vdialects.upstream.types import get_element_bit_width, get_memref_type

from ...machine import Machine
from ..scop.lanes import CACHE_LINE_BYTES, get_row_stride

LINE_BITS = 8 * CACHE_LINE_BYTES


@dataclass
class LaneAccess:
    """A load or store for `lane_count` lanes, whether it is planned or already an op."""

    array: SSAValue
    steps: Sequence[int | None]
    """The increment of each subscript from one lane to the next, or None if it is not constant."""
    lane_count: int
    machine: Machine
    is_store: bool = False
    is_masked: bool = False
    is_conditional: bool = False
    """A branch of the statement masks it."""
    alignment: int | None = None

    def __post_init__(self) -> None:
        self.element_type = get_memref_type(self.array).element_type
        self.bit_width = get_element_bit_width(self.element_type)
        self.vector_count = ceil(self.lane_count * self.bit_width / self.machine.vector_bits)
        self.is_indexed = None in self.steps
        steps = [step or 0 for step in self.steps]
        self.stride = None if self.is_indexed else get_row_stride(self.array, steps)
        """In elements, if the lanes lie along one row."""
        self.has_mask = self.is_masked or self.is_conditional

    @property
    def vector_type(self) -> VectorType:
        return VectorType(self.element_type, [self.lane_count])

    @property
    def line_count(self) -> float:
        """The number of cache lines that the lanes span."""
        lane_bits = self.bit_width * abs(self.stride) if self.stride else LINE_BITS
        return self.lane_count * lane_bits / LINE_BITS


@dataclass(frozen=True)
class Neighbors:
    """What the other accesses of an iteration offer to an access. By default, nothing."""

    load_offsets: Collection[int] = (0,)
    """The offsets of the loads in its row."""
    is_row_written: bool = False
    is_streaming: bool = False
    """Each iteration advances the access by one vector."""
    run: range = range(1)
    """The consecutive offsets that loads cover around a load, or stores around a store."""
    has_shifted_source: bool = False
    """A register holds all of its lanes but the first or the last."""
    is_row_shared_by_lanes: bool = False
    """Each lane scans the same row, a few iterations after the previous lane."""
    group_size: int = 1
    """The size of its group in `find_load_groups`."""
    fields: Sequence[int] = ()
    """The rising offsets of the loads around a load, or stores around a store, in one record."""
    arithmetic_width: int = 0
    """The least `get_arithmetic_width` of those fields."""
    is_flat: bool = False
    """The same ops compute all fields of its record, as `is_flat_record` finds."""
    table_length: int = 0
    """The result of `find_table_length`."""


NO_NEIGHBORS = Neighbors()


@dataclass(kw_only=True)
class AccessCost:
    """The resources that one copy of an access uses, in instructions unless stated otherwise."""

    accesses: float = 0
    shuffles: float = 0
    simple_ops: float = 0
    line_splits: float = 0
    """The accesses that span two cache lines, unless the loop is aligned."""
    gathered_lanes: float = 0
    stall_cycles: float = 0
    operand_registers: float = 0
    carried_registers: float = 0
    is_full_vector: bool = False
    """Each register is one access, which the loop can align and its unrolled copies can share."""


@dataclass
class Recipe(ABC):
    """One way to perform an access: when it applies, what it costs, and which ops it emits."""

    access: LaneAccess
    neighbors: Neighbors = NO_NEIGHBORS

    @abstractmethod
    def is_applicable(self) -> bool: ...

    @abstractmethod
    def estimate_cost(self) -> AccessCost: ...

    def has_native_mask(self) -> bool:
        """Return whether a mask on the access costs little, so that a loop may mask its edge."""
        return False
