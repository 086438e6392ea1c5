"""Finds the library functions that a module defines, because it has been linked."""

from collections.abc import Callable
from functools import cache

from xdsl.dialects.builtin import ModuleOp, i32
from xdsl.ir import Attribute, Operation

from vdialects.amdgpu_lib.functions import FUNCTIONS_BY_OP_NAME, MATH, LibraryFunction
from vdialects.amdgpu_lib.mangling import (
    PRIVATE_ADDRESS_SPACE,
    collect_symbol_names,
    find_function_by_symbol,
)
from vdialects.upstream.types import get_element_type, replace_element_type

from ..engine.analyses import get_analysis
from ..llvm_builder.attributes import get_attribute_value
from ..symbols import find_enclosing_function, get_enclosing_module, get_symbol_name, has_body


def is_inside_library(op: Operation) -> bool:
    """Return whether `op` is in a library function, where a fold could introduce self-recursion."""
    function = find_enclosing_function(op)
    return (
        function is not None
        and find_function_by_symbol(get_attribute_value(function, "sym_name")) is not None
    )


def _collect_definitions(module: ModuleOp) -> dict[str | None, Operation]:
    return {get_symbol_name(op): op for op in module.ops if has_body(op)}


def _create_definition_table() -> Callable[[ModuleOp], dict[str | None, Operation]]:
    """Return a cached query of a module's function definitions, by name."""
    return cache(_collect_definitions)


def find_library_definition(
    function: LibraryFunction, type: Attribute, user: Operation
) -> Operation | None:
    """Return the definition of `function` for `type` in the module of `user`, if there is one."""
    if is_inside_library(user):
        return None
    types = [replace_element_type(type, i32) if kind == "i" else type for kind in function.operands]
    address_spaces = (PRIVATE_ADDRESS_SPACE, 0) if function.name == "sincos" else (None,)
    names = [
        name for space in address_spaces for name in collect_symbol_names(function, types, space)
    ]
    definitions = get_analysis(_create_definition_table)(get_enclosing_module(user))
    return next((definitions[name] for name in names if name in definitions), None)


def is_defined(function: LibraryFunction, type: Attribute, user: Operation) -> bool:
    return find_library_definition(function, type, user) is not None


def calls_linked_definition(op: Operation) -> bool:
    """Return whether the library op `op` is lowered to a call of a function in its module."""
    function, type = FUNCTIONS_BY_OP_NAME[op.name], op.results[0].type
    types = type, get_element_type(type)
    return function.form != MATH and any(is_defined(function, t, op) for t in types)
