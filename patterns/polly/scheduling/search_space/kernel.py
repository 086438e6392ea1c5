"""Defines a kernel: an innermost loop around a register tile of lanes and jammed copies."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from xdsl.ir import SSAValue

from ...scop.dependences import is_injective
from ...scop.lanes import MAX_RECORD_LENGTH
from ...scop.model import Access, Statement, get_affine_subscripts
from .bands import Dimensions, Group, ScheduleDimension, format_names
from .kernel_body import KernelBody
from .statement_features import Direction, StatementFeatures

MAX_UNROLLED_OPS = 700
"""Limits compile time, and keeps the loop in the decoded-instruction cache."""
MAX_TRANSPOSE_SIZE = 16

PackedValues = tuple[tuple[Statement, SSAValue], ...]


class AccessStrides(NamedTuple):
    """The element strides of an access between lanes and iterations; None if it leaves its row."""

    access: Access
    features: StatementFeatures
    lane: int | None
    loop: int | None


@dataclass(frozen=True, eq=False)
class Kernel:
    """One candidate loop structure for the innermost band of a group of statements.

    group: the statements, in the order in which one iteration runs them.
    body: the non-empty subset of `group` that scans every dimension.
    outer, loop, inner: the dimensions from the outside in. Each of `inner` runs completely
        inside `loop`, and has its trip count if it is unrolled, or else 0.
    vector, lane_count: the vectorised dimension, `loop` or one of `outer`; or None and 1.
    jam, jam_factor: the unroll-and-jam dimension, another one of `outer`; or None and 1.
    unroll: the unroll factor of `loop`. Above 1 only without `jam`, if `vector` is not `loop`.
    masked: the main code also runs the partial block of `vector`, which is then not `loop`.
    tiles: the cache tile sizes of `vector` and `loop`. Needs `jam`, an outer `vector`, no `inner`.
    panels: the values that are packed once for all values of `jam`. Needs `tiles`.
    micro_panels: the values that are packed once for all values of `vector`. Needs `panels`.
    aligned: a peeled masked block aligns the stores. Needs `vector is loop` and a masked edge.
    unmasked_edge: the remainder of `jam` has an unmasked vector loop before its masked one.
        False only with `jam`, `vector is loop` and a masked edge.
    edge_lane_count: the lanes of the masked edge (the remainder of `vector`); 1 if it is scalar.
    jams_edge: the masked edge is jammed too. Needs `jam`, and excludes `masked`.
    prefetch: `loop` prefetches its vector accesses. The search sets it after choosing.
    has_independent_lanes: no block of lanes contains a dependence.
    has_forwarding_stall: a vector load partly overlaps a recent store.

    The cost model also derives kernels outside these states, to estimate the edges.
    """

    group: Group
    body: KernelBody
    outer: Dimensions
    loop: ScheduleDimension
    inner: tuple[tuple[ScheduleDimension, int], ...] = ()
    vector: ScheduleDimension | None = None
    lane_count: int = 1
    jam: ScheduleDimension | None = None
    jam_factor: int = 1
    unroll: int = 1
    masked: bool = False
    tiles: Mapping[ScheduleDimension, int] = field(default_factory=dict[ScheduleDimension, int])
    panels: PackedValues = ()
    micro_panels: PackedValues = ()
    aligned: bool = False
    unmasked_edge: bool = True
    edge_lane_count: int = 1
    jams_edge: bool = False
    prefetch: bool = False
    has_independent_lanes: bool = True
    has_forwarding_stall: bool = False

    @property
    def dims(self) -> Dimensions:
        return (*self.outer, self.loop, *(dim for dim, _ in self.inner))

    @property
    def blocked_dims(self) -> Dimensions:
        """The outer dimensions that step from one register tile to the next."""
        return tuple(dim for dim in self.outer if dim in (self.jam, self.vector))

    @property
    def unblocked_dims(self) -> Dimensions:
        return tuple(dim for dim in self.outer if dim not in (self.jam, self.vector))

    @property
    def has_boundary_statements(self) -> bool:
        """Whether some statements run in only one iteration of a dimension."""
        return len(self.group) > len(self.body.statements)

    @property
    def is_uniform(self) -> bool:
        """Whether every block runs the same statements, with independent lanes."""
        return self.has_independent_lanes and not self.has_boundary_statements

    def get_step(self, dim: ScheduleDimension) -> int:
        """Return the number of values of `dim` that one iteration of its loop covers."""
        if dim is self.vector:
            return self.lane_count
        return self.jam_factor if dim is self.jam else self.unroll if dim is self.loop else 1

    def get_direction(self, dim: ScheduleDimension | None, statement: Statement) -> Direction:
        if dim is None:
            return ()
        skewed = ((other, k) for other in self.dims for origin, k in other.skew if origin is dim)
        return ((dim.bases[statement], 1), *((other.bases[statement], -k) for other, k in skewed))

    def list_strides(self) -> Iterator[AccessStrides]:
        for f in self.body.features:
            lane, loop = (self.get_direction(dim, f.statement) for dim in (self.vector, self.loop))
            for a in f.statement.accesses:
                yield AccessStrides(a, f, f.get_stride(a, lane), f.get_stride(a, loop))

    def is_scattered(self) -> bool:
        """Return whether the loop accesses some lanes one by one, which favours narrow vectors."""
        return any(
            x.loop != 0 and (x.lane is None or abs(x.lane) > MAX_RECORD_LENGTH)
            for x in self.list_strides()
        )

    def has_row_crossing_stream(self) -> bool:
        """Return whether each iteration accesses a vector in a new row, which is never reused."""
        return not self.tiles and any(
            (lane, loop) == (1, None) and is_injective(access, f.statement)
            for access, f, lane, loop in self.list_strides()
        )

    def count_stencil_rows(self) -> int:
        """Count the rows that the jammed copies access, or return 0 if they share no moving row."""
        rows: set[object] = set()
        shared_count = 0
        for f in self.body.features:
            for access in f.statement.accesses:
                steps = f.get_steps(access, self.get_direction(self.jam, f.statement))
                if access.op.indirect or steps is None or (access.is_write and not any(steps[:-1])):
                    return 0
                row = list(zip(get_affine_subscripts(access), steps, strict=True))[:-1]
                copies = {
                    (access.array, *(subscript + k * step for subscript, step in row))
                    for k in range(self.jam_factor)
                }
                shared_count += 0 < len(copies - rows) < len(copies)
                rows |= copies
        return len(rows) if shared_count else 0

    def find_transposed_statements(self) -> set[Statement]:
        """Return the statements with an access that has one row per lane, scanned by `loop`."""
        return {
            f.statement
            for access, f, lane, loop in self.list_strides()
            if (lane is None and loop in (1, -1))
            and f.get_steps(access, self.get_direction(self.vector, f.statement))
        }

    def format_transformations(self) -> str:
        """Return the remark, such as `S1 jammed i by 6, vectorised j by 8`, or ""."""
        names = {dim: dim.bases[self.body.statements[0]] for dim in self.dims}
        tiles = " x ".join(f"{names[dim]}:{size}" for dim, size in self.tiles.items())
        masks = " with masks" * self.masked
        is_transposed = self.unroll > 1 and bool(self.find_transposed_statements())
        steps = [
            tiles and f"tiled {tiles}",
            "packed" * bool(self.panels),
            "skewed" * bool(self.loop.skew),
            self.jam and f"jammed {names[self.jam]} by {self.jam_factor}",
            self.vector and f"vectorised {names[self.vector]} by {self.lane_count}{masks}",
            "aligned" * self.aligned,
            f"transposed along {names[self.loop]}" * is_transposed,
        ]
        text = ", ".join(step for step in steps if step)
        return text and f"{format_names(self.body.statements)} {text}"
