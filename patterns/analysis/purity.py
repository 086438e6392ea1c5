"""Decides which ops only compute their results from their operands."""

from xdsl.dialects.builtin import AnyFloat, IndexType, IntegerType
from xdsl.ir import Attribute, Operation, Region
from xdsl.traits import IsTerminator, is_side_effect_free

from vdialects.upstream.types import get_element_type, match_vector

from ..symbols import CALL_OPS
from .user_ops import is_user_op

ELEMENTWISE_DIALECTS = ("arith", "math", "amdgpu_lib")
PURE_CALL = "vd.pure"
"""Marks a call that a statement may contain. It counts the callee's ops, or is 0 if unknown."""
_ADDRESS_TYPES = ("memref", "llvm.ptr")
_DESCRIPTOR_OPS = frozenset(
    f"memref.{name}"
    for name in "cast collapse_shape dim expand_shape get_global reinterpret_cast subview".split()
)
_UNMOVED_OPS = frozenset(
    [
        *("llvm.mlir.constant", "llvm.mlir.poison", "ub.poison"),
        *("vector.extract", "vector.insert", "vector.shuffle", "vector.from_elements"),
        *("vector.reduction", "vector.fma"),
    ]
)
"""The pure ops that normalisation leaves where they are, for the vector passes and LLVM."""
_OTHER_PURE_OPS = _DESCRIPTOR_OPS | _UNMOVED_OPS | {"llvm.mlir.undef", "vector.broadcast"}


def _is_numeric(type: Attribute) -> bool:
    scalar = type if match_vector(type) is None else get_element_type(type)
    return isinstance(scalar, IndexType | IntegerType | AnyFloat)


def has_numeric_types(op: Operation) -> bool:
    """Return whether `op` takes and gives only numbers and vectors."""
    return all(map(_is_numeric, (*op.operand_types, *op.result_types)))


def is_pure_call(op: Operation) -> bool:
    return op.name in CALL_OPS and PURE_CALL in op.attributes and has_numeric_types(op)


def is_opaque_op(op: Operation) -> bool:
    """Return whether the meaning of `op` is unknown: it is a user's op, or a pure call."""
    return is_user_op(op) or is_pure_call(op)


def _is_terminator(op: Operation) -> bool:
    return op.has_trait(IsTerminator, value_if_unregistered=False)


def _is_pure_region(region: Region) -> bool:
    """Return whether `region` is one block of computations, with its terminator."""
    return (
        len(region.blocks) == 1
        and all(map(_is_numeric, region.block.arg_types))
        and all(_is_terminator(op) or is_computation(op) for op in region.block.ops)
    )


def is_pure(op: Operation) -> bool:
    """Return whether the inputs of `op` determine its results. It may trap, like a division.

    The traits of a user's op decide, if it takes and gives only numbers and vectors.
    """
    if op.dialect_name() in ELEMENTWISE_DIALECTS:
        return not any(type.name in _ADDRESS_TYPES for type in op.operand_types)
    if not is_user_op(op):
        return op.name in _OTHER_PURE_OPS or is_pure_call(op)
    return (
        bool(op.results)
        and not _is_terminator(op)
        and is_side_effect_free(op)
        and has_numeric_types(op)
        and all(map(_is_pure_region, op.regions))
    )


def can_move(op: Operation) -> bool:
    """Return whether normalisation may merge `op` with an equal op, or move it."""
    return not op.regions and op.name not in _UNMOVED_OPS and is_pure(op) and not is_pure_call(op)


def is_computation(op: Operation) -> bool:
    """Return whether `op` is pure and handles no address, so that a statement may contain it."""
    types = (*op.operand_types, *op.result_types)
    return (
        bool(op.results)
        and is_pure(op)
        and op.name not in _DESCRIPTOR_OPS
        and not any(type.name in _ADDRESS_TYPES for type in types)
    )


def is_user_computation(op: Operation) -> bool:
    """Return whether `op` is a user's pure op, or the terminator of one of its regions."""
    owner = op.parent_op() if op.next_op is None and _is_terminator(op) else op
    return owner is not None and is_user_op(owner) and is_pure(owner)
