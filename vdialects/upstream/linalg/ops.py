"""The `linalg` ops that have a syntax of their own, and the list of all."""

from collections.abc import Sequence
from typing import Any, Self, cast

from xdsl.dialects.builtin import (
    I64,
    AffineMapAttr,
    AnyFloat,
    ArrayAttr,
    DenseArrayBase,
    IntegerAttr,
    MemRefType,
    StringAttr,
    TensorType,
    i64,
)
from xdsl.dialects.linalg import ops
from xdsl.dialects.linalg.abstract_ops import LinalgStructuredOperation
from xdsl.dialects.linalg.attrs import IteratorType, IteratorTypeAttr
from xdsl.ir import Attribute, Block, Operation, Region, SSAValue
from xdsl.ir.affine import AffineMap
from xdsl.irdl import (
    IRDLOperation,
    SameVariadicOperandSize,
    irdl_op_definition,
    operand_def,
    prop_def,
    traits_def,
    var_operand_def,
    var_result_def,
)
from xdsl.parser import Parser
from xdsl.printer import Printer
from xdsl.traits import Pure

from .. import create_op
from ..memref.checks import is_compatible_shape, verify_same_element_type
from ..refinement import refine_op_class, require_true
from ..syntax import parse_result_types, print_items
from . import named
from .bodies import get_element_types
from .packing import PackOp, UnpackOp
from .shared import (
    MEMOIZED_MAPS,
    create_map_array,
    create_projection,
    get_rank,
    get_tensor_types,
    infer_iterator_types,
    parse_ins_and_outs,
    print_ins_and_outs,
    verify_results,
    verify_structure,
)


@refine_op_class(xdsl_verifier=False)
class GenericOp(ops.GenericOp):
    """Also parses several results, and keeps every attribute."""

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        start, entries = parser.pos, dict[str, Any](parser.parse_optional_attr_dict())
        for name in ("indexing_maps", "iterator_types"):
            if not isinstance(entries.get(name), ArrayAttr):
                parser.raise_error(f"{cls.name}: needs the array {name}", start)
        entries["iterator_types"] = ArrayAttr(
            IteratorTypeAttr(IteratorType(kind.data)) if isinstance(kind, StringAttr) else kind
            for kind in entries["iterator_types"]
        )
        operands = parse_ins_and_outs(parser)
        if parser.parse_optional_keyword("attrs"):
            parser.parse_punctuation("=")
            entries |= parser.parse_optional_attr_dict()
        declared = cls.get_irdl_definition().properties
        return cls.build(
            operands=operands,
            properties={name: entries.pop(name) for name in declared if name in entries},
            attributes=entries,
            regions=[parser.parse_region()],
            result_types=[parse_result_types(parser)],
        )

    def verify_(self) -> None:
        verify_structure(self)


@refine_op_class(xdsl_verifier=False, traits=traits_def(Pure()))
class IndexOp(ops.IndexOp):
    """Also valid in the body of `linalg.map` and `linalg.reduce`."""

    def verify_(self) -> None:
        parent = self.parent_op()
        require_true(isinstance(parent, LinalgStructuredOperation), "must be in a linalg op's body")
        dim, loop_count = self.dim.value.data, cast(Any, parent).get_num_loops()
        require_true(
            0 <= dim < loop_count, f"iterator {dim} is out of range for {loop_count} loops"
        )


def _parse_dimensions(parser: Parser, keyword: str) -> dict[str, Attribute]:
    parser.parse_keyword(keyword)
    parser.parse_punctuation("=")
    dims = parser.parse_comma_separated_list(parser.Delimiter.SQUARE, parser.parse_integer)
    return {keyword: DenseArrayBase.from_list(i64, dims)}


def _print_dimensions(printer: Printer, op: Any, keyword: str) -> None:
    print_items(printer, f" {keyword} = [", op.properties[keyword].get_values(), "]")


def _print_attributes(printer: Printer, op: Operation) -> None:
    printer.print_op_attributes(op.attributes, reserved_attr_names=(MEMOIZED_MAPS,))


def _verify_dimensions(dims: Sequence[int], rank: int) -> None:
    is_valid = len(set(dims)) == len(dims) and all(0 <= dim < rank for dim in dims)
    require_true(is_valid, f"{list(dims)} must be distinct dimensions from 0 to {rank - 1}")


