"""Lowers `memref` accesses and queries to pointers and descriptors."""

from collections.abc import Sequence
from typing import Any

from xdsl.dialects import arith, llvm, memref
from xdsl.dialects.builtin import (
    FixedBitwidthType,
    FunctionType,
    IntegerType,
    ModuleOp,
    NoneAttr,
    UnitAttr,
    i1,
    i32,
    i64,
)
from xdsl.ir import Attribute, Operation, SSAValue

from vdialects.errors import UnsupportedError
from vdialects.upstream.memref.ops import PrefetchOp
from vdialects.upstream.types import (
    get_allocation_size,
    get_element_bit_width,
    get_element_type,
    get_memref_type,
    match_memref,
)

from ..attributes import read_attribute
from ..builder import OpBuilder
from ..engine import RuleSet, python, rule
from ..llvm_builder.descriptor import (
    ALLOCATED_POINTER,
    Descriptor,
    get_element_byte_count,
    has_lowered_memrefs,
    multiply_indices,
    pack_value,
    unpack_value,
)
from ..llvm_builder.ops import build_constant, build_intrinsic_call
from ..llvm_builder.types import get_llvm_type
from ..runtime.library import call_runtime
from ..runtime.tracking import IS_LIVE, TESTS_HANDLE
from ..values import get_constant_integer


def get_access_alignment(access: Operation, array: Descriptor) -> int:
    """Return the alignment of `access`, or else that of one lane, which is all NumPy guarantees.

    A lane of 16 bytes or more may lie in a view of bytes, where an aligned instruction would trap.
    """
    declared = read_attribute(access.get_attr_or_prop("alignment"))
    lane_type = get_element_type(array.type.element_type)
    return declared or (
        min(get_allocation_size(lane_type), 8) if isinstance(lane_type, FixedBitwidthType) else 8
    )


def convert_to_stored_type(value: SSAValue, stored_type: Attribute, build: OpBuilder) -> SSAValue:
    lane_type = get_element_type(value.type)
    if isinstance(lane_type, IntegerType) and lane_type.bitwidth != get_element_bit_width(
        stored_type
    ):
        return build(llvm.ZExtOp, value, type=stored_type)
    return pack_value(value, build)


def convert_from_stored_type(value: SSAValue, type: Attribute, build: OpBuilder) -> SSAValue:
    lane_type = get_element_type(type)
    if not isinstance(lane_type, IntegerType) or lane_type.bitwidth == get_element_bit_width(
        value.type
    ):
        return unpack_value(value, type, build)
    if lane_type.bitwidth == 1:
        # NumPy treats any nonzero byte as true.
        return build.compare("ne", value, build_constant(0, build, value.type))
    return build(llvm.TruncOp, value, type=get_llvm_type(type))


def _get_access_properties(access: Operation, array: Descriptor) -> dict[str, Any]:
    is_nontemporal = read_attribute(access.properties.get("nontemporal"))
    return {
        "alignment": get_access_alignment(access, array),
        "nontemporal": UnitAttr() if is_nontemporal else None,
    }


def build_load(
    root: Operation,
    base: SSAValue,
    subscripts: Sequence[SSAValue],
    build: OpBuilder,
    type: Attribute | None = None,
) -> SSAValue:
    array, type = Descriptor.from_memref(base), type or root.results[0].type
    address = array.build_address(subscripts, build)
    loaded = build(
        llvm.LoadOp,
        address,
        type=array.get_stored_type(type),
        **_get_access_properties(root, array),
    )
    return convert_from_stored_type(loaded, type, build)


def build_store(
    root: Operation, base: SSAValue, subscripts: Sequence[SSAValue], build: OpBuilder
) -> Sequence[SSAValue]:
    array, value = Descriptor.from_memref(base), root.operands[0]
    operands = [
        convert_to_stored_type(value, array.get_stored_type(value.type), build),
        array.build_address(subscripts, build),
    ]
    return build.op(llvm.StoreOp, operands, **_get_access_properties(root, array)).results


@rule(memref.LoadOp, when=has_lowered_memrefs)
def lower_load(root: memref.LoadOp, build: OpBuilder):
    """The address is the offset plus each subscript times its stride."""
    return build_load(root, root.memref, root.indices, build)


@rule(memref.StoreOp, when=has_lowered_memrefs)
def lower_store(root: memref.StoreOp, build: OpBuilder):
    """The address is the offset plus each subscript times its stride."""
    return build_store(root, root.memref, root.indices, build)


