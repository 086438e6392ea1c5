"""Finds an insertion point that dominates several ops, across blocks and regions."""

from collections.abc import Sequence
from functools import reduce

from xdsl.ir import Operation, Region

from vdialects.dominance import DominatorTree


def _collect_ancestors(op: Operation | None) -> dict[Region, Operation]:
    """Map each region around `op`, innermost first, to its op that is or contains `op`."""
    ancestors: dict[Region, Operation] = {}
    while op is not None and (region := op.parent_region()) is not None:
        ancestors[region] = op
        op = region.parent
    return ancestors


class Dominance:
    """Caches dominator trees, which stay valid when ops are added but not when blocks are."""

    def __init__(self) -> None:
        self.trees: dict[Region, DominatorTree] = {}

    def find_common_dominator(self, ops: Sequence[Operation]) -> Operation | None:
        """Return the last op that dominates all of `ops`, or None if one of them is unreachable."""
        nests = [_collect_ancestors(op) for op in ops]
        region = next(region for region in nests[0] if all(region in nest for nest in nests))
        ancestors = [nest[region] for nest in nests]
        blocks = {op.parent for op in ancestors if op.parent is not None}
        if len(blocks) > 1:
            if region not in self.trees:
                self.trees[region] = DominatorTree(region)
            if not all(map(self.trees[region].is_reachable, blocks)):
                return None
            blocks = {reduce(self.trees[region].find_common_dominator, blocks)}
        (block,) = blocks
        block_ancestors = {op for op in ancestors if op.parent is block}
        if len(block_ancestors) > 1:
            return next(op for op in block.ops if op in block_ancestors)
        return next(iter(block_ancestors), block.last_op)
