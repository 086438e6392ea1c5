"""Each refused op is named in the error, and the advice in that error makes it run."""

import ctypes
import re
import subprocess

import pytest
from random_tests.reference import REFERENCE_TOOLS, build_reference_library
from support.commands import require_tool
from support.inputs import run_mlir_opt

from vdialects.errors import VdError
from vdialects.tools.jit import compile_module

BODIES = {
    "arith.scaling_extf": """
      %small = arith.truncf %x : f32 to f4E2M1FN
      %scale = arith.constant 2.0 : f8E8M0FNU
      %r = arith.scaling_extf %small, %scale : f4E2M1FN, f8E8M0FNU to f32""",
    "arith.scaling_truncf": """
      %scale = arith.constant 0.5 : f8E8M0FNU
      %small = arith.scaling_truncf %x, %scale : f32, f8E8M0FNU to f4E2M1FN
      %r = arith.extf %small : f4E2M1FN to f32""",
    "bufferization.dealloc": """
      %A = memref.alloc() : memref<f32>
      %true = arith.constant true
      bufferization.dealloc (%A : memref<f32>) if (%true)
      %r = arith.addf %x, %x : f32""",
    "complex.add": """
      %z = complex.create %x, %x : complex<f32>
      %sum = complex.add %z, %z : complex<f32>
      %r = complex.im %sum : complex<f32>""",
    "index.constant": """
      %i = index.constant 6
      %n = arith.index_cast %i : index to i32
      %r = arith.sitofp %n : i32 to f32""",
    "linalg.fill_rng_2d": """
      %A = memref.alloca() : memref<1x1xf32>
      %c0 = arith.constant 0 : index
      %seed = arith.constant 1 : i32
      %six = arith.constant 6.0 : f64
      linalg.fill_rng_2d ins(%six, %six, %seed : f64, f64, i32) outs(%A : memref<1x1xf32>)
      %r = memref.load %A[%c0, %c0] : memref<1x1xf32>""",
    "ub.unreachable": """
      %is_nan = arith.cmpf uno, %x, %x : f32
      cf.cond_br %is_nan, ^never, ^end
    ^never:
      ub.unreachable
    ^end:
      %r = arith.addf %x, %x : f32""",
    "ml_program.global_store": """
      %sum = arith.addf %x, %x : f32
      %T = tensor.from_elements %sum : tensor<f32>
      ml_program.global_store @state = %T : tensor<f32>
      %U = ml_program.global_load @state : tensor<f32>
      %r = tensor.extract %U[] : tensor<f32>""",
}
STATE = "ml_program.global private mutable @state(dense<0.0> : tensor<f32>) : tensor<f32>\n"


def create_source(body):
    return f"{STATE}func.func @f(%x: f32) -> f32 {{{body}\n  return %r : f32\n}}"


@pytest.mark.parametrize("name", BODIES)
def test_advised_command_makes_op_run(name):
    source = create_source(BODIES[name])
    with pytest.raises(VdError, match=re.escape(f" {name}: ")) as error:
        compile_module(source)
    flags = re.search(r"run mlir-opt (.*) first", str(error.value))[1].split()
    assert compile_module(run_mlir_opt(source, *flags)).f(3.0) == 6


def test_unknown_intrinsic_can_be_called_by_name():
    body = """
      %i = arith.constant 6 : i32
      %n = {}(%i, %i) : (i32, i32) -> i32
      %r = arith.sitofp %n : i32 to f32"""
    with pytest.raises(VdError, match=r"llvm\.intr\.expect: .*with llvm\.call_intrinsic"):
        compile_module(create_source(body.format('"llvm.intr.expect"')))
    assert compile_module(create_source(body.format('llvm.call_intrinsic "llvm.expect"'))).f(0) == 6


ARRAYS = """
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %sum = arith.addf %x, %x : f32
  %v = vector.broadcast %sum : f32 to vector<2xf32>
  %A = memref.alloca() : memref<2xf32>
  %B = memref.alloca() : memref<2xf32>
  %tag = memref.alloca() : memref<1xi32>
  vector.store %v, %A[%c0] : memref<2xf32>, vector<2xf32>
  {}
  %r = memref.load %B[%c0] : memref<2xf32>"""
