"""Restricts a schedule to the sizes at which it repays its set-up. The floor runs the others.

for i in range(n):                 if n * m >= 400 and m >= 8:
    for j in range(m):     ==>         the schedule, with j in vectors
        S(i, j)                    else:
                                       the source's loops
"""

from collections.abc import Sequence
from functools import cached_property
from math import ceil, prod

from xdsl.dialects import arith
from xdsl.dialects.builtin import DYNAMIC_INDEX, StringAttr
from xdsl.rewriter import InsertPoint

from vdialects import polly
from vdialects.polly.syntax import create_string_array
from vdialects.upstream.types import get_memref_type

from ...analysis.op_costs import get_op_cost
from ...builder import OpBuilder
from ...isl.linear import Linear, number
from ...isl.sets import Set
from ...machine import Machine
from ..scop.indices import IndexEmitter, freeze_index
from ..scop.model import Scop, Statement
from ..scop.tree import Band, Extension, Node, Tree, get_children, walk_tree
from .search_space.bands import find_iterator_bounds
from .search_space.extents import Extents

_MIN_HOT_FRACTION = 1 / 4
"""A statement is hot if it has this fraction of the instances of the largest statement."""
_MAX_VECTOR_EXTENT = 32
_SKEWED_VECTOR_COUNT, _TRIANGULAR_VECTOR_COUNT = 4, 8
"""The full vectors along which the edges of such a schedule stop to dominate its time."""
_MAX_GAIN_CYCLES = 2
"""Per instance. A larger estimate comes from cache misses, which small arrays do not have."""
_MIN_TILE_FRACTION = 1 / 4
_MAX_MIN_INSTANCE_COUNT = 1 << 17

type _Extent = tuple[Linear, ...]
"""The number of values of an iterator: the minimum of these functions of the parameters."""


def _compute_extent(statement: Statement, iterator: str) -> _Extent:
    lower, upper = find_iterator_bounds(statement, iterator)
    lengths = list(dict.fromkeys(high - low + 1 for low in lower for high in upper))
    return tuple(length for length in lengths if length.terms) or tuple(lengths)


def _require_extent(extent: _Extent, minimum: int) -> Set:
    return Set.from_constraints(f"{length} >= {minimum}" for length in extent if length.terms)


def _estimate_setup_cycles(scop: Scop) -> float:
    """Return what one run of the schedule costs beyond what the floor does, at any size."""
    hardware = Machine.from_op(scop.op).hardware
    nodes = list(walk_tree(scop.tree))
    shapes = [get_memref_type(array).get_shape() for array in scop.local_arrays]
    allocation_count = sum(DYNAMIC_INDEX in shape for shape in shapes)
    allocation_count += sum(isinstance(node, Extension) for node in nodes)
    loop_count = sum(isinstance(n, Band) and not (n.vector or n.unroll) for n in nodes)
    return (
        hardware.schedule_setup_cycles
        + hardware.loop_entry_cycles * loop_count
        + hardware.allocation_cycles * allocation_count
    )


def _count_tile_instances(tree: Tree) -> int:
    """Return the largest product of the sizes of nested cache tiles."""

    def get_tile_size(node: Node) -> int:
        if not isinstance(node, Band) or node.floating or node.parallel:
            return 1
        steps = {x.vector or x.unroll for x in walk_tree(node.body) if isinstance(x, Band)}
        return 1 if node.tile in steps else node.tile or 1

    counts = (get_tile_size(node) * _count_tile_instances(get_children(node)) for node in tree)
    return max(counts, default=1)


def _has_library_call(statement: Statement) -> bool:
    return any(get_op_cost(op).is_library_call for op in statement.op.body.walk())


def _count_required_vectors(statement: Statement, bands: Sequence[Band]) -> int:
    def combines_iterators(value: Linear) -> bool:
        return sum(map(value.has_variable, statement.iterators)) > 1

    if any(combines_iterators(c.value) for c in statement.domain.compute_hull().get_constraints()):
        return _TRIANGULAR_VECTOR_COUNT
    is_skewed = any(combines_iterators(band.values[statement.name]) for band in bands)
    return _SKEWED_VECTOR_COUNT if is_skewed else 1


