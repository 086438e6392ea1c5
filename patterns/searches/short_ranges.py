"""Keeps the source's nest for the calls in which its search is too short for a vector.

for i:                          if m <= 16:
    search k in 0..m     =>         for i: search k in 0..m  # stays scalar
                                else:
                                    for i: search k in 0..m
"""

from collections.abc import Iterable, Iterator
from functools import partial, reduce

from xdsl.dialects import arith, scf
from xdsl.ir import Block, Operation, Region, SSAValue
from xdsl.rewriter import InsertPoint, Rewriter

from ..analysis.index_reader import RING_OPS, LinearReader, is_extension
from ..builder import OpBuilder
from ..isl.linear import Linear, number
from ..loop_hints import is_loop
from ..polly.detection.searches import Search
from ..polly.scop.indices import IndexEmitter, cast_to_index, freeze_index

_MAX_NEST_OP_COUNT = 200
"""In a larger nest, the test inside the search costs too little to repay a copy."""


class SearchRanges:
    """The distances to the bounds of `search` at its start. They only select code, so may wrap."""

    def __init__(self, search: Search) -> None:
        self.loop = search.loop
        sources = dict[SSAValue, SSAValue](zip(search.updates, self.loop.operands, strict=True))
        sources |= search.forwarded
        self.reader = LinearReader(
            lambda op, _: op.name in RING_OPS or is_extension(op),
            lambda value: self._read_index(sources[value]) if value in sources else None,
        )
        bounds = search.bounds.values()
        self.distances = [self._read_index(x.upper) - self._read_index(x.lower) for x in bounds]

    def _read_index(self, value: SSAValue) -> Linear:
        return self.reader.read_index(value)

    def is_always_short(self, max_length: int) -> bool:
        return any(not x.terms and 0 <= x.constant <= max_length for x in self.distances)

    def _collect_leaves(self, distances: Iterable[Linear]) -> dict[str, SSAValue]:
        return {name: self.reader.leaves[name] for x in distances for name in x.names}

    def _list_invariant_distances(self, nest: Operation) -> list[Linear]:
        def is_invariant(distance: Linear) -> bool:
            leaves = self._collect_leaves([distance]).values()
            return not any(nest.is_ancestor(leaf.owner) for leaf in leaves)

        return [x for x in self.distances if x.terms and is_invariant(x)]

    def _walk_nests(self) -> Iterator[Operation]:
        """Yield the small loops around the search that hold no other `scf.while`, inner first."""
        parent = self.loop.parent_op()
        while isinstance(parent, scf.ForOp | scf.WhileOp | scf.IfOp):
            ops = [op for op in parent.walk() if op is not parent and op is not self.loop]
            if len(ops) > _MAX_NEST_OP_COUNT or any(isinstance(op, scf.WhileOp) for op in ops):
                return
            if is_loop(parent):
                yield parent
            parent = parent.parent_op()

    def unswitch_nest(self, max_length: int) -> None:
        """Run a copy of the enclosing nest if an invariant distance is at most `max_length`."""
        if not (nests := list(filter(self._list_invariant_distances, self._walk_nests()))):
            return
        distances = self._list_invariant_distances(nest := nests[-1])
        build = OpBuilder.at(InsertPoint.before(nest), nest.location)
        leaves = self._collect_leaves(distances).items()
        values = {name: freeze_index(cast_to_index(x, build), build) for name, x in leaves}
        emitter = IndexEmitter(build, values, may_wrap=True)
        tests = (build.compare("sle", emitter(x), emitter(number(max_length))) for x in distances)
        is_short, blocks = reduce(partial(build, arith.OrIOp), tests), (Block(), Block())
        regions = Region(blocks[0]), Region(blocks[1])
        branch = build.insert(scf.IfOp(is_short, nest.result_types, *regions))
        for old, new in zip(nest.results, branch.results, strict=True):
            old.replace_all_uses_with(new)
        nest.detach()
        for block, op in zip(blocks, (nest.clone(), nest), strict=True):
            Rewriter.insert_op(op, InsertPoint.at_end(block))
            build.into(block).op(scf.YieldOp, op.results)
