"""The hardware record of each CPU family."""

from dataclasses import asdict, fields

import pytest

from vdialects.patterns.cpus import find_cpu_architecture, get_machine_for_cpu
from vdialects.patterns.hardware import record
from vdialects.patterns.hardware.families import RECORD_DIRECTORY, load_record, read_record_file
from vdialects.patterns.machine import Machine

FAMILIES = [path.stem for path in sorted(RECORD_DIRECTORY.glob("*.json"))]
CPUS_BY_FAMILY = {
    "portable": ["x86-64", "nehalem"],
    "intel_avx2": ["sandybridge", "haswell", "x86-64-v3", "alderlake"],
    "intel_avx512": ["x86-64-v4", "icelake-server", "sapphirerapids"],
    "zen3": ["znver1", "znver3"],
    "zen4": ["znver4"],
    "zen5": ["znver5"],
    "neoverse": ["generic", "cortex-a76", "neoverse-v2"],
    "apple": ["apple-m1", "apple-m4"],
}
SECTIONS = {
    "instruction_set": record.InstructionSet,
    "scheduling_model": record.SchedulingModel,
    "fitted_costs": record.FittedCosts,
    "thresholds": record.Thresholds,
}


@pytest.mark.parametrize("family", FAMILIES)
def test_cpus_get_the_record_of_their_family(family):
    for cpu in CPUS_BY_FAMILY[family]:
        machine = get_machine_for_cpu(f"{find_cpu_architecture(cpu)}-unknown-linux-gnu", cpu)
        assert machine.hardware is load_record(family)


def test_cpu_without_its_wide_vectors_has_no_mask_registers():
    for cpu in ("znver5", "sapphirerapids"):
        assert Machine("x86_64", cpu, vector_bits=512).hardware.has_mask_registers
        assert not Machine("x86_64", cpu, vector_bits=256).hardware.has_mask_registers


@pytest.mark.parametrize("family", FAMILIES)
def test_each_value_is_in_the_section_of_its_source(family):
    for section, cls in SECTIONS.items():
        assert read_record_file(family)[section].keys() <= {field.name for field in fields(cls)}


def test_record_inherits_only_the_fitted_costs():
    zen3, zen5 = (asdict(load_record(family)) for family in ("zen3", "zen5"))
    assert read_record_file("zen3")["fitted_costs"].items() <= zen5.items()
    assert (zen3["fitted_on"], zen5["fitted_on"]) == ("znver3", "")
    assert (zen3["has_mask_registers"], zen5["has_mask_registers"]) == (False, True)
