"""Removes the tile loops of a scop that came tiled, where the dependences allow it.

    for t, u:                                     for i in 0..n:
      for i in 16t..min(16t + 16, n):       ==>     for j in 0..n:
        for j in 16u..min(16u + 16, n):               S(i, j)
          S(i, j)

A tile loop is one whose iterator no statement reads, and which the other iterators determine.
The copies of a statement for partial tiles are merged. Each new order passes the legality check.
"""

from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from dataclasses import replace

from xdsl.dialects.builtin import StringAttr
from xdsl.ir import Block, SSAValue
from xdsl.rewriter import Rewriter

from vdialects import polly

from ...analysis.user_ops import is_user_op
from ...builder import move_region
from ...isl.linear import Linear, variable
from ...isl.sets import Set, parse_linear, parse_subscripts
from ..scop.dependences import TARGET, Dependences
from ..scop.legality import IllegalScheduleError, check_schedule
from ..scop.model import Scop, Statement, build_source_tree, create_loop_names
from ..scop.temporaries import collect_array_uses, find_live_ranges
from ..scop.tree import Tree, write_tree

Position = tuple[int, ...]


def _get_position(statement: Statement) -> Position:
    return statement.position or ()


def _collect_expressions(statement: Statement) -> Iterator[Linear | None]:
    for op in statement.op.walk():
        if isinstance(op, polly.AccessOp):
            yield from parse_subscripts(op.subscripts.data)
        elif isinstance(op, polly.IndexOp):
            yield parse_linear(op.expression.data)


def _rename_iterators(statement: Statement, points: Set, names: Sequence[str]) -> Set:
    """Return `points`, with `names` in place of the iterators of `statement`."""
    pairs = list(zip(statement.iterators, names, strict=True))
    equal = Set.from_constraints(f"{old}{TARGET} = {new}" for old, new in pairs)
    suffixed = points.add_suffix(statement.iterators, TARGET) & equal
    return suffixed.project_out(old + TARGET for old, _ in pairs)


def _compute_body_key(statement: Statement) -> object:
    """Return a value that is equal for two statements only if they compute the same."""
    renaming = {name: variable(f"__{k}") for k, name in enumerate(statement.iterators)}
    key: list[object] = [x and x.substitute(renaming) for x in _collect_expressions(statement)]
    numbers: dict[SSAValue | Block | None, int] = {}
    for op in statement.op.body.walk():
        has_text = isinstance(op, polly.AccessOp | polly.IndexOp)
        properties = {} if has_text else {name: str(x) for name, x in op.properties.items()}
        if is_user_op(op):
            properties |= {name: str(x) for name, x in op.attributes.items()}
        operands = [numbers.get(value, value) for value in op.operands]
        key.append((op.name, str(properties), numbers.get(op.parent), *operands, *op.result_types))
        for member in (*op.results, *(block for region in op.regions for block in region.blocks)):
            numbers[member] = len(numbers)
    return len(renaming), *key


def _is_determined(name: str, points: Set) -> bool:
    """Return whether the other variables of `points` determine `name`."""
    return not points & points.add_suffix([name], TARGET) & f"{name} < {name}{TARGET}"


def _find_convex_form(points: Set, iterators: Sequence[str], context: Set) -> Set | None:
    """Return a convex set that equals `points` in `context`, and has no floor of an iterator."""
    points &= context
    pieces = (piece.compute_hull().get_constraints() for piece in points.get_pieces())
    bounds = [value for piece in pieces for c in piece for value in c.inequalities]

    def compute_extremes() -> Iterator[Linear]:
        for value in (variable(name) * sign for name in iterators for sign in (1, -1)):
            yield from (x - value for _, x in points.find_parametric_maxima(value, iterators))

    hull = Set.from_text("true")
    for values in (bounds, compute_extremes()):
        valid = (f"{x} >= 0" for x in values if x.has_variable(*iterators))
        for constraint in (x for x in map(Set.from_text, valid) if points <= x and not hull <= x):
            hull &= constraint
        if hull & context <= points:
            return hull
    return None


def _build_tree(scop: Scop, statements: Iterable[Statement]) -> Tree:
    ordered = sorted(statements, key=_get_position)
    depth = max(len(statement.iterators) for statement in ordered)
    return build_source_tree(ordered, create_loop_names(scop.create_name_generator(), depth))


