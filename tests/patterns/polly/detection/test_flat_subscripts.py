"""A delinearised subscript addresses the same element as the flat one."""

import ast
import mmap
import random
from itertools import product

import numpy as np
import pytest

from vdialects.patterns.internal_errors import InternalError
from vdialects.patterns.isl.linear import variable
from vdialects.patterns.polly.detection import delinearization
from vdialects.tools.jit import compile_module

OPS = {ast.Add: "addi", ast.Sub: "subi", ast.Mult: "muli"}
SIZES = [(3, 11, 5), (4, 9, 20), (1, 1, 1), (6, 2, 13)]


def emit_expression(node, lines, type):
    """Append the ops of a Python expression to `lines`, and return the name of its value."""
    if isinstance(node, ast.Name):
        text = f"arith.index_cast %{node.id} : index to {type}"
    elif isinstance(node, ast.Constant):
        text = f"arith.constant {node.value} : {type}"
    else:
        lhs, rhs = emit_expression(node.left, lines, type), emit_expression(node.right, lines, type)
        text = f"arith.{OPS[node.op.__class__]} {lhs}, {rhs} : {type}"
    lines.append(f"%v{len(lines)} = {text}")
    return f"%v{len(lines) - 1}"


def compile_gather(formula, type="i64"):
    lines = []
    subscript = emit_expression(ast.parse(formula, mode="eval").body, lines, type)
    return compile_module(f"""
    func.func @f(%h: index, %w: index, %p: index, %I: memref<?xi32>, %O: memref<2x?x?xi32>) {{
      affine.for %b = 0 to 2 {{ affine.for %y = 0 to %h {{ affine.for %x = 0 to %p {{
        {"\n".join(lines)}
        %k = arith.index_cast {subscript} : {type} to index
        %element = memref.load %I[%k] : memref<?xi32>
        affine.store %element, %O[%b, %y, %x] : memref<2x?x?xi32>
      }} }} }}
      return
    }}""")


def assert_gather_matches_formula(formula, type="i64"):
    program = compile_gather(formula, type)
    for h, w, p in SIZES:
        points = product(range(2), range(h), range(p))
        sizes = {"h": h, "w": w, "p": p}
        expected = [eval(formula, sizes, {"b": b, "y": y, "x": x}) for b, y, x in points]
        actual = np.zeros((2, h, p), "i4")
        program.f(h, w, p, np.arange(max(expected) + 1, dtype="i4"), actual)
        assert actual.ravel().tolist() == expected, (formula, h, w, p)


@pytest.mark.parametrize("type", ["i32", "i64"])
@pytest.mark.parametrize(
    "formula",
    [
        "b * (h * w) + (y + w) * p + x",
        "b * (w * w) + (y + w) * p + x",
        "b * (h * w) + (y + h) * w + x",
        "x * ((y + 3) * w - y * w) + y",
        "x * ((y + 1) * w - y * w) + y",
        "x * (y * w - y * w) + y",
        "y * (w + 2) + w + x + 2",
        "(b * h + y) * (2 * p) + x",
    ],
)
def test_delinearization_is_correct_for_products_of_variables(formula, type):
    assert_gather_matches_formula(formula, type)


def test_delinearization_is_correct_for_random_sums_of_products():
    choose = random.Random(15).choice
    factors = ["h", "w", "p", "3", "(w + 1)", "((y + 2) * p - y * p)"]
    offsets = ["0", "1", "h", "w", "p"]
    for _ in range(8):
        assert_gather_matches_formula(
            f"b * ({choose(factors)} * {choose(factors)})"
            f" + (y + {choose(offsets)}) * {choose(factors)} + x + {choose(offsets)}"
        )


def test_incorrect_shape_raises_internal_error(monkeypatch):
    monkeypatch.setenv("VD_STRICT", "1")
    monkeypatch.setattr(delinearization, "_find_row_length", lambda inner, outer: variable("h"))
    with pytest.raises(InternalError, match="do not reproduce the flat subscript"):
        compile_gather("y * w + x + h")


def test_i32_product_wraps_in_array_larger_than_4_gib():
    """In 32 bits, `y * -2^30` at `y` = 3 wraps to 2^30, and the subscript is 2^32 + `x`."""
    program = compile_module("""
    func.func @f(%stride: i32, %y: i32, %start: index, %I: memref<?xi8>, %O: memref<20xi8>) {
      %product = arith.muli %y, %stride : i32
      %row = arith.index_cast %product : i32 to index
      affine.for %x = 0 to 20 {
        %column = arith.addi %start, %x : index
        %k = arith.addi %row, %column : index
        %element = memref.load %I[%k] : memref<?xi8>
        affine.store %element, %O[%x] : memref<20xi8>
      }
      return
    }""")
    # Only the pages that are touched take memory.
    flags = mmap.MAP_PRIVATE | mmap.MAP_ANONYMOUS | mmap.MAP_NORESERVE
    elements = np.frombuffer(mmap.mmap(-1, (1 << 32) + 20, flags), "i1")
    elements[1 << 32 :] = 7
    program.f(-(1 << 30), 3, 3 << 30, elements, actual := np.zeros(20, "i1"))
    assert actual.tolist() == [7] * 20
