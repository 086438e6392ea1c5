"""`affine` ops and syntax that xDSL lacks."""

from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import Any, Self, cast

from xdsl.dialects import affine
from xdsl.dialects.builtin import (
    DYNAMIC_INDEX,
    I64,
    AffineMapAttr,
    AffineSetAttr,
    ArrayAttr,
    BoolAttr,
    DenseArrayBase,
    DenseIntOrFPElementsAttr,
    IndexType,
    IntegerAttr,
    MemRefType,
    TensorType,
    UnitAttr,
    i32,
    i64,
)
from xdsl.dialects.utils import get_dynamic_index_list
from xdsl.ir import Attribute, Operation, Region, SSAValue
from xdsl.ir.affine import AffineExpr, AffineMap, AffineSet
from xdsl.irdl import (
    AttrSizedOperandSegments,
    IRDLOperation,
    irdl_op_definition,
    operand_def,
    opt_prop_def,
    prop_def,
    result_def,
    traits_def,
    var_operand_def,
    var_result_def,
)
from xdsl.parser import Parser
from xdsl.printer import Printer
from xdsl.traits import Pure

from ..memref.checks import REDUCTION_KINDS, verify_reduction_kind
from ..memref.ops import PrefetchBase
from ..refinement import refine_op_class, require_true
from ..syntax import (
    INDEX,
    parse_body,
    parse_branches,
    parse_choice,
    parse_indices,
    parse_memref_type,
    parse_result_types,
    parse_types,
    print_body,
    print_items,
    print_result_types,
)
from ..types import get_integer_values, get_memref_type
from .syntax import (
    SSAExpressionParser,
    parse_map_operands,
    parse_subscripts,
    print_expressions,
    print_map_operands,
)

_FALSE = BoolAttr.from_bool(False)


def _verify_operand_count(map_or_set: AffineMap | AffineSet, operands: Sequence[SSAValue]) -> None:
    count = map_or_set.num_dims + map_or_set.num_symbols
    require_true(
        len(operands) == count, f"{map_or_set} takes {count} operands, got {len(operands)}"
    )


def _verify_subscripts(op: Any) -> None:
    map, type = op.map.data, get_memref_type(op.memref)
    _verify_operand_count(map, op.indices)
    rank = type.get_num_dims()
    require_true(
        len(map.results) == rank, f"{type} needs {rank} subscripts, got {len(map.results)}"
    )


def _verify_yield(op: Operation, region: Region) -> None:
    require_true(len(region.blocks) == 1, "each region must have one block")
    terminator = region.block.last_op
    require_true(
        isinstance(terminator, affine.YieldOp) and terminator.operand_types == op.result_types,
        f"each region must end in an affine.yield of ({', '.join(map(str, op.result_types))})",
    )


def _print_subscripted_memref(printer: Printer, op: Any) -> None:
    print_items(printer, op.memref, "[")
    print_expressions(printer, op.map.data.results, op.map.data.num_dims, op.indices)
    printer.print_string("]")


def _parse_access(cls: type[Operation], parser: Parser) -> Any:
    stored = None
    if cls.name.endswith("store"):
        stored = parser.parse_unresolved_operand()
        parser.parse_punctuation(",")
    array = parser.parse_unresolved_operand()
    map, indices = parse_subscripts(parser)
    attributes = parser.parse_optional_attr_dict()
    array_type = parse_memref_type(parser)
    type = array_type.element_type
    if "vector" in cls.name:
        parser.parse_punctuation(",")
        type = parser.parse_type()
    values = [] if stored is None else [parser.resolve_operand(stored, type)]
    return cls.create(
        operands=[*values, parser.resolve_operand(array, array_type), *indices],
        result_types=[] if values else [type],
        properties={"map": map},
        attributes=attributes,
    )


def _print_access(op: Any, printer: Printer) -> None:
    print_items(printer, " ", *() if op.results else (op.value, ", "))
    _print_subscripted_memref(printer, op)
    printer.print_op_attributes(op.attributes)
    print_items(printer, " : ", op.memref.type)
    if "vector" in op.name:
        print_items(printer, ", ", (op.results or op.operands)[0].type)


def _refine_access(xdsl_class: type[IRDLOperation]) -> type[IRDLOperation]:
    """Subclass the load or store `xdsl_class` with MLIR's syntax and subscript checks."""
    members = {
        "parse": classmethod(_parse_access),
        "print": _print_access,
        "verify_": _verify_subscripts,
    }
    return refine_op_class()(cast(Any, type(xdsl_class.__name__, (xdsl_class,), members)))


