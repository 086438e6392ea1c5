"""Runs lowered code on each instruction set that this host can execute or emulate."""

import numpy as np
import pytest
from random_tests.guard_pages import allocate_with_guard_pages
from random_tests.qemu import QEMU_TOOLS
from random_tests.targets import compile_program

from support.commands import require_tool
from vdialects.patterns.cpus import find_cpu_architecture
from vdialects.tools.host_detection import get_host_machine
from vdialects.tools.jit import compile_module

for_each_cpu = pytest.mark.parametrize("cpu", ["native", "x86-64", "neoverse-n1"])


def compile_for_cpu(text, cpu, **options):
    """Return the functions by name. An AArch64 `cpu` runs under QEMU."""
    if find_cpu_architecture(cpu) == "aarch64":
        for tool in QEMU_TOOLS:
            require_tool(tool)
        return compile_program(text, cpu, emulate=True, checked=False, **options)
    if cpu != "native" and get_host_machine().architecture != "x86_64":
        pytest.skip("names an x86 CPU")
    return compile_module(text, cpu=cpu, **options)


def copy_to_guarded(values, dtype):
    """Return an array that ends at an inaccessible page."""
    array = allocate_with_guard_pages(len(values), dtype, at_end=True)
    array[:] = np.array(values, dtype)
    return array
