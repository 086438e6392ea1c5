"""Chooses the cache tiles of a register-tiled kernel, and the operands that it packs."""

from collections.abc import Iterator, Sequence

from xdsl.ir import SSAValue

from vdialects import polly
from vdialects.upstream.types import get_allocation_size

from ....machine import Machine
from ...scop.lanes import is_lane_type
from ...scop.model import get_backward_slice
from .bands import ScheduleDimension
from .kernel import Kernel, PackedValues
from .kernel_body import KernelBody
from .statement_features import StatementFeatures

_DEPTH_MULTIPLE = 48
"""A multiple of the usual lane counts and jam factors, so that diagonal tiles hold full blocks."""
_MAX_DEPTH = 6 * _DEPTH_MULTIPLE
"""Amortises the accumulators' loads and stores. More depth only narrows the panel in L2."""
_MAX_RESIDENT_LANES = 8
"""Wider operands stream from L2, so they take no more of L1."""
_BALANCED_DEPTH_MULTIPLE = 8


def _find_packable_values(
    features: StatementFeatures, varying: Sequence[str], invariant: str
) -> Iterator[SSAValue]:
    """Yield the maximal expressions that depend on all of `varying`, and not on `invariant`."""
    statement = features.statement
    stored = {(a.array, a.op.subscripts) for a in statement.accesses if a.is_write}

    def is_packable(value: SSAValue) -> bool:
        names = features.value_iterators.get(value, frozenset())
        if invariant in names or not names.issuperset(varying) or not is_lane_type(value.type):
            return False
        ops = get_backward_slice(value, statement)
        loads = [op for op in ops if isinstance(op, polly.LoadOp)]
        is_affine = not any(op.regions for op in ops) and not any(load.indirect for load in loads)
        is_read_only = stored.isdisjoint((load.array, load.subscripts) for load in loads)
        return bool(loads) and is_affine and is_read_only

    for value in (value for op in statement.op.body.ops for value in op.results):
        users = (use.operation for use in value.uses)
        if is_packable(value) and not all(u.results and is_packable(u.results[0]) for u in users):
            yield value


def find_panels(
    body: KernelBody, loop: ScheduleDimension, vector: ScheduleDimension, jam: ScheduleDimension
) -> tuple[PackedValues, PackedValues]:
    """Return the `panels` and the `micro_panels` for a kernel with these dimensions."""

    def find_varying(dim: ScheduleDimension, invariant: ScheduleDimension) -> PackedValues:
        return tuple(
            (s, value)
            for s, f in zip(body.statements, body.features, strict=True)
            for value in _find_packable_values(f, (dim.bases[s], loop.bases[s]), invariant.bases[s])
        )

    # Packing a value that is only loaded would gain nothing.
    computed = tuple((s, x) for s, x in find_varying(jam, vector) if get_backward_slice(x, s)[1:])
    return find_varying(vector, jam), computed


def choose_tile_sizes(
    kernel: Kernel, panels: PackedValues, machine: Machine
) -> dict[ScheduleDimension, int]:
    """Size the tiles: a register tile's operands fill most of L1, and a panel half of L2."""
    body, loop, vector, lane_count = kernel.body, kernel.loop, kernel.vector, kernel.lane_count
    assert vector is not None
    byte_count = max(
        sum(get_allocation_size(x.type) for t, x in panels if t is s) for s in body.statements
    )
    operand_count = kernel.jam_factor + min(lane_count, _MAX_RESIDENT_LANES)
    depth = machine.l1_bytes // (byte_count * operand_count)
    depth = max(kernel.jam_factor, min(depth - depth % _DEPTH_MULTIPLE or depth, _MAX_DEPTH))
    block_bytes = byte_count * min(depth, body.get_extent(loop)) * lane_count
    block_count = max(1, machine.l2_bytes // 2 // block_bytes)
    is_non_rectangular = any(body.have_dependent_bounds(dim, loop) for dim in kernel.blocked_dims)
    if is_non_rectangular and kernel.has_boundary_statements:
        # The tiles on the diagonal run the boundary statements, serially. Small tiles limit that.
        block_count = max(1, min(block_count, depth // 2 // lane_count))
        depth = block_count * lane_count
    return {
        vector: body.balance_tile_size(vector, block_count * lane_count, lane_count),
        loop: body.balance_tile_size(loop, depth, _BALANCED_DEPTH_MULTIPLE),
    }
