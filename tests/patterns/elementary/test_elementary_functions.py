"""The traces of the elementary functions: their evaluation, their code and their exact cases."""

import platform
import re
from dataclasses import replace

import mpmath
import numpy as np
import pytest
from accuracy.inputs import make_dense_inputs, make_inputs
from accuracy.kernels import format_kernel, run_kernel
from accuracy.measurement import FUNCTIONS, get_bound
from accuracy.reference import find_max_error_in_bulk
from support.commands import run_command

from vdialects.patterns.elementary.catalog import (
    APPROXIMATION_BOUND,
    APPROXIMATIONS,
    COMMON_ARGUMENTS,
    get_trace,
)
from vdialects.patterns.elementary.catalog import FUNCTIONS as DEFINITIONS
from vdialects.patterns.elementary.evaluation import evaluate_trace
from vdialects.patterns.elementary.tracing import trace_function
from vdialects.patterns.elementary.unfused import remove_fma
from vdialects.patterns.elementary.values import F32, F64, FORMATS, I32, fma
from vdialects.patterns.engine import apply_greedily
from vdialects.patterns.lowering.math.elementary import KERNEL_RULES
from vdialects.tools.frontend import load_module
from vdialects.tools.jit import compile_module

TYPE_NAMES = ("f32", "f64")
COMPILED_NAMES = ("exp", "tanh", "asinh", "pown", "sincos", "cbrt")
"""Between them, these use every operation, and each form of rare path."""


def get_named_trace(name, type_name, is_approximate=False):
    formats = [FORMATS[type_name] if kind == "f" else I32 for kind in FUNCTIONS[name].operands]
    return get_trace(name, *formats, is_approximate=is_approximate)


def make_operands(name, type_name, count):
    function = FUNCTIONS[name]
    edges = make_inputs(function.operands, type_name, 0)
    samples = make_dense_inputs(function, type_name, count)
    return [np.concatenate(pair) for pair in zip(edges, samples, strict=True)]


def assert_code_matches_evaluation(program, cases, adapt_trace=lambda trace: trace):
    for name, type_name, lane_count in cases:
        operands = make_operands(name, type_name, 1000)
        actual = run_kernel(program, FUNCTIONS[name], type_name, lane_count, operands)
        expected = evaluate_trace(adapt_trace(get_named_trace(name, type_name)), *operands)
        assert [a.tobytes() for a in actual] == [e.tobytes() for e in expected], (name, type_name)


def format_kernels(cases, flags=""):
    return "\n".join(format_kernel(FUNCTIONS[name], *rest, flags) for name, *rest in cases)


def collect_operations(trace):
    rare_operations = (collect_operations(step.attribute) for step in trace.list_branches())
    return {(step.operation, step.format.is_float) for step in trace.steps}.union(*rare_operations)


def test_compiled_functions_cover_every_operation():
    compiled, used = (
        set().union(*(collect_operations(get_named_trace(n, t)) for n in names for t in TYPE_NAMES))
        for names in (COMPILED_NAMES, DEFINITIONS)
    )
    assert used - compiled == set()


def test_code_has_bits_of_evaluation_despite_fast_math_flags():
    cases = [(name, *shape) for name in COMPILED_NAMES for shape in (("f32", 1), ("f64", 3))]
    cases += [("exp", "f64", 1), ("exp", "f32", 96), ("sincos", "f32", 12)]
    text = format_kernels(cases, "fastmath<reassoc,contract,nsz,arcp>")
    assert_code_matches_evaluation(compile_module(text, optimize=False), cases)


def test_lowered_module_verifies_and_compiles_from_its_text():
    cases = [("sincos", "f32", 4), ("exp", "f64", 1)]
    passes = "vd-set-target,vd-lower-to-llvm"
    result = run_command("vd-opt", "-p", passes, input=format_kernels(cases))
    assert result.stderr == ""
    assert_code_matches_evaluation(compile_module(result.stdout), cases)


def test_inline_expansion_has_bits_of_evaluation():
    cases = [("pow", "f32", 1), ("log", "f64", 2), ("sincos", "f32", 1)]
    module = load_module(format_kernels(cases))
    assert apply_greedily(KERNEL_RULES, module).total() == len(cases)
    assert "call" not in str(module)
    assert_code_matches_evaluation(compile_module(str(module), optimize=False), cases)


@pytest.mark.skipif(platform.machine() != "x86_64", reason="every AArch64 CPU has an FMA")
def test_code_without_fma_has_bits_of_unfused_evaluation():
    cases = [("exp", "f64", 2), ("log", "f32", 1), ("tanh", "f64", 1)]
    program = compile_module(format_kernels(cases), optimize=False, cpu="x86-64")
    assert_code_matches_evaluation(program, cases, remove_fma)


@pytest.mark.parametrize("type_name", TYPE_NAMES)
def test_bounds_hold_without_fma(type_name):
    for name in DEFINITIONS:
        operands = make_operands(name, type_name, 4000)
        results = evaluate_trace(remove_fma(get_named_trace(name, type_name)), *operands)
        error, lane = find_max_error_in_bulk(FUNCTIONS[name], type_name, operands, results)
        assert error <= get_bound(FUNCTIONS[name], type_name), (name, lane)


