"""Compares each optimised benchmark kernel with its C reference."""

import gc
import os
from itertools import cycle

import numpy as np
import pytest
from harness.kernel_suite import EXACT_FLAGS, KERNELS, copy_arguments
from harness.toolchain import get_llvm_tool, run_llvm_tool
from support.commands import require_tool
from support.launches import count_launches, require_opencl_device

from vdialects.tools.jit import compile_module

POLYBENCH = [name for name, kernel in KERNELS.items() if kernel.group == "kernels"]
EVERYDAY = [name for name in KERNELS if name not in POLYBENCH]


def sample_kernels(names, step):
    """Return one in `step` of `names`, or all of them under `make random-tests`."""
    return names[:: 1 if os.environ.get("VD_ALL_KERNELS") else step]


pytestmark = pytest.mark.usefixtures("require_bounds_tests", "always_run_schedules")


@pytest.fixture(autouse=True, scope="module")
def collect_garbage_rarely():
    """Raise the collector's threshold, as the commands do. Compiling allocates many objects."""
    thresholds = gc.get_threshold()
    gc.set_threshold(200_000)
    yield
    gc.set_threshold(*thresholds)


def assert_matches_c_reference(kernel, size_classes, static, **options):
    sizes = kernel.get_sizes(size_classes[0])
    c_reference = kernel.compile_c_reference(
        sizes, static, (require_tool("gcc"), "-O1", *EXACT_FLAGS)
    )
    text = kernel.format_mlir(sizes, static)
    function = compile_module(text, **options)[kernel.function]
    # The C library's math has other low bits, so the unoptimised program gives the exact ones.
    exact_reference = c_reference
    if not kernel.is_exact:
        exact_reference = compile_module(text, optimize=False)[kernel.function]
    for size_class in size_classes:
        inputs = kernel.make_arguments(kernel.get_sizes(size_class), static)
        actual_arguments, expected_arguments = copy_arguments(inputs), copy_arguments(inputs)
        function(*actual_arguments)
        c_reference(*expected_arguments)
        exact_reference(*(exact_arguments := copy_arguments(inputs)))
        assert not all(map(np.array_equal, inputs, expected_arguments, strict=True))
        for spec, actual, expected, exact in zip(
            function.signature.arguments,
            actual_arguments,
            expected_arguments,
            exact_arguments,
            strict=True,
        ):
            if spec.kind != "array":
                continue
            error_message = f"{spec.name} at {size_class} sizes"
            assert np.isfinite(expected).all(), error_message
            bits_dtype = f"u{actual.itemsize}"
            np.testing.assert_array_equal(
                actual.view(bits_dtype), exact.view(bits_dtype), error_message
            )
            if not kernel.is_exact:
                tolerance = 64 * float(np.spacing(np.abs(expected).max()))
                np.testing.assert_allclose(
                    actual, expected, rtol=0, atol=tolerance, err_msg=error_message
                )


@pytest.mark.parametrize("name", sample_kernels(POLYBENCH, 2) + sample_kernels(EVERYDAY, 12))
def test_kernel_matches_c_reference_with_dynamic_shapes(name):
    assert_matches_c_reference(KERNELS[name], ["aligned", "ragged", "small"], static=False)


@pytest.mark.parametrize(
    ("name", "size_class"),
    list(zip(sample_kernels(POLYBENCH, 3), cycle(["ragged", "aligned"]), strict=False)),
)
def test_kernel_matches_c_reference_with_static_shapes(name, size_class):
    """On one thread, because the dynamic shapes cover the parallel loops."""
    assert_matches_c_reference(KERNELS[name], [size_class], static=True, threads=1)


@pytest.mark.parametrize("name", sample_kernels(POLYBENCH, 10))
def test_kernel_matches_c_reference_on_opencl(name):
    require_opencl_device()
    with count_launches() as launches:
        sizes = ["aligned", "ragged", "small"]
        assert_matches_c_reference(KERNELS[name], sizes, static=False, device="opencl")
    assert launches


def test_mlir_opt_accepts_every_kernel():
    sources = [
        k.format_mlir(k.get_sizes("large"), static) for k in KERNELS.values() for static in (0, 1)
    ]
    require_tool(get_llvm_tool("mlir-opt"))
    output = run_llvm_tool("mlir-opt", "// -----\n".join(sources), "--split-input-file")
    assert output.count("func.func") == len(sources)


def test_small_sizes_fit_in_l1_cache():
    assert [
        k.name for k in KERNELS.values() if k.compute_footprint(k.get_sizes("small")) > 32 * 1024
    ] == []
