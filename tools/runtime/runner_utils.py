"""The functions of MLIR's runner libraries, such as `printMemrefF32`, for code in this process.

A program gets one of them only if no loaded library defines its name.
"""

import ctypes
import re
import time
from collections.abc import Callable, Iterable
from functools import cache, partial
from typing import Any, cast

import numpy as np

from .interrupts import wrap_callback

_DTYPES = {
    "I8": "i1",
    "I16": "i2",
    "I32": "i4",
    "I64": "i8",
    "Ind": "u8",
    "F16": "f2",
    "BF16": "u2",
    "F32": "f4",
    "F64": "f8",
    "C32": "c8",
    "C64": "c16",
}
_RELATIVE_TOLERANCES = {"F32": 1e-6, "F64": 1e-12}
_MEMREF_FUNCTION = re.compile(
    rf"(_mlir_ciface_)?(printMemref|printMemrefShape|verifyMemRef)(?:(\d)d)?({'|'.join(_DTYPES)})"
)
_MAX_PRINTED_MISMATCHES = 10
_libc = ctypes.CDLL(None)


def _write_bytes(data: bytes, stream_name: str = "stdout") -> None:
    """Write through C's stream, which keeps the order with the program's own `printf`."""
    stream = ctypes.c_void_p.in_dll(_libc, stream_name)
    _libc.fwrite(data, ctypes.c_size_t(1), ctypes.c_size_t(len(data)), stream)
    _libc.fflush(stream)


def _write_text(text: str, stream_name: str = "stdout") -> None:
    _write_bytes(text.encode("latin-1"), stream_name)


def _format_number(number: Any) -> str:
    if isinstance(number, np.complexfloating):
        return f"({_format_number(number.real)},{_format_number(number.imag)})"  # pyright: ignore
    if isinstance(number, np.integer):  # C++ streams print a byte as a character.
        return chr(int(number) % 256) if number.itemsize == 1 else str(number)  # pyright: ignore
    return "-nan" if number != number and np.signbit(number) else f"{number:g}"


def _format_elements(array: Any, depth: int = 1) -> str:
    if not array.ndim:
        return _format_number(array[()])
    separator = ", " + "\n" * (array.ndim > 1) + " " * depth
    return f"[{separator.join(_format_elements(row, depth + 1) for row in array)}]"


def _format_vector(array: Any) -> str:
    if not array.ndim:
        return _format_number(array[()])
    return f"({', '.join(map(_format_vector, array))})"


class _Memref:
    """Reads the ranked descriptor at `address`."""

    def __init__(self, type_name: str, rank: int, address: int, lanes: tuple[int, ...] = ()):
        words = list((ctypes.c_int64 * (3 + 2 * rank)).from_address(address))
        _, self._base, self._offset = words[:3]
        self._sizes, self._strides = words[3 : 3 + rank], words[3 + rank :]
        self._type_name, self._dtype = type_name, np.dtype((_DTYPES[type_name], lanes))

    @staticmethod
    def from_unranked(type_name: str, address: int) -> _Memref:
        rank, descriptor = (ctypes.c_int64 * 2).from_address(address)
        return _Memref(type_name, rank, descriptor)

    def format_layout(self) -> str:
        shape = f"sizes = {self._sizes} strides = {self._strides}"
        return f"rank = {len(self._sizes)} offset = {self._offset} {shape}"

    def format_header(self) -> str:
        return f"base@ = {self._base:#x} {self.format_layout()}"

    def compute_offsets(self) -> Any:
        terms = zip(np.indices(self._sizes, sparse=True), self._strides, strict=True)
        offsets: Any = sum((index * stride for index, stride in terms), self._offset)
        return cast(Any, np.asarray(offsets))

    def read_elements(self) -> Any:
        offsets, size = self.compute_offsets(), self._dtype.itemsize
        chunks = (ctypes.string_at(self._base + int(k) * size, size) for k in offsets.flat)
        array: Any = np.frombuffer(b"".join(chunks), self._dtype.base)
        if self._type_name == "BF16":
            array = (array.astype(np.uint32) << 16).view(np.float32)
        return array.reshape(offsets.shape + self._dtype.shape)


def _print_memref(prefix: str, array: _Memref) -> None:
    text = _format_elements(np.atleast_1d(array.read_elements()))
    _write_text(f"{prefix}Memref {array.format_header()} data = \n{text}\n")


