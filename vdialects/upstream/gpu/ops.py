"""The ops that run inside kernels, and the list of the dialect's ops."""

from typing import Any, ClassVar, Self

from xdsl.dialects import gpu
from xdsl.dialects.builtin import DYNAMIC_INDEX, I32, IntegerAttr, MemRefType, UnitAttr, i1, i8, i32
from xdsl.ir import Attribute, Operation
from xdsl.irdl import (
    AnyAttr,
    IRDLOperation,
    VarConstraint,
    irdl_op_definition,
    operand_def,
    opt_prop_def,
    prop_def,
    result_def,
)
from xdsl.parser import Parser
from xdsl.printer import Printer

from ..refinement import refine_op_class, require_true
from ..syntax import INDEX, parse_operands, print_items
from ..types import get_memref_type, is_float
from . import attributes, host, kernels
from .attributes import ReductionKind, ReductionKindAttr, ShuffleMode, ShuffleModeAttr

ATTRIBUTES = attributes.ATTRIBUTES.values()
_FLOAT_KINDS = ("minnumf", "maxnumf", "minimumf", "maximumf")


class _IndexOp(IRDLOperation):
    """Has the syntax `x upper_bound 32 : index`, or a part of it."""

    PRINTS_TYPE: ClassVar[bool] = False

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        properties: dict[str, Attribute] = {}
        if "dimension" in cls.get_irdl_definition().properties:
            properties["dimension"] = gpu.DimensionAttr(parser.parse_str_enum(gpu.DimensionEnum))
        if parser.parse_optional_keyword("upper_bound"):
            properties["upper_bound"] = IntegerAttr(parser.parse_integer(False, False), INDEX)
        attributes, type = parser.parse_optional_attr_dict(), INDEX
        if cls.PRINTS_TYPE:
            parser.parse_punctuation(":")
            type = parser.parse_type()
        return cls.create(result_types=[type], properties=properties, attributes=attributes)

    def print(self, printer: Printer) -> None:
        properties: dict[str, Any] = self.properties
        if "dimension" in properties:
            printer.print_string(f" {properties['dimension'].data}")
        if "upper_bound" in properties:
            printer.print_string(f" upper_bound {properties['upper_bound'].value.data}")
        printer.print_op_attributes(self.attributes)
        printer.print_string(" : index" * self.PRINTS_TYPE)


def _refine_index_op(xdsl_class: type[Operation], prints_type: bool) -> type[Operation]:
    members = {"PRINTS_TYPE": prints_type, "__module__": __name__}
    cls: Any = type(xdsl_class.__name__, (_IndexOp, xdsl_class), members)
    return refine_op_class(upper_bound=IntegerAttr)(cls)


@refine_op_class("attr-dict")
class BarrierOp(gpu.BarrierOp):
    pass


@irdl_op_definition
class DynamicSharedMemoryOp(IRDLOperation):
    """The bytes of shared memory that the launch's `dynamic_shared_memory_size` asks for."""

    name = "gpu.dynamic_shared_memory"
    result = result_def(MemRefType)
    assembly_format = "attr-dict `:` type($result)"

    def verify_(self) -> None:
        type = get_memref_type(self.result)
        is_valid = type.element_type == i8 and type.get_shape() == (DYNAMIC_INDEX,)
        require_true(is_valid, f"must return a memref<?xi8>, got {type}")


@irdl_op_definition
class ShuffleOp(IRDLOperation):
    """Read `value` from another of the first `width` lanes of the subgroup.

    `valid` says whether that lane is one of them. If not, the result is unspecified.
    """

    name = "gpu.shuffle"
    T: ClassVar = VarConstraint("T", AnyAttr())
    value = operand_def(T)
    offset = operand_def(I32)
    width = operand_def(I32)
    mode = prop_def(ShuffleModeAttr)
    result = result_def(T)
    valid = result_def(i1)

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        mode = ShuffleModeAttr(parser.parse_str_enum(ShuffleMode))
        operands, attributes = parse_operands(parser), parser.parse_optional_attr_dict()
        parser.parse_punctuation(":")
        type = parser.parse_type()
        return cls.create(
            operands=parser.resolve_operands(operands, [type, i32, i32], parser.pos),
            result_types=[type, i1],
            properties={"mode": mode},
            attributes=attributes,
        )

    def print(self, printer: Printer) -> None:
        print_items(printer, f" {self.mode.data} ", self.operands)
        printer.print_op_attributes(self.attributes)
        print_items(printer, " : ", self.value.type)