class _PayloadOp(LinalgStructuredOperation):
    """Has its body after its operands, or before them in the short form `{ arith.addf }`."""

    @staticmethod
    def order_payload_operands(arguments: Sequence[SSAValue]) -> Sequence[SSAValue]:
        """Return the operands of the short form's op, given the body's `arguments`."""
        raise NotImplementedError

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        def parse_argument() -> Parser.Argument:
            argument = parser.parse_argument()
            argument.location = parser.parse_optional_location()
            return argument

        payload_class, entries = None, dict[str, Attribute]()
        if parser.parse_optional_punctuation("{"):
            payload_class = parser.ctx.get_op(parser.parse_identifier())
            entries = parser.parse_optional_attr_dict()
            parser.parse_punctuation("}")
        inputs, outputs = parse_ins_and_outs(parser)
        has_dimensions = "dimensions" in cls.get_irdl_definition().properties
        if len(outputs) != (expected := len(inputs) if has_dimensions else 1):
            parser.raise_error(f"{cls.name}: needs {expected} outs, got {len(outputs)}")
        properties = _parse_dimensions(parser, "dimensions") if has_dimensions else {}
        attributes = parser.parse_optional_attr_dict()
        if payload_class is None:
            arguments = parser.parse_comma_separated_list(parser.Delimiter.PAREN, parse_argument)
            body = parser.parse_region(arguments)
        else:
            body = Region(block := Block(arg_types=get_element_types([*inputs, *outputs])))
            declared = cast(type[IRDLOperation], payload_class).get_irdl_definition().properties
            payload = create_op(
                payload_class,
                cls.order_payload_operands(block.args),
                block.arg_types[-1:],
                {name: entries.pop(name) for name in declared if name in entries},
                attributes=entries,
            )
            block.add_ops([payload, ops.YieldOp(*payload.results)])
        return cls.create(
            operands=[*inputs, *outputs],
            result_types=get_tensor_types(outputs),
            properties=properties,
            attributes=attributes,
            regions=[body],
        )

    def _find_payload(self) -> Operation | None:
        """Return the only op of the body, if the short form can express it."""
        block = self.body.block
        if len(block.ops) != 2 or len(self.dps_inits()) != 1 or not self.inputs:
            return None
        payload, terminator = block.ops
        is_short = (
            tuple(payload.operands) == tuple(self.order_payload_operands(block.args))
            and tuple(terminator.operands) == tuple(payload.results)
            and not payload.regions
        )
        return payload if is_short else None

    def print(self, printer: Printer) -> None:
        if (payload := self._find_payload()) is not None:
            printer.print_string(f" {{ {payload.name}")
            declared = cast(IRDLOperation, payload).get_irdl_definition().properties
            flags = {n: v for n, v in payload.properties.items() if v != declared[n].default_value}
            printer.print_op_attributes(flags | payload.attributes)
            printer.print_string(" }")
        print_ins_and_outs(printer, self)
        if "dimensions" in self.properties:
            _print_dimensions(printer, self, "dimensions")
        _print_attributes(printer, self)
        if payload is None:
            with printer.indented():
                with printer.delimited("\n(", ") "):
                    printer.print_list(self.body.block.args, printer.print_block_argument)
                printer.print_region(self.body, print_entry_block_args=False)

    def get_iterator_types(self) -> ArrayAttr[IteratorTypeAttr]:
        return infer_iterator_types(self.get_indexing_maps().data[-1].data)


@irdl_op_definition
class MapOp(_PayloadOp):
    """Apply the body to the elements at each index."""

    name = "linalg.map"
    inputs = var_operand_def(MemRefType | TensorType)
    outputs = operand_def(MemRefType | TensorType)  # pyright: ignore[reportAssignmentType]

    def dps_inits(self) -> Sequence[SSAValue]:
        return self.operands[-1:]

    @staticmethod
    def order_payload_operands(arguments: Sequence[SSAValue]) -> Sequence[SSAValue]:
        return arguments[:-1]

    def get_indexing_maps(self) -> ArrayAttr[AffineMapAttr]:
        identity = AffineMap.identity(get_rank(self.operands[-1]))
        return create_map_array([identity] * len(self.operands))

    def verify_(self) -> None:
        verify_structure(self)


@irdl_op_definition
class _VariadicReduceOp(_PayloadOp):
    name = "linalg.reduce"
    dimensions = prop_def(DenseArrayBase.constr(i64))
    irdl_options = (SameVariadicOperandSize(),)

    @staticmethod
    def order_payload_operands(arguments: Sequence[SSAValue]) -> Sequence[SSAValue]:
        return [*arguments[-1:], *arguments[:-1]]

    def get_indexing_maps(self) -> ArrayAttr[AffineMapAttr]:
        rank, count = get_rank(self.operands[0]), len(self.inputs)
        maps = AffineMap.identity(rank), create_projection(rank, self.dimensions.get_values())
        return create_map_array([map for map in maps for _ in range(count)])

    def verify_(self) -> None:
        require_true(self.inputs, "needs an input")
        _verify_dimensions(self.dimensions.get_values(), get_rank(self.operands[0]))
        verify_structure(self)


