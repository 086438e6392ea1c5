"""`vector` ops that xDSL lacks, and that combine lanes."""

from collections.abc import Sequence
from typing import Any, ClassVar, Self, cast

from xdsl.dialects.builtin import (
    I1,
    I64,
    AffineMapAttr,
    AnyFloat,
    ArrayAttr,
    BoolAttr,
    DenseArrayBase,
    IntegerAttr,
    StringAttr,
    VectorType,
    i1,
)
from xdsl.dialects.vector import CombiningKindAttr, CombiningKindFlag
from xdsl.ir import Attribute, Operation
from xdsl.ir.affine import AffineDimExpr
from xdsl.irdl import (
    AnyAttr,
    BaseAttr,
    IRDLOperation,
    ParsePropInAttrDict,
    VarConstraint,
    irdl_attr_definition,
    irdl_op_definition,
    operand_def,
    opt_operand_def,
    prop_def,
    region_def,
    result_def,
    traits_def,
    var_operand_def,
    var_result_def,
)
from xdsl.parser import Parser
from xdsl.printer import Printer
from xdsl.traits import IsTerminator, Pure, RecursiveMemoryEffect

from ..refinement import require_true
from ..syntax import (
    KeywordAttr,
    parse_body,
    parse_operands,
    parse_result_types,
    parse_types,
    print_items,
)
from ..types import get_element_bit_width, get_element_type, get_vector_shape, replace_element_type
from .layout import verify_shape

_ADD = CombiningKindAttr(CombiningKindFlag.ADD)


def verify_combining_kind(kind: CombiningKindAttr, type: Attribute) -> None:
    name = kind.data.value
    is_valid = name in ("add", "mul") or name.endswith("f") == isinstance(
        get_element_type(type), AnyFloat
    )
    require_true(is_valid, f"{name} does not apply to {type}")


@irdl_op_definition
class MultiReductionOp(IRDLOperation):
    """Reduce the lanes along `reduction_dims` into `acc`, in row-major order."""

    name = "vector.multi_reduction"
    T: ClassVar = VarConstraint("T", AnyAttr())
    source = operand_def(VectorType)
    acc = operand_def(T)
    kind = prop_def(CombiningKindAttr)
    reduction_dims = prop_def(DenseArrayBase[I64])
    dest = result_def(T)
    traits = traits_def(Pure())
    assembly_format = (
        "$kind `,` $source `,` $acc attr-dict $reduction_dims `:` type($source) `to` type($dest)"
    )

    def verify_(self) -> None:
        verify_combining_kind(self.kind, self.source.type)
        shape, dims = get_vector_shape(self.source.type), self.reduction_dims.get_values()
        kept = [size for dim, size in enumerate(shape) if dim not in dims]
        is_distinct = len(kept) + len(dims) == len(shape)
        require_true(is_distinct, f"{list(dims)} are not dimensions of {self.source.type}")
        verify_shape(self.dest.type, kept, self.source.type)


@irdl_op_definition
class ScanOp(IRDLOperation):
    """Compute the prefix reductions along `reduction_dim`, and also return the last of them.

    An inclusive scan starts from the first slice; an exclusive one from `initial_value`.
    """

    name = "vector.scan"
    V: ClassVar = VarConstraint("V", BaseAttr(VectorType))
    W: ClassVar = VarConstraint("W", BaseAttr(VectorType))
    source = operand_def(V)
    initial_value = operand_def(W)
    kind = prop_def(CombiningKindAttr)
    reduction_dim = prop_def(IntegerAttr[I64])
    inclusive = prop_def(BoolAttr)
    dest = result_def(V)
    accumulated_value = result_def(W)
    traits = traits_def(Pure())
    irdl_options = (ParsePropInAttrDict(),)
    assembly_format = (
        "$kind `,` $source `,` $initial_value attr-dict `:` type($source) `,` type($initial_value)"
    )

    def verify_(self) -> None:
        verify_combining_kind(self.kind, self.source.type)
        shape, dim = get_vector_shape(self.source.type), self.reduction_dim.value.data
        require_true(0 <= dim < len(shape), f"{self.source.type} has no dimension {dim}")
        verify_shape(self.initial_value.type, shape[:dim] + shape[dim + 1 :], self.source.type)


