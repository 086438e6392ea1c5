"""Names and renames the symbols of lowered code."""

import re
from collections.abc import Mapping, Sequence
from itertools import count

from xdsl.dialects.builtin import ModuleOp, StringAttr, SymbolRefAttr
from xdsl.ir import Operation

from ..symbols import get_enclosing_module, get_symbol_name

RUNTIME_PREFIX = "vd."
TEXT_PREFIX = "vd.text."
C_INTERFACE_PREFIX = "_mlir_ciface_"
VERBATIM_PREFIX = "\x01"
"""LLVM strips this prefix from a name, which allows a second declaration of one symbol."""
SOURCE_NAME = "vd.source_name"
"""The attribute that holds the original name of a renamed symbol."""


def get_source_name(symbol: Operation) -> str:
    source_name = symbol.attributes.get(SOURCE_NAME)
    return (
        source_name.data if isinstance(source_name, StringAttr) else get_symbol_name(symbol) or ""
    )


def escape_name(name: str) -> str:
    """Percent-encode the characters that LLVM, an assembler or a linker would interpret."""
    return re.sub(r'[\x00-\x1f\x7f@%"\\]', lambda match: f"%{ord(match[0]):02X}", name)


def get_interface_name(function_name: str) -> str:
    return C_INTERFACE_PREFIX + escape_name(function_name)


def rename_symbols(module: ModuleOp, new_names: Mapping[Operation, str]) -> None:
    references = {get_symbol_name(op): SymbolRefAttr(name) for op, name in new_names.items()}
    for op in module.walk() if new_names else ():
        for key, value in op.properties.items():
            if isinstance(value, SymbolRefAttr):
                op.properties[key] = references.get(value.root_reference.data, value)
    for op, name in new_names.items():
        op.properties["sym_name"] = StringAttr(name)


def rename_as_local(symbols: Sequence[Operation]) -> None:
    """Rename each definition to `<name>.local`. Its C interface keeps its name."""
    if not symbols:
        return
    module = get_enclosing_module(symbols[0])
    used_names, new_names = set(map(get_symbol_name, module.ops)), dict[Operation, str]()
    for op in symbols:
        op.attributes[SOURCE_NAME] = StringAttr(get_source_name(op))
        stem = re.sub(r"[^0-9A-Za-z_]", "_", get_symbol_name(op) or "_")
        stem = stem.replace(C_INTERFACE_PREFIX, C_INTERFACE_PREFIX[1:])
        candidates = (f"{stem}.local{number or ''}" for number in count())
        new_names[op] = next(name for name in candidates if name not in used_names)
        used_names.add(new_names[op])
    rename_symbols(module, new_names)
