"""`linalg.pack` and `linalg.unpack`, which convert between a tensor and its tiles."""

from typing import Any, Self

from xdsl.dialects.builtin import DYNAMIC_INDEX, DenseArrayBase, IndexType, TensorType, i32, i64
from xdsl.dialects.utils import (
    parse_dynamic_index_list_without_types,
    print_dynamic_index_list,
)
from xdsl.ir import Attribute, SSAValue
from xdsl.irdl import (
    AttrSizedOperandSegments,
    IRDLOperation,
    irdl_op_definition,
    operand_def,
    opt_operand_def,
    opt_prop_def,
    prop_def,
    result_def,
    traits_def,
    var_operand_def,
)
from xdsl.parser import Parser
from xdsl.printer import Printer
from xdsl.traits import NoMemoryEffect

from ..memref.checks import is_compatible_shape, verify_same_element_type
from ..refinement import require_true
from ..syntax import INDEX, print_items

_LIST_NAMES = ("outer_dims_perm", "inner_dims_pos")


class _PackingOp(IRDLOperation):
    """The tiled tensor has the tile numbers first, and then the subscripts within a tile."""

    outer_dims_perm = opt_prop_def(DenseArrayBase.constr(i64))
    inner_dims_pos = prop_def(DenseArrayBase.constr(i64))
    static_inner_tiles = prop_def(DenseArrayBase.constr(i64))
    result = result_def(TensorType)
    traits = traits_def(NoMemoryEffect())

    @property
    def outer_axes(self) -> tuple[int, ...]:
        """The axis of the untiled tensor that each tile number counts along."""
        rank = min(value.type.get_num_dims() for value in self._get_tensors())
        return self.outer_dims_perm.get_values() if self.outer_dims_perm else tuple(range(rank))

    def _get_tensors(self) -> tuple[Any, ...]:
        return tuple(self.operands[:2])

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        source, properties = parser.parse_unresolved_operand(), dict[str, Attribute]()
        padding, is_pack = list[SSAValue](), cls.name == PackOp.name
        if is_pack and parser.parse_optional_keyword("padding_value"):
            with parser.in_parens():
                value = parser.parse_unresolved_operand()
                parser.parse_punctuation(":")
                padding.append(parser.resolve_operand(value, parser.parse_type()))
        for name in _LIST_NAMES:
            if parser.parse_optional_keyword(name):
                parser.parse_punctuation("=")
                axes = parser.parse_comma_separated_list(
                    parser.Delimiter.SQUARE, parser.parse_integer
                )
                properties[name] = DenseArrayBase.from_list(i64, axes)
        parser.parse_keyword("inner_tiles")
        parser.parse_punctuation("=")
        dynamic, static = parse_dynamic_index_list_without_types(parser, DYNAMIC_INDEX)
        tiles = [parser.resolve_operand(tile, INDEX) for tile in dynamic]
        properties["static_inner_tiles"] = DenseArrayBase.from_list(i64, static)
        if is_pack:
            counts = [1, 1, len(padding), len(tiles)]
            properties["operandSegmentSizes"] = DenseArrayBase.from_list(i32, counts)
        parser.parse_keyword("into")
        dest, attributes = parser.parse_unresolved_operand(), parser.parse_optional_attr_dict()
        parser.parse_punctuation(":")
        types: list[Attribute] = [parser.parse_type()]
        parser.parse_punctuation("->")
        types.append(parser.parse_type())
        tensors = parser.resolve_operands([source, dest], types, parser.pos)
        return cls.create(
            operands=[*tensors, *padding, *tiles],
            result_types=types[1:],
            properties=properties,
            attributes=attributes,
        )

    def print(self, printer: Printer) -> None:
        op: Any = self
        print_items(printer, " ", op.source)
        if (padding := getattr(op, "padding_value", None)) is not None:
            print_items(printer, " padding_value(", padding, " : ", padding.type, ")")
        for name in filter(op.properties.__contains__, _LIST_NAMES):
            printer.print_string(f" {name} = {list(op.properties[name].get_values())}")
        printer.print_string(" inner_tiles = ")
        static = self.static_inner_tiles.get_values()
        print_dynamic_index_list(printer, DYNAMIC_INDEX, op.inner_tiles, static)
        print_items(printer, " into ", op.dest)
        printer.print_op_attributes(self.attributes)
        print_items(printer, " : ", op.source.type, " -> ", op.dest.type)

    def verify_tiles(self, untiled: Any, tiled: Any) -> None:
        op: Any = self
        verify_same_element_type(self)
        require_true(op.dest.type == op.result.type, f"the result must be {op.dest.type}")
        shape, tiled_shape = untiled.type.get_shape(), tiled.type.get_shape()
        axes, tiles = self.inner_dims_pos.get_values(), self.static_inner_tiles.get_values()
        is_valid = len(set(axes) & set(range(len(shape)))) == len(axes) == len(tiles)
        require_true(is_valid, "needs one tile size for each of the distinct inner_dims_pos")
        is_valid = all(tile > 0 or tile == DYNAMIC_INDEX for tile in tiles)
        is_valid &= tiles.count(DYNAMIC_INDEX) == len(op.inner_tiles)
        require_true(is_valid, "each tile size must be positive or an operand")
        is_valid = sorted(self.outer_axes) == list(range(len(shape)))
        require_true(is_valid, f"outer_dims_perm must permute the axes of {untiled.type}")
        tile_sizes = dict.fromkeys(range(len(shape)), 1) | dict(zip(axes, tiles, strict=True))
        counts = [
            None if DYNAMIC_INDEX in (shape[k], tile_sizes[k]) else -(-shape[k] // tile_sizes[k])
            for k in self.outer_axes
        ]
        is_valid = is_compatible_shape([*counts, *tiles], tiled_shape)
        require_true(is_valid, f"{tiled.type} does not hold the tiles of {untiled.type}")


@irdl_op_definition
class PackOp(_PackingOp):
    name = "linalg.pack"
    source = operand_def(TensorType)
    dest = operand_def(TensorType)
    padding_value = opt_operand_def()
    inner_tiles = var_operand_def(IndexType)
    irdl_options = (AttrSizedOperandSegments(),)

    def verify_(self) -> None:
        self.verify_tiles(self.source, self.dest)
        element = self.result.type.element_type
        is_valid = self.padding_value is None or self.padding_value.type == element
        require_true(is_valid, f"the padding value must be {element}")


@irdl_op_definition
class UnpackOp(_PackingOp):
    name = "linalg.unpack"
    source = operand_def(TensorType)
    dest = operand_def(TensorType)
    inner_tiles = var_operand_def(IndexType)

    def verify_(self) -> None:
        self.verify_tiles(self.dest, self.source)
