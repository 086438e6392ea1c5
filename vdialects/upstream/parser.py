"""xDSL's parser, extended with MLIR's missing ops and syntax, source locations and size limits."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from functools import cache, cached_property
from math import prod
from typing import Any, cast

from xdsl.context import Context
from xdsl.dialect_interfaces.op_asm import OpAsmDialectInterface
from xdsl.dialects.builtin import (
    DYNAMIC_INDEX,
    DenseResourceAttr,
    FileLineColLoc,
    FusedLoc,
    IndexType,
    IntAttr,
    IntegerAttr,
    IntegerType,
    LocationAttr,
    ModuleOp,
    NoneAttr,
    ShapedType,
    StringAttr,
    UnitAttr,
    UnknownLoc,
    UnregisteredAttr,
    VectorType,
)
from xdsl.ir import Attribute, Operation, Region, TypeAttribute
from xdsl.ir.affine import AffineMap, AffineSet
from xdsl.parser import Parser
from xdsl.rewriter import Rewriter
from xdsl.utils.exceptions import DiagnosticException, ParseError, VerifyException
from xdsl.utils.mlir_lexer import MLIRTokenKind

from ..errors import format_single_line
from ..xdsl_internals import ContextView, ExtensibleParser, seek_parser
from . import create_op, limits, load_attribute_classes, load_op_classes
from .affine.syntax import SemiAffineParser
from .constants import create_float_attribute, decode_float, wrap_integer
from .dense.blobs import expand_blobs
from .dense.resources import create_resource_constant
from .dense.sparse import parse_sparse
from .dense.syntax import parse_dense
from .fallback_op import FallbackOp
from .hints import format_op_hint
from .types import INDEX_BITS

_LOCATION_ALIAS = re.compile(r"^[ \t]*(#[\w$.-]+)\s*=\s*(?=loc\()", re.MULTILINE)
_METADATA = re.compile(r'"(?:[^"\\\n]++|\\.)*+"|//.*|(\{-#)')
"""Also matches strings and comments, to skip them."""
_DEBUG_SCOPE = re.compile(r"fused<#di_\w+>")
_ALIAS = re.compile(r"[#!][\w$.-]+")


@cache
def _define_dispatch_class(fallback_class: type[FallbackOp]) -> type[Operation]:
    """Return a parser-only subclass of `fallback_class` that creates xDSL's op if it suffices."""

    class DispatchOp(fallback_class):
        @classmethod
        def create(cls, **kwargs: Any) -> Any:
            return create_op(fallback_class, **kwargs)

        @classmethod
        def parse(cls, parser: Parser) -> Any:
            parsed_op = fallback_class.parse(parser)
            op = create_op(
                fallback_class,
                tuple(parsed_op.operands),
                parsed_op.result_types,
                parsed_op.properties,
                attributes=parsed_op.attributes,
            )
            parsed_op.drop_all_references()
            return op

    return DispatchOp


class OverlayContext(ContextView):
    """Looks up the ops and attributes of `vdialects.upstream` before those of the base context."""

    def get_optional_op(
        self, name: str, *, dialect_stack: Sequence[str] = ()
    ) -> type[Operation] | None:
        own_class = load_op_classes(name.partition(".")[0]).get(name)
        if own_class is None:
            cls = super().get_optional_op(name, dialect_stack=dialect_stack)
            if cls is None and "func" in dialect_stack:
                return load_op_classes("func").get(f"func.{name}")
            is_abbreviated = cls is not None and cls.name.endswith(f".{name}")  # As in `call`.
            return self.get_optional_op(cls.name) if cls and is_abbreviated else cls
        return _define_dispatch_class(own_class) if issubclass(own_class, FallbackOp) else own_class

    def get_optional_attr(self, name: str) -> type[Attribute] | None:
        return load_attribute_classes(name.partition(".")[0]).get(
            name
        ) or super().get_optional_attr(name)


