"""The `llvm.intr` ops that xDSL lacks. LLVM's verifier checks their types when they are emitted."""

from typing import Self

from xdsl.dialects import llvm
from xdsl.ir import Operation
from xdsl.irdl import (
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

from ..refinement import refine_op_class
from .syntax import NO_FLAGS, print_attributes

IMMEDIATE_PROPERTIES = ("is_int_min_poison", "is_zero_poison", "bit", "isVolatile")
"""Properties that LLVM takes as an intrinsic's last argument."""

_CUSTOM_SYNTAX_NAMES = (
    "acos asin atan atan2 bitreverse bswap cosh ctpop exp10 fmuladd frexp fshl fshr ldexp "
    "nearbyint powi rint round roundeven sadd.sat scmp sinh ssub.sat tan tanh trunc uadd.sat ucmp "
    "usub.sat vector.reduce.fmax vector.reduce.fmin llrint llround lrint lround sincos sshl.sat "
    "ushl.sat vector.reduce.fmaximum vector.reduce.fminimum"
)
_GENERIC_SYNTAX_NAMES = (
    "abs ctlz cttz is.fpclass sadd.with.overflow smul.with.overflow ssub.with.overflow "
    "uadd.with.overflow umul.with.overflow usub.with.overflow vector.reduce.add vector.reduce.and "
    "vector.reduce.mul vector.reduce.or vector.reduce.smax vector.reduce.smin vector.reduce.umax "
    "vector.reduce.umin vector.reduce.xor is.constant vector.deinterleave2 vector.interleave2"
)
_PREDICATED_NAMES = (
    "add and ashr fadd fdiv fma fmul fmuladd fneg fpext fptosi fptoui fptrunc frem fsub inttoptr "
    "lshr merge mul or ptrtoint reduce.add reduce.and reduce.fadd reduce.fmax reduce.fmin "
    "reduce.fmul reduce.mul reduce.or reduce.smax reduce.smin reduce.umax reduce.umin reduce.xor "
    "sdiv select sext shl sitofp smax smin srem sub trunc udiv uitofp umax umin urem xor zext"
)


@irdl_op_definition
class _PureIntrinsicOp(IRDLOperation):
    name = "llvm.intr.function"
    arguments = var_operand_def()
    res = result_def()
    fastmathFlags = opt_prop_def(llvm.FastMathAttr)
    traits = traits_def(Pure())

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        operands = parser.parse_op_args_list()
        attributes = parser.parse_optional_attr_dict()
        flags = attributes.pop("fastmathFlags", NO_FLAGS)
        parser.parse_punctuation(":")
        type = parser.parse_function_type()
        return cls.create(
            operands=parser.resolve_operands(operands, type.inputs.data, parser.pos),
            result_types=type.outputs.data,
            properties={} if flags == NO_FLAGS else {"fastmathFlags": flags},
            attributes=attributes,
        )

    def print(self, printer: Printer) -> None:
        printer.print_operands(self.operands)
        print_attributes(printer, self)
        printer.print_string(" : ")
        printer.print_operation_type(self)


@irdl_op_definition
class _GenericIntrinsicOp(IRDLOperation):
    name = "llvm.intr.generic_function"
    arguments = var_operand_def()
    res = result_def()
    is_int_min_poison = opt_prop_def()
    is_zero_poison = opt_prop_def()
    bit = opt_prop_def()
    traits = traits_def(Pure())


@irdl_op_definition
class _SideEffectIntrinsicOp(IRDLOperation):
    name = "llvm.intr.procedure"
    arguments = var_operand_def()
    res = var_result_def()
    isVolatile = opt_prop_def()
    arg_attrs = opt_prop_def()
    access_groups = opt_prop_def()
    alias_scopes = opt_prop_def()
    noalias_scopes = opt_prop_def()
    tbaa = opt_prop_def()


@irdl_op_definition
class _TrapIntrinsicOp(IRDLOperation):
    name = "llvm.intr.any_trap"
    assembly_format = "attr-dict"


@irdl_op_definition
class _MarkerIntrinsicOp(IRDLOperation):
    name = "llvm.intr.marker"
    subject = operand_def()
    op_bundle_sizes = opt_prop_def()

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        operand = parser.parse_unresolved_operand()
        attributes = parser.parse_optional_attr_dict()
        parser.parse_punctuation(":")
        subject = parser.resolve_operand(operand, parser.parse_type())
        return cls.create(operands=[subject], attributes=attributes)

    def print(self, printer: Printer) -> None:
        printer.print_string(" ")
        printer.print_ssa_value(self.subject)
        print_attributes(printer, self, ("op_bundle_sizes",))
        printer.print_string(f" : {self.subject.type}")


@irdl_op_definition
class NoAliasScopeDeclOp(IRDLOperation):
    name = "llvm.intr.experimental.noalias.scope.decl"
    scope = prop_def()
    assembly_format = "$scope attr-dict"


@refine_op_class(traits=traits_def(Pure()))
class FAbsOp(llvm.FAbsOp):
    """Is pure, so that an unused one is erased."""


def _define_intrinsics(
    base: type[Operation], names: str, prefix: str = ""
) -> list[type[Operation]]:
    """Define a subclass of `base` named `llvm.intr.<prefix><name>` for each word in `names`."""
    return [type(name, (base,), {"name": f"llvm.intr.{prefix}{name}"}) for name in names.split()]


INTRINSICS: tuple[type[Operation], ...] = (
    *_define_intrinsics(_PureIntrinsicOp, _CUSTOM_SYNTAX_NAMES),
    *_define_intrinsics(_GenericIntrinsicOp, _GENERIC_SYNTAX_NAMES),
    *_define_intrinsics(_SideEffectIntrinsicOp, "memcpy memmove memset vp.load vp.store"),
    *_define_intrinsics(_TrapIntrinsicOp, "debugtrap trap"),
    *_define_intrinsics(_GenericIntrinsicOp, _PREDICATED_NAMES, "vp."),
    *_define_intrinsics(_MarkerIntrinsicOp, "assume lifetime.start lifetime.end vaend vastart"),
    FAbsOp,
    NoAliasScopeDeclOp,
)
