"""Builds the index arithmetic of checks, folding constants and reusing earlier results."""

from collections.abc import Callable, Iterable
from functools import reduce
from typing import Any

from xdsl.dialects import arith
from xdsl.dialects.builtin import IntegerType, i1
from xdsl.ir import Operation, SSAValue

from ..builder import INDEX, OpBuilder
from ..values import get_constant_integer

Index = int | SSAValue
"""A signed 64-bit value. Arithmetic on it wraps, as addresses do."""
Condition = bool | SSAValue

_MODULUS = 1 << 64
_I128 = IntegerType(128)
_MAX_DISTANCE = 1 << 62


def fold_constant(value: Index) -> Index:
    """Return the number in a constant `value`, or `value` itself."""
    if isinstance(value, int):
        return (value + _MODULUS // 2) % _MODULUS - _MODULUS // 2
    return value if (number := get_constant_integer(value)) is None else fold_constant(number)


class FoldingBuilder:
    """A builder with constant folding and CSE. It may only move forwards within one block."""

    def __init__(self, build: OpBuilder) -> None:
        self.build = build
        self._results: dict[tuple[Any, ...], SSAValue] = {}

    def get_or_build(self, key: tuple[Any, ...], build_value: Callable[[], SSAValue]) -> SSAValue:
        """Return the value that was built for `key`, building it on the first call."""
        if key not in self._results:
            self._results[key] = build_value()
        return self._results[key]

    def materialize_value(self, value: Index | Condition) -> SSAValue:
        if isinstance(value, SSAValue):
            return value
        type = i1 if isinstance(value, bool) else INDEX
        return self.get_or_build((type, value), lambda: self.build.constant(value, type))

    def apply_op(self, cls: type[Operation], *operands: Index | Condition) -> SSAValue:
        values = [self.materialize_value(operand) for operand in operands]
        return self.get_or_build((cls, *values), lambda: self.build(cls, *values))

    def _fold_binary_op(
        self, cls: type[Operation], evaluate: Callable[[int, int], int], lhs: Index, rhs: Index
    ) -> Index:
        lhs, rhs = fold_constant(lhs), fold_constant(rhs)
        if isinstance(lhs, int) and isinstance(rhs, int):
            return fold_constant(evaluate(lhs, rhs))
        return self.apply_op(cls, lhs, rhs)

    def add_terms(self, *terms: Index) -> Index:
        folded = [fold_constant(term) for term in terms]
        constant = fold_constant(sum(term for term in folded if isinstance(term, int)))
        parts = [term for term in folded if not isinstance(term, int)] + [constant] * bool(constant)
        return reduce(lambda lhs, rhs: self.apply_op(arith.AddiOp, lhs, rhs), parts) if parts else 0

    def subtract_term(self, lhs: Index, rhs: Index) -> Index:
        if isinstance(rhs := fold_constant(rhs), int):
            return self.add_terms(lhs, -rhs)
        return 0 if lhs is rhs else self.apply_op(arith.SubiOp, lhs, rhs)

    def multiply_factors(self, lhs: Index, rhs: Index) -> Index:
        for factor, other in ((lhs, rhs), (rhs, lhs)):
            if isinstance(factor := fold_constant(factor), int) and factor in (0, 1):
                return fold_constant(other) if factor else 0
        return self._fold_binary_op(arith.MuliOp, int.__mul__, lhs, rhs)

    def compute_min(self, lhs: Index, rhs: Index) -> Index:
        return self._fold_binary_op(arith.MinSIOp, min, lhs, rhs)

    def compute_max(self, lhs: Index, rhs: Index) -> Index:
        return self._fold_binary_op(arith.MaxSIOp, max, lhs, rhs)

    def compute_floor_div(self, lhs: Index, divisor: int) -> Index:
        return (
            lhs
            if divisor == 1
            else self._fold_binary_op(arith.FloorDivSIOp, int.__floordiv__, lhs, divisor)
        )

    def compare_indices(self, predicate: str, lhs: Index, rhs: Index) -> Condition:
        """Compare `lhs` and `rhs` with `predicate`: `ult`, `ule`, `slt` or `sle`."""
        lhs, rhs = fold_constant(lhs), fold_constant(rhs)
        if isinstance(lhs, int) and isinstance(rhs, int):
            if predicate.startswith("u"):
                lhs, rhs = lhs % _MODULUS, rhs % _MODULUS
            return lhs < rhs if predicate.endswith("t") else lhs <= rhs
        if lhs is rhs:
            return predicate.endswith("e")
        operands = self.materialize_value(lhs), self.materialize_value(rhs)
        return self.get_or_build(
            (predicate, *operands), lambda: self.build.compare(predicate, *operands)
        )

    def select_index(self, condition: Condition, if_true: Index, if_false: Index) -> Index:
        if isinstance(condition, bool):
            return if_true if condition else if_false
        operands = condition, self.materialize_value(if_true), self.materialize_value(if_false)
        return self.get_or_build((arith.SelectOp, *operands), lambda: self.build.select(*operands))

    def build_and(self, conditions: Iterable[Condition]) -> Condition:
        remaining = [c for c in dict.fromkeys(conditions) if c is not True]
        if not remaining or any(condition is False for condition in remaining):
            return not remaining
        return reduce(lambda lhs, rhs: self.apply_op(arith.AndIOp, lhs, rhs), remaining)

    def build_or(self, first: Condition, second: Condition) -> Condition:
        """Build a short-circuit OR of scalars or masks. `second` may be poison if `first` holds."""
        if isinstance(first, bool) or isinstance(second, bool):
            return True if True in (first, second) else second if first is False else first
        true = self.get_or_build((first.type, True), lambda: self.build.constant(1, first.type))
        operands = first, true, second
        return self.get_or_build((arith.SelectOp, *operands), lambda: self.build.select(*operands))

    def is_small_product(self, factor: Index, distance: Index, term_count: int) -> Condition:
        """Test that a sum of `term_count` products such as `factor * distance` cannot wrap.

        `distance` is unsigned.
        """
        limit = _MAX_DISTANCE // term_count
        if isinstance(factor := fold_constant(factor), int):
            return not factor or self.compare_indices("ule", distance, limit // abs(factor))
        build = self.build
        wide_factor, wide_distance = (
            build(arith.IndexCastOp, self.materialize_value(value), type=_I128)
            for value in (factor, distance)
        )
        product = build(arith.MuliOp, wide_factor, wide_distance)
        biased = build(arith.AddiOp, product, build.constant(limit, _I128))
        is_small = build.compare("ule", biased, build.constant(2 * limit, _I128))
        return self.build_and([is_small, self.compare_indices("sle", 0, distance)])
