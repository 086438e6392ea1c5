"""Calls the global constructors of a loaded program, and arranges for its destructors."""

import ctypes
import weakref

from vdialects.errors import RunError

from .interrupts import Entry
from .loader import Library

_ENTRY_TYPE = ctypes.CFUNCTYPE(ctypes.c_char_p, ctypes.c_void_p)


def start_program(library: Library, constructor: Entry | None, destructor: str | None) -> None:
    """Call the entry point `constructor` now, and `destructor` at unloading or at exit."""
    if constructor and (message := constructor(b"")):
        raise RunError(message.decode(errors="replace"))
    if destructor:  # The finaliser that is registered last runs first.
        weakref.finalize(library, _ENTRY_TYPE(library.get_symbol_address(destructor)), None)
