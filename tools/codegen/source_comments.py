"""Annotates assembly that has line tables with the lines of its source."""

import ast
import os
import re
from contextlib import suppress
from functools import cache
from pathlib import Path

from vdialects.errors import InputError, format_single_line

from ..frontend import read_text

_STRING = r'"(?:[^"\\]|\\.)*"'
_FILE_DIRECTIVE = re.compile(rf"\s*\.file\s+(\d+) (?:({_STRING}) )?({_STRING})")
_LINE_DIRECTIVE = re.compile(r"\s*\.loc\s+(\d+) ([1-9]\d*) ")
_COMMENT_PREFIXES = {"aarch64": "//", "amdgcn": ";"}


def _parse_path(literal: str | None) -> Path:
    """An assembler's escapes are a subset of Python's."""
    return Path(os.fsdecode(ast.literal_eval(f"b{literal}")) if literal else "")


def _read_lines(path: Path) -> list[str]:
    """Return the lines of `path`, or [] if it is no regular text file, as for standard input."""
    with suppress(OSError, InputError):
        if path.is_file():
            with path.open("rb") as file:
                return read_text(file, str(path)).split("\n")
    return []


def add_source_comments(assembly: str, architecture: str) -> str:
    """Return `assembly` with the comment `file:line: text` wherever the source line changes."""
    prefix, read_lines = _COMMENT_PREFIXES.get(architecture, "#"), cache(_read_lines)
    paths: dict[str, Path] = {}
    output: list[str] = []
    previous = None
    for text in assembly.split("\n"):
        output.append(text)
        if match := _FILE_DIRECTIVE.match(text):
            paths[match[1]] = _parse_path(match[2]) / _parse_path(match[3])
        elif (match := _LINE_DIRECTIVE.match(text)) and match[1] in paths:
            path, line = current = paths[match[1]], int(match[2])
            if current != previous:
                source = "".join(read_lines(path)[line - 1 : line])
                output.append(f"\t{prefix} {format_single_line(f'{path.name}:{line}: {source}')}")
            previous = current
    return "\n".join(output)
