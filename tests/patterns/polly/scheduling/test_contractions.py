"""Register tiles, packed constants and strips of rows give the bits of the source's loops."""

import os
import random

import numpy as np
import pytest
from harness import tensor_builder as tb
from harness.block_suite import check_results, create_arrays
from random_tests.targets import force_threads
from support.loops import assert_matches_unoptimized, make_function, make_random_array
from support.plans import compile_function

from vdialects.tools.frontend import load_module
from vdialects.tools.jit import compile_module

PROGRAM_COUNT = int(os.environ.get("VD_CONTRACTION_PROGRAMS", "3"))
REMARKS = ("packed at compile time", "packed at compile time", "in its tile")
"""What the first programs reach."""


def generate_product(rng):
    batch, rows, depth, columns = (rng.randint(*x) for x in ((1, 3), (1, 15), (64, 80), (17, 70)))
    if rng.random() < 0.5:
        return (batch, rows, depth), (columns, depth), tb.linear
    return (batch, rows + 1, depth), (batch, depth, columns), tb.matmul


def generate_convolution(rng):
    layout = rng.choice(["nchw_fchw", "nhwc_hwcf", "nhwc_fhwc"])
    image = {"n": rng.randint(1, 2), "c": rng.randint(3, 5), "h": 7, "w": rng.randint(7, 19)}
    kernel = image | {"f": rng.randint(9, 35), "h": 3, "w": 3}
    options = {"layout": layout, "stride": rng.randint(1, 2), "padding": rng.randint(0, 1)}
    shapes = (
        tuple(sizes[letter] for letter in letters)
        for sizes, letters in zip((image, kernel), layout.split("_"), strict=True)
    )
    return *shapes, lambda x, w: tb.convolve(x, w, **options)


EPILOGUES = (tb.relu, lambda y: y * y / (tb.absolute(y) + 1), lambda y: y - tb.reduce_max(y, -1))


@pytest.mark.parametrize("seed", range(PROGRAM_COUNT))
def test_random_contraction_keeps_its_bits(seed):
    rng = random.Random(seed)
    x_shape, w_shape, contract = (generate_product, generate_convolution)[seed % 2](rng)
    inputs = create_arrays({"x": x_shape, "w": w_shape}, np.random.default_rng(seed))
    weights = {"w": inputs.pop("w")} if seed % 4 < 2 else {}
    epilogue = rng.choice(EPILOGUES)
    source, expected = tb.format_module(lambda x, w: epilogue(contract(x, w)), inputs, weights)
    machine = {"vector_bits": rng.choice([128, 256, 512]), "threads": rng.choice([1, 3])}
    with force_threads():
        program = compile_function(load_module(source), **machine)
    result = program.forward(*inputs.values())
    check_results(result, expected)
    reference = compile_module(source, optimize=False).forward(*inputs.values())
    assert result.tobytes() == reference.tobytes()
    if seed < len(REMARKS):
        assert REMARKS[seed] in " ".join(program.remarks)


def make_layer(rows, epilogue_target):
    """Return `C += A @ W` for a constant `W`, followed by `epilogue_target = C + C`."""
    matrix, weights = "memref<?x40xf32>", make_random_array("f4", 40, 40).tobytes().hex()
    function = make_function(
        f"%n: index, %A: {matrix}, %C: {matrix}",
        f"""%W = memref.get_global @weights : memref<40x40xf32>
        affine.for %i = 0 to {rows} {{ affine.for %j = 0 to 40 {{ affine.for %k = 0 to 40 {{
          %a = affine.load %A[%i, %k] : {matrix}
          %w = affine.load %W[%k, %j] : memref<40x40xf32>
          %c = affine.load %C[%i, %j] : {matrix}
          %product = arith.mulf %a, %w : f32
          %sum = arith.addf %c, %product : f32
          affine.store %sum, %C[%i, %j] : {matrix}
        }} }} }}
        affine.for %i = 0 to {rows} {{ affine.for %j = 0 to 40 {{
          %c = affine.load %C[%i, %j] : {matrix}
          %twice = arith.addf %c, %c : f32
          affine.store %twice, {epilogue_target}[%i, %j] : {matrix}
        }} }}""",
    )
    constant = (
        f'memref.global "private" constant @weights : memref<40x40xf32> = dense<"0x{weights}">'
    )
    return f"{constant}\n{function}"


def make_calls(*row_counts):
    return [(n, make_random_array("f4", n, 40), make_random_array("f4", n, 40)) for n in row_counts]


def test_unknown_row_count_has_full_and_partial_tiles():
    remarks = assert_matches_unoptimized(make_layer("%n", "%C"), make_calls(0, 1, 12, 101))
    assert "packed at compile time" in remarks and "in its tile" in remarks


def test_statement_that_overwrites_an_operand_stays_out_of_the_tile():
    remarks = assert_matches_unoptimized(make_layer(12, "%A"), make_calls(12))
    assert "packed at compile time" in remarks and "in its tile" not in remarks


def test_strips_of_rows_keep_their_bits():
    inputs = create_arrays({"x": (3, 41, 301)}, np.random.default_rng(0))
    source, expected = tb.format_module(lambda x: x / tb.reduce_sum(x * x, -1), inputs, {})
    program = compile_module(source, threads=1)
    assert "vectorised" in program.remarks[0]
    check_results(result := program.forward(inputs["x"]), expected)
    assert result.tobytes() == compile_module(source, optimize=False).forward(inputs["x"]).tobytes()
