"""The instructions that sum adjacent narrow lanes, and those that look lanes up in a table."""

from collections.abc import Mapping
from functools import cache
from typing import NamedTuple

from .cpus import collect_cpu_features
from .machine import Machine

type Intrinsics = Mapping[int, str]
"""The names of one instruction in LLVM, without `llvm.`, by register width in bits."""

_AVX2 = "sse2 sse3 ssse3 sse4.1 sse4.2 avx avx2"
_AVX512 = f"{_AVX2} fma f16c avx512f avx512bw avx512vl"
# The kind of `polly.partial_sum`, its operands' lane width, the register width, the intrinsic and
# its features. They include those that it implies, since disabling one of them disables it too.
_ROWS = [
    ("signed", 16, 128, "x86.sse2.pmadd.wd", "sse2"),
    ("signed", 16, 256, "x86.avx2.pmadd.wd", _AVX2),
    ("signed", 16, 512, "x86.avx512.pmaddw.d.512", _AVX512),
    ("distance", 8, 128, "x86.sse2.psad.bw", "sse2"),
    ("distance", 8, 256, "x86.avx2.psad.bw", _AVX2),
    ("distance", 8, 512, "x86.avx512.psad.bw.512", _AVX512),
    *(("mixed", 8, n, f"x86.avx512.vpdpbusd.{n}", f"{_AVX2} avxvnni") for n in (128, 256)),
    *(
        ("mixed", 8, n, f"x86.avx512.vpdpbusd.{n}", f"{_AVX512} avx512vnni")
        for n in (128, 256, 512)
    ),
]


class LookupInstruction(NamedTuple):
    """An intrinsic that replaces each of `lane_count` indices by one of `entry_count` entries."""

    name: str
    lane_count: int
    entry_count: int
    table_operand_count: int = 1
    index_position: int = 1
    """The index of the indices among the operands."""


# The lane width, the instruction and its features. The first row that applies is the best.
_X86_LOOKUPS = [
    (8, LookupInstruction("x86.avx512.vpermi2var.qi.512", 64, 128, 2), f"{_AVX512} avx512vbmi"),
    (8, LookupInstruction("x86.avx512.pshuf.b.512", 64, 16), _AVX512),
    (8, LookupInstruction("x86.avx2.pshuf.b", 32, 16), _AVX2),
    (8, LookupInstruction("x86.ssse3.pshuf.b.128", 16, 16), "sse2 sse3 ssse3"),
    (32, LookupInstruction("x86.avx512.vpermi2var.d.512", 16, 32, 2), _AVX512),
    (32, LookupInstruction("x86.avx2.permd", 8, 8), _AVX2),
]
_NEON_LOOKUP = LookupInstruction("aarch64.neon.tbl4.v16i8", 16, 64, 4, 4)


def _has_x86_features(machine: Machine, required: str) -> bool:
    changes = machine.features.split(",")
    features = {"sse2", *collect_cpu_features(machine.cpu)}
    features |= {change[1:] for change in changes if change.startswith("+")}
    features -= {change[1:] for change in changes if change.startswith("-")}
    return machine.architecture == "x86_64" and features.issuperset(required.split())


@cache
def lacks_fma(machine: Machine) -> bool:
    """Return whether `machine` is known to have no instruction for a fused multiply-add."""
    required = "sse2 sse3 ssse3 sse4.1 sse4.2 avx fma"
    return machine.architecture == "x86_64" and not _has_x86_features(machine, required)


@cache
def find_lookup_instruction(machine: Machine, lane_width: int) -> LookupInstruction | None:
    """Return the best lookup that `machine` has for lanes of `lane_width` bits."""
    if machine.architecture == "aarch64":
        return _NEON_LOOKUP if lane_width == 8 and "-neon" not in machine.features else None
    rows = (row for row in _X86_LOOKUPS if row[0] == lane_width)
    return next((x for _, x, required in rows if _has_x86_features(machine, required)), None)


@cache
def collect_intrinsic_names(machine: Machine) -> frozenset[str]:
    """Return the full names of the intrinsics that the lowering may call on `machine`."""
    names = [name for table in find_dot_intrinsics(machine).values() for name in table.values()]
    names += [x.name for width in (8, 32) if (x := find_lookup_instruction(machine, width))]
    names += ["vector.partial.reduce.add"] * (machine.architecture == "aarch64")
    names += ["x86.ssse3.pshuf.b.128"] * _has_x86_features(machine, _AVX2)
    names += ["experimental.vector.compress"] * _has_x86_features(machine, _AVX512)
    return frozenset(f"llvm.{name}" for name in names)


@cache
def find_dot_intrinsics(machine: Machine) -> Mapping[tuple[str, int], Intrinsics]:
    """Return the intrinsics that `machine` has, by kind and lane width. None of them saturates."""
    intrinsics: dict[tuple[str, int], dict[int, str]] = {}
    for kind, lane_width, register_bits, name, required in _ROWS:
        if _has_x86_features(machine, required):
            intrinsics.setdefault((kind, lane_width), {})[register_bits] = name
    return intrinsics
