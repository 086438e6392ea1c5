"""The attributes that describe AMD kernels to their runtime, and their form as LLVM metadata."""

from collections.abc import Iterator, Mapping

from xdsl.dialects import llvm
from xdsl.dialects.builtin import (
    I32,
    ArrayAttr,
    BytesAttr,
    DenseArrayBase,
    DictionaryAttr,
    ModuleOp,
    StringAttr,
)
from xdsl.ir import Attribute, Operation
from xdsl.utils.hints import isa

from vdialects.errors import InputError
from vdialects.upstream.llvm.syntax import get_annotations

from ...patterns.attributes import read_attribute
from ...patterns.symbols import find_symbol, has_body
from .llvm_syntax import format_symbol, quote_string

KERNEL_CONVENTION = "amdgpu_kernelcc"
ARGUMENT_FIELDS = {
    f"vd.kernel_arg_{field}": f"kernel_arg_{field}"
    for field in ("name", "type", "base_type", "access_qual", "type_qual")
}
"""The string attributes of a kernel's argument, and the LLVM metadata that each one stands for."""
NAME, TYPE, BASE_TYPE, ACCESS, QUALIFIERS = ARGUMENT_FIELDS
PRINTF_FORMATS = "vd.printf_formats"
"""A module's `llvm.printf.fmts`: the host looks up each record of the printf buffer in them."""
OPENCL_VERSION = "vd.opencl_version"
"""A module's `opencl.ocl.version`, as `array<i32: major, minor>`."""
HANDLE_SECTION = ".amdgpu.kernel.runtime.handle"
"""Holds the variable in which the runtime stores the address of a kernel that kernels enqueue."""

_FIRST_NODE_NUMBER = 1_000_000_000
"""Above the numbers of all other metadata."""
UNKNOWN_LANGUAGE = (
    f"!opencl.ocl.version = !{{!{_FIRST_NODE_NUMBER - 1}}}\n!{_FIRST_NODE_NUMBER - 1} = !{{}}\n"
)
"""The notes name the first version in the linked module, which must not be that of a library."""


def is_kernel(op: Operation) -> bool:
    return isinstance(op, llvm.FuncOp) and op.CConv.cconv_name == KERNEL_CONVENTION


def collect_kernels(module: ModuleOp) -> list[llvm.FuncOp]:
    """Return the AMD kernels that `module` defines."""
    functions = (op for op in module.ops if isinstance(op, llvm.FuncOp))
    return [function for function in functions if is_kernel(function) and has_body(function)]


def get_argument_attributes(kernel: llvm.FuncOp) -> list[Mapping[str, Attribute]]:
    return get_annotations(kernel.arg_attrs, len(kernel.function_type.inputs))


def set_argument_attributes(kernel: llvm.FuncOp, values: list[Mapping[str, Attribute]]) -> None:
    if values:
        kernel.arg_attrs = ArrayAttr(map(DictionaryAttr, values))


def _format_string(value: Attribute, name: str, op: Operation) -> str:
    if not isinstance(value, StringAttr | BytesAttr):
        raise InputError.from_op(op, f"expected a string in {name}, got {value}")
    return f"!{quote_string(value.data)}"


def format_kernel_metadata(kernel: llvm.FuncOp) -> Iterator[str]:
    """Yield the metadata attachments from which LLVM writes the notes on `kernel`."""
    arguments = [
        {BASE_TYPE: attributes[TYPE], **attributes} if TYPE in attributes else attributes
        for attributes in get_argument_attributes(kernel)
    ]
    for key, kind in ARGUMENT_FIELDS.items():
        # Without a list of names, the notes would have the emitter's names for the values.
        if key == NAME or any(key in attributes for attributes in arguments):
            values = (attributes.get(key, StringAttr("")) for attributes in arguments)
            yield f"!{kind} !{{{', '.join(_format_string(v, key, kernel) for v in values)}}}"
    # MLIR's importer drops this attachment, but Clang names the handle after its kernel.
    handle = find_symbol(name := f"{kernel.sym_name.data}.runtime.handle", kernel)
    if isinstance(handle, llvm.GlobalOp) and handle.section == StringAttr(HANDLE_SECTION):
        address_space = handle.addr_space.value.data
        yield f"!associated !{{ptr addrspace({address_space}) {format_symbol(name)}}}"


def format_named_metadata(module: ModuleOp) -> Iterator[str]:
    """Yield the lines of the metadata that the attributes of `module` stand for."""
    nodes: list[tuple[str, str]] = []
    if (version := module.attributes.get(OPENCL_VERSION)) is not None:
        numbers = read_attribute(version)
        if not isa(version, DenseArrayBase[I32]) or len(numbers) != 2:
            message = f"expected array<i32: major, minor> in {OPENCL_VERSION}, got {version}"
            raise InputError.from_op(module, message)
        nodes.append(("opencl.ocl.version", "i32 {}, i32 {}".format(*numbers)))
    if (formats := module.attributes.get(PRINTF_FORMATS)) is not None:
        if not isa(formats, ArrayAttr):
            message = f"expected an array of strings in {PRINTF_FORMATS}, got {formats}"
            raise InputError.from_op(module, message)
        nodes += (("llvm.printf.fmts", _format_string(f, PRINTF_FORMATS, module)) for f in formats)
    for number, (name, operands) in enumerate(nodes, _FIRST_NODE_NUMBER):
        yield f"!{name} = !{{!{number}}}\n!{number} = !{{{operands}}}"  # A repeated name appends.