def _require_full_vectors(scop: Scop, statement: Statement, cost_ratio: float) -> Set:
    """Return the sizes at which `statement` runs mostly in full vectors, and not in its edges."""
    nodes = walk_tree(scop.tree)
    bands = [node for node in nodes if isinstance(node, Band) and statement.name in node.values]
    if not (vectors := [band for band in bands if band.vector]):
        return Set.from_text("true")
    widest = max(vectors, key=lambda band: band.vector)
    minimum = min(widest.vector, _MAX_VECTOR_EXTENT) * _count_required_vectors(statement, bands)
    if _has_library_call(statement):  # A partial vector costs about as much as one scalar.
        minimum = ceil(widest.vector * cost_ratio)
    used = list(filter(widest.values[statement.name].has_variable, statement.iterators))
    return _require_extent(_compute_extent(statement, used[-1]) if used else (), minimum)


class _InstanceCount:
    """The size of the box around the domain of `statement`, which is tested up to `limit`."""

    def __init__(self, scop: Scop, statement: Statement, limit: int) -> None:
        self.scop, self.limit = scop, limit
        extents = [_compute_extent(statement, iterator) for iterator in statement.iterators]
        self.dynamic = [extent for extent in extents if extent and extent[0].terms]
        static = (extent for extent in extents if extent and not extent[0].terms)
        self.factor = prod(max(1, min(x.constant for x in extent)) for extent in static)

    def require_minimum(self, minimum: int) -> Set:
        """Return the parameters for which there are at least `minimum` instances."""
        if (minimum := ceil(minimum / self.factor)) <= 1 or not self.dynamic:
            return Set.from_text("true")
        if len(self.dynamic) == 1:
            return _require_extent(self.dynamic[0], minimum)
        return Set.from_text(f"{self._product_name} >= {minimum}")

    @cached_property
    def _product_name(self) -> str:
        """A new parameter for the product of the dynamic extents, which is not affine."""
        scop, op = self.scop, self.scop.op
        build = OpBuilder.at(InsertPoint.before(op), op.location)
        used = {name for extent in self.dynamic for length in extent for name in length.names}
        values = {n: freeze_index(x, build) for n, x in scop.parameters.items() if n in used}
        emitter = IndexEmitter(build, values, may_wrap=True)
        # A product that wraps, or has two negative factors, only selects the slower code.
        product = emitter.reduce_values(arith.MuliOp, map(emitter.emit_minimum, self.dynamic))
        product = build(arith.MinUIOp, product, emitter(number(self.limit)))
        names = scop.create_name_generator()
        names.used.update(node.loop for node in walk_tree(scop.tree) if isinstance(node, Band))
        name = product.name_hint = names.create_name("volume")
        op.set_operands([*op.operands, product])
        op.names = create_string_array([*scop.parameters, name])
        return name


def restrict_to_large_sizes(
    op: polly.ScopOp, extents: Extents, cycles: float, floor_cycles: float
) -> bool:
    """Set the `when` of `op`, if its sizes are unknown, and return whether it did.

    At `extents`, the schedule of `op` takes `cycles` and the floor takes `floor_cycles`.
    """
    if not op.parameters or op.when is not None or not extents.by_statement:
        return False
    scop, machine = Scop(op), Machine.from_op(op)
    counts = {s.name: extents.count_instances(s) for s in extents.by_statement}
    largest = max(extents.by_statement, key=extents.count_instances)
    total = counts[largest.name]
    hot = [s for s in scop.source_statements if counts.get(s.name, 0) >= total * _MIN_HOT_FRACTION]
    gain = max(floor_cycles - cycles, 1) / total
    gain = gain if any(map(_has_library_call, hot)) else min(gain, _MAX_GAIN_CYCLES)
    tile_count = _count_tile_instances(scop.tree) * _MIN_TILE_FRACTION
    min_count = ceil(max(_estimate_setup_cycles(scop) / gain, tile_count))
    min_count = min(min_count, _MAX_MIN_INSTANCE_COUNT)
    thread_cycles = machine.hardware.min_thread_start_cycles * machine.threads
    parallel_count = ceil(thread_cycles * total / floor_cycles)
    count = _InstanceCount(scop, largest, max(min_count, parallel_count))
    sizes = Set.from_text("false")
    if floor_cycles > machine.hardware.floor_margin * cycles:
        sizes = count.require_minimum(min_count)
        for statement in hot:
            sizes &= _require_full_vectors(scop, statement, cycles / floor_cycles)
    if any(isinstance(node, Band) and node.parallel for node in walk_tree(scop.tree)):
        sizes |= count.require_minimum(parallel_count)
    if [] in (sizes := sizes.coalesce_pieces()).get_clauses():
        return False
    op.when = StringAttr(str(sizes))
    return True
