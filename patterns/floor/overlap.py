"""Emits the test that no array that a loop nest writes overlaps another that it uses."""

from collections.abc import Collection
from functools import cache, reduce
from itertools import combinations

from xdsl.dialects import memref
from xdsl.dialects.builtin import NoneAttr
from xdsl.ir import SSAValue

from ..aliases import can_alias
from ..builder import INDEX
from ..checks.folding import Condition, FoldingBuilder, Index
from ..checks.limits import ArrayBoundsTable
from ..llvm_builder.descriptor import get_element_byte_count


def emit_disjointness_test(
    roots: Collection[SSAValue],
    written: Collection[SSAValue],
    limits: ArrayBoundsTable,
    fold: FoldingBuilder,
) -> Condition:
    """Compare the whole extents of `roots`, which costs less than finding what a nest accesses."""

    @cache
    def emit_extent(root: SSAValue) -> tuple[Index, Index]:
        bounds = limits[root]
        if isinstance(bounds.type.layout, NoneAttr):
            element_bytes: Index = get_element_byte_count(bounds.type)
            start, end = 0, reduce(fold.multiply_factors, bounds.sizes, element_bytes)
        else:
            start, end = bounds.byte_range
        base = fold.build(memref.ExtractAlignedPointerAsIndexOp, root, type=INDEX)
        return fold.add_terms(base, start), fold.add_terms(base, end)

    tests: list[Condition] = []
    for pair in combinations(roots, 2):
        if any(root in written for root in pair) and can_alias(*pair):
            (start, end), (other_start, other_end) = map(emit_extent, pair)
            is_before = fold.compare_indices("ule", end, other_start)
            tests.append(fold.build_or(is_before, fold.compare_indices("ule", other_end, start)))
    return fold.build_and(tests)
