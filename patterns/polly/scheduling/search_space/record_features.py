"""Predicts which accesses of a statement get the recipe `FlatRecords`."""

from collections.abc import Callable, Sequence

from xdsl.ir import SSAValue

from ...scop.flat_records import Fields, is_flat_record, match_fields
from ...scop.lanes import get_row_offset
from ...scop.model import Access, Statement


def _are_adjacent(accesses: Sequence[Access]) -> bool:
    first = accesses[0]
    return all(
        a.array is first.array and get_row_offset(a.array, first.subscripts, a.subscripts) == k
        for k, a in enumerate(accesses)
    )


def find_flat_accesses(
    statement: Statement,
    get_stride: Callable[[Access], int | None],
    is_varying: Callable[[SSAValue], bool],
) -> set[Access]:
    """Return the accesses that need no shuffle. The callbacks describe the lanes."""
    accesses = [a for a in statement.accesses if a.is_must_access and (get_stride(a) or 0) > 1]
    loads: dict[SSAValue, Access] = {a.op.results[0]: a for a in accesses if not a.is_write}
    stores = [a for a in accesses if a.is_write]

    def is_free(fields: Fields) -> bool:
        if not all(value in loads for value in fields):
            return not any(map(is_varying, fields))
        members = [loads[value] for value in fields]
        return get_stride(members[0]) in (len(fields), 2 * len(fields)) and _are_adjacent(members)

    flat: set[Access] = set()
    for first in stores:
        row = (a for a in stores if a.array is first.array)
        offsets = {get_row_offset(a.array, first.subscripts, a.subscripts): a for a in row}
        stride = get_stride(first) or 0
        if stride <= len(offsets) and offsets.keys() >= set(range(stride)):
            record = [offsets[k] for k in range(stride)]
            if is_flat_record(roots := tuple(a.op.operands[0] for a in record), is_free):
                leaves = (x for fields in match_fields(roots)[1] if is_free(fields) for x in fields)
                members = (loads[x] for x in leaves if x in loads)
                flat.update(record, (a for a in members if get_stride(a) == stride))
    return flat
