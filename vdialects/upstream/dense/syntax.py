"""Bit-exact parsing and printing of constants in MLIR's syntax."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple, cast

import numpy as np
from xdsl.dialects.builtin import (
    DYNAMIC_INDEX,
    AnyFloat,
    BytesAttr,
    DenseIntOrFPElementsAttr,
    FloatAttr,
    IndexType,
    IntegerType,
    MemRefType,
    TensorType,
    VectorType,
)
from xdsl.ir import Attribute
from xdsl.parser import AttrParser
from xdsl.printer import Printer
from xdsl.utils.exceptions import VerifyException

from ...xdsl_internals import seek_parser
from ..constants import decode_float, encode_float, get_scalar_type, pack_numbers, unpack_numbers
from ..limits import MAX_CONSTANT_BYTES
from ..refinement import require_true
from ..types import INDEX_BITS, get_element_bit_width
from .arrays import is_splat, wrap_integers
from .blobs import MIN_BLOB_BYTES, add_blob, decode_literal
from .lists import convert_long_list, match_long_list

_MAX_LISTED_ELEMENTS = 100


class _Literal(NamedTuple):
    value: float
    offset: int
    is_hexadecimal: bool


def _parse_literal(parser: AttrParser) -> _Literal:
    offset = parser.pos
    value = parser.parse_optional_boolean()
    if value is None:
        value = parser.parse_number(context_msg=" in a dense constant")
    is_hexadecimal = parser.lexer.input.content.startswith(("0x", "0X", "-0x", "-0X"), offset)
    return _Literal(value, offset, is_hexadecimal)


def parse_nested_literals(parser: AttrParser, literals: list[_Literal]) -> list[int]:
    """Append the scalars of a nested list to `literals`, and return the list's shape."""
    offset = parser.pos
    shapes = parser.parse_optional_comma_separated_list(
        parser.Delimiter.SQUARE, lambda: parse_nested_literals(parser, literals)
    )
    if shapes is not None:
        if any(shape != shapes[0] for shape in shapes):
            parser.raise_error("the rows of a dense constant differ in shape", offset)
        return [len(shapes), *(shapes[0] if shapes else ())]
    if parser.parse_optional_punctuation("("):
        literals.append(_parse_literal(parser))
        parser.parse_punctuation(",")
        literals.append(_parse_literal(parser))
        parser.parse_punctuation(")")
    else:
        literals.append(_parse_literal(parser))
    return []


def _convert_literal(parser: AttrParser, literal: _Literal, type: Any) -> float:
    """Return `literal` as a number of `type`. A hexadecimal float literal is a bit pattern."""
    value, offset, is_hexadecimal = literal
    if isinstance(type, AnyFloat):
        if not is_hexadecimal:
            return float(value)
        if not 0 <= value < 1 << type.bitwidth:
            parser.raise_error(f"{int(value):#x} is not a bit pattern of {type}", offset)
        return decode_float(int(value), type)
    if isinstance(value, float) or (isinstance(value, bool) and get_element_bit_width(type) != 1):
        parser.raise_error(f"expected an integer of type {type}, got {value}", offset)
    low, high = (IntegerType(INDEX_BITS) if isinstance(type, IndexType) else type).value_range()
    if not low <= value < high:
        parser.raise_error(f"{value} is out of range for type {type}", offset)
    return value