class VdParser(ExtensibleParser):
    """Parses MLIR, and gives each op without a `loc(...)` its location in the source text.

    `parse_module` raises `ParseError` for any malformed input.
    """

    def __init__(self, ctx: Context, text: str, name: str, first_line: int = 1) -> None:
        super().__init__(OverlayContext(ctx), text, name)
        self._text = text
        self._file = StringAttr(name)
        self._first_line = first_line
        self._line_starts = [0, *(match.end() for match in re.finditer("\n", text))]
        self._region_depth = 0
        self._alias_bytes: dict[str, int] = {}
        self._forward_locations: dict[str, LocationAttr] = {}
        self._debug_ops: list[Operation] = []
        """LLVM's debug information is discarded, so that it cannot affect the generated code."""

    def parse_module(self, allow_implicit_module: bool = True) -> ModuleOp:
        if allow_implicit_module and self.next_token.kind == MLIRTokenKind.EOF:
            return ModuleOp([])
        try:
            module = super().parse_module(allow_implicit_module)
            for op in self._debug_ops:
                Rewriter.erase_op(op)
            return module
        except ParseError:
            raise
        except RecursionError:
            message = "brackets or aliases are nested too deeply"
        except DiagnosticException as error:
            message = format_single_line(error)
        except Exception as error:  # xDSL's parsers raise arbitrary exceptions on invalid text.
            cause = format_single_line(error) or type(error).__name__
            message = f"malformed input before this location ({cause})"
        self.raise_error(message)

    def parse_alias_definition(self) -> None:
        """Parse an alias and limit its expanded size, which nested aliases grow exponentially."""
        name, start = self.next_token.text, self.next_token.span.end
        super().parse_alias_definition()
        if getattr(self.attribute_aliases.get(name), "name", "").startswith("llvm.di_"):
            return  # Its text was discarded.
        uses = _ALIAS.findall(self._text, start, self.pos)
        expanded_bytes = sum(self._alias_bytes.get(use, 0) for use in uses)
        if expanded_bytes > limits.MAX_ALIAS_BYTES:
            limit = limits.MAX_ALIAS_BYTES >> 20
            self.raise_error(f"the aliases in {name} may stand for at most {limit} MiB", start)
        self._alias_bytes[name] = expanded_bytes + self.pos - start

    def parse_optional_str_literal(self) -> str | None:
        """Also accept escaped UTF-8, which is how printers write any name that is not ASCII."""
        if (token := self.next_token).kind != MLIRTokenKind.BYTES_LIT:
            return super().parse_optional_str_literal()
        try:
            return self.parse_bytes_literal().decode()
        except UnicodeDecodeError:
            seek_parser(self, token.span.start)
            return None

    def parse_operation(self) -> Operation:
        start = self.pos
        op = super().parse_operation()
        if op.name.startswith("llvm.intr.dbg."):
            self._debug_ops.append(op)
        elif op.name == "llvm.mlir.global":
            op.properties.pop("dbg_exprs", None)
            op.attributes.pop("dbg_exprs", None)
        if isinstance(op.location, UnknownLoc):
            line = bisect_right(self._line_starts, start) - 1
            column = start - self._line_starts[line] + 1
            op.location = FileLineColLoc(
                self._file, IntAttr(self._first_line + line), IntAttr(column)
            )
        if op.regions and op.dialect_name() == "linalg":  # The body of a named op has no text.
            for inner in op.walk():
                if isinstance(inner.location, UnknownLoc):
                    inner.location = op.location
        return op

    def reject_unknown_op(self, name: str) -> type[Operation]:
        start = max(self._text.rfind(name, 0, self.pos), 0)
        self.raise_error(f"{name}: unknown op{format_op_hint(name)}", start)

    def parse_optional_region(
        self, arguments: Sequence[Parser.Argument] | None = None
    ) -> Region | None:
        self._region_depth += 1
        if self._region_depth > limits.MAX_REGION_DEPTH and self.next_token.text == "{":
            self.raise_error(f"regions may be nested at most {limits.MAX_REGION_DEPTH} deep")
        region = super().parse_optional_region(arguments)
        self._region_depth -= 1
        return region

    def parse_optional_argument(self, expect_type: bool = True) -> Any:  # pyright: ignore
        argument = super().parse_optional_argument(expect_type)
        if argument is not None and not expect_type:
            self.parse_optional_location()
        return argument

    def parse_affine_map(self) -> AffineMap:
        return SemiAffineParser(self).parse_affine_map()

    def parse_affine_set(self) -> AffineSet:
        return SemiAffineParser(self).parse_affine_set()

    def parse_optional_type(self) -> TypeAttribute | None:
        start = self.pos
        if self.next_token.text == "!llvm.struct":
            return self._parse_llvm_struct()
        type = super().parse_optional_type()
        if (error_message := _find_limit_violation(type)) is not None:
            self.raise_error(error_message, start)
        return _drop_default_memory_space(type)

    def _parse_llvm_struct(self) -> TypeAttribute:
        from .llvm.structs import parse_struct  # Dialects load on first use.

        seek_parser(self, self.next_token.span.end)
        return parse_struct(self)

    def parse_optional_characters(self, text: str) -> str | None:
        """Decline the keyword of a nested LLVM struct, so that xDSL calls `parse_attribute`."""
        return None if text == "struct" else super().parse_optional_characters(text)

    def parse_dimension_list(self) -> list[int]:
        """Stop before the `x` that precedes the element type, also if spaces follow it."""
        sizes, end = list[int](), None
        while self.next_token.kind in (MLIRTokenKind.INTEGER_LIT, MLIRTokenKind.QUESTION):
            sizes.append(self.parse_shape_dimension())
            end = self.next_token.span.start
            if not self.next_token.text.startswith("x"):
                return sizes
            self.parse_shape_delimiter()
        if end is not None:
            seek_parser(self, end)
        return sizes

    def parse_dense_int_or_fp_elements_attr(self, type: Any) -> Any:
        return parse_dense(self, type)

    def parse_resource(self, dialect_name: str, interface: OpAsmDialectInterface) -> None:
        """Keep builtin resources out of xDSL's table, which lasts as long as the process."""
        if dialect_name != "builtin":
            return super().parse_resource(dialect_name, interface)
        name = self.parse_identifier_or_str_literal()
        self.parse_punctuation(":")
        self._resources[name] = super().parse_str_literal()

    def parse_str_literal(self, context_msg: str = "") -> str:
        """Return the digits of a blob too, as the resources of other dialects need."""
        return expand_blobs(super().parse_str_literal(context_msg), self._text)

    def parse_optional_attribute(self) -> Attribute | None:
        if self.next_token.text == "sparse" and self.parse_optional_keyword("sparse"):
            return parse_sparse(self, None)
        if self.next_token.text == "struct":
            return self._parse_llvm_struct()
        attribute = super().parse_optional_attribute()
        if attribute is not None and UnregisteredAttr in attribute.__class__.__mro__:
            *fields, body = cast(Any, attribute).parameters
            return cast(Any, attribute).new(
                [*fields, StringAttr(expand_blobs(body.data, self._text))]
            )
        return attribute

    @cached_property
    def _resources(self) -> dict[str, str]:
        """The builtin resources by name. They come after their uses in the source text."""
        self._resources, saved_offset = dict[str, str](), self.pos
        for match in _METADATA.finditer(self._text, saved_offset):
            if match[1]:
                seek_parser(self, match.start())
                self.parse_metadata()
        seek_parser(self, saved_offset)
        return self._resources

    def parse_dense_resource(self, type: Attribute | None = None) -> Attribute:
        """Return a dense constant, or xDSL's attribute if the file has no data for it."""
        start = self.pos
        with self.in_angle_brackets():
            name = self.parse_identifier_or_str_literal()
        if type is None:
            self.parse_punctuation(":")
            type = self.parse_type()
        try:
            if (literal := self._resources.get(name)) is None:
                return DenseResourceAttr.from_params(name, cast(ShapedType, type))
            return create_resource_constant(name, literal, self._text, type)
        except VerifyException as error:
            self.raise_error(str(error), start)

    def parse_optional_builtin_int_or_float_attr(self) -> Any:
        token = self.next_token
        attribute: Any = super().parse_optional_builtin_int_or_float_attr()
        if attribute is None:
            return None
        number, type = attribute.value.data, attribute.type
        if number != number:  # A NaN literal is always hexadecimal, and xDSL has quieted it.
            return create_float_attribute(decode_float(int(token.text, 16), type), type)
        if isinstance(type, IndexType) and number != wrap_integer(number, type):
            if not 0 < number < 1 << INDEX_BITS:
                self.raise_error(f"{number} is out of range for type index", token.span)
            return IntegerAttr(wrap_integer(number, type), type)
        return attribute

    @cached_property
    def _location_aliases(self) -> dict[str, int]:
        return {match[1]: match.end() for match in _LOCATION_ALIAS.finditer(self._text)}

    def parse_location_body(self) -> LocationAttr:
        """Parse a location. A range keeps only its start, because xDSL has no range attribute."""
        token = self.next_token
        if token.kind == MLIRTokenKind.HASH_IDENT and token.text not in self.attribute_aliases:
            return self._parse_forward_location(token.text)
        if scope := _DEBUG_SCOPE.match(self._text, token.span.start):
            seek_parser(self, scope.end())  # Its alias may not be defined yet.
            parts = self.parse_comma_separated_list(self.Delimiter.SQUARE, self.parse_location_body)
            return FusedLoc(tuple(parts), UnitAttr())  # Without metadata, MLIR would unwrap it.
        if (file := self.parse_optional_str_literal()) is None:
            return super().parse_location_body()
        if not self.parse_optional_punctuation(":"):
            seek_parser(self, token.span.start)
            return super().parse_location_body()
        line = self.parse_integer(False, False)
        column = self.parse_integer(False, False) if self.parse_optional_punctuation(":") else 0
        if self.parse_optional_keyword("to"):
            self.parse_optional_integer(False, False)
            self.parse_punctuation(":")
            self.parse_integer(False, False)
        return FileLineColLoc(StringAttr(file), IntAttr(line), IntAttr(column))

    def _parse_forward_location(self, alias: str) -> LocationAttr:
        """Resolve the location `alias`, whose definition comes later in the source text."""
        if alias not in self._location_aliases:
            self.raise_error(f"undefined location alias '{alias}'")
        seek_parser(self, self.next_token.span.end)
        if alias not in self._forward_locations:
            saved_offset = self.pos
            seek_parser(self, self._location_aliases[alias])
            self._forward_locations[alias] = cast(LocationAttr, self.parse_optional_location())
            seek_parser(self, saved_offset)
        return self._forward_locations[alias]


