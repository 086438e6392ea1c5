"""Translates the properties of `llvm` ops to LLVM attributes and metadata."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from xdsl.dialects.builtin import ArrayAttr, IntegerAttr, StringAttr
from xdsl.ir import Attribute, Operation
from xdsl.utils.hints import isa

from vdialects.upstream import load_op_classes
from vdialects.upstream.llvm.attributes import (
    MODULE_FLAG_BEHAVIORS,
    ConstantRangeAttr,
    MemoryEffectsAttr,
    ModuleFlagAttr,
    VectorTypeHintAttr,
)
from vdialects.upstream.llvm.comdats import ComdatOp, ComdatSelectorOp
from vdialects.upstream.llvm.symbols import SYMBOL_KEYWORDS
from vdialects.upstream.llvm.syntax import ALIAS_METADATA, get_annotations

from ...patterns.attributes import read_attribute
from .llvm_syntax import EmissionError, TypeFormatter, format_llvm_type, quote_string

# These only describe the op's structure, or are optimisation hints. See also `drop_comdats`.
DROPPABLE_PROPERTIES = {
    *("operandSegmentSizes", "op_bundle_sizes", "case_operand_segments", "sym_visibility"),
    *("nontemporal", "branch_weights", "loop_annotation", "comdat", *ALIAS_METADATA),
}
_UNIT_VALUE_ATTRIBUTES = (
    "noalias noundef signext zeroext nonnull readonly readnone writeonly returned nofree inreg "
    "nocapture immarg dead_on_unwind writable"
)
_UNIT_FUNCTION_ATTRIBUTES = {
    "always_inline": "alwaysinline",
    "convergent": "convergent",
    "inline_hint": "inlinehint",
    "no_inline": "noinline",
    "no_unwind": "nounwind",
    "optimize_none": "optnone",
    "will_return": "willreturn",
}
_STRING_FUNCTION_ATTRIBUTES = (
    "target_cpu tune_cpu denormal_fp_math denormal_fp_math_f32 fp_contract"
)
_BOOLEAN_FUNCTION_ATTRIBUTES = "no_infs_fp_math no_nans_fp_math no_signed_zeros_fp_math"
_MEMORY_KINDS = {"targetMem0": "target_mem0", "targetMem1": "target_mem1"}


class Properties:
    """The properties of an op. One that is never consumed would be lost, so it is an error."""

    def __init__(self, op: Operation) -> None:
        self.unconsumed = dict(op.properties)
        if op.attributes and (op_class := load_op_classes("llvm").get(op.name)) is not None:
            # xDSL's own parser leaves the properties that it does not know among the attributes.
            declared = op_class.get_irdl_definition().properties  # pyright: ignore
            self.unconsumed |= {
                name: value for name, value in op.attributes.items() if name in declared
            }

    def consume(self, name: str) -> Any:
        """Consume the property `name`, and return its Python value, or None if it is absent."""
        return read_attribute(self.unconsumed.pop(name, None))

    def consume_keyword(self, name: str) -> str:
        return SYMBOL_KEYWORDS[name][self.consume(name) or 0]

    def check_all_consumed(self) -> None:
        for name in self.unconsumed.keys() - DROPPABLE_PROPERTIES:
            raise EmissionError(f"cannot carry {name} = {self.unconsumed[name]} into LLVM IR")


def format_value_attributes(
    properties: Properties, name: str, count: int, format_type: TypeFormatter
) -> list[list[str]]:
    """Return the LLVM attributes of each of `count` arguments or results, from property `name`.

    Attributes of other dialects have no meaning in LLVM IR, and are skipped.
    """
    return [
        [
            _format_value_attribute(key[5:], value, format_type)
            for key, value in attributes.items()
            if key[:5] == "llvm."
        ]
        for attributes in get_annotations(properties.consume(name), count)
    ]


def _format_value_attribute(name: str, value: Attribute, format_type: TypeFormatter) -> str:
    if name in _UNIT_VALUE_ATTRIBUTES.split():
        return "captures(none)" if name == "nocapture" else name
    number = read_attribute(value)
    if name in ("align", "dereferenceable", "dereferenceable_or_null") and isinstance(number, int):
        return f"align {number}" if name == "align" else f"{name}({number})"
    if name in ("byval", "byref", "sret", "elementtype"):
        return f"{name}({format_type(value)})"
    if name == "range" and isinstance(value, ConstantRangeAttr):
        return "range(i{} {}, {})".format(*value.data)
    raise EmissionError(f"cannot carry the argument attribute llvm.{name} into LLVM IR")


def format_function_attributes(properties: Properties, target: Mapping[str, str]) -> Iterator[str]:
    """Yield the attributes of a function or call. `target` has the default CPU and features."""
    yield from (
        keyword for name, keyword in _UNIT_FUNCTION_ATTRIBUTES.items() if properties.consume(name)
    )
    if effects := properties.consume("memory_effects"):
        if not isinstance(effects, MemoryEffectsAttr):
            raise EmissionError(f"cannot carry memory_effects = {effects} into LLVM IR")
        accesses = dict(effects.data)
        default_access = accesses.pop("other", "readwrite")
        kinds = [
            f"{_MEMORY_KINDS.get(kind, kind.lower())}: {access}"
            for kind, access in accesses.items()
            if access != default_access
        ]
        yield f"memory({', '.join([default_access, *kinds])})"
    if properties.consume("uwtable_kind"):
        yield "uwtable"
    string_attributes: dict[str, str] = {}
    for entry in properties.consume("passthrough") or ():
        if isinstance(entry, StringAttr):
            yield entry.data if re.fullmatch("[a-z_]+", entry.data) else quote_string(entry.data)
        elif isinstance(entry, ArrayAttr) and len(pair := list[Any](entry)) == 2:  # pyright: ignore
            string_attributes[str(read_attribute(pair[0]))] = str(read_attribute(pair[1]))
        else:
            raise EmissionError(f"expected a name or a pair of strings in passthrough, got {entry}")
    for name in _STRING_FUNCTION_ATTRIBUTES.split():
        if text := properties.consume(name):
            string_attributes[name.replace("_", "-")] = str(text)
    for name in _BOOLEAN_FUNCTION_ATTRIBUTES.split():
        if properties.consume(name):
            string_attributes[name.replace("_", "-")] = "true"
    if features := properties.consume("target_features"):
        string_attributes["target-features"] = ",".join(
            feature.data for feature in features.features
        )
    if string_attributes.get("target-cpu", target.get("target-cpu")) == target.get("target-cpu"):
        string_attributes = {
            name: text for name, text in target.items() if text
        } | string_attributes
    if kind := properties.consume("frame_pointer"):
        string_attributes["frame-pointer"] = kind.data.value
    yield from (
        f"{quote_string(name)}={quote_string(text)}" for name, text in string_attributes.items()
    )
    if section := properties.consume("section"):
        yield f"section {quote_string(section)}"
    if alignment := properties.consume("alignment"):
        yield f"align {alignment}"


def format_function_metadata(properties: Properties) -> list[str]:
    metadata = [
        f"!{name} !{{{', '.join(f'i32 {size}' for size in sizes)}}}"
        for name in ("reqd_work_group_size", "work_group_size_hint")
        if (sizes := properties.consume(name))
    ]
    if hint := properties.consume("vec_type_hint"):
        if not isinstance(hint, VectorTypeHintAttr):
            raise EmissionError(f"cannot carry vec_type_hint = {hint} into LLVM IR")
        type, is_signed = hint.data
        metadata.append(f"!vec_type_hint !{{{format_llvm_type(type)} poison, i32 {is_signed:d}}}")
    return metadata


def drop_comdats(op: ComdatOp, properties: Properties) -> str:
    """Emit nothing: the linkage of their members already makes a linker choose one definition."""
    properties.consume("sym_name")
    for selector in op.body.ops:
        if not isinstance(selector, ComdatSelectorOp) or selector.get_selection_kind() != "any":
            raise EmissionError(f"cannot carry {selector!s} into LLVM IR; only `any` is supported")
    return ""


def _format_module_flag(flag: Attribute) -> str:
    if not isinstance(flag, ModuleFlagAttr):
        raise EmissionError(f"cannot carry {flag} into LLVM IR")
    behavior, key, value = flag.data
    if isinstance(value, StringAttr):
        text = f"!{quote_string(value.data)}"
    elif isa(value, IntegerAttr):
        text = f"{format_llvm_type(value.type)} {int(value.value.data)}"
    else:
        raise EmissionError(f"cannot carry {flag} into LLVM IR")
    return f"!{{i32 {MODULE_FLAG_BEHAVIORS.index(behavior) + 1}, !{quote_string(key)}, {text}}}"


def format_module_flags(properties: Properties) -> str:
    flags = map(_format_module_flag, properties.consume("flags"))
    lines = [f"!{index} = {flag}" for index, flag in enumerate(flags)]
    references = ", ".join(f"!{index}" for index in range(len(lines)))
    return "\n".join([f"!llvm.module.flags = !{{{references}}}", *lines])
