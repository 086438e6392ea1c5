"""The folds of library calls, checked by running the folded code."""

from math import erf, inf, nan

import numpy as np
import pytest
from accuracy.inputs import make_inputs
from accuracy.kernels import TYPES
from xdsl.context import Context
from xdsl.dialects.builtin import f32

from vdialects.amdgpu_lib.constant_evaluation import (
    FLOAT_FORMATS,
    compute_exact_value,
    evaluate_function,
)
from vdialects.amdgpu_lib.functions import FUNCTIONS_BY_OP_NAME
from vdialects.patterns.amdgpu_lib.passes import SimplifyPass
from vdialects.patterns.pipelines import OptimizePass
from vdialects.tools.frontend import load_module
from vdialects.tools.jit import compile_module

RELAXED_FLAGS = "afn,nnan,ninf"


def get_library_function(name):
    return FUNCTIONS_BY_OP_NAME[name if "." in name else f"amdgpu_lib.{name}"]


def make_call_source(symbol, name, type_name, operands, flags=""):
    """Return a function with one call. An operand that is None is an argument, else a constant."""
    function = get_library_function(name)
    types = [type_name if kind == "f" else "i32" for kind in function.operands]
    arguments = ", ".join(f"%v{k}: {t}" for k, t in enumerate(types) if operands[k] is None)
    constants = [
        f"%v{k} = arith.constant {value if t == 'i32' else f'{value:.17e}'} : {t}"
        for k, (value, t) in enumerate(zip(operands, types, strict=True))
        if value is not None
    ]
    return f"""func.func @{symbol}({arguments}) -> {type_name} {{
      {" ".join(constants)}
      %r = {function.op_name} {", ".join(f"%v{k}" for k in range(len(types)))}
          fastmath<{flags or "none"}> : {", ".join(dict.fromkeys(types))}
      return %r : {type_name}
    }}"""


def compile_simplified(texts):
    module = load_module("\n".join(texts))
    SimplifyPass(prelink=True).apply(Context(), module)
    return compile_module(module, optimize=False)


# The call, its flags, how many of its last operands are constant, and its correctly rounded value.
# LLVM miscompiles each of these, or would if it applied its rule without our conditions.
COUNTEREXAMPLES = [
    ("atanh", "f32", (0.5,), "", 1, 0.549306154),
    ("rootn", "f32", (-8, 3), "", 2, -2),
    ("cbrt", "f64", (1e300,), "", 1, 1e100),
    ("rootn", "f64", (1e300, 3), "", 2, 1e100),
    ("acosh", "f64", (1e200,), "", 1, 461.21016577936911),
    ("fma", "f64", (1 + 2**-30, 1 - 2**-30, -1), "", 3, -(2**-60)),
    ("expm1", "f32", (1e-20,), "", 1, 1e-20),
    ("expm1", "f64", (1e-10,), "", 1, 1.00000000005e-10),
    ("asinh", "f32", (-1e9,), "", 1, -21.4164124),
    ("asinh", "f32", (1e-20,), "", 1, 1e-20),
    ("sinpi", "f64", (1,), "", 1, 0.0),
    ("sinpi", "f64", (2**60,), "", 1, 0.0),
    ("cospi", "f64", (2**60,), "", 1, 1),
    ("cospi", "f64", (0.5,), "", 1, 0.0),
    ("tanpi", "f64", (0.5,), "", 1, inf),
    ("powr", "f32", (-2, 2), "", 2, nan),
    ("powr", "f32", (0, 0), "", 2, nan),
    ("rootn", "f32", (2, 0), "", 2, nan),
    ("log10", "f64", (1000,), "", 1, 3),
    ("log2", "f64", (2**29,), "", 1, 29),
    ("cbrt", "f64", (1000,), "", 1, 10),
    *(("powr", "f32", (base, 0), "", 1, nan) for base in (0, inf, -1)),
    ("powr", "f32", (-1, 1), "", 1, nan),
    ("powr", "f32", (-0.0, 1), "nnan", 1, 0.0),
    ("powr", "f32", (-2, 2), "", 1, nan),
    ("powr", "f32", (-1, -1), "", 1, nan),
    ("powr", "f32", (-0.0, -1), "nnan,nsz", 1, inf),
    *((name, "f32", (-0.0, 0.5), "ninf", 1, 0.0) for name in ("pow", "powr", "math.powf")),
    *((name, "f32", (-0.0, -0.5), "nsz", 1, inf) for name in ("pow", "powr", "math.powf")),
    ("pow", "f32", (-inf, 0.5), "nsz,nnan", 1, inf),
    ("pow", "f32", (-inf, -0.5), "nnan", 1, 0.0),
    ("rootn", "f32", (-0.0, 2), "", 1, 0.0),
    ("rootn", "f32", (-0.0, -2), "nsz", 1, inf),
    ("rootn", "f32", (-inf, -2), "", 1, nan),
    ("pown", "f32", (1e20, -2), RELAXED_FLAGS, 1, 1e-40),
    ("pown", "f32", (0, 0), RELAXED_FLAGS, 0, 1),
    ("powr", "f32", (0, 2.5), RELAXED_FLAGS, 0, 0.0),
    ("pow", "f32", (-1, 2**32), RELAXED_FLAGS, 1, 1),
    ("pow", "f32", (-1, 1e10), "", 1, 1),
    ("fma", "f32", (-1, 0, 0), "", 1, 0.0),
    ("fma", "f32", (inf, 0, 5), "nsz", 2, nan),
    ("fma", "f32", (1, 0, -0.0), "nnan", 2, 0.0),
    ("half_divide", "f32", (2**-126, 2**-130), "", 1, 16),
]


