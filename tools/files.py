"""Reads programs from files, and writes output files atomically."""

import os
import secrets
import shutil
import sys
from collections.abc import Mapping, Sequence
from contextlib import nullcontext, suppress
from pathlib import Path

from vdialects.errors import InputError
from vdialects.upstream.dense.blobs import ModuleText

from .frontend import read_text


def read_program(path: Path | None) -> tuple[ModuleText, str]:
    """Return the text of `path`, or of stdin if it is None, and a file name for diagnostics."""
    name = "<stdin>" if path is None else str(path)
    try:
        with nullcontext(sys.stdin.buffer) if path is None else path.open("rb") as stream:
            return read_text(stream, name), name
    except OSError as error:
        raise InputError(f"{name}: {error.strerror}") from None


def _write_file(path: Path, data: bytes | Sequence[bytes]) -> None:
    with path.open("wb") as file:
        file.writelines([data] if isinstance(data, bytes) else data)


def write_atomically(contents: Mapping[Path, bytes | Sequence[bytes]]) -> None:
    """Write `contents` to temporary files, and rename them only after all writes succeed.

    Symbolic links are followed, and file modes are preserved.
    """
    temporary_paths: dict[Path, Path] = {}
    path = None
    try:
        for path, data in contents.items():
            if path.exists() and not path.is_file():
                _write_file(path, data)  # A device or a pipe, which must not be replaced.
                continue
            target = path.resolve()
            temporary_path = temporary_paths[target] = target.with_name(
                f".vd-{secrets.token_hex(8)}.tmp"
            )
            _write_file(temporary_path, data)
            if target.exists():
                shutil.copymode(target, temporary_path)
        for path, temporary_path in temporary_paths.items():
            os.replace(temporary_path, path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        for temporary_path in temporary_paths.values():
            with suppress(OSError):
                temporary_path.unlink()