DMA = ".dma_start %A[%c0], %B[%c0], {} : memref<2xf32>, memref<2xf32>, memref<1xi32>"
COPY = "memref.copy %A, %B : memref<2xf32> to memref<2xf32>"
CONVOLUTION = """
  %c0 = arith.constant 0 : index
  %zeros = arith.constant dense<0.0> : tensor<1x1x3x1xf32>
  %two = arith.constant 2.0 : f32
  %filter = tensor.insert %two into %zeros[%c0, %c0, %c0, %c0] : tensor<1x1x3x1xf32>
  %image = tensor.splat %x : tensor<1x1x4x1xf32>
  %zero = arith.constant dense<0.0> : tensor<1x1x2x1xf32>
  %out = {}
  %r = tensor.extract %out[%c0, %c0, %c0, %c0] : tensor<1x1x2x1xf32>"""
DOUBLING = """
  %v = vector.broadcast %x : f32 to vector<{0}xf32>
  %sum = arith.addf %v, %v : vector<{0}xf32>
  %r = vector.extract %sum[0] : f32 from vector<{0}xf32>"""
PRODUCT = """
  %two = arith.constant 2.0 : {0}
  %three = arith.constant 3.0 : {0}
  %six = arith.mulf %two, %three : {0}
  %n = arith.fptosi %six : {0} to i32
  %r = arith.sitofp %n : i32 to f32"""
INDICES = """
  %A = memref.alloca() : memref<i32>
  %six = arith.constant 6 : i32
  memref.store %six, %A[] : memref<i32>
  {}
  %n = arith.index_cast %k : index to i32
  %r = arith.sitofp %n : i32 to f32"""
ROWS = """
  %c0 = arith.constant 0 : index
  %A = memref.alloca() : memref<1xvector<2xf32>>
  %six = arith.constant dense<6.0> : vector<2xf32>
  memref.store %six, %A[%c0] : memref<1xvector<2xf32>>
  %v = {} : memref<1xvector<2xf32>>, vector<2xf32>
  %r = vector.extract %v[1] : f32 from vector<2xf32>"""
ENCODED = """
  %sum = arith.addf %x, %x : f32
  %c0 = arith.constant 0 : index
  %T = tensor.from_elements %sum : tensor<1xf32{0}>
  %r = tensor.extract %T[%c0] : tensor<1xf32{0}>"""
ROUNDED = """
  %sum = arith.addf %x, %x : f32
  %small = arith.truncf %sum {} : f32 to f8E5M2
  %r = arith.extf %small : f8E5M2 to f32"""
REWRITES = {
    r"memref\.dma_start: .*use memref\.copy": (
        ARRAYS,
        "memref" + DMA.format("%c2, %tag[%c0]"),
        COPY,
    ),
    r"affine\.dma_start: .*use memref\.copy": (
        ARRAYS,
        "affine" + DMA.format("%tag[%c0], %c2"),
        COPY,
    ),
    r"winograd_filter_transform: .*use the linalg convolution": (
        CONVOLUTION,
        "linalg.winograd_filter_transform fmr(F_2_3) ins(%filter : tensor<1x1x3x1xf32>)",
        """linalg.conv_2d_nhwc_fhwc ins(%image, %filter : tensor<1x1x4x1xf32>, tensor<1x1x3x1xf32>)
             outs(%zero : tensor<1x1x2x1xf32>) -> tensor<1x1x2x1xf32>""",
    ),
    r"vector\.broadcast: .*with fixed sizes": (DOUBLING, "[4]", "4"),
    r"arith\.constant: tf32: .*use f32": (PRODUCT, "tf32", "f32"),
    r"arith\.constant: f80: .*use f64": (PRODUCT, "f80", "f64"),
    r"arith\.constant: f128: .*use f64": (PRODUCT, "f128", "f64"),
    r"arith\.index_cast: .*cast each element": (
        INDICES,
        """%B = arith.index_cast %A : memref<i32> to memref<index>
           %k = memref.load %B[] : memref<index>""",
        "%e = memref.load %A[] : memref<i32> %k = arith.index_cast %e : i32 to index",
    ),
    r"vector\.transfer_read: .*use vector\.load": (
        ROWS,
        "vector.transfer_read %A[%c0], %six",
        "vector.load %A[%c0]",
    ),
    r"tensor\.from_elements: .*remove the encoding": (ENCODED, ', "tiled"', ""),
    r"arith\.truncf: .*remove the mode": (ROUNDED, "upward", ""),
}
"""By the expected error: a body, its refused part, and the part that the advice leads to."""


