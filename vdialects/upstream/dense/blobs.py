"""Keeps the data of large constants beside a module's text, as bytes.

    dense<"0x0000803F...">    ==>    dense<"0x#<SHA-256 of the bytes>">

The text is then cheap to lex, hash and copy, and still identifies the program.
"""

import re
from collections.abc import Iterable, Iterator, Mapping
from hashlib import sha256
from io import BytesIO
from typing import Self

from ...errors import InputError
from .. import limits

MIN_BLOB_BYTES = 4096
RESOURCE_HEADER_BYTES = 4
"""A dialect resource starts with its alignment."""
_LONG_LITERAL = re.compile(rb'"0x(?=[0-9A-Fa-f]{%d})' % (2 * MIN_BLOB_BYTES))
_LOOKAHEAD_BYTES = 2 * MIN_BLOB_BYTES + len('"0x')
_CONTEXT_BYTES = 256
_REFERENCE = re.compile(r"#([0-9a-f]{64})")
_DIGITS = re.compile(rb"[0-9A-Fa-f]*")


class ModuleText(str):
    """MLIR text, and the `blobs` that it refers to by digest. A pickle holds both."""

    blobs: Mapping[str, bytes]

    def __new__(cls, text: str, blobs: Mapping[str, bytes] = {}) -> Self:
        self = super().__new__(cls, text)
        self.blobs = blobs
        return self


def _get_blobs(text: str) -> Mapping[str, bytes]:
    return text.blobs if isinstance(text, ModuleText) else {}


def add_blob(data: bytes, blobs: dict[str, bytes]) -> str:
    """Add `data` to `blobs`, and return the text that replaces its digits."""
    blobs.setdefault(digest := sha256(data).hexdigest(), data)
    return f"#{digest}"


def decode_literal(literal: str, text: str, header_bytes: int = 0) -> bytes | None:
    """Return the bytes of `literal`, a `0x...` string in `text`, or None if it is malformed.

    The first `header_bytes` are dropped.
    """
    digits, has_blob, digest = literal.partition("#")
    try:
        data = bytes.fromhex(digits[2:] if digits.startswith("0x") else "?")
    except ValueError:
        return None
    if not has_blob:
        return data[header_bytes:] if len(data) >= header_bytes else None
    return _get_blobs(text).get(digest) if len(data) == header_bytes else None


def expand_blobs(part: str, text: str) -> str:
    """Return `part` of `text`, with the digits of each blob instead of its digest."""
    blobs = _get_blobs(text)
    return _REFERENCE.sub(lambda m: blobs[m[1]].hex().upper() if m[1] in blobs else m[0], part)


def _decode_digits(buffer: bytes, chunks: Iterator[bytes], max_bytes: int) -> tuple[bytes, bytes]:
    """Decode the digits at the start of `buffer`, which `chunks` continue. Also return the rest."""
    data = BytesIO()
    while True:
        end = quote if (quote := buffer.find(b'"')) >= 0 else len(buffer)
        try:
            decoded = bytes.fromhex(buffer[: end & -2])
        except ValueError:
            decoded = b""
        if len(decoded) != end // 2:  # What follows is a comment, or an error for the parser.
            end = next(_DIGITS.finditer(buffer)).end()
            decoded = bytes.fromhex(buffer[: end & -2])
        data.write(decoded)
        is_last = end < len(buffer) or data.tell() > max_bytes
        buffer = buffer[end & -2 :]
        if is_last or not (chunk := next(chunks, b"")):
            return data.getvalue(), buffer
        buffer += chunk


def extract_blobs(source: Iterable[bytes], name: str) -> tuple[bytearray, dict[str, bytes]]:
    """Return the text that the chunks `source` form, without its long literals, and their blobs."""
    text, blobs, buffer, chunks = bytearray(), dict[str, bytes](), b"", iter(source)
    free_bytes, is_at_end = limits.MAX_DATA_BYTES, False
    while buffer or not is_at_end:
        if (match := _LONG_LITERAL.search(buffer)) is None:
            is_at_end = not (chunk := next(chunks, b""))
            end = len(buffer) if is_at_end else max(len(buffer) - _LOOKAHEAD_BYTES, 0)
            text += buffer[:end]
            buffer = buffer[end:] + chunk
        else:
            text += buffer[: match.start()]
            context = text[-_CONTEXT_BYTES:].rstrip()
            # A string follows a colon only in the file's dialect resources.
            start = match.end() + 2 * RESOURCE_HEADER_BYTES * context.endswith(b":")
            text += buffer[match.start() : start]
            buffer = buffer[start:]
            if context.endswith((b"dense<", b":")):
                data, buffer = _decode_digits(buffer, chunks, free_bytes)
                if (free_bytes := free_bytes - len(data)) < 0:
                    limit = limits.MAX_DATA_BYTES >> 30
                    raise InputError(f"{name}: the constants may hold at most {limit} GiB")
                text += add_blob(data, blobs).encode()
        if len(text) > limits.MAX_INPUT_BYTES:
            raise InputError(f"{name}: the input may be at most {limits.MAX_INPUT_BYTES >> 20} MiB")
    return text, blobs
