"""Compares `vd-simplify-shuffles` with LLVM's `opt -O3`: IR ops, machine instructions and time.

Both sides get the same input, and go through the same `opt -O3` and `llc -O3`. The vdialects side
runs the pass first. The exit status is 1 if a target is missed.
"""

import argparse
import ctypes
import json
import re
import sys
from functools import partial
from pathlib import Path

import llvmlite.binding as llvm
import numpy as np
from harness.timing import measure_min_times, time_call
from harness.toolchain import run_llvm_tool
from oracles.shuffle_networks import (
    FAMILIES,
    STRUCTURED_NETWORKS,
    build_structured_network,
    generate_family,
)
from tables.shuffles import format_random, format_structured
from xdsl.context import Context

from vdialects.patterns.cpus import get_machine_for_cpu
from vdialects.patterns.vector.simplify_shuffles import SimplifyShufflesPass
from vdialects.tools.codegen.llvm_worker import create_target_machine
from vdialects.tools.frontend import load_module
from vdialects.tools.host_detection import get_host_machine
from vdialects.tools.targets.llvm_ir import emit_llvm_ir

MACHINES = [
    get_machine_for_cpu("x86_64-unknown-linux-gnu", "znver5"),
    get_machine_for_cpu("x86_64-unknown-linux-gnu", "haswell"),
    get_machine_for_cpu("aarch64-unknown-linux-gnu", "neoverse-v2"),
]
MAX_INSTRUCTION_RATIOS = {
    "inserts, 3-4 sources": {"znver5": 0.5, "haswell": 0.55, "neoverse-v2": 0.85}
}
"""The maximum ratio of vdialects to LLVM instructions. For every other family it is 1."""

_UNCOUNTED_INSTRUCTION = re.compile(
    r"""ret|vzeroupper
    | v?(mov|p?broadcast|pmov[sz]x)\w*\s+\.LCPI | mov\w*\s+\$-?\d+, | kmov
    | adrp | ldr\s.*:lo12:""",
    re.VERBOSE,
)
"""Matches `ret` and the materialisation of masks, which a loop would hoist."""


def _run_for_machine(name, machine, text, *options):
    target = f"-mtriple={machine.triple}", f"-mcpu={machine.cpu}"
    return run_llvm_tool(name, text, "-O3", *target, *options)


def optimize_with_llvm(module, machine, *, simplify):
    """Return the LLVM IR of `module` after `opt -O3`. `simplify` runs the vdialects pass first."""
    module = module.clone()
    machine.write_attribute(module)
    if simplify:
        SimplifyShufflesPass().apply(Context(), module)
    return _run_for_machine("opt", machine, emit_llvm_ir(module).encode(), "-S")


def count_instructions(module, machine, *, simplify):
    """Return two rows, by function: the shuffle and insert count, and the instruction count."""
    text = optimize_with_llvm(module, machine, simplify=simplify)
    functions = text.decode().split("\ndefine ")[1:]
    shuffle_counts = [len(re.findall("= (?:shufflevector|insertelement)", f)) for f in functions]
    bodies = re.split(
        r"^f\d+:", _run_for_machine("llc", machine, text).decode(), flags=re.MULTILINE
    )[1:]
    lines = [re.findall(r"^\t([a-z].*)", body, re.MULTILINE) for body in bodies]
    return np.array(
        [shuffle_counts, [sum(not _UNCOUNTED_INSTRUCTION.match(x) for x in body) for body in lines]]
    )


def build_module(networks, method_name):
    return load_module(
        "".join(getattr(network, method_name)(f"f{i}") for i, network in enumerate(networks))
    )


def compare_instruction_counts(networks):
    """Return the LLVM counts and the vdialects counts of `networks`, by CPU."""
    module = build_module(networks, "format_register_function")
    return {
        m.cpu: [count_instructions(module, m, simplify=simplify) for simplify in (False, True)]
        for m in MACHINES
    }