def test_folds_give_correctly_rounded_value_for_counterexamples():
    program = compile_simplified(
        make_call_source(
            f"f{k}",
            name,
            type_name,
            [None] * (len(x) - constant_count) + [*x[len(x) - constant_count :]],
            flags,
        )
        for k, (name, type_name, x, flags, constant_count, _) in enumerate(COUNTEREXAMPLES)
    )
    for k, (name, type_name, x, flags, constant_count, expected) in enumerate(COUNTEREXAMPLES):
        dtype = TYPES[type_name][1]
        result = program[f"f{k}"](*x[: len(x) - constant_count])
        assert repr(dtype(result)) == repr(dtype(expected)), (name, x, flags)


def is_poison_under_flags(flags, operands, exact):
    values = [exact, *operands]
    return ("nnan" in flags and np.isnan(values).any()) or (
        "ninf" in flags and np.isinf(values).any()
    )


def check_against_mpmath(cases, tolerance=None):
    """Assert the error bound of each case, with edge and random values as its float argument."""
    program = compile_simplified(make_call_source(f"f{k}", *case) for k, case in enumerate(cases))
    for k, (name, type_name, operands, flags) in enumerate(cases):
        function, type = get_library_function(name), TYPES[type_name][0]
        for value in make_inputs("f", type_name, 60)[0][:96].tolist():
            arguments = [value if operand is None else operand for operand in operands]
            exact = compute_exact_value(function.name, arguments)
            rounded = FLOAT_FORMATS[type].round_value(exact)
            if is_poison_under_flags(flags, arguments, rounded):
                continue
            result = program[f"f{k}"](value)
            error = (
                0
                if "nsz" in flags and result == rounded == 0
                else FLOAT_FORMATS[type].compute_ulp_error(result, exact)
            )
            assert error <= (tolerance or function.get_ulp_bound(type)), (
                name,
                type_name,
                arguments,
                flags,
            )


@pytest.mark.parametrize("type_name", ["f32", "f64"])
def test_constant_exponents_stay_within_bound(type_name):
    exponents = {
        "pow": (-8, -1, -0.5, 0, 0.5, 1, 15, 16, 100),
        "math.powf": (-2, -0.5, 0.5, 5),
        "powr": (-3, -2, -0.5, 0, 0.5, 1, 3),
        "rootn": (-2, -1, 1, 2, 3),
    }
    flag_sets = {"powr": ("", "nnan", "nnan,nsz", "nnan,ninf"), "pow": ("",)}
    check_against_mpmath(
        [
            (name, type_name, (None, exponent), flags)
            for name, values in exponents.items()
            for exponent in values
            for flags in flag_sets.get(name, ("", "ninf,nsz"))
        ]
        + [("pow", type_name, (3.0, None), ""), ("fma", type_name, (1.0, None, 0.25), "")]
    )


