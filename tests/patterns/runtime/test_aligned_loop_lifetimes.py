"""An array stays tracked when a loop is aligned to its address."""

import numpy as np
import pytest

from vdialects.errors import RunError
from vdialects.tools.jit import compile_module

SOURCE = """func.func @f(%n: index, %frees: i1) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %x = arith.constant 1.0 : f32
  %A = memref.alloc(%n) : memref<?xf32>
  scf.if %frees { memref.dealloc %A : memref<?xf32> }
  scf.for %i = %c0 to %n step %c1 { memref.store %x, %A[%i] : memref<?xf32> }
  %y = memref.load %A[%c1] : memref<?xf32>
  return %y : f32
}"""


def test_aligned_store_to_freed_array_is_run_error():
    program = compile_module(SOURCE)
    assert program.f(1000, False) == np.float32(1)
    with pytest.raises(RunError, match="already been freed"):
        program.f(1 << 24, True)
