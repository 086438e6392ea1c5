"""Each syntax that MLIR prints parses, prints and runs like the original program."""

from contextlib import suppress

import pytest
from harness import kernel_suite as suite
from numpy.testing import assert_array_equal
from support.commands import ROOT
from support.inputs import KERNELS, PROGRAMS, format_module, run_mlir_opt, run_with_mlir
from xdsl.context import Context

from vdialects.errors import InputError
from vdialects.patterns.lowering.to_llvm import LowerToLLVMPass
from vdialects.patterns.normalize.passes import NormalizePass
from vdialects.patterns.polly.detect import DetectPass
from vdialects.polly import ScopOp
from vdialects.tools.frontend import load_module, read_module
from vdialects.tools.jit import compile_module

DEBUG = "--mlir-print-debuginfo"
GENERIC = "--mlir-print-op-generic"
SPLIT, SPLIT_MARKER = "--split-input-file", "\n// -----\n"
LIT_TESTS = sorted((ROOT / "lit_tests").rglob("*.mlir"))
CORPUS = [*PROGRAMS, *KERNELS, *sorted((ROOT / "examples").glob("*.mlir"))]


def parametrize_paths(paths):
    return pytest.mark.parametrize("path", paths, ids=lambda path: path.stem)


@parametrize_paths(PROGRAMS)
def test_program_output_matches_mlir(path, capfd):
    text = path.read_text()
    expected = run_with_mlir(text)
    assert expected
    for form, optimize in ((text, False), (run_mlir_opt(text, GENERIC, DEBUG), True)):
        compile_module(form, optimize=optimize).main()
        assert capfd.readouterr().out == expected


@parametrize_paths(CORPUS)
def test_print_then_parse_is_identity(path):
    module = read_module(path)
    for options in ({}, {"print_generic_format": True, "print_debuginfo": True}):
        assert read_module(format_module(module, **options)).is_structurally_equivalent(module)


def test_lowered_stencils_round_trip():
    path = ROOT / "examples/diffusion.mlir"
    assert "stencil.apply" in format_module(read_module(path))
    assert "stencil." not in (text := format_module(module := load_module(path)))
    assert read_module(text).is_structurally_equivalent(module)


def test_lit_test_inputs_round_trip():
    parts = (part for path in LIT_TESTS for part in path.read_text().split("// -----"))
    valid = []
    for part in parts:
        with suppress(InputError):
            valid.append(read_module(part))
    assert len(valid) >= len(LIT_TESTS) // 2
    for module in valid:
        assert read_module(format_module(module)).is_structurally_equivalent(module)


@pytest.mark.parametrize("options", [[DEBUG], [GENERIC, DEBUG]], ids=" ".join)
def test_mlir_output_round_trips_through_parser_and_printer(options):
    original = run_mlir_opt(
        SPLIT_MARKER.join(path.read_text() for path in [*PROGRAMS, *KERNELS]), SPLIT
    )
    forms = run_mlir_opt(original, SPLIT, *options).split(SPLIT_MARKER)
    assert len(forms) == len(PROGRAMS) + len(KERNELS)
    assert (
        run_mlir_opt(SPLIT_MARKER.join(format_module(load_module(form)) for form in forms), SPLIT)
        == original
    )


@parametrize_paths(PROGRAMS)
def test_mlir_accepts_pass_output(path):
    module = load_module(path)
    for module_pass in (NormalizePass(), LowerToLLVMPass()):
        module_pass.apply(Context(), module)
        module.verify()
        text = format_module(module)
        assert format_module(load_module(text)) == text
        run_mlir_opt(text)


def summarize_scops(text):
    """Return the parts of each scop in `text` that scheduling reads."""
    module = load_module(text)
    DetectPass().apply(Context(), module)
    scop_ops = [op for op in module.walk() if isinstance(op, ScopOp)]
    return [
        (op.names, op.assume, summarize_ops(op.statements), summarize_ops(op.schedule))
        for op in scop_ops
    ]


def summarize_ops(region):
    return [(op.name, op.properties, op.result_types) for op in region.walk()]


def test_kernel_scops_are_unchanged_after_lower_affine():
    text = SPLIT_MARKER.join(path.read_text() for path in KERNELS)
    forms = [
        run_mlir_opt(text, SPLIT, *options).split(SPLIT_MARKER)
        for options in ([], ["--lower-affine"])
    ]
    for path, original_text, lowered in zip(KERNELS, *forms, strict=True):
        assert summarize_scops(lowered) == summarize_scops(original_text) != [], path.stem


@pytest.mark.parametrize("name", ["atax", "nussinov"])
def test_kernel_results_are_unchanged_after_lower_affine(name):
    kernel = suite.KERNELS[name]
    text = kernel.format_mlir()
    inputs = kernel.make_arguments(kernel.get_sizes("ragged"))
    expected, actual = suite.copy_arguments(inputs), suite.copy_arguments(inputs)
    compile_module(text, optimize=False)[kernel.function](*expected)
    compile_module(run_mlir_opt(text, "--lower-affine", GENERIC, DEBUG))[kernel.function](*actual)
    for actual_array, expected_array in zip(actual, expected, strict=True):
        assert_array_equal(actual_array, expected_array)
