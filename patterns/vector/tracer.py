"""Traces each lane of a value back through the moves that produced it."""

from collections import deque
from collections.abc import Callable, Container, Iterable, Sequence

from xdsl.ir import Attribute, SSAValue

from .moves import Move, get_vector_width
from .plans import Lanes, Plan

MoveReader = Callable[[SSAValue], Move | None]

MAX_SHARED_MOVES = 32
"""The maximum number of traced moves that have other uses. It keeps the pass linear."""


def collect_source_moves(values: Iterable[SSAValue], read_move: MoveReader) -> list[SSAValue]:
    """Return the moves among `values` and in their bounded backward slice, nearest first."""
    pending = deque(values)
    limit = len(pending) + MAX_SHARED_MOVES
    moves: dict[SSAValue, None] = {}
    while pending and len(moves) < limit:
        value = pending.popleft()
        if value not in moves and (move := read_move(value)) is not None:
            moves[value] = None
            pending += move.sources
    return list(moves)


class Tracer:
    """Traces lanes through the moves in `traceable`. Any other value, even undef, is a source."""

    def __init__(self, traceable: Container[SSAValue], read_move: MoveReader) -> None:
        self.traceable = traceable
        self.read_move = read_move
        self.lane_origins: dict[SSAValue, Lanes] = {}
        self.ranks: dict[Plan, int] = {}
        """The order in which the program first references each source."""

    def trace_lanes(self, value: SSAValue, lane_type: Attribute) -> Lanes:
        """Return the source and the source index of each lane of `value`."""
        lane_origins = self.lane_origins
        pending: list[tuple[SSAValue, list[Move]]] = [(value, [])]
        while pending:
            current, moves = pending.pop()
            if moves:
                lane_origins[current] = self._apply_moves(moves)
            elif current not in lane_origins:
                if moves := self._collect_moves(current, lane_type):
                    pending.append((current, moves))
                    sources = [*moves[0].sources, *(move.sources[1] for move in moves[1:])]
                    pending += ((source, []) for source in reversed(sources))
                else:
                    width = get_vector_width(current.type, lane_type)
                    lane_origins[current] = tuple((current, i) for i in range(width))
        return lane_origins[value]

    def _collect_moves(self, value: SSAValue, lane_type: Attribute) -> list[Move]:
        """Return the move that defines `value`, after the inserts that only lead to it.

        A chain of inserts is traced as a whole, since the lanes of every step take quadratic space.
        """
        moves: list[Move] = []
        while value not in self.lane_origins:
            self.ranks.setdefault(value, len(self.ranks))
            move = self.read_move(value) if value in self.traceable else None
            if move is None or move.lane_type != lane_type or (moves and move.kind != "insert"):
                break
            moves.append(move)
            if move.kind != "insert" or not (value := move.sources[0]).has_one_use():
                break
        return moves[::-1]

    def _apply_moves(self, moves: Sequence[Move]) -> Lanes:
        first, *inserts = moves
        lanes = [read and self.lane_origins[read[0]][read[1]] for read in first.get_lane_origins()]
        for insert in inserts:
            lanes[insert.mask[0]] = self.lane_origins[insert.sources[1]][0]
        return tuple(lanes)


def has_required_lanes(lanes: Lanes, required_lanes: Lanes) -> bool:
    """Return whether `lanes` equals `required_lanes` wherever the latter is not poison."""
    return len(lanes) == len(required_lanes) and all(
        lane is None or lane == other for lane, other in zip(required_lanes, lanes, strict=True)
    )
