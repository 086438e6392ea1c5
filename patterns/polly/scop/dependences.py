"""Computes exact dependences: the ordered pairs of instances that access the same element."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from itertools import combinations, product

from xdsl.ir import SSAValue

from ...analysis.slices import collect_backward_slice
from ...isl.linear import Linear, make_renaming
from ...isl.sets import Set
from .model import Access, Scop, Statement, get_affine_subscripts

SOURCE, TARGET = "__s", "__t"
"""The suffixes of the source's and the target's iterators in a set of instance pairs."""

DependenceMap = Mapping[tuple[Statement, Statement], Set]
type _Selector = Callable[[Access, Access], bool]


def suffix_expression(value: Linear, statement: Statement, suffix: str) -> Linear:
    return value.substitute(make_renaming(statement.iterators, suffix))


def suffix_iterators(statement: Statement, suffix: str) -> list[str]:
    return [name + suffix for name in statement.iterators]


def suffix_domain(statement: Statement, suffix: str) -> Set:
    return statement.domain.add_suffix(statement.iterators, suffix)


def list_pair_iterators(source: Statement, target: Statement) -> list[str]:
    return suffix_iterators(source, SOURCE) + suffix_iterators(target, TARGET)


def equate_variables(names: Iterable[str], first_suffix: str, second_suffix: str) -> Set:
    return Set.from_constraints(f"{name}{first_suffix} = {name}{second_suffix}" for name in names)


def is_injective(access: Access, statement: Statement) -> bool:
    """Return whether each iterator has a subscript of its own, so that no element is revisited."""
    names = [subscript.names for subscript in get_affine_subscripts(access)]
    return all([iterator] in names for iterator in statement.iterators)


def compute_distance(source: Statement, start: Linear, target: Statement, end: Linear) -> Linear:
    return suffix_expression(end, target, TARGET) - suffix_expression(start, source, SOURCE)


def format_same_element(
    source: Statement,
    first: Iterable[Linear | None],
    target: Statement,
    second: Iterable[Linear | None],
) -> str:
    """Return the constraint that the subscripts are equal. A data-dependent one matches any."""
    equalities = [
        f"{compute_distance(source, start, target, end)} = 0"
        for start, end in zip(first, second, strict=True)
        if start is not None and end is not None
    ]
    return " and ".join(equalities) or "true"


def _format_source_order(source: Statement, target: Statement) -> str:
    depth = source.get_common_depth(target)
    names = zip(suffix_iterators(source, SOURCE), suffix_iterators(target, TARGET), strict=False)
    loops = list(names)[:depth]
    equalities = [f"{earlier} = {later}" for earlier, later in loops]
    cases = [[*equalities[:k], f"{earlier} < {later}"] for k, (earlier, later) in enumerate(loops)]
    if (source.position or ()) < (target.position or ()):
        cases.append(equalities or ["true"])
    return " or ".join(f"({' and '.join(case)})" for case in cases) or "false"


def _format_conflict(
    source: Statement,
    target: Statement,
    accesses: Iterable[tuple[Access, Access]],
    is_selected: _Selector,
) -> str:
    """Return the condition that a selected pair of `accesses` conflicts, or "" if none can."""
    cases = (
        f"({format_same_element(source, first.subscripts, target, second.subscripts)})"
        for first, second in accesses
        if first.array is second.array
        and (first.is_write or second.is_write)
        and is_selected(first, second)
    )
    return " or ".join(dict.fromkeys(cases))


class Dependences:
    def __init__(self, scop: Scop) -> None:
        self.scop = scop
        self._get_ordered_pairs = cache(self._compute_ordered_pairs)
        self.conflicts = self.find_all_conflicts(lambda first, second: True, scop.source_statements)
        """The pairs of instances that cannot run concurrently."""
        self.orderings = dict(self.conflicts)
        """The conflicts whose order matters: all except those within one reduction."""
        for source, target in self.conflicts:
            if source.reductions and target.reductions:
                if pairs := self.find_conflicts(source, target, _is_order_sensitive):
                    self.orderings[source, target] = pairs
                else:
                    del self.orderings[source, target]

    def _compute_ordered_pairs(self, source: Statement, target: Statement) -> Set:
        pairs = suffix_domain(source, SOURCE) & suffix_domain(target, TARGET) & self.scop.assumption
        return pairs & _format_source_order(source, target)

    def find_conflicts(self, source: Statement, target: Statement, is_selected: _Selector) -> Set:
        """Return the conflicts from `source` to `target` that the selected access pairs cause."""
        accesses = product(source.accesses, target.accesses)
        if not (overlaps := _format_conflict(source, target, accesses, is_selected)):
            return Set.from_text("false")
        return (self._get_ordered_pairs(source, target) & overlaps).coalesce_pieces()

    def find_self_conflicts(self, statement: Statement, is_selected: _Selector) -> Set:
        """Return the conflicts of each instance with itself, from selected ordered access pairs.

        No schedule can reverse these, so `find_conflicts` omits them. They constrain a
        transformation that moves an access out of its statement.
        """
        accesses = combinations(statement.accesses, 2)
        if not (overlaps := _format_conflict(statement, statement, accesses, is_selected)):
            return Set.from_text("false")
        same_instance = equate_variables(statement.iterators, SOURCE, TARGET)
        instances = suffix_domain(statement, SOURCE) & self.scop.assumption
        return (instances & same_instance & overlaps).coalesce_pieces()

    def find_all_conflicts(
        self, is_selected: _Selector, statements: Sequence[Statement]
    ) -> DependenceMap:
        return {
            (source, target): pairs
            for source, target in product(statements, statements)
            if (pairs := self.find_conflicts(source, target, is_selected))
        }

    def find_value_flows(self, source: Statement, target: Statement, value: SSAValue) -> Set:
        """Return the dependences from writes of `source` to the loads of `value` in `target`."""
        ops = collect_backward_slice([value], target.op.is_ancestor).ops
        inputs = {inner for op in ops for inner in op.walk()}

        def is_read(_: Access, second: Access) -> bool:
            return second.op in inputs and not second.is_write

        flows = self.find_conflicts(source, target, is_read)
        return flows | self.find_self_conflicts(source, is_read) if source is target else flows

    def find_last_writes(self, writer: Statement, write: Access) -> Set:
        """Return the instances whose `write` is not overwritten, later or in the same instance."""

        def is_overwrite(first: Access, second: Access) -> bool:
            return first is write and second.is_write

        points = suffix_domain(writer, SOURCE)
        own = self.find_self_conflicts(writer, is_overwrite)
        points -= own.project_out(suffix_iterators(writer, TARGET))
        for later in self.scop.source_statements:
            pairs = self.find_conflicts(writer, later, is_overwrite)
            points -= pairs.project_out(suffix_iterators(later, TARGET))
        points &= equate_variables(writer.iterators, "", SOURCE)
        return points.project_out(suffix_iterators(writer, SOURCE)).coalesce_pieces()

    def find_lane_hazards(self, statement: Statement, lane: Linear) -> Set:
        """Return the instance pairs of `statement` that cannot be lanes of one vector copy.

        A copy performs each access for all lanes before the next access, so a pair is safe if its
        earlier instance performs the earlier access. The lanes of a reduction are combined.
        Consecutive iterations of the innermost loop follow the statement's `CarriedPlan`, if it has
        one, which keeps the order of the accesses to each of its states.
        """
        if (statement, statement) not in self.conflicts:
            return Set.from_text("false")
        get_index = statement.accesses.index
        iterators = [name for name in lane.names if name in statement.iterators]

        def is_hazard(first: Access, second: Access) -> bool:
            is_reduction = first.reduction_kind and second.reduction_kind
            if is_reduction and first.subscripts == second.subscripts:
                return any(s.has_variable(*iterators) for s in get_affine_subscripts(first))
            return get_index(first) >= get_index(second)

        is_backward = f"{compute_distance(statement, lane, statement, lane)} < 0"
        hazards = self.find_conflicts(statement, statement, is_hazard)
        *outer, innermost = statement.iterators or [""]
        if lane[innermost] == 1 and (plan := statement.carried_plan):

            def is_planned_hazard(first: Access, second: Access) -> bool:
                states = [plan.states_by_access.get(access.op) for access in (first, second)]
                if states[0] is not None and states[0] is states[1]:
                    return False
                # An element is loaded and stored once for all lanes, at any point of the copy.
                return any(s and s.kind == "element" for s in states) or is_hazard(first, second)

            is_planned = equate_variables(outer, SOURCE, TARGET)
            planned = self.find_conflicts(statement, statement, is_planned_hazard) & is_planned
            hazards = (hazards - is_planned) | planned
        return hazards | (self.orderings.get((statement, statement), hazards) & is_backward)


def _is_order_sensitive(first: Access, second: Access) -> bool:
    return first.reduction_kind is None or first.reduction_kind != second.reduction_kind
