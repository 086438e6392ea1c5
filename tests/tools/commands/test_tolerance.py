"""`--check` gives an output a tolerance only if an inexact op feeds that output."""

import numpy as np
import pytest
from support.commands import run_command

from vdialects.errors import VdError
from vdialects.tools.commands.output_comparison import Tolerance, check_outputs
from vdialects.tools.commands.tolerance import find_tolerances
from vdialects.tools.frontend import load_module

PROGRAM = """
memref.global "private" @state : memref<f64> = dense<0.0>
func.func private @_Z3expd(f64) -> f64
func.func private @identity(%v: f64) -> f64 { return %v : f64 }
func.func private @store(%v: f64, %M: memref<4xf64>) {
  affine.store %v, %M[0] : memref<4xf64>
  return
}
func.func private @save(%v: f64) {
  %M = memref.get_global @state : memref<f64>
  memref.store %v, %M[] : memref<f64>
  return
}
func.func private @recurse(%v: f64, %c: i1) -> f64 {
  %r = scf.if %c -> f64 {
    %inner = func.call @recurse(%v, %c) : (f64, i1) -> f64
    %e = math.exp %inner fastmath<afn> : f64
    scf.yield %e : f64
  } else {
    scf.yield %v : f64
  }
  return %r : f64
}
func.func @unused(%v: f16) -> f16 {
  %r = math.sin %v fastmath<afn> : f16
  return %r : f16
}
func.func @f(%A: memref<4xf64>, %B: memref<4xf64>, %x: f64, %c: i1) {
  %zero = arith.constant 0 : index
  %inexact = math.exp %x fastmath<afn> : f64
  BODY
  return
}"""
LOAD_A = "%a = affine.load %A[1] : memref<4xf64>"
COPY = "memref.copy %A, %B : memref<4xf64> to memref<4xf64>"
IDENTITY_MAP = "affine_map<(i) -> (i)>"


def format_store(value, array):
    return f"affine.store %{value}, %{array}[0] : memref<4xf64>\n"


def format_store_call(value, array):
    return f"func.call @store(%{value}, %{array}) : (f64, memref<4xf64>) -> ()\n"


# Each case is a function body, and the arrays that depend on the inexact op.
CASES = {
    "unused": (format_store("x", "A") + format_store("x", "B"), ""),
    "direct": (format_store("inexact", "A") + format_store("x", "B"), "A"),
    "memory": (format_store("inexact", "A") + LOAD_A + "\n" + format_store("a", "B"), "AB"),
    "read before the write": (
        LOAD_A + "\n" + format_store("a", "B") + format_store("inexact", "A"),
        "A",
    ),
    "previous iteration": (
        (
            "affine.for %i = 0 to 4 "
            f"{{ {LOAD_A} {format_store('a', 'B')} {format_store('inexact', 'A')} }}"
        ),
        "AB",
    ),
    "copy from": (format_store("inexact", "A") + COPY, "AB"),
    "copy to": (format_store("inexact", "B") + COPY, "B"),
    "view": (
        """%V = memref.cast %B : memref<4xf64> to memref<?xf64>
        affine.store %inexact, %V[0] : memref<?xf64>""",
        "B",
    ),
    "size only": (
        format_store("inexact", "A")
        + f"""%n = memref.dim %A, %zero : memref<4xf64>
        affine.for %i = 0 to %n {{ {format_store("x", "B")} }}""",
        "A",
    ),
    "one callee, two calls": (format_store_call("inexact", "A") + format_store_call("x", "B"), "A"),
    "returned": (
        """%p = func.call @identity(%x) : (f64) -> f64
        %q = func.call @identity(%inexact) : (f64) -> f64
        """
        + format_store("p", "A")
        + format_store("q", "B"),
        "B",
    ),
    "global": (
        """func.call @save(%inexact) : (f64) -> ()
        %M = memref.get_global @state : memref<f64>
        %p = memref.load %M[] : memref<f64>
        """
        + format_store("p", "B"),
        "B",
    ),
    "recursion": (
        "%p = func.call @recurse(%x, %c) : (f64, i1) -> f64 " + format_store("p", "A"),
        "A",
    ),
    "library call": ("%p = func.call @_Z3expd(%x) : (f64) -> f64 " + format_store("p", "A"), ""),
    "condition": (
        f"%t = arith.cmpf olt, %inexact, %x : f64 scf.if %t {{ {format_store_call('x', 'A')} }}"
        + format_store("x", "B"),
        "A",
    ),
    "carried": (
        """%p, %q = affine.for %i = 0 to 4 iter_args(%s = %x, %t = %x) -> (f64, f64) {
          %sum = arith.addf %t, %inexact : f64
          affine.yield %s, %sum : f64, f64
        }"""
        + format_store("p", "A")
        + format_store("q", "B"),
        "B",
    ),
    "while": (
        """%p, %q = scf.while (%s = %x, %t = %x) : (f64, f64) -> (f64, f64) {
          scf.condition(%c) %s, %t : f64, f64
        } do {
        ^body(%u: f64, %v: f64):
          scf.yield %inexact, %v : f64, f64
        }"""
        + format_store("p", "A")
        + format_store("q", "B"),
        "A",
    ),
    "back edge": (
        f"""cf.br ^loop(%x, %x : f64, f64)
        ^loop(%p: f64, %q: f64):
          {format_store("p", "A")} {format_store("q", "B")}
          cf.cond_br %c, ^loop(%p, %inexact : f64, f64), ^exit
        ^exit:""",
        "B",
    ),
    "parallel reduction": (
        f"""%one = arith.constant 1 : index
        %p = scf.parallel (%i) = (%zero) to (%one) step (%one) init (%x) -> f64 {{
          memref.store %x, %B[%i] : memref<4xf64>
          scf.reduce(%x : f64) {{
          ^join(%s: f64, %t: f64):
            %sum = arith.addf %s, %t fastmath<reassoc> : f64
            scf.reduce.return %sum : f64
          }}
        }} {format_store("p", "A")}""",
        "A",
    ),
    "linalg": (
        f"""linalg.generic {{
          indexing_maps = [{IDENTITY_MAP}, {IDENTITY_MAP}], iterator_types = ["parallel"]
        }} outs(%A, %B : memref<4xf64>, memref<4xf64>) {{
        ^body(%a: f64, %b: f64):
          %e = math.exp %a fastmath<afn> : f64
          linalg.yield %e, %b : f64, f64
        }}""",
        "A",
    ),
    "named linalg": ("linalg.exp ins(%A : memref<4xf64>) outs(%B : memref<4xf64>)", ""),
}