LoadOp = _refine_access(affine.LoadOp)
StoreOp = _refine_access(affine.StoreOp)
VectorLoadOp = _refine_access(affine.VectorLoadOp)
VectorStoreOp = _refine_access(affine.VectorStoreOp)


def _parse_map_op(cls: type[Operation], parser: Parser) -> Any:
    start = parser.pos
    if not isinstance(map := parser.parse_attribute(), AffineMapAttr):
        parser.raise_error(f"expected an affine map, got {map}", start)
    return cls.create(
        operands=parse_map_operands(parser, map.data),
        result_types=[INDEX],
        properties={"map": map},
        attributes=parser.parse_optional_attr_dict(),
    )


def _print_map_op(op: Any, printer: Printer) -> None:
    print_items(printer, " ", op.map, " ")
    print_map_operands(printer, op.map.data, op.operands)
    printer.print_op_attributes(op.attributes)


def _verify_map_op(op: Any) -> None:
    _verify_operand_count(op.map.data, op.operands)
    require_true(op.map.data.results, "the map needs a result")


@refine_op_class()
class ApplyOp(affine.ApplyOp):
    parse: Any = classmethod(_parse_map_op)
    print: Any = _print_map_op


@refine_op_class()
class MinOp(affine.MinOp):
    parse: Any = classmethod(_parse_map_op)
    print: Any = _print_map_op
    verify_: Any = _verify_map_op


@irdl_op_definition
class MaxOp(IRDLOperation):
    """Return the maximum of the results of `map`."""

    name = "affine.max"
    arguments = var_operand_def(IndexType)
    map = prop_def(AffineMapAttr)
    result = result_def(IndexType)
    traits = traits_def(Pure())

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        return _parse_map_op(cls, parser)

    def print(self, printer: Printer) -> None:
        _print_map_op(self, printer)

    def verify_(self) -> None:
        _verify_map_op(self)


@refine_op_class()
class ForOp(affine.ForOp):
    def verify_(self) -> None:
        require_true(
            self.step.value.data > 0, f"the step must be positive, got {self.step.value.data}"
        )
        has_bounds = self.lowerBoundMap.data.results and self.upperBoundMap.data.results
        require_true(has_bounds, "each bound's map needs a result")
        _verify_yield(self, self.body)


@refine_op_class()
class IfOp(affine.IfOp):
    @classmethod
    def parse(cls, parser: Parser) -> Self:
        start = parser.pos
        if not isinstance(condition := parser.parse_attribute(), AffineSetAttr):
            parser.raise_error(f"expected an affine set, got {condition}", start)
        operands = parse_map_operands(parser, condition.data)
        types = parse_result_types(parser)
        regions = parse_branches(parser, affine.YieldOp)
        return cls.create(
            operands=operands,
            result_types=types,
            properties={"condition": condition},
            attributes=parser.parse_optional_attr_dict(),
            regions=regions,
        )

    def print(self, printer: Printer) -> None:
        print_items(printer, " ", self.condition)
        print_map_operands(printer, self.condition.data, self.args)
        print_result_types(printer, self)
        print_body(printer, self.then_region)
        if self.else_region.blocks:
            printer.print_string(" else")
            print_body(printer, self.else_region)
        printer.print_op_attributes(self.attributes)

    def verify_(self) -> None:
        _verify_operand_count(self.condition.data, self.args)
        for region in self.regions:
            if region.blocks or self.results:
                _verify_yield(self, region)
                require_true(not region.block.args, "its regions take no arguments")


Bounds = tuple[list[AffineMap], Sequence[SSAValue]]
"""One affine map for each loop, and the operands that the maps share."""


def get_parallel_bounds(op: affine.ParallelOp) -> tuple[Bounds, Bounds]:
    """Return the lower bounds and the upper bounds of the loops of `op`."""

    def split_map(map: AffineMap, groups: Any) -> list[AffineMap]:
        ends = pairwise(accumulate(groups.get_values(), initial=0))
        return [AffineMap(map.num_dims, map.num_symbols, map.results[a:b]) for a, b in ends]

    lower, upper = op.lowerBoundsMap.data, op.upperBoundsMap.data
    operand_count = lower.num_dims + lower.num_symbols
    return (
        (split_map(lower, op.lowerBoundsGroups), op.operands[:operand_count]),
        (split_map(upper, op.upperBoundsGroups), op.operands[operand_count:]),
    )


def _create_integer_array(values: Sequence[int]) -> Attribute:
    return ArrayAttr(IntegerAttr(value, i64) for value in values)


