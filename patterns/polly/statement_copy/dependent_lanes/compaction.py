"""Emits the accesses of a `Counter`, which pack the active lanes into consecutive elements."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from xdsl.dialects import arith, llvm, math, memref, scf, vector
from xdsl.dialects.builtin import (
    BoolAttr,
    DenseIntOrFPElementsAttr,
    IntegerType,
    MemRefType,
    StringAttr,
    TensorType,
    UnitAttr,
    VectorType,
    i1,
    i8,
    i32,
)
from xdsl.ir import Attribute, Block, Operation, Region, SSAValue

from vdialects.upstream.arith import IndexCastUIOp
from vdialects.upstream.llvm.ops import ExtractElementOp
from vdialects.upstream.types import (
    get_element_bit_width,
    get_element_type,
    get_lane_count,
    get_memref_type,
    is_float,
)
from vdialects.upstream.vector.ops import CompressStoreOp, ExpandLoadOp, FromElementsOp

from ....builder import INDEX, OpBuilder
from ....checks import IN_BOUNDS
from ....cpus import collect_cpu_features
from ....llvm_builder.ops import build_intrinsic_call
from ....machine import Machine
from ....symbols import get_enclosing_module, get_symbol_name
from ....vector.permute import permute
from ...recipes.lane_ops import build_zero, extract_lane
from ...scop.op_kinds import cast_to_element_type
from .scans import build_shuffle

_WORD_BITS = 32
"""The narrowest element that x86 permutes across a whole register."""
_BYTE_SHUFFLE_BITS = 128
_MAX_TABLE_LANE_COUNT = 8


def pack_mask(mask: SSAValue, build: OpBuilder) -> SSAValue:
    """Return the integer whose bit `k` is lane `k` of `mask`."""
    return build(llvm.BitcastOp, mask, type=IntegerType(get_lane_count(mask.type)))


def count_set_bits(bits: SSAValue, build: OpBuilder) -> SSAValue:
    return build(IndexCastUIOp, build(math.CtPopOp, bits), type=INDEX)


def _mark_in_bounds(op: Operation) -> SSAValue:
    op.attributes[IN_BOUNDS] = BoolAttr.from_bool(True)
    return op.results[0]


def allocate_lane_buffer(type: Attribute, build: OpBuilder) -> SSAValue:
    """Allocate an array on the stack for the lanes of the vector `type`."""
    element = cast_to_element_type(get_element_type(type))
    return _mark_in_bounds(build.insert(memref.AllocaOp.get(element, shape=[get_lane_count(type)])))


def _convert_lanes(value: SSAValue, element: Attribute, build: OpBuilder) -> SSAValue:
    """Convert between an element type and the integer, of no fewer bits, that holds its bits."""
    lane_count, source = get_lane_count(value.type), get_element_type(value.type)
    if source == element:
        return value
    if INDEX in (source, element):
        return build(arith.IndexCastOp, value, type=VectorType(element, [lane_count]))
    source_width, width = map(get_element_bit_width, (source, element))
    if source_width == width:
        return build(arith.BitcastOp, value, type=VectorType(element, [lane_count]))
    if is_float(source) or is_float(element):
        bits = _convert_lanes(value, IntegerType(min(source_width, width)), build)
        return _convert_lanes(bits, element, build)
    cls = arith.ExtUIOp if width > source_width else arith.TruncIOp
    return build(cls, value, type=VectorType(element, [lane_count]))


@dataclass(frozen=True)
class CompactAccess:
    """The elements of `array` from `subscripts` on, one for each active lane of `mask`."""

    array: SSAValue
    subscripts: Sequence[SSAValue]
    mask: SSAValue
    machine: Machine
    user: Operation
    """An op in the module, which receives the permutation tables."""

    @property
    def _element_type(self) -> Attribute:
        return get_memref_type(self.array).element_type

    @property
    def _word_type(self) -> IntegerType:
        min_width = _WORD_BITS * self.machine.hardware.has_mask_registers
        return IntegerType(max(min_width, get_element_bit_width(self._element_type)))

    @property
    def _permuted_bits(self) -> int:
        is_narrow = self._word_type.bitwidth < _WORD_BITS
        return _BYTE_SHUFFLE_BITS if is_narrow else self.machine.vector_bits

    @property
    def _chunk_size(self) -> int:
        """The number of lanes that one instruction permutes."""
        size = self._permuted_bits // self._word_type.bitwidth
        return (
            size if self.machine.hardware.has_mask_registers else min(size, _MAX_TABLE_LANE_COUNT)
        )

    @property
    def _has_chunks(self) -> bool:
        """Whether the target has a permutation by indices, and the lanes fill its operands."""
        machine = self.machine
        has_avx2 = "avx2" in collect_cpu_features(machine.cpu) or "+avx2" in machine.features
        has_permutation = machine.architecture == "aarch64" or (
            machine.hardware.has_masked_moves and has_avx2
        )
        is_supported = machine.hardware.has_mask_registers or self._permuted_bits in (128, 256)
        return (
            has_permutation
            and is_supported
            and get_lane_count(self.mask.type) % self._chunk_size == 0
        )

    def _split_chunks(self, value: SSAValue, build: OpBuilder) -> Iterator[SSAValue]:
        for first in range(0, get_lane_count(value.type), self._chunk_size):
            yield build_shuffle(value, value, range(first, first + self._chunk_size), build)

    def _split_mask(self, build: OpBuilder) -> Iterator[SSAValue]:
        """Yield the bits of each chunk. LLVM would pack a part of a mask lane by lane."""
        bits = pack_mask(self.mask, build)
        for first in range(0, get_lane_count(self.mask.type), self._chunk_size):
            chunk = build(arith.ShRUIOp, bits, build.constant(first, bits.type))
            yield build(arith.AndIOp, chunk, build.constant((1 << self._chunk_size) - 1, bits.type))

    def _emit_address(self, offset: SSAValue, build: OpBuilder) -> list[SSAValue]:
        *row, first = self.subscripts
        return [self.array, *row, build(arith.AddiOp, first, offset)]

    def _emit_prefix_mask(self, count: SSAValue, build: OpBuilder) -> SSAValue:
        return build(vector.CreateMaskOp, count, type=VectorType(i1, [self._chunk_size]))

    def _get_table(self, part_count: int, is_expansion: bool, build: OpBuilder) -> SSAValue:
        """Return, for each mask, the source of each of the `part_count` parts of every lane."""
        size, module = self._chunk_size, get_enclosing_module(self.user)
        name = f"vd.{'expand' if is_expansion else 'compress'}.{size}x{part_count}"
        type = MemRefType(i8, [1 << size, size * part_count])
        if all(get_symbol_name(op) != name for op in module.ops):
            entries: list[int] = []
            for bits in range(1 << size):
                sources = sorted(range(size), key=lambda lane: not bits >> lane & 1)
                sources = list(map(sources.index, range(size))) if is_expansion else sources
                entries += (lane * part_count + k for lane in sources for k in range(part_count))
            data = DenseIntOrFPElementsAttr.from_list(TensorType(i8, type.get_shape()), entries)
            table = memref.GlobalOp.get(StringAttr(name), type, data, constant=UnitAttr())
            module.body.block.add_op(table)
        return _mark_in_bounds(build.insert(memref.GetGlobalOp(name, type)))

    def _permute_chunk(
        self, chunk: SSAValue, bits: SSAValue, build: OpBuilder, *, is_expansion: bool
    ) -> SSAValue:
        """Move the active lanes to the first ones, or back from there if `is_expansion`."""
        words = _convert_lanes(chunk, self._word_type, build)
        if self.machine.hardware.has_mask_registers:
            if bits.type != (narrow := IntegerType(self._chunk_size)):
                bits = build(arith.TruncIOp, bits, type=narrow)
            mask = build(llvm.BitcastOp, bits, type=VectorType(i1, [self._chunk_size]))
            operands = [words, mask, build_zero(words.type, build)]
            (words,) = build_intrinsic_call(
                "experimental.vector.compress", operands, words.type, build
            )
            return _convert_lanes(words, self._element_type, build)
        part = i32 if self._permuted_bits > _BYTE_SHUFFLE_BITS else i8
        part_count = self._word_type.bitwidth // part.bitwidth
        type = VectorType(part, [count := self._chunk_size * part_count])
        table = self._get_table(part_count, is_expansion, build)
        row = build(IndexCastUIOp, bits, type=INDEX)
        sources = build(vector.LoadOp, table, row, build.constant(0), type=VectorType(i8, [count]))
        parts = words if words.type == type else build(llvm.BitcastOp, words, type=type)
        parts = self._select_parts(parts, _convert_lanes(sources, part, build), build)
        words = parts if words.type == type else build(llvm.BitcastOp, parts, type=words.type)
        return _convert_lanes(words, self._element_type, build)

    def _select_parts(self, parts: SSAValue, sources: SSAValue, build: OpBuilder) -> SSAValue:
        """Return the vector whose lane `k` is lane `sources[k]` of `parts`."""
        count = get_lane_count(parts.type)
        # LLVM selects `vpermd` or `tbl` for this, but no `pshufb` for fewer than 16 lanes.
        if (part := get_element_type(parts.type)) == i32 or self.machine.architecture == "aarch64":
            indices = (extract_lane(sources, k, build) for k in range(count))
            lanes = [build(ExtractElementOp, parts, index, type=part) for index in indices]
            return build(FromElementsOp, *lanes, type=parts.type)
        padding = [k % count for k in range(_BYTE_SHUFFLE_BITS // 8)]
        operands = [build_shuffle(x, x, padding, build) for x in (parts, sources)]
        (selected,) = build_intrinsic_call(
            "x86.ssse3.pshuf.b.128", operands, operands[0].type, build
        )
        return build_shuffle(selected, selected, range(count), build)

    def emit_store(self, value: SSAValue, build: OpBuilder) -> None:
        if not self._has_chunks:
            build.op(CompressStoreOp, [self.array, *self.subscripts, self.mask, value])
            return
        # Without cheap masked stores, full chunks go to a buffer, each over the last one's excess.
        is_staged = not self.machine.hardware.has_mask_registers
        buffer = allocate_lane_buffer(value.type, build) if is_staged else None
        total = build.constant(0)
        chunks = self._split_chunks(value, build)
        for chunk, bits in zip(chunks, self._split_mask(build), strict=True):
            packed = self._permute_chunk(chunk, bits, build, is_expansion=False)
            count = count_set_bits(bits, build)
            if buffer is None:
                prefix = self._emit_prefix_mask(count, build)
                build.op(vector.MaskedStoreOp, [*self._emit_address(total, build), prefix, packed])
            else:
                build.op(vector.StoreOp, [packed, buffer, total])
            total = build(arith.AddiOp, total, count)
        if buffer is not None:
            self._copy_buffer(buffer, total, build)

    def _copy_buffer(self, buffer: SSAValue, count: SSAValue, build: OpBuilder) -> None:
        """Copy `count` elements without a loop: the copies that would pass the end overlap."""
        size = self._chunk_size

        def copy_pieces(width: int, end: int) -> Callable[[OpBuilder], None]:
            def emit_copies(build: OpBuilder) -> None:
                last = build(arith.SubiOp, count, build.constant(width))
                type = VectorType(self._element_type, [width])
                for first in range(0, end, width):
                    offset = build(arith.MinUIOp, last, build.constant(first))
                    piece = build(vector.LoadOp, buffer, offset, type=type)
                    build.op(vector.StoreOp, [piece, *self._emit_address(offset, build)])

            return emit_copies

        def copy_few(build: OpBuilder) -> None:
            is_nonempty = build.compare("ne", count, build.constant(0))
            emit_branch(is_nonempty, copy_pieces(1, size - 1), lambda _: None, build)

        is_many = build.compare("uge", count, build.constant(size))
        emit_branch(is_many, copy_pieces(size, get_lane_count(self.mask.type)), copy_few, build)

    def emit_load(self, build: OpBuilder) -> SSAValue:
        """Return the vector whose active lanes hold the elements."""
        type = VectorType(self._element_type, [get_lane_count(self.mask.type)])
        if not self._has_chunks or self.machine.hardware.has_mask_registers:
            operands = [self.array, *self.subscripts, self.mask, build_zero(type, build)]
            return build(ExpandLoadOp, *operands, type=type)
        total, chunks = build.constant(0), list[SSAValue]()
        zero = build_zero(VectorType(self._element_type, [self._chunk_size]), build)
        for bits in self._split_mask(build):
            count = count_set_bits(bits, build)
            operands = [*self._emit_address(total, build), self._emit_prefix_mask(count, build)]
            packed = build(vector.MaskedLoadOp, *operands, zero, type=zero.type)
            chunks.append(self._permute_chunk(packed, bits, build, is_expansion=True))
            total = build(arith.AddiOp, total, count)
        return permute(chunks, range(get_lane_count(type)), build)


def emit_branch(
    condition: SSAValue,
    emit_true: Callable[[OpBuilder], object],
    emit_false: Callable[[OpBuilder], object],
    build: OpBuilder,
) -> None:
    blocks = Block(), Block()
    for emit_side, block in zip((emit_true, emit_false), blocks, strict=True):
        emit_side(inside := build.into(block))
        inside.op(scf.YieldOp)
    build.insert(scf.IfOp(condition, [], Region(blocks[0]), Region(blocks[1])))
