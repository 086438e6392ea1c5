"""Forwards stored and loaded values to later loads within a block."""

from xdsl.ir import Block, Operation, SSAValue
from xdsl.rewriter import InsertPoint, Rewriter

from ...builder import OpBuilder
from ...combining import get_combiner_class
from ...machine import Machine
from ..recipes.base import Neighbors
from ..recipes.shared import ShiftedLanes
from .references import Load, Reference, ReferenceTable, Store, replace_load
from .subscript_reader import SubscriptReader


def merge_reductions(block: Block, reader: SubscriptReader) -> None:
    """Rewrite `s += reduce(x); s += reduce(y)` to `s += reduce(x + y)`."""
    latest = ReferenceTable[Store]()
    for op in list(block.ops):
        if not isinstance(op, Store) or op.kind is None or op.mask is not None:
            latest.drop_arrays(op)
            continue
        ref = Reference.from_op(op, reader)
        if (earlier := latest.get(ref)) is not None and earlier.kind == op.kind:
            build = OpBuilder.at(InsertPoint.before(op), op.location)
            combine = get_combiner_class(op.kind.data.value, op.value.type)
            flags = op.attributes.get("fastmath")
            op.operands[0] = build(combine, earlier.value, op.value, fastmath=flags)
            Rewriter.erase_op(earlier)
        latest.drop_aliases(ref)
        latest[ref] = op


def _reuse_shifted_lanes(
    load: Load,
    ref: Reference,
    available: ReferenceTable[SSAValue],
    reader: SubscriptReader,
    machine: Machine,
) -> SSAValue:
    """Return the value of `load`, after replacing it if all lanes but one are available."""
    for shift in (1, -1) if any(ref.strides) else ():
        if (source := available.get(ref.shift_to_lane(shift))) is None:
            continue
        recipe = ref.classify_access(machine, Neighbors(has_shifted_source=True))
        if isinstance(recipe, ShiftedLanes):
            build = OpBuilder.at(InsertPoint.before(load), load.location)
            value = recipe.emit_load(ref.make_segment_loader(reader, build), source, shift, build)
            replace_load(load, value, reader)
            return value
    return load.result


def forward_values(block: Block, reader: SubscriptReader, machine: Machine) -> None:
    """Replace redundant loads with available values, and erase overwritten stores.

    A[i] = x; y = A[i]; A[i] = f(y)   =>   A[i] = f(x)
    """
    available, unread = ReferenceTable[SSAValue](), ReferenceTable[Operation]()
    for op in list(block.ops):
        if not isinstance(op, Load | Store):
            available.drop_arrays(op)
            unread.drop_arrays(op)
            continue
        ref = Reference.from_op(op, reader)
        if isinstance(op, Load):
            if (value := available.get(ref)) is not None:
                replace_load(op, value, reader)
            else:
                unread.drop_aliases(ref)
                available[ref] = _reuse_shifted_lanes(op, ref, available, reader, machine)
            continue
        available.drop_aliases(ref)
        if op.kind is not None:
            unread.drop_aliases(ref)
        elif ref.has_distinct_lanes:
            if (overwritten := unread.get(ref)) is not None:
                Rewriter.erase_op(overwritten)
            available[ref], unread[ref] = op.value, op
