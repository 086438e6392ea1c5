"""The attributes of the `gpu` dialect that xDSL lacks, and the targets that they name."""

from typing import NamedTuple

from xdsl.dialects.builtin import IntegerAttr
from xdsl.dialects.utils import EnumAttribute
from xdsl.ir import Attribute, Data, SpacedOpaqueSyntaxAttribute
from xdsl.irdl import irdl_attr_definition
from xdsl.parser import AttrParser
from xdsl.printer import Printer
from xdsl.utils.hints import isa
from xdsl.utils.str_enum import StrEnum

from ..llvm.attributes import OpaqueAttr
from ..syntax import KeywordAttr, parse_choice
from ..types import match_memref

ReductionKind = StrEnum(
    "ReductionKind",
    "add mul minui minsi minnumf maxui maxsi maxnumf and or xor minimumf maximumf min max",
)
"""MLIR's kinds, and xDSL's `min` and `max`."""
ShuffleMode = StrEnum("ShuffleMode", "xor up down idx")
_OBJECT_FORMATS = ("offload", "assembly", "bin", "fatbin")


@irdl_attr_definition
class AddressSpaceAttr(KeywordAttr):
    name = "gpu.address_space"
    CHOICES = ("global", "workgroup", "private")


@irdl_attr_definition
class ReductionKindAttr(EnumAttribute[ReductionKind], SpacedOpaqueSyntaxAttribute):
    name = "gpu.all_reduce_op"


@irdl_attr_definition
class ShuffleModeAttr(EnumAttribute[ShuffleMode], SpacedOpaqueSyntaxAttribute):
    name = "gpu.shuffle_mode"


class _OptionalOpaqueAttr(OpaqueAttr):
    """Has no angle brackets if its text is empty."""

    @classmethod
    def parse_parameter(cls, parser: AttrParser) -> str:
        is_present = parser.lexer.input.content.startswith("<", parser.pos)
        return super().parse_parameter(parser) if is_present else ""

    def print_parameter(self, printer: Printer) -> None:
        if self.data:
            super().print_parameter(printer)


@irdl_attr_definition
class SelectObjectAttr(_OptionalOpaqueAttr):
    name = "gpu.select_object"


@irdl_attr_definition
class NVVMTargetAttr(_OptionalOpaqueAttr):
    name = "nvvm.target"


@irdl_attr_definition
class ROCDLTargetAttr(_OptionalOpaqueAttr):
    name = "rocdl.target"


@irdl_attr_definition
class SPIRVTargetAttr(_OptionalOpaqueAttr):
    name = "spirv.target_env"


class DeviceObject(NamedTuple):
    target: Attribute
    format: str
    payload: bytes


@irdl_attr_definition
class ObjectAttr(Data[DeviceObject]):
    """Compiled kernels, as in `<#nvvm.target<chip = "sm_75">, assembly = "...">`."""

    name = "gpu.object"

    @classmethod
    def parse_parameter(cls, parser: AttrParser) -> DeviceObject:
        with parser.in_angle_brackets():
            target, format = parser.parse_attribute(), "fatbin"
            parser.parse_punctuation(",")
            if not parser.lexer.input.content.startswith('"', parser.pos):
                format = _OBJECT_FORMATS[parse_choice(parser, _OBJECT_FORMATS)]
                parser.parse_punctuation("=")
            text = parser.parse_optional_str_literal()
            payload = parser.parse_bytes_literal() if text is None else text.encode()
        return DeviceObject(target, format, payload)

    def print_parameter(self, printer: Printer) -> None:
        with printer.in_angle_brackets():
            printer.print_attribute(self.data.target)
            printer.print_string(f", {self.data.format} = ")
            printer.print_bytes_literal(self.data.payload)


WORKGROUP_NUMBER = 3
WORKGROUP, PRIVATE = AddressSpaceAttr("workgroup"), AddressSpaceAttr("private")
ATTRIBUTES: dict[str, type[Attribute]] = {
    cls.name: cls
    for cls in (
        *(AddressSpaceAttr, ObjectAttr, ReductionKindAttr, SelectObjectAttr, ShuffleModeAttr),
        *(NVVMTargetAttr, ROCDLTargetAttr, SPIRVTargetAttr),
    )
}


def is_workgroup_type(type: Attribute) -> bool:
    """Return whether `type` is a memref in shared memory, named by keyword or by number."""
    space = None if (array := match_memref(type)) is None else array.memory_space
    return space == WORKGROUP or (isa(space, IntegerAttr) and space.value.data == WORKGROUP_NUMBER)
