"""Generates the loop AST that scans the instances of a schedule in order.

Each band projects the instances onto its loop. Loops are split only where `polly.isolate` requests
it, so the code is no larger than the tree.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import chain, count

from ...isl.linear import Linear, number, variable
from ...isl.sets import Constraint, ScopError, Set, extract_bounds, format_interval
from ..scop.constant_copies import find_constant_copies
from ..scop.dependences import SOURCE, Dependences, compute_distance, list_pair_iterators
from ..scop.indices import Clauses
from ..scop.model import Scop, Statement
from ..scop.op_kinds import estimate_op_count
from ..scop.tree import (
    Band,
    Extension,
    Filter,
    Isolate,
    Launch,
    Node,
    Run,
    Tree,
    collect_statements,
    walk_tree,
)
from ..scop.tree_dependences import find_conflict_iterations, find_vector_hazards
from .disjoint_accesses import mark_disjoint_accesses
from .loops import Code, Copy, For, If, LoopRange, SplitLoop, Unrolled, WorkEstimate, collect_copies

_MAX_MAIN_LOOPS = 3
_SLICE_COUNT_LIMIT = 4


@dataclass(frozen=True)
class InstanceSet:
    """The instances of a statement that the current iteration of the outer loops must run."""

    statement: Statement
    points: Set
    solved: Mapping[str, Linear]
    """The iterators that the outer loops determine. They are projected out of `points`."""
    tiles: Mapping[tuple[Linear, int], Linear]
    """The start of each enclosing tile, by its value and size."""

    @staticmethod
    def from_statement(statement: Statement) -> InstanceSet:
        return InstanceSet(statement, statement.domain, {}, {})

    @property
    def free_iterators(self) -> list[str]:
        return [name for name in self.statement.iterators if name not in self.solved]

    def compute_iterations(self) -> Set:
        """Return a superset, without floors, of the outer iterations that have an instance."""
        return self.points.overapproximate_projection(self.free_iterators)

    def fix_value(self, value: Linear, target: Linear) -> InstanceSet:
        """Return the instances for which `value` equals `target`."""
        difference = value.substitute(self.solved) - target
        points = self.points & f"{difference} = 0"
        for name in reversed(self.free_iterators):
            if abs(sign := difference[name]) == 1 and difference.is_linear_in(*self.free_iterators):
                solution = {name: variable(name) - difference * sign}
                solved = {n: x.substitute(solution) for n, x in self.solved.items()}
                return replace(self, points=points.project_out([name]), solved=solved | solution)
        return replace(self, points=points)

    def enter_band(self, band: Band) -> InstanceSet:
        value = band.values[self.statement.name]
        if not band.tile:
            return self.fix_value(value, variable(band.loop))
        points = self.points & band.format_membership(value.substitute(self.solved))
        points = points.detect_equalities() if points.has_floors() else points
        return replace(self, points=points, tiles={**self.tiles, (value, band.tile): band.start})

    def get_block_start(self, band: Band) -> Linear | None:
        return self.tiles.get((band.values[self.statement.name], band.unroll or band.vector))


Pending = Sequence[InstanceSet]
_Ranges = tuple[list[LoopRange], Set, Set]
"""The ranges of a loop, their common guard, and the constraints that hold inside the loop."""


@dataclass(frozen=True)
class ScanContext:
    known: Set
    """The constraints that hold for the parameters and the outer loops."""
    path: tuple[Node, ...] = ()
    staged: tuple[str, ...] = ()

    def enter_node(self, node: Node | None, *constraints: Set | str) -> ScanContext:
        known = self.known
        for constraint in constraints:
            known &= constraint
        return replace(self, known=known, path=self.path if node is None else (*self.path, node))


def get_guard(condition: Set) -> Clauses | None:
    """Return the clauses of `condition`, or None if it always holds."""
    return None if [] in (clauses := condition.get_clauses()) else clauses


def wrap_in_guard(condition: Set, context: ScanContext, body: Code) -> Code:
    guard = get_guard(condition.compute_gist(context.known).coalesce_pieces())
    return body if guard is None or not body else [If(guard, body)]


class Scanner:
    def __init__(self, scop: Scop, dependences: Dependences) -> None:
        self.scop = scop
        self.dependences = dependences
        self.serial = count()
        self.constant_copies = find_constant_copies(scop)

    def scan_schedule(self) -> Code:
        pending = list(map(InstanceSet.from_statement, self.scop.source_statements))
        context = ScanContext(self.scop.assumption.compute_hull())
        return self._scan_sequence(self.scop.tree, pending, context)

    def _scan_sequence(self, tree: Tree, pending: Pending, context: ScanContext) -> Code:
        code: Code = []
        for node in tree:
            names, known = collect_statements((node,)), context.known
            if present := [p for p in pending if p.statement.name in names and p.points & known]:
                code += self._scan_node(node, present, context)
        return code

    def _scan_node(self, node: Node, pending: Pending, context: ScanContext) -> Code:
        match node:
            case Run():
                return self._scan_run(pending[0], context)
            case Filter():
                selected = [self._apply_filter(node, p) for p in pending]
                return self._scan_sequence(node.body, selected, context.enter_node(node))
            case Extension():
                copy = InstanceSet.from_statement(self.scop.statements[node.statement])
                tree = () if node.statement in self.constant_copies else node.fill
                fill = self._scan_sequence(tree, [copy], replace(context, path=()))
                staging = replace(context, staged=(*context.staged, node.statement))
                return fill + self._scan_sequence(node.body, pending, staging)
            case Launch():
                return self._scan_sequence(node.body, pending, context)
            case Isolate():
                return self._scan_isolate(node, pending, context)
            case Band() if node.vector:
                return self._scan_vector(node, pending[0], context)
            case Band():
                unrolled = node.unroll and self._scan_unrolled(node, pending, context)
                return unrolled or self._scan_loop(node, pending, context)

    def _apply_filter(self, node: Filter, pending: InstanceSet) -> InstanceSet:
        solved = Set.from_constraints(f"{name} = {value}" for name, value in pending.solved.items())
        condition = solved & node.conditions.get(pending.statement.name, "true")
        return replace(pending, points=pending.points & condition.project_out(pending.solved))

    def _solve_iterators(self, pending: InstanceSet, context: ScanContext) -> Mapping[str, Linear]:
        """Return the value of each iterator. One that no band scans must have a single value."""
        for name in pending.free_iterators:
            others = [other for other in pending.free_iterators if other != name]
            projection = (pending.points & context.known).project_out(others)
            equalities = [e for e in projection.find_equalities() if e[name]]
            if not equalities:
                raise ScopError(f"no loop runs over '{name}' of @{pending.statement.name}")
            value = extract_bounds(name, [Constraint(equalities[0], True)])[1][0]
            pending = pending.fix_value(variable(name), value)
        return pending.solved

    def _scan_run(self, pending: InstanceSet, context: ScanContext) -> Code:
        copy = Copy(pending.statement, self._solve_iterators(pending, context), context.staged)
        return wrap_in_guard(pending.points.project_out(pending.free_iterators), context, [copy])

    def _scan_vector(self, band: Band, pending: InstanceSet, context: ScanContext) -> Code:
        if (start := pending.get_block_start(band)) is None:
            tiles = Band(f"{band.loop}__tile", band.values, (band,), tile=band.vector)
            return self._scan_loop(tiles, [pending], context)
        lane = band.loop
        pending = pending.fix_value(band.values[pending.statement.name], start + variable(lane))
        points = pending.points.project_out(pending.free_iterators)
        lanes = Set.from_text(format_interval(number(0), variable(lane), band.vector))
        nonempty = (points & lanes).project_out([lane])
        known = context.known & lanes & nonempty.compute_hull()
        mask = get_guard(points.compute_gist(known).coalesce_pieces())
        solved = self._solve_iterators(pending, context)
        if not all(value.is_linear_in(lane) for value in solved.values()):
            raise ScopError(f"the lanes of '{lane}' are not evenly spaced")
        copy = Copy(pending.statement, solved, context.staged, lane, band.vector, mask)
        return wrap_in_guard(nonempty, context, [copy])

    def _scan_unrolled(self, band: Band, pending: Pending, context: ScanContext) -> Code:
        """Unroll `band`, or return [] unless it spans a full tile or has a constant trip count."""
        offset = variable(band.loop)
        starts = {p.get_block_start(band) for p in pending}
        start, length = starts.pop(), band.unroll
        if start is None or starts:
            ranges, _, _ = compute_ranges(band, [p.enter_band(band) for p in pending], context)
            (start, *lower), (end, *upper) = ranges[0].lower, ranges[0].upper
            length = (end - start).constant + 1
            if ranges[1:] or lower or upper or (end - start).terms or length > band.unroll:
                return []
        inner = [p.fix_value(band.values[p.statement.name], start + offset) for p in pending]
        box = format_interval(number(0), offset, length)
        projection = Set.from_union(
            p.points.overapproximate_projection([*p.free_iterators, band.loop]) for p in inner
        ).compute_hull()
        if not any(context.known & projection & box <= p.compute_iterations() for p in inner):
            return []
        # From here on, the band's name counts from the start of the block.
        fixed = replace(band, values={s: v - start for s, v in band.values.items()})
        body = self._scan_sequence(band.body, inner, context.enter_node(fixed, box, projection))
        return wrap_in_guard(projection, context, [Unrolled(band.loop, length, body)])

    def _scan_loop(self, band: Band, pending: Pending, context: ScanContext) -> Code:
        inner, spans = _enter_band(band, pending)
        ranges, condition, constraints = compute_ranges(band, spans, context)
        body_context = context.enter_node(band, constraints)
        body = self._scan_sequence(band.body, inner, body_context)
        span, *others = ranges
        ordered = Set.from_constraints(f"{low} <= {up}" for low in span.lower for up in span.upper)
        is_nonempty = not (others or span.guard) and context.known & condition <= ordered
        loop = _make_loop(band, ranges, body, body_context, is_nonempty=is_nonempty)
        if band.parallel:
            loop.work = _estimate_work(pending, collect_copies(body), context.known & condition)
        if loop.work and band.guarded:
            serial = find_conflict_iterations(band, context.path, self.dependences.conflicts)
            clauses = serial.compute_gist(context.known).get_clauses()
            loop.work = replace(loop.work, serial_condition=clauses)
        return wrap_in_guard(condition, context, [loop] if body else [])

    def _scan_isolate(self, node: Isolate, pending: Pending, context: ScanContext) -> Code:
        band = node.full
        inner, spans = _enter_band(band, pending)
        ranges, condition, constraints = compute_ranges(band, spans, context)
        outer_context, context = context, context.enter_node(None, condition)
        main_loops: list[For] = []
        pieces = self._find_full_pieces(band, inner, context.enter_node(None, constraints))
        for piece, present in pieces:
            hull = _compute_hull(piece, (), band.loop)
            (span,), guard, _ = _compute_hull_ranges(band.loop, [hull], context.known)
            span = replace(span, guard=get_guard(guard.compute_gist(context.known)))
            body_context = context.enter_node(band, piece)
            body = self._scan_sequence(band.body, present, body_context)
            main_loops.append(_make_loop(band, [span], body, body_context, is_nonempty=True))
        if not main_loops:
            return self._scan_sequence(node.rest, pending, outer_context)

        covered = Set.from_union(piece for piece, _ in pieces)
        serial = next(self.serial)
        ends = f"__first{serial}", f"__last{serial}"
        first, last = (band.loop + end for end in ends)
        uncovered = {
            p.statement: replace(p, points=p.points & context.known).compute_iterations() - covered
            for p in spans
        }
        remaining: list[InstanceSet] = []
        has_gaps = band.floating and not _is_fully_covered(band, ranges, main_loops)
        for p in pending:
            if has_gaps if band.floating else uncovered[p.statement]:
                value = band.values[p.statement.name].substitute(p.solved)
                size = 1 if band.floating else band.tile or 1
                inside = f"{variable(first) * size} <= {value} < {variable(last) * size + size}"
                remaining.append(replace(p, points=p.points & inside))
        in_range = (constraints.add_suffix([band.loop], end) for end in ends)
        gap = context.enter_node(None, f"{first} <= {last}", *in_range)
        rest = self._scan_sequence(node.rest, remaining, gap)
        early = _compute_later_iterations(Set.from_union(uncovered.values()), band.loop)
        starts_with_main = not (band.aligned or early & pieces[0][0])
        phases = SplitLoop(ranges, main_loops, first, last, rest, starts_with_main, band.aligned)
        return wrap_in_guard(condition, outer_context, [phases])

    def _find_full_pieces(
        self, band: Band, pending: Pending, context: ScanContext
    ) -> list[tuple[Set, list[InstanceSet]]]:
        """Return convex iteration sets in which each statement has a full block or no instance."""
        cases: list[tuple[Set, list[InstanceSet]]] = [(context.known, [])]
        for p in sorted(pending, key=lambda p: -len(p.statement.iterators)):
            full, nonempty = self._find_full_iterations(band, p, context), p.compute_iterations()
            cases = [
                (points, present)
                for before, others in cases
                for points, present in ((before & full, [*others, p]), (before - nonempty, others))
                if points
            ][: 2 * _MAX_MAIN_LOOPS]

        def is_profitable(piece: Set, deepest: InstanceSet) -> bool:
            sets = piece, deepest.compute_iterations() & context.known
            return _is_main_loop_profitable(
                *(s.project_out([band.loop] * band.floating) for s in sets)
            )

        pieces = [
            (piece, present)
            for points, present in cases
            for piece in (points.compute_disjoint_pieces() if present else ())
            if _compute_hull(piece, (), band.loop) <= piece and is_profitable(piece, present[0])
        ][:_MAX_MAIN_LOOPS]
        return _sort_pieces(pieces, band.loop)

    def _find_full_iterations(self, band: Band, pending: InstanceSet, context: ScanContext) -> Set:
        statement, block = pending.statement, pending
        sizes: dict[str, int] = {}
        vector = None
        for inner in _collect_enclosing_bands(statement, band.body):
            vector = inner if inner.vector else vector
            if (inner.unroll or inner.vector) and (start := block.get_block_start(inner)):
                block = block.fix_value(inner.values[statement.name], start + variable(inner.loop))
                sizes[inner.loop] = inner.unroll or inner.vector
        box = Set.from_constraints(
            format_interval(number(0), variable(name), size) for name, size in sizes.items()
        )
        clauses = block.points.compute_gist(box).coalesce_pieces().get_clauses()
        if len(clauses) != 1:
            return Set.from_text("false")
        corners: list[str] = []
        for value in (value for constraint in clauses[0] for value in constraint.inequalities):
            offsets = [name for name in sizes if value.has_variable(name)]
            if not value.is_linear_in(band.loop, *sizes, *block.free_iterators):
                return Set.from_text("false")
            is_lane_bound = vector and vector.masked and offsets == [vector.loop]
            is_maskable = is_lane_bound and not value.has_variable(band.loop)
            if not is_maskable and not value.has_variable(*block.free_iterators):
                worst = {n: number(0 if value[n] > 0 else sizes[n] - 1) for n in offsets}
                corners.append(f"{value.substitute(worst)} >= 0")
        full = (block.points & box).overapproximate_projection([*block.free_iterators, *sizes])
        full &= Set.from_constraints(corners)
        if vector is not None and statement.position is not None:
            full -= self._find_dependent_lanes(band, vector, statement, context)
        return full

    def _find_dependent_lanes(
        self, band: Band, vector: Band, statement: Statement, context: ScanContext
    ) -> Set:
        hazards = find_vector_hazards(self.dependences, vector, (*context.path, band), statement)
        if not hazards:
            return hazards
        for inner in _collect_enclosing_bands(statement, band.body):
            if not (inner.vector or inner.tile):
                value = inner.values[statement.name]
                hazards &= f"{compute_distance(statement, value, statement, value)} = 0"
        return hazards.overapproximate_projection(list_pair_iterators(statement, statement))


def _enter_band(band: Band, pending: Pending) -> tuple[Pending, Pending]:
    """Return the instances inside `band`, and those that bound its loop.

    They differ for a floating tile, which starts at a value.
    """
    inner = [p.enter_band(band) for p in pending]
    return inner, [p.enter_band(replace(band, tile=0)) for p in pending] if band.floating else inner


def compute_ranges(band: Band, pending: Pending, context: ScanContext) -> _Ranges:
    name, known = band.loop, context.known
    hulls = (_compute_bounded_hulls(p.points & known, p.free_iterators, name) for p in pending)
    return _compute_hull_ranges(name, chain.from_iterable(hulls), known)


def _compute_hull_ranges(name: str, hulls: Iterable[Set], known: Set) -> _Ranges:
    maximal: list[Set] = []
    for hull in hulls:
        if not any(hull <= other for other in maximal):
            maximal = [*(other for other in maximal if not other <= hull), hull]
    if maximal[1:] and len((union := Set.from_union(maximal).coalesce_pieces()).get_pieces()) == 1:
        maximal = [union.compute_hull()]
    ranges: list[LoopRange] = []
    for hull in maximal:
        is_exact = hull.has_floors()
        guard = hull.project_out([name]) if is_exact else hull.overapproximate_projection([name])
        bounding = hull if is_exact else hull.compute_gist(known & guard)
        if not all(bounds := extract_bounds(name, bounding.get_constraints())):
            bounds = extract_bounds(name, hull.get_constraints())
        if not all(bounds):
            raise ScopError(f"the loop '{name}' has no bounds")
        span = LoopRange(tuple(bounds[0]), tuple(bounds[1]))
        if len(maximal) == 1:
            return [span], guard, hull
        ranges.append(replace(span, guard=get_guard(guard.compute_gist(known))))
    return ranges, Set.from_text("true"), Set.from_text("true")


def _compute_hull(points: Set, projected: Sequence[str], loop: str) -> Set:
    """Return a convex superset of the projection. Only floors invariant in `loop` are kept."""
    if points.has_floors() and not projected:
        clauses = points.get_clauses()
        if len(clauses) == 1 and all(c.value.is_linear_in(loop) for c in clauses[0]):
            return points
    return points.overapproximate_projection(projected).compute_hull()


def _compute_bounded_hulls(points: Set, projected: Sequence[str], loop: str) -> list[Set]:
    """Return one hull of `points`, or one per piece if the pieces share no bounds on `loop`."""
    hull = _compute_hull(points, projected, loop)
    if len(pieces := points.get_pieces()) == 1 or all(extract_bounds(loop, hull.get_constraints())):
        return [hull]
    return [_compute_hull(piece, projected, loop) for piece in pieces if piece]


def _sort_pieces[T](pieces: Sequence[tuple[Set, T]], loop: str) -> list[tuple[Set, T]]:
    """Sort disjoint sets so that, for any parameters, `loop` reaches them in that order.

    Two sets need not occur for the same parameters, so the order is partial. A set that would
    close a cycle is left out.
    """

    @cache
    def is_before(first: Set, second: Set) -> bool:
        return first is not second and bool(_compute_later_iterations(first, loop) & second)

    remaining, ordered = list(pieces), list[tuple[Set, T]]()
    while len(remaining) > 1:
        for index, (piece, _) in enumerate(remaining):
            if not any(is_before(other, piece) for other, _ in remaining):
                ordered.append(remaining.pop(index))
                break
        else:
            remaining.pop()
    return ordered + remaining


def _compute_later_iterations(points: Set, loop: str) -> Set:
    """Return the pairs of an iteration in `points`, with the suffix `SOURCE`, and a later one."""
    return points.add_suffix([loop], SOURCE) & f"{loop}{SOURCE} < {loop}"


def _make_loop(
    band: Band, ranges: list[LoopRange], body: Code, inside: ScanContext, *, is_nonempty: bool
) -> For:
    step = band.tile if band.floating else 1
    loop = For(band.loop, ranges, body, is_nonempty, step=step, prefetch=band.prefetch)
    mark_disjoint_accesses(loop, inside.known)
    return loop


def _is_fully_covered(band: Band, ranges: Sequence[LoopRange], main_loops: Sequence[For]) -> bool:
    """Return whether the single main loop of a floating `band` covers all of `ranges`."""
    match ranges, [span for main in main_loops for span in main.ranges]:
        case [LoopRange([low], [high], None)], [LoopRange([first], [last], None)]:
            length = high - low + 1
            has_same_bounds = (first, last + band.tile - 1) == (low, high)
            return has_same_bounds and not (
                band.aligned or length.terms or length.constant % band.tile
            )
        case _:
            return False


def _collect_enclosing_bands(statement: Statement, tree: Tree) -> list[Band]:
    bands = (node for node in walk_tree(tree) if isinstance(node, Band))
    return [band for band in bands if statement.name in collect_statements(band.body)]


def _estimate_work(pending: Pending, copies: Iterable[Copy], known: Set) -> WorkEstimate:
    deepest = max(pending, key=lambda p: len(p.free_iterators))
    box: list[LoopRange] = []
    for name in deepest.free_iterators:
        others = (other for other in deepest.free_iterators if other != name)
        projection = (deepest.points & known).overapproximate_projection(others)
        lower, upper = extract_bounds(name, projection.compute_hull().get_constraints())
        box += [LoopRange(tuple(lower), tuple(upper))] * bool(lower and upper)
    bodies = (p.statement.op.body.block for p in pending if len(p.free_iterators) == len(box))
    lane_count = max((copy.lane_count or 1 for copy in copies), default=1)
    return WorkEstimate(box, 1 + 8 * sum(map(estimate_op_count, bodies)) // lane_count)


def _is_main_loop_profitable(piece: Set, known: Set) -> bool:
    """Return False if `piece` is only one of many parallel slices of `known`."""
    bounds = (
        (known.find_minimum(plane), known.find_maximum(plane)) for plane in piece.find_equalities()
    )
    return all(
        low is not None and high is not None and high - low < _SLICE_COUNT_LIMIT
        for low, high in bounds
    )
