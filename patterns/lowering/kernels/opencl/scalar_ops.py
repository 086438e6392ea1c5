"""Builds scalar integer ops of the LLVM dialect."""

from xdsl.dialects import llvm
from xdsl.dialects.builtin import IntegerType, i1
from xdsl.ir import Operation, SSAValue

from vdialects.upstream.types import get_element_bit_width

from ....builder import OpBuilder
from ....llvm_builder.ops import build_constant

PREDICATES = [flag.value for flag in llvm.ICmpPredicateFlag]


def build_binary(
    cls: type[Operation], lhs: SSAValue, rhs: SSAValue | int, build: OpBuilder
) -> SSAValue:
    return build(cls, lhs, build_constant(rhs, build, lhs.type) if isinstance(rhs, int) else rhs)


def build_comparison(
    predicate: str, lhs: SSAValue, rhs: SSAValue | int, build: OpBuilder
) -> SSAValue:
    rhs = build_constant(rhs, build, lhs.type) if isinstance(rhs, int) else rhs
    return build(llvm.ICmpOp, lhs, rhs, type=i1, predicate=PREDICATES.index(predicate))


def build_resize(
    value: SSAValue, bit_width: int, build: OpBuilder, *, is_signed: bool = False
) -> SSAValue:
    growth = bit_width - get_element_bit_width(value.type)
    cls = llvm.TruncOp if growth < 0 else llvm.SExtOp if is_signed else llvm.ZExtOp
    return build(cls, value, type=IntegerType(bit_width)) if growth else value
