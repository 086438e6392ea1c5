"""Merges consecutive updates of one element, which unrolling leaves in straight-line code."""

from collections.abc import Sequence

from xdsl.dialects import memref
from xdsl.ir import Operation, SSAValue
from xdsl.rewriter import Rewriter

from ...isl.sets import Subscripts
from ..scop.lanes import has_constant_offset

AccessRelations = dict[Operation, tuple[SSAValue, Subscripts]]
"""The array and the subscripts of each load and store."""


def merge_updates(ops: Sequence[Operation], relations: AccessRelations) -> None:
    """Rewrite `A[i] += x; A[i] += y` to `A[i] = (A[i] + x) + y`, in straight-line code."""
    history: dict[SSAValue, dict[Subscripts, list[Operation]]] = {}
    for op in ops:
        for inner in op.walk() if op.regions else ():
            if inner in relations:
                history.pop(relations[inner][0], None)
        if op not in relations:
            continue
        array, subscripts = relations[op]
        previous = history.get(array, {}).items()
        history[array] = {
            p: seen for p, seen in previous if p == subscripts or has_constant_offset(p, subscripts)
        }
        if None in subscripts:
            history.pop(array)
        elif isinstance(op, memref.LoadOp):
            history[array].get(subscripts, []).append(op)
        else:
            store, *loads = history[array].get(subscripts, [None])
            history[array][subscripts] = [op]
            if store is not None and loads:
                for load in filter(None, loads):
                    Rewriter.replace_op(load, [], [store.operands[0]])
                Rewriter.erase_op(store)
