"""Builds calls of the run-time library, in functions whose memrefs are not lowered yet."""

from collections.abc import Callable, Sequence

from xdsl.dialects import func, llvm, memref
from xdsl.dialects.builtin import UnitAttr, i64
from xdsl.ir import Operation, SSAValue
from xdsl.rewriter import InsertPoint

from vdialects.upstream.types import get_memref_type

from ..aliases import find_view_root
from ..builder import INDEX, OpBuilder
from ..llvm_builder.descriptor import (
    ALLOCATED_POINTER,
    Descriptor,
    get_element_byte_count,
    require_strided,
)
from ..llvm_builder.global_data import build_string_pointer
from ..llvm_builder.ops import build_constant, build_gep
from ..llvm_builder.types import POINTER
from .library.language import FIELD_INDICES, Record
from .library.records import View
from .translation import get_symbol, returns_value

type Word = SSAValue | int | str
type LibraryFunction = Callable[..., object]
CalledFunctions = dict[LibraryFunction, None]
"""An ordered set."""


class SessionScope:
    """A function that starts by calling `get_session(*arguments)`."""

    def __init__(
        self,
        function: func.FuncOp,
        called: CalledFunctions,
        get_session: LibraryFunction,
        *arguments: Word,
    ) -> None:
        self.function, self.called = function, called
        calls = self.at(function.body.blocks[0].first_op)
        (self.session,) = calls.call_library(get_session, *arguments)

    def at(self, op: Operation | None) -> CallBuilder:
        assert op is not None
        return CallBuilder(op, self)


class CallBuilder:
    """Builds before `op`."""

    def __init__(self, op: Operation, scope: SessionScope) -> None:
        self.op, self.scope = op, scope
        self.build = OpBuilder.at(InsertPoint.before(op), op.location)

    def build_word(self, value: Word) -> SSAValue:
        if isinstance(value, int):
            return build_constant(value, self.build)
        if isinstance(value, str):
            value = build_string_pointer(value, self.op, self.build)
        return self.build(llvm.PtrToIntOp, value, type=i64) if value.type == POINTER else value

    def call_library(self, function: LibraryFunction, *arguments: Word) -> Sequence[SSAValue]:
        self.scope.called[function] = None
        type, words = i64 if returns_value(function) else None, map(self.build_word, arguments)
        return self.build.insert(
            llvm.CallOp(get_symbol(function), *words, return_type=type)
        ).results

    def call_in_session(self, function: LibraryFunction, *arguments: Word) -> Sequence[SSAValue]:
        return self.call_library(function, self.scope.session, *arguments)

    def call_on_array(self, function: LibraryFunction, array: SSAValue, *arguments: Word) -> None:
        """Also pass the two addresses by which the library finds the region of `array`."""
        root = self.build_descriptor(find_view_root(array))
        self.call_in_session(function, root.aligned, self.build_first_address(root), *arguments)

    def allocate_words(self, word_count: int) -> SSAValue:
        entry = self.scope.function.body.blocks[0]
        build = OpBuilder.at(InsertPoint.at_start(entry), self.op.location)
        return build(llvm.AllocaOp, build_constant(word_count, build), type=POINTER, elem_type=i64)

    def build_word_address(self, words: SSAValue, index: int) -> SSAValue:
        return build_gep(words, build_constant(index, self.build), i64, self.build, inbounds=True)

    def store_word(self, value: Word, words: SSAValue, index: int) -> None:
        operands = [self.build_word(value), self.build_word_address(words, index)]
        self.build.op(llvm.StoreOp, operands)

    def build_record(self, type: type[Record], tail: Sequence[Word], **fields: Word) -> SSAValue:
        """Fill a record in the frame with `fields`, and put `tail` after it."""
        record = self.allocate_words(type.WORD_COUNT + len(tail))
        for name, value in fields.items():
            self.store_word(value, record, FIELD_INDICES[name])
        for index, value in enumerate(tail, type.WORD_COUNT):
            self.store_word(value, record, index)
        return record

    def build_descriptor(self, array: SSAValue) -> Descriptor:
        require_strided(type := get_memref_type(array), self.op)
        self.build.insert(metadata := memref.ExtractStridedMetaDataOp(array))
        extractions = [
            self.build.op(memref.ExtractAlignedPointerAsIndexOp, [array], [INDEX]) for _ in range(2)
        ]
        extractions[0].attributes[ALLOCATED_POINTER] = UnitAttr()
        pointers = [self.build(llvm.IntToPtrOp, *op.results, type=POINTER) for op in extractions]
        return Descriptor.from_fields(type, [*pointers, *metadata.results[1:]])

    def build_first_address(self, array: Descriptor) -> SSAValue:
        return build_gep(
            array.aligned, array.offset, array.element_type, self.build, inbounds=False
        )

    def build_view(self, array: Descriptor, *, is_written: bool = True) -> SSAValue:
        return self.build_record(
            View,
            [word for axis in zip(array.sizes, array.strides, strict=True) for word in axis],
            start=self.build_first_address(array),
            width=get_element_byte_count(array.type),
            rank=len(array.sizes),
            is_written=int(is_written),
            aligned=array.aligned,
        )
