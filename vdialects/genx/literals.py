"""The `genx` constant ops, and the conversion of any dialect's constants to bit patterns."""

import math
from typing import Any, Self, cast

from xdsl.dialects.builtin import (
    I32,
    I64,
    DenseArrayBase,
    DenseIntOrFPElementsAttr,
    FloatAttr,
    IntegerAttr,
    IntegerType,
    StringAttr,
    i32,
    i64,
)
from xdsl.ir import Attribute, OpResult, SSAValue
from xdsl.irdl import IRDLOperation, irdl_op_definition, prop_def, result_def, traits_def
from xdsl.parser import Parser
from xdsl.printer import Printer
from xdsl.traits import Pure
from xdsl.utils.exceptions import VerifyException

from ..upstream.constants import pack_numbers, read_numbers
from ..upstream.types import get_element_bit_width, get_element_type, get_lane_count, match_vector
from .bit_encoding import Lanes, Packing, get_packings, is_register_type, to_signed, to_unsigned

UNDEFINED_OPS = ("ub.poison", "llvm.mlir.poison", "llvm.mlir.undef")
_REGISTER_TYPES_DESCRIPTION = (
    "a scalar or a one-dimensional vector of i1, i8, i16, i32, i64, f16, bf16, f32 or f64"
)


def check_register_type(name: str, type: Attribute) -> None:
    if not is_register_type(type):
        raise VerifyException(f"{name} needs {_REGISTER_TYPES_DESCRIPTION}, got {type}")


def _pack_float(number: float, type: Attribute) -> int:
    return int.from_bytes(cast(Any, type).pack([number]), "little")


