"""Defines the `Guard` class, and arithmetic on captures, whose comparisons are guards."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from importlib import import_module
from typing import Any

from .flags import NO_FLAGS

operator: Any = import_module("operator")  # Its stubs type the operands too narrowly.

Captures = Mapping[str, Any]
"""The values that a match bound, by variable name. `root` is the matched op."""
ASSUMED_TESTS = "assumed tests"
"""The key under which the prover adds the analysis tests that hold to the captures."""


@dataclass(frozen=True, eq=False)
class AnalysisTest:
    """A test that reads ops outside the match, so the prover assumes it instead of running it.

    With `capture_name`, it establishes that this integer lies in `low..high`, read as signed.
    Without, it only decides whether the rewrite pays, so the rule must hold regardless.
    """

    text: str
    capture_name: str | None = None
    low: Expression | int = 0
    high: Expression | int = 0

    def get_bounds(self, captures: Captures) -> tuple[int, int]:
        return evaluate_expression(self.low, captures), evaluate_expression(self.high, captures)

    def to_guard(self, predicate: Callable[[Captures], bool], *names: str) -> Guard:
        """Return the guard that runs `predicate`, which reads the captures `names` as well."""

        def get_answer(captures: Captures) -> bool:
            assumed = captures.get(ASSUMED_TESTS)
            return predicate(captures) if assumed is None else self in assumed

        bounds = Call("", max, (self.low, self.high))
        read_names = bounds.capture_names.union(names, filter(None, [self.capture_name]))
        return Guard(
            self.text, get_answer, read_names, flags=NO_FLAGS, assumptions=(frozenset([self]),)
        )


@dataclass(frozen=True)
class Guard:
    """A condition on a match. `&` and `|` combine guards, and `~` negates one."""

    text: str
    """The condition, as `vd-rules list` shows it."""
    predicate: Callable[[Captures], bool]
    """Returns whether the guard holds, given the captures by name."""
    capture_names: frozenset[str] = frozenset()
    """The names of the captures that `predicate` reads."""
    depends_on_use_counts: bool = False
    """Whether erasing an op outside the match may change the result of `predicate`."""
    boundaries: tuple[Any, ...] = ()
    """The numbers and types that the guard tests for, which the prover therefore tries."""
    flags: frozenset[str] | None = None
    """The fast-math flags that the guard tests outside of `capture_names`, or None if unknown."""
    assumptions: tuple[frozenset[AnalysisTest], ...] = (frozenset(),)
    """The alternative sets of analysis tests under which the guard may hold."""
    conjuncts: tuple[Guard, ...] = ()
    """The guards that `&` joined into this one, so that an explanation can name the false one."""

    def __and__(self, other: Guard) -> Guard:
        first, second = self.predicate, other.predicate
        assumptions = [a | b for a in self.assumptions for b in other.assumptions]
        guard = self._combine_guards(
            other, f"{self.text} and {other.text}", lambda c: first(c) and second(c), assumptions
        )
        conjuncts = (self.conjuncts or (self,)) + (other.conjuncts or (other,))
        return replace(guard, conjuncts=conjuncts)

    def __or__(self, other: Guard) -> Guard:
        first, second = self.predicate, other.predicate
        assumptions = [*self.assumptions, *other.assumptions]
        return self._combine_guards(
            other, f"({self.text} or {other.text})", lambda c: first(c) or second(c), assumptions
        )

    def __invert__(self) -> Guard:
        subsets = [frozenset[AnalysisTest]()]
        for test in sorted(subsets[0].union(*self.assumptions), key=lambda test: test.text):
            subsets += [subset | {test} for subset in subsets]
        return self._combine_guards(
            self, f"not ({self.text})", lambda c: not self.predicate(c), subsets
        )

    def __bool__(self) -> bool:
        raise TypeError("join guards with &, | and ~: `and`, `or` and `not` would drop one")

    def _combine_guards(
        self,
        other: Guard,
        text: str,
        predicate: Callable[[Captures], bool],
        assumptions: list[frozenset[AnalysisTest]],
    ) -> Guard:
        depends_on_use_counts = self.depends_on_use_counts or other.depends_on_use_counts
        boundaries = self.boundaries + other.boundaries
        flags = None if self.flags is None or other.flags is None else self.flags | other.flags
        return Guard(
            text,
            predicate,
            self.capture_names | other.capture_names,
            depends_on_use_counts,
            boundaries,
            flags,
            tuple(dict.fromkeys(assumptions)),
        )


class Expression:
    """A number computed from captures, such as `c * d + 1`. Comparing it gives a guard."""

    @property
    def capture_names(self) -> frozenset[str]:
        """The names of the captures that `evaluate` reads."""
        raise NotImplementedError

    def evaluate(self, captures: Captures) -> Any:
        """Return the value for one match."""
        raise NotImplementedError

    def __add__(self, other: Expression | float) -> Expression:
        return Call("({} + {})", operator.add, (self, other))

    def __sub__(self, other: Expression | float) -> Expression:
        return Call("({} - {})", operator.sub, (self, other))

    def __rsub__(self, other: float) -> Expression:
        return Call("({} - {})", operator.sub, (other, self))

    def __mul__(self, other: Expression | float) -> Expression:
        return Call("({} * {})", operator.mul, (self, other))

    def __floordiv__(self, other: Expression | float) -> Expression:
        return Call("({} // {})", operator.floordiv, (self, other))

    def __mod__(self, other: Expression | float) -> Expression:
        return Call("({} % {})", operator.mod, (self, other))

    def __lshift__(self, other: Expression | float) -> Expression:
        return Call("({} << {})", operator.lshift, (self, other))

    def __rlshift__(self, other: float) -> Expression:
        return Call("({} << {})", operator.lshift, (other, self))

    def __neg__(self) -> Expression:
        return Call("-{}", operator.neg, (self,))

    def __lt__(self, other: Expression | float) -> Guard:
        return Call("{} < {}", operator.lt, (self, other)).to_guard()

    def __le__(self, other: Expression | float) -> Guard:
        return Call("{} <= {}", operator.le, (self, other)).to_guard()

    def __gt__(self, other: Expression | float) -> Guard:
        return Call("{} > {}", operator.gt, (self, other)).to_guard()

    def __ge__(self, other: Expression | float) -> Guard:
        return Call("{} >= {}", operator.ge, (self, other)).to_guard()


@dataclass(frozen=True)
class Call(Expression):
    """Applies `function` to `arguments`, which are expressions or literals."""

    template: str
    """The text, with `{}` for each argument."""
    function: Callable[..., Any]
    arguments: tuple[Any, ...]

    @property
    def capture_names(self) -> frozenset[str]:
        expressions = (a for a in self.arguments if isinstance(a, Expression))
        return frozenset(name for expression in expressions for name in expression.capture_names)

    def evaluate(self, captures: Captures) -> Any:
        return self.function(*[evaluate_expression(a, captures) for a in self.arguments])

    def to_guard(self) -> Guard:
        """Return the guard that holds when this call's result is true."""
        numbers = tuple(a for a in self.arguments if isinstance(a, int | float))
        return Guard(
            str(self), self.evaluate, self.capture_names, boundaries=numbers, flags=NO_FLAGS
        )

    def __str__(self) -> str:
        return self.template.format(*self.arguments)


def evaluate_expression(expression: object, captures: Captures) -> Any:
    """Return the value of `expression`. A literal is its own value."""
    return expression.evaluate(captures) if isinstance(expression, Expression) else expression
