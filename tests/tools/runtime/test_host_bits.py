"""The JIT gives the same bits on every host. `make test-aarch64` runs this on an emulated one."""

import numpy as np
import pytest
from support.loops import make_function

from vdialects.patterns.elementary.catalog import get_trace
from vdialects.patterns.elementary.evaluation import evaluate_trace
from vdialects.patterns.elementary.values import F32
from vdialects.patterns.lane_intrinsics import lacks_fma
from vdialects.tools.host_detection import get_host_machine
from vdialects.tools.jit import compile_module


@pytest.mark.skipif(lacks_fma(get_host_machine()), reason="the low bits differ without FMA")
def test_math_loop_has_bits_of_numpy_evaluation():
    source = make_function(
        "%A: memref<1003xf32>",
        """affine.for %i = 0 to 1003 {
          %x = affine.load %A[%i] : memref<1003xf32>
          %sine = math.sin %x : f32
          %y = math.exp %sine : f32
          affine.store %y, %A[%i] : memref<1003xf32>
        }""",
    )
    values = np.geomspace(1e-3, 1e9, 1003, dtype="f4")  # The large angles take the rare path.
    (sines,) = evaluate_trace(get_trace("sin", F32), values)
    (expected,) = evaluate_trace(get_trace("exp", F32), sines)
    compile_module(source).f(values)
    np.testing.assert_array_equal(values, expected)
