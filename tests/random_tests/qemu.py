"""Runs AArch64 code under QEMU, through the same interface as `Program`."""

import ctypes
import struct
import subprocess
import tempfile
import weakref
from functools import cache
from pathlib import Path
from unittest import mock

import numpy as np

from vdialects.tools.runtime.function import Function

from .guard_pages import get_accessible_pages

QEMU_TOOLS = _COMPILER, _EMULATOR = "aarch64-linux-gnu-gcc", "qemu-aarch64"
_SYSROOT = "/usr/aarch64-linux-gnu"
_TIMEOUT_SECONDS = 60
_WORD = struct.Struct("<Q")


class EmulatorError(Exception):
    """The emulated process ended during a call."""


@cache
def _build_driver():
    """Return the directory, which lasts as long as this process, and the driver in it."""
    directory = tempfile.TemporaryDirectory(delete=False)
    weakref.finalize(directory, directory.cleanup)
    driver = Path(directory.name, "driver")
    source = Path(__file__).with_name("qemu_driver.c")
    subprocess.run([_COMPILER, "-O1", "-rdynamic", source, "-o", driver], check=True)
    return directory, driver


class EmulatedProgram:
    """Arrays must come from `allocate_with_guard_pages`. Results may not be memrefs."""

    def __init__(self, compiled):
        self.remarks = compiled.remarks
        self._signatures = {signature.name: signature for signature in compiled.signatures}
        directory, self._driver = _build_driver()
        self._library = Path(tempfile.mkdtemp(dir=directory.name), "program.so")
        object_file = self._library.with_suffix(".o")
        object_file.write_bytes(compiled.code)
        subprocess.run([_COMPILER, "-shared", object_file, "-o", self._library, "-lm"], check=True)
        weakref.finalize(self, self._library.unlink, missing_ok=True)
        object_file.unlink()

    def __getitem__(self, name):
        return _EmulatedFunction(self, self._signatures[name])


class _EmulatedFunction:
    def __init__(self, program, signature):
        self._function = Function(signature, 0, None, program)
        command = [_EMULATOR, "-L", _SYSROOT, program._driver, program._library, signature.entry]
        self._process = subprocess.Popen(
            ["timeout", str(_TIMEOUT_SECONDS), *command],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        weakref.finalize(self, self._process.communicate)

    def _read(self, size):
        if len(data := self._process.stdout.read(size)) != size:
            raise EmulatorError(f"QEMU ended with exit code {self._process.wait()}")
        return data

    def __call__(self, *arguments):
        slots = zip(self._function.signature.arguments, arguments, strict=True)
        pages = (get_accessible_pages(value) for slot, value in slots if slot.kind == "array")
        regions = {region.ctypes.data: region for region in pages}

        def call_entry(buffer):
            request = [_WORD.pack(len(regions))]
            for address, region in regions.items():
                request += [_WORD.pack(address), _WORD.pack(region.size), region.tobytes()]
            self._process.stdin.write(b"".join([*request, _WORD.pack(len(buffer)), bytes(buffer)]))
            self._process.stdin.flush()
            for region in regions.values():
                region[:] = np.frombuffer(self._read(region.size), np.uint8)
            reply = self._read(len(buffer))
            if not isinstance(buffer, bytes):
                ctypes.memmove(buffer, reply, len(reply))
            return self._read(*_WORD.unpack(self._read(_WORD.size))) or None

        with mock.patch.object(self._function, "_entry", call_entry):
            return self._function(*arguments)
