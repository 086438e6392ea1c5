"""Marks the accumulators that no other access in a loop aliases, to keep them in registers."""

from collections.abc import Sequence

from ...isl.linear import Linear, make_renaming, number, variable
from ...isl.sets import Set, format_interval
from ..scop.dependences import TARGET
from .loops import Code, Copy, For, Unrolled, collect_copies

_Element = Sequence[Linear | None]


def _collect_block_sizes(code: Code) -> dict[str, int] | None:
    """Return the lane and unroll counts by name, or None if `code` has other control flow."""
    sizes: dict[str, int] = {}
    for node in code:
        if isinstance(node, Copy):
            inner = {node.lane: node.lane_count} if node.lane_count else {}
        elif isinstance(node, Unrolled) and (inner := _collect_block_sizes(node.body)) is not None:
            inner[node.name] = node.count
        else:
            return None
        sizes |= {name: max(size, sizes.get(name, 0)) for name, size in inner.items()}
    return sizes


def mark_disjoint_accesses(loop: For, known: Set) -> None:
    """Fill `disjoint_accesses` of the copies in `loop`, if its body is straight-line code."""
    if (sizes := _collect_block_sizes(loop.body)) is None:
        return
    entries = [
        (copy, index, access, [s and s.substitute(copy.iterators) for s in access.subscripts])
        for copy in collect_copies(loop.body)
        for index, access in enumerate(copy.statement.accesses)
    ]
    intervals = (format_interval(number(0), variable(name), n) for name, n in sizes.items())
    box, varying = known & Set.from_constraints(intervals), [loop.name, *sizes]
    pairs, renaming = box & box.add_suffix(varying, TARGET), make_renaming(varying, TARGET)

    def equate_elements(first: _Element, second: _Element) -> Set:
        axes = zip(first, second, strict=True)
        return Set.from_constraints(f"{x} = {y.substitute(renaming)}" for x, y in axes if x and y)

    for array in dict.fromkeys(access.array for _, _, access, _ in entries if access.is_write):
        users = [entry for entry in entries if entry[2].array is array]
        accumulators = [
            element
            for _, _, access, element in users
            if access.is_write and all(s and not s.has_variable(loop.name) for s in element)
        ]
        others = [element for *_, element in users if element not in accumulators]
        overlaps = dict.fromkeys(equate_elements(x, y) for x in accumulators for y in others)
        if others and not any(pairs & overlap for overlap in overlaps):
            for copy, index, _, element in users:
                copy.disjoint_accesses += [index] * (element in accumulators)
