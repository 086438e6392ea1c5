"""Detects the host's CPU, caches and cores, and what code it can run."""

import ctypes
import os
import sys
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import llvmlite.binding

from vdialects.errors import InputError

from ..patterns.cpus import collect_cpu_features, find_cpu_architecture, get_machine_for_cpu
from ..patterns.machine import KIB, Machine

_llvm: Any = llvmlite.binding


def _read_performance_core_value(name: str) -> int | None:
    """Return what macOS reports as `name` for its fastest cores, or None on another system."""
    if sys.platform != "darwin":
        return None
    value, size = ctypes.c_int64(), ctypes.c_size_t(8)
    key, no_size = f"hw.perflevel0.{name}".encode(), ctypes.c_size_t(0)
    ctypes.CDLL(None).sysctlbyname(key, ctypes.byref(value), ctypes.byref(size), None, no_size)
    return value.value or None


def _read_cache_sizes() -> dict[str, int]:
    """Return the cache sizes that macOS or Linux reports. Otherwise the CPU table's apply."""
    l1, l2, core_count = map(
        _read_performance_core_value, ("l1dcachesize", "l2cachesize", "cpusperl2")
    )
    if l1 and l2 and core_count:
        return {"l1_bytes": l1, "l2_bytes": l2 // core_count}
    sizes: dict[str, int] = {}
    for size in sorted(Path("/sys/devices/system/cpu/cpu0/cache").glob("index*/size")):
        level, kind = ((size.parent / name).read_text().strip() for name in ("level", "type"))
        if kind != "Instruction" and level in "123":
            sizes[f"l{level}_bytes"] = int(size.read_text().strip().removesuffix("K")) * KIB
    return {name: size for name, size in sizes.items() if size}


@cache
def get_host_machine() -> Machine:
    """Return the `Machine` of the host, with its detected features and cache sizes."""
    triple, cpu = _llvm.get_process_triple(), _llvm.get_host_cpu_name()
    system = Machine(triple)
    if find_cpu_architecture(cpu) != system.architecture:
        # Every Mac with an Arm CPU runs the code of the first.
        cpu = "apple-m1" if system.is_darwin and system.architecture == "aarch64" else ""
    machine = get_machine_for_cpu(triple, cpu)
    try:
        features = _llvm.get_host_cpu_features()
    except RuntimeError:  # LLVM cannot detect the features on every system.
        features = _llvm.FeatureMap()
    if machine.architecture == "x86_64":
        # A hypervisor may mask features that the CPU name implies.
        bit_width = 512 if features.get("avx512vl") else 256 if features.get("avx") else 128
        machine = replace(
            machine, vector_bits=bit_width, vector_registers=32 if bit_width == 512 else 16
        )
    return replace(machine, features=features.flatten(), **_read_cache_sizes())


def count_available_threads() -> int:
    """Return the number of cores that this process may use, capped by `OMP_NUM_THREADS`."""
    # A team waits for its slowest thread, so efficiency cores do not count.
    core_count = _read_performance_core_value("logicalcpu") or os.process_cpu_count() or 1
    limit = os.environ.get("OMP_NUM_THREADS", "").partition(",")[0].strip()
    return max(1, min(core_count, int(limit))) if limit.isdecimal() else core_count


def _get_enabled_features(machine: Machine) -> set[str]:
    return {feature[1:] for feature in machine.features.split(",") if feature.startswith("+")}


def require_runnable(machine: Machine) -> None:
    """Raise `InputError` if code for `machine` may contain an instruction that the host lacks."""
    host = get_host_machine()
    message = f"code for {machine.cpu} cannot run on this machine ({host.cpu})"
    if machine.architecture != host.architecture:
        raise InputError(f"{message}: it is for {machine.architecture}, not {host.architecture}")
    required_features = (
        _get_enabled_features(machine) if machine.features else collect_cpu_features(machine.cpu)
    )
    if missing_features := required_features - _get_enabled_features(host):
        raise InputError(f"{message}, which lacks {', '.join(sorted(missing_features))}")
