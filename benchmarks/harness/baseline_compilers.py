"""Finds the baseline C compilers of the loop benchmark."""

import os
import re
import subprocess
import sys
from pathlib import Path

from harness.kernel_suite import EXACT_FLAGS

REFERENCE_COMPILER = "clang"
"""The baseline compiler whose outputs all other outputs are compared with."""


def get_compiler_version(compiler):
    process = subprocess.run([compiler, "-dumpfullversion", "-dumpversion"], capture_output=True)
    return tuple(map(int, re.findall(rb"\d+", process.stdout)))


def find_newest_compiler(name):
    """Return the newest of `name`, `name-<version>` and conda's `<triple>-name` on `PATH`."""
    pattern = re.compile(rf"({os.uname().machine}-[\w-]+-)?{name}(-\d+)?")
    directories = map(Path, os.get_exec_path())
    candidates = [
        p for f in directories for p in sorted(f.glob(f"*{name}*")) if pattern.fullmatch(p.name)
    ]
    if not candidates:
        sys.exit(f"error: no {name} is on the path; name one with --{name}")
    return str(max(candidates, key=get_compiler_version))


def build_baseline_commands(gcc, clang, cpu, fast_math):
    """Return the command of each baseline compiler by name, and exit if one does not work."""
    cpu_option = "-march" if os.uname().machine == "x86_64" else "-mcpu"
    flags = [
        "-O3",
        f"{cpu_option}={cpu or 'native'}",
        *(["-ffast-math"] if fast_math else EXACT_FLAGS),
    ]
    gcc, clang = gcc or find_newest_compiler("gcc"), clang or find_newest_compiler("clang")
    polly = [clang, *flags, "-mllvm", "-polly"]
    commands = {
        "gcc": [gcc, *flags],
        REFERENCE_COMPILER: [clang, *flags],
        "polly": polly,
        "stripmine": [*polly, "-mllvm", "-polly-vectorizer=stripmine"],
    }
    for name, command in commands.items():
        probe_command = [*command, "-c", "-x", "c", os.devnull, "-o", os.devnull]
        try:
            subprocess.run(probe_command, check=True)
        except OSError, subprocess.CalledProcessError:
            sys.exit(f"error: the baseline compiler '{name}' failed: {' '.join(command)}")
    return commands


def describe_command(command):
    """Return the compiler version and the flags of `command`, without its path."""
    kind = "Clang" if "clang" in Path(command[0]).name else "GCC"
    return f"{kind} {'.'.join(map(str, get_compiler_version(command[0])))} {' '.join(command[1:])}"
