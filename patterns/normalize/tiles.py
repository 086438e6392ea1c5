"""Makes the point loops of tiled code count across tiles, so that no subscript names a tile.

    for t in 0..n step 16:                 for t in 0..n step 16:
      for p in 0..min(16, n - t):    ==>     for i in t..min(t + 16, n):
        S(t + p)                               S(i)

The new bounds are exact only if they do not wrap. So this runs on the copy of a nest that becomes
a scop, whose run-time check covers them.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from xdsl.dialects import arith, memref, scf
from xdsl.ir import Block, BlockArgument, Operation, SSAValue
from xdsl.rewriter import InsertPoint

from ..analysis.index_reader import LinearReader, is_index_integer
from ..analysis.slices import collect_backward_slice
from ..builder import OpBuilder
from ..isl.linear import Linear, variable
from ..values import find_defining_op, get_constant_integer
from .affine import reduce_values

_BOUND_OPS = ("scf.for", "arith.minsi", "arith.maxsi")


@dataclass(frozen=True)
class _PointLoop:
    op: scf.ForOp
    tile_size: int
    """The trip count in a full tile."""


def _get_step(loop: scf.ForOp) -> int:
    return get_constant_integer(loop.step) or 0


def _split_upper_bound(loop: scf.ForOp) -> tuple[list[SSAValue], list[SSAValue]]:
    """Return `stops` and `starts`, such that `ub - lb` is `min(stops) - sum(starts)`."""
    difference = find_defining_op(loop.ub, "arith.subi")
    stop, *subtrahends = [loop.ub] if difference is None else difference.operands
    stops = collect_backward_slice([stop], lambda op: isinstance(op, arith.MinSIOp)).leaves
    return stops, [*subtrahends, loop.lb]


class _TileAnalysis:
    """Reads the integers under `tile_loop` as functions of the iteration numbers of its loops."""

    def __init__(self, tile_loop: scf.ForOp) -> None:
        self.tile_loop = tile_loop
        self.reader = LinearReader(lambda op, expression: True)
        self.point_loops: dict[str, _PointLoop] = {}
        """The inner loops that have a constant maximum trip count, by variable name."""
        loops = (op for op in tile_loop.walk() if isinstance(op, scf.ForOp) and _get_step(op) > 0)
        for index, loop in enumerate(loops):
            name, step = "tile" if loop is tile_loop else f"point{index}", _get_step(loop)
            start = self.reader.read_index(loop.lb)
            is_numbered = step > 1 or not start.terms
            value = start + variable(name) * step if is_numbered else variable(name)
            self.reader.forms[loop.body.block.args[0]] = value
            if loop is not tile_loop and is_numbered and (size := self._find_tile_size(loop)) > 1:
                self.point_loops[name] = _PointLoop(loop, size)

    def _find_tile_size(self, loop: scf.ForOp) -> int:
        stops, starts = (list(map(self.reader.read_index, x)) for x in _split_upper_bound(loop))
        spans = [stop - sum(starts, Linear()) for stop in stops]
        span = min((span.constant for span in spans if not span.terms), default=0)
        return -(-span // _get_step(loop)) if loop.lb.type == self.tile_loop.lb.type else 0

    def _is_affine(self, op: Operation) -> bool:
        names = self.reader.read_index(op.results[0]).names if self.reader.can_read(op) else None
        return names is not None and op.results[0] not in map(self.reader.leaves.get, names)

    def _collect_uses(self) -> Iterator[tuple[Operation, Linear]]:
        """Yield each expression that is used other than in a larger one or in a bound."""
        for op in self.tile_loop.body.walk():
            if op.name in _BOUND_OPS or self._is_affine(op):
                continue
            values = [self.reader.read_index(x) for x in op.operands if is_index_integer(x)]
            if values and isinstance(op, arith.CmpiOp):
                values = [values[0] - values[1]]
            yield from ((op, value) for value in values)

    def find_point_loops(self) -> list[_PointLoop]:
        """Return the loops whose shift removes the tile's number from every use, or []."""
        uses = list(self._collect_uses()) if self.point_loops else []
        selected: dict[str, _PointLoop] = {}
        for _, value in uses:
            for name, loop in self.point_loops.items() if value["tile"] else ():
                if value[name] * loop.tile_size == value["tile"]:
                    selected[name] = loop
                    break
        is_valid = selected and all(_is_tile_free(op, value, selected) for op, value in uses)
        members = {op for loop in selected.values() for op in loop.op.body.walk()}
        ops = (op for op in self.tile_loop.body.walk() if op not in members)
        return list(selected.values()) if is_valid and not any(map(_is_tile_work, ops)) else []


def _is_tile_free(user: Operation, value: Linear, point_loops: Mapping[str, _PointLoop]) -> bool:
    """Return whether `value` no longer depends on the tile once `point_loops` are shifted."""
    if isinstance(user, arith.CmpiOp) and not value.has_variable(*point_loops):
        return True  # It selects whole tiles.
    shift = sum(value[name] * loop.tile_size for name, loop in point_loops.items())
    return value["tile"] == shift and value.is_linear_in("tile", *point_loops)


def _is_tile_work(op: Operation) -> bool:
    """Return whether `op` does more than pass carried values on, and so needs the tile loop."""
    if isinstance(op, scf.ForOp):
        return not all(isinstance(value, BlockArgument) for value in op.iter_args)
    is_consumer = any(isinstance(value.owner, scf.ForOp) for value in op.operands)
    return isinstance(op, memref.StoreOp) or (is_consumer and not isinstance(op, scf.YieldOp))


def _shift_loop(point_loop: _PointLoop, tile_loop: scf.ForOp) -> None:
    """Give `point_loop` the step 1, and start it at the tile's number times the tile size."""
    loop, tile = point_loop.op, tile_loop.body.block.args[0]
    build = OpBuilder.at(InsertPoint.before(loop), loop.location)
    if _get_step(tile_loop) > 1:
        tile = build(arith.FloorDivSIOp, build(arith.SubiOp, tile, tile_loop.lb), tile_loop.step)
    first = build(arith.MuliOp, tile, build.constant(point_loop.tile_size, tile.type))
    stops, starts = _split_upper_bound(loop)
    # The source's subtraction comes first, so the scop assumes that its bound does not wrap.
    spans = [reduce_values(arith.SubiOp, [x, *starts], build) for x in stops]
    counts = [build(arith.CeilDivSIOp, span, loop.step) for span in spans]
    stop = reduce_values(arith.MinSIOp, [build(arith.AddiOp, first, x) for x in counts], build)

    counter = loop.body.block.args[0]
    inside = OpBuilder.at(InsertPoint.at_start(loop.body.block), loop.location)
    iteration = inside(arith.SubiOp, counter, first)
    value = inside(arith.AddiOp, loop.lb, inside(arith.MuliOp, iteration, loop.step))
    counter.replace_uses_with_if(value, lambda use: use.operation is not iteration.owner)
    loop.set_operands([first, stop, build.constant(1, tile.type), *loop.iter_args])


def shift_point_loops(block: Block) -> None:
    """Shift the point loops of each tile loop in `block`, outermost tiles first."""
    for op in list(block.walk()):
        if isinstance(op, scf.ForOp) and _get_step(op) > 0:
            for point_loop in _TileAnalysis(op).find_point_loops():
                _shift_loop(point_loop, op)
