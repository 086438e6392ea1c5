"""Finds the records whose fields are all computed by the same ops."""

from collections.abc import Callable, Sequence
from typing import cast

from xdsl.ir import Operation, SSAValue

from ...analysis.purity import ELEMENTWISE_DIALECTS

type Fields = tuple[SSAValue, ...]
"""One value for each field of a record."""


def _get_common_ops(fields: Fields) -> Sequence[Operation]:
    """Return the ops that define `fields`, if they differ, but only in their operands."""
    ops = [value.owner for value in fields if isinstance(value.owner, Operation)]
    if len(ops) < len(fields) or len(set(ops)) == 1:
        return ()
    first = ops[0]
    is_elementwise = first.dialect_name() in ELEMENTWISE_DIALECTS and len(first.results) == 1
    are_equal = all(
        (op.name, op.properties, op.operand_types, op.result_types)
        == (first.name, first.properties, first.operand_types, first.result_types)
        for op in ops
    )
    return ops if is_elementwise and first.operands and are_equal else ()


def list_operands(fields: Fields) -> list[Fields]:
    """Return the operands of the ops that define `fields`, by position."""
    return list(zip(*(cast(Operation, value.owner).operands for value in fields), strict=True))


def match_fields(roots: Fields) -> tuple[list[Fields], list[Fields]]:
    """Follow `roots` through the ops that all fields have in common.

    Return the results of those ops, each after its operands, and the values at which they start.
    """
    steps: dict[Fields, None] = {}
    leaves: dict[Fields, None] = {}
    worklist = [roots]
    while worklist:
        if (fields := worklist[-1]) in steps or fields in leaves:
            worklist.pop()
        elif not _get_common_ops(fields):
            leaves[fields] = None
        elif pending := [x for x in list_operands(fields) if x not in steps and x not in leaves]:
            worklist += pending
        else:
            steps[fields] = None
    return list(steps), list(leaves)


def is_flat_record(roots: Fields, is_free: Callable[[Fields], bool]) -> bool:
    """Return whether `roots` are best computed in memory order.

    All their inputs must pass `is_free`, but for one value that every field shares.
    """
    others = [fields for fields in match_fields(roots)[1] if not is_free(fields)]
    return not others or (len(others) == len(set(others[0])) == 1 and others[0] != roots)
