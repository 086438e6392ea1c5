"""Tells the host that an array which a scop overwrites need not be copied to the device.

                                 if size(B) <= n: gpu.memset B, poison
for i in range(n):        ==>    launch:
    B[i] = A[i]                      B[i] = A[i]
"""

from collections.abc import Sequence

from xdsl.dialects import memref
from xdsl.dialects.builtin import DYNAMIC_INDEX, NoneAttr
from xdsl.ir import SSAValue

from vdialects.upstream.types import get_memref_type

from ...builder import INDEX
from ...isl.sets import Set
from ...offload.discards import build_discard
from ..scop.indices import IndexEmitter
from ..scop.model import Scop
from ..scop.temporaries import Use, collect_array_uses, reads_initial_elements
from .control_flow import open_if


def _find_covering_condition(uses: Sequence[Use], sizes: Sequence[str]) -> Set:
    """Return the parameters and `sizes` for which the writes in `uses` reach every element."""
    elements = [f"element{axis}__" for axis in range(len(sizes))]
    pairs = zip(elements, sizes, strict=True)
    remaining = Set.from_constraints(f"0 <= {element} < {size}" for element, size in pairs)
    for statement, access in uses:
        if access.is_write and access.is_must_access:
            pairs = zip(elements, access.subscripts, strict=True)
            written = statement.domain & Set.from_constraints(f"{x} = {y}" for x, y in pairs)
            remaining -= written.project_out(statement.iterators)
    is_nonempty = Set.from_constraints(f"{size} > 0" for size in sizes)
    covering = is_nonempty - remaining.project_out(elements)
    return covering.compute_gist(is_nonempty).coalesce_pieces() if covering else covering


def _emit_discard(array: SSAValue, uses: Sequence[Use], outer: IndexEmitter) -> None:
    shape = get_memref_type(array).get_shape()
    sizes = [f"size{axis}__" if n == DYNAMIC_INDEX else str(n) for axis, n in enumerate(shape)]
    # A test with a division describes a strided write, which covers only the smallest arrays.
    if (condition := _find_covering_condition(uses, sizes)).has_floors():
        return
    emitter = IndexEmitter(build := outer.build, outer=outer)
    if not (clauses := condition.get_clauses()):
        return
    for axis in (axis for axis, size in enumerate(shape) if size == DYNAMIC_INDEX):
        emitter.bind_name(sizes[axis], build(memref.DimOp, array, build.constant(axis), type=INDEX))
    inside = emitter if [] in clauses else open_if(emitter.emit_condition(clauses), emitter)
    build_discard(array, inside.build)


def emit_discards(scop: Scop, emitter: IndexEmitter) -> None:
    """Discard each contiguous array whose old elements `scop` neither reads nor leaves."""
    for array, uses in collect_array_uses(scop).items():
        is_contiguous = isinstance(get_memref_type(array).layout, NoneAttr)
        is_candidate = is_contiguous and array not in scop.local_arrays
        is_written = any(access.is_write and access.is_must_access for _, access in uses)
        if is_candidate and is_written and not reads_initial_elements(scop, uses):
            _emit_discard(array, uses, emitter)
