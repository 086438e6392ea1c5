"""Names and runs the LLVM and MLIR tools that the benchmarks compare with."""

import subprocess

LLVM_VERSION = 22


def get_llvm_tool(name):
    """Return Debian's name for the LLVM tool `name`."""
    return f"{name}-{LLVM_VERSION}"


def run_llvm_tool(name, data, *options):
    """Run the tool `name` on `data`, and return its output: text for text, and bytes for bytes."""
    command = [get_llvm_tool(name), *options]
    return subprocess.check_output(command, input=data, text=isinstance(data, str))
