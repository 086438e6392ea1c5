"""Writes the widths, ports and latencies of LLVM's scheduling models into the hardware records.

`llvm-mca` simulates a few instructions for one CPU of each family. It needs no such hardware.
"""

import argparse
import json
import re
from typing import NamedTuple

from harness.records import update_record
from harness.toolchain import run_llvm_tool


class Probe(NamedTuple):
    triple: str
    cpu: str
    vector_bits: int


PROBES = {
    "intel_avx2": Probe("x86_64", "skylake", 256),
    # LLVM's Ice Lake has one 512-bit float pipe, where the server CPUs have two.
    "intel_avx512": Probe("x86_64", "skylake-avx512", 512),
    "zen3": Probe("x86_64", "znver3", 256),
    "zen4": Probe("x86_64", "znver4", 512),
    # LLVM gives Zen 5 the model of Zen 4, which takes two passes for 512 bits. Zen 5 takes one.
    "zen5": Probe("x86_64", "znver5", 256),
    "neoverse": Probe("aarch64", "neoverse-v2", 128),
    "apple": Probe("aarch64", "apple-m1", 128),
}
"""The family `portable` describes no particular CPU, and keeps the defaults."""

# For x86-64 and for AArch64. `{v}` is the register class, and `{d}` the destination.
INSTRUCTIONS = {
    "load": ("vmovups (%rdi), %{v}{d}", "ldr q{d}, [x0]"),
    "store": ("vmovups %{v}{d}, (%rdi)", "str q{d}, [x0]"),
    "masked_store": ("vmaskmovps %ymm{d}, %ymm0, (%rdi)", "str q{d}, [x0]"),
    "simple": ("vandps %{v}0, %{v}1, %{v}{d}", "and v{d}.16b, v0.16b, v1.16b"),
    "shuffle": ("vshufps $27, %{v}0, %{v}1, %{v}{d}", "zip1 v{d}.4s, v0.4s, v1.4s"),
    "extend": ("vpmovsxdq %xmm0, %ymm{d}", "sshll v{d}.2d, v0.2s, #0"),
    "add": ("vaddps %{v}0, %{v}1, %{v}{d}", "fadd v{d}.4s, v0.4s, v1.4s"),
    "multiply": ("vmulps %{v}0, %{v}1, %{v}{d}", "fmul v{d}.4s, v0.4s, v1.4s"),
    "integer_multiply": ("vpmullw %{v}0, %{v}1, %{v}{d}", "mul v{d}.8h, v0.8h, v1.8h"),
    "convert": ("vcvtdq2ps %{v}0, %{v}{d}", "scvtf v{d}.4s, v0.4s"),
    "scalar_divide": ("vdivsd %xmm0, %xmm1, %xmm{d}", "fdiv d{d}, d0, d1"),
    "divide": ("vdivpd %{v}0, %{v}1, %{v}{d}", "fdiv v{d}.2d, v0.2d, v1.2d"),
    "square_root": ("vsqrtsd %xmm0, %xmm1, %xmm{d}", "fsqrt d{d}, d0"),
}
_REGISTER_CLASSES = {64: "xmm", 128: "xmm", 256: "ymm", 512: "zmm"}
_DESTINATIONS = range(2, 14)


def run_mca(probe, names, bit_width, *options):
    """Simulate independent instructions that cycle through `names`, and return the report."""
    templates = [INSTRUCTIONS[name][probe.triple == "aarch64"] for name in names]
    lines = (
        templates[d % len(templates)].format(v=_REGISTER_CLASSES[bit_width], d=d)
        for d in _DESTINATIONS
    )
    target = (f"-mtriple={probe.triple}", f"-mcpu={probe.cpu}")
    return run_llvm_tool("llvm-mca", "\n".join(lines) + "\n", *target, *options)


def read_scheduling_model(probe):
    """Return the fields of `SchedulingModel` for the CPU of `probe`."""

    def simulate(*names, bit_width=probe.vector_bits):
        return json.loads(run_mca(probe, names, bit_width, "--json"))["CodeRegions"][0]

    def get_timing(name, key, bit_width=probe.vector_bits):
        return simulate(name, bit_width=bit_width)["InstructionInfoView"]["InstructionList"][0][key]

    def get_cycles(name, bit_width=probe.vector_bits):
        return get_timing(name, "RThroughput", bit_width)

    def get_latency(name):
        return get_timing(name, "Latency")

    narrow_bits, mix = probe.vector_bits // 2, simulate("add", "multiply")["SummaryView"]
    passes = get_cycles("add") / get_cycles("add", narrow_bits)
    statistics = run_mca(probe, ["add"], probe.vector_bits, "--retire-stats")
    fields = {
        "dispatch_width": mix["DispatchWidth"],
        "reorder_buffer_size": int(re.search(r"Total ROB Entries: +(\d+)", statistics)[1]),
        "load_pipes": 1 / get_cycles("load"),
        "store_pipes": 1 / get_cycles("store"),
        "vector_pipes": 1 / get_cycles("simple"),
        "narrow_pipes": 1 / get_cycles("simple", narrow_bits),
        "shuffle_pipes": 1 / get_cycles("shuffle"),
        "narrow_shuffle_pipes": 1 / get_cycles("shuffle", narrow_bits),
        "add_pipes": passes / get_cycles("add"),
        "multiply_pipes": passes / get_cycles("multiply"),
        "float_pipes": round(passes * mix["IPC"]),
        "full_width_passes": passes,
        "masked_move_stores": get_cycles("masked_store") / get_cycles("store"),
        "float_add_latency": get_latency("add"),
        "float_multiply_latency": get_latency("multiply"),
        "integer_multiply_latency": get_latency("integer_multiply"),
        "conversion_latency": get_latency("convert"),
        "shuffle_latency": get_latency("extend"),
        "float_divide_cycles": get_cycles("scalar_divide"),
        "float_divide_latency": get_latency("scalar_divide"),
        "square_root_cycles": get_cycles("square_root"),
        "square_root_latency": get_latency("square_root"),
        "divider_passes": max(1, get_cycles("divide") / get_cycles("scalar_divide")),
    }
    return {name: round(float(value), 2) for name, value in fields.items()}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "families", nargs="*", choices=PROBES, metavar="FAMILY", help="default: all"
    )
    parser.add_argument("--write", action="store_true", help="update the records")
    options = parser.parse_args()
    for family in options.families or PROBES:
        fields = read_scheduling_model(PROBES[family])
        print(family, *(f"{name}={value:g}" for name, value in fields.items()))
        if options.write:
            update_record(family, scheduling_model=fields)


if __name__ == "__main__":
    main()
