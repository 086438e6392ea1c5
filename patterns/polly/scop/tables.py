"""Finds the loads that look up data in a short table."""

from itertools import takewhile

from xdsl.ir import Operation, SSAValue

from vdialects import polly
from vdialects.upstream.types import get_memref_type

from ...aliases import find_whole_array
from ...analysis.ranges import RangeAnalysis
from ...analysis.sum_terms import strip_extensions
from ...isl.sets import parse_subscripts
from .lanes import is_contiguous

_INDEX_CASTS = ("arith.index_cast", "arith.index_castui")


def find_table_length(op: Operation) -> int:
    """Return how many elements of a row the load `op` can reach, or 0 if that is unknown.

    The last subscript must be data, whose range lies within the static length of the row.
    """
    if not isinstance(op, polly.LoadOp) or op.local or not op.indirect:
        return 0
    if parse_subscripts(op.subscripts.data)[-1] is not None or not is_contiguous(op.array):
        return 0
    if (root := find_whole_array(op.array)) is None:
        return 0
    low, high = RangeAnalysis().read_value(op.indirect[-1]) or (-1, 0)
    return high + 1 if 0 <= low < high < get_memref_type(root).get_shape()[-1] else 0


def list_index_casts(subscript: SSAValue) -> list[Operation]:
    """Return the casts that only widen `subscript`, which a lookup in registers does not need."""
    if not isinstance(cast := subscript.owner, Operation) or cast.name not in _INDEX_CASTS:
        return []
    casts = (cast, *strip_extensions(cast.operands[0]).casts)
    return list(takewhile(lambda op: op.results[0].has_one_use(), casts))
