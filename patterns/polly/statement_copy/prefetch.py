"""Inserts prefetches for the cache lines that the next execution of a loop accesses."""

from collections.abc import Iterator, Sequence
from math import inf, prod

from xdsl.dialects import arith, scf
from xdsl.dialects.builtin import IntegerAttr, i1, i32
from xdsl.ir import Attribute, Operation, SSAValue
from xdsl.rewriter import InsertPoint

from vdialects import polly
from vdialects.upstream.memref.ops import PrefetchOp
from vdialects.upstream.types import get_allocation_size, get_memref_type

from ...aliases import find_view_root
from ...builder import OpBuilder
from ...machine import Machine
from ...values import get_constant_integer
from ..scop.lanes import CACHE_LINE_BYTES, get_element_stride, get_row_stride
from .references import Reference
from .subscript_reader import SubscriptReader

_MAX_SHORT_TRIP_COUNT = 4


def _make_prefetch_hints(to_l1: bool) -> dict[str, Attribute]:
    """Return the properties of a read prefetch: into L1 within a row, into L2 for the next row."""
    return {
        "isWrite": IntegerAttr(0, i1),
        "localityHint": IntegerAttr(3 if to_l1 else 2, i32),
        "isDataCache": IntegerAttr(1, i1),
    }


def _count_line_elements(ref: Reference) -> int:
    return max(1, CACHE_LINE_BYTES // get_allocation_size(get_memref_type(ref.array).element_type))


def _count_prefetch_elements(ref: Reference, machine: Machine) -> int:
    return machine.hardware.prefetch_distance_bytes // CACHE_LINE_BYTES * _count_line_elements(ref)


def _split_cache_lines(ref: Reference, machine: Machine) -> Iterator[Reference]:
    """Yield a reference into each cache line of `ref`, or none if its rows are long."""
    if (step := get_row_stride(ref.array, ref.strides)) is not None:
        span = ref.lane_count * abs(step)
        for offset in range(span - 1, -1, -_count_line_elements(ref)):
            yield ref.flatten_records().add_offset(-1, offset if step > 0 else -offset)
    elif stride := get_element_stride(ref.array, ref.strides):
        is_short = stride < _count_prefetch_elements(ref, machine)
        yield from map(ref.shift_to_lane, range(ref.lane_count if is_short else 0))


def _filter_new_lines(
    candidates: Sequence[Reference], accessed: Sequence[Reference], counter: str, step: int
) -> list[Reference]:
    """Return the `candidates` whose line no earlier reference accesses in any iteration."""
    columns: dict[object, list[int]] = {}
    new_lines: list[Reference] = []
    for index, ref in enumerate([*accessed, *candidates]):
        row = columns.setdefault((ref.array, ref.add_offset(-1, -ref.column).subscripts), [])
        following = ref.advance_counter(counter, step).flatten_records()
        advance = abs(following.column - ref.column) or inf
        distances = (abs(column - ref.column) % advance for column in row)
        if all(min(gap, advance - gap) >= _count_line_elements(ref) for gap in distances):
            row.append(ref.column)
            new_lines += [ref] * (index >= len(accessed))
    return new_lines


def _can_miss_cache(array: SSAValue, code: Operation, machine: Machine) -> bool:
    shape = get_memref_type(array).get_shape()
    size = prod(shape) * get_allocation_size(get_memref_type(array).element_type)
    is_small = min(shape, default=0) >= 0 and size < machine.l2_bytes // 2
    return not (is_small or code.is_ancestor(find_view_root(array).owner))


def _find_outer_loop(
    loop: scf.ForOp, refs: Sequence[Reference], reader: SubscriptReader
) -> tuple[str, int]:
    """Return the counter and step of the nearest long outer loop in which `refs` vary."""
    outer = loop.parent_op()
    while outer is not None:
        if isinstance(outer, scf.ForOp):
            start, stop, step = map(get_constant_integer, (outer.lb, outer.ub, outer.step))
            (name,) = reader.read_index(outer.body.block.args[0]).names
            is_varying = any(s.has_variable(name) for ref in refs for s in ref.subscripts)
            length = inf if start is None or stop is None else stop - start
            if step and is_varying and length > _MAX_SHORT_TRIP_COUNT * step:
                return name, step
        outer = outer.parent_op()
    return "", 0


def _is_regular(ref: Reference, loop: scf.ForOp, reader: SubscriptReader) -> bool:
    """Return whether the subscripts depend only on counters and on values invariant in `loop`."""
    inputs = (reader.leaves[name] for subscript in ref.subscripts for name in subscript.names)
    return not any(isinstance(x.owner, Operation) and loop.is_ancestor(x.owner) for x in inputs)


def insert_prefetches(
    loop: scf.ForOp, code: Operation, reader: SubscriptReader, machine: Machine
) -> None:
    """Insert prefetches in `loop`, except for arrays that `code` allocates, which are cached.

    for i: for j: use(A[i, j])   =>   for i: for j: prefetch(A[i + 1, j]); use(A[i, j])
    """
    refs = [
        Reference.from_op(op, reader) for op in loop.body.ops if isinstance(op, polly.StridedOp)
    ]
    accessed = [
        line
        for ref in refs
        if _can_miss_cache(ref.array, code, machine) and _is_regular(ref, loop, reader)
        for line in _split_cache_lines(ref, machine)
    ]
    counter, step = _find_outer_loop(loop, accessed, reader)
    candidates = [ref.advance_counter(counter, step) for ref in accessed]
    (inner_counter,) = reader.read_index(loop.body.block.args[0]).names
    inner_step = get_constant_integer(loop.step) or 1
    lines = _filter_new_lines(candidates, accessed if step else (), inner_counter, inner_step)
    if not lines:
        return
    before = OpBuilder.at(InsertPoint.before(loop), loop.location)
    max_trips = machine.l2_bytes // 4 // (CACHE_LINE_BYTES * len(lines))
    max_length = before.constant(max_trips * inner_step if step else 0)
    is_short = before.compare("sle", before(arith.SubiOp, loop.ub, loop.lb), max_length)
    build = OpBuilder.at(InsertPoint.at_start(loop.body.block), loop.location)
    emitter = reader.create_emitter(build, [s for line in lines for s in line.subscripts])
    for line in lines:
        ahead = _count_prefetch_elements(line, machine) * (1 if max(line.strides) > 0 else -1)
        same_row = line.advance_counter(counter, -step).add_offset(-1, ahead)
        subscripts = list(map(emitter, line.subscripts))
        for axis, next_row in enumerate(line.subscripts):
            if (ahead_in_row := same_row.subscripts[axis]) != next_row:
                shifts = map(before.constant, (0, (ahead_in_row - next_row).constant))
                shift = before.select(is_short, *shifts)
                subscripts[axis] = build(arith.AddiOp, subscripts[axis], shift)
        build.op(PrefetchOp, [line.array, *subscripts], (), **_make_prefetch_hints(to_l1=not step))
