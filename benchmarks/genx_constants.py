"""Counts the instructions that load constants, for `genx-load-constants` and Intel's loader.

Both go through `ocloc`. Each kernel's assembly is simulated to check that it builds the constant.
"""

import argparse
import json
import statistics
import subprocess
import time
import timeit
from functools import partial
from pathlib import Path
from typing import NamedTuple

from oracles.genx_oracle import compile_constant_kernels, emit_intel_ir, emit_vdialects_ir
from oracles.genx_vectors import DEVICES, TABLE, Vector, generate_constants
from tables import genx_constants as tables
from xdsl.dialects.builtin import IntegerType, VectorType

from vdialects.genx import devices as genx_devices
from vdialects.genx.bit_encoding import FLOAT_TYPES
from vdialects.patterns.genx.classification import Constant
from vdialects.patterns.genx.search import find_cheapest_plan
from vdialects.tools.host import choose_machine

_IGC_VERSION_COMMAND = "dpkg-query -W -f '${source:Upstream-Version}' libigc1"


class InstructionCounts(NamedTuple):
    vector: Vector
    vdialects_count: int
    intel_count: int | None
    """None if the code from Intel's loader does not build the constant."""


def compare_loaders(vectors, device):
    """Return the `InstructionCounts` of each of `vectors` that `device` supports."""
    vectors = [vector for vector in vectors if vector.is_supported_on(device)]
    pairs = zip(
        compile_constant_kernels(emit_vdialects_ir, vectors, device),
        compile_constant_kernels(emit_intel_ir, vectors, device),
        strict=True,
    )
    rows = []
    for vector, (vdialects_kernel, intel_kernel) in zip(vectors, pairs, strict=True):
        if not vdialects_kernel.is_payload_equal(vector):
            raise AssertionError(
                f"{device}: this code does not build {vector}:\n{vdialects_kernel}"
            )
        is_incorrect = intel_kernel.can_run and not intel_kernel.is_payload_equal(vector)
        rows.append(
            InstructionCounts(
                vector, len(vdialects_kernel), None if is_incorrect else len(intel_kernel)
            )
        )
    return rows


def summarize_rows(rows):
    """Return the totals of `rows`, without the constants that Intel's loader gets wrong."""
    valid = [row for row in rows if row.intel_count is not None]
    regressions = [row for row in valid if row.vdialects_count > row.intel_count]
    for row in regressions:
        print(f"{row.vdialects_count} instructions against {row.intel_count}: {row.vector}")
    return {
        "constants": len(valid),
        "left_out": len(rows) - len(valid),
        "vdialects": sum(row.vdialects_count for row in valid),
        "intel": sum(row.intel_count for row in valid),
        "longer": len(regressions),
    }


def list_known_sequences(rows):
    return [
        {
            "type": vector.type,
            "first_values": vector.values[:4],
            "last_value": vector.values[-1],
            "vdialects": vdialects_count,
            "known": vector.handwritten_count,
            "newer_intel": vector.newer_intel_counts[0],
        }
        for vector, vdialects_count, _ in rows
        if vector.handwritten_count
    ]


def measure_planning_milliseconds(vector, device):
    element_type = (
        FLOAT_TYPES[vector.bit_width] if vector.element[0] == "f" else IntegerType(vector.bit_width)
    )
    constant = Constant(VectorType(element_type, [len(vector.values)]), vector.lanes)
    uncached = partial(find_cheapest_plan.__wrapped__, constant, genx_devices.DEVICES[device])
    return min(timeit.repeat(uncached, timer=time.process_time, number=1, repeat=3)) * 1e3


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--count", type=int, default=500, help="seeded constants for each device")
    parser.add_argument("--json", type=Path, help="a file for the results")
    options = parser.parse_args()
    table_rows = {device: compare_loaders(TABLE, device) for device in DEVICES}
    seeded = list(generate_constants(options.seed, options.count))
    vectors = list(generate_constants(options.seed, 200, lane_count=64))
    times = [
        measure_planning_milliseconds(vector, device) for vector in vectors for device in DEVICES
    ]
    results = {
        "cpu": choose_machine().cpu,
        "igc": subprocess.getoutput(_IGC_VERSION_COMMAND),
        "seed": options.seed,
        "count": options.count,
        "table": {device: summarize_rows(rows) for device, rows in table_rows.items()},
        "seeded": {device: summarize_rows(compare_loaders(seeded, device)) for device in DEVICES},
        "known": list_known_sequences(table_rows["skl"]),
        "planning_milliseconds": {"median": statistics.median(times), "worst": max(times)},
    }
    formatters = tables.format_devices, tables.format_known, tables.format_planning
    print(*(format_part(results) for format_part in formatters), sep="\n\n")
    if options.json:
        options.json.write_text(json.dumps(results, indent=2) + "\n")


if __name__ == "__main__":
    main()
