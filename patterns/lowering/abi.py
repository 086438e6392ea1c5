"""Extends integers of under 32 bits that are passed to C, whose ABIs require it.

An integer is signed unless it is an `i1`, has an unsigned type or is marked `llvm.zeroext`. Only
outgoing values are marked, because not every C compiler extends the values that it passes in.
"""

from collections.abc import Sequence

from xdsl.dialects import func, llvm
from xdsl.dialects.builtin import ArrayAttr, DictionaryAttr, IntegerType, UnitAttr
from xdsl.ir import Attribute

from vdialects.upstream.types import (
    SIGN_EXTEND,
    ZERO_EXTEND,
    get_element_bit_width,
    is_zero_extended,
)


def _get_extension(
    type: Attribute, annotations: ArrayAttr[DictionaryAttr] | None, index: int
) -> dict[str, Attribute]:
    if type.name != IntegerType.name or get_element_bit_width(type) >= 32:
        return {}
    return {ZERO_EXTEND if is_zero_extended(type, annotations, index) else SIGN_EXTEND: UnitAttr()}


def extend_arguments(callee: llvm.FuncOp, source: func.FuncOp, indices: Sequence[int]) -> None:
    """Add extension attributes to `callee` at `indices`, one index per parameter of `source`."""
    attributes = list(callee.arg_attrs or [DictionaryAttr({})] * len(callee.function_type.inputs))
    for source_index, (type, index) in enumerate(
        zip(source.function_type.inputs, indices, strict=True)
    ):
        if extension := _get_extension(type, source.arg_attrs, source_index):
            attributes[index] = DictionaryAttr({**attributes[index].data, **extension})
            callee.arg_attrs = ArrayAttr(attributes)


def extend_result(function: llvm.FuncOp, source: func.FuncOp) -> None:
    """Add an extension attribute to `function` if `source` returns a single narrow integer."""
    types = source.function_type.outputs.data
    if len(types) == 1 and (extension := _get_extension(types[0], source.res_attrs, 0)):
        function.res_attrs = ArrayAttr([DictionaryAttr(extension)])
