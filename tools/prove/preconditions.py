"""Turns the analysis tests in a rule's guard into preconditions of its proof."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from xdsl.ir import Operation, SSAValue
from xdsl.pattern_rewriter import PatternRewriter
from xdsl.rewriter import InsertPoint

from vdialects.upstream.types import get_element_bit_width

from ...patterns.analysis.ranges import get_signed_range
from ...patterns.builder import OpBuilder
from ...patterns.engine import Rule
from ...patterns.engine.conditions import ASSUMED_TESTS, AnalysisTest, Captures

type _Range = tuple[SSAValue, int, int]


@dataclass(frozen=True, eq=False)
class _ConditionalRule(Rule):
    """Rewrites `old` to `select(in_range, new, old)`, so only values in range are compared."""

    ranges: list[_Range] = field(default_factory=list[_Range])
    """The ranges that the latest evaluation of the guard assumed."""

    def replace_root(
        self,
        matched: Sequence[Operation],
        result: Any,
        rewriter: PatternRewriter,
        build: OpBuilder | None,
    ) -> None:
        root = matched[0]
        original = root.clone()
        after = OpBuilder.at(InsertPoint.after(root))
        after.insert(original)
        tests = [test for range in self.ranges for test in _build_range_tests(*range, after)]
        for value, kept in zip(root.results, original.results, strict=True):
            uses, chosen = list(value.uses), value
            for test in tests:
                chosen = after.select(test, chosen, kept)
            for use in uses:
                use.operation.operands[use.index] = chosen
        super().replace_root(matched, result, rewriter, build)


def _build_range_tests(value: SSAValue, low: int, high: int, build: OpBuilder) -> list[SSAValue]:
    least, greatest = get_signed_range(get_element_bit_width(value.type))
    if low > greatest or high < least:
        return [build.compare("ne", value, value)]
    limits = ("sge", max(low, least)), ("sle", min(high, greatest))
    return [build.compare(order, value, build.constant(n, value.type)) for order, n in limits]


def _assume_tests(rule: Rule, tests: frozenset[AnalysisTest]) -> Rule:
    guard, ranges = rule.guard, list[_Range]()
    assert guard is not None
    ordered_tests = sorted(tests, key=lambda test: test.text)

    def is_satisfied(captures: Captures) -> bool:
        if not guard.predicate({**captures, ASSUMED_TESTS: tests}):
            return False
        ranges[:] = [
            (captures[test.capture_name], *test.get_bounds(captures))
            for test in ordered_tests
            if test.capture_name is not None
        ]
        return True

    variant = replace(rule, guard=replace(guard, predicate=is_satisfied))
    if all(test.capture_name is None for test in tests):
        return variant
    return _ConditionalRule(**vars(variant), ranges=ranges)


def generate_variants(rule: Rule) -> Iterator[Rule]:
    """Yield `rule` once for each set of analysis tests under which its guard may hold."""
    if rule.guard is None or not any(rule.guard.assumptions):
        yield rule
    else:
        yield from (_assume_tests(rule, tests) for tests in rule.guard.assumptions)
