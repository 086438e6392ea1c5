"""When the optimiser exceeds a budget, the program compiles, runs correctly and has a remark."""

import time

import numpy as np
import pytest
from support.commands import ROOT
from support.hard_nests import make_dense_nest, make_many_kernels, make_stencil_ring

from vdialects.patterns.isl import budget, sets
from vdialects.patterns.isl.linear import variable
from vdialects.patterns.polly.scop import model
from vdialects.tools.jit import compile_module

# It has carried scalars and several nests, so an aborted pass has much to roll back.
DURBIN_PATH = ROOT / "benchmarks/kernels/durbin.mlir"


def run_durbin(program):
    y = np.zeros(21)
    program.durbin(21, 1 / np.arange(2, 23), y, y.copy())
    return y.tobytes()


@pytest.fixture(scope="module")
def expected_output():
    return run_durbin(compile_module(DURBIN_PATH, optimize=False))


@pytest.mark.parametrize("quota", [1, 1000, 5000, 25_000])
def test_nest_keeps_source_order_when_isl_quota_is_exceeded(quota, expected_output, monkeypatch):
    monkeypatch.setattr(model, "MAX_ISL_OPERATIONS", quota)
    program = compile_module(DURBIN_PATH)
    assert "within isl's quota of operations" in " ".join(program.remarks)
    assert run_durbin(program) == expected_output
    assert program._compiled.is_reproducible


def test_isl_quota_may_be_exceeded_at_any_operation():
    def find_minimum(quota):
        try:
            with budget.limit_resources(quota, None):
                points = sets.Set.from_text("3 <= i < n")
                return points.find_minimum(variable("i")), str(points)
        except budget.BudgetExceededError:
            return None

    assert {find_minimum(quota) for quota in range(1, 1500)} == {None, find_minimum(0)}


def test_nest_keeps_source_order_when_time_budget_is_exceeded(monkeypatch):
    """isl is slow on large numbers, though within its quota. The next nest is not affected."""
    monkeypatch.setattr(model, "MAX_CPU_SECONDS", 3)
    program = compile_module(make_dense_nest(3, 8, 2, 2**16) + make_many_kernels(1))
    first, second, *_ = program.remarks
    assert "kept its order: it is too complex to schedule within the time budget of 3 s" in first
    assert "vectorised " in second
    assert not program._compiled.is_reproducible
    program.dense(1, A := np.ones((1, 1)))
    assert A.item() == 4


def test_time_budget_excludes_sleep():
    with budget.limit_resources(0, 0.2):
        time.sleep(0.4)
        assert sets.Set.from_text("i > 0")


def test_stencil_ring_is_vectorized():
    arrays = np.random.default_rng(0).random((4, 21, 21))
    expected = arrays.copy()
    program = compile_module(make_stencil_ring(4))
    program.ring(3, 20, *arrays)
    for k in [*range(4)] * 3:
        A = expected[k]
        total = A[1:-1, 1:-1] + A[:-2, 1:-1] + A[2:, 1:-1] + A[1:-1, :-2] + A[1:-1, 2:]
        expected[(k + 1) % 4, 1:-1, 1:-1] = total * 0.2
    assert "vectorised " in program.remarks[0]
    assert np.array_equal(arrays, expected)


def test_nest_compiles_when_refused_after_statement_splitting():
    source = """func.func @f(%s: f32, %A: memref<?xf32>) {
      affine.for %i = 0 to 300 {
        %narrow = arith.index_cast %i : index to i8
        %wrapped = arith.index_cast %narrow : i8 to index
        %shift = arith.constant 128 : index
        %at = arith.addi %wrapped, %shift : index
        memref.store %s, %A[%at] : memref<?xf32>
      }
      return
    }"""
    program = compile_module(source)
    program.f(1, A := np.zeros(500, "f4"))
    assert "wraps" in program.remarks[0]
    assert A.tolist() == [1] * 256 + [0] * 244
