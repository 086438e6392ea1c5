"""Generates the C header for an object file. Every name from the program is sanitised."""

import hashlib
import re
from collections.abc import Iterable, Sequence

from ...patterns.device import CUDA, OPENCL
from ...patterns.llvm_builder.symbols import C_INTERFACE_PREFIX
from ..runtime.signature import Signature, ValueSpec

_C_TYPES = {"bool": "bool", "float16": "_Float16", "float32": "float", "float64": "double"}
_DEVICE_NOTES = {
    CUDA: ["/* Link with -lcuda. An array may be in host memory or in device memory. */\n"],
    OPENCL: ["/* Link with -lOpenCL. Arrays are in host memory. */\n"],
}
_UNSAFE_IN_COMMENTS = re.compile(r"[^A-Za-z0-9_ <>\[\]?,:.-]")


def _sanitize_identifier(name: str) -> str:
    return re.sub(r"[^A-Za-z0-9_]", "_", name)


def _format_comment(text: str) -> str:
    """Return `text` as a C comment, without characters that could end it or splice lines."""
    return f"/* {_UNSAFE_IN_COMMENTS.sub('_', text)} */"


def assign_c_names(names: Iterable[str]) -> dict[str, str]:
    """Map each function name to a unique C identifier: MLIR's interface name, if that is valid."""
    names = list(names)
    c_names = {
        name: C_INTERFACE_PREFIX + name for name in names if _sanitize_identifier(name) == name
    }
    used_names = set(c_names.values())
    for name in names:
        if name not in c_names:
            c_name = C_INTERFACE_PREFIX + _sanitize_identifier(name)
            while c_name in used_names:
                c_name += "_"
            used_names.add(c_names.setdefault(name, c_name))
    return c_names


def _format_element_type(spec: ValueSpec) -> str:
    return _C_TYPES.get(spec.dtype, f"{spec.dtype}_t")


def _format_c_type(spec: ValueSpec) -> str:
    return (
        f"vd_memref_{len(spec.shape)}d_{spec.dtype}"
        if spec.kind == "array"
        else _format_element_type(spec)
    )


def _format_descriptor(spec: ValueSpec) -> str:
    """Return the descriptor struct of `spec`, and its constructor for a dense array.

    An include guard lets several headers define them.
    """
    rank, name, element_type = len(spec.shape), _format_c_type(spec), _format_element_type(spec)
    sizes = [f"size{axis}" for axis in range(rank)]
    strides = [" * ".join(sizes[axis + 1 :]) or "1" for axis in range(rank)]
    extents = f"  int64_t sizes[{rank}], strides[{rank}];\n" if rank else ""
    values = f", {{{', '.join(sizes)}}}, {{{', '.join(strides)}}}" if rank else ""
    parameters = "".join(f", int64_t {size}" for size in sizes)
    return (
        f"#ifndef {name.upper()}\n#define {name.upper()}\n"
        f"typedef struct {{\n  {element_type} *allocated, *aligned;\n  int64_t offset;\n{extents}"
        f"}} {name};\n\n"
        f"static inline {name} {name.replace('memref', 'dense')}({element_type} "
        f"*data{parameters}) {{\n"
        f"  {name} array = {{0, data, 0{values}}};\n  return array;\n}}\n#endif\n"
    )


def _format_declaration(signature: Signature, name: str) -> str:
    """Return the C prototype `name` for `signature`, and the struct for its results, if any."""
    results = signature.results
    parameters = [
        f"{f'const {_format_c_type(spec)} *' if spec.kind == 'array' else _format_c_type(spec)} "
        + _format_comment(f"{spec.name}: {spec.type}")
        for spec in signature.arguments
    ]
    struct, return_type = "", "void"
    if len(results) > 1:
        fields = "".join(f"  {_format_c_type(spec)} {spec.name};\n" for spec in results)
        struct_name = f"vd_results_{name.removeprefix(C_INTERFACE_PREFIX)}"
        struct = f"typedef struct {{\n{fields}}} {struct_name};\n\n"
        parameters.insert(0, f"{struct_name} * /* results */")
    elif results and results[0].kind == "array":
        parameters.insert(0, f"{_format_c_type(results[0])} * /* result */")
    elif results:
        return_type = _format_c_type(results[0])
    parameter_list = ",".join(f"\n    {parameter}" for parameter in parameters) or "void"
    return f"{struct}{return_type} {name}({parameter_list});\n"


def is_declarable_in_c(signature: Signature) -> bool:
    """Return whether `signature` has no vector, whose C ABI depends on the caller's flags."""
    return all(spec.kind != "vector" for spec in (*signature.arguments, *signature.results))


def format_header(signatures: Sequence[Signature], names: dict[str, str], device: str) -> str:
    """Return the C header that declares `signatures`.

    `names` comes from `assign_c_names`. A function without a declarable signature gets a comment.
    """
    declared = {
        signature.name: signature for signature in signatures if is_declarable_in_c(signature)
    }
    specs = [spec for s in declared.values() for spec in (*s.arguments, *s.results)]
    parts = sorted({_format_descriptor(spec) for spec in specs if spec.kind == "array"})
    for name, c_name in names.items():
        if name in declared:
            parts.append(_format_declaration(declared[name], c_name))
        else:
            parts.append(
                _format_comment(f"{c_name} is left out: C has no match for its types.") + "\n"
            )
    body = "\n".join([*_DEVICE_NOTES.get(device, ()), *parts])
    include_guard = f"VD_HEADER_{hashlib.sha256(body.encode()).hexdigest()[:16].upper()}"
    return (
        f"/* Written by vd-build. Offsets and strides count elements. */\n"
        f"#ifndef {include_guard}\n#define {include_guard}\n\n#include <stdbool.h>\n#include "
        "<stdint.h>\n\n"
        f'#ifdef __cplusplus\nextern "C" {{\n#endif\n\n{body}\n'
        "#ifdef __cplusplus\n}\n#endif\n\n#endif\n"
    )
