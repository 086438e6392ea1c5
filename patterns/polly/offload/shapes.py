"""Lists the ways to deal a kernel's parallel loops to threads, and estimates their times."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from math import ceil, hypot, prod

from xdsl.dialects.builtin import f64

from vdialects import polly
from vdialects.upstream.types import get_allocation_size, get_memref_type

from ...analysis.op_costs import is_cheap
from ...hardware.gpu import VECTOR_BYTES, GpuHardware
from ..scheduling.search_space.bands import Dimensions, Group, ScheduleDimension
from ..scheduling.search_space.extents import Extents
from ..scop.lanes import is_contiguous
from ..scop.model import Access, Statement, get_affine_subscripts
from .staging import MAX_SHARED_BYTES, MAX_STAGED_PER_THREAD

_BLOCK_THREADS = 256
_EXPENSIVE_OP_COUNT = 16
"""The instructions of a division or of an elementary function."""
_LOADS_IN_FLIGHT = 4
"""Of one thread, in a sequential loop that is not staged."""
_MIN_STAGED_LENGTH = 16
_STAGED_TILE_ELEMENTS = 2048
_MAX_STAGE_DEPTH = 256
_BASE_REGISTER_COUNT = 32
_MAX_ACCUMULATOR_BYTES = 256

type _Counts = Mapping[ScheduleDimension, int]


@dataclass(frozen=True)
class Shape:
    """How a block takes a tile of `dims`. Adjacent threads differ in the last one."""

    dims: Dimensions
    threads: _Counts
    repeats: _Counts
    block_threads: int
    stage_depth: int = 0
    is_vectorized: bool = False
    """The values that a thread has of the last dimension are consecutive."""

    def get_thread_count(self, dim: ScheduleDimension) -> int:
        return self.threads.get(dim, 1)

    def get_repeat_count(self, dim: ScheduleDimension) -> int:
        return self.repeats.get(dim, 1)

    @property
    def description(self) -> str:
        def format_axis(dim: ScheduleDimension) -> str:
            count, unit = self.get_repeat_count(dim), " lanes" * self.is_vectorized
            values = f" x {count}{unit}" * (count > 1)
            return (
                f"{next(iter(dim.bases.values()))} by {self.get_thread_count(dim)} threads{values}"
            )

        axes = ", ".join(map(format_axis, self.dims)) or "one thread"
        return axes + f", {self.stage_depth} iterations in shared memory" * bool(self.stage_depth)

    def get_tile_size(self, dim: ScheduleDimension) -> int:
        return self.get_thread_count(dim) * self.get_repeat_count(dim)


def _round_up(count: float) -> int:
    """Return the least power of two that is at least `count`."""
    return 1 << max(0, ceil(count) - 1).bit_length()


def _round_down(count: float) -> int:
    return 1 << max(1, int(count)).bit_length() - 1


def get_element_bytes(access: Access) -> int:
    return get_allocation_size(get_memref_type(access.array).element_type)


def _depends_on(access: Access, iterators: Collection[str | None]) -> bool:
    names = (name for s in get_affine_subscripts(access) for name in s.names)
    return bool(access.op.indirect) or any(name in iterators for name in names)


def _is_coalesced(access: Access, iterator: str | None) -> bool:
    """Return whether consecutive values of `iterator` access the same or nearby elements."""
    *rows, column = (None, *access.subscripts)
    return not any(s and s.has_variable(iterator or "") for s in rows) and (
        column is None or abs(column[iterator or ""]) <= 2
    )


def _list_distinct_accesses(statement: Statement) -> list[Access]:
    return list({(a.array, a.subscripts, a.is_write): a for a in statement.accesses}.values())


class ShapeModel:
    """For the kernel that runs `group` with the parallel `dims`, at the given `extents`."""

    def __init__(
        self, group: Group, dims: Dimensions, extents: Extents, memory_bytes: float
    ) -> None:
        self.group, self.dims, self.extents = group, dims, extents
        self.memory_bytes, self.gpu = memory_bytes, GpuHardware()
        self.sizes = {dim: extents.get_extent(dim, group) for dim in dims}
        self.thread_count = prod(self.sizes.values())
        self.serial_iterators = {
            s: [n for n, size in extents.by_statement[s].items() if size > 1 and n not in bases]
            for s in group
            if (bases := [None, *(dim.bases[s] for dim in dims)])
        }
        self.written = {a.array for s in group for a in s.accesses if a.is_write}

    def _count_iterations(self, statement: Statement) -> int:
        """Return how often one thread runs `statement` for each of its values."""
        extents = self.extents.by_statement[statement]
        return prod(extents[name] for name in self.serial_iterators[statement])

    def enumerate_shapes(self) -> Iterator[Shape]:
        longest = max(self.group, key=self._count_iterations)
        innermost = self.serial_iterators[longest][-1:]
        length = prod(self.extents.by_statement[longest][name] for name in innermost)
        is_stageable = length >= _MIN_STAGED_LENGTH
        for dims in self._enumerate_orders():
            yield from self._enumerate_streaming_shapes(dims, bool(innermost))
            if innermost and len(dims) > 1:
                yield from self._enumerate_register_tiles(dims, longest, is_stageable)
            if is_stageable:
                yield from self._enumerate_assisted_shapes(dims, longest, length)

    def _enumerate_orders(self) -> Iterator[Dimensions]:
        """Yield the orders of `dims` that end with each one, the source's order first."""
        yield self.dims
        for last in self.dims[-2::-1]:
            yield (*(dim for dim in self.dims if dim is not last), last)

    def _assign_threads(self, dims: Dimensions, total: int, first: int) -> _Counts:
        """Give up to `first` of `total` threads to the last of `dims`, and the rest to the next."""
        threads: dict[ScheduleDimension, int] = {}
        for dim in reversed(dims):
            limit = total if threads or len(dims) == 1 else first
            threads[dim] = min(limit, total, _round_up(self.sizes[dim]))
            total //= threads[dim]
        return threads

    def _create_shape(
        self, dims: Dimensions, threads: _Counts, repeats: _Counts, depth: int = 0
    ) -> Shape:
        repeats = {d: min(n, _round_up(self.sizes[d] / threads[d])) for d, n in repeats.items()}
        return Shape(dims, threads, repeats, prod(threads.values()), depth)

    def _enumerate_streaming_shapes(self, dims: Dimensions, has_loop: bool) -> Iterator[Shape]:
        """Yield shapes whose threads access memory directly."""
        for total, first in ((_BLOCK_THREADS, 128), (_BLOCK_THREADS, 32), (64, 64)):
            threads = self._assign_threads(dims, total, first)
            yield self._create_shape(dims, threads, {})
            for dim in dims:
                yield (shape := self._create_shape(dims, threads, {dim: 4}))
            if dims and not has_loop and (lane_count := self._count_lanes(dims[-1])) > 1:
                shape = self._create_shape(dims, threads, {dims[-1]: lane_count})
                if shape.get_repeat_count(dims[-1]) > 1:
                    yield Shape(dims, threads, shape.repeats, shape.block_threads, 0, True)

    def _count_lanes(self, dim: ScheduleDimension) -> int:
        """Return the lanes of a vector along `dim`, or 1 unless all accesses can be aligned."""
        statement, *others = self.group
        name, widths = dim.bases[statement], [0]
        if others or any(op.regions for op in statement.op.body.ops):
            return 1
        for access in (a for a in statement.accesses if _depends_on(a, [name])):
            *rows, column = access.subscripts
            if (
                access.op.indirect
                or not is_contiguous(access.array)
                or any(s and s.has_variable(name) for s in rows)
                or column != dim.values[statement]
            ):
                return 1
            widths.append(get_element_bytes(access))
        return VECTOR_BYTES // max(widths) if any(widths) else 1

    def _enumerate_register_tiles(
        self, dims: Dimensions, statement: Statement, is_stageable: bool
    ) -> Iterator[Shape]:
        """Yield shapes in which a thread has several values of two loops, and reuses its loads."""
        element_bytes = max(map(get_element_bytes, statement.accesses), default=4)
        *outer, column = dims
        for row in outer:
            order = (*(dim for dim in outer if dim is not row), row, column)
            threads = self._assign_threads(order, _BLOCK_THREADS, 16)
            for row_count, column_count in ((8, 8), (8, 4), (4, 4), (2, 2)):
                if row_count * column_count * element_bytes <= _MAX_ACCUMULATOR_BYTES:
                    depth = (8 if row_count == 8 else 16) * is_stageable
                    repeats = {row: row_count, column: column_count}
                    yield self._create_shape(order, threads, repeats, depth)

    def _enumerate_assisted_shapes(
        self, dims: Dimensions, statement: Statement, length: int
    ) -> Iterator[Shape]:
        """Yield shapes in which few threads compute, and all the block's threads load for them."""
        peers = [s for s in self.group if s.get_common_depth(statement) == len(statement.iterators)]
        element_count = _STAGED_TILE_ELEMENTS // _round_up(len(peers))
        for count in (16, 32, 8, 128) if dims else (1,):
            threads = self._assign_threads(dims, count, count)
            depth = _round_down(element_count / prod(threads.values()))
            depth = min(depth, _MAX_STAGE_DEPTH, _round_up(length))
            yield Shape(dims, threads, {}, _BLOCK_THREADS, depth)

    def estimate_seconds(self, shape: Shape) -> float:
        """Combine the limits of throughput, latency and memory bandwidth."""
        gpu = self.gpu
        block_count = prod(ceil(self.sizes[dim] / shape.get_tile_size(dim)) for dim in self.dims)
        costs: list[_StatementCost] = []
        for statement in self.group:
            free_bytes = MAX_SHARED_BYTES - sum(cost.shared_bytes for cost in costs)
            costs.append(_StatementCost(self, statement, shape, free_bytes))
        value_count = prod(shape.repeats.values())
        register_count = _BASE_REGISTER_COUNT + value_count * max(c.word_count for c in costs) * 1.5
        resident = min(gpu.max_resident_threads, gpu.register_count / register_count)
        resident_blocks = max(1, resident // max(shape.block_threads, 2 * gpu.warp_size))
        blocks_in_sequence = ceil(block_count / gpu.multiprocessor_count)
        counts = list(map(self._count_iterations, self.group))
        issue = sum(cost.block_cycles * count for cost, count in zip(costs, counts, strict=True))
        latency = sum(cost.latency * count for cost, count in zip(costs, counts, strict=True))
        latency = (latency + gpu.memory_latency) * ceil(blocks_in_sequence / resident_blocks)
        issue += gpu.block_start_cycles
        seconds = hypot(issue * blocks_in_sequence, latency) / gpu.cycles_per_second
        return gpu.launch_seconds + hypot(seconds, self.memory_bytes / gpu.memory_bytes_per_second)


class _StatementCost:
    """The cycles of one iteration of `statement`: of a block's throughput, and of one thread."""

    def __init__(
        self, model: ShapeModel, statement: Statement, shape: Shape, max_shared_bytes: int
    ) -> None:
        self.model, self.statement, self.shape, self.gpu = model, statement, shape, model.gpu
        self.serial = model.serial_iterators[statement]
        self.word_count = max(
            (ceil(get_element_bytes(a) / 4) for a in statement.accesses), default=1
        )
        self.thread_count = max(prod(shape.threads.values()), self.gpu.warp_size)
        self.access_cycles = self.l2_bytes = self.instruction_count = 0.0
        self.is_direct = self.has_store = False
        self.shared_bytes, self.max_shared_bytes = 0, max_shared_bytes
        for access in _list_distinct_accesses(statement):
            self._add_access(access)
        ops = [
            op for op in statement.op.walk() if op.operands and not isinstance(op, polly.AccessOp)
        ]
        weights = [1 if is_cheap(op) or op.regions else _EXPENSIVE_OP_COUNT for op in ops]
        rates = (
            self.gpu.double_op_rate if f64 in op.operand_types else self.gpu.op_rate for op in ops
        )
        value_count = prod(shape.repeats.values())
        op_cycles = sum(weight / rate for weight, rate in zip(weights, rates, strict=True))
        self.block_cycles = hypot(
            self.thread_count
            * (op_cycles * value_count + self.instruction_count / self.gpu.op_rate),
            self.access_cycles,
            self.l2_bytes / self.gpu.l2_byte_rate,
        )
        self.latency = max(self.gpu.op_latency, 2 * sum(weights) * value_count)
        if self.is_direct and self.serial:
            # The assembler moves no load above a store, so the iterations do not overlap.
            self.latency += self.gpu.memory_latency / (1 if self.has_store else _LOADS_IN_FLIGHT)
        if self.shared_bytes:
            self.latency += self.gpu.memory_latency / shape.stage_depth

    def _add_access(self, access: Access) -> None:
        shape, gpu, statement = self.shape, self.gpu, self.statement
        if self.serial and not _depends_on(access, self.serial):
            return  # It stays in a register.
        used = [dim for dim in shape.dims if _depends_on(access, [dim.bases[statement]])]
        count = prod(map(shape.get_repeat_count, used))
        tile_size = prod(map(shape.get_tile_size, used))
        element_bytes = get_element_bytes(access)
        rate = gpu.access_rate * min(1, 4 / element_bytes)
        shared_bytes = self.shared_bytes + tile_size * shape.stage_depth * element_bytes
        is_staged = (
            bool(shape.stage_depth and self.serial)
            and access.is_must_access
            and not access.is_write
            and not self._is_recurrence(access)
            and tile_size * shape.stage_depth <= MAX_STAGED_PER_THREAD * shape.block_threads
            and shared_bytes <= self.max_shared_bytes
        )
        if is_staged:
            self.shared_bytes = shared_bytes
            self.instruction_count += ceil(count * element_bytes / VECTOR_BYTES)
            self.access_cycles += (self.thread_count * count / 2 + 3 * tile_size) / rate
            self.l2_bytes += tile_size * element_bytes
            return
        self.has_store |= access.is_write
        self.is_direct |= not access.is_write and not self._is_recurrence(access)
        warp_dims = [dim for dim in shape.dims[-2:] if shape.get_thread_count(dim) > 1]
        if shape.dims and shape.get_thread_count(shape.dims[-1]) >= gpu.warp_size // 2:
            warp_dims = warp_dims[-1:]
        is_coalesced = not warp_dims or _is_coalesced(access, warp_dims[-1].bases[statement])
        if is_coalesced and self._has_neighbor(access, used):
            count, tile_size = 1, tile_size // count  # The other values are the neighbour's.
        self.instruction_count += 3 * (1 if shape.is_vectorized else (1 + count) / 2)
        rate = rate if is_coalesced else gpu.scattered_access_rate
        self.access_cycles += self.thread_count * count / rate
        self.l2_bytes += tile_size * element_bytes

    def _is_recurrence(self, load: Access) -> bool:
        """Return whether `load` may read what an earlier iteration of its loop stored."""
        return any(
            other.is_write
            and other.array is load.array
            and other.subscripts != load.subscripts
            and _depends_on(other, self.serial[-1:])
            for other in self.statement.accesses
        )

    def _has_neighbor(self, load: Access, dims: Sequence[ScheduleDimension]) -> bool:
        """Return whether another load reads the element of `load` for a thread's next value."""
        shape, statement = self.shape, self.statement
        steps = (d for d in dims if shape.get_repeat_count(d) > 1 == shape.get_thread_count(d))
        return not load.op.indirect and any(
            other.array is load.array
            and other.subscripts == tuple(s + s[name] for s in get_affine_subscripts(load))
            for name in (dim.bases[statement] for dim in steps)
            for other in statement.accesses
        )
