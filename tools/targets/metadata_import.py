"""Copies the kernel metadata that MLIR's importer drops from Clang's LLVM IR to attributes."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import llvmlite.binding
from xdsl.context import Context
from xdsl.dialects import llvm
from xdsl.dialects.builtin import ArrayAttr, BytesAttr, DenseArrayBase, ModuleOp, StringAttr, i32
from xdsl.ir import Attribute
from xdsl.passes import ModulePass

from vdialects.errors import InputError, format_single_line

from ...patterns.values import get_constant_integer
from ..codegen.kernel_metadata import (
    ACCESS,
    ARGUMENT_FIELDS,
    NAME,
    OPENCL_VERSION,
    PRINTF_FORMATS,
    collect_kernels,
    get_argument_attributes,
    set_argument_attributes,
)
from ..codegen.llvm_syntax import format_llvm_type
from .metadata_recovery import PRINTF_ALLOCATOR, collect_printf_calls, get_producer

_llvm: Any = llvmlite.binding

# llvmlite has no API for metadata. These match LLVM's printer, whose strings escape every quote.
_NODE = re.compile(r"^(![\w.]+) = (?:distinct )?!\{(.*)\}$", re.MULTILINE)
_OPERAND = re.compile(r'!"[^"]*"|[^,\s][^,]*')
_DEFINITION = re.compile(r'^define [^@\n]*@(?:"[^"]*"|[^(]*)\((.*)$', re.MULTILINE)
_ATTACHMENT = re.compile(r'"[^"]*"|!([\w.]+) (!\d+)')
_RECORD_SIZE = re.compile(rf"call [^\n]*@{PRINTF_ALLOCATOR}\(i32 (?:noundef )?(\d+)\)")


def _parse_string(operand: str) -> Attribute:
    """Return the metadata string `operand` as an attribute."""
    data = re.sub(
        rb"\\(\\|[0-9A-F]{2})",
        lambda escape: b"\\" if escape[1] == b"\\" else bytes([int(escape[1], 16)]),
        operand[2:-1].encode(),
    )
    try:
        return StringAttr(data.decode())
    except UnicodeDecodeError:
        return BytesAttr(data)


@dataclass(frozen=True)
class _Function:
    names: list[str]
    """The names of the arguments, which Clang omits by default."""
    pointer_types: list[str]
    """The type of each argument that is a pointer, and "" for the others."""
    attachments: dict[str, str]


class _SourceModule:
    """The metadata of a file of LLVM IR."""

    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            text = path.read_text(encoding="utf-8-sig")
            with _llvm.create_context() as context, _llvm.parse_assembly(text, context) as module:
                text = str(module)
                definitions = [f for f in module.functions if not f.is_declaration]
                self.functions = {
                    function.name: _Function(
                        [argument.name for argument in function.arguments],
                        [str(a.type) * a.type.is_pointer for a in function.arguments],
                        dict(_ATTACHMENT.findall(header)),
                    )
                    for function, header in zip(definitions, _DEFINITION.findall(text), strict=True)
                }
                self.symbols = {function.name for function in module.functions}
        except OSError as error:
            raise InputError(f"{path}: {error.strerror}") from None
        except (RuntimeError, UnicodeDecodeError) as error:
            raise InputError(f"{path}: is not LLVM IR text: {format_single_line(error)}") from None
        self.nodes = {name: _OPERAND.findall(operands) for name, operands in _NODE.findall(text)}
        self.record_sizes = set(map(int, _RECORD_SIZE.findall(text)))

    def get_strings(self, node: str) -> list[Attribute]:
        return [_parse_string(text) for text in self.nodes.get(node, ()) if text.startswith('!"')]

    def get_named_strings(self, name: str) -> list[Attribute]:
        return [text for node in self.nodes.get(name, ()) for text in self.get_strings(node)]

    def find_difference(self, module: ModuleOp) -> str | None:
        """Return why `module` cannot have been imported from this file, or None."""
        for kernel in collect_kernels(module):
            if (function := self.functions.get(name := kernel.sym_name.data)) is None:
                return f"it has no kernel @{name}"
            pointer_types = [
                format_llvm_type(type) if isinstance(type, llvm.LLVMPointerType) else ""
                for type in kernel.function_type.inputs
            ]
            if pointer_types != function.pointer_types:
                return f"its @{name} has other arguments"
        sizes = {get_constant_integer(call.operands[0]) for call in collect_printf_calls(module)}
        return None if sizes - {None} == self.record_sizes else "it has other calls of printf"

    def copy_metadata(self, module: ModuleOp) -> None:
        for kernel in collect_kernels(module):
            function = self.functions[kernel.sym_name.data]
            fields: dict[str, list[Attribute]] = {NAME: list(map(StringAttr, function.names))}
            for key, kind in ARGUMENT_FIELDS.items():
                if kind in function.attachments:
                    fields[key] = self.get_strings(function.attachments[kind])
            arguments = [dict(attributes) for attributes in get_argument_attributes(kernel)]
            for key, values in fields.items():
                for attributes, value in zip(arguments, values, strict=False):
                    if value != StringAttr("none" if key == ACCESS else ""):
                        attributes[key] = value
            set_argument_attributes(kernel, [*arguments])
        if formats := self.get_named_strings("!llvm.printf.fmts"):
            module.attributes[PRINTF_FORMATS] = ArrayAttr(formats)
        for node in self.nodes.get("!opencl.ocl.version", ())[:1]:
            if version := re.fullmatch(r"i32 (\d+) i32 (\d+)", " ".join(self.nodes.get(node, ()))):
                numbers = list(map(int, version.groups()))
                module.attributes[OPENCL_VERSION] = DenseArrayBase.from_list(i32, numbers)


def import_metadata(module: ModuleOp, path: Path) -> None:
    """Give `module` the metadata of the LLVM IR in `path`, from which it was imported."""
    source = _SourceModule(path)
    if difference := source.find_difference(module):
        raise InputError(f"{path}: the module was not imported from this file: {difference}")
    source.copy_metadata(module)


def import_adjacent_metadata(module: ModuleOp, module_path: Path) -> str | None:
    """Import the metadata of `k.ll` if `k.mlir` is its translation. Return a note for the user."""
    path, producer = module_path.with_suffix(".ll"), get_producer(module)
    has_metadata = module.attributes.keys() & {OPENCL_VERSION, PRINTF_FORMATS}
    if has_metadata or not producer or not path.is_file():
        return None
    try:
        source = _SourceModule(path)
    except InputError as error:
        return f"ignoring {error}"
    # The user did not name this file, so it must match more closely than one that they did.
    names = {op.sym_name.data for op in module.ops if isinstance(op, llvm.FuncOp)}
    difference = source.find_difference(module)
    if StringAttr(producer) not in source.get_named_strings("!llvm.ident"):
        difference = "another compiler wrote it"
    elif any(not name.startswith("llvm.") for name in names ^ source.symbols):
        difference = difference or "it has other functions"
    if difference:
        return f"ignoring {path}: {difference}"
    source.copy_metadata(module)
    return f"reading kernel metadata from {path}"


@dataclass(frozen=True)
class ImportMetadataPass(ModulePass):
    """Copy the types of AMD kernels' arguments and their `printf` formats from Clang's LLVM IR."""

    name = "vd-import-metadata"
    file: str = ""
    """The `.ll` file that `mlir-translate --import-llvm` turned into this module."""

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        if not self.file:
            raise InputError(f'{self.name} needs a file, as in {self.name}{{file="kernels.ll"}}')
        import_metadata(op, Path(self.file))
