"""Integer expressions give the same bits when they are computed in narrower lanes."""

import os
import random

import numpy as np
import pytest
from random_tests.guard_pages import allocate_with_guard_pages
from support.loops import SIZES, assert_matches_unoptimized, make_function, make_random_array
from xdsl.context import Context

from vdialects.patterns.polly.detect import DetectPass
from vdialects.tools.frontend import load_module
from vdialects.tools.jit import compile_module

BINARY_OPS = "addi addi subi subi muli andi ori xori minsi maxsi".split()
PREDICATES = "slt sle sgt eq ne ult ugt".split()
CONSTANTS = [-32768, -129, -128, -3, -1, 1, 2, 3, 77, 127, 128, 255, 256, 32767, 65535]
EDGE_VALUES = [0, 1, 2, 126, 127, 128, 129, 254, 255, 32766, 32767, 32768, 32769, 65535]


def draw_expression(choose, lines, depth):
    def define_value(text):
        lines.append(f"{(name := f'%v{len(lines)}')} = {text}")
        return name

    def draw_constant(values):
        return define_value(f"arith.constant {choose(values)} : i32")

    if not depth:
        return choose([lambda: "%x", lambda: "%y", lambda: draw_constant(CONSTANTS)])()
    lhs, rhs = (draw_expression(choose, lines, choose([0, depth - 1, depth - 1])) for _ in "ab")
    match choose(["binary"] * 4 + ["shift", "abs", "divide", "select"]):
        case "shift":
            shift = choose(["shli", "shrsi", "shrui"])
            return define_value(
                f"arith.{shift} {lhs}, {draw_constant([1, 2, 7, 8, 9, 15, 16])} : i32"
            )
        case "abs":
            return define_value(f"math.absi {lhs} : i32")
        case "divide":
            return define_value(f"arith.divsi {lhs}, {draw_constant([3, 9, 256])} : i32")
        case "select":
            test = define_value(f"arith.cmpi {choose(PREDICATES)}, {lhs}, {rhs} : i32")
            return define_value(f"arith.select {test}, {choose([lhs, '%x'])}, {rhs} : i32")
        case _:
            return define_value(f"arith.{choose(BINARY_OPS)} {lhs}, {rhs} : i32")


def make_expression_function(seed):
    choose, lines = random.Random(seed).choice, []
    input_width, output_width = choose([8, 8, 16]), choose([8, 8, 16])
    result = draw_expression(choose, lines, 3)
    operands, results = f"memref<?xi{input_width}>", f"memref<?xi{output_width}>"
    return f"""func.func @f{seed}(%n: index, %X: {operands}, %Y: {operands}, %Z: {results}) {{
      affine.for %i = 0 to %n {{
        %a = affine.load %X[%i] : {operands}
        %b = affine.load %Y[%i] : {operands}
        %x = arith.ext{choose("su")}i %a : i{input_width} to i32
        %y = arith.ext{choose("su")}i %b : i{input_width} to i32
        {" ".join(lines)}
        %z = arith.trunci {result} : i32 to i{output_width}
        affine.store %z, %Z[%i] : {results}
      }}
      return
    }}"""


def run_detection(source):
    DetectPass().apply(Context(), module := load_module(source))
    return module


def format_statements(module):
    return "".join(str(op) for op in module.walk() if op.name == "polly.stmt")


def test_narrowing_preserves_bits_of_random_expressions():
    """Detection narrows. Its scops then keep their source order, so they compile quickly."""
    seeds = range(150 if os.environ.get("VD_ALL_KERNELS") else 60)
    source = "".join(map(make_expression_function, seeds))
    module = run_detection(source)
    assert sum("i32" not in format_statements(op) for op in module.ops) > len(seeds) // 3
    unoptimized, narrowed = compile_module(source, optimize=False), compile_module(module)
    random_values = np.random.default_rng(0).integers(0, 1 << 16, (2, 500))
    pairs = np.concatenate(
        [np.reshape(np.meshgrid(EDGE_VALUES, EDGE_VALUES), (2, -1)), random_values], axis=1
    )
    for seed in seeds:
        text, outputs = make_expression_function(seed), []
        input_dtype, output_dtype = (f"u{1 + (f'%{name}: memref<?xi16>' in text)}" for name in "XZ")
        for program in (unoptimized, narrowed):
            outputs.append(np.zeros(pairs.shape[1], output_dtype))
            program[f"f{seed}"](pairs.shape[1], *pairs.astype(input_dtype), outputs[-1])
        np.testing.assert_array_equal(*outputs, err_msg=text)


def make_reduction(combine, start):
    return f"""func.func @f(%n: index, %A: memref<?x?xi8>, %B: memref<?xi32>) {{
      %start = arith.constant {start} : i32
      affine.for %i = 0 to %n {{
        %total = affine.for %j = 0 to %n iter_args(%so_far = %start) -> i32 {{
          %a = affine.load %A[%j, %i] : memref<?x?xi8>
          %wide = arith.extui %a : i8 to i32
          %next = arith.{combine} %so_far, %wide : i32
          affine.yield %next : i32
        }}
        affine.store %total, %B[%i] : memref<?xi32>
      }}
      return
    }}"""


