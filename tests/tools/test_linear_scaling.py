"""Compile work grows linearly with the input. Work is counted in lines, since a clock is noisy."""

import sys

import pytest
from xdsl.context import Context

from vdialects.patterns.amdgpu_lib.passes import RAISE_DECLARED_PASS, SimplifyPass
from vdialects.patterns.vector.simplify_shuffles import SimplifyShufflesPass
from vdialects.tools.frontend import load_module
from vdialects.tools.runtime.signature import collect_signatures


def count_executed_lines(function, *arguments):
    count = 0

    def trace_line(*_):
        nonlocal count
        count += 1
        return trace_line

    previous = sys.gettrace()
    sys.settrace(trace_line)
    try:
        function(*arguments)
    finally:
        sys.settrace(previous)
    return count


def simplify_insert_chain(lane_count):
    vector = f"vector<{lane_count}xf32>"
    body = "".join(
        f"%e{k} = vector.extract %x[{(7 * k + 3) % lane_count}] : f32 from {vector}\n"
        f"%v{k + 1} = vector.insert %e{k}, %v{k}[{k}] : f32 into {vector}\n"
        for k in range(lane_count)
    )
    module = load_module(
        f"func.func @f(%x: {vector}, %v0: {vector}) -> {vector} {{\n"
        f"{body}return %v{lane_count} : {vector} }}"
    )
    line_count = count_executed_lines(SimplifyShufflesPass().apply, Context(), module)
    assert not any(op.name == "vector.insert" for op in module.walk())
    return line_count


def raise_library_calls(function_count):
    source = "".join(
        f"func.func @f{k}(%x: f32) -> f32 {{\n"
        "%y = call @_Z3sinf(%x) : (f32) -> f32\nreturn %y : f32 }\n"
        for k in range(function_count)
    )

    def load_and_raise():
        module = load_module(source + "func.func private @_Z3sinf(f32) -> f32")
        RAISE_DECLARED_PASS.apply(Context(), module)
        SimplifyPass().apply(Context(), module)
        assert not any(op.name == "func.call" for op in module.walk())

    return count_executed_lines(load_and_raise)


def analyze_call_chain(function_count):
    source = "".join(
        f"func.func @f{k}(%A: memref<?xf32>) {{\n"
        f"call @f{k + 1}(%A) : (memref<?xf32>) -> ()\nreturn }}\n"
        for k in range(function_count)
    )
    module = load_module(source + f"func.func private @f{function_count}(memref<?xf32>)")
    return count_executed_lines(collect_signatures, module)


def test_call_chain_is_analysed_in_linear_time():
    assert analyze_call_chain(200) < 2.5 * analyze_call_chain(100)


@pytest.mark.parametrize("count_work", [simplify_insert_chain, raise_library_calls])
def test_work_is_linear(count_work):
    count_work(8)  # Imports and caches.
    assert count_work(200) < 5.5 * count_work(40)