@irdl_op_definition
class OuterProductOp(IRDLOperation):
    """Multiply each lane of `lhs` by each of `rhs`, a vector or scalar. Adding `acc` is fused."""

    name = "vector.outerproduct"
    lhs = operand_def(VectorType)
    rhs = operand_def()
    acc = opt_operand_def(VectorType)
    kind = prop_def(CombiningKindAttr, default_value=_ADD)
    result = result_def(VectorType)
    traits = traits_def(Pure())

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        operands = parse_operands(parser)
        attributes = parser.parse_optional_attr_dict()
        parser.parse_punctuation(":")
        types = parse_types(parser)
        result = VectorType(
            get_element_type(types[0]), [n for type in types for n in get_vector_shape(type)]
        )
        types += [result] * (len(operands) == 3)
        return cls.create(
            operands=parser.resolve_operands(operands, types, parser.pos),
            result_types=[result],
            properties={"kind": attributes.pop("kind", _ADD)},
            attributes=attributes,
        )

    def print(self, printer: Printer) -> None:
        print_items(printer, " ", self.operands)
        printer.print_op_attributes(
            ({} if self.kind == _ADD else self.properties) | self.attributes
        )
        print_items(printer, " : ", self.operand_types[:2])

    def verify_(self) -> None:
        verify_combining_kind(self.kind, self.lhs.type)
        rows, columns = get_vector_shape(self.lhs.type), get_vector_shape(self.rhs.type)
        require_true(len(rows) == 1 and len(columns) <= 1, "the factors must have one dimension")
        verify_shape(self.rhs.type, columns, self.lhs.type)
        for type in (*self.operand_types[2:], self.result.type):
            verify_shape(type, rows + columns, self.lhs.type)


@irdl_attr_definition
class IteratorTypeAttr(KeywordAttr):
    name = "vector.iterator_type"
    CHOICES = ("parallel", "reduction")


@irdl_op_definition
class ContractionOp(IRDLOperation):
    """Reduce the products of `lhs` and `rhs`, widened to the type of `acc`, into `acc`."""

    name = "vector.contract"
    T: ClassVar = VarConstraint("T", AnyAttr())
    lhs = operand_def(VectorType)
    rhs = operand_def(VectorType)
    acc = operand_def(T)
    indexing_maps = prop_def(ArrayAttr[AffineMapAttr])
    iterator_types = prop_def(ArrayAttr[IteratorTypeAttr])
    kind = prop_def(CombiningKindAttr, default_value=_ADD)
    result = result_def(T)
    traits = traits_def(Pure())

    @property
    def operand_iterators(self) -> list[list[int]]:
        """Return, for each operand, the index of the iterator along each of its dimensions."""
        return [
            [expr.position if isinstance(expr, AffineDimExpr) else -1 for expr in map.data.results]
            for map in self.indexing_maps
        ]

    @property
    def extents(self) -> list[int]:
        pairs = zip(self.operand_iterators, map(get_vector_shape, self.operand_types), strict=True)
        extent_by_loop = {
            k: n for loops, shape in pairs for k, n in zip(loops, shape, strict=False)
        }
        return [extent_by_loop.get(loop, 0) for loop in range(len(self.iterator_types))]

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        properties: Any = {"kind": _ADD, **cast(Any, parser.parse_attribute()).data}
        properties["iterator_types"] = ArrayAttr(
            IteratorTypeAttr(kind.data) for kind in properties["iterator_types"]
        )
        operands = parse_operands(parser)
        attributes = parser.parse_optional_attr_dict()
        parser.parse_punctuation(":")
        types = parse_types(parser)
        parser.parse_keyword("into")
        types.append(parser.parse_type())
        return cls.create(
            operands=parser.resolve_operands(operands, types, parser.pos),
            result_types=types[-1:],
            properties=properties,
            attributes=attributes,
        )

    def print(self, printer: Printer) -> None:
        kinds = ArrayAttr(StringAttr(kind.data) for kind in self.iterator_types)
        printer.print_op_attributes(self.properties | {"iterator_types": kinds})
        print_items(printer, " ", self.operands)
        printer.print_op_attributes(self.attributes)
        print_items(printer, " : ", self.operand_types[:2], " into ", self.result.type)

    def verify_(self) -> None:
        verify_combining_kind(self.kind, self.acc.type)
        loops, extents = self.operand_iterators, self.extents
        require_true(len(loops) == 3 and all(extents), "needs three maps that use every iterator")
        acc_type = self.acc.type
        for iterators, type in zip(loops, self.operand_types, strict=True):
            is_distinct = len(set(iterators) & set(range(len(extents)))) == len(iterators)
            require_true(is_distinct, "each map must select distinct iterators")
            verify_shape(type, [extents[loop] for loop in iterators], type)
            float_kinds = {isinstance(get_element_type(t), AnyFloat) for t in (type, acc_type)}
            is_widening = len(float_kinds) == 1 and get_element_bit_width(
                type
            ) < get_element_bit_width(acc_type)
            is_valid = is_widening or get_element_type(type) == get_element_type(acc_type)
            require_true(is_valid, f"{type} cannot be widened to {get_element_type(acc_type)}")
        parallel = {k for k, it in enumerate(self.iterator_types) if it.data == "parallel"}
        is_valid = {k for k in parallel if extents[k] != 1} <= set(loops[2]) <= parallel
        require_true(is_valid, "the result's map must select the parallel iterators")