@pytest.mark.parametrize(
    ("combine", "start", "type", "reduce"),
    [
        ("minsi", 255, "i8", np.min),
        ("minsi", 256, "i16", np.min),
        ("maxsi", -1, "i16", np.max),
        ("addi", 0, "i32", np.sum),
    ],
)
def test_carried_integer_is_narrowed_to_its_value_range(combine, start, type, reduce):
    source = make_reduction(combine, start)
    assert f'polly.array "[]" : memref<{type}>' in str(run_detection(source))
    A, B = np.random.default_rng(0).integers(100, 256, (70, 70), "u1"), np.zeros(70, "i4")
    compile_module(source).f(70, A, B)
    np.testing.assert_array_equal(B, reduce(A.astype("i4"), axis=0, initial=start))


@pytest.mark.parametrize(("wide", "narrow"), [(16, 8), (32, 8), (32, 16), (64, 32)])
def test_masked_store_of_truncated_lane_preserves_next_element(wide, narrow):
    """With AVX-512, LLVM 22 would store the lane's untruncated bits."""
    source = f"""func.func @f(%A: memref<16xi{wide}>, %B: memref<?xi{narrow}>) {{
      %c0 = arith.constant 0 : index
      %mask = vector.constant_mask [1] : vector<16xi1>
      %a = vector.load %A[%c0] : memref<16xi{wide}>, vector<16xi{wide}>
      %b = arith.trunci %a : vector<16xi{wide}> to vector<16xi{narrow}>
      vector.maskedstore %B[%c0], %mask, %b
        : memref<?xi{narrow}>, vector<16xi1>, vector<16xi{narrow}>
      return
    }}"""
    B = allocate_with_guard_pages(4, f"i{narrow // 8}", at_end=True)
    B[:] = 7
    compile_module(source).f(np.full(16, -2, f"i{wide // 8}"), B)
    assert B.tolist() == [-2, 7, 7, 7]


def test_minimum_is_not_narrowed_when_terms_exceed_narrow_type():
    source = make_function(
        "%n: index, %A: memref<?xi16>, %B: memref<?xi16>",
        """%start = arith.constant 32767 : i32
        %one = arith.constant 1 : i32
        affine.for %i = 1 to %n {
          %least = affine.for %j = 0 to affine_map<(i) -> (i)>(%i) iter_args(%m = %start) -> i32 {
            %a = affine.load %A[%j] : memref<?xi16>
            %wide = arith.extsi %a : i16 to i32
            %term = arith.addi %wide, %one : i32
            %next = arith.minsi %m, %term : i32
            affine.yield %next : i32
          }
          %short = arith.trunci %least : i32 to i16
          affine.store %short, %B[%i] : memref<?xi16>
        }""",
    )
    assert 'polly.array "[]" : memref<i32>' in str(run_detection(source))
    calls = [
        (n, np.maximum(make_random_array("i2", n), 32700), make_random_array("i2", n))
        for n in SIZES
    ]
    assert_matches_unoptimized(source, calls)


def test_guarded_arithmetic_and_comparisons_are_narrowed():
    source = make_function(
        "%n: index, %A: memref<?xi8>, %B: memref<?xi8>",
        """%low = arith.constant 40 : i32
        %high = arith.constant 200 : i32
        %zero = arith.constant 0 : i8
        affine.for %i = 0 to %n {
          %a = affine.load %A[%i] : memref<?xi8>
          %guard = arith.cmpi sgt, %a, %zero : i8
          scf.if %guard {
            %b = affine.load %B[%i] : memref<?xi8>
            %x = arith.extui %b : i8 to i32
            %above = arith.cmpi sgt, %x, %low : i32
            %below = arith.cmpi slt, %x, %high : i32
            %both = arith.andi %above, %below : i1
            %step = arith.extui %both : i1 to i32
            %sum = arith.addi %x, %step : i32
            %byte = arith.trunci %sum : i32 to i8
            affine.store %byte, %B[%i] : memref<?xi8>
          }
        }""",
    )
    scop = str(run_detection(source)).split("polly.scop")[1].split("} schedule")[0]
    assert "i32" not in scop
    assert_matches_unoptimized(
        source, [(n, make_random_array("i1", n), make_random_array("i1", n + 1)) for n in SIZES]
    )


def test_value_with_many_paths_is_narrowed_once():
    """Each of the 2000 steps uses its operand twice."""
    steps = "\n".join(f"%v{k + 1} = arith.muli %v{k}, %v{k} : i32" for k in range(2000))
    source = make_function(
        "%n: index, %A: memref<?xi16>",
        f"""affine.for %i = 0 to %n {{
          %a = affine.load %A[%i] : memref<?xi16>
          %v0 = arith.extui %a : i16 to i32
          {steps}
          %short = arith.trunci %v2000 : i32 to i16
          affine.store %short, %A[%i] : memref<?xi16>
        }}""",
    )
    text = format_statements(run_detection(source))
    assert (text.count("arith.muli"), text.count("i32")) == (2000, 0)