def measure_speedups(networks, round_count=15, iteration_count=20_000):
    """Yield each network's speedup on the host, from interleaved minimum times on data in L1."""
    machine, module = get_host_machine(), build_module(networks, "format_memory_function")
    engines = []
    for simplify in (False, True):
        code = _run_for_machine(
            "llc",
            machine,
            optimize_with_llvm(module, machine, simplify=simplify),
            "-filetype=obj",
        )
        target = create_target_machine(machine.triple, machine.cpu, machine.features)
        engines.append(llvm.create_mcjit_compiler(llvm.parse_assembly(""), target))
        engines[-1].add_object_file(llvm.ObjectFileRef.from_data(code))
        engines[-1].finalize_object()
    signature = ctypes.CFUNCTYPE(None, ctypes.c_void_p, ctypes.c_void_p, ctypes.c_int64)
    memory = np.random.default_rng(0).random(2048, np.float32)
    # One cache-aligned input and output for both sides, half a page apart.
    source = memory.ctypes.data + -memory.ctypes.data % 64
    for index in range(len(networks)):
        sides = [signature(engine.get_function_address(f"f{index}")) for engine in engines]
        calls = [partial(side, source, source + 2048, iteration_count) for side in sides]
        min_times = measure_min_times(time_call, calls, round_count)
        yield min_times[0] / min_times[1]


def measure_networks(networks, timed):
    """Return the IR op counts, the instruction counts by CPU and the speedups of `networks`."""
    counts = compare_instruction_counts(networks)
    return {
        "ir_ops": [side[0].tolist() for side in counts["znver5"]],
        "instructions": {
            cpu: [side[1].tolist() for side in sides] for cpu, sides in counts.items()
        },
        "speedups": list(measure_speedups(networks)) if timed else [],
    }


def summarize_networks(results, indices):
    """Return the totals of the networks at `indices`, as pairs of LLVM's and ours."""

    def sum_sides(sides):
        return [sum(side[i] for i in indices) for side in sides]

    speedups = [results["speedups"][i] for i in indices if results["speedups"]]
    return {
        "ir_ops": sum_sides(results["ir_ops"]),
        "instructions": {cpu: sum_sides(sides) for cpu, sides in results["instructions"].items()},
        "speedup_range": np.percentile(speedups, (0, 50, 100)).round(2).tolist()
        if speedups
        else None,
    }


def find_missed_targets(results):
    for name, row in results["structured"].items():
        if row["ir_ops"][1] > STRUCTURED_NETWORKS[name][-1]:
            yield f"{name} in IR ops"
    for name, row in (results["structured"] | results["random"]).items():
        for cpu, (llvm_count, vdialects_count) in row["instructions"].items():
            if vdialects_count > MAX_INSTRUCTION_RATIOS.get(name, {}).get(cpu, 1) * llvm_count:
                yield f"{name} on {cpu}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=120, help="networks in each random family")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--time", action="store_true", help="also run both sides on this machine")
    parser.add_argument("--json", type=Path, help="a file for the results")
    options = parser.parse_args()
    structured = measure_networks(
        list(map(build_structured_network, STRUCTURED_NETWORKS)), options.time
    )
    results = {
        "cpu": get_host_machine().cpu,
        "llvm": re.search(r"version ([\d.]+)", run_llvm_tool("opt", b"", "--version").decode())[1],
        "count": options.count,
        "seed": options.seed,
        "structured": {
            name: summarize_networks(structured, [i]) for i, name in enumerate(STRUCTURED_NETWORKS)
        },
        "random": {
            name: summarize_networks(
                measure_networks(generate_family(name, options.count, options.seed), options.time),
                range(options.count),
            )
            for name in FAMILIES
        },
    }
    print(format_structured(results), format_random(results), sep="\n\n")
    if options.json:
        options.json.write_text(json.dumps(results, indent=2) + "\n")
    if missed := list(find_missed_targets(results)):
        sys.exit(f"missed: {'; '.join(missed)}")


if __name__ == "__main__":
    main()
