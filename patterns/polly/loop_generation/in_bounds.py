"""Emits the test that the affine subscripts of a scop stay inside their arrays.

If it passes, the generated loops need no checks. If it fails, the source's loops run, and their
checks report the access.
"""

from collections.abc import Iterator, Sequence

from xdsl.dialects import memref
from xdsl.dialects.builtin import DYNAMIC_INDEX, BoolAttr
from xdsl.ir import OpResult, SSAValue

from vdialects import polly
from vdialects.upstream.types import get_memref_type

from ...builder import OpBuilder
from ...checks import IN_BOUNDS
from ...checks.folding import Condition, FoldingBuilder, Index
from ...checks.limits import ArrayBoundsTable, Constraint
from ...isl.linear import Linear
from ...isl.sets import Set
from ..scop.indices import IndexEmitter
from ..scop.model import Access, Scop, Statement, get_affine_subscripts, parse_sizes
from ..scop.temporaries import Use, collect_array_uses


def _is_testable(statement: Statement, access: Access) -> bool:
    """Return False if a data-dependent guard may be what keeps, say, `A[i + 1]` in bounds."""
    if None in access.subscripts:
        return False
    element = access.array, access.subscripts
    if any(a.is_must_access and (a.array, a.subscripts) == element for a in statement.accesses):
        return True
    names = {name for subscript in get_affine_subscripts(access) for name in subscript.names}
    domain = statement.domain & Set.from_constraints(f"{name} >= 0" for name in sorted(names))
    return not any(
        (s.constant > 0 and list(s.terms.values()) == [1]) or domain & f"{s} < 0"
        for s in get_affine_subscripts(access)
    )


def _can_exceed_dynamic_size(scop: Scop, statement: Statement, access: Access) -> bool:
    """Return whether `access` may exceed a local array's size, as only user-written scops can."""
    if not isinstance(declaration := access.array.owner, polly.ArrayOp) or access.op.local:
        return False
    shape = get_memref_type(access.array).get_shape()
    return any(
        statement.domain & scop.assumption & f"{subscript} < 0 or {subscript} >= {limit}"
        for subscript, size, static in zip(
            get_affine_subscripts(access), parse_sizes(declaration), shape, strict=True
        )
        if static == DYNAMIC_INDEX
        for limit in size
    )


def _collect_extremes(uses: Sequence[Use], axis: int, sign: int) -> Iterator[tuple[Set, Linear]]:
    """Yield the exact maxima of `sign * subscript`, each with the parameters for which it holds."""
    max_constants: dict[tuple[Statement, Linear], int] = {}
    for statement, access in uses:
        subscript = get_affine_subscripts(access)[axis] * sign
        key = statement, subscript.variable_part
        max_constants[key] = max(subscript.constant, max_constants.get(key, subscript.constant))
    for (statement, variable_part), constant in max_constants.items():
        value = variable_part + constant
        yield from statement.domain.find_parametric_maxima(value, statement.iterators)


class BoundsTest:
    def __init__(self, scop: Scop, emitter: IndexEmitter) -> None:
        self.emitter, self.local_arrays = emitter, scop.local_arrays
        self.fold = FoldingBuilder(emitter.build)
        self.uses = collect_array_uses(scop)
        self.untested = {
            array
            for statement in scop.statements.values()
            for access in statement.accesses
            if not _is_testable(statement, access)
            or (statement.position and _can_exceed_dynamic_size(scop, statement, access))
            for array in (access.array, access.op.local)
        }
        """The arrays whose accesses are checked one by one, in the generated loops."""

    def extend_test(self, condition: SSAValue | None) -> SSAValue | None:
        """Return the conjunction of this test and the check `condition`. None means true."""
        if (is_inside := self._emit_test()) is True:
            return condition
        test = self.fold.materialize_value(is_inside)
        # Where `condition` fails, the parameters may be large enough to make `test` poison.
        fold = self.fold
        return (
            fold.build.select(condition, test, fold.materialize_value(False)) if condition else test
        )

    def mark_arrays(
        self,
        bindings: dict[SSAValue, SSAValue],
        allocated: Sequence[SSAValue],
        build: OpBuilder,
        *,
        outermost: bool,
    ) -> None:
        """Bind each array that a generated scope introduces to an op with `IN_BOUNDS`."""
        non_local = [array for array in self.uses if outermost and array not in self.local_arrays]
        for array in (*non_local, *allocated):
            source = bindings.get(array, array)
            if array in non_local:
                source = bindings[array] = build(memref.CastOp, source, type=source.type)
                source.name_hint = array.name_hint
            assert isinstance(source, OpResult)
            source.op.attributes[IN_BOUNDS] = BoolAttr.from_bool(array not in self.untested)

    def _emit_test(self) -> Condition:
        limits, tests = ArrayBoundsTable(), list[Condition]()
        for array, uses in self.uses.items():
            if array in self.untested:
                uses = [use for use in uses if array in self.local_arrays and _is_testable(*use)]
            if array in self.local_arrays:
                # A dynamic size is known to fit, unless the array is untested.
                sizes = enumerate(get_memref_type(array).get_shape())
                constraints = [Constraint(0, {a: 1}, n) for a, n in sizes if n != DYNAMIC_INDEX]
            else:
                constraints = limits[array].constraints if uses else []
            for constraint in constraints:
                # The corner of a box around several accesses may be an element that none reaches.
                groups = [uses] if len(constraint.factors) <= 1 else [[use] for use in uses]
                tests += (self._emit_constraint_test(constraint, x) for x in groups if x)
        return self.fold.build_and(tests)

    def _emit_index(self, expression: Linear) -> Index:
        return self.emitter(expression) if expression.terms else expression.constant

    def _emit_condition(self, parameters: Set) -> Condition:
        clauses = parameters.get_clauses()
        return [] in clauses or (bool(clauses) and self.emitter.emit_condition(clauses))

    def _emit_extreme(self, uses: Sequence[Use], axis: int, sign: int) -> Index:
        """Emit the maximum subscript, or the minimum if `sign` is -1. At least one use must run."""
        conditions: dict[Linear, list[Set]] = {}
        for parameters, value in _collect_extremes(uses, axis, sign):
            conditions.setdefault(value * sign, []).append(parameters)
        fold, extreme = self.fold, -sign * (1 << 62)
        for value, alternatives in conditions.items():
            candidate = self._emit_index(value)
            updated = (fold.compute_max if sign > 0 else fold.compute_min)(extreme, candidate)
            if len(conditions) == 1:
                return candidate
            applies = self._emit_condition(Set.from_union(alternatives).coalesce_pieces())
            extreme = fold.select_index(applies, updated, extreme)
        return extreme

    def _emit_constraint_test(self, constraint: Constraint, uses: Sequence[Use]) -> Condition:
        axes = range(len(uses[0][1].subscripts))
        first, last = (
            [self._emit_extreme(uses, a, sign) if a in constraint.factors else 0 for a in axes]
            for sign in (-1, 1)
        )
        if (is_inside := constraint.test_box(first, last, self.fold)) is True:
            return True
        statements = dict.fromkeys(statement for statement, _ in uses)
        executed = Set.from_union(s.domain.project_out(s.iterators) for s in statements)
        return self.fold.build_or(self._emit_condition(~executed.coalesce_pieces()), is_inside)