class _ReductionOp(IRDLOperation):
    """Has the syntax `add %x uniform {...} : (f32) -> f32`, with or without the region."""

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        properties: dict[str, Attribute] = {}
        if (operand := parser.parse_optional_unresolved_operand()) is None:
            properties["op"] = ReductionKindAttr(parser.parse_str_enum(ReductionKind))
            operand = parser.parse_unresolved_operand()
        if parser.parse_optional_keyword("uniform"):
            properties["uniform"] = UnitAttr()
        regions = [parser.parse_region() for _ in cls.get_irdl_definition().regions]
        attributes = parser.parse_optional_attr_dict()
        parser.parse_punctuation(":")
        type = parser.parse_function_type()
        return cls.create(
            operands=parser.resolve_operands([operand], type.inputs.data, parser.pos),
            result_types=type.outputs.data,
            properties=properties,
            attributes=attributes,
            regions=regions,
        )

    def print(self, printer: Printer) -> None:
        kind: Any = self.properties.get("op")
        print_items(printer, f" {kind.data} " if kind else " ", self.operands)
        printer.print_string(" uniform" * ("uniform" in self.properties))
        for region in self.regions:
            printer.print_string(" ")
            printer.print_region(region)
        printer.print_op_attributes(self.attributes)
        print_items(printer, " : (", self.operand_types, ") -> ", self.result_types)

    def verify_kind(self) -> None:
        kind: Any = self.properties.get("op")
        type = self.operands[0].type
        require_true(self.result_types == (type,), f"the result must have type {type}")
        if kind is not None and kind.data not in ("add", "mul", "min", "max"):
            is_valid = (kind.data in _FLOAT_KINDS) == is_float(type)
            require_true(is_valid, f"{kind.data} does not apply to {type}")


@refine_op_class(xdsl_verifier=False, op=ReductionKindAttr | gpu.AllReduceOpAttr)
class AllReduceOp(_ReductionOp, gpu.AllReduceOp):
    def verify_(self) -> None:
        self.verify_kind()
        require_true(bool(self.body.blocks) == (self.op is None), "needs either a kind or a body")
        types = (self.operand.type,) * 2
        is_valid = not self.body.blocks or self.body.blocks[0].arg_types == types
        require_true(is_valid, f"its body must take two arguments of type {types[0]}")


@irdl_op_definition
class SubgroupReduceOp(_ReductionOp):
    """Combine `value` over the lanes of the subgroup, and give each lane the result."""

    name = "gpu.subgroup_reduce"
    value = operand_def()
    op = prop_def(ReductionKindAttr)
    uniform = opt_prop_def(UnitAttr)
    cluster_stride = opt_prop_def(IntegerAttr)
    result = result_def()

    def verify_(self) -> None:
        self.verify_kind()


@refine_op_class()
class YieldOp(gpu.YieldOp):
    @classmethod
    def parse(cls, parser: Parser) -> Self:
        return kernels.parse_terminator(cls, parser)

    def print(self, printer: Printer) -> None:
        kernels.print_terminator(printer, self)


_UNTYPED_INDEX_OPS = (gpu.BlockDimOp, gpu.BlockIdOp, gpu.GlobalIdOp, gpu.GridDimOp, gpu.ThreadIdOp)
_TYPED_INDEX_OPS = (gpu.NumSubgroupsOp, gpu.SubgroupIdOp, gpu.SubgroupSizeOp)
OPS: tuple[type[Operation], ...] = (
    *(_refine_index_op(cls, False) for cls in (*_UNTYPED_INDEX_OPS, gpu.LaneIdOp)),
    *(_refine_index_op(cls, True) for cls in _TYPED_INDEX_OPS),
    *(AllReduceOp, BarrierOp, DynamicSharedMemoryOp, ShuffleOp, SubgroupReduceOp, YieldOp),
    *host.OPS,
    *kernels.OPS,
)