def _drop_default_memory_space(type: Any) -> Any:
    """Return `type` without the memory space 0, which MLIR takes to be the same type."""
    space: Any = getattr(type, "memory_space", None)
    if space.__class__ is not IntegerAttr or space.value.data:
        return type
    return type.new(
        [NoneAttr() if parameter is space else parameter for parameter in type.parameters]
    )


def _find_limit_violation(type: Attribute | None) -> str | None:
    """Return an error message if `type` exceeds a size limit, or else None."""
    if isinstance(type, IntegerType):
        if not 0 < (bit_width := type.bitwidth) <= limits.MAX_INTEGER_BITS:
            return f"an integer has from 1 to {limits.MAX_INTEGER_BITS} bits, got {bit_width}"
    elif isinstance(type, ShapedType):
        shape = type.get_shape()
        if len(shape) > limits.MAX_RANK:
            return f"a type may have at most {limits.MAX_RANK} dimensions, got {len(shape)}"
        count = prod(size for size in shape if size != DYNAMIC_INDEX)
        if isinstance(type, VectorType) and not 0 < count <= limits.MAX_VECTOR_LANES:
            return f"a vector has from 1 to {limits.MAX_VECTOR_LANES} lanes, got {count}"
        if count >> 63:
            return f"a shaped type must have fewer than 2^63 elements, got {count}"
    return None
