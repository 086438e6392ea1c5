"""Measures the end-to-end time of each interface, and the plugin's load time in `xdsl-opt`.

The arguments are the MLIR files to compile. Without any, it writes the manual's result file.
"""

import json
import os
import platform
import subprocess
import sys
import tempfile
import time
from importlib.metadata import version
from pathlib import Path

from harness.kernel_suite import BENCHMARK_DIRECTORY, KERNELS
from tables.interfaces import format_times

from vdialects.tools.host_detection import get_host_machine

RESULT_FILE = BENCHMARK_DIRECTORY / "results/interfaces.json"
BIN = Path(sys.executable).parent
SMALL_INPUT = BENCHMARK_DIRECTORY.parent / "examples/correlate.mlir"
PLUGIN_SCRIPT = """
import time, xdsl.xdsl_opt_main
from importlib.metadata import entry_points
(entry,) = entry_points(group="xdsl.universe", name="vdialects")
start = time.perf_counter()
entry.load()
print(time.perf_counter() - start)
"""
COMPILE_SCRIPT = (
    "import sys, pathlib, vdialects.tools.jit as j; j.compile_module(pathlib.Path(sys.argv[1]))"
)
OPTIMIZE_OPTIONS = ["-p", "vd-set-target{cpu=native},vd-optimize"]
RUN_COMMAND = [BIN / "vd-run", "--threads", "1"]
INTERFACES = {
    "`xdsl-opt -f vd`, no pass": [BIN / "xdsl-opt", "-f", "vd"],
    "`xdsl-opt -f vd`, `vd-optimize`": [BIN / "xdsl-opt", "-f", "vd", *OPTIMIZE_OPTIONS],
    "`vd-opt`, `vd-optimize`": [BIN / "vd-opt", *OPTIMIZE_OPTIONS],
    "`vd-build`": [BIN / "vd-build", "-o", os.devnull],
    "`vd-run`": RUN_COMMAND,
    "`vd-run`, cached": RUN_COMMAND,
    "Import and `compile_module`": [sys.executable, "-c", COMPILE_SCRIPT],
    "Import and `compile_module`, cached": [sys.executable, "-c", COMPILE_SCRIPT],
}
"""Each cached row hits the cache entry that the preceding row wrote."""


def write_large_input(directory):
    names = ["main", *(f"f{index}" for index in range(39))]
    file = Path(directory, "40 x correlate.mlir")
    file.write_text("".join(SMALL_INPUT.read_text().replace("@correlate", f"@{n}") for n in names))
    return file


def time_command(command, cache_directory):
    start = time.perf_counter()
    environment = os.environ | {"VD_CACHE_DIR": cache_directory, "VD_NO_CACHE": "0"}
    subprocess.run(command, env=environment, stdout=subprocess.DEVNULL, check=True)
    return time.perf_counter() - start


def measure_interfaces(files):
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    subprocess.run([sys.executable, "-c", "import vdialects.tools.commands.run"], check=True)
    load_time = min(
        float(subprocess.check_output([sys.executable, "-c", PLUGIN_SCRIPT])) for _ in range(3)
    )
    with tempfile.TemporaryDirectory() as directory:
        files = files or [SMALL_INPUT, KERNELS["adi"].path, write_large_input(directory)]
        seconds = {
            name: [time_command([*command, file], directory) for file in files]
            for name, command in INTERFACES.items()
        }
    return {
        "cpu": get_host_machine().cpu,
        "python": platform.python_version(),
        "xdsl": version("xdsl"),
        "plugin_seconds": load_time,
        "inputs": [file.stem for file in files],
        "seconds": seconds,
    }


def main(paths):
    results = measure_interfaces(list(map(Path, paths)))
    print(format_times(results))
    if not paths:
        RESULT_FILE.write_text(json.dumps(results, indent=2) + "\n")


if __name__ == "__main__":
    main(sys.argv[1:])
