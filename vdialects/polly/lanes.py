"""The vector ops that stand for a CPU's dot products and table lookups."""

from xdsl.dialects.builtin import AnyFloat, IntegerType, StringAttr, VectorType
from xdsl.ir import Attribute
from xdsl.irdl import (
    IRDLOperation,
    irdl_op_definition,
    operand_def,
    prop_def,
    result_def,
    traits_def,
)
from xdsl.traits import Pure
from xdsl.utils.exceptions import VerifyException

from ..upstream.types import get_element_bit_width, get_element_type, get_lane_count, match_vector

SIGNED_OPERANDS = {
    "signed": (True, True),
    "unsigned": (False, False),
    "mixed": (False, True),
    "distance": (False, False),
}
"""For each kind of `polly.partial_sum`, whether `lhs` and `rhs` are read as signed."""


@irdl_op_definition
class PartialSumOp(IRDLOperation):
    """Add one term for each lane of `lhs` and `rhs` to some lane of `accumulator`.

        polly.partial_sum "mixed" %acc, %a, %b
            : vector<32xi8>, vector<32xi8>, vector<8xi32> -> vector<8xi32>

    A term is the product of the two lanes, which are "signed", "unsigned", or "mixed" (only `rhs`
    is signed), or else the "distance" between unsigned lanes. The target chooses the lane that
    receives each term, so only the wrapping sum of the result's lanes is defined.
    """

    name = "polly.partial_sum"
    accumulator = operand_def(VectorType)
    lhs = operand_def(VectorType)
    rhs = operand_def(VectorType)
    kind = prop_def(StringAttr)
    result = result_def(VectorType)
    traits = traits_def(Pure())
    assembly_format = (
        "$kind $accumulator `,` $lhs `,` $rhs attr-dict "
        "`:` type($lhs) `,` type($rhs) `,` type($accumulator) `->` type($result)"
    )

    def verify_(self) -> None:
        narrow, wide = self.lhs.type, self.result.type
        if self.kind.data not in SIGNED_OPERANDS:
            kinds = ", ".join(SIGNED_OPERANDS)
            raise VerifyException(f"the kind must be one of {kinds}, got {self.kind}")
        if self.rhs.type != narrow or self.accumulator.type != wide:
            raise VerifyException("rhs must have the type of lhs, and accumulator the result's")
        for type, widths in ((narrow, (8, 16)), (wide, (32, 64))):
            vector = match_vector(type)
            if (
                vector is None
                or vector.element_type not in [IntegerType(n) for n in widths]
                or vector != VectorType(vector.element_type, [get_lane_count(type)])
                or get_lane_count(type).bit_count() != 1
            ):
                raise VerifyException(
                    f"expected one axis of 2^n lanes of i{widths[0]} or i{widths[1]}, got {type}"
                )
        if len({get_lane_count(t) * get_element_bit_width(t) for t in (narrow, wide)}) != 1:
            raise VerifyException(f"{narrow} and {wide} must have the same size in bits")


def _is_number(type: Attribute) -> bool:
    return isinstance(type, IntegerType | AnyFloat)


@irdl_op_definition
class LookupOp(IRDLOperation):
    """Give each lane the entry of `table` at its unsigned index, or any value if there is none.

        polly.lookup %table[%indices] : vector<64xi8>, vector<32xi8> -> vector<32xi8>

    The indices are integers as wide as the entries, which have 8 or 32 bits.
    """

    name = "polly.lookup"
    table = operand_def(VectorType)
    indices = operand_def(VectorType)
    result = result_def(VectorType)
    traits = traits_def(Pure())
    assembly_format = (
        "$table `[` $indices `]` attr-dict `:` type($table) `,` type($indices) `->` type($result)"
    )

    def verify_(self) -> None:
        element, length = get_element_type(self.table.type), get_lane_count(self.table.type)
        width = get_element_bit_width(element) if _is_number(element) else 0
        if (
            width not in (8, 32)
            or length > 1 << width
            or self.table.type != VectorType(element, [length])
        ):
            raise VerifyException(
                f"expected one axis of 32-bit entries or up to 256 bytes, got {self.table.type}"
            )
        count = get_lane_count(self.indices.type)
        expected = VectorType(IntegerType(width), [count]), VectorType(element, [count])
        if count.bit_count() != 1 or (self.indices.type, self.result.type) != expected:
            raise VerifyException(
                f"expected 2^n indices of i{width} and as many results of {element}, "
                f"got {self.indices.type} and {self.result.type}"
            )