@refine_op_class(xdsl_verifier=False, reductions=ArrayAttr[IntegerAttr[I64]])
class ParallelOp(affine.ParallelOp):
    """Adds MLIR's syntax. `reductions` holds indices into `REDUCTION_KINDS`."""

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        def parse_list(parse_item: Any) -> list[Any]:
            return parser.parse_comma_separated_list(parser.Delimiter.PAREN, parse_item)

        def parse_bound(reader: SSAExpressionParser, keyword: str) -> list[AffineExpr]:
            return (
                parse_list(reader.parse_ssa_expression)
                if parser.parse_optional_keyword(keyword)
                else [reader.parse_ssa_expression()]
            )

        induction_variables = parse_list(
            lambda: parser.parse_argument(expect_type=False).resolve(INDEX)
        )
        properties: dict[str, Attribute] = {}
        operands: list[SSAValue] = []
        for side, separator, keyword in (("lower", "=", "max"), ("upper", "to", "min")):
            parser.parse_characters(separator)
            reader = SSAExpressionParser(parser)
            groups = parse_list(lambda reader=reader, keyword=keyword: parse_bound(reader, keyword))
            properties[f"{side}BoundsMap"], bound_operands = reader.build_map(
                [e for g in groups for e in g]
            )
            properties[f"{side}BoundsGroups"] = DenseIntOrFPElementsAttr.from_list(
                TensorType(i32, [len(groups)]), [len(g) for g in groups]
            )
            operands += bound_operands
        steps, kinds = [1] * len(induction_variables), []
        if parser.parse_optional_keyword("step"):
            steps = parse_list(parser.parse_integer)
        if parser.parse_optional_keyword("reduce"):
            kinds = parse_list(lambda: parse_choice(parser, REDUCTION_KINDS))
        properties |= {
            "steps": _create_integer_array(steps),
            "reductions": _create_integer_array(kinds),
        }
        return cls.create(
            operands=operands,
            properties=properties,
            result_types=parse_result_types(parser),
            regions=[parse_body(parser, affine.YieldOp, induction_variables)],
            attributes=parser.parse_optional_attr_dict(),
        )

    def print(self, printer: Printer) -> None:
        print_items(printer, " (", self.body.block.args, ")")
        sides = zip(("=", "to"), ("max", "min"), get_parallel_bounds(self), strict=True)
        for separator, keyword, (maps, operands) in sides:
            printer.print_string(f" {separator} (")
            for index, map in enumerate(maps):
                is_compound = len(map.results) > 1
                printer.print_string(", " * (index > 0) + f"{keyword}(" * is_compound)
                print_expressions(printer, map.results, map.num_dims, operands)
                printer.print_string(")" * is_compound)
            printer.print_string(")")
        if set(get_integer_values(self.steps)) - {1}:
            print_items(printer, " step (", get_integer_values(self.steps), ")")
        if kinds := [f'"{REDUCTION_KINDS[kind]}"' for kind in get_integer_values(self.reductions)]:
            print_items(printer, " reduce (", kinds, ")")
        print_result_types(printer, self)
        print_body(printer, self.body)
        printer.print_op_attributes(self.attributes)

    def verify_(self) -> None:
        loop_count, steps = len(self.body.block.args), get_integer_values(self.steps)
        require_true(
            set(self.body.block.arg_types) <= {INDEX}, "induction variables must have type index"
        )
        has_valid_steps = len(steps) == loop_count and all(step > 0 for step in steps)
        require_true(has_valid_steps, f"needs {loop_count} positive steps, got {steps}")
        combined_maps = self.lowerBoundsMap.data, self.upperBoundsMap.data
        for combined, (maps, operands) in zip(
            combined_maps, get_parallel_bounds(self), strict=True
        ):
            _verify_operand_count(combined, operands)
            sizes = [len(map.results) for map in maps]
            is_valid = (
                len(maps) == loop_count and all(sizes) and sum(sizes) == len(combined.results)
            )
            require_true(
                is_valid, f"needs a lower and an upper bound for each of {loop_count} loops"
            )
        kinds = get_integer_values(self.properties.get("reductions", ArrayAttr([])))
        require_true("reductions" in self.properties, "property 'reductions' expected")
        require_true(len(kinds) == len(self.results), "needs a reduction for each result")
        for kind, type in zip(kinds, self.result_types, strict=True):
            verify_reduction_kind(kind, type)
        _verify_yield(self, self.body)


