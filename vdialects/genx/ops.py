"""The ops that load constants and address regions of registers."""

from typing import ClassVar

from xdsl.dialects.builtin import I64, IntegerAttr, VectorType, i1, i16
from xdsl.ir import Attribute, Dialect, SSAValue
from xdsl.irdl import (
    AnyAttr,
    AttrSizedOperandSegments,
    IRDLOperation,
    VarConstraint,
    irdl_op_definition,
    operand_def,
    opt_operand_def,
    prop_def,
    result_def,
    traits_def,
)
from xdsl.traits import Pure
from xdsl.utils.exceptions import VerifyException

from ..upstream.types import get_element_bit_width, get_element_type, get_lane_count, match_vector
from .bit_encoding import is_immediate
from .literals import LiteralOp, PackedOp, check_register_type, find_constant_lanes

KERNEL_ATTR = "genx.kernel"
"""Marks a function that the host launches."""
STACK_CALL_ATTR = "genx.stack_call"
"""Marks a function that is called through the stack."""
MAX_REGION_BYTES = 1 << 15
"""The exclusive upper bound of a region's byte offset, which is an i16."""


def _check_immediate(name: str, value: SSAValue) -> None:
    lanes = find_constant_lanes(value)
    if lanes is not None and not is_immediate(lanes, get_element_bit_width(value.type), value.type):
        raise VerifyException(
            f"{name} needs a scalar, a splat or a packed immediate, but this {value.type} is none "
            "of them; use the constant directly and run genx-load-constants"
        )


class _ConstantLoadOp(IRDLOperation):
    T: ClassVar = VarConstraint("T", AnyAttr())
    value = operand_def(T)
    result = result_def(T)
    traits = traits_def(Pure())
    assembly_format = "$value attr-dict `:` type($result)"


@irdl_op_definition
class ConstantOp(_ConstantLoadOp):
    """Move an immediate into a register. The result equals `value`, but is not a constant."""

    name = "genx.constant"

    def verify_(self) -> None:
        check_register_type(self.name, self.value.type)
        if get_element_type(self.value.type) == i1:
            raise VerifyException(f"{self.value.type} is a predicate; use genx.constant_pred")
        _check_immediate(self.name, self.value)


@irdl_op_definition
class ConstantPredOp(_ConstantLoadOp):
    """Move a constant into a flag register, with lane 0 in bit 0."""

    name = "genx.constant_pred"

    def verify_(self) -> None:
        check_register_type(self.name, self.value.type)
        if get_element_type(self.value.type) != i1:
            raise VerifyException(f"{self.name} needs lanes of i1, got {self.value.type}")


