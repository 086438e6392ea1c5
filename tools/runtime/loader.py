"""Loads object code into this process."""

import ctypes
import ctypes.util
import os
import weakref
from collections.abc import Callable, Collection, Iterable, Mapping
from functools import cache
from typing import Any

import llvmlite.binding

from vdialects.errors import UnsupportedError

from ..codegen.llvm_worker import create_target_machine
from ..host_detection import get_host_machine
from .global_data import GlobalData
from .object_symbols import Symbol, read_symbols

_llvm: Any = llvmlite.binding
_LINKER_DEFINED_SYMBOLS = ("", "_GLOBAL_OFFSET_TABLE_")

# llvmlite holds this lock during every call. A fork must not copy it while another thread holds it.
LLVMLITE_LOCK = _llvm.ffi.lib._lock._lock
os.register_at_fork(
    before=LLVMLITE_LOCK.acquire,
    after_in_parent=LLVMLITE_LOCK.release,
    after_in_child=LLVMLITE_LOCK.release,
)


def _create_thread_key() -> int:
    key = ctypes.c_uint64()  # `pthread_key_t` has 32 bits on Linux, and 64 on macOS.
    if ctypes.CDLL(None).pthread_key_create(ctypes.byref(key), None):
        raise MemoryError("pthread_key_create failed: no thread-local key is available")
    return key.value


SHARED_WORDS = (ctypes.c_uint64 * 6)(*(_create_thread_key() for _ in range(3)))
"""What all programs share: three pthread keys, and the words that `interrupt_library` lists."""
_SHARED_WORDS_SYMBOL = "vd.key"


@cache
def _load_libraries() -> None:
    if (libm := ctypes.util.find_library("m")) is not None:
        _llvm.load_library_permanently(libm)


def _select_undefined_names(symbols: Iterable[Symbol]) -> list[str]:
    provided = (*_LINKER_DEFINED_SYMBOLS, _SHARED_WORDS_SYMBOL)
    return [s.name for s in symbols if not s.section and s.name not in provided]


def find_undefined_symbols(code: bytes) -> list[str]:
    """Return the external symbols that the object `code` references."""
    return _select_undefined_names(read_symbols(code))


def _unload_library(loaded: Any, engine: Any) -> None:
    loaded.close()
    engine.close()


class Library:
    """Object code that stays loaded for the lifetime of this object."""

    def __init__(
        self,
        code: bytes,
        exports: Iterable[str],
        global_data: Iterable[GlobalData] = (),
        imports: Mapping[str, int] = {},
        find_fallbacks: Callable[[set[str]], Mapping[str, int]] = lambda _: {},
    ) -> None:
        """`imports` override the process's symbols; `find_fallbacks` gets those that it lacks."""
        _load_libraries()
        self._symbols = read_symbols(code)
        host = get_host_machine()
        target = create_target_machine(host.triple, host.cpu, host.features)
        # JITLink puts all sections in one mapping. LLVM's older linker maps them one by one, so
        # they may be out of range of 32-bit offsets, or enclose another program's code. libgcc then
        # cannot deregister their unwind frames, and the next backtrace reads unmapped memory.
        engine = _llvm.create_lljit_compiler(target, use_jit_link=True, suppress_errors=True)
        builder = _llvm.JITLibraryBuilder().add_object_img(code).add_current_process()
        builder.import_symbol(_SHARED_WORDS_SYMBOL, ctypes.addressof(SHARED_WORDS))
        self._memory = {item.symbol: item.load_memory() for item in global_data}
        for name, memory in self._memory.items():
            builder.import_symbol(name, memory.ctypes.data)
        process = ctypes.CDLL(None)
        missing = {
            name for name in _select_undefined_names(self._symbols) if not hasattr(process, name)
        }
        imports = {**find_fallbacks(missing), **imports}
        for name, address in imports.items():
            builder.import_symbol(name, address)
        for name in exports:
            builder.export_symbol(name)
        try:
            self._loaded = builder.link(engine, "program")
        except RuntimeError as error:
            missing -= self._memory.keys() | imports.keys()
            if not missing:
                raise UnsupportedError(f"cannot load the program: {error}".strip()) from None
            raise UnsupportedError(
                f"the program needs {', '.join(f'@{name}' for name in sorted(missing))}, which no "
                "loaded library defines; load one first with ctypes.CDLL(path, ctypes.RTLD_GLOBAL)"
            ) from None
        # The code must be unloaded before the engine, and the cycle collector guarantees no order.
        weakref.finalize(self, _unload_library, self._loaded, engine).atexit = False

    def get_symbol_address(self, name: str) -> int:
        return self._loaded[name]

    def locate_symbols(self, exports: Collection[str]) -> list[tuple[str, int, int]]:
        """Return the name, address and size of each symbol in the sections of `exports`."""
        # Only exported symbols can be looked up, and they give the addresses of their sections.
        section_addresses = {
            symbol.section: self.get_symbol_address(symbol.name) - symbol.offset
            for symbol in self._symbols
            if symbol.name in exports
        }
        return [
            (name, section_addresses[section] + offset, size)
            for name, section, offset, size in self._symbols
            if section in section_addresses
        ]
