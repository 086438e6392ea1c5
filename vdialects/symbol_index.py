"""Looks up a module's symbols in constant time, where xDSL searches the module on every call."""

from weakref import WeakKeyDictionary, WeakValueDictionary

from xdsl.dialects.builtin import StringAttr
from xdsl.ir import Block, Operation

_INDICES = WeakKeyDictionary[Block, WeakValueDictionary[str, Operation]]()
"""Each entry is validated when it is read, so passes need not report their changes."""


def get_symbol_name(op: Operation) -> str | None:
    return name.data if isinstance(name := op.properties.get("sym_name"), StringAttr) else None


def lookup_symbol(name: str, block: Block) -> Operation | None:
    """Return the op in `block` that defines `name`. A miss indexes the block again."""
    symbol = _INDICES[block].get(name) if block in _INDICES else None
    if symbol is not None and symbol.parent is block and get_symbol_name(symbol) == name:
        return symbol
    symbols = {key: op for op in reversed(block.ops) if (key := get_symbol_name(op)) is not None}
    _INDICES[block] = WeakValueDictionary(symbols)
    return symbols.get(name)
