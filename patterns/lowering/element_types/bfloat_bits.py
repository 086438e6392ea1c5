"""Retypes each bf16 in lowered functions as an i16.

On x86, LLVM 22 holds a bf16 that is live across basic blocks in an f32 register, and rounds it
again at each use: NaNs lose their bits, and with AVX-512 subnormals become zero. So only
signatures and the user's own `llvm` arithmetic keep the type.
"""

from xdsl.dialects import llvm
from xdsl.dialects.builtin import ModuleOp, bf16, i16
from xdsl.ir import Attribute, Operation

from vdialects.upstream.types import get_element_type, replace_element_type

from ...attributes import read_attribute
from .retyping import TYPE_AGNOSTIC_OPS, TypeConverter, list_defined_functions

_DATA_MOVEMENT_OPS = TYPE_AGNOSTIC_OPS | {
    "llvm.extractelement",
    "llvm.insertelement",
    "llvm.shufflevector",
}


def _get_integer_type(type: Attribute) -> Attribute | None:
    return replace_element_type(type, i16) if get_element_type(type) == bf16 else None


def _is_data_movement(op: Operation) -> bool:
    if isinstance(op, llvm.CallIntrinsicOp):
        name = read_attribute(op.intrin)
        return name.startswith("llvm.masked.") and name.count(".") == 2  # No type suffix.
    return op.name in _DATA_MOVEMENT_OPS


def retype_bf16_as_i16(module: ModuleOp) -> None:
    for function in list_defined_functions(module):
        TypeConverter(
            _get_integer_type, _is_data_movement, has_bitcast_barriers=True
        ).convert_function(function)
