"""`llvm` ops that xDSL lacks, or has in a more restrictive form."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, Self

from xdsl.dialects import llvm
from xdsl.dialects.builtin import (
    I32,
    DenseArrayBase,
    IntegerAttr,
    IntegerType,
    UnitAttr,
    VectorType,
    i1,
    i32,
    i64,
)
from xdsl.dialects.utils import (
    parse_dynamic_index_list_without_types,
    print_dynamic_index_list,
)
from xdsl.ir import Attribute, Operation
from xdsl.irdl import (
    AnyAttr,
    IRDLOperation,
    ParsePropInAttrDict,
    VarConstraint,
    irdl_op_definition,
    operand_def,
    opt_prop_def,
    prop_def,
    result_def,
    traits_def,
    var_operand_def,
)
from xdsl.parser import Parser
from xdsl.printer import Printer
from xdsl.traits import Pure

from ..dense.syntax import print_constant
from ..fallback_op import FallbackOp
from ..syntax import parse_choice, parse_operands, print_items
from ..types import get_element_type, replace_element_type
from .branches import BrOp, CondBrOp, SwitchOp
from .comdats import ComdatOp, ComdatSelectorOp
from .constructors import GlobalConstructorsOp, GlobalDestructorsOp
from .debug_info import DEBUG_OPS
from .inline_assembly import InlineAsmOp
from .intrinsics import INTRINSICS
from .matrices import MatrixMultiplyOp, MatrixTransposeOp
from .memory import AtomicCmpXchgOp, AtomicRMWOp, FenceOp, LoadOp, StoreOp
from .symbols import CallIntrinsicOp, CallOp, FuncOp, GlobalOp, ModuleFlagsOp
from .syntax import NO_FLAGS, Properties, extract_properties, get_integer_property, print_attributes

_NO_WRAP_BITS = {"inbounds": 3, "nusw": 2, "nuw": 4}


@irdl_op_definition
class FreezeOp(IRDLOperation):
    name = "llvm.freeze"
    T: ClassVar = VarConstraint("T", AnyAttr())
    val = operand_def(T)
    res = result_def(T)
    traits = traits_def(Pure())
    assembly_format = "$val attr-dict `:` type($val)"


@irdl_op_definition
class ExtractElementOp(IRDLOperation):
    name = "llvm.extractelement"
    T: ClassVar = VarConstraint("T", AnyAttr())
    vector = operand_def(VectorType.constr(T))
    position = operand_def(IntegerType)
    res = result_def(T)
    traits = traits_def(Pure())
    assembly_format = "$vector `[` $position `:` type($position) `]` attr-dict `:` type($vector)"


@irdl_op_definition
class AddrSpaceCastOp(llvm.GenericCastOperation):
    name = "llvm.addrspacecast"


class _ComparisonOp(FallbackOp):
    T: ClassVar = VarConstraint("T", AnyAttr())
    PREDICATES: ClassVar[tuple[str, ...]]

    lhs = operand_def(T)
    rhs = operand_def(T)
    res = result_def()
    predicate = prop_def(IntegerAttr[i64])
    traits = traits_def(Pure())

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        properties: Properties = {
            "predicate": IntegerAttr(parse_choice(parser, cls.PREDICATES), i64)
        }
        operands = parse_operands(parser)
        attributes = extract_properties(cls, parser.parse_optional_attr_dict(), properties)
        parser.parse_punctuation(":")
        type = parser.parse_type()
        return cls.create(
            operands=parser.resolve_operands(operands, [type, type], parser.pos),
            result_types=[replace_element_type(type, i1)],
            properties=properties,
            attributes=attributes,
        )

    def print(self, printer: Printer) -> None:
        printer.print_string(f' "{self.PREDICATES[self.predicate.value.data]}" ')
        printer.print_list(self.operands, printer.print_ssa_value)
        print_attributes(printer, self, ("predicate",))
        printer.print_string(" : ")
        printer.print_attribute(self.lhs.type)


@irdl_op_definition
class FCmpOp(_ComparisonOp):
    name = "llvm.fcmp"
    XDSL_CLASS: ClassVar = llvm.FCmpOp
    PREDICATES: ClassVar = tuple(flag.value for flag in llvm.FCmpPredicateFlag)
    fastmathFlags = prop_def(llvm.FastMathAttr, default_value=NO_FLAGS)

    @classmethod
    def is_needed(cls, types: Sequence[Attribute], properties: Mapping[str, Attribute]) -> bool:
        # xDSL's op loses its flags when it is printed.
        has_flags = properties.get("fastmathFlags", NO_FLAGS) != NO_FLAGS
        return has_flags or super().is_needed(types, properties)


@irdl_op_definition
class ICmpOp(_ComparisonOp):
    """Compare pointers, which xDSL's op does not accept."""

    name = "llvm.icmp"
    XDSL_CLASS: ClassVar = llvm.ICmpOp
    PREDICATES: ClassVar = tuple(flag.value for flag in llvm.ICmpPredicateFlag)

    @classmethod
    def is_needed(cls, types: Sequence[Attribute], properties: Mapping[str, Attribute]) -> bool:
        return any(isinstance(get_element_type(type), llvm.LLVMPointerType) for type in types)


class ConstantOp(llvm.ConstantOp):
    """Prints its value bit-exactly with any printer."""

    def print(self, printer: Printer) -> None:
        if isinstance(self.properties["value"], IntegerAttr):
            return super().print(printer)
        with printer.in_parens():
            print_constant(printer, self.properties["value"])
        printer.print_op_attributes(self.attributes)
        print_items(printer, " : ", self.result.type)


