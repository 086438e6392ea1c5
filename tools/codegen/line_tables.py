"""Emits the LLVM metadata from which a back end writes DWARF line tables."""

import os
from collections.abc import Iterator

from xdsl.dialects import llvm
from xdsl.dialects.builtin import ModuleOp, UnitAttr
from xdsl.ir import Operation

from vdialects.errors import find_file_location

from .function_labels import collect_function_labels, is_runtime_function
from .llvm_syntax import quote_string

LINE_TABLES = "vd.line_tables"
"""Marks a module whose code carries the locations of its ops."""
_FIRST_NODE_NUMBER = 2_000_000
"""Above the numbers of the emitter's other metadata."""
_VERSION_KEY = "Debug Info Version"
_LINE_LIMIT, _COLUMN_LIMIT = 1 << 32, 1 << 16


def request_line_tables(module: ModuleOp) -> None:
    module.attributes[LINE_TABLES] = UnitAttr()


def _quote_name(name: str) -> str:
    """Return a literal with the bytes of `name`. DWARF would end the name at a null byte."""
    return quote_string(os.fsencode(name.replace("\0", "\\x00")))


def _read_location(op: Operation) -> tuple[str, int, int] | None:
    """Return the file, line and column of `op`. A number that LLVM cannot hold is 0, or unknown."""
    if (location := find_file_location(op.location)) is None:
        return None
    line, column = location.line.data, location.column.data
    return (
        location.filename.data,
        line if 0 <= line < _LINE_LIMIT else 0,
        column if 0 <= column < _COLUMN_LIMIT else 0,
    )


class LineTable:
    """Returns the `!dbg` attachments of a module's functions and instructions, in their order."""

    def __init__(self, module: ModuleOp) -> None:
        self._labels = collect_function_labels(module)
        self._has_version = any(
            op.name == "llvm.module_flags" and f'"{_VERSION_KEY}"' in str(op) for op in module.ops
        )
        self._nodes: list[str] = []
        locations = filter(None, map(_read_location, module.ops))
        self._main_file, *_ = _read_location(module) or next(locations, ("<source>",))
        self._unit = self._add_node(
            f"distinct !DICompileUnit(language: DW_LANG_C, {self._format_file(self._main_file)}, "
            'producer: "vdialects", isOptimized: true, emissionKind: FullDebug)'
        )
        self._function: tuple[str, str] | None = None
        """The file and the node of the current function."""

    def _add_node(self, text: str) -> str:
        name = f"!{_FIRST_NODE_NUMBER + len(self._nodes)}"
        self._nodes.append(f"{name} = {text}")
        return name

    def _format_file(self, name: str) -> str:
        directory = _quote_name(os.getcwd())
        return f"file: !DIFile(filename: {_quote_name(name)}, directory: {directory})"

    def enter_function(self, op: llvm.FuncOp) -> str:
        """Return the attachment of `op`. The runtime has none, so it takes its callers' lines."""
        self._function = None
        if is_runtime_function(op):
            return ""
        file, line, _ = _read_location(op) or (self._main_file, 0, 0)
        node = self._add_node(
            f"distinct !DISubprogram(name: {_quote_name(self._labels[op.sym_name.data])}, "
            f"{self._format_file(file)}, line: {line}, scopeLine: {line}, unit: {self._unit}, "
            "type: !DISubroutineType(types: !{}), spFlags: DISPFlagDefinition | DISPFlagOptimized)"
        )
        self._function = file, node
        return f"!dbg {node}"

    def attach_location(self, op: Operation, text: str) -> str:
        """Return `text`, whose first line is the instruction of `op`, with the location of `op`."""
        if self._function is None:
            return text
        function_file, scope = self._function
        file, line, column = _read_location(op) or (function_file, 0, 0)
        if file != function_file:
            scope = (
                f"!DILexicalBlockFile(scope: {scope}, {self._format_file(file)}, discriminator: 0)"
            )
        instruction, newline, rest = text.partition("\n")
        location = f"!DILocation(line: {line}, column: {column}, scope: {scope})"
        return f"{instruction}, !dbg {location}{newline}{rest}"

    def list_metadata(self) -> Iterator[str]:
        """Yield the lines that end the module. LLVM appends to the flags of an earlier line."""
        yield f"!llvm.dbg.cu = !{{{self._unit}}}"
        if not self._has_version:
            version = self._add_node(f'!{{i32 2, !"{_VERSION_KEY}", i32 3}}')
            yield f"!llvm.module.flags = !{{{version}}}"
        yield from self._nodes
