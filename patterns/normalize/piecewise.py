"""Reads `min`, `max`, `abs`, `select` and remainders as piecewise affine.

A domain is cut into pieces, in each of which one case of each such op holds throughout.
"""

from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from math import inf

from xdsl.dialects import arith, memref, scf
from xdsl.dialects.builtin import i1
from xdsl.ir import Block, Operation, Region, SSAValue
from xdsl.rewriter import InsertPoint

from vdialects.upstream.types import get_element_bit_width

from ..analysis.affine import AffineAnalysis, AffineValue, collect_min_max_operands
from ..analysis.index_reader import is_index_integer
from ..analysis.slices import collect_backward_slice
from ..builder import OpBuilder
from ..isl.linear import Floor, Linear
from ..isl.sets import Set

_MAX_PIECE_COUNT = 16
"""The limit on the copies of a block, over all the loops around it."""
_MAX_OPTIONAL_PIECE_COUNT = 4
"""The limit for ops that only choose the element of an array that the block does not write."""
_MAX_COPIED_STORES = 48
"""The limit for a block that holds loops. Each copy of a store is a statement to schedule."""
_MAX_BORDER_WIDTH = 8
_MIN_MODULUS = 16

type Case = tuple[Set, AffineValue]
"""A condition, and the value of an op where it holds."""


@dataclass(frozen=True)
class _Piece:
    domain: Set
    values: Mapping[SSAValue, AffineValue] = field(default_factory=dict[SSAValue, AffineValue])
    """The results of the piecewise ops that are affine in `domain`."""


def _list_periods(form: AffineValue, domain: Set, analysis: AffineAnalysis) -> list[Case]:
    """Return the cases of `form` if it is `x mod c`, and `x` leaves `range(c)` by few periods."""
    for floor, coefficient in form.value.terms.items():
        if isinstance(floor, Floor) and -coefficient == (period := floor.divisor) >= _MIN_MODULUS:
            x, rest = floor.dividend, form.value - Linear({floor: coefficient})
            if domain <= Set.from_text(f"{-period} <= {x} < {3 * period}"):
                analysis.use_value(form)
                return [
                    (Set.from_text(f"{k} <= {x} < {k + period}"), replace(form, value=rest - k))
                    for k in range(-period, 3 * period, period)
                ]
    return []


def _list_cases(op: Operation, domain: Set, analysis: AffineAnalysis) -> list[Case]:
    """Return the cases of `op`. They may overlap, and may not cover `domain`."""
    if (form := analysis.read_value(op.results[0])) is not None:
        return _list_periods(form, domain, analysis)
    if isinstance(op, arith.SelectOp):
        if (taken := analysis.read_condition(op.cond)) is None:
            return []
        sides = zip((taken, ~taken), map(analysis.read_value, op.operands[1:]), strict=True)
        return [(condition, value) for condition, value in sides if value is not None]
    kind = op.name.partition(".")[2]
    if kind not in ("minsi", "maxsi", "minui", "maxui", "remsi", "remui", "absi"):
        return []
    operands = [form for x in op.operands if (form := analysis.read_value(x)) is not None]
    if len(operands) < len(op.operands):
        return []
    a, b = analysis.use_value(operands[0]), analysis.use_value(operands[-1])
    if kind == "absi":
        negated = AffineValue.from_operands(-a, operands)
        negated = negated.require_no_wrap(get_element_bit_width(op.results[0].type))
        return [(Set.from_text(f"{a} >= 0"), operands[0]), (Set.from_text(f"{a} <= 0"), negated)]
    if kind.startswith("rem"):
        # A period is often added first, to keep the dividend positive.
        cases = [(Set.from_text(f"0 <= {x} < {b}"), x) for x in (a, a - b)]
    else:
        order = "<=" if kind.startswith("min") else ">="
        signs = f" and {a} >= 0 and {b} >= 0" * kind.endswith("ui")
        cases = [(Set.from_text(f"{x} {order} {y}{signs}"), x) for x, y in ((a, b), (b, a))]
    return [(condition, AffineValue.from_operands(x, operands)) for condition, x in cases]


def _measure_width(condition: Set, domain: Set) -> float:
    """Return how far from the boundary of `condition` a point of `domain` can lie within it."""
    widths = [-inf]
    for clause in condition.get_clauses():
        if points := domain & Set.from_constraints(clause):
            slacks = (points.find_maximum(constraint.value) for constraint in clause)
            widths.append(min((slack for slack in slacks if slack is not None), default=inf))
    return max(widths)


