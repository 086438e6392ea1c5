"""The reference: MLIR's own lowering and Clang at -O0, which share no code with vdialects."""

import ctypes
import struct
import subprocess
import tempfile
from pathlib import Path

import numpy as np

REFERENCE_TOOLS = ("mlir-opt-22", "mlir-translate-22", "clang-22")
LOWERING_PASSES = (
    "--expand-strided-metadata",
    "--lower-affine",
    "--convert-scf-to-cf",
    "--convert-vector-to-llvm",
    "--convert-arith-to-llvm",
    "--convert-to-llvm",
    "--reconcile-unrealized-casts",
)
_CLANG_OPTIONS = "-O0 -w -fPIC -shared -fuse-ld=lld -ffp-contract=off -x ir - -lm".split()


def build_reference_library(text, directory, passes=LOWERING_PASSES):
    """Compile the MLIR `text` to a new shared library in `directory`, and return its path.

    Starting the tools costs more than a small function does, so pass many functions at once.
    """
    path = Path(tempfile.mkdtemp(dir=directory), "reference.so")
    options = ["--mlir-disable-threading", *passes], ["--mlir-to-llvmir"]
    for tool, arguments in zip(
        REFERENCE_TOOLS, (*options, [*_CLANG_OPTIONS, "-o", path]), strict=True
    ):
        text = subprocess.check_output([tool, *arguments], input=text, text=True)
    return path


def _convert_argument(argument):
    if isinstance(argument, np.ndarray):
        strides = (stride // argument.itemsize for stride in argument.strides)
        fields = (0, argument.ctypes.data, 0, *argument.shape, *strides)
        return struct.pack(f"{len(fields)}q", *fields)
    if isinstance(argument, np.floating):
        return np.ctypeslib.as_ctypes_type(argument.dtype)(argument)
    return ctypes.c_int64(argument)


def load_reference_function(library_path, name):
    """Return a callable for `@name`, which needs `llvm.emit_c_interface` and has no results.

    It takes arrays, integers of up to 64 bits, `np.float32` and `np.float64`.
    """
    entry = ctypes.CDLL(str(library_path))[f"_mlir_ciface_{name}"]
    entry.restype = None
    return lambda *arguments: entry(*map(_convert_argument, arguments))