@pytest.mark.parametrize("message", REWRITES)
def test_advised_rewrite_runs(message):
    template, refused, advised = REWRITES[message]
    with pytest.raises(VdError, match=message):
        compile_module(create_source(template.format(refused)), optimize=False)
    assert compile_module(create_source(template.format(advised)), optimize=False).f(3.0) == 6


@pytest.mark.parametrize(("function", "terminator"), [("func", "return"), ("subgraph", "output")])
def test_ml_program_function_runs_as_func(function, terminator):
    template = "{} @f(%x: f32) -> f32 {{ {} %x : f32 }}"
    with pytest.raises(VdError, match=rf"ml_program\.{function}: .*func\.func and func\.return"):
        compile_module(template.format(f"ml_program.{function}", f"ml_program.{terminator}"))
    assert compile_module(template.format("func.func", "func.return")).f(6.0) == 6


def test_graph_access_is_referred_to_ordered_one():
    """`test_advised_command_makes_op_run` runs the ordered form."""
    body = """
      %T, %t = ml_program.global_load_graph @state ordering(() -> !ml_program.token) : tensor<f32>
      %r = tensor.extract %T[] : tensor<f32>"""
    with pytest.raises(VdError, match=r"global_load_graph: .*use ml_program\.global_load and"):
        compile_module(create_source(body))


CLANG_SOURCES = {
    "llvm.invoke": """
      llvm.func @__gcc_personality_v0(...) -> i32
      llvm.func @fabsf(f32) -> f32
      llvm.func @advice_invoke(%x: f32) -> f32 attributes {personality = @__gcc_personality_v0} {
        %y = llvm.invoke @fabsf(%x) to ^done unwind ^failed : (f32) -> f32
      ^done:
        llvm.return %y : f32
      ^failed:
        %exception = llvm.landingpad cleanup : !llvm.struct<(ptr, i32)>
        llvm.resume %exception : !llvm.struct<(ptr, i32)>
      }""",
    "llvm.mlir.alias": """
      llvm.func @advice_target(%x: f32) -> f32 { llvm.return %x : f32 }
      llvm.mlir.alias external @advice_alias : !llvm.func<f32 (f32)> {
        %address = llvm.mlir.addressof @advice_target : !llvm.ptr
        llvm.return %address : !llvm.ptr
      }""",
    "arith.extf": """
      func.func @advice_wide(%x: f32) -> f32 {
        %wide = arith.extf %x : f32 to f128
        %y = arith.truncf %wide : f128 to f32
        return %y : f32
      }""",
}


def test_function_compiled_with_clang_can_be_called(tmp_path):
    for tool in REFERENCE_TOOLS:
        require_tool(tool)
    for name, source in CLANG_SOURCES.items():
        with pytest.raises(VdError, match=rf"{name}: .*mlir-translate and Clang"):
            compile_module(source)
    library = build_reference_library("".join(CLANG_SOURCES.values()), tmp_path)
    ctypes.CDLL(library, ctypes.RTLD_GLOBAL)
    names = ("invoke", "alias", "wide")
    declarations = "".join(f"func.func private @advice_{name}(f32) -> f32\n" for name in names)
    body = """
      %a = call @advice_invoke(%x) : (f32) -> f32
      %b = call @advice_alias(%a) : (f32) -> f32
      %r = call @advice_wide(%b) : (f32) -> f32"""
    assert compile_module(declarations + create_source(body)).f(-6.0) == 6


def test_normalized_layout_runs():
    body = """
      %A = memref.alloca() : memref<4xf32, affine_map<(i) -> (i floordiv 2, i mod 2)>>
      %sum = arith.addf %x, %x : f32
      affine.store %sum, %A[3] : memref<4xf32, affine_map<(i) -> (i floordiv 2, i mod 2)>>
      %r = affine.load %A[3] : memref<4xf32, affine_map<(i) -> (i floordiv 2, i mod 2)>>"""
    with pytest.raises(VdError, match=r"memref\.alloca: .*run mlir-opt --normalize-memrefs"):
        compile_module(source := create_source(body))
    assert compile_module(run_mlir_opt(source, "--normalize-memrefs")).f(3.0) == 6


def test_bytecode_runs_after_conversion_to_text(tmp_path):
    path = tmp_path / "k.mlirbc"
    run_mlir_opt(create_source("%r = arith.addf %x, %x : f32"), "--emit-bytecode", "-o", str(path))
    with pytest.raises(VdError, match="bytecode; run mlir-opt on it"):
        compile_module(path)
    assert compile_module(subprocess.check_output(["mlir-opt-22", path], text=True)).f(3.0) == 6
