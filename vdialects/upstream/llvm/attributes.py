"""`llvm` attributes that MLIR's importer emits and xDSL cannot parse."""

import re
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple, cast

from xdsl.dialects import llvm
from xdsl.dialects.builtin import IntegerType, StringAttr
from xdsl.ir import Attribute, Data, ParametrizedAttribute
from xdsl.irdl import irdl_attr_definition
from xdsl.parser import AttrParser
from xdsl.printer import Printer

from ...xdsl_internals import seek_parser

CALLING_CONVENTIONS = frozenset(
    {
        *llvm.LLVM_CALLING_CONVS,
        "amdgpu_kernelcc",
        "amdgpu_gfxcc",
        "ptx_kernelcc",
        "spir_kernelcc",
        "spir_funccc",
    }
)
MEMORY_KINDS = ("other", "argMem", "inaccessibleMem", "errnoMem", "targetMem0", "targetMem1")
MODULE_FLAG_BEHAVIORS = tuple("error warning require override append append_unique max min".split())
"""In the order of LLVM's numbers for them, from 1."""
_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*"|#[\w.$-]+|[<>]|[^"#<>]+')
_DEBUG_INFO_NAMES = (
    "annotation basic_type common_block compile_unit composite_type derived_type expression file "
    "generic_subrange global_variable global_variable_expression imported_entity label "
    "lexical_block lexical_block_file local_variable module namespace null_type string_type "
    "subprogram subrange subroutine_type"
)
_OPAQUE_ATTRIBUTE_NAMES = (
    "access_group alias_scope alias_scope_domain loop_annotation loop_distribute "
    "loop_interleave loop_licm loop_peeled loop_pipeline loop_unroll loop_unroll_and_jam "
    "loop_unswitch loop_vectorize tbaa_root tbaa_tag "
    "tbaa_type_desc uwtableKind"
)


def _parse_keyword(parser: AttrParser, keywords: Collection[str]) -> str:
    if (keyword := parser.parse_optional_keyword_in(keywords)) is None:
        parser.raise_error(f"expected one of {', '.join(sorted(keywords))}")
    return keyword


@irdl_attr_definition
class ConventionAttr(ParametrizedAttribute):
    """Holds a calling convention that xDSL's attribute rejects."""

    name = "llvm.cconv"
    convention: StringAttr

    @property
    def cconv_name(self) -> str:
        return self.convention.data

    def print_parameters(self, printer: Printer) -> None:
        printer.print_string(f"<{self.cconv_name}>")

    @classmethod
    def parse_parameters(cls, parser: AttrParser) -> list[Attribute]:
        with parser.in_angle_brackets():
            return [StringAttr(_parse_keyword(parser, CALLING_CONVENTIONS))]

    @classmethod
    def new(cls, params: Sequence[Attribute]) -> Any:
        if cast(StringAttr, params[0]).data in llvm.LLVM_CALLING_CONVS:
            return llvm.CallingConventionAttr.new(params)
        return super().new(params)


def create_convention_attr(name: str) -> Attribute:
    return ConventionAttr.new([StringAttr(name)])


def _parse_uninterpreted_text(parser: AttrParser, attribute_name: str) -> str:
    """Return the text up to the unmatched `>`, with aliases expanded, and consume that `>`."""
    source, offset = parser.lexer.input.content, parser.pos
    tokens: list[str] = []
    depth = 1
    while depth:
        if (token := _TOKEN.match(source, offset)) is None:
            parser.raise_error(f"#{attribute_name} has no closing '>'")
        text, offset = token[0], token.end()
        depth += (text == "<") - (text == ">")
        text = text if text.startswith('"') else re.sub(r"\s+", " ", text)
        tokens.append(str(parser.attribute_aliases.get(text, text)))
    seek_parser(parser, offset)
    return "".join(tokens[:-1])


class OpaqueAttr(Data[str]):
    """A hint that nothing reads. It stores the text between its angle brackets."""

    @classmethod
    def parse_parameter(cls, parser: AttrParser) -> str:
        parser.parse_punctuation("<")
        return _parse_uninterpreted_text(parser, cls.name)

    def print_parameter(self, printer: Printer) -> None:
        printer.print_string(f"<{self.data}>")


@irdl_attr_definition
class DebugInfoAttr(ParametrizedAttribute):
    """Stands for any node of debug information, whose text is discarded."""

    name = "llvm.di_null_type"

    @classmethod
    def parse_parameters(cls, parser: AttrParser) -> list[Attribute]:
        if parser.parse_optional_punctuation("<"):
            _parse_uninterpreted_text(parser, "llvm.di_*")
        return []


