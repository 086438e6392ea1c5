"""Finds ROCm's device libraries, and links code objects."""

import os
import shutil
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

from vdialects.errors import UnsupportedError

from ..codegen.subprocesses import summarize_stderr

PATH_VARIABLE = "ROCM_DEVICE_LIB_PATH"
_DEVICE_LIBRARIES = ("opencl.bc", "ockl.bc", "ocml.bc")
_SEARCH_DIRECTORIES = (
    "/opt/rocm/amdgcn/bitcode",
    "/usr/lib/*/amdgcn/bitcode",
    "/usr/lib*/amdgcn/bitcode",
    "/usr/lib/llvm-*/lib/clang/*/amdgcn/bitcode",
)
_LINKERS = ("ld.lld", *(f"ld.lld-{release}" for release in range(23, 16, -1)))


def find_device_libraries() -> list[Path]:
    """Return the paths of ROCm's device libraries, in link order."""
    configured_directory = os.environ.get(PATH_VARIABLE)
    candidates = (
        directory
        for pattern in _SEARCH_DIRECTORIES
        for directory in sorted(Path("/").glob(pattern[1:]))
    )
    for directory in [Path(configured_directory)] if configured_directory else candidates:
        if all((directory / name).is_file() for name in _DEVICE_LIBRARIES):
            return [directory / name for name in _DEVICE_LIBRARIES]
    raise UnsupportedError(
        "ROCm's device libraries are not "
        f"{f'in {configured_directory}' if configured_directory else 'installed'}: install the "
        f"package rocm-device-libs, or set {PATH_VARIABLE} to the directory of ocml.bc"
    )


def find_linker() -> str:
    if (path := next(filter(None, map(shutil.which, _LINKERS)), None)) is None:
        raise UnsupportedError("a code object is linked by ld.lld: install the package lld")
    return path


def link_code_object(linker: str, object_code: bytes, cpu: str) -> bytes:
    """Return `object_code`, a relocatable object or optimised bitcode, as a shared object."""
    is_bitcode = object_code.startswith(b"BC")
    options = ["--lto-O0", "--lto-CGO3", f"-plugin-opt=mcpu={cpu}"] * is_bitcode
    with TemporaryDirectory() as directory:
        relocatable, linked = Path(directory, "kernels.o"), Path(directory, "kernels.hsaco")
        relocatable.write_bytes(object_code)
        process = subprocess.run(
            [linker, "-shared", "--no-undefined", *options, relocatable.name, "-o", linked.name],
            capture_output=True,
            cwd=directory,
        )
        if process.returncode:
            raise UnsupportedError(f"cannot link the kernels: {summarize_stderr(process.stderr)}")
        return linked.read_bytes()
