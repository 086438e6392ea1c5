"""Gives a kernel and its launches the parameters that a driver can pass.

A launch keeps its memrefs, and gets only `index`, `i32`, `i64`, `f32` and `f64` scalars. In the
kernel, a memref is a pointer to a buffer and the byte offset of its first element. Its dynamic
sizes and strides follow it as scalars.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from xdsl.dialects import arith, func, gpu, llvm, memref
from xdsl.dialects.builtin import (
    DYNAMIC_INDEX,
    AnyFloat,
    ArrayAttr,
    DictionaryAttr,
    FunctionType,
    IntegerType,
    MemRefType,
    NoneAttr,
    StringAttr,
    SymbolRefAttr,
    UnitAttr,
    f32,
    f64,
    i8,
    i32,
    i64,
)
from xdsl.ir import Attribute, Operation, SSAValue
from xdsl.rewriter import InsertPoint, Rewriter

from vdialects.errors import UnsupportedError
from vdialects.upstream.gpu.kernels import LaunchFuncOp
from vdialects.upstream.llvm.ops import AddrSpaceCastOp
from vdialects.upstream.types import (
    get_element_bit_width,
    get_lane_count,
    get_memref_type,
    is_float,
    match_memref,
    match_vector,
)
from vdialects.upstream.vector.ops import FromElementsOp, ToElementsOp

from ...builder import INDEX, OpBuilder
from ...kernels import EFFECTS
from ...llvm_builder.descriptor import (
    Descriptor,
    build_row_major_strides,
    get_element_byte_count,
    require_strided,
)
from ...llvm_builder.ops import build_constant, build_gep
from ...llvm_builder.types import POINTER, get_llvm_type
from ...loop_hints import NO_ALIAS
from .backends import GLOBAL_SPACE, create_pointer_type

_DRIVER_TYPES = (INDEX, i32, i64, f32, f64)
_WORD_BITS = 64
_OFFSET_READERS = (memref.ReinterpretCastOp, memref.ExtractStridedMetaDataOp)


@dataclass(frozen=True)
class Parameter:
    """How a kernel uses one of its arguments."""

    effect: str
    is_disjoint: bool
    """Whether the kernel reaches no element through both this array and another, and writes it."""


def _list_words(type: Attribute, user: Operation) -> list[Attribute]:
    """Return the types of the scalars that hold a value of `type`."""
    if type in _DRIVER_TYPES:
        return [type]
    if (vector_type := match_vector(type)) is not None:
        return _list_words(vector_type.element_type, user) * get_lane_count(type)
    is_number = type.name == IntegerType.name or is_float(type)
    if not is_number or get_llvm_type(type) != type:
        raise UnsupportedError.from_op(user, f"a kernel cannot take an argument of type {type}")
    bit_width = get_element_bit_width(type)
    return [i32] if bit_width < 32 else [i64] * -(-bit_width // _WORD_BITS)


def _resize_integer(value: SSAValue, type: Attribute, build: OpBuilder) -> SSAValue:
    growth = get_element_bit_width(type) - get_element_bit_width(value.type)
    return (
        build(arith.ExtUIOp if growth > 0 else arith.TruncIOp, value, type=type)
        if growth
        else value
    )


def _split_value(value: SSAValue, user: Operation, build: OpBuilder) -> Iterator[SSAValue]:
    words, type = _list_words(value.type, user), value.type
    if type in _DRIVER_TYPES:
        yield value
    elif (vector_type := match_vector(type)) is not None:
        types = [vector_type.element_type] * get_lane_count(type)
        for lane in build.op(ToElementsOp, [value], types).results:
            yield from _split_value(lane, user, build)
    else:
        if isinstance(type, AnyFloat):
            value = build(arith.BitcastOp, value, type=IntegerType(type.bitwidth))
        for index, word in enumerate(words):
            shift = build.constant(_WORD_BITS * index, value.type)
            yield _resize_integer(build(arith.ShRUIOp, value, shift), word, build)


def _join_words(
    words: Iterator[SSAValue], type: Attribute, user: Operation, build: OpBuilder
) -> SSAValue:
    """Invert `_split_value`."""
    if type in _DRIVER_TYPES:
        return next(words)
    if (vector_type := match_vector(type)) is not None:
        element = vector_type.element_type
        lanes = [_join_words(words, element, user, build) for _ in range(get_lane_count(type))]
        return build(FromElementsOp, *lanes, type=type)
    integer_type = IntegerType(get_element_bit_width(type))
    bits = _resize_integer(next(words), integer_type, build)
    for index in range(1, len(_list_words(type, user))):
        shift = build.constant(_WORD_BITS * index, integer_type)
        word = _resize_integer(next(words), integer_type, build)
        bits = build(arith.OrIOp, bits, build(arith.ShLIOp, word, shift))
    return bits if type == integer_type else build(arith.BitcastOp, bits, type=type)


def _list_static_fields(type: MemRefType, *, needs_offset: bool) -> list[int | None]:
    """Return the offset, the sizes and any explicit strides of `type`. None means passed."""
    offset = type.get_offset()
    sizes = [None if size == DYNAMIC_INDEX else size for size in type.get_shape()]
    strides = () if isinstance(type.layout, NoneAttr) else type.get_strides() or ()
    return [offset if needs_offset else offset or 0, *sizes, *strides]


def build_array(
    type: MemRefType, pointer: SSAValue, fields: Sequence[SSAValue], build: OpBuilder
) -> SSAValue:
    """Build a memref from its offset, sizes and explicit strides. Row-major ones may be absent."""
    rank = type.get_num_dims()
    sizes = fields[1 : 1 + rank]
    strides = fields[1 + rank :] or build_row_major_strides(sizes, build)
    aligned = build(AddrSpaceCastOp, pointer, type=POINTER)
    allocated = build(llvm.ZeroOp, type=POINTER)
    return Descriptor(type, allocated, aligned, fields[0], sizes, strides).build_memref(build)


class SignatureConverter:
    """Converts the signature of `kernel`, and the operands of its launches to match."""

    def __init__(self, kernel: func.FuncOp, parameters: Sequence[Parameter]) -> None:
        self.kernel, self.parameters = kernel, parameters
        # Otherwise a dynamic offset is part of the address, and no op can tell.
        module = kernel.parent_op() or kernel
        self.needs_offsets = any(isinstance(op, _OFFSET_READERS) for op in module.walk())

    def _add_array(self, type: MemRefType, build: OpBuilder) -> SSAValue:
        block = self.kernel.body.blocks[0]
        buffer = block.insert_arg(create_pointer_type(GLOBAL_SPACE), len(block.args))
        byte_offset = block.insert_arg(i64, len(block.args))
        numbers = _list_static_fields(type, needs_offset=self.needs_offsets)
        fields = [
            block.insert_arg(i64, len(block.args)) if n is None else build_constant(n, build)
            for n in numbers
        ]
        if numbers[0] != 0:
            element_size = build_constant(get_element_byte_count(type), build)
            skipped_bytes = build(arith.MuliOp, fields[0], element_size)
            byte_offset = build(arith.SubiOp, byte_offset, skipped_bytes)
        pointer = build_gep(buffer, byte_offset, i8, build, inbounds=False)
        return build_array(type, pointer, fields, build)

    def convert_kernel(self) -> None:
        kernel, block = self.kernel, self.kernel.body.blocks[0]
        build = OpBuilder.at(InsertPoint.at_start(block), kernel.location)
        annotations: list[list[str]] = []
        for old, parameter in zip(block.args, self.parameters, strict=True):
            count = len(block.args)
            if (type := match_memref(old.type)) is None:
                types = _list_words(old.type, kernel)
                words = (block.insert_arg(word, len(block.args)) for word in types)
                new, flags = _join_words(words, old.type, kernel, build), list[str]()
            else:
                require_strided(type, kernel)
                if match_memref(type.element_type) is not None:
                    message = f"a kernel cannot take an array of the host's addresses, got {type}"
                    raise UnsupportedError.from_op(kernel, message)
                flags = [NO_ALIAS] * parameter.is_disjoint
                flags += ["llvm.readonly"] * (parameter.effect == "read")
                new = self._add_array(type, build)
            annotations += [flags, *[[]] * (len(block.args) - count - 1)]
            new.name_hint = old.name_hint
            old.replace_all_uses_with(new)
            block.erase_arg(old)
        kernel.function_type = FunctionType.from_lists(block.arg_types, [])
        kernel.arg_attrs = ArrayAttr(
            DictionaryAttr(dict.fromkeys(x, UnitAttr())) for x in annotations
        )

    def _build_dynamic_fields(self, array: SSAValue, build: OpBuilder) -> list[SSAValue]:
        type = get_memref_type(array)
        numbers = _list_static_fields(type, needs_offset=self.needs_offsets)
        if None not in numbers:
            return []
        base = MemRefType(type.element_type, [], memory_space=type.memory_space)
        types = [base, *[INDEX] * (1 + 2 * type.get_num_dims())]
        _, *fields = build.op(memref.ExtractStridedMetaDataOp, [array], types).results
        return [field for field, number in zip(fields, numbers, strict=False) if number is None]

    def convert_launch(
        self, launch: gpu.LaunchFuncOp, symbol: SymbolRefAttr, shared_size: SSAValue | None
    ) -> LaunchFuncOp:
        """Replace `launch`. The kernel takes `shared_size`, if any, as its last scalar."""
        build = OpBuilder.at(InsertPoint.before(launch), launch.location)
        operands: list[SSAValue] = []
        effects: list[str] = []
        for operand, parameter in zip(launch.kernelOperands, self.parameters, strict=True):
            if match_memref(operand.type) is None:
                values = list(_split_value(operand, launch, build))
            else:
                values = [operand, *self._build_dynamic_fields(operand, build)]
            operands += values
            effects += [parameter.effect, *["none"] * (len(values) - 1)]
        if shared_size is not None:
            operands.append(shared_size)
            effects.append("none")
        sizes = launch.operands[len(launch.asyncDependencies) :]
        replacement = LaunchFuncOp(
            symbol,
            sizes[:3],
            sizes[3:6],
            kernelOperands=operands,
            async_launch=launch.asyncToken is not None,
            asyncDependencies=launch.asyncDependencies,
            dynamicSharedMemorySize=shared_size,
        )
        replacement.attributes.update(launch.attributes)
        replacement.attributes[EFFECTS] = ArrayAttr(map(StringAttr, effects))
        replacement.location = launch.location
        Rewriter.replace_op(launch, replacement)
        return replacement
