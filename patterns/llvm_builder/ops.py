"""Builds the LLVM ops that lowerings share."""

from collections.abc import Iterable, Sequence
from functools import cache

from xdsl.dialects import llvm
from xdsl.dialects.builtin import (
    DenseArrayBase,
    IntegerAttr,
    UnitAttr,
    VectorType,
    i32,
    i64,
)
from xdsl.dialects.utils import FastMathFlag
from xdsl.ir import Attribute, Operation, SSAValue

from vdialects.upstream.types import (
    get_element_type,
    replace_element_type,
)

from ..attributes import Number, create_constant_attribute
from ..builder import OpBuilder
from ..engine import get_fast_math_flags
from .types import get_llvm_type

NO_SIGNED_WRAP = IntegerAttr(1, i32)
_ONE_DYNAMIC_INDEX = DenseArrayBase.from_list(i32, [llvm.GEP_USE_SSA_VAL])
_NO_WRAP_FLAGS = IntegerAttr(0, i32)


def build_constant(
    value: Number | Sequence[Number], build: OpBuilder, type: Attribute = i64
) -> SSAValue:
    return build(llvm.ConstantOp, type=type, value=create_constant_attribute(value, type))


def build_poison(type: Attribute, build: OpBuilder) -> SSAValue:
    return build(llvm.PoisonOp, type=type)


@cache
def get_fast_math_attribute(flags: frozenset[str]) -> llvm.FastMathAttr:
    return llvm.FastMathAttr([FastMathFlag(flag) for flag in flags])


def convert_fast_math_flags(op: Operation) -> llvm.FastMathAttr:
    return get_fast_math_attribute(get_fast_math_flags(op))


def build_intrinsic_call(
    name: str,
    operands: Sequence[SSAValue],
    type: Attribute | None,
    build: OpBuilder,
    flags: llvm.FastMathAttr | None = None,
) -> Sequence[SSAValue]:
    """Build a call to `llvm.<name>`. LLVM adds the type suffixes itself."""
    call = llvm.CallIntrinsicOp(f"llvm.{name}", operands, [] if type is None else [type])
    if flags is not None:
        call.fastmathFlags = flags
    return build.insert(call).results


def build_shuffle(lhs: SSAValue, rhs: SSAValue, mask: Sequence[int], build: OpBuilder) -> SSAValue:
    type = VectorType(get_llvm_type(get_element_type(lhs.type)), [len(mask)])
    return build(
        llvm.ShuffleVectorOp, lhs, rhs, type=type, mask=DenseArrayBase.from_list(i32, mask)
    )


def build_gep(
    pointer: SSAValue, offset: SSAValue, element: Attribute, build: OpBuilder, *, inbounds: bool
) -> SSAValue:
    """Build `pointer + offset`, in elements. A vector of offsets gives a vector of pointers."""
    return build(
        llvm.GEPOp,
        pointer,
        offset,
        type=replace_element_type(offset.type, pointer.type),
        elem_type=element,
        rawConstantIndices=_ONE_DYNAMIC_INDEX,
        noWrapFlags=_NO_WRAP_FLAGS,
        inbounds=UnitAttr() if inbounds else None,
    )


def build_aggregate(
    type: Attribute, members: Iterable[tuple[Sequence[int], SSAValue]], build: OpBuilder
) -> SSAValue:
    """Build a struct of `type` from `members`, which are pairs of an index path and a value."""
    struct = build_poison(type, build)
    for indices, member in members:
        struct = build(llvm.InsertValueOp, struct, member, position=indices)
    return struct
