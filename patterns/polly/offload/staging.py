"""Stages the operands of a sequential loop in shared memory, one tile of iterations at a time.

for k: c += alpha * A[i, k] * B[k, j]   =>   for tile in -1, 0, ...:
                                                 P = alpha * a; Q = b; barrier
                                                 a, b = this thread's share of tile + 1
                                                 for k in tile: c += P[k, i] * Q[k, j]
                                                 barrier

The loads of the next tile are in flight while this one is computed. All threads of the block share
them, in the order that is contiguous in memory, whichever loop that is.
"""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from math import prod

from xdsl.dialects.builtin import StringAttr
from xdsl.ir import Block, Operation, SSAValue

from vdialects import polly
from vdialects.upstream.types import get_allocation_size

from ...analysis.op_costs import is_cheap
from ...analysis.purity import is_computation
from ...analysis.user_ops import is_user_op
from ...hardware.gpu import VECTOR_BYTES
from ...isl.linear import Linear, variable
from ...isl.sets import Set, parse_linear
from ..loop_generation.scanner import InstanceSet
from ..scop.lanes import is_lane_type
from ..scop.model import get_backward_slice
from .storage import Element, KernelStorage, resolve_element
from .tiles import Axis, constrain_to_spans, project_onto_loops

MAX_SHARED_BYTES = 32 * 1024
"""The least that OpenCL requires of a device."""
MAX_STAGED_PER_THREAD = 16
"""The elements of one value that a thread may load for a tile. They wait in registers."""


def is_total(op: Operation) -> bool:
    """Return whether `op` may run on arbitrary operands, if its results are then unused."""
    return isinstance(op, polly.IndexOp) or (is_cheap(op) and not is_user_op(op))


@dataclass(frozen=True)
class StagedValue:
    reader: InstanceSet
    value: SSAValue
    ops: Sequence[Operation]
    axes: Sequence[Axis]
    """Those that the value depends on. The staged loop's is first, if it is among them."""

    @property
    def loads(self) -> list[polly.LoadOp]:
        return [op for op in self.ops if isinstance(op, polly.LoadOp)]


def _collect_loop_names(op: Operation, reader: InstanceSet) -> set[str]:
    if isinstance(op, polly.IndexOp):
        return {*parse_linear(op.expression.data).substitute(reader.solved).names}
    if isinstance(op, polly.LoadOp):
        return {
            name for s in resolve_element(op, reader.solved).subscripts if s for name in s.names
        }
    return set()


def find_staged_values(
    reader: InstanceSet, stable: Collection[Operation], axes: Sequence[Axis], thread_count: int
) -> Iterator[StagedValue]:
    """Yield the maximal expressions of `stable` loads whose tiles the block can hold."""
    statement = reader.statement
    names: dict[SSAValue, set[str]] = {}
    for op in statement.op.body.ops:
        inputs = [x for x in op.operands if statement.op.is_ancestor(x.owner)]
        is_movable = op in stable or isinstance(op, polly.IndexOp) or is_computation(op)
        if not is_movable or op.regions or not all(x in names for x in inputs):
            continue
        used = _collect_loop_names(op, reader).union(*(names[x] for x in inputs))
        size = prod(axis.size for axis in axes if axis.name in used)
        is_solved = used.isdisjoint(statement.iterators)
        if is_solved and size <= MAX_STAGED_PER_THREAD * thread_count and len(op.results) == 1:
            names[op.results[0]] = used
    for value, used in names.items():
        users = (use.operation for use in value.uses)
        if is_lane_type(value.type) and not all(u.results and u.results[0] in names for u in users):
            own_axes = [axis for axis in axes if axis.name in used]
            staged = StagedValue(reader, value, get_backward_slice(value, statement), own_axes)
            if staged.loads:
                yield staged


class SharedTile:
    """The shared array that holds `staged`, and the statements that fill it."""

    def __init__(self, staged: StagedValue, thread_count: int) -> None:
        self.staged = staged
        self.element_bytes = get_allocation_size(staged.value.type)
        self.fill_axes = self._assign_threads(thread_count)
        self.shape = [axis.size for axis in staged.axes]
        if self.shape and self.fill_axes[-1].name != staged.axes[-1].name:
            # A transposing store would otherwise hit one bank with all its threads.
            self.shape[-1] += self._get_group_size(staged.axes[-1])

    @property
    def byte_count(self) -> int:
        return prod(self.shape) * self.element_bytes

    def _assign_threads(self, thread_count: int) -> list[Axis]:
        """Deal the tile to the block's threads, with adjacent ones along contiguous memory."""
        staged, scores = self.staged, Counter[str]()
        for load in staged.loads:
            for subscript in resolve_element(load, staged.reader.solved).subscripts[-1:]:
                scores.update(subscript.names if subscript else ())
        axes: list[Axis] = []
        for axis in sorted(staged.axes, key=lambda axis: scores[axis.name])[::-1]:
            axes.insert(0, Axis(axis.name, axis.size, min(axis.size, thread_count)))
            thread_count //= axes[0].thread_count
        return axes

    def _get_group_size(self, axis: Axis) -> int:
        """Return how many of a thread's values lie side by side, for one vector load."""
        is_last = axis is self.staged.axes[-1]
        return max(1, min(axis.value_count, VECTOR_BYTES // self.element_bytes)) if is_last else 1

    def _get_position(self, axis: Axis, coordinate: Linear, index: Linear) -> Linear:
        size = self._get_group_size(axis)
        return (index // size * axis.thread_count + coordinate) * size + index % size

    def create_statements(
        self, storage: KernelStorage, all_axes: Sequence[Axis]
    ) -> tuple[InstanceSet, InstanceSet, Element]:
        """Return the statements that load and that store a tile, and the element to read."""
        staged, reader = self.staged, self.staged.reader
        unused = {axis.name: axis.tile_span for axis in all_axes if axis not in staged.axes}
        points = project_onto_loops(reader) & constrain_to_spans(unused)
        points = points.project_out(unused).coalesce_pieces()
        copies: dict[SSAValue, SSAValue] = {}
        fetch, commit = Block(), Block()
        for op in staged.ops:
            if isinstance(op, polly.LoadOp):
                register = storage.declare_scalar(op.result.type, self.fill_axes, reader.statement)
                load = resolve_element(op, reader.solved).create_load()
                fetch.add_ops([load, register.create_store(load.result)])
                commit.add_op(reload := register.create_load())
                copies[op.result] = reload.result
            else:
                commit.add_op(clone := op.clone(copies))
                if isinstance(clone, polly.IndexOp):
                    index = parse_linear(clone.expression.data).substitute(reader.solved)
                    clone.expression = StringAttr(str(index))
        array = storage.declare_shared_array(staged.value.type, self.shape)
        written = tuple(
            self._get_position(x, x.offset % x.thread_count, x.offset // x.thread_count)
            if self._get_group_size(x) > 1
            else x.offset
            for x in staged.axes
        )
        read = tuple(
            self._get_position(x, variable(x.coordinate), variable(x.counter))
            if self._get_group_size(x) > 1
            else x.offset
            for x in staged.axes
        )
        commit.add_op(Element(array, written).create_store(copies[staged.value]))
        is_safe = all(isinstance(op, polly.LoadOp) or is_total(op) for op in staged.ops)
        stored = Set.from_text("true") if is_safe else points
        return (
            storage.create_statement(fetch, points, reader.statement),
            storage.create_statement(commit, stored, reader.statement),
            Element(array, read),
        )