def convert_raw_data(data: bytes, type: Any) -> bytes | None:
    """Return xDSL's storage for MLIR's raw `data`, or None if its size does not fit `type`.

    MLIR packs 8 elements of i1 into a byte, and rounds other widths up to whole bytes. xDSL rounds
    them up to a power of two bytes, and prints that form too.
    """
    scalar_type, count = get_scalar_type(type), math.prod(type.get_shape())
    part_count = 1 if scalar_type is type.element_type else 2
    bit_width, storage_bytes = get_element_bit_width(scalar_type), scalar_type.compile_time_size
    octets = np.frombuffer(data, np.uint8)
    if bit_width == 1 == part_count:
        if data in (b"\x00", b"\xff"):
            return pack_numbers([data[0]], scalar_type) * count
        if len(data) == -(-count // 8):
            octets = np.unpackbits(octets, count=count, bitorder="little")
        return wrap_integers(octets, scalar_type).tobytes() if len(octets) == count else None
    for size in (-(-bit_width // 8), storage_bytes):
        if len(data) not in (size * part_count, size * part_count * count):
            continue
        repeat_count = count if len(data) == size * part_count else 1
        if isinstance(scalar_type, AnyFloat) or bit_width == 8 * storage_bytes:
            return data * repeat_count
        if bit_width > INDEX_BITS:
            numbers = [int.from_bytes(row, "little") for row in octets.reshape(-1, size)]
            return pack_numbers(numbers, scalar_type) * repeat_count
        padded = np.pad(octets.reshape(-1, size), ((0, 0), (0, storage_bytes - size)))
        return (
            wrap_integers(padded.view(f"<u{storage_bytes}"), scalar_type).tobytes() * repeat_count
        )
    return None


def verify_dense_type(type: Any) -> None:
    """Require a static shaped `type` of bounded size, because a splat allocates every element."""
    require_true(
        isinstance(type, VectorType | TensorType | MemRefType)
        and isinstance(get_scalar_type(type), IntegerType | IndexType | AnyFloat),
        f"a dense constant needs a shaped type of numbers, got {type}",
    )
    shaped = cast(Any, type)
    require_true(
        DYNAMIC_INDEX not in shaped.get_shape(), f"a constant needs a static shape, got {type}"
    )
    byte_count = shaped.element_count() * shaped.element_type.compile_time_size
    require_true(
        byte_count <= MAX_CONSTANT_BYTES,
        f"a constant may hold at most {MAX_CONSTANT_BYTES >> 30} GiB, got {byte_count} bytes",
    )


def convert_literals(
    parser: AttrParser, literals: list[_Literal], shape: list[int], type: Any, offset: int
) -> bytes:
    """Return the storage of `literals`, which form a list of `shape`, or else a splat."""
    scalar_type, count = get_scalar_type(type), math.prod(type.get_shape())
    if shape and shape != list(type.get_shape()) and (literals or count):
        parser.raise_error(f"the elements have the shape {shape}, but the type is {type}", offset)
    numbers = [_convert_literal(parser, item, scalar_type) for item in literals]
    data = pack_numbers(numbers, scalar_type) * (1 if shape else count)
    if len(data) != count * type.element_type.compile_time_size:
        parser.raise_error(f"expected elements of type {type.element_type}", offset)
    return data


def parse_dense(parser: AttrParser, type: Any) -> Any:
    """Parse a constant after the keyword `dense`. If `type` is None, parse a trailing `: type`."""
    start, text = parser.pos, parser.lexer.input.content
    literals, shape, string, long_list = list[_Literal](), [0], None, None
    parser.parse_punctuation("<", " in a dense constant")
    if not parser.parse_optional_punctuation(">"):
        if (long_list := match_long_list(text, parser.pos)) is not None:
            seek_parser(parser, long_list.end())
        elif (string := parser.parse_optional_str_literal()) is None:
            shape = parse_nested_literals(parser, literals)
        parser.parse_punctuation(">", " in a dense constant")
    if type is None:
        parser.parse_punctuation(":", " in a dense constant")
        type = parser.parse_type()
    try:
        verify_dense_type(type)
    except VerifyException as error:
        parser.raise_error(str(error), start)
    data = None
    if string is not None:
        if (raw := decode_literal(string, text)) is None:
            parser.raise_error('expected "0x" and pairs of hexadecimal digits', start)
        if (data := convert_raw_data(raw, type)) is None:
            parser.raise_error(f"{len(raw)} bytes are not the elements of {type}", start)
    elif long_list is not None and (data := convert_long_list(long_list, type)) is None:
        end = parser.pos  # The tokens tell what is wrong, or hold a type that NumPy lacks.
        seek_parser(parser, long_list.start())
        shape = parse_nested_literals(parser, literals)
        parser.parse_punctuation(">", " in a dense constant")
        seek_parser(parser, end)
    if data is None:
        data = convert_literals(parser, literals, shape, type, start)
    return cast(Any, DenseIntOrFPElementsAttr(type, BytesAttr(data)))


def _print_number(printer: Printer, number: float, type: Any) -> None:
    if isinstance(number, int):
        printer.print_int(number, type)
    elif math.isnan(number):
        printer.print_string(f"0x{encode_float(number, type):0{2 * type.compile_time_size}x}")
    else:
        printer.print_float(number, type)


def _print_elements(
    printer: Printer, numbers: Iterator[float], shape: tuple[int, ...], type: Any
) -> None:
    if shape:
        with printer.in_square_brackets():
            printer.print_list(
                range(shape[0]), lambda _: _print_elements(printer, numbers, shape[1:], type)
            )
    elif (scalar_type := get_scalar_type(type)) is type.element_type:
        _print_number(printer, next(numbers), scalar_type)
    else:
        with printer.in_parens():
            printer.print_list(
                "ri", lambda _: _print_number(printer, next(numbers), scalar_type), ","
            )


def print_dense_contents(printer: Printer, dense: Any) -> None:
    """Print a dense constant without its type."""
    data, scalar_type, count = dense.data.data, get_scalar_type(dense.type), len(dense)
    first = data[: dense.type.element_type.compile_time_size]
    with printer.delimited("dense<", ">"):
        if not data:
            return
        blobs = getattr(printer, "blobs", None)
        if is_splat(dense):
            _print_elements(printer, iter(unpack_numbers(first, scalar_type)), (), dense.type)
        elif blobs is not None and len(data) >= MIN_BLOB_BYTES:
            printer.print_string(f'"0x{add_blob(data, blobs)}"')
        # At other widths, MLIR and xDSL read hexadecimal data differently.
        elif (
            count > _MAX_LISTED_ELEMENTS
            and get_element_bit_width(scalar_type) == 8 * scalar_type.compile_time_size
        ):
            printer.print_string(f'"0x{data.hex().upper()}"')
        else:
            shape = dense.get_shape() if dense.shape_is_complete else (count,)
            _print_elements(printer, iter(unpack_numbers(data, scalar_type)), shape, dense.type)


def print_constant(printer: Printer, attribute: Attribute) -> None:
    """Print `attribute` bit-exactly. xDSL quiets NaNs, and prints mixed 0.0 and -0.0 as a splat."""
    constant: Any = attribute
    if attribute.name == DenseIntOrFPElementsAttr.name:
        print_dense_contents(printer, constant)
    elif attribute.name == FloatAttr.name:
        _print_number(printer, constant.value.data, constant.type)
    else:
        return Printer.print_attribute(printer, attribute)
    printer.print_string(" : ")
    printer.print_attribute(constant.type)
