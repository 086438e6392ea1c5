"""Compiles for any supported CPU family, in a form that runs on this host."""

from contextlib import contextmanager
from dataclasses import replace
from unittest import mock

from vdialects.patterns.lowering import threads
from vdialects.patterns.pipelines import OptimizePass
from vdialects.patterns.polly import schedule
from vdialects.patterns.polly.scheduling import parallel
from vdialects.tools.codegen.llvm_worker import generate_code
from vdialects.tools.frontend import load_module
from vdialects.tools.host import choose_machine
from vdialects.tools.host_detection import get_host_machine
from vdialects.tools.jit import Program
from vdialects.tools.targets import cpu as cpu_target
from vdialects.tools.targets.compilation import compile_for_machine

from .qemu import EmulatedProgram

X86_CPUS = ("nehalem", "haswell", "znver3", "skylake-avx512", "znver5")
"""One for each vector width and shuffle cost table."""
AARCH64_CPU = "neoverse-n1"
CPUS = (*X86_CPUS, AARCH64_CPU)


@contextmanager
def force_threads():
    """Run every parallel loop on threads, however little work it has."""
    with (
        mock.patch.object(threads, "_get_work_thresholds", lambda _, count: (1, count)),
        mock.patch.object(parallel, "_MIN_INSTANCE_COUNT", 1),
    ):
        yield


def force_schedules():
    """Return a context in which every scop runs its schedule, however cheap the floor is."""
    return mock.patch.object(schedule, "can_use_floor", lambda _: False)


def run_llvm_in_process():
    """Return a context in which LLVM never gets a subprocess. Use it only inside a `Worker`."""
    return mock.patch.object(cpu_target, "compile_in_subprocess", generate_code)


@contextmanager
def _optimize_for(machine, host):
    """Make `vd-optimize` plan for `machine`, and the later stages compile for `host`."""
    apply = OptimizePass.apply

    def apply_for_machine(self, context, module):
        machine.write_attribute(module)
        apply(self, context, module)
        host.write_attribute(module)

    with mock.patch.object(OptimizePass, "apply", apply_for_machine):
        yield


def compile_program(text, cpu, *, emulate=False, machine_fields=None, **options):
    """Compile `text` with the plans of `cpu`, and return its functions by name.

    The code is for the host, where LLVM splits vectors that are too wide. With `emulate`, it is
    for `cpu`, an AArch64 one, and runs under QEMU. `options` go to `compile_for_machine`.
    """
    machine = replace(choose_machine(cpu), **machine_fields or {})
    if emulate:
        return EmulatedProgram(compile_for_machine(machine, load_module(text), **options))
    host = get_host_machine()
    instruction_set = {name: getattr(host, name) for name in ("triple", "cpu", "features")}
    host = replace(machine, **instruction_set)
    with _optimize_for(machine, host):
        return Program(compile_for_machine(host, load_module(text), **options))
