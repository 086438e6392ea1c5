"""Formats the call and instruction counts of `amdgpu_calls.py` for docs/amdgpu-lib.md."""

from . import format_table


def _format_cells(costs):
    calls, instructions = (
        f"{costs['llvm'][key]} → {costs['vdialects'][key]}"
        for key in ("call_count", "instruction_count")
    )
    return calls, instructions + " †" * bool(costs["llvm_deviation"])


def format_kernels(results):
    kernels = results["kernels"]
    rows = [
        [f"`{name}`", *_format_cells(modes["default"]), *_format_cells(modes["relaxed"])]
        for name, modes in kernels.items()
    ]
    header = ["Kernel", "Calls", "Instructions", "Relaxed: calls", "Relaxed: instructions"]
    deviations = dict.fromkeys(
        f"- In `{name}`, it {costs['llvm_deviation']}."
        for name, modes in kernels.items()
        for costs in modes.values()
        if costs["llvm_deviation"]
    )
    sections = [
        f"The counts are for {results['processor']}, beside LLVM {results['llvm']}.",
        format_table(header, rows, numeric_columns=range(1, len(header))),
        "† LLVM's code does not compute the same function:",
        "\n".join(deviations),
    ]
    return "\n\n".join(sections)
