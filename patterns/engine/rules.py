"""Defines a rule, and applies its result to a matched op."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from inspect import getdoc, signature
from typing import Any, cast

from xdsl.ir import BlockArgument, Operation, OpResult, SSAValue
from xdsl.pattern_rewriter import PatternRewriter

from vdialects.errors import VdError, format_location

from ..builder import OpBuilder
from .conditions import Guard
from .declarations import get_result_count
from .emit import InvalidResultError, TermBuilder, compute_inherited_flags, create_builder_before
from .flags import NO_FLAGS
from .terms import Term, Variable
from .validation import Pattern, collect_captures, find_pattern_errors
from .verification import (
    collect_unnamed_properties,
    find_escaping_value,
    find_lost_properties,
    find_op_error,
    format_lost_property,
    has_custom_property,
)

DEFINED_RULE_NAMES = set[str]()
"""The names of all the rules so far, against which a pipeline checks its options."""
_SINGLE_RESULTS = frozenset[type]((OpResult, BlockArgument, Term, float, int))


class RuleError(VdError):
    """A rule is malformed or builds an invalid op, or the rules do not converge."""


@dataclass(frozen=True, eq=False)
class Rule:
    """A declarative rewrite: patterns, a guard, and a function that builds the replacement."""

    name: str
    reason: str
    """Why the rule holds: its function's docstring."""
    patterns: tuple[Pattern, ...]
    """The rule applies where any of these matches."""
    guard: Guard | None
    result: Callable[..., Any]
    """The function that returns the replacement."""
    parameters: tuple[str, ...]
    """The names of the captures that `result` takes."""
    benefit: int
    """Rules with a higher benefit are tried first."""

    @property
    def root_names(self) -> tuple[str, ...]:
        """The names of the ops that the rule may replace."""
        return tuple(
            dict.fromkeys((p.op if isinstance(p, Term) else p).name for p in self.patterns)
        )

    @property
    def module(self) -> str:
        """The name of the module that defines the rule."""
        return self.result.__module__

    @property
    def full_name(self) -> str:
        """The name, qualified by the module."""
        return f"{self.module}.{self.name}"

    @cached_property
    def _pattern_summary(self) -> tuple[dict[str, list[str]], bool]:
        """The properties that the patterns leave unnamed, and whether they match a region."""
        terms = (t for p in self.patterns if isinstance(p, Term) for t in p.walk_terms())
        return collect_unnamed_properties(self.patterns), any(term.regions for term in terms)

    def replace_root(
        self,
        matched: Sequence[Operation],
        result: Any,
        rewriter: PatternRewriter,
        build: OpBuilder | None,
    ) -> None:
        """Replace the results of `matched[0]` by `result`, building its terms and numbers."""
        root = matched[0]
        terms_builder = None if build is None else TermBuilder(build, matched)
        unnamed, has_regions = self._pattern_summary
        try:
            for op_name, name in find_lost_properties(result, unnamed) if unnamed else ():
                if any(op.name == op_name and has_custom_property(op, name) for op in matched):
                    raise InvalidResultError(format_lost_property(op_name, name))
            if result.__class__ is tuple and not result and not _has_uses(root):
                return rewriter.erase(root)
            if result.__class__ is Term and len(root.results) != 1:
                values = self._build_whole_op(matched, result, rewriter, terms_builder)
            else:
                values = self._build_values(matched, result, rewriter, terms_builder)
            for op in matched if has_regions else ():
                if (value := find_escaping_value(op, values)) is not None:
                    name = f"%{value.name_hint}" if value.name_hint else "a value"
                    raise InvalidResultError(f"{name} outside its region of {op.name}")
        except InvalidResultError as error:
            raise self._make_result_error(root, str(error)) from None
        rewriter.replace(root, (), values)

    def verify_new_op(self, op: Operation) -> None:
        """Raise a `RuleError` that names this rule if `op`, which it built, is invalid."""
        if op.parent is not None and (error_message := find_op_error(op)) is not None:
            location = format_location(op)
            raise RuleError(f"{location}: rule {self.name} built an invalid {error_message}")

    def _build_whole_op(
        self,
        matched: Sequence[Operation],
        term: Term,
        rewriter: PatternRewriter,
        builder: TermBuilder | None,
    ) -> Sequence[SSAValue]:
        """Build `term` with the result types of the root, which has none or several."""
        root = matched[0]
        if (count := get_result_count(term.op)) not in (None, len(root.results)):
            raise self._make_result_error(root, f"{count} values for {len(root.results)} results")
        builder = builder or TermBuilder(create_builder_before(root, rewriter), matched)
        flags = compute_inherited_flags(term, matched)
        types = term.type if term.type.__class__ is tuple else root.result_types
        return builder.build_op(term, types, flags).results

    def _build_values(
        self,
        matched: Sequence[Operation],
        result: Any,
        rewriter: PatternRewriter,
        builder: TermBuilder | None,
    ) -> Sequence[SSAValue]:
        root = matched[0]
        is_single_result = result.__class__ in _SINGLE_RESULTS or not isinstance(result, Sequence)
        terms = cast(Sequence[Any], (result,) if is_single_result else result)
        if len(terms) != len(root.results):
            raise self._make_result_error(
                root, f"{len(terms)} values for {len(root.results)} results"
            )
        values: list[SSAValue] = []
        for term, old_result in zip(terms, root.results, strict=False):
            if term is old_result:
                raise self._make_result_error(root, "the op's own result; return None to decline")
            if term.__class__ is not OpResult and term.__class__ is not BlockArgument:
                builder = builder or TermBuilder(create_builder_before(root, rewriter), matched)
                flags = (
                    compute_inherited_flags(term, matched) if isinstance(term, Term) else NO_FLAGS
                )
                term = builder.build_value(term, old_result.type, flags)
            values.append(term)
        return values

    def _make_result_error(self, root: Operation, description: str) -> RuleError:
        return RuleError.from_op(root, f"rule {self.name} returned {description}")


