"""Checks that a schedule runs every instance exactly once and preserves every dependence."""

from collections.abc import Mapping
from itertools import combinations

from xdsl.dialects.builtin import DYNAMIC_INDEX
from xdsl.ir import SSAValue

from vdialects import polly
from vdialects.upstream.types import get_memref_type

from ...isl.sets import ScopError, Set, format_list
from .dependences import (
    SOURCE,
    TARGET,
    DependenceMap,
    Dependences,
    equate_variables,
    format_same_element,
    suffix_domain,
)
from .model import Scop, Statement, parse_array_subscripts, parse_sizes, require_defined
from .tree import (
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
from .tree_dependences import (
    constrain_to_bands,
    constrain_to_path,
    find_carried_conflicts,
    find_private_loops,
    find_vector_hazards,
    fits_in_thread,
    get_band_values,
    parse_filter,
)

Instances = Mapping[Statement, Set]
type _Path = tuple[Node, ...]


class IllegalScheduleError(ScopError):
    """A schedule violates a dependence. The message names the two instances and the violation."""


def check_schedule(scop: Scop, dependences: Dependences, tree: Tree) -> None:
    for name in collect_statements(tree):
        if name not in scop.statements:
            raise ScopError(f"the schedule runs @{name}, which the scop does not have")
    checker = _LegalityChecker(scop, dependences)
    instances = {s: s.domain & scop.assumption for s in scop.source_statements}
    checker.check_coverage(tree, instances, ())
    checker.check_order(tree, dependences.orderings, (), isolate=None)
    for array in _collect_redirected_arrays(scop):
        checker.check_redirection(array, tree)


def _collect_redirected_arrays(scop: Scop) -> list[SSAValue]:
    """Return the arrays that have a `via`. Check that each is local and shares no target."""
    accesses = [access for statement in scop.statements.values() for access in statement.accesses]
    arrays = list(dict.fromkeys(access.array for access in accesses if access.op.local))
    owners: dict[SSAValue, SSAValue] = {}
    for access in accesses:
        target = access.op.local or access.array
        if access.op.local and not {access.array, target}.issubset(scop.local_arrays):
            raise ScopError("'via' must lead from one polly.array to another")
        if owners.setdefault(target, access.array) is not access.array:
            raise ScopError("the target of a 'via' cannot also hold the elements of another array")
    return arrays


def _find_reversed_pairs(band: Band, source: Statement, target: Statement, pairs: Set) -> Set:
    start, end = get_band_values(band, source, target)
    dependent = pairs & f"{end} < {start}"
    return dependent & f"{end} < {band.start} <= {start}" if band.tile and dependent else dependent


def _has_lane_test(vector: Band, isolate: Isolate | None) -> bool:
    """Return whether `isolate` falls back to `rest` where lanes of `vector` are dependent.

    The scanner finds those iterations only for one `polly.run` of each statement.
    """
    return isolate is not None and list(walk_tree(isolate.full.body)).count(vector.body[0]) == 1


def _excludes_launch(node: Node) -> bool:
    return isinstance(node, Extension) or (isinstance(node, Band) and node.parallel)


class _LegalityChecker:
    def __init__(self, scop: Scop, dependences: Dependences) -> None:
        self.scop, self.dependences = scop, dependences

    def reject_pairs(
        self, source: Statement, target: Statement, pairs: Set, violation: str
    ) -> None:
        if not pairs:
            return
        point = pairs.sample_point()

        def format_instance(statement: Statement, suffix: str) -> str:
            values = (f"{name} = {point.get(name + suffix, 0)}" for name in statement.iterators)
            return f"@{statement.name}({', '.join(values)})"

        first, second = format_instance(source, SOURCE), format_instance(target, TARGET)
        parameters = ", ".join(f"{n} = {point[n]}" for n in self.scop.parameters if n in point)
        raise IllegalScheduleError(
            f"illegal schedule: {first} and then {second} touch the same element"
            f"{f' when {parameters}' if parameters else ''}, but {violation}"
        )

    def check_coverage(self, tree: Tree, instances: Instances, path: _Path) -> None:
        contained = [(node, collect_statements((node,))) for node in tree]
        for statement, points in instances.items():
            nodes = [node for node, names in contained if statement.name in names]
            if len(nodes) == 1 and not isinstance(nodes[0], Filter):
                continue
            subsets = [points & parse_filter(node, statement) for node in nodes]
            if any(first & second for first, second in combinations(subsets, 2)):
                raise ScopError(f"the schedule runs some instances of @{statement.name} twice")
            if points - Set.from_union(subsets):
                raise ScopError(f"the schedule leaves out some instances of @{statement.name}")
        for node, names in contained:
            inner = {s: points for s, points in instances.items() if s.name in names}
            self._check_node_coverage(node, inner, path)

    def _check_node_coverage(self, node: Node, instances: Instances, path: _Path) -> None:
        loops = [outer.loop for outer in path if isinstance(outer, Band)]
        inner_path = (*path, node)
        match node:
            case Run():
                if not instances:
                    raise ScopError(f"@{node.statement} runs outside its polly.extension")
                for statement, points in instances.items():
                    self._check_local_bounds(statement, points & self.scop.assumption)
            case Band():
                if node.loop in loops:
                    raise ScopError(f"the loop '{node.loop}' lies inside another of that name")
                for s in instances:
                    if (value := node.values.get(s.name)) is None:
                        raise ScopError(f"the loop '{node.loop}' has no value for @{s.name}")
                    defined = [*self.scop.parameters, *s.iterators]
                    require_defined(value.names, defined, f"the loop '{node.loop}'")
                selected = {s: constrain_to_bands(p, [node], s) for s, p in instances.items()}
                self.check_coverage(node.body, selected, inner_path)
            case Filter():
                for statement in instances:
                    defined = [*self.scop.parameters, *statement.iterators, *loops]
                    require_defined(parse_filter(node, statement).names, defined, "a filter")
                selected = {s: p & parse_filter(node, s) for s, p in instances.items()}
                self.check_coverage(node.body, selected, inner_path)
            case Launch():
                if any(_excludes_launch(outer) for outer in path):
                    raise ScopError("a polly.launch cannot lie in an extension or a parallel loop")
                self.check_coverage(node.body, instances, path)
            case Isolate():
                self.check_coverage((node.full,), instances, path)
                self.check_coverage(node.rest, instances, path)
            case Extension():
                copy = self.scop.statements.get(node.statement)
                if copy is None or copy.position is not None:
                    raise ScopError(f"@{node.statement} is not a copy statement")
                defined = [*self.scop.parameters, *copy.iterators, *loops]
                require_defined(copy.domain.names, defined, f"the domain of @{copy.name}")
                self.check_coverage(node.fill, {copy: copy.domain}, ())
                self.check_coverage(node.body, instances, inner_path)
                self._check_distinct_elements(copy)
                self._check_staging(copy, instances, path)

    def _check_local_bounds(self, statement: Statement, points: Set) -> None:
        """Check that the accesses which a schedule introduces stay inside their local arrays."""
        is_copy = not statement.position
        for op in (a.op for a in statement.accesses if a.op.local or (a.is_write and is_copy)):
            array, text = op.local or op.array, (op.local_subscripts or op.subscripts).data
            if not isinstance(declaration := array.owner, polly.ArrayOp):
                continue
            subscripts = parse_array_subscripts(array, text, len(op.indirect))
            shape = get_memref_type(array).get_shape()
            sizes = parse_sizes(declaration)
            for subscript, size, static in zip(subscripts, sizes, shape, strict=True):
                for limit in size if static == DYNAMIC_INDEX else [static]:
                    if subscript and points & f"{subscript} < 0 or {subscript} >= {limit}":
                        raise ScopError(
                            f"in @{statement.name}, {text} leaves a local array of size {limit}"
                        )

    def _check_distinct_elements(self, copy: Statement) -> None:
        """Check that no two instances of the copy statement write the same element."""
        pairs = suffix_domain(copy, SOURCE) & suffix_domain(copy, TARGET) & self.scop.assumption
        same_instance = equate_variables(copy.iterators, SOURCE, TARGET)
        for store in (access for access in copy.accesses if access.is_write):
            overlap = format_same_element(copy, store.subscripts, copy, store.subscripts)
            if not pairs & overlap <= same_instance:
                raise ScopError(f"two instances of @{copy.name} fill the same element")

    def _check_staging(self, copy: Statement, instances: Instances, path: _Path) -> None:
        """Check that `copy` stages all that its readers load. Shared iterators have equal names."""
        for reader, points in instances.items():
            staged = (op for op in reader.op.walk() if isinstance(op, polly.StagedOp))
            for op in (op for op in staged if op.statement.string_value() == copy.name):
                stores = [a.op for a in copy.accesses if a.is_write]
                targets = [(s.local or s.array, s.local_subscripts or s.subscripts) for s in stores]
                if targets != [(op.local, op.subscripts)] or points - copy.domain:
                    raise ScopError(f"@{copy.name} does not stage all that @{reader.name} reads")
                for writer in instances:
                    if flows := self.dependences.find_value_flows(writer, reader, op.value):
                        flows &= constrain_to_path(path, writer, reader)
                        violation = f"@{copy.name} reads it before either runs"
                        self.reject_pairs(writer, reader, flows, violation)

    def check_order(
        self, tree: Tree, pairs: DependenceMap, path: _Path, isolate: Isolate | None
    ) -> None:
        contained = [(node, set(collect_statements((node,)))) for node in tree]
        for (source, target), dependent in pairs.items():
            for (early, first), (late, second) in combinations(contained, 2):
                if target.name in first and source.name in second:
                    swapped = dependent & parse_filter(early, target, TARGET)
                    swapped &= parse_filter(late, source, SOURCE)
                    violation = "the sequence runs the second one first"
                    self.reject_pairs(source, target, swapped, violation)
        for node, names in contained:
            inner = {k: p for k, p in pairs.items() if k[0].name in names and k[1].name in names}
            self._check_node_order(node, inner, path, isolate)

    def _check_node_order(
        self, node: Node, pairs: DependenceMap, path: _Path, isolate: Isolate | None
    ) -> None:
        match node:
            case Run():
                for key, dependent in pairs.items():
                    self.reject_pairs(*key, dependent, "no loop tells them apart")
            case Isolate():
                self._check_node_order(node.full, pairs, path, isolate=node)
                self.check_order(node.rest, pairs, path, isolate=None)
            case Extension() | Launch():
                self.check_order(node.body, pairs, path, isolate)
            case Band() | Filter():
                if isinstance(node, Band):
                    self._check_band(node, pairs, path, isolate)
                inner = {k: p for k in pairs if (p := pairs[k] & constrain_to_path([node], *k))}
                self.check_order(node.body, inner, (*path, node), isolate)

    def _check_band(
        self, band: Band, pairs: DependenceMap, path: _Path, isolate: Isolate | None
    ) -> None:
        for key, dependent in pairs.items():
            violation = f"the loop '{band.loop}' runs the second one first"
            self.reject_pairs(*key, _find_reversed_pairs(band, *key, dependent), violation)
        if band.parallel and any(isinstance(outer, Band) and outer.parallel for outer in path):
            raise ScopError(f"the parallel loop '{band.loop}' lies inside another")
        if band.parallel or band.threads:
            conflicts: DependenceMap = {} if band.guarded else self.dependences.conflicts
            for source, target, dependent in find_carried_conflicts(band, path, conflicts):
                self.reject_pairs(source, target, dependent, f"the loop '{band.loop}' is parallel")
        if band.vector and not _has_lane_test(band, isolate):
            statement = self.scop.statements[collect_statements(band.body)[0]]
            hazards = find_vector_hazards(self.dependences, band, path, statement)
            violation = f"'{band.loop}' makes them lanes of a vector"
            self.reject_pairs(statement, statement, hazards, violation)

    def check_redirection(self, array: SSAValue, tree: Tree) -> None:
        """Check that `via` maps the live elements of `array` one-to-one to local elements."""
        uses = [(s, a) for s in self.scop.source_statements for a in s.accesses if a.array is array]
        targets = {(a.op.local, a.op.local_subscripts is None) for _, a in uses}
        if targets <= {(None, True)}:
            return
        if len(targets) > 1:
            raise ScopError("the accesses to a local array must all go via the same other one")
        storage = uses[0][1].op.local or array
        loops = find_private_loops(array, self.dependences, tree, fits_in_thread(storage))
        defined = [*self.scop.parameters, *(band.loop for band in loops)]
        # For each iteration of `loops`, the slot of each element accessed so far.
        layout = Set.from_text("false")
        for statement, access in uses:
            if (op := access.op).local is None or op.local_subscripts is None:
                continue
            slot = parse_array_subscripts(op.local, op.local_subscripts.data, len(op.indirect))
            names = [name for subscript in filter(None, slot) for name in subscript.names]
            require_defined(names, [*defined, *statement.iterators], f"'via {format_list(slot)}'")
            elements = {f"element__{axis}": x or 0 for axis, x in enumerate(access.subscripts)}
            slots = {f"slot__{axis}": x or 0 for axis, x in enumerate(slot)}
            points = constrain_to_bands(statement.domain & self.scop.assumption, loops, statement)
            points &= Set.from_constraints(f"{n} = {x}" for n, x in (elements | slots).items())
            points = points.project_out(statement.iterators)
            layout = (layout | points).coalesce_pieces()
            pairs = layout & points.add_suffix([*elements, *slots], TARGET)
            same_elements, same_slots = (equate_variables(n, "", TARGET) for n in (elements, slots))
            if not (pairs & same_elements <= same_slots and pairs & same_slots <= same_elements):
                raise ScopError(
                    f"in @{statement.name}, 'via {format_list(slot)}' does not give each live "
                    "element a distinct index under this schedule"
                )