@pytest.mark.parametrize("type_name", TYPE_NAMES)
def test_approximations_are_shorter_and_within_their_bound(type_name):
    for name in APPROXIMATIONS:
        accurate, trace = (get_named_trace(name, type_name, flag) for flag in (False, True))
        assert trace.count_operations().total() < accurate.count_operations().total(), name
        operands = make_operands(name, type_name, 2000)
        results = evaluate_trace(trace, *operands)
        error, lane = find_max_error_in_bulk(FUNCTIONS[name], type_name, operands, results)
        assert error <= APPROXIMATION_BOUND, (name, lane)


@pytest.mark.parametrize("format", [F32, F64], ids=TYPE_NAMES)
def test_representable_powers_and_logarithms_are_exact(format):
    def evaluate(name, *operands):
        return evaluate_trace(get_trace(name, *[format] * len(operands)), *operands)[0].tolist()

    limit = 2 ** (format.fraction_bits + 1)
    rows = [(b, e, b**e) for b in range(-300, 300) for e in range(54) if abs(b**e) <= limit]
    bases, exponents, powers = np.array(rows, float).T
    assert evaluate("pow", bases, exponents) == powers.tolist()
    assert evaluate("pow", bases * bases, np.full_like(bases, 0.5)) == abs(bases).tolist()
    binary = list(range(1 - format.bias - format.fraction_bits, format.bias + 1))
    decimal = [k for k in range(23) if 5**k <= limit]
    for base, integers in ((2, binary), (10, decimal)):
        powers = [float(base) ** k for k in integers]
        assert evaluate(f"exp{base}", integers) == powers
        assert evaluate(f"log{base}", powers) == integers


@pytest.mark.parametrize("integer_type", ["i8", "i64", "i128"])
def test_integer_power_keeps_every_bit_of_exponent(integer_type):
    cases = [(-1.5, -127), (-2.0, 5), (0.0, -1), (float("nan"), 0)]
    cases += [(-1 - 2**-52, 2**60 + 1), (1 - 2**-53, -(2**62) + 513)] * (integer_type != "i8")
    cases += [(-1.0, 2**100 + 1), (-0.5, -(2**64))] * (integer_type == "i128")
    constants = ", ".join(str(n) for _, n in cases)
    floats, integers = (f"vector<{len(cases)}x{t}>" for t in ("f64", integer_type))
    inserts = "\n".join(
        f"%c{k} = arith.constant {n} : {integer_type} "
        f"%n{k + 1} = vector.insert %c{k}, %n{k}[{k}] : {integer_type} into {integers}"
        for k, n in enumerate(constants.split(", "))
    )
    text = f"""func.func @f(%x: {floats}) -> {floats} {{
      %n0 = ub.poison : {integers}
      {inserts}
      %y = math.fpowi %x, %n{len(cases)} : {floats}, {integers}
      return %y : {floats}
    }}"""
    actual = compile_module(text, optimize=False).f(np.array([x for x, _ in cases]))
    with mpmath.workprec(200):
        expected = [float(mpmath.mpf(x) ** n) if x else np.inf for x, n in cases]
    np.testing.assert_array_max_ulp(actual, np.array(expected), 1)


@pytest.mark.parametrize("type_name", TYPE_NAMES)
def test_inactive_lanes_are_not_rare(type_name):
    """A masked load gives 0, which the copier replaces by any entry of `COMMON_ARGUMENTS`."""
    for name in DEFINITIONS.keys() - {"rootn"}:  # Its degree of 0 is rare too.
        trace = get_named_trace(name, type_name)
        masks = replace(trace, results=tuple(step.operands[0] for step in trace.list_branches()))
        assert not np.any(evaluate_trace(masks, COMMON_ARGUMENTS.get(name, 0), 0)), name


def test_loop_interleaves_registers_of_elementary_function():
    text = format_kernel(FUNCTIONS["exp"], "f64", 1)
    output = run_command("vd-opt", "-p", "vd-set-target{cpu=znver3},vd-optimize", input=text).stdout
    assert re.search(r"math\.exp .*vector<(8|16)xf64>", output)


def test_f32_fma_is_evaluated_with_one_rounding():
    """In f64, the sum would round to a tie, and the tie to even."""
    a, b, c = 1 + 2.0**-12, 1 + 2.0**-12, 2.0**-60
    trace = trace_function(fma, F32, F32, F32)
    (result,) = evaluate_trace(trace, [a, a], [b, b], [c, -c])
    assert result.tolist() == [1 + 2.0**-11 + 2.0**-23, 1 + 2.0**-11]


def test_llvm_vectorizes_scalar_loop_with_short_rare_path():
    text = "\n".join(format_kernel(FUNCTIONS[name], "f32", 1) for name in ("exp", "log"))
    passes = "vd-set-target{cpu=haswell}"
    assembly = run_command("vd-opt", "-p", passes, "-t", "vd-asm", input=text).stdout
    for name in ("exp", "log"):
        body = assembly.partition(f"\nmath_{name}_f32_1:")[2].partition(".Lfunc_end")[0]
        assert re.search(r"vfmadd\d+ps.*ymm", body), name