@irdl_attr_definition
class ConstantRangeAttr(Data[tuple[int, int, int]]):
    """A bit width, and the bounds of a half-open range of integers, as in `<i32, 0, 5>`."""

    name = "llvm.constant_range"

    @classmethod
    def parse_parameter(cls, parser: AttrParser) -> tuple[int, int, int]:
        with parser.in_angle_brackets():
            if not isinstance(type := parser.parse_type(), IntegerType):
                parser.raise_error(f"expected an integer type, got {type}")
            bounds: list[int] = []
            for _ in range(2):
                parser.parse_punctuation(",")
                bounds.append(parser.parse_integer(allow_boolean=False))
        return type.bitwidth, bounds[0], bounds[1]

    def print_parameter(self, printer: Printer) -> None:
        printer.print_string("<i{}, {}, {}>".format(*self.data))


@irdl_attr_definition
class MemoryEffectsAttr(Data[tuple[tuple[str, str], ...]]):
    """The access to each kind of memory, as in `<other = none, argMem = read>`."""

    name = "llvm.memory_effects"

    @classmethod
    def parse_parameter(cls, parser: AttrParser) -> tuple[tuple[str, str], ...]:
        def parse_effect() -> tuple[str, str]:
            kind = _parse_keyword(parser, MEMORY_KINDS)
            parser.parse_punctuation("=")
            return kind, _parse_keyword(parser, ("none", "read", "write", "readwrite"))

        return tuple(parser.parse_comma_separated_list(parser.Delimiter.ANGLE, parse_effect))

    def print_parameter(self, printer: Printer) -> None:
        printer.print_string(f"<{', '.join(map(' = '.join, self.data))}>")


class ModuleFlag(NamedTuple):
    behavior: str
    key: str
    value: Attribute | str
    """An integer or a string attribute, or the uninterpreted text of any other value."""


@irdl_attr_definition
class ModuleFlagAttr(Data[ModuleFlag]):
    """A module flag, as in `<error, "wchar_size", 4 : i32>`."""

    name = "llvm.mlir.module_flag"

    @classmethod
    def parse_parameter(cls, parser: AttrParser) -> ModuleFlag:
        parser.parse_punctuation("<")
        behavior = _parse_keyword(parser, MODULE_FLAG_BEHAVIORS)
        parser.parse_punctuation(",")
        key = parser.parse_str_literal()
        parser.parse_punctuation(",")
        if parser.lexer.input.content.startswith(("[", "#"), parser.pos):
            return ModuleFlag(behavior, key, _parse_uninterpreted_text(parser, cls.name))
        value = parser.parse_attribute()
        parser.parse_punctuation(">")
        return ModuleFlag(behavior, key, value)

    def print_parameter(self, printer: Printer) -> None:
        behavior, key, value = self.data
        printer.print_string(f"<{behavior}, {StringAttr(key)}, {value}>")


@irdl_attr_definition
class VectorTypeHintAttr(Data[tuple[Attribute, bool]]):
    """The type that an OpenCL kernel computes with, as in `<hint = i32, is_signed = true>`."""

    name = "llvm.vec_type_hint"

    @classmethod
    def parse_parameter(cls, parser: AttrParser) -> tuple[Attribute, bool]:
        with parser.in_angle_brackets():
            parser.parse_keyword("hint")
            parser.parse_punctuation("=")
            type = parser.parse_type()
            if not parser.parse_optional_punctuation(","):
                return type, False
            parser.parse_keyword("is_signed")
            parser.parse_punctuation("=")
            return type, parser.parse_boolean()

    def print_parameter(self, printer: Printer) -> None:
        type, is_signed = self.data
        printer.print_string(f"<hint = {type}{', is_signed = true' * is_signed}>")


@irdl_attr_definition
class ZeroAttr(ParametrizedAttribute):
    name = "llvm.zero"


ATTRIBUTES: dict[str, type[Attribute]] = {
    **{f"llvm.di_{name}": DebugInfoAttr for name in _DEBUG_INFO_NAMES.split()},
    **{
        cls.name: cls
        for cls in (
            ConstantRangeAttr,
            ConventionAttr,
            MemoryEffectsAttr,
            ModuleFlagAttr,
            VectorTypeHintAttr,
            ZeroAttr,
        )
    },
    **{
        f"llvm.{name}": irdl_attr_definition(type(name, (OpaqueAttr,), {"name": f"llvm.{name}"}))
        for name in _OPAQUE_ATTRIBUTE_NAMES.split()
    },
}
