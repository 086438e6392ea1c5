"""Locates and runs the project's commands and external tools."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from vdialects.tools.commands import build

ROOT = Path(__file__).parents[2]
BIN_DIRECTORY = Path(sys.executable).parent


def require_tool(name):
    """Return the path of the program `name`. If it is missing, skip the test, or fail in CI."""
    path = shutil.which(name)
    if path is None:
        (pytest.fail if os.environ.get("VD_REQUIRE_TOOLS") else pytest.skip)(f"needs {name}")
    return path


def run_command(name, *arguments, input=None):
    """Run the command `name` that is installed beside this Python."""
    return subprocess.run(
        [BIN_DIRECTORY / name, *map(str, arguments)], input=input, capture_output=True, text=True
    )


def run_vd_build(directory, source, *options):
    (directory / "k.mlir").write_text(source)
    files = [directory / "k.mlir", "-o", directory / "k.o", "--header", directory / "k.h"]
    build.main([*map(str, files), *options])
