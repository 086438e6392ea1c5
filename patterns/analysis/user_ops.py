"""Reads what the ops of other projects' dialects declare about themselves."""

from collections.abc import Sequence
from contextlib import suppress

from xdsl.dialects.builtin import VectorType
from xdsl.ir import Attribute, Block, Operation, SSAValue

from vdialects.traits import Elementwise

_KNOWN_DIALECTS = frozenset(
    "affine amdgpu_lib arith builtin cf dlti func genx gpu linalg llvm math memref polly scf "
    "stencil ub vector".split()
)


def is_user_name(name: str) -> bool:
    """Return whether the op or type `name` is of a dialect that has no lowering here."""
    dialect, separator, _ = name.partition(".")
    return bool(separator) and dialect not in _KNOWN_DIALECTS


def is_user_op(op: Operation) -> bool:
    return is_user_name(op.name)


def create_vector_form(op: Operation, operands: Sequence[SSAValue], lane_count: int) -> Operation:
    """Return a detached copy of `op` on the vectors `operands`."""
    types: list[Attribute] = [VectorType(type, [lane_count]) for type in op.result_types]
    return op.create(
        operands=operands,
        result_types=types,
        properties=dict(op.properties),
        attributes=dict(op.attributes),
    )


def has_vector_form(op: Operation, lane_count: int) -> bool:
    """Return whether `op` is `Elementwise`, and verifies on vectors of `lane_count` lanes."""
    if op.regions or op.get_trait(Elementwise) is None:
        return False
    with suppress(Exception):  # A verifier that expects scalars may raise anything.
        block = Block(arg_types=[VectorType(type, [lane_count]) for type in op.operand_types])
        create_vector_form(op, block.args, lane_count).verify()
        return True
    return False
