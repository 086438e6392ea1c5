"""Retypes single-lane vectors as scalars in lowered functions.

When a value such as `<1 x i3>` is live across basic blocks, LLVM 22 computes its maximum, quotient
or shift in a wider register without extending the operands first.
"""

from xdsl.dialects import llvm
from xdsl.dialects.builtin import IntegerType, ModuleOp
from xdsl.ir import Attribute, Operation

from vdialects.upstream.types import get_element_type, get_lane_count, match_vector

from ...attributes import read_attribute
from .retyping import TYPE_AGNOSTIC_OPS, TypeConverter, list_defined_functions

_ELEMENTWISE_OPS = TYPE_AGNOSTIC_OPS | {
    f"llvm.{name}"
    for name in """add sub mul udiv sdiv urem srem and or xor shl lshr ashr icmp fcmp trunc zext
    sext fptosi fptoui sitofp uitofp""".split()
}
_ELEMENTWISE_INTRINSICS = {f"llvm.{name}" for name in "smin smax umin umax abs ctlz cttz".split()}


def _get_scalar_type(type: Attribute) -> Attribute | None:
    return (
        get_element_type(type)
        if match_vector(type) is not None and get_lane_count(type) == 1
        else None
    )


def _is_elementwise(op: Operation) -> bool:
    if isinstance(op, llvm.CallIntrinsicOp):
        return read_attribute(op.intrin) in _ELEMENTWISE_INTRINSICS
    return op.name in _ELEMENTWISE_OPS


def _is_miscompiled(type: Attribute) -> bool:
    scalar = _get_scalar_type(type)
    return isinstance(scalar, IntegerType) and scalar.bitwidth not in (8, 16, 32, 64)


def scalarize_single_lane_vectors(module: ModuleOp) -> None:
    for function in list_defined_functions(module):
        if any(_is_miscompiled(result.type) for op in function.walk() for result in op.results):
            TypeConverter(_get_scalar_type, _is_elementwise).convert_function(function)