class _Partitioner:
    """Cuts domains by the piecewise ops among `ops`, which are a backward slice.

    Each op in `required` is made affine in every piece that the budget allows. Another is made
    affine only if it varies with `iterator`, and not in narrow borders.
    """

    def __init__(
        self,
        ops: Sequence[Operation],
        required: Container[Operation | Block],
        iterator: str | None,
        analysis: AffineAnalysis,
    ) -> None:
        self.ops, self.required, self.iterator, self.analysis = ops, required, iterator, analysis
        self.violations = Set.from_text("false")
        """The points at which a case was derived from arithmetic that wraps."""

    def assume_cases(self, values: Mapping[SSAValue, AffineValue]) -> None:
        """Make the analysis read `values` in place of the cases that it assumed before."""
        for result in (result for op in self.ops for result in op.results):
            self.analysis.forms.pop(result, None)
            self.analysis.case_values.pop(result, None)
        self.analysis.case_values |= values

    def record_assumptions(self, domain: Set) -> None:
        if assumptions := self.analysis.take_assumptions():
            self.violations |= domain - Set.from_constraints(assumptions)

    def _is_varying(self, value: AffineValue) -> bool:
        return self.iterator is not None and value.value[self.iterator] != 0

    def _find_interior(self, domain: Set) -> tuple[_Piece, bool]:
        """Take the widest case of each op. Also return whether the rest should be cut further."""
        values: dict[SSAValue, AffineValue] = {}
        should_recurse = False
        self.assume_cases(values)
        for op in (op for op in self.ops if is_index_integer(op.results[0])):
            listed = _list_cases(op, domain, self.analysis)
            is_relevant = op in self.required or any(self._is_varying(x) for _, x in listed)
            cases = [
                (width, self._is_varying(value), condition, value)
                for condition, value in listed
                if is_relevant and (width := _measure_width(condition, domain)) >= 0
            ]
            if not cases:
                self.analysis.take_assumptions()
                continue
            (*_, condition, value), *others = sorted(cases, key=lambda x: (-x[0], not x[1]))
            self.record_assumptions(domain)
            should_recurse |= op in self.required or any(x[0] > _MAX_BORDER_WIDTH for x in others)
            domain &= condition
            values[op.results[0]] = self.analysis.forms[op.results[0]] = value
        self.assume_cases({})
        return _Piece(domain, values), should_recurse

    def partition_domain(self, domain: Set, budget: int) -> list[_Piece]:
        """Return at most `budget` disjoint pieces that cover `domain`, the interior last."""
        pieces: list[_Piece] = []
        worklist = [domain]
        while worklist:
            violations = self.violations
            interior, should_recurse = self._find_interior(part := worklist.pop())
            rest = (part - interior.domain).compute_disjoint_pieces() if interior.values else []
            is_required = any(value.owner in self.required for value in interior.values)
            limit = budget if is_required else min(budget, _MAX_OPTIONAL_PIECE_COUNT)
            if rest and len(pieces) + len(worklist) + len(rest) >= limit:
                interior, rest, self.violations = _Piece(part), [], violations
            pieces.insert(0, interior)
            if should_recurse:
                worklist += rest
            else:
                pieces[:0] = map(_Piece, rest)
        return pieces


def _collect_index_ops(
    roots: Iterable[SSAValue], block: Block | None, analysis: AffineAnalysis
) -> list[Operation]:
    """Return the arithmetic, within `block` if given, that is not yet fixed to a case."""

    def can_include(op: Operation) -> bool:
        return (
            op.dialect_name() in ("arith", "math")
            and block in (None, op.parent)
            and analysis.is_inside(op.results[0])
            and op.results[0] not in analysis.case_values
        )

    return collect_backward_slice(roots, can_include).ops


def read_piecewise_condition(
    value: SSAValue, domain: Set, analysis: AffineAnalysis
) -> tuple[Set | None, Set]:
    """Return the points of `domain` at which `value` is true, and those at which that may be wrong.

    abs(i - j) < 4   =>   -4 < i - j < 4
    """
    ops = _collect_index_ops([value], None, analysis)
    partitioner = _Partitioner(ops, set(ops), None, analysis)
    if (condition := analysis.read_condition(value)) is not None:
        partitioner.record_assumptions(domain)
        return condition, partitioner.violations
    analysis.take_assumptions()
    parts: list[Set] = []
    pieces = partitioner.partition_domain(domain, _MAX_PIECE_COUNT)
    for piece in pieces:
        partitioner.assume_cases(piece.values)
        if (condition := analysis.read_condition(value)) is not None:
            parts.append(piece.domain & condition)
        partitioner.record_assumptions(piece.domain)
    partitioner.assume_cases({})
    is_affine = len(parts) == len(pieces)
    return Set.from_union(parts).coalesce_pieces() if is_affine else None, partitioner.violations


