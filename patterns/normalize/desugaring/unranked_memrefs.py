"""Gives every unranked memref the largest rank that the module casts from or to.

The added dimensions have size 1. The stride of one more such dimension holds the rank:

    memref.cast %A : memref<5xf32> to memref<*xf32>
    ==>    memref.reinterpret_cast %A to offset: [0], sizes: [5, 1, 1], strides: [1, 1, 1]

The result is an ordinary view, so alias analysis and the checks of accesses apply to it. A C
function receives MLIR's unranked descriptor, which a wrapper builds.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from xdsl.dialects import arith, cf, func, llvm, memref
from xdsl.dialects.builtin import (
    DYNAMIC_INDEX,
    ArrayAttr,
    DictionaryAttr,
    FunctionType,
    MemRefType,
    ModuleOp,
    NoneAttr,
    StridedLayoutAttr,
    SymbolRefAttr,
    UnitAttr,
    UnrankedMemRefType,
    i64,
)
from xdsl.ir import Attribute, Operation, SSAValue
from xdsl.rewriter import InsertPoint

from vdialects.errors import UnsupportedError
from vdialects.upstream.types import get_memref_type, match_memref

from ...builder import INDEX, OpBuilder
from ...llvm_builder.descriptor import ALLOCATED_POINTER
from ...llvm_builder.types import POINTER
from ...symbols import find_symbol, get_callee_name, is_declaration
from .function_values import build_branch
from .retyping import SourceTypes, hide_definitions, list_functions, replace_types

MIN_RESHAPED_RANK = 8
"""The rank that a `memref.reshape` may give, if its shape has a dynamic length."""
_CONVERTING_OPS = ("memref.cast", "memref.copy", "memref.reshape")

type Index = SSAValue | int


def _materialize_index(index: Index, build: OpBuilder) -> SSAValue:
    return build.constant(index) if isinstance(index, int) else index


@dataclass(frozen=True)
class _Layout:
    offset: Index
    sizes: Sequence[Index]
    strides: Sequence[Index]

    @staticmethod
    def from_memref(array: SSAValue, build: OpBuilder) -> _Layout:
        build.insert(metadata := memref.ExtractStridedMetaDataOp(array))
        return _Layout(metadata.offset, metadata.sizes, metadata.strides)

    def build_view(self, source: SSAValue, type: MemRefType, build: OpBuilder) -> SSAValue:
        """Build a view of `type`, whose static fields replace those of this layout."""
        statics = [type.get_offset()], type.get_shape(), type.get_strides() or ()
        offsets, sizes, strides = (
            [
                _materialize_index(x, build) if n is None or n == DYNAMIC_INDEX else n
                for x, n in zip(*pair, strict=False)
            ]
            for pair in zip(([self.offset], self.sizes, self.strides), statics, strict=True)
        )
        view = memref.ReinterpretCastOp.from_dynamic(source, offsets, sizes, strides, type)
        return build.insert(view).results[0]


def _compute_row_major_strides(sizes: Sequence[Index], build: OpBuilder) -> list[Index]:
    strides: list[Index] = [1] * len(sizes)
    for axis in reversed(range(1, len(sizes))):
        factors = (_materialize_index(x, build) for x in (sizes[axis], strides[axis]))
        strides[axis - 1] = build(arith.MuliOp, *factors)
    return strides


def _require_equal(lhs: Index, rhs: Index, message: str, build: OpBuilder) -> None:
    operands = (_materialize_index(index, build) for index in (lhs, rhs))
    build.insert(cf.AssertOp(build.compare("eq", *operands), message))


def _is_unranked(type: Attribute) -> bool:
    return type.__class__ is UnrankedMemRefType


def _find_max_rank(module: ModuleOp) -> int:
    ranks = [0]
    for op in module.walk():
        types = [*op.operand_types, *op.result_types]
        if op.name in _CONVERTING_OPS and any(map(_is_unranked, types)):
            ranks += (array.get_num_dims() for array in map(match_memref, types) if array)
            if op.name == "memref.reshape" and _is_unranked(types[-1]):
                ranks.append(MIN_RESHAPED_RANK)
    return max(ranks)


@dataclass(frozen=True)
class _Padding:
    max_rank: int

    def map_type(self, type: Any) -> Attribute | None:
        if not _is_unranked(type):
            return None
        layout = StridedLayoutAttr([NoneAttr()] * (self.max_rank + 1), NoneAttr())
        shape = [*[DYNAMIC_INDEX] * self.max_rank, 1]
        return MemRefType(type.element_type, shape, layout, type.memory_space)

    def _pad_layout(self, layout: _Layout, rank: Index) -> _Layout:
        ones = [1] * (self.max_rank - len(layout.sizes))
        return _Layout(layout.offset, [*layout.sizes, *ones, 1], [*layout.strides, *ones, rank])

    def _erase_rank(self, array: SSAValue, build: OpBuilder) -> SSAValue:
        source, layout = get_memref_type(array), _Layout.from_memref(array, build)
        type: Any = self.map_type(UnrankedMemRefType(source.element_type, source.memory_space))
        return self._pad_layout(layout, len(layout.sizes)).build_view(array, type, build)

    def _restore_rank(self, array: SSAValue, type: MemRefType, build: OpBuilder) -> SSAValue:
        """Assert that `array` has the rank and the static fields of `type`, and build that view."""
        layout, rank = _Layout.from_memref(array, build), type.get_num_dims()
        message = f"the memref cannot be cast to {type}"
        _require_equal(layout.strides[-1], rank, f"{message}: its rank differs", build)
        for actual, size in zip(layout.sizes, type.get_shape(), strict=False):
            if size != DYNAMIC_INDEX:
                _require_equal(actual, size, f"{message}: its shape differs", build)
        strides: Sequence[Index | None] = type.get_strides() or ()
        if type.layout == NoneAttr():
            strides = _compute_row_major_strides(layout.sizes[:rank], build)
        for size, actual, stride in zip(layout.sizes, layout.strides, strides, strict=False):
            if stride is not None:
                is_used = build.compare("sgt", _materialize_index(size, build), build.constant(1))
                actual = build.select(
                    is_used, *(_materialize_index(x, build) for x in (actual, stride))
                )
                _require_equal(actual, stride, f"{message}: its strides differ", build)
        if (offset := type.get_offset()) is not None:
            _require_equal(layout.offset, offset, f"{message}: its offset differs", build)
        return layout.build_view(array, type, build)

    def _rewrite_reshape(self, op: Any, is_ranked: bool, build: OpBuilder) -> SSAValue:
        type = get_memref_type(op.result)
        length = build(memref.DimOp, op.shape, build.constant(0), type=INDEX)
        sizes: list[Index] = []
        for axis in range(type.get_num_dims() if is_ranked else self.max_rank):
            sizes.append(_load_size(op.shape, axis, length, build))
        offset = _Layout.from_memref(op.source, build).offset
        layout = _Layout(offset, sizes, _compute_row_major_strides(sizes, build))
        if not is_ranked:
            message = f"an unranked memref may have at most {self.max_rank} dimensions"
            is_valid = build.compare("sle", length, build.constant(self.max_rank))
            build.insert(cf.AssertOp(is_valid, message))
            layout = self._pad_layout(layout, length)
        return layout.build_view(op.source, type, build)

    def rewrite_op(self, op: Any, types: SourceTypes, build: OpBuilder) -> list[SSAValue] | None:
        if not any(map(_is_unranked, (*types.operands, *types.results))):
            return None
        match op.name:
            case "memref.rank":
                return [build.insert(memref.ExtractStridedMetaDataOp(op.source)).results[-1]]
            case "memref.cast" if not _is_unranked(types.operands[0]):
                return [self._erase_rank(op.source, build)]
            case "memref.cast" if not _is_unranked(types.results[0]):
                return [self._restore_rank(op.source, op.dest.type, build)]
            case "memref.reshape":
                return [self._rewrite_reshape(op, not _is_unranked(types.results[0]), build)]
            case "memref.copy":
                op.set_operands(
                    [
                        array if _is_unranked(type) else self._erase_rank(array, build)
                        for array, type in zip(op.operands, types.operands, strict=True)
                    ]
                )
                return None
            case _:
                return None


def _load_size(shape: SSAValue, axis: int, length: SSAValue, build: OpBuilder) -> SSAValue:
    """Build `shape[axis] if axis < length else 1`."""

    def load_element(build: OpBuilder) -> list[SSAValue]:
        element = get_memref_type(shape).element_type
        size = build(memref.LoadOp, shape, build.constant(axis), type=element)
        return [size if element == INDEX else build(arith.IndexCastOp, size, type=INDEX)]

    is_inside = build.compare("slt", build.constant(axis), length)
    return build_branch(is_inside, load_element, lambda build: [build.constant(1)], build)[0]


def _build_address(array: SSAValue, build: OpBuilder) -> SSAValue:
    return build(memref.ExtractAlignedPointerAsIndexOp, array, type=INDEX)


def _store_words(words: Sequence[tuple[Index, SSAValue]], build: OpBuilder) -> SSAValue:
    """Store each pair of an index and a word in a new array, in order, and return its address."""
    array = build.insert(memref.AllocaOp.get(INDEX, shape=[len(words)])).results[0]
    for index, word in words:
        build.op(memref.StoreOp, [word, array, _materialize_index(index, build)])
    return _build_address(array, build)


def _build_c_arguments(array: SSAValue, is_indirect: bool, build: OpBuilder) -> list[SSAValue]:
    """Build the rank and the pointer to the ranked descriptor, or one pointer to both."""
    build.insert(metadata := memref.ExtractStridedMetaDataOp(array))
    *strides, rank = metadata.strides
    allocated: Any = _build_address(array, build)
    allocated.owner.attributes[ALLOCATED_POINTER] = UnitAttr()
    fields = [allocated, _build_address(array, build), metadata.offset, *metadata.sizes[:-1]]
    words: list[tuple[Index, SSAValue]] = list(enumerate(fields))
    for index, stride in enumerate(strides, 3):  # They overwrite the added dimensions' sizes.
        words.append((build(arith.AddiOp, rank, build.constant(index)), stride))
    address = _store_words(words, build)
    if is_indirect:
        address = _store_words([(0, rank), (1, address)], build)
    pointer = build(llvm.IntToPtrOp, build(arith.IndexCastOp, address, type=i64), type=POINTER)
    return [pointer] if is_indirect else [rank, pointer]


def _wrap_declaration(
    declaration: func.FuncOp, source_type: FunctionType, module: ModuleOp
) -> func.FuncOp:
    """Give `declaration` MLIR's ABI, and add a function that calls it with converted arguments."""
    name, type = declaration.sym_name.data, declaration.function_type
    wrapper_name = f"{name}.wrapper"
    while find_symbol(wrapper_name, module) is not None:
        wrapper_name += "_"
    wrapper = func.FuncOp(wrapper_name, type, visibility="private")
    wrapper.location = declaration.location
    module.body.block.add_op(wrapper)
    build = OpBuilder.at(InsertPoint.at_end(wrapper.body.block), declaration.location)
    is_indirect = "llvm.emit_c_interface" in declaration.attributes
    groups = [
        _build_c_arguments(argument, is_indirect, build) if _is_unranked(source) else [argument]
        for argument, source in zip(wrapper.args, source_type.inputs, strict=True)
    ]
    if declaration.arg_attrs is not None:
        declaration.arg_attrs = ArrayAttr(
            DictionaryAttr({}) if _is_unranked(source) else attributes
            for attributes, source, group in zip(
                declaration.arg_attrs, source_type.inputs, groups, strict=True
            )
            for _ in group
        )
    operands = [value for group in groups for value in group]
    declaration.function_type = FunctionType.from_lists(
        [value.type for value in operands], type.outputs.data
    )
    call = build.op(func.CallOp, operands, type.outputs.data, callee=SymbolRefAttr(name))
    build.op(func.ReturnOp, call.results)
    return wrapper


def pad_unranked_memrefs(module: ModuleOp) -> None:
    """Replace each unranked memref in `module` with a ranked one."""
    hide_definitions(functions := list_functions(module, UnrankedMemRefType))
    declarations = {op: op.function_type for op in functions if is_declaration(op)}
    for declaration, type in declarations.items():
        if any(map(_is_unranked, type.outputs)):
            cause = "a C function cannot return an unranked memref; give its result a rank"
            raise UnsupportedError.from_op(declaration, cause)
    padding = _Padding(_find_max_rank(module))
    replace_types(module, padding.map_type, padding.rewrite_op)
    calls: dict[str, list[Operation]] = {}
    for op in module.walk():
        calls.setdefault(get_callee_name(op), []).append(op)
    for declaration, type in declarations.items():
        if (name := declaration.sym_name.data) not in calls:
            module.body.block.erase_op(declaration)
            continue
        wrapper = _wrap_declaration(declaration, type, module)
        for call in calls[name]:
            call.properties["callee"] = SymbolRefAttr(wrapper.sym_name)
