"""Reduces the lanes of several accumulators together, so that they share their shuffles.

A[0] += reduce(x); A[1] += reduce(y)   =>   A[0:2] += fold(even(x, y) + odd(x, y))
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import batched, chain, groupby
from typing import NamedTuple

from xdsl.dialects import vector
from xdsl.dialects.builtin import VectorType, i8, i16, i32, i64
from xdsl.ir import Block, Operation, SSAValue
from xdsl.rewriter import InsertPoint, Rewriter

from vdialects.upstream.types import get_element_bit_width, get_element_type, get_lane_count

from ...builder import OpBuilder
from ...combining import get_combiner_class
from ...machine import Machine
from ...vector.permute import permute
from ..recipes.lane_ops import extract_lane
from ..scop.lanes import is_contiguous
from .references import Reference, Store, collect_arrays
from .subscript_reader import SubscriptReader

_BLOCK_BITS = 128
"""Shuffles within blocks of this size are the cheapest."""


class _Partials(NamedTuple):
    """A vector of partial results, and the index of the reduction to which each lane belongs."""

    value: SSAValue
    owners: list[int]


def _fold_lanes(parts: Sequence[_Partials], kind: type[Operation], build: OpBuilder) -> _Partials:
    """Combine pairs of lanes that have one owner, from one vector or two, into half as many."""
    first, last = parts[0].value, parts[-1].value
    owners, count = [owner for part in parts for owner in part.owners], len(parts[0].owners)
    block = _BLOCK_BITS // get_element_bit_width(first.type)
    distances = [1 << k for k in range(count.bit_length() - 1) if owners[0] == owners[1 << k]]
    distance = distances[0] if len(parts) > 1 else distances[-1]
    lanes = [lane for lane in range(len(owners)) if not lane & distance]
    if distance < block:
        lanes.sort(key=lambda lane: lane % count // block)
    type = VectorType(get_element_type(first.type), [len(lanes)])
    masks = (lanes, [lane + distance for lane in lanes])
    halves = (build(vector.ShuffleOp, first, last, type=type, mask=mask) for mask in masks)
    return _Partials(build(kind, *halves), [owners[lane] for lane in lanes])


def _emit_tree(stores: Sequence[Store], reader: SubscriptReader, machine: Machine) -> None:
    """Replace `stores`, whose count is a power of two, at the position of the last."""
    last, count = stores[-1], len(stores)
    assert last.kind is not None
    build = OpBuilder.at(InsertPoint.before(last), last.location)
    kind = get_combiner_class(last.kind.data.value, last.value.type)
    lane_count = get_lane_count(last.value.type)
    parts = [_Partials(op.value, [index] * lane_count) for index, op in enumerate(stores)]
    while len(parts[0].owners) > machine.vector_bits // get_element_bit_width(last.value.type):
        parts = [_fold_lanes([part], kind, build) for part in parts]
    while len(parts) > 1 or len(parts[0].owners) > count:
        parts = [_fold_lanes(pair, kind, build) for pair in batched(parts, 2, strict=False)]
    totals = permute([parts[0].value], list(map(parts[0].owners.index, range(count))), build)
    refs = [Reference.from_op(op, reader) for op in stores]
    if is_contiguous(refs[0].array) and all(
        ref == refs[0].add_offset(-1, k) for k, ref in enumerate(refs)
    ):
        updates = [(refs[0].select_segment(0, 0, count), totals)]
    else:
        elements = (replace(ref, lane_count=0) for ref in refs)
        updates = [(ref, extract_lane(totals, k, build)) for k, ref in enumerate(elements)]
    for ref, total in updates:
        ref.emit_access(build(kind, ref.emit_load(reader, build), total), reader, build)
    for op in stores:
        Rewriter.erase_op(op)


def _find_runs(block: Block) -> Iterator[list[Store]]:
    """Yield the runs of integer reductions of one kind and type, among the uses of each array."""

    def get_key(op: Operation) -> object:
        if not isinstance(op, Store) or op.kind is None or op.mask is not None:
            return None
        type = op.value.type
        is_integer = get_element_type(type) in (i8, i16, i32, i64)
        return (op.kind, type) if is_integer and get_lane_count(type).bit_count() == 1 else None

    users: dict[SSAValue, list[Operation]] = {}
    for op in block.ops:
        for array in collect_arrays(op):
            users.setdefault(array, []).append(op)
    for key, ops in chain.from_iterable(groupby(ops, get_key) for ops in users.values()):
        if key is not None:
            yield [op for op in ops if isinstance(op, Store)]


def combine_reductions(block: Block, reader: SubscriptReader, machine: Machine) -> None:
    """Reduce the neighbouring accumulators of `block` together, as many as a register has lanes."""
    if sum(isinstance(op, Store) and op.kind is not None for op in block.ops) < 2:
        return
    for run in _find_runs(block):
        type = run[0].value.type
        limit = min(get_lane_count(type), machine.vector_bits // get_element_bit_width(type))
        while (count := min(len(run), limit)) > 1:
            count = 1 << count.bit_length() - 1
            _emit_tree(run[:count], reader, machine)
            del run[:count]