def _parse_lanes(parser: Parser) -> tuple[Lanes, dict[str, Attribute], Attribute]:
    """Parse `[1, undef] attr-dict : type`, or one lane for a splat.

    A hexadecimal literal of a float type is a bit pattern.
    """

    def parse_lane() -> tuple[int, float | None]:
        offset = parser.pos
        return offset, None if parser.parse_optional_keyword("undef") else parser.parse_number()

    start = parser.pos
    lane_list = parser.parse_optional_comma_separated_list(parser.Delimiter.SQUARE, parse_lane)
    literals = [parse_lane()] if lane_list is None else lane_list
    attributes = parser.parse_optional_attr_dict()
    parser.parse_punctuation(":")
    type = parser.parse_type()
    if not is_register_type(type):
        parser.raise_error(f"expected {_REGISTER_TYPES_DESCRIPTION}, got {type}", start)
    element, bit_width = get_element_type(type), get_element_bit_width(type)

    def encode_lane(offset: int, number: float) -> int:
        if isinstance(element, IntegerType) or parser.lexer.input.content.startswith("0x", offset):
            if isinstance(number, int) and -(1 << bit_width - 1) <= number < 1 << bit_width:
                return to_unsigned(number, bit_width)
        elif math.isfinite(number):
            try:
                return _pack_float(number, element)
            except OverflowError:
                pass
        parser.raise_error(f"{element} cannot hold {number}", offset)

    lanes = tuple(
        None if number is None else encode_lane(lane_offset, number)
        for lane_offset, number in literals
    )
    if lane_list is not None and len(lanes) != get_lane_count(type):
        parser.raise_error(
            f"{type} has {get_lane_count(type)} lanes, but {len(lanes)} are given", start
        )
    return lanes * (get_lane_count(type) // len(lanes)), attributes, type


def _format_lane(lane: int | None, type: Attribute) -> str:
    element, bit_width = get_element_type(type), get_element_bit_width(type)
    if lane is None:
        return "undef"
    if isinstance(element, IntegerType):
        return str(to_signed(lane, bit_width) if bit_width > 1 else lane)
    (number,) = cast(Any, element).unpack(lane.to_bytes(bit_width // 8, "little"), 1)
    text = repr(number)
    return text if "." in text else f"0x{lane:0{bit_width // 4}X}"


def _print_lanes(printer: Printer, op: LiteralOp | PackedOp) -> None:
    lanes, type = op.lanes, op.result.type
    if len(set(lanes)) == 1:
        printer.print_string(f" {_format_lane(lanes[0], type)}")
    else:
        printer.print_string(f" [{', '.join(_format_lane(lane, type) for lane in lanes)}]")
    printer.print_op_attributes(op.attributes)
    printer.print_string(" : ")
    printer.print_attribute(type)


@irdl_op_definition
class LiteralOp(IRDLOperation):
    """Define a bit-exact constant whose lanes may be undefined. It emits no instruction.

    An example is `genx.literal [1.0, undef, 0x7FC00001] : vector<3xf32>`. An undefined lane has an
    arbitrary value; unlike poison, it does not propagate to adjacent lanes in a bitcast.
    """

    name = "genx.literal"
    bits = prop_def(DenseArrayBase[I64])
    undefined = prop_def(DenseArrayBase[I64])
    """The indices of the undefined lanes."""
    result = result_def()
    traits = traits_def(Pure())

    @classmethod
    def from_lanes(cls, lanes: Lanes, type: Attribute) -> Self:
        undefined = [index for index, lane in enumerate(lanes) if lane is None]
        properties = {
            "bits": DenseArrayBase.from_list(i64, [to_signed(lane or 0, 64) for lane in lanes]),
            "undefined": DenseArrayBase.from_list(i64, undefined),
        }
        return cls.create(result_types=[type], properties=properties)

    @property
    def lanes(self) -> Lanes:
        undefined, bit_width = (
            set(self.undefined.get_values()),
            get_element_bit_width(self.result.type),
        )
        indexed_lanes = enumerate(self.bits.get_values())
        return tuple(
            None if k in undefined else to_unsigned(lane, bit_width) for k, lane in indexed_lanes
        )

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        lanes, attributes, type = _parse_lanes(parser)
        op = cls.from_lanes(lanes, type)
        op.attributes.update(attributes)
        return op

    def print(self, printer: Printer) -> None:
        _print_lanes(printer, self)

    def verify_(self) -> None:
        check_register_type(self.name, type := self.result.type)
        if len(self.bits) != get_lane_count(type):
            raise VerifyException(
                f"{type} has {get_lane_count(type)} lanes, but {len(self.bits)} are given"
            )


def _find_packing_error(packing: str, type: Attribute) -> str | None:
    if packing not in get_packings(type):
        return f":{packing} cannot hold {type}; :v and :uv hold integers, and :vf holds f32"
    if get_lane_count(type) > (capacity := Packing(packing).capacity):
        return f":{packing} holds at most {capacity} lanes, but {type} has {get_lane_count(type)}"
    return None


@irdl_op_definition
class PackedOp(IRDLOperation):
    """Encode lanes in one 32-bit immediate: `genx.packed v [0, 1, -2, 3] : vector<4xi16>`.

    `v` holds eight integers in -8..7, `uv` eight in 0..15, and `vf` four floats that are zero or
    have five significant bits and a magnitude in 0.1328125..31.
    """

    name = "genx.packed"
    packing = prop_def(StringAttr)
    word = prop_def(IntegerAttr[I32])
    result = result_def()
    traits = traits_def(Pure())

    @classmethod
    def from_lanes(cls, packing: Packing, lanes: Lanes, type: Attribute) -> Self:
        word = IntegerAttr(
            to_signed(packing.pack_lanes(lanes, get_element_bit_width(type)), 32), i32
        )
        properties = {"packing": StringAttr(packing.value), "word": word}
        return cls.create(result_types=[type], properties=properties)

    @property
    def lanes(self) -> Lanes:
        type = self.result.type
        packing = Packing(self.packing.data)
        return packing.unpack_lanes(
            self.word.value.data, get_lane_count(type), get_element_bit_width(type)
        )

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        start = parser.pos
        name = parser.parse_identifier()
        lanes, attributes, type = _parse_lanes(parser)
        if error_message := _find_packing_error(name, type):
            parser.raise_error(error_message, start)
        packing = Packing(name)
        for index, lane in enumerate(lanes):
            if not packing.can_encode((lane,), get_element_bit_width(type)):
                text = _format_lane(lane, type)
                parser.raise_error(f":{name} cannot encode {text}, in lane {index}", start)
        op = cls.from_lanes(packing, lanes, type)
        op.attributes.update(attributes)
        return op

    def print(self, printer: Printer) -> None:
        printer.print_string(f" {self.packing.data}")
        _print_lanes(printer, self)

    def verify_(self) -> None:
        check_register_type(self.name, self.result.type)
        if error_message := _find_packing_error(self.packing.data, self.result.type):
            raise VerifyException(error_message)


def _read_attribute_lanes(value: Attribute, type: Attribute) -> Lanes | None:
    bit_width = get_element_bit_width(type)
    if isinstance(value, IntegerAttr | FloatAttr):
        element = get_element_type(type)
        data = pack_numbers(read_numbers(cast(Attribute, value), element) or (), element)
        return (to_unsigned(int.from_bytes(data, "little"), bit_width),) * get_lane_count(type)
    if not isinstance(value, DenseIntOrFPElementsAttr):
        return None
    data, size = value.data.data, -(-bit_width // 8)
    chunks = (data[start : start + size] for start in range(0, len(data), size))
    return tuple(to_unsigned(int.from_bytes(chunk, "little"), bit_width) for chunk in chunks)


def find_constant_lanes(value: SSAValue) -> Lanes | None:
    """Return the lane bits of `value`, or None unless it is a constant of a register type."""
    if not isinstance(value, OpResult) or not is_register_type(value.type):
        return None
    op, lane_count = value.op, get_lane_count(value.type)
    if isinstance(op, LiteralOp | PackedOp):
        return op.lanes
    if op.name in UNDEFINED_OPS:
        return (None,) * lane_count
    if op.name == "llvm.mlir.zero":
        return (0,) * lane_count
    if op.name in ("arith.constant", "llvm.mlir.constant"):
        return _read_attribute_lanes(op.properties["value"], value.type)
    if op.name in ("vector.from_elements", "vector.broadcast"):
        lanes: list[int | None] = []
        for operand in op.operands:
            if (
                match_vector(operand.type) is not None
                or (lane := find_constant_lanes(operand)) is None
            ):
                return None
            lanes += lane
        return tuple(lanes) * (lane_count // len(lanes))
    return None
