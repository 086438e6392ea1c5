"""Recognises the loop nests that reuse operands in a long sum, as matrix products do."""

from dataclasses import dataclass
from math import prod

from xdsl.dialects import memref, scf
from xdsl.ir import Operation, SSAValue

from vdialects.upstream.types import is_float

from ..values import get_counter_values
from .slices import collect_backward_slice

_MIN_DEPTH = 26
"""Windows up to 5x5 are better unrolled."""


@dataclass(frozen=True)
class ContractionNest:
    result: SSAValue
    parallel_count: int
    streamed: set[SSAValue]
    """The arrays of which each iteration loads another element."""


def match_contraction_nest(nest: Operation) -> ContractionNest | None:
    """Match a perfect nest around one update, in which only the first trip count may be unknown."""
    loops = [op for op in nest.walk() if isinstance(op, scf.ForOp)]
    stores = [op for op in nest.walk() if isinstance(op, memref.StoreOp)]
    if len(stores) != 1 or not is_float(stores[0].value.type):
        return None
    if not all(loop.is_ancestor(stores[0]) for loop in loops):
        return None

    def find_used_loops(access: memref.LoadOp | memref.StoreOp) -> set[scf.ForOp]:
        inputs = collect_backward_slice(access.indices, lambda op: op.dialect_name() == "arith")
        return {loop for loop in loops if loop.body.block.args[0] in inputs.leaves}

    parallel = find_used_loops(stores[0])
    counts = {loop: len((get_counter_values(loop) or ())[: 1 << 32]) for loop in loops}
    depth = prod(count for loop, count in counts.items() if loop not in parallel)
    loads = [
        (op.memref, find_used_loops(op)) for op in nest.walk() if isinstance(op, memref.LoadOp)
    ]
    has_reuse = any(used - parallel and parallel - used for _, used in loads)
    if depth < _MIN_DEPTH or not has_reuse or not all(counts[loop] for loop in loops[1:]):
        return None
    streamed = {array for array, used in loads if len(used) == len(loops)}
    return ContractionNest(stores[0].memref, len(parallel), streamed)
