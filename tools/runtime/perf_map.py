"""Names loaded code for Linux's `perf`, in the file `/tmp/perf-PID.map`."""

import os
from collections.abc import Collection, Mapping

from vdialects.errors import UnsupportedError, format_single_line

from .loader import Library

_mapped_libraries: list[Library] = []
"""They stay loaded, because a map cannot say that an address has been reused."""


def is_perf_map_requested() -> bool:
    return os.environ.get("VD_PERF_MAP", "0") not in ("", "0")


def append_perf_map(library: Library, exports: Collection[str], labels: Mapping[str, str]) -> None:
    """Write a line for each function of `library` in `labels`."""
    lines = [
        f"{address:x} {size:x} {format_single_line(labels[name])}\n"
        for name, address, size in library.locate_symbols(exports)
        if name in labels
    ]
    # `perf` fixes the path. Other compilers in this process append to the file too.
    path = f"/tmp/perf-{os.getpid()}.map"
    flags = os.O_WRONLY | os.O_CREAT | os.O_APPEND | os.O_NOFOLLOW
    try:
        with open(os.open(path, flags, 0o600), "ab") as file:
            file.write("".join(lines).encode())
    except OSError as error:
        raise UnsupportedError(f"VD_PERF_MAP is set, but {path}: {error.strerror}") from None
    _mapped_libraries.append(library)
