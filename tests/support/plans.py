"""Compiles a function with the plans of another machine, and compares it with unoptimised code."""

from dataclasses import replace

import pytest

from support.loops import run_guarded
from vdialects.tools.frontend import load_module
from vdialects.tools.host_detection import get_host_machine
from vdialects.tools.jit import Program
from vdialects.tools.targets.compilation import compile_for_machine

for_each_vector_width = pytest.mark.parametrize("vector_bits", [128, 256, 512])


def compile_function(module, *, optimize=True, **machine_fields):
    """Compile `module` for the host with `machine_fields` replaced. LLVM splits wider vectors."""
    machine = replace(get_host_machine(), **{"threads": 1, **machine_fields})
    return Program(compile_for_machine(machine, module, optimize=optimize))


def assert_same_results(source, program, arguments):
    expected = run_guarded(compile_function(load_module(source), optimize=False).f, arguments)
    for at_end in (False, True):
        actual = run_guarded(program.f, arguments, at_end)
        assert [array.tobytes() for array in actual] == [array.tobytes() for array in expected]
