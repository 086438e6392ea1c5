"""Counts the library calls and gfx90a instructions in OpenCL kernels, for vdialects and LLVM.

Both start from the module that `mlir-translate` imports, and both are then linked with ROCm's
libraries and compiled in the same way.
"""

import argparse
import json
import re
from dataclasses import asdict, dataclass
from pathlib import Path

from harness.toolchain import get_llvm_tool, run_llvm_tool
from tables.amdgpu_calls import format_kernels
from xdsl.context import Context

from vdialects.amdgpu_lib.mangling import find_function_by_symbol
from vdialects.patterns.pipelines import OptimizePass
from vdialects.tools.frontend import load_module
from vdialects.tools.targets.amdgpu import compile_for_device
from vdialects.tools.targets.amdgpu_device import Device
from vdialects.tools.targets.llvm_ir import emit_llvm_ir

KERNEL_FILE = Path(__file__).with_name("amdgpu_kernels.cl")
TOOLS = tuple(map(get_llvm_tool, ("clang", "mlir-translate", "opt")))
RESULT_PATH = Path(__file__).with_name("results") / "amdgpu_calls.json"
PROCESSOR = "gfx90a"
UNSOUND_LLVM_FOLDS = {
    ("distance_weight", False): "is wrong at -0 and -inf",
    ("minkowski", False): "gives NaN for `pow(0, 0)`",
    ("minkowski", True): "gives NaN for `pow(0, 0)`, which relaxed math allows",
    ("compound", True): "gives NaN for `pown(0, 0)`, which relaxed math allows",
    ("integer_power", False): "is poison for the exponent 2^31 - 1",
    ("integer_power", True): "is poison for the exponent 2^31 - 1",
}
"""The inputs on which LLVM's fold changes the result, by kernel name and relaxed-math flag."""


@dataclass(frozen=True)
class Cost:
    call_count: int
    instruction_count: int


def import_opencl(source, *flags, cpu=PROCESSOR):
    """Compile the OpenCL `source` to MLIR, with LLVM's library call simplification disabled."""
    options = f"-x cl -target amdgcn-amd-amdhsa -mcpu={cpu} -nogpulib -O2 -S -emit-llvm"
    text = run_llvm_tool(
        "clang",
        source,
        *options.split(),
        "-mllvm",
        "-amdgpu-simplify-libcall=0",
        *flags,
        "-o-",
        "-",
    )
    return run_llvm_tool("mlir-translate", text, "--import-llvm")


def measure_costs(device, text):
    """Return the `Cost` of each kernel in `text`. Instruction counts include its callees."""
    assembly = compile_for_device(device, text, link=True, assembly=True).decode()
    bodies = dict(re.findall(r"^([\w.]+):.*?\n(.*?)^\.Lfunc_end", assembly, re.M | re.S))
    costs = {}
    for kernel in device.kernels:
        source = re.search(rf"^define [^\n]*@{kernel}\(.*?^}}", text, re.M | re.S)[0]
        calls = [
            name
            for name in re.findall(r"call [^\n]*@(\w+)\(", source)
            if find_function_by_symbol(name)
        ]
        reachable = [kernel]
        for name in reachable:
            reachable += (set(re.findall(r"([\w.]+)@rel32", bodies[name])) & bodies.keys()) - {
                *reachable
            }
        instruction_count = sum(
            len(re.findall(r"^\t[a-z]", bodies[name], re.M)) for name in reachable
        )
        costs[kernel] = Cost(len(calls), instruction_count)
    return costs


def compare_costs(relaxed):
    """Return the vdialects cost and the LLVM cost of each kernel, by name."""
    mlir = import_opencl(KERNEL_FILE.read_text(), *["-cl-fast-relaxed-math"] * relaxed)
    module = load_module(mlir)
    OptimizePass().apply(Context(), module)
    text = emit_llvm_ir(module)
    device = Device.from_module(module)
    unoptimized = run_llvm_tool("mlir-translate", mlir, "--mlir-to-llvmir")
    simplified = run_llvm_tool(
        "opt", unoptimized, "-S", "-passes=amdgpu-simplifylib,dce", "-amdgpu-prelink"
    )
    vdialects_costs, llvm_costs = measure_costs(device, text), measure_costs(device, simplified)
    return {kernel: (vdialects_costs[kernel], llvm_costs[kernel]) for kernel in vdialects_costs}


def describe_tools():
    version = re.search(r"LLVM version (\S+)", run_llvm_tool("opt", "", "--version"))[1]
    return {"llvm": version, "processor": PROCESSOR}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--save", action="store_true", help=f"write {RESULT_PATH.name}")
    options = parser.parse_args()
    kernels = {}
    for mode, relaxed in (("default", False), ("relaxed", True)):
        for kernel, (vdialects_cost, llvm_cost) in compare_costs(relaxed).items():
            kernels.setdefault(kernel, {})[mode] = {
                "vdialects": asdict(vdialects_cost),
                "llvm": asdict(llvm_cost),
                "llvm_deviation": UNSOUND_LLVM_FOLDS.get((kernel, relaxed)),
            }
    results = describe_tools() | {"kernels": kernels}
    print(format_kernels(results))
    if options.save:
        RESULT_PATH.write_text(json.dumps(results, indent=1) + "\n")


if __name__ == "__main__":
    main()
