"""Calls in loops are inlined or copied lane by lane, with the source's results and failures."""

import numpy as np
import pytest
from xdsl.context import Context

from vdialects.errors import RunError
from vdialects.patterns.normalize.passes import NormalizePass
from vdialects.tools.frontend import load_module
from vdialects.tools.jit import compile_module


def create_loop(body, type="i32", name="f"):
    """Return a function that stores the `%y` that `body` computes from each element `%x`."""
    return f"""
      func.func @{name}(%A: memref<1003x{type}>) {{
        affine.for %i = 0 to 1003 {{
          %x = affine.load %A[%i] : memref<1003x{type}>
          {body}
          affine.store %y, %A[%i] : memref<1003x{type}>
        }}
        return
      }}"""


def normalize_text(text):
    NormalizePass().apply(Context(), module := load_module(text))
    return module


def test_llvm_function_with_switch_is_vectorized():
    source = """
      llvm.func @helper(%x: f32) -> f32 {
        %n = llvm.fptosi %x : f32 to i32
        llvm.switch %n : i32, ^end(%x : f32) [0: ^divide, 3: ^square, -2: ^square]
      ^divide:
        %q = llvm.fdiv %x, %x : f32
        llvm.br ^end(%q : f32)
      ^square:
        %s = llvm.intr.fmuladd(%x, %x, %x) : (f32, f32, f32) -> f32
        llvm.return %s : f32
      ^end(%r: f32):
        llvm.return %r : f32
      }""" + create_loop(
        "%t = llvm.call @helper(%x) : (f32) -> f32\n %y = math.tanh %t : f32", "f32"
    )
    actual, expected = (np.linspace(-4, 5, 1003, dtype="f4") for _ in range(2))
    (program := compile_module(source)).f(actual)
    compile_module(source, optimize=False).f(expected)
    assert "vectorised" in program.remarks[0]
    assert actual.tobytes() == expected.tobytes()


def test_cf_switch_passes_operands_of_its_case():
    source = """
      func.func @helper(%x: i32) -> i32 {
        %a = arith.muli %x, %x : i32
        %b = arith.addi %x, %x : i32
        cf.switch %x : i32, [default: ^end(%x : i32), 3: ^end(%a : i32), 4: ^end(%b : i32)]
      ^end(%r: i32):
        return %r : i32
      }""" + create_loop("%y = func.call @helper(%x) : (i32) -> i32")
    assert "func.call" not in str(normalize_text(source))
    compile_module(source).f(data := np.arange(1003, dtype="i4"))
    assert data[:7].tolist() == [0, 1, 2, 9, 8, 5, 6]


def test_pure_calls_run_only_for_active_lanes_and_still_fail():
    def create_body(predicate):
        return f"""
          %zero = arith.constant 0.0 : f32
          %c = arith.cmpf {predicate}, %x, %zero : f32
          %t = scf.if %c -> f32 {{
            %q = func.call @invert(%x) : (f32) -> f32
            scf.yield %q : f32
          }} else {{
            scf.yield %x : f32
          }}
          %e = func.call @logbf(%t) : (f32) -> f32
          %u = math.tanh %e : f32
          %y = math.sin %u : f32"""

    source = f"""
      func.func private @logbf(f32) -> f32 attributes {{llvm.readnone}}
      func.func @invert(%x: f32) -> f32 attributes {{no_inline}} {{
        %n = arith.fptosi %x : f32 to i32
        %c = arith.constant 1000 : i32
        %q = arith.divsi %c, %n : i32
        %y = arith.sitofp %q : i32 to f32
        return %y : f32
      }}{create_loop(create_body("one"), "f32")}{create_loop(create_body("oge"), "f32", "g")}"""
    data = np.arange(1003, dtype="f4") % 5
    (program := compile_module(source, threads=1)).f(actual := data.copy())
    compile_module(source, optimize=False).f(expected := data.copy())
    assert all("vectorised" in remark for remark in program.remarks)
    assert actual.tobytes() == expected.tobytes()
    with pytest.raises(RunError, match="division by zero"):
        program.g(data)


def test_code_growth_is_bounded_for_exponential_call_tree():
    helpers = [
        f"""func.func @h{k}(%x: i32) -> i32 {{
          %a = call @h{k + 1}(%x) : (i32) -> i32
          %b = call @h{k + 1}(%a) : (i32) -> i32
          %y = arith.muli %a, %b : i32
          return %y : i32
        }}"""
        for k in range(40)
    ]
    helpers.append("func.func @h40(%x: i32) -> i32 { return %x : i32 }")
    loops = [create_loop(f"%y = func.call @h{k}(%x) : (i32) -> i32", name=f"f{k}") for k in (0, 30)]
    assert sum(1 for _ in normalize_text("".join(helpers + loops)).walk()) < 1500


def test_callee_writes_its_own_copy_of_byval_argument():
    source = """
      func.func @clear(%p: !llvm.ptr {llvm.byval = i32}) {
        %zero = arith.constant 0 : i32
        llvm.store %zero, %p : i32, !llvm.ptr
        return
      }""" + create_loop("""
          %one = arith.constant 1 : i64
          %p = llvm.alloca %one x i32 : (i64) -> !llvm.ptr
          llvm.store %x, %p : i32, !llvm.ptr
          func.call @clear(%p) : (!llvm.ptr) -> ()
          %y = llvm.load %p : !llvm.ptr -> i32""")
    compile_module(source).f(data := np.arange(1003, dtype="i4"))
    assert data.tolist() == list(range(1003))


def test_llvm_callee_keeps_its_rounding_to_bf16():
    source = """
      llvm.func @round_integer(%x: i32) -> i32 {
        %narrow = llvm.uitofp %x : i32 to bf16
        %wide = llvm.fpext %narrow : bf16 to f32
        %y = llvm.fptoui %wide : f32 to i32
        llvm.return %y : i32
      }""" + create_loop("%y = llvm.call @round_integer(%x) : (i32) -> i32")
    # Around a tie of bf16, onto which a first rounding to f32 moves the closest numbers.
    actual, expected = (np.arange(1003, dtype="i4") + (257 << 22) - 500 for _ in range(2))
    compile_module(source).f(actual)
    compile_module(source, optimize=False).f(expected)
    assert actual.tolist() == expected.tolist()