def split_convex_parts(domain: Set) -> list[Set]:
    """Split a domain such as `i != k` in two, because only a convex one has full blocks."""
    pieces = domain.compute_disjoint_pieces()
    return pieces if len(pieces) == 2 and not domain.has_floors() else [domain]


def _partition_by_guards(
    block: Block, domain: Set, budget: int, analysis: AffineAnalysis
) -> list[Set]:
    """Return an interior, then borders, in which the guards that vary near a bound are constant."""
    parts = [domain]
    for branch in (op for op in block.ops if isinstance(op, scf.IfOp)):
        if (condition := analysis.read_condition(branch.cond)) is None:
            continue
        narrow, wide = sorted((condition, ~condition), key=lambda x: _measure_width(x, domain))
        clause, *others = wide.get_clauses() or [[]]
        if others or not 0 <= _measure_width(narrow, domain) < _MAX_BORDER_WIDTH:
            continue
        for constraint in clause:
            inside = Set.from_text(str(constraint))
            sides = (part & side for part in parts for side in (inside, ~inside))
            pieces = [piece for side in sides for piece in side.get_pieces() if piece]
            if len(pieces) <= budget and len((parts[0] & inside).get_pieces()) == 1:
                parts = pieces if parts[0] & inside else parts
    # Each guard is read again, in its piece.
    analysis.take_assumptions()
    return parts


def split_block(
    block: Block, iterator: str | None, domain: Set, copy_count: int, analysis: AffineAnalysis
) -> tuple[int, Set]:
    """Copy `block`, which has no terminator, for each piece. Return their count and violations.

    B[i] = A[max(i - 1, 0)]   =>   if i < 1: B[i] = A[max(i - 1, 0)];  if i >= 1: B[i] = A[i - 1]

    Loop bounds, and the subscripts of arrays that `block` writes, decide what can be analysed, so
    they are split at any depth. Other subscripts are split only in the body of an innermost loop.
    """
    loops = [op for op in block.walk() if isinstance(op, scf.ForOp)]
    accesses = [op for op in block.walk() if isinstance(op, memref.LoadOp | memref.StoreOp)]
    written = {op.memref for op in accesses if isinstance(op, memref.StoreOp)}
    roots = [index for op in accesses if op.memref in written for index in op.indices]
    for loop in loops:
        roots += collect_min_max_operands(loop.lb, arith.MaxSIOp)
        roots += collect_min_max_operands(loop.ub, arith.MinSIOp)
    required = set(_collect_index_ops(roots, block, analysis))
    if iterator := None if loops else iterator:
        roots = [index for op in accesses for index in op.indices]
    ops = _collect_index_ops(roots, block, analysis)
    partitioner = _Partitioner(ops, required, iterator, analysis)

    store_count = sum(isinstance(op, memref.StoreOp) for op in accesses) if loops else 0
    budget = min(_MAX_PIECE_COUNT // copy_count, _MAX_COPIED_STORES // max(store_count, 1))
    # A guard that yields a value would split its statement in two.
    has_results = any(op.regions and op.results for op in block.ops)
    interior, *borders = (
        _partition_by_guards(block, domain, budget, analysis)
        if iterator and has_results
        else [domain]
    )
    pieces = [*map(_Piece, borders), *partitioner.partition_domain(interior, budget - len(borders))]
    originals = list(block.ops)
    for result in (result for op in originals for result in op.results):
        analysis.forms.pop(result, None)
    if len(pieces) == 1:
        analysis.case_values |= pieces[0].values
        return 1, partitioner.violations
    for op in originals:
        op.detach()
    build = OpBuilder.at(InsertPoint.at_end(block), originals[0].location)
    for piece in pieces:
        guard = build.constant(0, i1)  # A placeholder for the piece; it is never evaluated.
        analysis.conditions[guard] = piece.domain
        copies: dict[SSAValue, SSAValue] = {}
        body = originals if piece is pieces[-1] else [op.clone(copies) for op in originals]
        build.insert(scf.IfOp(guard, [], Region(Block([*body, scf.YieldOp()])), Region()))
        analysis.case_values |= {copies.get(x, x): value for x, value in piece.values.items()}
    return len(pieces), partitioner.violations
