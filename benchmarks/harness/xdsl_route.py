"""Compiles a stencil program as xDSL's users do: its own passes, `mlir-opt`, then Clang."""

import ctypes
from io import StringIO
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from xdsl.dialects.builtin import UnitAttr
from xdsl.parser import Parser
from xdsl.passes import PassPipeline
from xdsl.printer import Printer

from vdialects.tools.frontend import create_full_context, get_multiverse

from .toolchain import run_llvm_tool

PIPELINES = {
    "inlined": "stencil-inlining,cse,shape-inference,convert-stencil-to-ll-mlir",
    "materialized": "stencil-storage-materialization,shape-inference,convert-stencil-to-ll-mlir",
}
IN_PLACE_PIPELINE = "shape-inference,stencil-bufferize,convert-stencil-to-ll-mlir"
"""xDSL needs this one for a program that loads and stores one field."""
MLIR_PASSES = [
    *("--canonicalize", "--cse", "--fold-memref-alias-ops"),
    *("--expand-strided-metadata", "--lower-affine", "--canonicalize", "--cse"),
    *("--loop-invariant-code-motion", "--convert-scf-to-cf", "--convert-to-llvm"),
    "--reconcile-unrealized-casts",
]
CLANG_FLAGS = ["-O3", "-march=native", "-ffp-contract=off"]


def lower_with_xdsl(source, pipeline):
    """Return the text of `source` after xDSL's `pipeline`, with a C interface for each function."""
    ctx = create_full_context()
    module = Parser(ctx, source).parse_module()
    PassPipeline.parse_spec(get_multiverse().all_passes, pipeline).apply(ctx, module)
    module.verify()
    for function in module.ops:
        function.attributes["llvm.emit_c_interface"] = UnitAttr()
    Printer(stream := StringIO(), print_generic_format=True).print_op(module)
    return stream.getvalue()


def compile_with_clang(text):
    """Return the loaded library for `text`, which xDSL has lowered."""
    lowered = run_llvm_tool("mlir-opt", text, *MLIR_PASSES)
    llvm_ir = run_llvm_tool("mlir-translate", lowered, "--mlir-to-llvmir")
    with TemporaryDirectory() as directory:
        path = str(Path(directory) / "stencil.so")
        options = "-w", "-shared", "-fPIC", "-x", "ir", "-", "-lm", "-o", path
        run_llvm_tool("clang", llvm_ir, *CLANG_FLAGS, *options)
        return ctypes.CDLL(path)


def convert_argument(value):
    """Return the C argument for a NumPy scalar, or the memref descriptor of an array."""
    if not isinstance(value, np.ndarray):
        return np.ctypeslib.as_ctypes_type(value.dtype)(value.item())
    strides = [stride // value.itemsize for stride in value.strides]
    words = [value.ctypes.data, value.ctypes.data, 0, *value.shape, *strides]
    return (ctypes.c_int64 * len(words))(*words)


def call_function(library, name, *arguments):
    getattr(library, f"_mlir_ciface_{name}")(*map(convert_argument, arguments))
