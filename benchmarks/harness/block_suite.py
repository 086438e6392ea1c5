"""Loads the model blocks of `benchmarks/blocks`.

A block is a Python file with these names:

| `INPUTS` | The shape of each argument |
| `WEIGHTS` | The shape of each constant, if there are any. JAX closes over them. |
| `build` | Takes both by name as `Tensor`s, and writes the block with `tensor_builder` |
| `twin` | Takes both by name, and computes the same in JAX, as its users would write it |

Elements are `f32`, and normally distributed. An array whose name starts with `w` is scaled like a
trained weight, and one whose name starts with `variance` is positive.
"""

import runpy
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from .tensor_builder import format_module

BLOCK_DIRECTORY = Path(__file__).parents[1] / "blocks"
SUITES = ("tuned", "held_out")
TOLERANCE = 1e-4


@dataclass(frozen=True)
class Block:
    source: str
    arguments: list[np.ndarray]
    expected: list[np.ndarray]
    twin: object
    """The JAX function of `arguments`."""


def _get_suite(path):
    return path.relative_to(BLOCK_DIRECTORY).parts[0]


def find_blocks(names):
    """Return the files of the blocks and suites in `names`."""
    paths = [path for suite in SUITES for path in sorted((BLOCK_DIRECTORY / suite).rglob("*.py"))]
    if unknown := set(names) - {*SUITES, *(path.stem for path in paths)}:
        raise SystemExit(f"no block or suite is named {', '.join(sorted(unknown))}")
    return [path for path in paths if {path.stem, _get_suite(path)} & set(names)]


def create_arrays(shapes, rng):
    arrays = {name: rng.standard_normal(shape, np.float32) for name, shape in shapes.items()}
    for name, array in arrays.items():
        if name.startswith("w"):
            array *= (max(array.shape) / array.size) ** 0.5
        elif name.startswith("variance"):
            array[...] = array**2 + 0.5
    return arrays


def load_block(path):
    names, rng = runpy.run_path(str(path)), np.random.default_rng(0)
    inputs = create_arrays(names["INPUTS"], rng)
    weights = create_arrays(names.get("WEIGHTS", {}), rng)
    source, expected = format_module(names["build"], inputs, weights)
    twin = partial(_call_twin, names["twin"], list(inputs), weights)
    return Block(source, list(inputs.values()), expected, twin)


def _call_twin(twin, input_names, weights, *arguments):
    return twin(**dict(zip(input_names, arguments, strict=True)), **weights)


def check_results(results, expected):
    """Compare a result or a tuple of them with `expected`, relative to its largest element."""
    results = results if isinstance(results, tuple) else (results,)
    for result, array in zip(results, expected, strict=True):
        np.testing.assert_allclose(result, array, rtol=0, atol=TOLERANCE * np.abs(array).max())
