"""Groups loads of consecutive elements whose address differs from lane to lane.

One wide load per lane and a transpose then replace the group's gathers.
"""

from functools import cache, partial

from xdsl.ir import Operation, SSAValue

from vdialects import polly
from vdialects.upstream.types import get_element_bit_width

from ...analysis.index_reader import LinearReader, is_extension
from ...isl.linear import Linear
from ...isl.sets import Subscripts, parse_subscripts
from .lanes import get_row_offset, is_contiguous

_GROUP_SIZES = (8, 4, 2)
_MAX_GROUP_BITS = 256


LoadGroup = tuple[polly.LoadOp, ...]
"""Loads of consecutive elements, in address order."""


def _is_small_offset(op: Operation, expression: Linear) -> bool:
    """Return whether `op` gives one value plus a small constant, which is exact within an array."""
    is_sum = (
        op.name in ("arith.addi", "arith.subi") and get_element_bit_width(op.result_types[0]) >= 32
    )
    is_offset = list(expression.terms.values()) == [1] and abs(expression.constant) < 1 << 16
    return is_offset and (is_sum or is_extension(op))


def _collect_scop_written_arrays(statement: polly.StatementOp) -> set[SSAValue]:
    """Return the arrays that any statement in the scop or `polly.code` of `statement` writes."""
    members = statement.parent.ops if statement.parent else [statement]
    statements = (op for op in members if isinstance(op, polly.StatementOp))
    return {op.array for s in statements for op in s.walk() if isinstance(op, polly.StoreOp)}


def find_load_groups(statement: polly.StatementOp) -> dict[Operation, LoadGroup]:
    """Map each grouped load to its group. Only arrays that `statement` does not write qualify.

    If another statement writes the array, a group stays within one row, because dependences between
    statement copies are tested axis by axis.
    """
    written = {op.array for op in statement.walk() if isinstance(op, polly.StoreOp)}
    get_scop_written = cache(partial(_collect_scop_written_arrays, statement))
    reader = LinearReader(_is_small_offset)
    rows: dict[tuple[SSAValue, Subscripts], dict[int, polly.LoadOp]] = {}
    for op in statement.body.ops:
        if (
            isinstance(op, polly.LoadOp)
            and op.array not in written
            and not op.local
            and is_contiguous(op.array)
        ):
            indirect = map(reader.read_index, op.indirect)
            subscripts = tuple(s or next(indirect) for s in parse_subscripts(op.subscripts.data))
            offsets = (
                (key, get_row_offset(op.array, key[1], subscripts))
                for key in rows
                if key[0] is op.array
            )
            joinable = (
                (key, offset)
                for key, offset in offsets
                if offset is not None
                and (key[1][:-1] == subscripts[:-1] or op.array not in get_scop_written())
            )
            key, offset = next(joinable, ((op.array, subscripts), 0))
            rows.setdefault(key, {}).setdefault(offset, op)
    groups: dict[Operation, LoadGroup] = {}
    for row in rows.values():
        for start in sorted(row):
            for length in _GROUP_SIZES:
                columns = range(start, start + length)
                if (
                    all(c in row for c in columns)
                    and length * get_element_bit_width(row[start].result.type) <= _MAX_GROUP_BITS
                ):
                    group = tuple(map(row.pop, columns))
                    groups |= dict.fromkeys(group, group)
    return groups
