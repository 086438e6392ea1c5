"""Builds C loops around the vector functions of libmvec and SLEEF, for x86-64."""

import ctypes
import ctypes.util
import os
import subprocess
import sys
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory

from vdialects.tools.host_detection import get_host_machine

GCC = os.environ.get("VD_GCC", "gcc")
GCC_FLAGS = "-O3 -march=native -ffast-math"
"""GCC calls libmvec only with `-ffast-math`."""

# All vector types share their registers, and a unary function ignores its second argument.
_DRIVER = """
typedef float V __attribute__((vector_size(BYTES)));
void run(V (*function)(V, V), V *a, V *b, V *out, long n, long count) {
  while (count--) for (long i = 0; i < n; i++) out[i] = function(a[i], b[i]);
}"""
_INSTRUCTION_SETS = {256: ("d", "avx2"), 512: ("e", "avx512f")}
_SLEEF_BOUNDS = ("u35", "u15", "u10", "u05")
_HEADER_FLAGS = ("--sysroot=/", "-idirafter", "/usr/include/x86_64-linux-gnu")
"""The system's headers say which vector functions its libmvec has."""


def compile_c(source):
    """Return the function `run` of `source`. The system's GCC links, for the system's libmvec."""
    with TemporaryDirectory() as directory:
        code, library = Path(directory, "loop.o"), Path(directory, "loop.so")
        command = [GCC, *GCC_FLAGS.split(), "-fPIC", "-c", "-xc", "-", "-o", code]
        subprocess.run([*command, *_HEADER_FLAGS], input=source, text=True, check=True)
        subprocess.run(["gcc", "-shared", code, "-lmvec", "-lm", "-o", library], check=True)
        return ctypes.CDLL(str(library)).run


@cache
def _load_sleef():
    if (path := os.environ.get("VD_SLEEF") or ctypes.util.find_library("sleef")) is None:
        sys.exit("SLEEF was not found; set VD_SLEEF to the path of libsleef.so")
    return ctypes.CDLL(path)


@cache
def _compile_driver(bit_width):
    return compile_c(_DRIVER.replace("BYTES", str(bit_width // 8)))


def bind_arrays(function, arrays, length):
    """Return `function` with the C arguments that precede its repetition count."""
    pointers = [ctypes.c_void_p(array.ctypes.data) for array in arrays]
    return lambda count: function(*pointers, ctypes.c_long(length), ctypes.c_long(count))


def bind_library_loops(name, operand_count, arrays):
    """Return the loops of libmvec and SLEEF, by peer. SLEEF has one for each of its bounds."""
    bit_width = get_host_machine().vector_bits
    if get_host_machine().architecture != "x86_64" or bit_width not in _INSTRUCTION_SETS:
        sys.exit("the comparison with libmvec needs AVX2 or AVX-512")
    letter, suffix = _INSTRUCTION_SETS[bit_width]
    lane_count, is_single = bit_width // 8 // arrays[0].itemsize, arrays[0].itemsize == 4
    symbol = f"_ZGV{letter}N{lane_count}{'v' * operand_count}_{name}{'f' * is_single}"
    prefix, sleef = f"Sleef_{name}{'f' if is_single else 'd'}{lane_count}", _load_sleef()
    functions = {"libmvec": ctypes.CDLL("libmvec.so.1")[symbol]}
    for bound in _SLEEF_BOUNDS:
        if hasattr(sleef, symbol := f"{prefix}_{bound}{suffix}"):
            functions[f"sleef_{bound}"] = sleef[symbol]
    driver, length = _compile_driver(bit_width), len(arrays[0]) // lane_count
    return {k: bind_arrays(partial(driver, f), arrays, length) for k, f in functions.items()}