class _Untiler:
    """Removes the loop at `position`, whose statements are `members`."""

    def __init__(self, scop: Scop, position: Position, members: Sequence[Statement]) -> None:
        self.scop, self.members, self.depth = scop, members, (depth := len(position) - 1)
        self.name = members[0].iterators[depth]
        self.untiled: dict[Statement, Statement] = {}
        """The new form of each member, and of each later statement in the same parent loop."""
        shift = max(_get_position(statement)[depth + 1] for statement in members)
        for statement in scop.source_statements:
            outer, own = _get_position(statement)[:depth], _get_position(statement)[depth:]
            if statement in members:
                self.untiled[statement] = replace(
                    statement,
                    iterators=tuple(name for name in statement.iterators if name != self.name),
                    domain=statement.domain.project_out([self.name]),
                    position=(*outer, own[0] + own[1], *own[2:]),
                )
            elif outer == position[:depth] and own[0] > position[depth]:
                moved = (*outer, own[0] + shift, *own[1:])
                self.untiled[statement] = replace(statement, position=moved)

    def remove_loop(self) -> None:
        copies: dict[object, list[Statement]] = {}
        for statement, untiled in self.untiled.items():
            copies.setdefault(_compute_body_key(untiled), []).append(statement)
        groups = [group for group in copies.values() if group[0] in self.members]
        if not (any(group[1:] for group in groups) and self._try_groups(groups)):
            self._try_groups([[statement] for statement in self.members])

    def _try_groups(self, groups: Sequence[Sequence[Statement]]) -> bool:
        """Remove the loop and merge each group into its first statement, if that is legal."""
        scop, updated, assumption = self.scop, dict(self.untiled), self.scop.assumption
        for first, *others in groups:
            target = updated[first]
            points = target.domain
            for other in others:
                part = _rename_iterators(updated[other], updated[other].domain, target.iterators)
                if points & part:
                    return False
                points |= part
                updated[other] = replace(updated[other], position=target.position)
            domain = points.overapproximate_projection(())
            if others or not domain <= points:
                # A remainder loop from `n // 16 * 16` is not empty for a negative `n`.
                sizes = [name for name in points.names if name in scop.parameters and others]
                context = Set.from_constraints(f"{name} >= 0" for name in sizes)
                if (domain := _find_convex_form(points, target.iterators, context)) is None:
                    return False
                mismatches = ((domain - points) | (points - domain)) - context
                assumption -= mismatches.overapproximate_projection(target.iterators) - context
            updated[first] = replace(target, domain=domain)
        # A merged statement leaves its nest, so all of that nest takes part in the check.
        last = max(_get_position(statement)[self.depth] for group in groups for statement in group)
        reordered = {s: new for s, new in updated.items() if _get_position(s)[self.depth] <= last}
        merged = [other for _, *others in groups for other in others]
        if not self._is_legal(reordered, can_privatize=not merged):
            return False
        scop.assumption = assumption.coalesce_pieces()
        scop.statements.update((statement.name, statement) for statement in updated.values())
        for statement in merged:
            Rewriter.erase_op(scop.statements.pop(statement.name).op)
        return True

    def _is_legal(self, reordered: dict[Statement, Statement], *, can_privatize: bool) -> bool:
        part = copy(self.scop)
        part.statements = {statement.name: statement for statement in reordered}
        dependences = Dependences(part)
        if private := set(self._find_private_arrays() if can_privatize else ()):
            shared = dependences.find_all_conflicts(
                lambda x, _: x.array not in private, [*reordered]
            )
            dependences.orderings = dict(shared)
        try:
            check_schedule(part, dependences, _build_tree(part, reordered.values()))
        except IllegalScheduleError:
            return False
        return True

    def _find_private_arrays(self) -> Iterator[SSAValue]:
        """Yield the local arrays that live within one iteration of loops that stay distinct."""
        for array, uses in collect_array_uses(self.scop).items():
            users = [statement for statement, _ in uses]
            if array not in self.scop.local_arrays or not set(users) <= set(self.members):
                continue
            ranges = find_live_ranges(self.scop, uses, is_uninitialized=False)
            if sum(len(range_uses) for range_uses, _ in ranges) == len(uses):
                depth = min(*(d for _, d in ranges), *map(users[0].get_common_depth, users))
                iterations = Set.from_union(
                    s.domain.project_out(s.iterators[depth:]) for s in users
                )
                if depth > self.depth and _is_determined(self.name, iterations):
                    yield array


def _is_tile_loop(members: Sequence[Statement], depth: int) -> bool:
    names = [statement.iterators[depth] for statement in members]
    return (
        len(set(names)) == 1
        and all(len(statement.iterators) > depth + 1 for statement in members)
        and not any(x and x.has_variable(*names) for s in members for x in _collect_expressions(s))
        and all(_is_determined(names[0], statement.domain) for statement in members)
    )


def untile_scop(scop: Scop) -> None:
    """Remove the tile loops of `scop`, whose schedule must be the source's order."""
    originals = dict(scop.statements)
    loops = {
        _get_position(statement)[:length]
        for statement in originals.values()
        for length in range(1, len(statement.iterators))
    }
    # Removing a loop renumbers only the loops inside it and after it, which are already done.
    for position in sorted(loops, key=lambda position: (len(position), position), reverse=True):
        members = [
            s for s in scop.source_statements if _get_position(s)[: len(position)] == position
        ]
        if members and _is_tile_loop(members, len(position) - 1):
            _Untiler(scop, position, members).remove_loop()
    if scop.statements == originals:
        return
    for s in scop.source_statements:
        new = polly.StatementOp(
            s.name, s.iterators, str(s.domain), s.position, move_region(s.op.body)
        )
        new.location = s.op.location
        Rewriter.replace_op(s.op, new)
    if ~scop.assumption:
        scop.op.assume = StringAttr(str(scop.assumption))
    scop.op.schedule.erase_block(scop.op.schedule.block)
    write_tree(_build_tree(scop, scop.source_statements)).move_blocks(scop.op.schedule)
