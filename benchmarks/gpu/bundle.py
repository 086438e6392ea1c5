"""Builds a directory that checks and times our CUDA objects on a machine with an NVIDIA GPU.

Run `make -j16` in it there; its Makefile lists the other targets. A second build into the same
directory adds to it. The directory holds:

    static/      our objects at the large sizes, as NAME.o or NAME@VARIANT.o, with their remarks
    dynamic/     our objects with dynamic shapes, which are checked at small odd sizes
    reference/   our unoptimised CPU objects, with dynamic shapes
    ports/       the direct CUDA ports
    cases/       the arrays, sizes and calls of each kernel
"""

import argparse
import re
import shutil
import sys
from contextlib import redirect_stdout
from pathlib import Path

from vdialects.tools.commands import build
from vdialects.tools.frontend import load_module
from vdialects.tools.host import choose_machine, configure_threads
from vdialects.tools.targets import get_target
from vdialects.tools.targets.compilation import prepare_for_lowering

from .cases import CASES, GPU_DIRECTORY

HOST_CPU = "x86-64-v3"
OBJECT_KINDS = ("reference", "dynamic", "static")


def build_reference(text, path):
    """Compile the MLIR `text` for the host CPU, without our optimiser, to the object `path`."""
    machine, module = configure_threads(choose_machine(HOST_CPU, None), 1), load_module(text)
    prepare_for_lowering(module, machine, optimize=False, fast_math=False)
    target = get_target(machine)
    target.lower_module(module)
    path.write_bytes(target.emit_object(module))


def build_object(text, path, device):
    """Compile the MLIR `text` with `vd-build` to the object `path`. Keep its input and remarks."""
    source = path.with_suffix(".mlir")
    source.write_text(text)
    options = ["--cpu", HOST_CPU, "--remarks", *(["--device", device] if device != "cpu" else [])]
    with path.with_suffix(".txt").open("w") as remarks, redirect_stdout(remarks):
        build.main([str(source), "-o", str(path), *options])


def add_object(case, kind, path, device):
    """Build the object of `case` at `path`. Report a failure and return False, without raising."""
    # An earlier build must not be measured in place of one that fails.
    path.unlink(missing_ok=True)
    path.with_suffix(".so").unlink(missing_ok=True)
    text = case.format_mlir(case.get_sizes("large"), static=kind == "static")
    try:
        if kind == "reference":
            build_reference(text, path)
        else:
            build_object(text, path, device)
    except (Exception, SystemExit) as error:
        print(f"{path}: {type(error).__name__}: {error}", file=sys.stderr)
        return False
    return True


def build_bundle(directory, cases, kinds=OBJECT_KINDS, variant=None, device="cuda"):
    """Add the runner and the objects of `cases` to `directory`. Return the number of failures."""
    shutil.copytree(GPU_DIRECTORY / "runner", directory, dirs_exist_ok=True)
    shutil.copytree(GPU_DIRECTORY / "ports", directory / "ports", dirs_exist_ok=True)
    host_math = directory / "ports/host-math.mlir"
    build_reference(host_math.read_text(), host_math.with_suffix(".o"))
    for name in ("cases", *OBJECT_KINDS):
        (directory / name).mkdir(exist_ok=True)
    failure_count = 0
    for case in cases:
        (directory / "cases" / f"{case.name}.cu").write_text(case.format_description())
        label = f"{case.name}@{variant}" if variant else case.name
        for kind in kinds:
            if (kind == "static" and not case.has_port) or (kind == "reference" and variant):
                continue
            failure_count += not add_object(case, kind, directory / kind / f"{label}.o", device)
    return failure_count


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("kernels", nargs="*", choices=CASES, metavar="KERNEL", help="default: all")
    add("-o", "--output", type=Path, default=Path("build/gpu-bundle"), metavar="DIRECTORY")
    add("--variant", help="add the objects as KERNEL@VARIANT, to be measured beside KERNEL")
    add("--only", action="append", choices=OBJECT_KINDS, help="build only this kind of object")
    options = parser.parse_args()
    if options.variant and not re.fullmatch(r"[A-Za-z0-9_-]{1,64}", options.variant):
        parser.error(f"--variant takes up to 64 letters, digits, _ and -, got {options.variant!r}")
    cases = [CASES[name] for name in options.kernels or CASES]
    if count := build_bundle(options.output, cases, options.only or OBJECT_KINDS, options.variant):
        sys.exit(f"error: {count} objects were not built; {options.output} holds the others")


if __name__ == "__main__":
    main()