class TruncOp(llvm.TruncOp):
    """Accepts overflow flags as an integer, as in MLIR's generic syntax."""

    @classmethod
    def create(cls, **kwargs: Any) -> Self:
        op = super().create(**kwargs)
        if isinstance(op.properties.get("overflowFlags"), IntegerAttr):
            flag_bits = get_integer_property(op.properties, "overflowFlags")
            op.properties["overflowFlags"] = llvm.OverflowAttr.from_int(flag_bits)
        return op


@irdl_op_definition
class ZeroOp(FallbackOp):
    """Also has the types that are not the dialect's own, such as a vector of pointers."""

    name = "llvm.mlir.zero"
    XDSL_CLASS: ClassVar = llvm.ZeroOp

    res = result_def()
    traits = traits_def(Pure())
    assembly_format = "attr-dict `:` type($res)"

    @classmethod
    def is_needed(cls, types: Sequence[Attribute], properties: Mapping[str, Attribute]) -> bool:
        return any(not type.name.startswith("llvm.") for type in types)


@irdl_op_definition
class SelectOp(FallbackOp):
    name = "llvm.select"
    XDSL_CLASS: ClassVar = llvm.SelectOp
    T: ClassVar = VarConstraint("T", AnyAttr())

    cond = operand_def()
    lhs = operand_def(T)
    rhs = operand_def(T)
    res = result_def(T)
    fastmathFlags = prop_def(llvm.FastMathAttr, default_value=NO_FLAGS)
    irdl_options = (ParsePropInAttrDict(),)
    traits = traits_def(Pure())
    assembly_format = "$cond `,` $lhs `,` $rhs attr-dict `:` type($cond) `,` type($res)"

    @classmethod
    def is_needed(cls, types: Sequence[Attribute], properties: Mapping[str, Attribute]) -> bool:
        return bool(types) and isinstance(types[0], VectorType)


@irdl_op_definition
class GEPOp(FallbackOp):
    """Compute one address per lane for vector indices. Also holds flags that xDSL cannot print."""

    name = "llvm.getelementptr"
    XDSL_CLASS: ClassVar = llvm.GEPOp

    ptr = operand_def()
    ssa_indices = var_operand_def()
    result = result_def()
    elem_type = prop_def()
    rawConstantIndices = prop_def(DenseArrayBase.constr(i32))
    noWrapFlags = prop_def(IntegerAttr[I32])
    inbounds = opt_prop_def(UnitAttr)
    traits = traits_def(Pure())

    @classmethod
    def is_needed(cls, types: Sequence[Attribute], properties: Mapping[str, Attribute]) -> bool:
        return (
            super().is_needed(types, properties)
            or get_integer_property(properties, "noWrapFlags") != 0
        )

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        flag_bits = 0
        while keyword := parser.parse_optional_keyword_in(_NO_WRAP_BITS):
            flag_bits |= _NO_WRAP_BITS[keyword]
            parser.parse_optional_punctuation("|")
        properties: dict[str, Attribute] = {"noWrapFlags": IntegerAttr(flag_bits, i32)}
        if flag_bits == _NO_WRAP_BITS["inbounds"]:
            properties = {"noWrapFlags": IntegerAttr(0, i32), "inbounds": UnitAttr()}
        pointer = parser.parse_unresolved_operand()
        dynamic, indices = parse_dynamic_index_list_without_types(parser, llvm.GEP_USE_SSA_VAL)
        properties["rawConstantIndices"] = DenseArrayBase.from_list(i32, indices)
        attributes = parser.parse_optional_attr_dict()
        parser.parse_punctuation(":")
        type = parser.parse_function_type()
        parser.parse_punctuation(",")
        properties["elem_type"] = parser.parse_type()
        return cls.create(
            operands=parser.resolve_operands([pointer, *dynamic], type.inputs.data, parser.pos),
            result_types=type.outputs.data,
            properties=properties,
            attributes=attributes,
        )

    def print(self, printer: Printer) -> None:
        printer.print_string(f" {'|'.join(get_no_wrap_flags(self))} ".replace("  ", " "))
        printer.print_ssa_value(self.ptr)
        indices = self.rawConstantIndices.iter_values()
        print_dynamic_index_list(printer, llvm.GEP_USE_SSA_VAL, self.ssa_indices, indices)
        printer.print_op_attributes(self.attributes)
        printer.print_string(" : ")
        printer.print_operation_type(self)
        printer.print_string(", ")
        printer.print_attribute(self.elem_type)


def get_no_wrap_flags(op: Operation) -> list[str]:
    """Return the no-wrap keywords of the `llvm.getelementptr` `op`."""
    flag_bits = get_integer_property(op.properties, "noWrapFlags") | ("inbounds" in op.properties)
    signed = ["inbounds"] if flag_bits & 1 else ["nusw"] if flag_bits & 2 else []
    return [*signed, "nuw"] if flag_bits & 4 else signed


OPS: tuple[type[Operation], ...] = (
    *DEBUG_OPS,
    *INTRINSICS,
    AddrSpaceCastOp,
    AtomicCmpXchgOp,
    AtomicRMWOp,
    BrOp,
    CallIntrinsicOp,
    CallOp,
    ComdatOp,
    ComdatSelectorOp,
    CondBrOp,
    ConstantOp,
    ExtractElementOp,
    FCmpOp,
    FenceOp,
    FreezeOp,
    FuncOp,
    GEPOp,
    GlobalConstructorsOp,
    GlobalDestructorsOp,
    GlobalOp,
    ICmpOp,
    InlineAsmOp,
    LoadOp,
    MatrixMultiplyOp,
    MatrixTransposeOp,
    ModuleFlagsOp,
    SelectOp,
    StoreOp,
    SwitchOp,
    TruncOp,
    ZeroOp,
)