class RegionOp(IRDLOperation):
    """Lane i of the region is `(i / width) * vstride + (i % width) * stride` lanes past `offset`.

    `offset` is in bytes. An `indirect` operand is added to it at run time: either one i16, or one
    for each row, which then replaces `vstride`.
    """

    offset = prop_def(IntegerAttr[I64])
    vstride = prop_def(IntegerAttr[I64])
    width = prop_def(IntegerAttr[I64])
    stride = prop_def(IntegerAttr[I64])
    traits = traits_def(Pure())

    def compute_lane_indices(
        self, region_type: Attribute, indirect: SSAValue | None = None
    ) -> list[int]:
        """Return the index in the enclosing vector of each region lane, excluding `indirect`."""
        start = self.offset.value.data * 8 // get_element_bit_width(region_type)
        is_multi_indirect = indirect is not None and isinstance(indirect.type, VectorType)
        vstride = 0 if is_multi_indirect else self.vstride.value.data
        width, stride = self.width.value.data, self.stride.value.data
        return [
            start + i // width * vstride + i % width * stride
            for i in range(get_lane_count(region_type))
        ]

    def check_region(
        self, vector_type: Attribute, region_type: Attribute, indirect: SSAValue | None
    ) -> None:
        """Verify the types and the shape of a region, and its bounds unless it is `indirect`."""
        check_register_type(self.name, vector_type)
        check_register_type(self.name, region_type)
        if match_vector(vector_type) is None or get_element_type(region_type) == i1:
            raise VerifyException(
                f"a region needs a vector of 8- to 64-bit lanes, got {vector_type}"
            )
        if get_element_type(vector_type) != get_element_type(region_type):
            raise VerifyException(f"{region_type} and {vector_type} have different element types")
        offset, width, element_size = (
            self.offset.value.data,
            self.width.value.data,
            get_element_bit_width(region_type) // 8,
        )
        if width < 1 or get_lane_count(region_type) % width:
            raise VerifyException(
                f"the width {width} does not divide {get_lane_count(region_type)} lanes"
            )
        if offset % element_size or not 0 <= offset < MAX_REGION_BYTES:
            raise VerifyException(
                f"the byte offset must be a multiple of {element_size} "
                f"in 0..{MAX_REGION_BYTES - 1}, got {offset}"
            )
        if indirect is not None:
            offsets_type = VectorType(i16, [get_lane_count(region_type) // width])
            if indirect.type not in (i16, offsets_type):
                raise VerifyException(
                    f"an indirect offset is i16 or {offsets_type}, not {indirect.type}"
                )
            return
        for lane, index in enumerate(self.compute_lane_indices(region_type)):
            if not 0 <= index < get_lane_count(vector_type):
                raise VerifyException(
                    f"lane {lane} of the region is lane {index}, outside {vector_type}"
                )

    def check_distinct_lanes(self, region_type: Attribute) -> None:
        """Verify that the region writes no lane twice."""
        indices = self.compute_lane_indices(region_type)
        if len(set(indices)) < len(indices):
            duplicate = next(index for k, index in enumerate(indices) if index in indices[:k])
            raise VerifyException(f"the region writes lane {duplicate} twice")


_INDIRECT_FORMAT = "(`+` $indirect^ `:` type($indirect))?"
_SHAPE_FORMAT = "`<` $vstride `,` $width `,` $stride `>`"
_WRITE_FORMAT = "attr-dict `:` type($new) `into` type($old)"


@irdl_op_definition
class RdRegionOp(RegionOp):
    """Read a region. `genx.rdregion %v[0] <0, 2, 1>` to four lanes gives v0, v1, v0, v1."""

    name = "genx.rdregion"
    source = operand_def()
    indirect = opt_operand_def()
    result = result_def()
    assembly_format = (
        f"$source `[` $offset {_INDIRECT_FORMAT} `]` {_SHAPE_FORMAT} "
        "attr-dict `:` type($source) `->` type($result)"
    )

    def verify_(self) -> None:
        self.check_region(self.source.type, self.result.type, self.indirect)


@irdl_op_definition
class WrRegionOp(RegionOp):
    """Return `old` with `new` written to the region, except in lanes whose `mask` bit is clear."""

    name = "genx.wrregion"
    T: ClassVar = VarConstraint("T", AnyAttr())
    old = operand_def(T)
    new = operand_def()
    indirect = opt_operand_def()
    mask = opt_operand_def()
    result = result_def(T)
    irdl_options = (AttrSizedOperandSegments(),)
    assembly_format = (
        f"$new `,` $old `[` $offset {_INDIRECT_FORMAT} `]` {_SHAPE_FORMAT} "
        f"(`mask` `(` $mask^ `:` type($mask) `)`)? {_WRITE_FORMAT}"
    )

    def verify_(self) -> None:
        self.check_region(self.old.type, self.new.type, self.indirect)
        if self.indirect is None or self.indirect.type == i16:
            self.check_distinct_lanes(self.new.type)
        mask_type = VectorType(i1, [get_lane_count(self.new.type)])
        if self.mask is not None and self.mask.type not in (i1, mask_type):
            raise VerifyException(f"the mask is i1 or {mask_type}, not {self.mask.type}")


@irdl_op_definition
class WrConstRegionOp(RegionOp):
    """Return `old` with the immediate `new` written to the region."""

    name = "genx.wrconstregion"
    T: ClassVar = VarConstraint("T", AnyAttr())
    old = operand_def(T)
    new = operand_def()
    result = result_def(T)
    assembly_format = f"$new `,` $old `[` $offset `]` {_SHAPE_FORMAT} {_WRITE_FORMAT}"

    def verify_(self) -> None:
        self.check_region(self.old.type, self.new.type, None)
        self.check_distinct_lanes(self.new.type)
        if find_constant_lanes(self.new) is None:
            raise VerifyException(f"{self.name} writes a constant; use genx.wrregion for a value")
        _check_immediate(self.name, self.new)


GenX = Dialect(
    "genx",
    [ConstantOp, ConstantPredOp, LiteralOp, PackedOp, RdRegionOp, WrConstRegionOp, WrRegionOp],
)
