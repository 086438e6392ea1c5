"""Runs a rule's Python code concolically, on integers that record its path conditions.

Each run has concrete values. Its conditions describe all the values that would take the same path,
so a proof of one run covers them, and the next run is on values that no earlier run covers.
"""

from collections.abc import Callable, Iterator, Mapping
from importlib import import_module
from typing import Any

from .symbolic import SolverLimitError, create_solver, resize_term, z3

operator: Any = import_module("operator")  # Its stubs type the operands too narrowly.

_MAX_SYMBOLIC_SHIFT = 64
_MAX_TERM_BITS = 512


class SymbolicInteger:
    """Behaves as the `int` in `value`. `term` is a signed bit vector, too wide to overflow.

    It does not subclass `int`, because C code would read the value without recording a condition.
    """

    def __init__(self, value: int, term: Any, conditions: list[Any]) -> None:
        self.value, self.term, self.conditions = value, term, conditions

    @property
    def __class__(self) -> Any:  # pyright: ignore[reportIncompatibleMethodOverride]
        """Report `int`, so that `isinstance(number, int)` holds."""
        return int

    def concretize_value(self) -> int:
        """Return `value`, and restrict the path to it."""
        self.conditions.append(self.term == self.value)
        return self.value

    __index__ = __int__ = __round__ = __trunc__ = __floor__ = __ceil__ = concretize_value

    def __float__(self) -> float:
        return float(self.concretize_value())

    def __hash__(self) -> int:
        return hash(self.concretize_value())

    def __repr__(self) -> str:
        return repr(self.concretize_value())

    def __format__(self, specification: str) -> str:
        return format(self.concretize_value(), specification)

    def __getattr__(self, name: str) -> Any:
        getattr(self.value, name)
        return getattr(self.concretize_value(), name)

    def __bool__(self) -> bool:
        return _apply_operator(operator.ne, self, 0)

    def __neg__(self) -> Any:
        return _apply_operator(operator.sub, 0, self)

    def __pos__(self) -> Any:
        return self

    def __invert__(self) -> Any:
        return _apply_operator(operator.sub, -1, self)

    def __abs__(self) -> Any:
        return -self if _apply_operator(operator.lt, self, 0) else self


def get_symbolic(number: object) -> SymbolicInteger | None:
    return number if type(number) is SymbolicInteger else None


def _concretize_number(number: Any) -> Any:
    return number.concretize_value() if type(number) is SymbolicInteger else number


def _get_value(number: Any) -> int:
    return number.value if type(number) is SymbolicInteger else number


def _get_term(number: Any) -> Any:
    if type(number) is SymbolicInteger:
        return number.term
    return z3.BitVecVal(int(number), number.bit_length() + 1)


_COMPARISONS = (operator.eq, operator.ne, operator.lt, operator.le, operator.gt, operator.ge)
_BITWISE_OPERATORS = (operator.and_, operator.or_, operator.xor)
_LINEAR_OPERATORS = (operator.add, operator.sub, *_BITWISE_OPERATORS, *_COMPARISONS)
_DIVISIONS = (operator.floordiv, operator.mod)
_SHIFTS = (operator.lshift, operator.rshift)


def _apply_operator(function: Callable[[Any, Any], Any], left: Any, right: Any) -> Any:
    """Apply a binary operator, symbolically if z3 supports it and both operands are integers."""
    conditions = (left if type(left) is SymbolicInteger else right).conditions
    is_supported = function in (*_LINEAR_OPERATORS, *_DIVISIONS, *_SHIFTS, operator.mul)
    if not is_supported or not isinstance(left, int) or not isinstance(right, int):
        return function(_concretize_number(left), _concretize_number(right))
    first, second = _get_term(left), _get_term(right)
    bit_width = max(first.size(), second.size()) + 1
    if function is operator.mul:
        bit_width = first.size() + second.size()
    elif function in _SHIFTS:
        bit_width += _MAX_SYMBOLIC_SHIFT
    is_undefined = function in _DIVISIONS and not right
    is_out_of_range = function in _SHIFTS and not 0 <= right <= _MAX_SYMBOLIC_SHIFT
    if is_out_of_range and function is operator.lshift and right > _MAX_TERM_BITS:
        raise SolverLimitError  # The concrete result could exhaust memory.
    if is_undefined or is_out_of_range or bit_width > _MAX_TERM_BITS:
        return function(_concretize_number(left), _concretize_number(right))
    first, second = resize_term(first, bit_width), resize_term(second, bit_width)
    value = function(_get_value(left), _get_value(right))
    # z3's `%` takes the divisor's sign, as Python's does, but its `/` rounds towards zero.
    is_quotient = function is operator.floordiv
    term = (first - first % second) / second if is_quotient else function(first, second)
    if function not in _COMPARISONS:
        return SymbolicInteger(value, term, conditions)
    conditions.append(term if value else z3.Not(term))
    return value


def _define_operator(name: str, function: Callable[[Any, Any], Any]) -> None:
    def apply_forward(self: SymbolicInteger, other: Any) -> Any:
        return _apply_operator(function, self, other)

    def apply_reflected(self: SymbolicInteger, other: Any) -> Any:
        return _apply_operator(function, other, self)

    setattr(SymbolicInteger, f"__{name}__", apply_forward)
    if function not in _COMPARISONS:
        setattr(SymbolicInteger, f"__r{name}__", apply_reflected)


for _function in (
    *_LINEAR_OPERATORS,
    *_DIVISIONS,
    *_SHIFTS,
    operator.mul,
    operator.truediv,
    pow,
    divmod,
):
    _define_operator(_function.__name__.rstrip("_"), _function)


def explore_paths[Key](
    terms: Mapping[Key, Any],
) -> Iterator[tuple[dict[Key, SymbolicInteger], list[Any]]]:
    """Yield values for the variables in `terms`, and an empty list for the conditions of their run.

    Ends once every combination of values satisfies the conditions of some run.
    """
    if not terms:
        yield {}, []
        return
    solver = create_solver("QF_BV")
    while (status := solver.check()) == z3.sat:
        model, conditions = solver.model(), list[Any]()
        values = {key: read_integer(model, term) for key, term in terms.items()}
        yield (
            {key: SymbolicInteger(values[key], terms[key], conditions) for key in terms},
            conditions,
        )
        solver.add(z3.Not(z3.And(*conditions, True)))
    if status != z3.unsat:
        raise SolverLimitError


def read_integer(model: Any, term: Any) -> int:
    return model.eval(term, model_completion=True).as_signed_long()
