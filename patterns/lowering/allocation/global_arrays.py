"""Lowers `memref.global` and `memref.get_global`."""

from math import prod
from typing import Any, cast

from xdsl.dialects import llvm, memref
from xdsl.dialects.builtin import (
    DenseIntOrFPElementsAttr,
    NoneAttr,
    TensorType,
)
from xdsl.ir import Attribute, Block

from vdialects.errors import UnsupportedError
from vdialects.upstream.constants import create_dense_attribute
from vdialects.upstream.dense.arrays import (
    create_from_array,
    get_storage_dtype,
    retype_constant,
    view_as_array,
)
from vdialects.upstream.types import get_element_bit_width

from ...attributes import read_attribute
from ...builder import OpBuilder
from ...engine import RuleSet, rule
from ...llvm_builder.descriptor import get_stored_type
from ...llvm_builder.types import POINTER
from .arrays import build_memref, build_sizes, get_alignment


def _zero_extend_elements(constant: Attribute, bit_width: int, type: Any) -> Attribute:
    """Return `constant`, of integers of `bit_width`, as a constant of the wider `type`."""
    mask = (1 << bit_width) - 1
    if (array := view_as_array(constant)).dtype.kind == "V":
        return create_dense_attribute([n & mask for n in cast(Any, constant).get_values()], type)
    return create_from_array((array & mask).view(get_storage_dtype(type.element_type)), type)


@rule(memref.GlobalOp)
def lower_global(root: memref.GlobalOp, build: OpBuilder):
    """The elements form one flat array. An uninitialised global is zeroed, at no run-time cost."""
    type, value = root.type, root.properties.get("initial_value")
    if not isinstance(type.layout, NoneAttr):
        raise UnsupportedError.from_op(root, f"a global needs the identity layout, got {type}")
    element_count, element = prod(type.get_shape()), get_stored_type(type, type.element_type)
    initializer = None
    if isinstance(value, DenseIntOrFPElementsAttr):
        flat_type: Any = TensorType(element, [element_count])
        if (bit_width := get_element_bit_width(type.element_type)) == get_element_bit_width(
            element
        ):
            initializer = retype_constant(cast(Attribute, value), flat_type)
        else:
            initializer = _zero_extend_elements(cast(Attribute, value), bit_width, flat_type)
    array_type: Attribute = llvm.LLVMArrayType(element_count, element)
    is_public = read_attribute(root.properties.get("sym_visibility")) in (None, "public")
    lowered = llvm.GlobalOp(
        array_type,
        root.sym_name,
        "external" if is_public or value is None else "private",
        constant=root.constant is not None,
        value=initializer,
        alignment=get_alignment(root, type),
    )
    if value is not None and initializer is None:
        zero_block = Block()
        build_zeros = build.into(zero_block)
        build_zeros.op(llvm.ReturnOp, [build_zeros(llvm.ZeroOp, type=array_type)])
        lowered.body.add_block(zero_block)
    build.insert(lowered)
    return ()


@rule(memref.GetGlobalOp)
def lower_get_global(root: memref.GetGlobalOp, build: OpBuilder):
    """The global's address is that of its first element."""
    (memory,) = build.insert(llvm.AddressOfOp(root.name_, POINTER)).results
    return build_memref(root, memory, build_sizes(root, (), build), build)


RULES = RuleSet.of_module(globals())
