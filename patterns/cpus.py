"""The supported CPUs, under LLVM's names. LLVM aborts on an unknown CPU name."""

import re
from dataclasses import replace

from vdialects.errors import InputError

from .machine import KIB, Machine

# CPU names, vector bit width, vector register count, and per-core L1 data and L2 sizes in KiB.
_FAMILIES: dict[str, list[tuple[str, int, int, int, int]]] = {
    "x86_64": [
        ("x86-64 x86-64-v2 core2 nehalem westmere", 128, 16, 32, 256),
        ("sandybridge ivybridge x86-64-v3 haswell broadwell skylake", 256, 16, 32, 256),
        ("alderlake raptorlake meteorlake arrowlake lunarlake", 256, 16, 48, 1280),
        ("znver1 znver2 znver3", 256, 16, 32, 512),
        ("x86-64-v4 skylake-avx512 cascadelake cooperlake znver4", 512, 32, 32, 1024),
        ("icelake-client rocketlake", 512, 32, 48, 512),
        ("icelake-server tigerlake", 512, 32, 48, 1280),
        ("sapphirerapids emeraldrapids graniterapids", 512, 32, 48, 2048),
        ("znver5", 512, 32, 48, 1024),
    ],
    "aarch64": [
        ("generic cortex-a53 cortex-a55 cortex-a72", 128, 32, 32, 256),
        ("cortex-a76 cortex-a78", 128, 32, 64, 512),
        ("neoverse-n1 neoverse-n2 neoverse-v1 neoverse-v2", 128, 32, 64, 1024),
        ("apple-m1 apple-m2 apple-m3 apple-m4", 128, 32, 128, 4096),
    ],
    "amdgcn": [
        ("gfx90a gfx900 gfx906 gfx908 gfx942 gfx1030 gfx1100 gfx1101 gfx1102", 128, 16, 16, 4096),
    ],
}

# CPU names, their base CPU, and the added features that LLVM uses implicitly.
_EXTENSIONS = [
    ("core2", "", "sse3 ssse3"),
    ("x86-64-v2 nehalem westmere", "core2", "sse4.1 sse4.2 popcnt"),
    ("sandybridge", "nehalem", "avx"),
    ("ivybridge", "sandybridge", "f16c"),
    ("x86-64-v3 haswell broadwell skylake", "ivybridge", "avx2 fma bmi bmi2 lzcnt movbe"),
    ("alderlake raptorlake meteorlake", "haswell", "gfni avxvnni"),
    ("arrowlake lunarlake", "alderlake", "avxifma avxneconvert avxvnniint8"),
    ("znver1 znver2 znver3", "haswell", "sse4a"),
    ("x86-64-v4 skylake-avx512", "haswell", "avx512f avx512bw avx512cd avx512dq avx512vl"),
    ("cascadelake", "x86-64-v4", "avx512vnni"),
    ("cooperlake", "cascadelake", "avx512bf16"),
    (
        "icelake-client rocketlake icelake-server tigerlake",
        "cascadelake",
        "gfni avx512ifma avx512vbmi avx512vbmi2 avx512bitalg avx512vpopcntdq",
    ),
    ("sapphirerapids emeraldrapids graniterapids", "tigerlake", "avxvnni avx512bf16 avx512fp16"),
    ("znver4", "tigerlake", "sse4a avx512bf16"),
    ("znver5", "znver4", "avxvnni"),
    # LLVM reports few of an Arm host's features. Each of these identifies an ISA version.
    ("cortex-a55 cortex-a76 cortex-a78 neoverse-n1", "", "lse"),
    ("neoverse-v1", "neoverse-n1", "sve"),
    ("neoverse-n2 neoverse-v2", "neoverse-v1", "sve2"),
]

# LLVM aborts on some other systems and object formats, and a few have 32-bit pointers.
_SYSTEMS = [
    "linux",
    "darwin",
    "macos",
    "macosx",
    "freebsd",
    "windows",
    "none",
    "elf",
    "unknown",
    "amdhsa",
    "amdpal",
    "mesa3d",
]
_TRIPLE = re.compile(
    rf"\w+((-\w*)?-({'|'.join(_SYSTEMS)}|)[\d.]*(-(gnu|musl|android\d*|msvc|opencl|unknown))?)?"
)

_MACHINES = {
    architecture: {
        name: Machine(
            cpu=name,
            vector_bits=bits,
            vector_registers=registers,
            l1_bytes=l1 * KIB,
            l2_bytes=l2 * KIB,
        )
        for names, bits, registers, l1, l2 in families
        for name in names.split()
    }
    for architecture, families in _FAMILIES.items()
}


def find_cpu_architecture(cpu: str) -> str | None:
    return next((name for name, machines in _MACHINES.items() if cpu in machines), None)


def collect_cpu_features(cpu: str) -> set[str]:
    """Return the features, beyond the architecture's baseline, that code for `cpu` requires."""
    for names, base_cpu, added_features in _EXTENSIONS:
        if cpu in names.split():
            return collect_cpu_features(base_cpu) | set(added_features.split())
    return set()


def get_machine_for_cpu(triple: str, cpu: str = "") -> Machine:
    """Return the `Machine` for `triple` and `cpu`, which defaults to the architecture's first."""
    machines = _MACHINES.get(Machine(triple).architecture)
    if machines is None:
        architectures = ", ".join(_MACHINES)
        raise InputError(
            f"the triple '{triple}' has an unsupported architecture; use {architectures}"
        )
    if not _TRIPLE.fullmatch(triple):
        raise InputError(f"the triple '{triple}' has an unsupported OS; use {', '.join(_SYSTEMS)}")
    if cpu and cpu not in machines:
        raise InputError(f"unknown CPU '{cpu}' for {triple}; choose from {', '.join(machines)}")
    return replace(machines[cpu or next(iter(machines))], triple=triple)