@irdl_op_definition
class YieldOp(IRDLOperation):
    name = "vector.yield"
    values = var_operand_def()
    traits = traits_def(IsTerminator(), Pure())
    assembly_format = "attr-dict ($values^ `:` type($values))?"


@irdl_op_definition
class MaskOp(IRDLOperation):
    """Run the single op in `body` on the lanes that `mask` selects."""

    name = "vector.mask"
    mask = operand_def(VectorType[I1])
    passthru = opt_operand_def()
    res = var_result_def()
    body = region_def("single_block")
    traits = traits_def(RecursiveMemoryEffect())

    @property
    def masked_ops(self) -> Sequence[Operation]:
        return list(self.body.block.ops)[:-1]

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        operands = parse_operands(parser)
        body = parse_body(parser, YieldOp)
        *masked_ops, terminator = body.block.ops
        if masked_ops and not terminator.operands:
            terminator.set_operands(masked_ops[0].results)
        attributes = parser.parse_optional_attr_dict()
        parser.parse_punctuation(":")
        mask_type, types = parser.parse_type(), parse_result_types(parser)
        operand_types = [mask_type, *types][: len(operands)]
        return cls.create(
            operands=parser.resolve_operands(operands, operand_types, parser.pos),
            result_types=types,
            regions=[body],
            attributes=attributes,
        )

    def print(self, printer: Printer) -> None:
        print_items(printer, " ", self.operands, " ")
        printer.print_region(self.body)
        printer.print_op_attributes(self.attributes)
        print_items(printer, " : ", self.mask.type)
        if self.results:
            print_items(printer, " -> ", self.result_types)

    def verify_(self) -> None:
        terminator, masked_ops = self.body.block.last_op, self.masked_ops
        require_true(len(masked_ops) <= 1, "the body may contain at most one masked op")
        has_yield = (
            isinstance(terminator, YieldOp) and terminator.operand_types == self.result_types
        )
        yields_results = (
            not masked_ops or tuple(cast(Operation, terminator).operands) == masked_ops[0].results
        )
        require_true(
            has_yield and yields_results,
            "the body must end in a vector.yield of the masked op's results",
        )
        if self.passthru is not None:
            type = self.passthru.type
            is_valid = self.result_types == (type,) and self.mask.type == replace_element_type(
                type, i1
            )
            require_true(is_valid, f"the result and the mask must have the shape of {type}")
