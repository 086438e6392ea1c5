"""Maps each CPU to its family, and loads the family's record from the JSON file of that name."""

import json
from functools import cache
from pathlib import Path
from typing import Any

from .record import Hardware

RECORD_DIRECTORY = Path(__file__).parent


def find_family(architecture: str, cpu: str, vector_bits: int) -> str:
    """Return the nearest family. `vector_bits` counts, as a hypervisor may mask wide vectors."""
    if architecture == "aarch64":
        return "apple" if cpu.startswith("apple") else "neoverse"
    if vector_bits < 256:
        return "portable"
    if not cpu.startswith("znver"):
        return "intel_avx512" if vector_bits >= 512 else "intel_avx2"
    return "zen3" if vector_bits < 512 else "zen4" if cpu == "znver4" else "zen5"


def read_record_file(family: str) -> dict[str, Any]:
    return json.loads((RECORD_DIRECTORY / f"{family}.json").read_bytes())


@cache
def load_record(family: str) -> Hardware:
    """Return the record of `family`. It may take its fitted costs from the family `inherits`."""
    sections = read_record_file(family)
    parent = sections.get("inherits")
    inherited: dict[str, Any] = read_record_file(parent)["fitted_costs"] if parent else {}
    return Hardware(
        **sections["instruction_set"],
        **sections["scheduling_model"],
        **inherited | sections["fitted_costs"],
        **sections["thresholds"],
        fitted_on=sections["fitted_on"],
    )
