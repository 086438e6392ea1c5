"""Applies rules to a fixpoint with a greedy worklist driver."""

import os
from collections import Counter
from collections.abc import Callable, Mapping
from functools import cache

from xdsl.ir import Operation
from xdsl.traits import (
    IsolatedFromAbove,
    IsTerminator,
    MemoryEffect,
    NoMemoryEffect,
    SymbolOpInterface,
)
from xdsl.transforms.dead_code_elimination import would_be_trivially_dead

from vdialects.xdsl_internals import collect_nested_ops

from .analyses import share_analyses
from .debugging import get_matchers
from .matcher import Matcher
from .rule_set import RuleSet
from .rules import Rule, RuleError
from .worklist import Worklist

REPORT_VARIABLE = "VD_RULE_REPORT"
_BASE_REWRITE_LIMIT = 10_000
_MAX_REPORTED_REWRITES = 100
_MAX_SWEEPS = 1000

RewriteHistory = tuple[int, str, "RewriteHistory"] | None
"""The length of the rewrite chain that built an op, the last rule's name, and the prior history."""


def apply_greedily(rules: RuleSet, scope: Operation, *, reverse: bool = False) -> Counter[str]:
    """Rewrite the ops inside `scope` until no rule applies, and erase dead ops.

    Ops are visited in program order, outermost first, and the ops that a rewrite builds or affects
    come next. With `reverse`, the last and innermost come first. Returns each rule's firing count.
    """
    return apply_selected_rules(rules, rules, scope, reverse=reverse)


def apply_repeatedly(
    rules: RuleSet, scope: Operation, cleanup: Callable[[], object] | None = None
) -> Counter[str]:
    """Call `apply_greedily` until no rule fires, for guards that read ops outside their pattern.

    The driver revisits an op only when an op of its pattern changes. `cleanup` runs after each
    sweep that fired a rule, and each sweep starts new analyses. Returns the total firing counts.
    """
    total_counts, counts = Counter[str](), Counter[str]()
    for _ in range(_MAX_SWEEPS):
        if not (counts := apply_greedily(rules, scope)):
            return total_counts
        total_counts += counts
        if cleanup is not None:
            cleanup()
    raise RuleError.from_op(scope, f"rules do not converge: {', '.join(sorted(counts))}")


def apply_selected_rules(
    rules: RuleSet, selected: RuleSet, scope: Operation, *, reverse: bool = False
) -> Counter[str]:
    """Like `apply_greedily` for the `selected` rules. The other `rules` can still be explained."""
    if not (ops := collect_nested_ops(scope, [])):
        return Counter()
    rewriter = Worklist(ops if reverse else ops[::-1], selected)
    with share_analyses():
        return record_firings(_rewrite_to_fixpoint(get_matchers(rules, selected), rewriter, scope))


def record_firings(firing_counts: Mapping[Rule, int]) -> Counter[str]:
    """Append `firing_counts` to the file that `VD_RULE_REPORT` names, and return them by name."""
    if firing_counts and (path := os.environ.get(REPORT_VARIABLE)):
        with open(path, "a", encoding="utf-8") as report:
            report.write("".join(f"{n} {rule.full_name}\n" for rule, n in firing_counts.items()))
    counts_by_name = Counter[str]()
    for rule, count in firing_counts.items():
        counts_by_name[rule.name] += count
    return counts_by_name


def _rewrite_to_fixpoint(
    matchers: Mapping[str, Matcher | None], rewriter: Worklist, scope: Operation
) -> Mapping[Rule, int]:
    """Empty the worklist, and return the firing counts. Raise `RuleError` on a cycle."""
    pending, built = rewriter.pending, rewriter.new_ops
    firing_counts: dict[Rule, int] = {}
    op_count = len(pending)
    histories: dict[int, RewriteHistory] = dict.fromkeys(pending)
    history: RewriteHistory = None
    # The worklist follows operands, which may be defined outside of `scope`.
    is_isolated = scope.has_trait(IsolatedFromAbove)
    while pending:
        key, op = pending.popitem()
        if op.parent is None or not (is_isolated or scope.is_ancestor(op.parent)):
            continue
        for result in op.results:
            if result.first_use is not None:
                break
        else:
            if op.results and (_is_pure(op.__class__) or would_be_trivially_dead(op)):
                rewriter.erase(op)
                continue
            if rewriter.region_root_names and op.next_op is None:
                rewriter.queue_parent(op)
        if (matcher := matchers[op.name]) is None or (rule := matcher(op, rewriter)) is None:
            continue
        firing_counts[rule] = firing_counts.get(rule, 0) + 1
        # An op that was inserted without the rewriter inherits the latest rewrite's history.
        history = extend_history(histories.pop(key, history), rule, op_count, built[-1:] or [op])
        while built:
            new_op = built.pop()
            if rule not in rewriter.lowerings:
                rule.verify_new_op(new_op)
            for inner in (
                reversed(collect_nested_ops(new_op, [new_op])) if new_op.regions else (new_op,)
            ):
                pending[id(inner)] = inner
                histories[id(inner)] = history
    return firing_counts


def extend_history(
    history: RewriteHistory, rule: Rule, op_count: int, ops: list[Operation]
) -> RewriteHistory:
    """Add a firing of `rule` to `history`. Raise `RuleError` at `ops[0]` if it is too long."""
    # The limit applies to each chain of rewrites. A rule may propagate across every op, and one op
    # may expand into very many, yet a cycle in a large program is detected in seconds.
    history = (history[0] + 1 if history else 1, rule.name, history)
    if history[0] > _BASE_REWRITE_LIMIT + op_count:
        raise RuleError.from_op(ops[0], f"rules do not converge: {_format_rule_cycle(history)}")
    return history


@cache
def _is_pure(cls: type[Operation]) -> bool:
    """Return whether every unused op of `cls` is dead, which avoids a query for each op."""
    effects = cls.get_traits_of_type(MemoryEffect)
    return (
        bool(effects)
        and all(isinstance(effect, NoMemoryEffect) for effect in effects)
        and not cls.has_trait(IsTerminator)
        and not cls.has_trait(SymbolOpInterface)
    )


def _format_rule_cycle(history: RewriteHistory) -> str:
    recent_names: list[str] = []
    while history is not None and len(recent_names) < _MAX_REPORTED_REWRITES:
        _, name, history = history
        recent_names.append(name)
    names = list(dict.fromkeys(reversed(recent_names)))
    start = names.index(min(names))
    return " -> ".join(names[start:] + names[: start + 1])