def test_relaxed_powers_stay_within_relaxed_bound():
    operands = [(None, 101), (None, -40), (None, 31), (2.5, None)]
    cases = [("pow", "f32", pair, RELAXED_FLAGS) for pair in operands]
    check_against_mpmath([*cases, ("powr", "f32", (None, 2.5), RELAXED_FLAGS)], tolerance=8192)


def make_loop_source(body, type_name):
    array = f"memref<?x{type_name}>"
    return f"""func.func @f(%a: {array}, %out: {array}) {{
      %zero = arith.constant 0 : index
      %n = memref.dim %a, %zero : {array}
      affine.for %i = 0 to %n {{
        %x = affine.load %a[%i] : {array}
        {body}
        affine.store %r, %out[%i] : {array}
      }}
      return
    }}"""


@pytest.mark.parametrize(
    ("exponent", "flags", "bound"),
    [(-3, "none", 4), (7, "none", 4), (-32, "none", 0.51), (-1001, RELAXED_FLAGS, 1)],
)
def test_f16_powers_are_within_bound_for_every_base(exponent, flags, bound):
    body = f"""%c = arith.constant {exponent} : i32
      %r = amdgpu_lib.pown %x, %c fastmath<{flags}> : f16, i32"""
    bases = np.arange(1, 0x7C00, dtype=np.uint16).view(np.float16)
    results = np.empty_like(bases)
    compile_simplified([make_loop_source(body, "f16")]).f(bases, results)
    with np.errstate(over="ignore"):
        exact = np.minimum(bases.astype(float) ** exponent, 2.0**16)
    ulp = 2.0 ** (np.clip(np.frexp(exact)[1], -13, 16) - 11)
    assert (abs(np.minimum(results.astype(float), 2.0**16) - exact) / ulp).max() <= bound


def test_pow_keeps_edge_cases_for_nonnegative_base_or_converted_exponent():
    program = compile_simplified(
        f"""func.func @{name}(%x: f32, %y: f32, %n: i32) -> f32 {{
          %base = math.absf %x : f32
          %exponent = arith.sitofp %n : i32 to f32
          %r = amdgpu_lib.pow {operands} : f32
          return %r : f32
        }}"""
        for name, operands in [
            ("strict", "%base, %y fastmath<nnan>"),
            ("relaxed", f"%base, %y fastmath<{RELAXED_FLAGS}>"),
            ("converted", "%x, %exponent"),
            ("no_flags", "%base, %y"),
        ]
    )
    for x, y in [(0, 0), (inf, 0), (nan, 0), (1, inf), (1, nan)]:
        assert program.no_flags(x, y, 0) == 1
    assert program.strict(inf, 0, 0) == program.relaxed(0, 0, 0) == 1
    # As an f32, each of the odd exponents above 2^24 is even.
    for n, expected in [(3, -1), (2**24 + 1, 1), (2**31 - 1, 1), (-(2**31), 1)]:
        assert program.converted(-1, 0, n) == expected


def test_constant_evaluation_rounds_ties_once():
    # In f64 the sum is already the tie between two f32 numbers, which would then round down.
    assert evaluate_function("fma", (1 + 2**-12, 1 + 2**-12, 2**-80), f32) == 1 + 2**-11 + 2**-23
    assert evaluate_function("pow", (1 + 2**-12, 2), f32) == 1 + 2**-11
    assert evaluate_function("exp2", (-150,), f32) == 0
    assert evaluate_function("exp2", (128,), f32) == inf


