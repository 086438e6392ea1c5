"""The model blocks and the example models agree with NumPy. `VD_ALL_KERNELS=1` runs them all."""

import math
import os
import runpy

import numpy as np
import pytest
from harness.block_suite import check_results, find_blocks, load_block
from numpy.lib.stride_tricks import sliding_window_view
from support.commands import ROOT

from vdialects.tools.jit import compile_module

IS_FULL_RUN = bool(os.environ.get("VD_ALL_KERNELS"))
BLOCKS = find_blocks(["tuned"] if IS_FULL_RUN else ["dense_arguments", "softmax"])
MODEL_DIRECTORY = ROOT / "examples" / "models"


@pytest.mark.parametrize("path", BLOCKS, ids=lambda path: path.stem)
def test_block_matches_numpy(path):
    block = load_block(path)
    program = compile_module(block.source, fast_math=True)
    check_results(program.forward(*block.arguments), block.expected)


def convolve(x, weight, stride):
    margin = weight.shape[2] // 2
    padded = np.pad(x, [(0, 0), (0, 0), (margin, margin), (margin, margin)])
    windows = sliding_window_view(padded, weight.shape[2:], (2, 3))[:, :, ::stride, ::stride]
    if weight.shape[1] == 1:
        return np.einsum("nchwyx,cyx->nchw", windows, weight[:, 0])
    return np.einsum("nchwyx,fcyx->nfhw", windows, weight, optimize=True)


@pytest.mark.parametrize(
    ("name", "primitive"), [("transformer", np.vectorize(math.erf)), ("convnet", convolve)]
)
def test_example_model_matches_its_twin(name, primitive):
    script = runpy.run_path(str(MODEL_DIRECTORY / "run.py"))
    arguments = script["create_arguments"](name)
    program = compile_module(MODEL_DIRECTORY / f"{name}.mlir", optimize=IS_FULL_RUN)
    check_results(program.main(*arguments), [script[f"run_{name}"](np, primitive, *arguments)])