def _has_uses(op: Operation) -> bool:
    return any(result.first_use is not None for result in op.results)


def rule(
    *patterns: Pattern, when: Guard | None = None, benefit: int = 0, name: str | None = None
) -> Callable[[Callable[..., Any]], Rule]:
    """Return a decorator that makes a function the replacement for `patterns`: terms or op classes.

    The function's parameters name captures; `root` is the matched op and `build` an `OpBuilder`
    that inserts before it. It returns a term, value or number (a sequence of them unless the op has
    exactly one result), or one term with as many results as the op, or None to decline before it
    has built anything. Its docstring says why the rule holds.

    If a pattern leaves a property unnamed, the function is called once here with variables as its
    arguments, to find a result that loses the property.
    """

    def define_rule(result: Callable[..., Any]) -> Rule:
        rule_name, parameters = name or result.__name__, tuple(signature(result).parameters)
        if error_message := next(_find_rule_errors(patterns, when, result, parameters), None):
            code = result.__code__
            raise RuleError(
                f"{code.co_filename}:{code.co_firstlineno}: rule {rule_name}: {error_message}"
            )
        DEFINED_RULE_NAMES.add(rule_name)
        return Rule(rule_name, getdoc(result) or "", patterns, when, result, parameters, benefit)

    return define_rule


def _find_rule_errors(
    patterns: Sequence[Pattern],
    guard: object,
    result: Callable[..., Any],
    parameters: Sequence[str],
) -> Iterator[str]:
    if not patterns:
        yield "it needs a pattern"
    if guard is not None and not isinstance(guard, Guard):
        yield f"`when` takes a guard, such as python(predicate), not {guard!r}"
    guard_captures = sorted(guard.capture_names) if isinstance(guard, Guard) else []
    for pattern in patterns:
        yield from find_pattern_errors(pattern)
        captured = {"root", *(name for name, _ in collect_captures(pattern))}
        text = pattern if isinstance(pattern, Term) else pattern.name
        for name in parameters:
            if name not in captured and name != "build":
                yield f"it takes {name}, which {text} does not capture"
        for name in guard_captures:
            if name not in captured:
                yield f"its guard reads {name}, which {text} does not capture"
    if {"root", "build"}.isdisjoint(parameters) and (
        unnamed := collect_unnamed_properties(patterns)
    ):
        replacement = None
        with suppress(Exception):  # The function needs real values, so the rewrite checks instead.
            replacement = result(*map(Variable, parameters))
        for op_name, name in find_lost_properties(replacement, unnamed):
            yield f"it returns {format_lost_property(op_name, name)}"
