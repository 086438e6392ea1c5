"""The verifier checks that ops on memrefs share."""

from collections.abc import Sequence
from typing import Any, cast

from xdsl.dialects.builtin import (
    DYNAMIC_INDEX,
    I64,
    AnyFloat,
    IntegerAttr,
)
from xdsl.ir import Attribute, Operation, SSAValue

from ..refinement import require_true
from ..types import get_element_type, get_memref_type, match_memref

AlignmentAttr = IntegerAttr[I64]
REDUCTION_KINDS = (
    "addf addi andi assign maximumf maxnumf maxs maxu minimumf minnumf mins minu mulf muli ori xori"
).split()
"""The keywords of MLIR's `AtomicRMWKind`, indexed by enum value."""


def verify_reduction_kind(kind: int, type: Attribute) -> None:
    require_true(0 <= kind < len(REDUCTION_KINDS), f"unknown reduction kind {kind}")
    name = REDUCTION_KINDS[kind]
    is_valid = name == "assign" or name.endswith("f") == isinstance(
        get_element_type(type), AnyFloat
    )
    require_true(is_valid, f"{name} does not apply to {type}")


def verify_alignment(op: Operation) -> None:
    if isinstance(attribute := op.properties.get("alignment"), IntegerAttr):
        alignment = attribute.value.data
        is_valid = 0 < alignment <= 1 << 32 and alignment.bit_count() == 1
        require_true(is_valid, f"the alignment must be a power of two up to 2^32, got {alignment}")


def verify_subscript_count(array: SSAValue, subscripts: Sequence[SSAValue]) -> None:
    rank = get_memref_type(array).get_num_dims()
    require_true(
        len(subscripts) == rank, f"{array.type} needs {rank} subscripts, got {len(subscripts)}"
    )


def is_compatible_shape(first: Sequence[int | None], second: Sequence[int | None]) -> bool:
    """Return whether `first` and `second` can be equal at run time. A dynamic size matches any."""
    unknown = (None, DYNAMIC_INDEX)
    return len(first) == len(second) and all(
        a == b or a in unknown or b in unknown for a, b in zip(first, second, strict=True)
    )


def verify_same_element_type(op: Operation) -> None:
    first, second = cast(Any, (op.operands[0].type, (*op.operand_types, *op.result_types)[-1]))
    require_true(
        first.element_type == second.element_type, f"{first} and {second} differ in element type"
    )


def verify_same_shape(op: Operation) -> None:
    verify_same_element_type(op)
    first, second = map(match_memref, (*op.operand_types, *op.result_types))
    if first is not None and second is not None:
        is_valid = is_compatible_shape(first.get_shape(), second.get_shape())
        require_true(is_valid, f"{first} and {second} differ in shape")