def find_body_tolerances(body, fast_math=False):
    return find_tolerances(load_module(PROGRAM.replace("BODY", body)), "f", fast_math).arguments[:2]


@pytest.mark.parametrize(("body", "expected"), CASES.values(), ids=CASES)
def test_tolerance_applies_only_to_outputs_that_depend_on_inexact_op(body, expected):
    actual = [tolerance and tolerance.relative for tolerance in find_body_tolerances(body)]
    assert actual == [2.0**-26 if name in expected else None for name in "AB"]


def test_tolerance_grows_after_rounding_to_narrower_type():
    body = "%p = arith.truncf %inexact : f64 to f32 %q = arith.extf %p : f32 to f64 "
    first, second = find_body_tolerances(
        body + format_store("q", "A") + format_store("inexact", "B")
    )
    assert (first.relative, second.relative) == (2**-11.5, 2.0**-26)


def test_copy_stays_exact_with_fast_math():
    body = "%p = arith.addf %x, %x : f64 " + format_store("p", "A") + format_store("x", "B")
    assert find_body_tolerances(body, fast_math=True) == [Tolerance(2.0**-26, "fast math"), None]


def test_tolerance_analysis_terminates_on_exponential_call_graph():
    functions = [
        f"""func.func @f{k}(%x: f32) -> f32 {{
          %p = func.call @f{k + 1}(%x) : (f32) -> f32
          %q = func.call @f{k + 1}(%p) : (f32) -> f32
          return %q : f32
        }}"""
        for k in range(400)
    ]
    leaf = (
        "func.func @f400(%x: f32) -> f32 { %e = math.exp %x fastmath<afn> : f32 return %e : f32 }"
    )
    (result,) = find_tolerances(load_module("".join(functions) + leaf), "f0", False).results
    assert result.reason == "fast-math flags"


def test_check_compares_each_output_with_its_own_tolerance():
    expected = dict.fromkeys("AB", np.ones(3))
    tolerances = {"A": Tolerance(1e-3, "fast-math flags"), "B": None}
    summary = check_outputs(expected | {"A": np.ones(3) + 1e-6}, expected, tolerances)
    assert summary.endswith("(fast-math flags) in A, and the same bits in the other outputs")
    with pytest.raises(VdError, match=r"check failed: B\[0\]"):
        check_outputs(expected | {"B": np.ones(3) + 1e-6}, expected, tolerances)


def test_check_summary_names_inexact_output():
    source = """func.func @f(%X: memref<64xf32>, %Y: memref<64xf32>, %Z: memref<64xf32>) {
      %eight = arith.constant 8.0 : f32
      affine.for %i = 0 to 64 {
        %x = affine.load %X[%i] : memref<64xf32>
        %y = math.powf %x, %eight : f32
        affine.store %y, %Y[%i] : memref<64xf32>
        affine.store %x, %Z[%i] : memref<64xf32>
      }
      return
    }"""
    process = run_command("vd-run", "-", "--check", "--fast-math", input=source)
    assert "(fast math) in Y, and the same bits" in process.stdout, process.stderr
