"""The disk cache of compiled programs. Any I/O error or corrupt entry is a cache miss."""

import hashlib
import os
import pickle
import sys
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path
from types import SimpleNamespace
from typing import Any, cast

import vdialects

from ...patterns import remarks
from ...patterns.debug_state import is_debugging_rules
from .. import files

MAX_BYTES = 1 << 30
_ENTRY_SUFFIX = ".vdc"
_DISK_BLOCK_BYTES = 4096


def get_cache_directory() -> Path | None:
    """Return the cache directory, or None if caching is disabled or there is no valid default."""
    if os.environ.get("VD_NO_CACHE", "0") not in ("", "0") or is_debugging_rules():
        return None
    if configured_directory := os.environ.get("VD_CACHE_DIR"):
        return Path(configured_directory)
    cache_home = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    return Path(cache_home, "vdialects") if os.path.isabs(cache_home) else None


@cache
def compute_compiler_digest() -> str:
    """Return a hash of the vdialects source, and of the Python and library versions."""
    versions = [sys.version, *map(version, ("xdsl", "llvmlite", "islpy", "mpmath", "numpy"))]
    digest = hashlib.sha256(repr(versions).encode())
    # One top-level module per source directory, because an editable install keeps them separate.
    for module_file in (vdialects.__file__, remarks.__file__, files.__file__):
        directory = Path(module_file).parent
        for path in sorted([*directory.rglob("*.py"), *directory.rglob("*.json")]):
            with suppress(OSError):
                digest.update(hashlib.sha256(path.read_bytes()).digest())
    return digest.hexdigest()


class CacheEntry:
    """The cache file of one program. The `repr` of `key` must identify the program completely."""

    def __init__(self, directory: Path, key: object) -> None:
        self._key = hashlib.sha256(ascii((compute_compiler_digest(), key)).encode())
        self._path = directory / (self._key.hexdigest() + _ENTRY_SUFFIX)

    def read_object(self) -> Any:
        """Return the cached object, or None if the entry is missing, corrupt or another user's.

        An entry contains executable code, so one that another user owns is not trusted.
        """
        try:
            with self._path.open("rb") as file:
                if os.fstat(file.fileno()).st_uid != os.geteuid():
                    return None
                checksum = file.read(self._key.digest_size)
                if checksum != hashlib.file_digest(file, self._key.copy).digest():
                    return None
                file.seek(len(checksum))
                value = pickle.load(file)
        except OSError:
            return None
        with suppress(OSError):
            os.utime(self._path)
        return value

    def write_object(self, value: object) -> None:
        """Store `value`, unless it alone exceeds `MAX_BYTES`. Its large buffers are not copied."""
        chunks: list[Any] = []
        pickle.dump(value, cast(Any, SimpleNamespace(write=chunks.append)))
        if sum(memoryview(chunk).nbytes for chunk in chunks) > MAX_BYTES - 2 * _DISK_BLOCK_BYTES:
            return
        digest = self._key.copy()
        for chunk in chunks:
            digest.update(chunk)
        with suppress(OSError):
            self._path.parent.mkdir(0o700, parents=True, exist_ok=True)
            files.write_atomically({self._path: [digest.digest(), *chunks]})
            _evict_entries(self._path.parent)


def _evict_entries(directory: Path) -> None:
    """Delete the least recently used entries until the rest fit in `MAX_BYTES`."""
    entries: list[tuple[int, int, Path]] = []
    for path in directory.glob("[0-9a-f]" * 64 + _ENTRY_SUFFIX):
        with suppress(FileNotFoundError):  # Another process may have evicted it.
            status = path.stat()
            entries.append((status.st_mtime_ns, status.st_size + _DISK_BLOCK_BYTES, path))
    total_bytes = 0
    for _, size, path in sorted(entries, reverse=True):
        total_bytes += size
        if total_bytes > MAX_BYTES:
            path.unlink(missing_ok=True)
