"""Compiles the text of several programs as one module, and runs each on its arena."""

import random
import re
import signal
import tempfile
from dataclasses import dataclass, replace
from functools import cache
from unittest import mock

import numpy as np

from vdialects.errors import InputError
from vdialects.tools.codegen.llvm_worker import generate_code
from vdialects.tools.frontend import load_module
from vdialects.tools.host import choose_machine
from vdialects.tools.host_detection import require_runnable
from vdialects.tools.jit import Program
from vdialects.tools.targets import cpu as cpu_target
from vdialects.tools.targets.compilation import compile_for_machine

from ..guard_pages import allocate_with_guard_pages
from ..qemu import EmulatedProgram
from ..reference import build_reference_library, load_reference_function

MLIR = "mlir"
"""Stands for a CPU, where MLIR's own lowering at -O0 checks the model."""
EMULATED_CPUS = ("cortex-a53", "neoverse-n1")
_CALL_TIMEOUT_SECONDS = 1
_SHAPED_TYPE = re.compile(r"(vector|memref)<[^<>]*(strided<[^<>]*>)?>")
_MLIR_PASSES = (
    "--convert-linalg-to-loops",
    "--lower-vector-mask",
    "--lower-vector-multi-reduction",
    "--convert-vector-to-scf=full-unroll",
    "--expand-realloc",
    "--memref-expand",
    "--expand-strided-metadata",
    "--affine-expand-index-ops",
    "--lower-affine",
    "--convert-math-to-funcs",
    "--convert-vector-to-llvm",
    "--convert-arith-to-llvm",  # --arith-expand would not order the zeros in a minimum.
    "--convert-scf-to-cf",
    "--convert-math-to-llvm",
    "--convert-math-to-libm",
    "--convert-to-llvm",
    "--reconcile-unrealized-casts",
)


@dataclass(frozen=True)
class Configuration:
    cpu: str
    vector_bits: int | None
    """Replaces the CPU's own. LLVM splits vectors that are too wide."""
    optimize: bool
    checked: bool


@cache
def _select_runnable_cpu(cpu):
    try:
        require_runnable(choose_machine(cpu))
    except InputError:
        return "native"
    return cpu


def draw_configuration(seed):
    """Return a configuration. CPUs rotate with the seed, so that a short run covers them all."""
    rng = random.Random(f"configuration {seed}")
    cpus = [MLIR, *EMULATED_CPUS, "x86-64-v2", *["x86-64", "haswell", "x86-64-v4", "native"] * 4]
    cpu = cpus[seed % len(cpus)]
    is_foreign = cpu in (MLIR, *EMULATED_CPUS)
    return Configuration(
        cpu=cpu if is_foreign else _select_runnable_cpu(cpu),
        vector_bits=512 if cpu == "x86-64-v4" else None,
        optimize=rng.random() < 0.2,
        checked=rng.random() < 0.5,
    )


def _introduce_type_aliases(text):
    """Replace shaped types with aliases, which saves a third of the parser's time."""
    aliases = {}
    text = _SHAPED_TYPE.sub(lambda match: aliases.setdefault(match[0], f"!t{len(aliases)}"), text)
    return "".join(f"{alias} = {type} " for type, alias in aliases.items()) + text


def _compile_module(text, configuration, directory):
    """Return a function that looks up a compiled function by name."""
    if configuration.cpu == MLIR:
        path = build_reference_library(text, directory, _MLIR_PASSES)
        return lambda name: load_reference_function(path, name)
    machine = choose_machine(configuration.cpu)
    machine = replace(machine, vector_bits=configuration.vector_bits or machine.vector_bits)
    options = {"optimize": configuration.optimize, "checked": configuration.checked}
    # The caller is a worker, which may crash, so LLVM needs no process of its own.
    with mock.patch.object(cpu_target, "compile_in_subprocess", generate_code):
        compiled = compile_for_machine(
            machine, load_module(_introduce_type_aliases(text)), **options
        )
    return (EmulatedProgram if configuration.cpu in EMULATED_CPUS else Program)(
        compiled
    ).__getitem__


def run_module(text, arenas, configuration):
    """Call each function that `arenas` names, and return the final bytes of each arena."""
    final_arenas = []
    with tempfile.TemporaryDirectory() as directory:
        get_function = _compile_module(text, configuration, directory)
        for name, initial in arenas.items():
            arena = allocate_with_guard_pages(len(initial), np.int8, at_end=True)
            arena[:] = np.frombuffer(initial, np.int8)
            function = get_function(name)
            worker_timer = signal.setitimer(signal.ITIMER_PROF, _CALL_TIMEOUT_SECONDS)
            try:
                function(arena)
            finally:
                signal.setitimer(signal.ITIMER_PROF, *worker_timer)
            final_arenas.append(arena.tobytes())
    return final_arenas
