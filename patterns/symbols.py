"""Queries on a module's functions and other symbols, in any dialect."""

from collections.abc import Iterator
from itertools import count
from typing import cast

from xdsl.dialects import func, llvm, memref
from xdsl.dialects.builtin import ArrayAttr, ModuleOp, StringAttr, SymbolRefAttr, UnitAttr
from xdsl.ir import Attribute, Operation
from xdsl.rewriter import InsertPoint, Rewriter

from vdialects.symbol_index import get_symbol_name as get_symbol_name
from vdialects.symbol_index import lookup_symbol

FUNCTION_OPS = ("func.func", "llvm.func")
CALL_OPS = ("func.call", "llvm.call")
_REPLACEABLE_LINKAGES = ("weak", "linkonce")


def get_enclosing_module(op: Operation) -> ModuleOp:
    while not isinstance(op, ModuleOp):
        parent = op.parent_op()
        assert parent is not None
        op = parent
    return op


def has_body(op: Operation) -> bool:
    return op.name in FUNCTION_OPS and bool(op.regions[0].blocks)


def has_final_body(op: Operation) -> bool:
    """Return whether `op` defines a function that the linker cannot replace with another."""
    linkage = op.properties.get("linkage")
    return has_body(op) and not (
        isinstance(linkage, llvm.LinkageAttr) and linkage.linkage.data in _REPLACEABLE_LINKAGES
    )


def is_declaration(op: Operation) -> bool:
    return op.name in FUNCTION_OPS and not op.regions[0].blocks


def is_public(function: func.FuncOp) -> bool:
    return function.sym_visibility is None or function.sym_visibility.data == "public"


def find_symbol(name: str, user: Operation) -> Operation | None:
    """Return the symbol `name` in the module or the `gpu.module` of `user`, or None."""
    scope = user
    while scope.name not in ("builtin.module", "gpu.module") and (parent := scope.parent_op()):
        scope = parent
    return lookup_symbol(name, scope.regions[0].block)


def get_callee_name(call: Operation) -> str:
    """Return the function or intrinsic that `call` calls directly, or "" for any other op."""
    callee = call.properties.get("callee")
    root = getattr(callee, "root_reference", call.properties.get("intrin"))
    return root.data if isinstance(root, StringAttr) else ""


def collect_referenced_names(scope: Operation) -> set[str]:
    """Return the names of the symbols that the ops in `scope` refer to."""

    def walk_names(attribute: Attribute) -> Iterator[str]:
        if isinstance(attribute, SymbolRefAttr):
            yield attribute.root_reference.data
        elif attribute.__class__ is ArrayAttr:  # `isa` would build a constraint for each call.
            for member in cast("ArrayAttr[Attribute]", attribute):
                yield from walk_names(member)

    groups = ((*op.properties.values(), *op.attributes.values()) for op in scope.walk())
    return {
        name for attributes in groups for attribute in attributes for name in walk_names(attribute)
    }


def find_enclosing_function(op: Operation) -> Operation | None:
    parent = op.parent_op()
    while parent is not None and parent.name not in FUNCTION_OPS:
        parent = parent.parent_op()
    return parent


def add_constant_global(value: Attribute, type: Attribute, prefix: str, user: Operation) -> str:
    """Add a private array with the contents `value` to the module of `user`. Return its name."""
    block = get_enclosing_module(user).body.block
    names = (f"{prefix}{number}" for number in count())
    name = next(name for name in names if find_symbol(name, user) is None)
    definition = memref.GlobalOp.get(
        StringAttr(name), type, value, constant=UnitAttr(), alignment=64
    )
    definition.location = user.location
    Rewriter.insert_op(definition, InsertPoint.at_start(block))
    return name
