"""Decides where a stage may access a field directly, without a copy.

A temp is a value: `stencil.load` takes the field as it is then, and `stencil.store` changes the
field only then. But a loop nest runs at its `stencil.apply`, which lies between the two.
"""

from collections.abc import Iterator, Mapping, Sequence

from xdsl.dialects import stencil
from xdsl.dialects.builtin import MemRefType
from xdsl.ir import Operation, SSAValue

from ..analysis.purity import is_computation
from .aliases import CASTS, may_alias
from .boxes import Box
from .stages import Read, get_return, list_stores

type DirectStores = Mapping[Operation, Sequence[stencil.StoreOp]]
"""The stores that the loop nest of each apply performs."""

_WITHOUT_ACCESS = (*CASTS, stencil.AllocOp, stencil.AccessOp, stencil.DynAccessOp)


def _enumerate_ops_after(first: Operation, last: Operation) -> Iterator[Operation]:
    """Yield the ops after `first` up to `last`, with all of the op that encloses `last`."""
    op = first
    while not op.is_ancestor(last) and (op := op.next_op) is not None:
        yield from op.walk()
    if op is None and first.parent is not None and (region := first.parent.parent) is not None:
        yield from region.walk()  # `last` is in another block.


def _list_accessed_arrays(op: Operation) -> list[SSAValue]:
    if isinstance(op, _WITHOUT_ACCESS) or op.name in ("scf.for", "scf.yield") or is_computation(op):
        return []
    return [x for x in op.operands if isinstance(x.type, stencil.FieldType | MemRefType)]


def _is_opaque(op: Operation) -> bool:
    return op.name.endswith((".call", ".call_indirect"))


def _is_disjoint_store(op: Operation, store: stencil.StoreOp) -> bool:
    return (
        isinstance(op, stencil.StoreOp)
        and op.field is store.field
        and not (Box.from_bounds(op.bounds) & Box.from_bounds(store.bounds)).cell_count
    )


def can_store_directly(apply: stencil.ApplyOp, store: stencil.StoreOp) -> bool:
    """Return whether `store` may move up to `apply`."""
    return store.parent is apply.parent and not any(
        op is store.field.owner
        or _is_opaque(op)
        or any(may_alias(array, store.field) for array in _list_accessed_arrays(op))
        for op in (*apply.walk(), *_enumerate_ops_after(apply, store))
        if op is not store and not _is_disjoint_store(op, store)
    )


def _list_written_arrays(op: Operation, direct_stores: DirectStores) -> list[SSAValue]:
    if isinstance(op, stencil.ApplyOp):
        memrefs = [x for x in op.args if isinstance(x.type, MemRefType)]
        return [*op.dest, *memrefs, *(store.field for store in direct_stores.get(op, ()))]
    return [] if isinstance(op, stencil.LoadOp) else _list_accessed_arrays(op)


def needs_snapshot(load: stencil.LoadOp, reads: set[Read], direct_stores: DirectStores) -> bool:
    """Return whether the field of `load` may change before one of its cells is read."""
    readers: dict[Operation, bool] = dict.fromkeys(list_stores(load.res), True)
    for read in reads:
        is_own_cell = read.offset is not None and not any(read.offset)
        is_own_cell &= get_return(read.stage).unroll is None
        readers[read.stage] = readers.get(read.stage, True) and is_own_cell
    return any(
        _is_opaque(op)
        or any(
            may_alias(array, load.field)
            # An iteration may overwrite the one cell that it has read, unless a loop repeats it.
            and not (
                is_own_cell and op is reader and op.parent is load.parent and array is load.field
            )
            for array in _list_written_arrays(op, direct_stores)
        )
        for reader, is_own_cell in readers.items()
        for op in _enumerate_ops_after(load, reader)
    )
