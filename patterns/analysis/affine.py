"""Reads integer arithmetic as quasi-affine expressions and conditions.

Integers wrap and expressions do not. An op is exact if the limit on the parameters bounds its
result. Otherwise it is exact under an assumption on that result, which is tested at run time.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

from xdsl.dialects import arith, scf
from xdsl.ir import Block, Operation, SSAValue

from vdialects.upstream.types import INDEX_BITS, get_element_bit_width

from ..attributes import read_attribute
from ..isl.linear import EXACT_LIMIT, PARAMETER_LIMIT, Linear, number, variable
from ..isl.names import NameGenerator
from ..isl.sets import Set
from ..values import get_constant_integer
from .index_reader import (
    TRUNCATING_DIVISIONS,
    IndexReader,
    apply_index_op,
    is_extension,
    is_index_integer,
)
from .slices import collect_backward_slice

_COMPARISONS = {"eq": "=", "ne": "!=", "slt": "<", "sle": "<=", "sgt": ">", "sge": ">="}
_LOGICAL_OPS: dict[str, Callable[[Set, Set], Set]] = {
    "arith.andi": lambda lhs, rhs: lhs & rhs,
    "arith.ori": lambda lhs, rhs: lhs | rhs,
    "arith.xori": lambda lhs, rhs: (lhs - rhs) | (rhs - lhs),
}
_MAX_COEFFICIENT = 1 << 40


@dataclass(frozen=True)
class AffineValue:
    """An expression, `value`, that is exact if all `assumptions` hold."""

    value: Linear
    magnitudes: Mapping[str, int]
    """An upper bound on the absolute value of each name. Loops that share a name differ in it."""
    assumptions: tuple[str, ...] = ()
    bounded_names: frozenset[str] = frozenset()
    """The names that must lie within their magnitudes, even if they have cancelled out."""

    @staticmethod
    def from_operands(
        value: Linear, operands: Sequence[AffineValue], assumptions: Iterable[str] = ()
    ) -> AffineValue:
        """Return `value`, which is computed from `operands`, with all that they assume."""
        inherited = (assumption for x in operands for assumption in x.assumptions)
        return AffineValue(
            value,
            {name: magnitude for x in operands for name, magnitude in x.magnitudes.items()},
            tuple(dict.fromkeys([*inherited, *assumptions])),
            frozenset[str]().union(*(x.bounded_names for x in operands)),
        )

    def require_no_wrap(self, bit_width: int) -> AffineValue:
        """Return this value under the assumption that it fits `bit_width` signed bits."""
        limit = min(1 << bit_width - 1, EXACT_LIMIT)
        fits = bit_width == INDEX_BITS and self.value.bound_magnitude(self.magnitudes) < limit
        assumptions = self.assumptions + (f"-{limit} <= {self.value} < {limit}",) * (not fits)
        names = self.bounded_names.union(self.value.names)
        return AffineValue(self.value, self.magnitudes, assumptions, names)


def is_counter(value: SSAValue) -> bool:
    return (
        isinstance(loop := value.owner.parent_op(), scf.ForOp) and value is loop.body.block.args[0]
    )


def collect_min_max_operands(value: SSAValue, op_class: type[Operation]) -> list[SSAValue]:
    """Return the values of which `value` is the minimum or maximum, as `op_class` says."""
    return collect_backward_slice([value], lambda op: isinstance(op, op_class)).leaves


def _get_predicate(compare: Operation) -> str:
    return arith.CMPI_COMPARISON_OPERATIONS[int(read_attribute(compare.properties["predicate"]))]


class AffineAnalysis(IndexReader[AffineValue]):
    """Reads the integers of a region. A non-affine value from outside it becomes a parameter."""

    def __init__(self, is_inside: Callable[[SSAValue], bool]) -> None:
        super().__init__()
        self.is_inside = is_inside
        self.names = NameGenerator()
        self.parameters: dict[str, SSAValue] = {}
        self.case_values: dict[SSAValue, AffineValue] = {}
        """The value of each piecewise op in a piece where one of its cases holds throughout."""
        self.conditions: dict[SSAValue, Set] = {}
        """Placeholder conditions, each mapped to the set that it represents."""
        self.assumptions: list[str] = []
        """The assumptions of the expressions read since `take_assumptions`."""
        self.bounded_names: set[str] = set()
        """The names whose magnitudes are assumed. The scop must test such parameters."""

    @staticmethod
    def from_counters(nest: Block) -> AffineAnalysis:
        """Return an analysis of `nest` that needs no domains, as its counters are parameters."""
        return AffineAnalysis(lambda x: nest.is_ancestor(x.owner) and not is_counter(x))

    def use_value(self, affine: AffineValue) -> Linear:
        """Return the expression of `affine`, and record what it assumes."""
        self.assumptions += affine.assumptions
        self.bounded_names |= affine.bounded_names
        return affine.value

    def read_expression(self, value: SSAValue) -> Linear | None:
        return None if (affine := self.read_value(value)) is None else self.use_value(affine)

    def take_assumptions(self) -> list[str]:
        assumptions, self.assumptions = self.assumptions, []
        return list(dict.fromkeys(assumptions))

    def is_exact(self, value: SSAValue) -> bool:
        """Return whether `value` equals an expression without assumptions."""
        return (affine := self.read_value(value)) is not None and not affine.assumptions

    def add_parameter(self, value: SSAValue, hint: str) -> str:
        self.parameters[name := self.names.create_name(hint)] = value
        return name

    def add_counter(
        self, counter: SSAValue, iterator: str, bounds: Sequence[AffineValue], step: int
    ) -> Linear:
        """Return the expression of `counter`, which starts at `bounds[0]` if `step` exceeds 1.

        The iterator of a strided loop counts its iterations, so that domains have no holes.
        """
        self.bounded_names.update(name for x in bounds for name in self.use_value(x).names)
        largest = max(x.value.bound_magnitude(x.magnitudes) for x in bounds)
        value, magnitudes = variable(iterator), {iterator: largest}
        if step > 1:
            value = bounds[0].value + value * step
            magnitudes = {**bounds[0].magnitudes, iterator: 2 * largest // step + 1}
        self.forms[counter] = AffineValue(value, magnitudes)
        return value

    def read_bounds(self, value: SSAValue, op_class: type[Operation]) -> list[AffineValue] | None:
        """Return the expressions of which `value` is the minimum or maximum, as `op_class` says."""
        operands = collect_min_max_operands(value, op_class)
        bounds = [bound for x in operands if (bound := self.read_value(x)) is not None]
        return bounds if len(bounds) == len(operands) else None

    def can_read(self, op: Operation) -> bool:
        is_readable = super().can_read(op) or _match_overflow_select(op) is not None
        return is_readable and op.results[0] not in self.case_values

    def get_operands(self, op: Operation) -> Sequence[SSAValue]:
        return _match_overflow_select(op) or op.operands

    def read_leaf(self, value: SSAValue) -> AffineValue | None:
        if not is_index_integer(value):
            return None
        constant = get_constant_integer(value)
        if constant is not None and abs(constant) < _MAX_COEFFICIENT:
            return AffineValue(number(constant), {})
        if self.is_inside(value):
            return self.case_values.get(value)
        name = self.add_parameter(value, value.name_hint or "p")
        magnitude = min(1 << get_element_bit_width(value.type) - 1, PARAMETER_LIMIT)
        return AffineValue(variable(name), {name: magnitude})

    def apply_op(self, op: Operation, operands: Sequence[AffineValue]) -> AffineValue | None:
        if is_extension(op):
            return operands[0]
        if match := _match_overflow_select(op):
            # Only the least integer has a negation that wraps.
            negated = AffineValue.from_operands(-operands[0].value, operands)
            operands = [negated.require_no_wrap(get_element_bit_width(match[0].type)), operands[1]]
        values = [operand.value for operand in operands]
        value = values[1] if match else apply_index_op(op.name, values)
        if value is None or any(
            abs(k) >= _MAX_COEFFICIENT for k in (*value.terms.values(), value.constant)
        ):
            return None
        bit_width = get_element_bit_width(op.results[0].type)
        assumptions = [f"{operands[0].value} >= 0"] * (op.name in TRUNCATING_DIVISIONS)
        result = AffineValue.from_operands(value, operands, assumptions).require_no_wrap(bit_width)
        return None if result.assumptions and not self.is_inside(op.results[0]) else result

    def read_condition(self, value: SSAValue) -> Set | None:
        logic = collect_backward_slice([value], lambda op: op.name in _LOGICAL_OPS)
        sets: dict[SSAValue, Set] = {}
        for leaf in logic.leaves:
            if (condition := self._read_comparison(leaf)) is None:
                return None
            sets[leaf] = condition
        for op in logic.ops:
            sets[op.results[0]] = _LOGICAL_OPS[op.name](*(sets[x] for x in op.operands))
        return sets[value]

    def _read_comparison(self, value: SSAValue) -> Set | None:
        if value in self.conditions:
            return self.conditions[value]
        if (constant := get_constant_integer(value)) is not None:
            return Set.from_text("true" if constant else "false")
        if not isinstance(op := value.owner, arith.CmpiOp):
            return None
        lhs, rhs = map(self.read_expression, op.operands)
        if lhs is None or rhs is None:
            return None
        if (predicate := _get_predicate(op)).startswith("u"):
            self.assumptions += [f"{lhs} >= 0", f"{rhs} >= 0"]
        return Set.from_text(f"{lhs} {_COMPARISONS[predicate.replace('u', 's')]} {rhs}")


def _match_overflow_select(op: Operation) -> tuple[SSAValue, SSAValue] | None:
    """Return `x` and `y` if `op` is `x == least ? _ : y`, as in a raised `ceildiv`."""
    if not isinstance(op, arith.SelectOp) or not isinstance(test := op.cond.owner, arith.CmpiOp):
        return None
    least = -(1 << get_element_bit_width(test.lhs.type) - 1)
    is_match = _get_predicate(test) == "eq" and get_constant_integer(test.rhs) == least
    return (test.lhs, op.rhs) if is_match and is_index_integer(op.result) else None