class ReduceOp(_VariadicReduceOp, ops.ReduceOp):  # pyright: ignore
    """Also reduces several inputs at once, and into other element types."""


def _parse_copying_op(cls: type[IRDLOperation], parser: Parser, keyword: str) -> Any:
    inputs, outputs = parse_ins_and_outs(parser)
    if (len(inputs), len(outputs)) != (1, 1):
        parser.raise_error(f"{cls.name}: needs 1 ins and 1 outs")
    block = Block(arg_types=get_element_types([*inputs, *outputs]))
    block.add_op(ops.YieldOp(block.args[0]))
    return cls.create(
        operands=[*inputs, *outputs],
        result_types=get_tensor_types(outputs),
        properties=_parse_dimensions(parser, keyword),
        attributes=parser.parse_optional_attr_dict(),
        regions=[Region(block)],
    )


def _print_copying_op(op: Operation, printer: Printer, keyword: str) -> None:
    print_ins_and_outs(printer, op)
    _print_dimensions(printer, op, keyword)
    _print_attributes(printer, op)


def _verify_copying_op(op: Any, dims: Sequence[int]) -> None:
    _verify_dimensions(dims, get_rank(op.operands[-1]))
    verify_same_element_type(op)
    verify_results(op)


@refine_op_class()
class BroadcastOp(ops.BroadcastOp):
    """Also parses `index` elements and attributes, and has indexing maps."""

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        return _parse_copying_op(cls, parser, "dimensions")

    def print(self, printer: Printer) -> None:
        _print_copying_op(self, printer, "dimensions")

    def get_indexing_maps(self) -> ArrayAttr[AffineMapAttr]:
        rank, dims = get_rank(self.init), self.dimensions.get_values()
        return create_map_array([create_projection(rank, dims), AffineMap.identity(rank)])

    def get_iterator_types(self) -> ArrayAttr[IteratorTypeAttr]:
        return infer_iterator_types(AffineMap.identity(get_rank(self.init)))

    def verify_(self) -> None:
        _verify_copying_op(self, self.dimensions.get_values())


@refine_op_class()
class TransposeOp(ops.TransposeOp):
    """Also parses `index` elements and attributes."""

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        return _parse_copying_op(cls, parser, "permutation")

    def print(self, printer: Printer) -> None:
        _print_copying_op(self, printer, "permutation")

    def verify_(self) -> None:
        _verify_copying_op(self, self.permutation.get_values())


@irdl_op_definition
class SoftmaxOp(IRDLOperation):
    """Compute `exp(x - max(x)) / sum(exp(x - max(x)))` along `dimension`."""

    name = "linalg.softmax"
    input = operand_def(MemRefType | TensorType)
    output = operand_def(MemRefType | TensorType)
    dimension = prop_def(IntegerAttr[I64])
    result = var_result_def(TensorType)
    assembly_format = (
        "attr-dict `dimension` `(` $dimension `)` `ins` `(` $input `:` type($input) `)` "
        "`outs` `(` $output `:` type($output) `)` (`->` type($result)^)?"
    )

    def dps_inputs(self) -> Sequence[SSAValue]:
        return (self.input,)

    def dps_inits(self) -> Sequence[SSAValue]:
        return (self.output,)

    def verify_(self) -> None:
        source, target = cast(Any, self.operand_types)
        is_valid = source.name == target.name and is_compatible_shape(
            source.get_shape(), target.get_shape()
        )
        require_true(is_valid, f"{source} and {target} differ in shape")
        verify_same_element_type(self)
        require_true(isinstance(source.element_type, AnyFloat), f"needs floats, got {source}")
        _verify_dimensions([self.dimension.value.data], get_rank(self.input))
        verify_results(self)


ATTRIBUTES = (named.ElementwiseKindAttr, named.TypeFnAttr)
OPS: tuple[type[Operation], ...] = (
    BroadcastOp,
    GenericOp,
    IndexOp,
    MapOp,
    PackOp,
    ReduceOp,
    SoftmaxOp,
    TransposeOp,
    UnpackOp,
    *named.OPS,
)