def _print_vector_memref(address: int) -> None:
    array = _Memref("F32", 2, address, (4, 4))
    rows = (",  ".join(map(_format_vector, row)) for row in array.read_elements())
    text = ", \n ".join(f"[{row}]" for row in rows)
    _write_text(f"Memref {array.format_header()} data = \n[{text}]\n")


def _count_mismatches(type_name: str, actual: _Memref, expected: _Memref) -> int:
    """Return the number of elements that differ, or -1 if the layouts do."""
    if actual.format_layout() != expected.format_layout():
        _write_text(actual.format_header() + expected.format_header(), "stderr")
        return -1
    lhs, rhs = actual.read_elements().ravel(), expected.read_elements().ravel()
    is_equal = lhs == rhs
    if (tolerance := _RELATIVE_TOLERANCES.get(type_name)) is not None:
        with np.errstate(all="ignore"):
            is_equal = np.isfinite(rhs) & (abs(lhs - rhs) <= tolerance * abs(rhs))
    mismatches, offsets = np.flatnonzero(~is_equal), actual.compute_offsets().ravel()
    for k in mismatches[:_MAX_PRINTED_MISMATCHES]:
        line = f"{_format_number(lhs[k])} != {_format_number(rhs[k])} offset = {offsets[k]}\n"
        _write_text(line, "stderr")
    return len(mismatches)


def _call_memref_function(match: re.Match[str], *words: int) -> int:
    is_indirect, operation, rank, type_name = match.groups()
    if rank:
        arrays = [_Memref(type_name, int(rank), words[0])]
    elif is_indirect:
        arrays = [_Memref.from_unranked(type_name, word) for word in words]
    else:
        arrays = [_Memref(type_name, words[k], words[k + 1]) for k in range(0, len(words), 2)]
    if operation == "verifyMemRef":
        return _count_mismatches(type_name, *arrays)
    if operation == "printMemrefShape":
        _write_text(f"Unranked Memref {arrays[0].format_header()}\n")
    else:
        _print_memref("" if rank else "Unranked ", *arrays)
    return 0


def _print_number(number: float) -> None:
    _write_text(str(number) if isinstance(number, int) else _format_number(number))


_FUNCTIONS: dict[str, tuple[Callable[..., Any], Any, list[Any]]] = {
    "printI64": (_print_number, None, [ctypes.c_int64]),
    "printU64": (_print_number, None, [ctypes.c_uint64]),
    "printF32": (_print_number, None, [ctypes.c_float]),
    "printF64": (_print_number, None, [ctypes.c_double]),
    "printString": (_write_bytes, None, [ctypes.c_char_p]),
    "printOpen": (partial(_write_text, "( "), None, []),
    "printClose": (partial(_write_text, " )"), None, []),
    "printComma": (partial(_write_text, ", "), None, []),
    "printNewline": (partial(_write_text, "\n"), None, []),
    "printFlops": (
        lambda rate: _write_text(f"{rate / 1e9:f} GFLOPS\n", "stderr"),  # pyright: ignore
        None,
        [ctypes.c_double],
    ),
    "rtclock": (time.time, ctypes.c_double, []),
    "_mlir_ciface_nanoTime": (time.time_ns, ctypes.c_int64, []),
    "_mlir_ciface_printMemrefVector4x4xf32": (_print_vector_memref, None, [ctypes.c_int64]),
}
"""The implementation, the result type and the parameter types, by symbol."""


@cache
def _create_callback(name: str) -> Any:
    if name in _FUNCTIONS:
        function, result_type, parameter_types = _FUNCTIONS[name]
        return ctypes.CFUNCTYPE(result_type, *parameter_types)(wrap_callback(function))
    match = _MEMREF_FUNCTION.fullmatch(name)
    if match is None or (match[3] and not (match[1] and match[2] == "printMemref")):
        return None
    word_count = (1 if match[1] else 2) * (2 if match[2] == "verifyMemRef" else 1)
    prototype = ctypes.CFUNCTYPE(*[ctypes.c_int64] * (1 + word_count))
    return prototype(wrap_callback(partial(_call_memref_function, match)))


def find_runner_functions(names: Iterable[str]) -> dict[str, int]:
    """Return the address of each of `names` that is a function of MLIR's runner libraries."""
    callbacks = {name: _create_callback(name) for name in names}
    return {
        name: ctypes.cast(callback, ctypes.c_void_p).value or 0
        for name, callback in callbacks.items()
        if callback is not None
    }