CALLS = """
llvm.func @_Z6sincosfPf(f32, !llvm.ptr) -> f32
func.func private @_Z3powff(f32, f32) -> f32
func.func @f(%x: f32) -> (f32, f32, f32) {
  %one = llvm.mlir.constant(1 : i32) : i32
  %slot = llvm.alloca %one x f32 : (i32) -> !llvm.ptr
  %sine = llvm.call @_Z6sincosfPf(%x, %slot) : (f32, !llvm.ptr) -> f32
  %cosine = llvm.load %slot : !llvm.ptr -> f32
  %exponent = arith.constant 20.0 : f32
  %power = func.call @_Z3powff(%x, %exponent) : (f32, f32) -> f32
  return %sine, %cosine, %power : f32, f32, f32
}"""


@pytest.mark.parametrize("optimize", [False, True])
def test_mangled_calls_run_on_cpu(optimize):
    results = compile_module(CALLS, optimize=optimize).f(2.0)
    assert results == pytest.approx((np.sin(2), np.cos(2), 2**20), rel=1e-6)


def test_fast_math_expands_pow_call_to_multiplications():
    module = load_module(CALLS)
    OptimizePass(fast_math=True).apply(Context(), module)
    text = str(module)
    assert text.count("arith.mulf") == 5 and "amdgpu_lib.pow" not in text


def test_user_defined_function_is_not_folded():
    text = CALLS.replace(
        "(f32, f32) -> f32\nfunc", "(%x: f32, %y: f32) -> f32 { return %y : f32 }\nfunc"
    )
    assert compile_module(text).f(2.0)[2] == 20


def test_fast_math_reciprocal_sqrt_is_exact_at_zero_and_infinity():
    body = (
        "%one = arith.constant 1.0 : f32  %s = math.sqrt %x : f32  %r = arith.divf %one, %s : f32"
    )
    values = np.resize(np.float32([0, inf, 4]), 99)
    results = np.empty_like(values)
    compile_module(make_loop_source(body, "f32"), fast_math=True).f(values, results)
    assert results.tolist() == [inf, 0, 0.5] * 33


def test_classification_clamp_and_integer_math_ops_give_expected_values():
    program = compile_module("""
      func.func @classes(%x: f32) -> (i1, i1, i1, i1) {
        %0 = math.isnan %x : f32
        %1 = math.isinf %x : f32
        %2 = math.isnormal %x : f32
        %3 = math.isfinite %x : f32
        return %0, %1, %2, %3 : i1, i1, i1, i1
      }
      func.func @clamp(%x: f64, %low: f64, %high: f64) -> f64 {
        %0 = math.clampf %x to [%low, %high] : f64
        return %0 : f64
      }
      func.func @integers(%x: i32, %n: i32) -> (i32, i32, i32) {
        %0 = math.ipowi %x, %n : i32
        %1 = math.ctpop %x : i32
        %2 = math.ctlz %x : i32
        return %0, %1, %2 : i32, i32, i32
      }
      func.func @long_power(%x: f64, %n: i64) -> f64 {
        %0 = math.fpowi %x, %n : f64, i64
        return %0 : f64
      }""")
    classes = [tuple(map(int, program.classes(x))) for x in (nan, -inf, -1, 1e-40)]
    assert classes == [(1, 0, 0, 0), (0, 1, 0, 0), (0, 0, 1, 1), (0, 0, 0, 1)]
    assert [program.clamp(x, 1, 2) for x in (0, 1.5, 3)] == [1, 1.5, 2]
    assert program.integers(3, 5) == (243, 2, 30)
    assert [program.integers(x, -3)[0] for x in (-1, 1, 2)] == [-1, 1, 0]
    assert program.long_power(-1, 2**60 + 1) == -1


def test_loop_of_library_calls_is_vectorized():
    body = "%r = func.call @__ocml_erf_f32(%x) : (f32) -> f32"
    program = compile_module(
        "func.func private @__ocml_erf_f32(f32) -> f32\n" + make_loop_source(body, "f32")
    )
    values = np.linspace(-3, 3, 99, dtype=np.float32)
    results = np.empty_like(values)
    program.f(values, results)
    assert results == pytest.approx([erf(value) for value in values], rel=1e-6)
    assert "vectorised " in program.remarks[0]
