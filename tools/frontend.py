"""Parses and verifies programs: the `vd` frontend, and one-line parse errors."""

from collections.abc import Iterable
from contextlib import nullcontext
from dataclasses import dataclass
from functools import cache, partial
from io import BytesIO, StringIO, TextIOWrapper
from pathlib import Path
from typing import IO

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.universe import Universe
from xdsl.utils.exceptions import ParseError
from xdsl.utils.frontend import Frontend

from vdialects.errors import InputError, format_single_line
from vdialects.upstream import refine_nested_ops
from vdialects.upstream.dense.blobs import ModuleText, extract_blobs
from vdialects.upstream.parser import VdParser
from vdialects.upstream.printer import BlobPrinter
from vdialects.upstream.verifier import verify_module

from ..patterns.normalize.weights import inline_weights
from ..patterns.stencils import lower_stencils

_CHUNK_BYTES = 1 << 18


@dataclass(frozen=True)
class VdFrontend(Frontend):
    """Parse MLIR text, including the ops and syntax that xDSL lacks."""

    name = "vd"
    no_implicit_module: bool = False
    """Reject input that is not a single `module`, instead of wrapping it in one."""

    def parse(
        self, ctx: Context, input: IO[bytes] | str, input_name: str = "input", first_line: int = 1
    ) -> ModuleOp:
        text = read_text(input, input_name)
        parser = VdParser(ctx, text, input_name, first_line)
        return parser.parse_module(not self.no_implicit_module)


def _decode_chunks(chunks: Iterable[bytes], name: str) -> ModuleText:
    data, blobs = extract_blobs(chunks, name)
    if data.startswith(b"ML\xefR"):
        raise InputError(f"{name}: this is MLIR bytecode; run mlir-opt on it first, to get text")
    try:
        return ModuleText(TextIOWrapper(BytesIO(data), "utf-8-sig").read(), blobs)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(f"{name}:{line}: the file is not UTF-8 text") from None


def read_text(source: IO[bytes] | str, name: str) -> ModuleText:
    """Decode `source` as UTF-8, with an optional byte-order mark and universal newlines.

    It is read in chunks, so the digits of large constants are never all in memory.
    """
    if isinstance(source, ModuleText):
        return source
    if not isinstance(source, str):
        return _decode_chunks(iter(partial(source.read, _CHUNK_BYTES), b""), name)
    pieces = (source[k : k + _CHUNK_BYTES] for k in range(0, len(source), _CHUNK_BYTES))
    return _decode_chunks((piece.encode(errors="surrogatepass") for piece in pieces), name)


get_multiverse = cache(Universe.get_multiverse)
"""Cached, because plugin discovery reads the metadata of every installed package."""


def create_full_context() -> Context:
    """Return a context with the dialects of xDSL and of every installed plugin."""
    ctx = Context()
    for name, dialect in get_multiverse().all_dialects.items():
        ctx.register_dialect(name, dialect)
    return ctx


def format_parse_error(error: ParseError) -> str:
    return f"{error.span.get_location()}: {format_single_line(error.msg)}"


def read_module(
    source: str | Path | ModuleOp, name: str = "<source>", *, ctx: Context | None = None
) -> ModuleOp:
    """Return a new, verified module from MLIR text, a file, or a module, which is cloned.

    Unlike `load_module`, it changes no op.
    """
    if isinstance(source, ModuleOp):
        module = source.clone()
    else:
        name = str(source) if isinstance(source, Path) else name
        try:
            with source.open("rb") if isinstance(source, Path) else nullcontext(source) as file:
                module = VdFrontend().parse(ctx or create_full_context(), file, name)
        except OSError as error:
            raise InputError(f"{name}: {error.strerror}") from None
        except ParseError as error:
            raise InputError(format_parse_error(error)) from None
        if module.body.block.first_op is None:  # As after a failed command in a pipeline.
            raise InputError(f"{name}: the input is empty")
    verify_module(module)
    return module


def load_module(
    source: str | Path | ModuleOp, name: str = "<source>", *, ctx: Context | None = None
) -> ModuleOp:
    """Return a new, verified module from MLIR text, a file, or a module, which is cloned.

    Stencil fields are lowered to memrefs, so that the functions have the types that callers see.
    `ctx` defaults to a context with every installed dialect.
    """
    inline_weights(module := read_module(source, name, ctx=ctx))
    lower_stencils(module)
    return module


def verify_pass_output(module: ModuleOp, pass_name: str) -> None:
    """Verify `module` after a pass of another project's, and name that pass in the error."""
    refine_nested_ops(module)
    try:
        verify_module(module)
    except InputError as error:
        raise InputError(f"after the pass {pass_name}: {error}") from None


def serialize_module(module: ModuleOp) -> ModuleText:
    """Return text that parses to `module`, with its locations."""
    printer = BlobPrinter(stream := StringIO(), print_generic_format=True, print_debuginfo=True)
    printer.print_op(module)
    return ModuleText(stream.getvalue(), printer.blobs)
