"""Declares and calls library functions."""

from collections.abc import Sequence

from xdsl.dialects import llvm
from xdsl.ir import Attribute, Operation, SSAValue

from vdialects.errors import UnsupportedError
from vdialects.upstream import create_op

from ..builder import OpBuilder
from ..llvm_builder.declarations import insert_declaration
from ..llvm_builder.ops import get_fast_math_attribute
from ..symbols import (
    find_symbol,
)


def get_or_declare_function(
    name: str,
    inputs: Sequence[Attribute],
    output: Attribute,
    user: Operation,
    *,
    is_pure: bool,
) -> llvm.FuncOp:
    """Return the device function `name`, which the module may define. Declare it if missing."""
    signature = llvm.LLVMFunctionType(inputs, output)
    function = find_symbol(name, user) or insert_declaration(name, signature, user, is_pure=is_pure)
    if not isinstance(function, llvm.FuncOp) or function.function_type != signature:
        raise make_name_conflict_error(name, user)
    return function


def make_name_conflict_error(name: str, user: Operation) -> UnsupportedError:
    return UnsupportedError.from_op(
        user, f"needs the library's {name}, but the module has another @{name}; rename it"
    )


def build_library_call(
    function: llvm.FuncOp,
    operands: Sequence[SSAValue],
    build: OpBuilder,
    flags: frozenset[str] = frozenset(),
) -> SSAValue:
    """Build a call to `function` with its calling convention and the fast-math `flags`."""
    template = llvm.CallOp(function.sym_name, *operands, return_type=function.function_type.output)
    properties = template.properties | {
        "CConv": function.CConv,
        "fastmathFlags": get_fast_math_attribute(flags),
    }
    template.drop_all_references()
    return build.insert(
        create_op(llvm.CallOp, operands, template.result_types, properties)
    ).results[0]