@rule(memref.CopyOp, when=has_lowered_memrefs)
def lower_dense_copy(root: memref.CopyOp, build: OpBuilder):
    """Strided copies have become loops. The remaining ones are contiguous, and may overlap."""
    source, destination = map(Descriptor.from_memref, root.operands)
    byte_count = build_constant(get_element_byte_count(source.type), build)
    for size in source.sizes:
        byte_count = multiply_indices(size, byte_count, build)
    operands = [destination.aligned, source.aligned, byte_count, build_constant(0, build, i1)]
    return build_intrinsic_call("memmove", operands, None, build)


@rule(memref.RankOp)
def lower_rank(root: memref.RankOp, build: OpBuilder):
    """The rank is static in the type."""
    return build_constant(get_memref_type(root.source).get_num_dims(), build)


@python
def has_memref_result(root: Operation) -> bool:
    return match_memref(root.results[0].type) is not None


@rule(arith.SelectOp, when=has_memref_result & has_lowered_memrefs)
def select_memref(root: arith.SelectOp, build: OpBuilder):
    """Each descriptor field is selected separately."""
    pairs = zip(
        Descriptor.from_memref(root.lhs).fields,
        Descriptor.from_memref(root.rhs).fields,
        strict=True,
    )
    fields = [build(llvm.SelectOp, root.cond, a, b, type=get_llvm_type(a.type)) for a, b in pairs]
    return Descriptor.from_fields(get_memref_type(root.result), fields).build_memref(build)


@rule(PrefetchOp, when=has_lowered_memrefs)
def lower_prefetch(root: PrefetchOp, build: OpBuilder):
    """The address may be out of bounds, so its computation is not `inbounds`."""
    address = Descriptor.from_memref(root.memref).build_address(root.indices, build, inbounds=False)
    hints = (root.isWrite, root.localityHint, root.isDataCache)
    operands = [build_constant(abs(hint.value.data), build, i32) for hint in hints]
    return build_intrinsic_call("prefetch", [address, *operands], None, build)


@rule(memref.DimOp, when=has_lowered_memrefs)
def lower_dim(root: memref.DimOp, build: OpBuilder):
    """A dynamic dimension index selects among the descriptor's sizes."""
    sizes = Descriptor.from_memref(root.source).sizes
    dimension = get_constant_integer(root.index)
    if not sizes or (dimension is not None and not 0 <= dimension < len(sizes)):
        raise UnsupportedError.from_op(root, f"{root.source.type} has no dimension {dimension}")
    if dimension is not None:
        return sizes[dimension]
    selected = sizes[0]
    for index, size in enumerate(sizes[1:], 1):
        is_match = build.compare("eq", root.index, build_constant(index, build))
        selected = build.select(is_match, size, selected)
    return selected


@rule(memref.ExtractAlignedPointerAsIndexOp, when=has_lowered_memrefs)
def lower_aligned_pointer(root: memref.ExtractAlignedPointerAsIndexOp, build: OpBuilder):
    """The result is the descriptor's aligned pointer, without the offset."""
    if TESTS_HANDLE in root.attributes:
        is_live = call_runtime(IS_LIVE, [Descriptor.from_memref(root.source).allocated], i1, build)
        return build(llvm.ZExtOp, *is_live, type=i64)
    array = Descriptor.from_memref(root.source)
    pointer = array.allocated if ALLOCATED_POINTER in root.attributes else array.aligned
    return build(llvm.PtrToIntOp, pointer, type=i64)


@rule(memref.ExtractStridedMetaDataOp, when=has_lowered_memrefs)
def lower_strided_metadata(root: memref.ExtractStridedMetaDataOp, build: OpBuilder):
    """The results are the descriptor's fields."""
    array = Descriptor.from_memref(root.source)
    base = Descriptor.from_fields(get_memref_type(root.base_buffer), array.fields[:3])
    return base.build_memref(build), *array.fields[2:]


def reject_memory_spaces(module: ModuleOp) -> None:
    """Reject memrefs in a GPU memory space, because a descriptor holds generic pointers."""
    for op in module.walk():
        types = [*op.result_types]
        types += (
            arg.type for region in op.regions for block in region.blocks for arg in block.args
        )
        if isinstance(signature := op.properties.get("function_type"), FunctionType):
            types += [*signature.inputs, *signature.outputs]
        elif isinstance(op, memref.GlobalOp):
            types.append(op.type)
        for type in types:
            while (array := match_memref(type)) is not None:
                space, type = array.memory_space, array.element_type
                if not isinstance(space, NoneAttr) and read_attribute(space) != 0:
                    cause = "memrefs in a memory space are not supported on a GPU"
                    hint = "use the llvm dialect, whose pointers keep their address space"
                    raise UnsupportedError.from_op(op, f"{array}: {cause}; {hint}")


RULES = RuleSet.of_module(globals())
