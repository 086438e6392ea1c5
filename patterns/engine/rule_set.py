"""Orders rules by benefit, and matches them against an op."""

from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Any, cast

from xdsl.ir import Operation
from xdsl.pattern_rewriter import PatternRewriter, RewritePattern

from .matcher import Matcher, compile_matcher
from .rules import Rule
from .terms import Term


class _MatcherCache(dict[str, Matcher | None]):
    """Maps op names to matchers, which are compiled on first use to keep imports fast."""

    def __init__(self, by_root: dict[str, list[Rule]]) -> None:
        super().__init__()
        self.by_root = by_root

    def __missing__(self, name: str) -> Matcher | None:
        rules = self.by_root.get(name)
        self[name] = matcher = compile_matcher(name, rules) if rules else None
        return matcher


class RuleSet(RewritePattern):
    """Rules ordered by descending benefit, then by definition order. `+` joins two sets."""

    def __init__(self, rules: Iterable[Rule]) -> None:
        self.rules = tuple(dict.fromkeys(rules))
        """The rules, in the order in which they were given."""
        self.required = frozenset[Rule]()
        """The rules that `require` has marked."""
        self._subsets: dict[tuple[Rule, ...], RuleSet] = {}
        self.by_root: dict[str, list[Rule]] = {}
        for rule in sorted(self.rules, key=lambda rule: -rule.benefit):
            for root_name in rule.root_names:
                self.by_root.setdefault(root_name, []).append(rule)
        self.matchers = _MatcherCache(self.by_root)

    @staticmethod
    def of_module(namespace: dict[str, Any]) -> RuleSet:
        """Return the set of all rules in `namespace`, a module's `globals()`."""
        return RuleSet(value for value in namespace.values() if isinstance(value, Rule))

    def __add__(self, other: RuleSet) -> RuleSet:
        return RuleSet(self.rules + other.rules)._with_required(self.required | other.required)

    def _with_required(self, required: frozenset[Rule]) -> RuleSet:
        self.required = required.intersection(self.rules)
        return self

    def require(self, *rules: Rule) -> RuleSet:
        """Return a copy in which `rules`, by default all, are lowerings that later stages need.

        They still run after `max_rewrites`, do not count towards it, and a pipeline cannot disable
        them. Their new ops are not verified, as a lowering may convert types in several steps.
        """
        return RuleSet(self.rules)._with_required(self.required.union(rules or self.rules))

    def select(self, predicate: Callable[[Rule], bool]) -> RuleSet:
        """Return the set of the rules that satisfy `predicate`. Its decision trees are reused."""
        if (rules := tuple(filter(predicate, self.rules))) == self.rules:
            return self
        if rules not in self._subsets:
            self._subsets[rules] = RuleSet(rules)._with_required(self.required)
        return self._subsets[rules]

    @cached_property
    def depth(self) -> int:
        """The nesting depth of the deepest pattern, in ops."""
        patterns = (pattern for member in self.rules for pattern in member.patterns)
        return max((p.depth for p in patterns if isinstance(p, Term)), default=1)

    @cached_property
    def region_root_names(self) -> frozenset[str]:
        """The names of the ops whose regions some pattern matches."""
        patterns = (p for member in self.rules for p in member.patterns if isinstance(p, Term))
        return frozenset(t.op.name for p in patterns for t in p.walk_terms() if t.regions)

    @cached_property
    def depends_on_use_counts(self) -> bool:
        """Whether erasing an op may make the guard of a rule hold elsewhere."""
        return any(
            member.guard is not None and member.guard.depends_on_use_counts for member in self.rules
        )

    def apply_first_match(self, op: Operation, rewriter: PatternRewriter) -> Rule | None:
        """Apply the first rule that rewrites `op`, and return that rule."""
        matcher = self.matchers[op.name]
        return matcher and matcher(op, rewriter)

    def match_and_rewrite(self, op: Operation, rewriter: PatternRewriter, /) -> None:
        """Apply the first rule that rewrites `op`, under one of xDSL's drivers."""
        if (matcher := self.matchers[op.name]) is None:
            return
        new_ops: list[Operation] = []
        rewriter.operation_insertion_handler.append(new_ops.append)
        try:
            rule = matcher(op, rewriter)
        finally:
            rewriter.operation_insertion_handler.pop()
        for new_op in new_ops if rule and rule not in self.required else ():
            cast(Rule, rule).verify_new_op(new_op)
