"""Declares and calls the functions of the C library."""

from collections.abc import Sequence
from typing import cast

from xdsl.dialects import llvm
from xdsl.dialects.builtin import UnitAttr
from xdsl.ir import Attribute, Operation, Region, SSAValue
from xdsl.rewriter import InsertPoint

from vdialects.errors import UnsupportedError
from vdialects.upstream import create_op
from vdialects.upstream.llvm.attributes import MEMORY_KINDS, MemoryEffectsAttr

from ..builder import OpBuilder
from ..machine import Machine
from ..symbols import find_symbol, get_enclosing_module, has_body
from .symbols import VERBATIM_PREFIX, rename_as_local

_PURE_PROPERTIES: dict[str, Attribute] = {
    "no_unwind": UnitAttr(),
    "will_return": UnitAttr(),
    "memory_effects": MemoryEffectsAttr(tuple((kind, "none") for kind in MEMORY_KINDS)),
}


def insert_declaration(
    name: str, signature: llvm.LLVMFunctionType, user: Operation, *, is_pure: bool
) -> llvm.FuncOp:
    """Declare the function `name` at the start of the module of `user`."""
    template = llvm.FuncOp(name, signature, linkage=llvm.LinkageAttr("external"))
    properties = template.properties | (_PURE_PROPERTIES if is_pure else {})
    declaration = create_op(llvm.FuncOp, properties=properties, regions=[Region()])
    OpBuilder.at(InsertPoint.at_start(get_enclosing_module(user).body.block)).insert(declaration)
    return cast(llvm.FuncOp, declaration)


def declare_library_function(
    name: str, signature: llvm.LLVMFunctionType, user: Operation, *, is_pure: bool = False
) -> llvm.FuncOp:
    """Return a declaration of the C function `name`, avoiding any symbol that conflicts with it."""
    existing = find_symbol(name, user)
    if existing is not None and has_body(existing):
        rename_as_local([existing])
    elif isinstance(existing, llvm.FuncOp) and existing.function_type == signature:
        return existing
    elif existing is not None and not name.startswith(VERBATIM_PREFIX):
        # LLVM adds Mach-O's underscore to no verbatim name.
        name = VERBATIM_PREFIX + "_" * Machine.from_op(user).is_darwin + name
        return declare_library_function(name, signature, user, is_pure=is_pure)
    elif existing is not None:
        message = f"needs the C function {name[1:]}, but the module declares it with other types"
        raise UnsupportedError.from_op(user, message)
    return insert_declaration(name, signature, user, is_pure=is_pure)


def call_library_function(
    name: str,
    operands: Sequence[SSAValue],
    type: Attribute | None,
    user: Operation,
    build: OpBuilder,
) -> Sequence[SSAValue]:
    """Call the C function `name`, and declare it in the module of `user` if necessary."""
    signature = llvm.LLVMFunctionType([value.type for value in operands], type)
    callee = declare_library_function(name, signature, user).sym_name
    return build.insert(llvm.CallOp(callee, *operands, return_type=type)).results
