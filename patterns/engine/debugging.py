"""Selects, counts, explains and limits the rewrites of every driver run in a pipeline."""

import sys
from collections import Counter
from collections.abc import Collection, Generator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from difflib import get_close_matches

from xdsl.ir import Operation
from xdsl.pattern_rewriter import PatternRewriter

from vdialects.errors import InputError

from ..debug_state import DEBUGGERS
from .explanation import explain_mismatch, format_op_position, is_at_position
from .matcher import Matcher
from .rule_set import RuleSet
from .rules import DEFINED_RULE_NAMES, Rule

_MAX_LISTED_NAMES = 40


@dataclass(eq=False)
class _Debugger:
    """The options of one `debug_rules` block, and what the driver has done inside it."""

    enable: Collection[str]
    disable: Collection[str]
    explain: str | None
    explain_at: str | None
    max_rewrites: int | None
    firing_counts: Counter[str] = field(default_factory=Counter[str])
    rewrite_count: int = 0
    """The number of firings of rules that are not required."""
    last_rewrite: str = ""
    explanations: dict[Operation, str] = field(default_factory=dict[Operation, str])
    rule_names: set[str] = field(default_factory=set[str])
    required_names: set[str] = field(default_factory=set[str])

    @property
    def remaining_count(self) -> int | None:
        return None if self.max_rewrites is None else self.max_rewrites - self.rewrite_count

    def is_enabled(self, rule: Rule) -> bool:
        return rule.name not in self.disable and (not self.enable or rule.name in self.enable)

    def is_explained(self, rule: Rule, op: Operation) -> bool:
        return rule.name == self.explain and (
            self.explain_at is None or is_at_position(op, self.explain_at)
        )

    def format_messages(self, report: bool) -> Generator[str]:
        for name, count in self.firing_counts.most_common() if report else ():
            yield f"{name} fired {count}"
        yield from dict.fromkeys(self.explanations.values())
        if self.explain is not None and not self.explanations:
            position = "" if self.explain_at is None else f" at {self.explain_at}"
            yield f"{self.explain} was not tried: it met no live op of its kind{position}"
        if self.last_rewrite:
            yield f"stopped after rewrite {self.max_rewrites}: {self.last_rewrite}"
        elif self.max_rewrites:
            yield f"finished after {self.rewrite_count} rewrites"


def check_rule_names(label: str, names: Sequence[str], known_names: Collection[str]) -> None:
    """Raise an `InputError` for the first of `names` that is not among `known_names`."""
    for name in names:
        if name not in known_names:
            if close_matches := get_close_matches(name, list(known_names), 1):
                hint = f"did you mean {close_matches[0]}?"
            elif len(known_names) <= _MAX_LISTED_NAMES:
                hint = f"it has {', '.join(known_names) or 'none'}"
            else:
                hint = "`vd-rules list` shows the names"
            raise InputError(f"{label} has no rule {name}; {hint}")


@contextmanager
def debug_rules(
    label: str = "the pipeline",
    *,
    enable: Collection[str] = (),
    disable: Collection[str] = (),
    report: bool = False,
    explain: str | None = None,
    explain_at: str | int | None = None,
    max_rewrites: int | None = None,
) -> Generator[None]:
    """Apply the options of `RulePass` to every run of the driver inside a `with` block.

    The rewrites of all runs count towards one `max_rewrites`. A required rule always runs, and is
    not counted. At the end of the block, messages that start with `label` go to standard error.
    """
    if max_rewrites is not None and max_rewrites < 0:
        raise InputError(f"{label}: max_rewrites must be at least 0, got {max_rewrites}")
    if explain is None and explain_at is not None:
        raise InputError(f"{label}: explain_at needs explain=<rule name>")
    position = None if explain_at is None else str(explain_at)
    debugger = _Debugger(enable, disable, explain, position, max_rewrites)
    token = DEBUGGERS.set((*DEBUGGERS.get(), debugger))
    try:
        yield
        # Passes import and create rules as they run, so only now are all the names known.
        names = [*enable, *disable, *filter(None, [explain])]
        check_rule_names(label, names, sorted(DEFINED_RULE_NAMES | debugger.rule_names))
        if required_names := debugger.required_names.intersection(disable):
            raise InputError(
                f"{label} cannot disable {min(required_names)}: later stages require this lowering"
            )
    except InputError:
        debugger = None
        raise
    finally:
        DEBUGGERS.reset(token)
        # After a crash too, as that may be the fault that is being bisected.
        for message in debugger.format_messages(report) if debugger else ():
            print(f"{label}: {message}", file=sys.stderr)


class _DebuggedMatchers(dict[str, Matcher | None]):
    """Maps op names to matchers that apply the options of `debuggers`."""

    def __init__(self, rules: RuleSet, selected: RuleSet, debuggers: Sequence[_Debugger]) -> None:
        super().__init__()
        self.rules, self.debuggers = rules, debuggers
        self.required = selected.select(lambda rule: rule in selected.required)
        self.selected = selected.select(
            lambda rule: rule in selected.required or all(d.is_enabled(rule) for d in debuggers)
        )
        for debugger in debuggers:
            debugger.rule_names.update(rule.name for rule in rules.rules)
            debugger.required_names.update(rule.name for rule in self.required.rules)

    def __missing__(self, name: str) -> Matcher | None:
        self[name] = matcher = self._apply_first_match if name in self.rules.by_root else None
        return matcher

    def _apply_first_match(self, op: Operation, rewriter: PatternRewriter) -> Rule | None:
        remaining_counts = [debugger.remaining_count for debugger in self.debuggers]
        active = self.required if 0 in remaining_counts else self.selected
        mismatches = [
            (debugger, rule, explain_mismatch(rule, op))
            for debugger in self.debuggers
            for rule in (self.rules.by_root[op.name] if debugger.explain else ())
            if debugger.is_explained(rule, op)
        ]
        position = format_op_position(op) if mismatches or 1 in remaining_counts else ""
        fired = active.apply_first_match(op, rewriter)
        for debugger, rule, mismatch in mismatches:
            outcome = "fired"
            if fired is not rule:
                outcome = f"did not fire: {mismatch or self._explain_match(rule, fired, active)}"
            debugger.explanations[op] = f"{position}: {rule.name} {outcome}"
        if fired is None:
            return None
        for debugger in self.debuggers:
            debugger.firing_counts[fired.name] += 1
            if fired not in active.required:
                debugger.rewrite_count += 1
                if debugger.remaining_count == 0:
                    debugger.last_rewrite = f"{fired.name} at {position}"
        return fired

    def _explain_match(self, rule: Rule, fired: Rule | None, active: RuleSet) -> str:
        """Return why `rule` did not fire although its pattern and guard hold."""
        if rule not in self.selected.rules:
            return "it matches, but is disabled"
        if rule not in active.rules:
            return "it matches, but max_rewrites is reached"
        if fired is not None:
            ranks = [(-r.benefit, active.rules.index(r)) for r in (fired, rule)]
            if ranks[0] < ranks[1]:
                return f"it matches, but {fired.name} is tried first and fired"
        return "it matches, but its function returned None"


def get_matchers(rules: RuleSet, selected: RuleSet) -> Mapping[str, Matcher | None]:
    """Return the matchers for the `selected` ones of `rules`, under the active options."""
    debuggers = DEBUGGERS.get()
    return _DebuggedMatchers(rules, selected, debuggers) if debuggers else selected.matchers
