"""Selects the target machine from a CPU name and a triple. Defines the pass `vd-set-target`."""

from dataclasses import dataclass, replace

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.passes import ModulePass

from vdialects.errors import InputError

from ..patterns.cpus import find_cpu_architecture, get_machine_for_cpu
from ..patterns.machine import Machine
from .host_detection import (
    count_available_threads,
    get_host_machine,
    require_runnable,
)

MAX_THREAD_COUNT = 1024

_DEFAULT_TRIPLES = {
    "x86_64": "x86_64-unknown-linux-gnu",
    "aarch64": "aarch64-unknown-linux-gnu",
    "amdgcn": "amdgcn-amd-amdhsa",
}


def choose_machine(cpu: str | None = None, triple: str | None = None) -> Machine:
    """Return the machine for `cpu` and `triple`, or else the host. A CPU implies its triple."""
    host = get_host_machine()
    if cpu == "native" or (not cpu and triple in (None, "", host.triple)):
        return (
            host if not triple or triple == host.triple else get_machine_for_cpu(triple, "native")
        )
    if not triple:
        architecture = find_cpu_architecture(cpu or "") or host.architecture
        is_cross_compiling = architecture != host.architecture
        triple = _DEFAULT_TRIPLES[architecture] if is_cross_compiling else host.triple
    return get_machine_for_cpu(triple, cpu or "")


def configure_threads(machine: Machine, threads: int | None) -> Machine:
    """Return `machine` with the thread count `threads`. None selects all available cores."""
    if threads is not None and (type(threads) is not int or not 1 <= threads <= MAX_THREAD_COUNT):
        raise InputError(
            f"threads must be an integer from 1 to {MAX_THREAD_COUNT}, got {threads!r}"
        )
    return replace(machine, threads=threads or min(count_available_threads(), MAX_THREAD_COUNT))


def choose_runnable_machine(cpu: str | None, threads: int | None) -> Machine:
    """Return the machine `cpu` with the host's cache sizes, because the code runs on the host."""
    cache_sizes = {
        name: size for name, size in vars(get_host_machine()).items() if name.endswith("_bytes")
    }
    machine = configure_threads(replace(choose_machine(cpu), **cache_sizes), threads)
    require_runnable(machine)
    return machine


@dataclass(frozen=True)
class SetTargetPass(ModulePass):
    """Record the machine in the module attribute `vd.target`, for every later pass to read."""

    name = "vd-set-target"
    cpu: str = ""
    """LLVM's name for a CPU, or `native`. With neither this nor a triple, it is the host."""
    triple: str = ""
    """An `x86_64`, `aarch64` or `amdgcn` triple. The default is what the CPU implies."""
    threads: int = 1
    """Above 1, `polly-schedule` may spread loops over that many threads."""

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        configure_threads(choose_machine(self.cpu, self.triple), self.threads).write_attribute(op)
