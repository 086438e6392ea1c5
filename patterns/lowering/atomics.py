"""Lowers atomic updates to compare-and-exchange loops.

old = atomic_rmw(f, A[i])    ==>    old = load(A[i])
                                    while not cmpxchg(A[i], old, f(old)):
                                        old = <the value that cmpxchg read>
"""

from xdsl.dialects import arith, cf, llvm, memref
from xdsl.dialects.builtin import (
    FixedBitwidthType,
    IndexType,
    IntegerType,
    MemRefType,
    i1,
    i32,
    i64,
)
from xdsl.ir import Attribute, Block, SSAValue
from xdsl.rewriter import BlockInsertPoint, Rewriter

from vdialects.errors import UnsupportedError
from vdialects.upstream.llvm.memory import ATOMIC_RMW_KINDS, AtomicCmpXchgOp, AtomicRMWOp
from vdialects.upstream.memref.ops import GenericAtomicRMWOp
from vdialects.upstream.types import get_element_bit_width, get_memref_type

from ..builder import INDEX, OpBuilder
from ..combining import combine_values, get_combining_kind
from ..engine import RuleSet, rule
from ..llvm_builder.ops import build_gep
from ..llvm_builder.types import POINTER, get_llvm_type
from ..machine import Machine
from .control_flow import inline_region, split_block_at

_MONOTONIC, _ACQUIRE_RELEASE = 2, 6
_NATIVE_KINDS = {
    **{"assign": "xchg", "add": "add", "and": "_and", "or": "_or", "xor": "_xor"},
    **{"maxsi": "max", "minsi": "min", "maxui": "umax", "minui": "umin"},
}


def _build_element_address(
    root: memref.AtomicRMWOp | GenericAtomicRMWOp, build: OpBuilder
) -> SSAValue:
    rank = len(root.indices)
    types = [MemRefType(get_memref_type(root.memref).element_type, []), *[INDEX] * (1 + 2 * rank)]
    _, offset, *extents = build.op(memref.ExtractStridedMetaDataOp, [root.memref], types).results
    for subscript, stride in zip(root.indices, extents[rank:], strict=True):
        offset = build(arith.AddiOp, offset, build(arith.MuliOp, subscript, stride))
    start = build(memref.ExtractAlignedPointerAsIndexOp, root.memref, type=INDEX)
    pointer = build(llvm.IntToPtrOp, start, type=POINTER)
    return build_gep(pointer, offset, get_llvm_type(root.result.type), build, inbounds=False)


def _cast_value(value: SSAValue, type: Attribute, build: OpBuilder) -> SSAValue:
    if value.type == type:
        return value
    cast = arith.IndexCastOp if INDEX in (value.type, type) else arith.BitcastOp
    return build(cast, value, type=type)


def _find_native_kind(root: memref.AtomicRMWOp | GenericAtomicRMWOp) -> int | None:
    """Return the `bin_op` of a GPU's instruction for `root`. Its float sum flushes subnormals."""
    if not isinstance(root, memref.AtomicRMWOp) or root.result.type not in (i32, i64):
        return None
    keyword = _NATIVE_KINDS.get(get_combining_kind(root.kind.value.data))
    code = next((code for code, name in ATOMIC_RMW_KINDS.items() if name == keyword), None)
    return code if Machine.from_op(root).is_gpu else None


@rule(memref.AtomicRMWOp, GenericAtomicRMWOp)
def lower_atomic_update(root: memref.AtomicRMWOp | GenericAtomicRMWOp, build: OpBuilder):
    """The new value is stored only if the element still has the bits that it was computed from."""
    type = root.result.type
    if not isinstance(type, FixedBitwidthType | IndexType) or get_element_bit_width(type) not in (
        8,
        16,
        32,
        64,
    ):
        raise UnsupportedError.from_op(
            root, f"an atomic update needs 8, 16, 32 or 64 bits, got {type}"
        )
    integer_type, byte_count = (
        IntegerType(get_element_bit_width(type)),
        get_element_bit_width(type) // 8,
    )
    address = _build_element_address(root, build)
    if (kind := _find_native_kind(root)) is not None:
        return build(
            AtomicRMWOp,
            address,
            root.operands[0],
            type=type,
            bin_op=kind,
            ordering=_ACQUIRE_RELEASE,
        )
    initial = build(
        llvm.LoadOp, address, type=integer_type, alignment=byte_count, ordering=_MONOTONIC
    )
    before, after = split_block_at(root)
    retry_block = Block(arg_types=[integer_type])
    Rewriter.insert_block(retry_block, BlockInsertPoint.after(before))
    build.into(before).insert(cf.BranchOp(retry_block, initial))

    build, (expected,) = build.into(retry_block), retry_block.args
    old = _cast_value(expected, type, build)
    if isinstance(root, memref.AtomicRMWOp):
        new = combine_values(get_combining_kind(root.kind.value.data), old, root.value, build)
    else:
        # Control flow in the body has already become several blocks.
        entry, exit, (new,) = inline_region(root.body, after)
        build.insert(cf.BranchOp(entry, old))
        build = build.into(exit)
    outcome = build(
        AtomicCmpXchgOp,
        address,
        expected,
        _cast_value(new, integer_type, build),
        type=llvm.LLVMStructType.from_type_list([integer_type, i1]),
        success_ordering=_ACQUIRE_RELEASE,
        failure_ordering=_MONOTONIC,
    )
    actual = build(llvm.ExtractValueOp, outcome, type=integer_type, position=[0])
    is_stored = build(llvm.ExtractValueOp, outcome, type=i1, position=[1])
    build.insert(cf.ConditionalBranchOp(is_stored, after, [old], retry_block, [actual]))
    return after.args


RULES = RuleSet.of_module(globals())
