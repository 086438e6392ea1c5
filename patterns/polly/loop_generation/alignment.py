"""Aligns vector accesses: by moving the start of their loop, or by testing their addresses."""

from collections.abc import Mapping

from xdsl.dialects import arith, memref
from xdsl.ir import SSAValue

from vdialects import polly
from vdialects.upstream.types import get_allocation_size, get_memref_type

from ...isl.linear import Linear, number, variable
from ..scop.indices import IndexEmitter, emit_address
from ..scop.lanes import CACHE_LINE_BYTES, MIN_LINES_TO_ALIGN, get_row_stride, is_along_row
from ..scop.model import get_affine_subscripts
from .loops import Code, For, collect_copies


def _emit_element_address(
    array: SSAValue, subscripts: list[Linear], emitter: IndexEmitter
) -> SSAValue:
    build = emitter.build
    build.insert(metadata := memref.ExtractStridedMetaDataOp(array))
    pairs = zip(subscripts, metadata.strides, strict=True)
    terms = [build(arith.MuliOp, emitter(subscript), stride) for subscript, stride in pairs]
    offset = emitter.reduce_values(arith.AddiOp, [metadata.offset, *terms])
    return emit_address(array, offset, emitter)


def emit_alignment_test(
    code: Code,
    arrays: Mapping[SSAValue, SSAValue],
    emitter: IndexEmitter,
    offsets: Mapping[str, Linear],
) -> SSAValue:
    """Test that each contiguous vector access of `code` is aligned. `arrays` binds its arrays."""
    build, misalignments = emitter.build, [emitter(number(0))]
    for copy in collect_copies(code):
        elements = (
            (a.array, tuple(s.substitute(copy.iterators).substitute(offsets) for s in subscripts))
            for a in copy.statement.accesses
            if not a.op.indirect and (subscripts := get_affine_subscripts(a))
        )
        for array, element in dict.fromkeys(elements):
            if is_along_row([subscript[copy.lane] for subscript in element]):
                first = [subscript.substitute({copy.lane: number(0)}) for subscript in element]
                address = _emit_element_address(arrays.get(array, array), first, emitter)
                size = get_allocation_size(get_memref_type(array).element_type) * copy.lane_count
                misalignments.append(build(arith.AndIOp, address, emitter(number(size - 1))))
    return build.compare("eq", emitter.reduce_values(arith.OrIOp, misalignments), misalignments[0])


def emit_aligned_start(
    loop: For, start: SSAValue, stop: SSAValue, emitter: IndexEmitter, offsets: Mapping[str, Linear]
) -> SSAValue:
    """Return the first value from `start` that aligns a vector store to a non-local array.

    Return `start` if the loop has no such contiguous store, or is too short to amortise peeling.
    """
    build, at_start = emitter.build, IndexEmitter(emitter.build, {loop.name: start}, outer=emitter)
    for copy in collect_copies(loop.body):
        for access in copy.statement.accesses:
            subscripts = [
                s.substitute(copy.iterators).substitute(offsets)
                for s in get_affine_subscripts(access)
            ]
            if (
                not access.is_write
                or isinstance(access.array.owner, polly.ArrayOp)
                or access.op.indirect
                or get_row_stride(access.array, [s[copy.lane] for s in subscripts]) != 1
            ):
                continue
            names = (name for subscript in subscripts for name in subscript.names)
            inner = {name: number(0) for name in names if variable(name) not in at_start.values}
            first = [subscript.substitute(inner) for subscript in subscripts]
            address = _emit_element_address(access.array, first, at_start)
            element_bytes = get_allocation_size(get_memref_type(access.array).element_type)
            alignment = min(CACHE_LINE_BYTES, element_bytes << copy.lane_count.bit_length() - 1)
            negated = build(arith.SubiOp, emitter(number(0)), address)
            padding = build(arith.AndIOp, negated, emitter(number(alignment - 1)))
            peeled_count = build(arith.DivUIOp, padding, emitter(number(element_bytes)))
            aligned, length = (
                build(arith.AddiOp, start, peeled_count),
                build(arith.SubiOp, stop, start),
            )
            min_length = MIN_LINES_TO_ALIGN * alignment // element_bytes
            is_long = build.compare("sge", length, emitter(number(min_length)))
            return build.select(is_long, aligned, start)
    return start