@irdl_op_definition
class PrefetchOp(PrefetchBase):
    name = "affine.prefetch"
    memref = operand_def(MemRefType)
    indices = var_operand_def(IndexType)
    map = prop_def(AffineMapAttr)

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        array = parser.parse_unresolved_operand()
        map, indices = parse_subscripts(parser)
        return cls.parse_hints(parser, array, indices, {"map": map})

    def print(self, printer: Printer) -> None:
        printer.print_string(" ")
        _print_subscripted_memref(printer, self)
        self.print_hints(printer)

    def verify_(self) -> None:
        super().verify_()
        _verify_subscripts(self)


class _MixedRadixOp(IRDLOperation):
    """Holds a mixed-radix basis, which may omit the outermost extent, as no result uses it."""

    static_basis = prop_def(DenseArrayBase[I64])
    traits = traits_def(Pure())

    @property
    def basis(self) -> list[SSAValue | int]:
        dynamic = cast(Any, self).dynamic_basis
        return get_dynamic_index_list(self.static_basis.get_values(), dynamic, DYNAMIC_INDEX)

    @staticmethod
    def parse_basis(parser: Parser) -> tuple[list[SSAValue], Attribute]:
        entries = parser.parse_comma_separated_list(
            parser.Delimiter.PAREN,
            lambda: parser.parse_optional_operand(INDEX) or parser.parse_integer(),
        )
        static = [entry if isinstance(entry, int) else DYNAMIC_INDEX for entry in entries]
        dynamic: list[SSAValue] = [entry for entry in entries if not isinstance(entry, int)]
        return dynamic, DenseArrayBase.from_list(i64, static)

    def verify_basis(self, index_count: int) -> None:
        static = self.static_basis.get_values()
        has_operands = static.count(DYNAMIC_INDEX) == len(cast(Any, self).dynamic_basis)
        require_true(has_operands, "needs an operand for each dynamic extent")
        is_positive = all(extent > 0 or extent == DYNAMIC_INDEX for extent in static)
        require_true(is_positive, f"the basis must be positive, got {static}")
        is_valid = index_count > 0 and index_count - len(static) in (0, 1)
        require_true(
            is_valid, f"a basis of {len(static)} extents does not match {index_count} indices"
        )


@irdl_op_definition
class LinearizeIndexOp(_MixedRadixOp):
    name = "affine.linearize_index"
    multi_index = var_operand_def(IndexType)
    dynamic_basis = var_operand_def(IndexType)
    disjoint = opt_prop_def(UnitAttr | BoolAttr)
    linear_index = result_def(IndexType)
    irdl_options = (AttrSizedOperandSegments(),)

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        disjoint = UnitAttr() if parser.parse_optional_keyword("disjoint") else _FALSE
        indices = parse_indices(parser, parser.Delimiter.SQUARE)
        parser.parse_keyword("by")
        dynamic, static = cls.parse_basis(parser)
        attributes = parser.parse_optional_attr_dict()
        parser.parse_punctuation(":")
        return cls.build(
            operands=[indices, dynamic],
            result_types=[parser.parse_type()],
            properties={"static_basis": static, "disjoint": disjoint},
            attributes=attributes,
        )

    def print(self, printer: Printer) -> None:
        prefix = " [" if self.disjoint in (None, _FALSE) else " disjoint ["
        print_items(printer, prefix, self.multi_index, "] by (", self.basis, ")")
        printer.print_op_attributes(self.attributes)
        printer.print_string(" : index")

    def verify_(self) -> None:
        self.verify_basis(len(self.multi_index))


@irdl_op_definition
class DelinearizeIndexOp(_MixedRadixOp):
    name = "affine.delinearize_index"
    linear_index = operand_def(IndexType)
    dynamic_basis = var_operand_def(IndexType)
    multi_index = var_result_def(IndexType)

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        index = parser.parse_operand(INDEX)
        parser.parse_keyword("into")
        dynamic, static = cls.parse_basis(parser)
        attributes = parser.parse_optional_attr_dict()
        parser.parse_punctuation(":")
        return cls.create(
            operands=[index, *dynamic],
            result_types=parse_types(parser),
            properties={"static_basis": static},
            attributes=attributes,
        )

    def print(self, printer: Printer) -> None:
        print_items(printer, " ", self.linear_index, " into (", self.basis, ")")
        printer.print_op_attributes(self.attributes)
        print_items(printer, " : ", self.result_types)

    def verify_(self) -> None:
        self.verify_basis(len(self.multi_index))


OPS: tuple[type[Operation], ...] = (
    ApplyOp,
    DelinearizeIndexOp,
    ForOp,
    IfOp,
    LinearizeIndexOp,
    LoadOp,
    MaxOp,
    MinOp,
    ParallelOp,
    PrefetchOp,
    StoreOp,
    VectorLoadOp,
    VectorStoreOp,
)
