"""The dominator tree of a region. xDSL's `DominanceInfo` takes quadratic time and memory."""

from collections.abc import Iterator
from functools import reduce

from xdsl.ir import Block, Region


class DominatorTree:
    """Computes the immediate dominators of reachable blocks, by Cooper, Harvey and Kennedy."""

    def __init__(self, region: Region) -> None:
        entry = region.blocks[0]
        order = sort_reverse_postorder(entry)
        self._rpo_index = {block: index for index, block in enumerate(order)}
        self._idom = {entry: entry}
        changed = True
        while changed:
            changed = False
            for block in order[1:]:
                predecessors = [other for other in block.predecessors() if other in self._idom]
                # Deepest first, so that all exits of a long chain of blocks share one traversal.
                predecessors.sort(key=self._rpo_index.__getitem__, reverse=True)
                idom = reduce(self.find_common_dominator, predecessors)
                changed |= self._idom.get(block) is not idom
                self._idom[block] = idom
        self._subtree_range = self._number_subtrees(order)

    def _number_subtrees(self, order: list[Block]) -> dict[Block, range]:
        """Return for each block the preorder numbers of the blocks that it dominates."""
        sizes = dict.fromkeys(order, 1)
        for block in reversed(order[1:]):
            sizes[self._idom[block]] += sizes[block]
        subtrees, next_free = {order[0]: range(len(order))}, {order[0]: 1}
        for block in order[1:]:
            start = next_free[self._idom[block]]
            next_free[self._idom[block]] += sizes[block]
            subtrees[block], next_free[block] = range(start, start + sizes[block]), start + 1
        return subtrees

    def is_reachable(self, block: Block) -> bool:
        return block in self._rpo_index

    def is_dominator(self, dominator: Block, block: Block) -> bool:
        """Return whether every path from the entry to `block` passes through `dominator`."""
        if not self.is_reachable(block):
            return True
        return self._subtree_range[block].start in self._subtree_range.get(dominator, ())

    def find_common_dominator(self, first: Block, second: Block) -> Block:
        """Return the nearest block that dominates two reachable blocks."""
        while first is not second:
            if self._rpo_index[first] > self._rpo_index[second]:
                first = self._idom[first]
            else:
                second = self._idom[second]
        return first


def sort_reverse_postorder(entry: Block) -> list[Block]:
    def get_successors(block: Block) -> Iterator[Block]:
        return iter(block.last_op.successors if block.last_op else ())

    order: list[Block] = []
    visited, stack = {entry}, [(entry, get_successors(entry))]
    while stack:
        successor = next((block for block in stack[-1][1] if block not in visited), None)
        if successor is None:
            order.append(stack.pop()[0])
        else:
            visited.add(successor)
            stack.append((successor, get_successors(successor)))
    return order[::-1]
