"""Defines the base classes of passes that apply rules."""

from collections import Counter
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from contextvars import ContextVar
from dataclasses import dataclass
from functools import wraps
from typing import Any

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation
from xdsl.passes import ModulePass

from .debugging import check_rule_names, debug_rules
from .driver import apply_selected_rules
from .rule_set import RuleSet

type _Apply = Callable[[Any, Context, ModuleOp], None]
_RUNNING_PASS = ContextVar[object]("running pass", default=None)


@dataclass(frozen=True, kw_only=True)
class RulePass(ModulePass):
    """Base class that adds the rule options to a pass whose `apply` calls `apply_rules`."""

    enable: tuple[str, ...] = ()
    """Run only these rules."""
    disable: tuple[str, ...] = ()
    """Do not run these rules."""
    report: bool = False
    """Print how often each rule fired, on standard error."""
    explain: str | None = None
    """Print, for each op that this rule was tried on, which sub-pattern or guard failed."""
    explain_at: str | int | None = None
    """Explain only ops at `line`, `"line:column"`, `"file:line"`, `"%name"` or `"@function"`."""
    max_rewrites: int | None = None
    """Stop after this many rewrites, and print the last. Required lowerings still run."""

    def __init_subclass__(cls, **keywords: Any) -> None:
        super().__init_subclass__(**keywords)
        if "apply" in vars(cls):
            cls.apply = _add_debugging(vars(cls)["apply"])  # pyright: ignore[reportAttributeAccessIssue]

    def apply_rules(
        self,
        rules: RuleSet,
        scope: Operation,
        *,
        reverse: bool = False,
        all_rules: RuleSet | None = None,
    ) -> Counter[str]:
        """Call `apply_greedily` with the `rules` that the options select, and return its counts.

        A pass that runs several sets gives their sum as `all_rules`, which the options may name.
        """
        selected = self.select_rules(rules, all_rules)
        with nullcontext() if _RUNNING_PASS.get() is self else self._debug_rules():
            return apply_selected_rules(rules, selected, scope, reverse=reverse)

    def select_rules(self, rules: RuleSet, all_rules: RuleSet | None = None) -> RuleSet:
        """Return the `rules` that `enable` and `disable` leave. Their names are in `all_rules`."""
        if names := (*self.enable, *self.disable, *filter(None, [self.explain])):
            check_rule_names(self.name, names, [rule.name for rule in (all_rules or rules).rules])
        return rules.select(lambda rule: self._is_rule_enabled(rule.name)) if names else rules

    def _is_rule_enabled(self, name: str) -> bool:
        return name not in self.disable and (not self.enable or name in self.enable)

    def _get_debug_options(self) -> dict[str, Any]:
        options = {n: getattr(self, n) for n in ("explain", "explain_at", "max_rewrites")}
        return options | {"report": self.report or None}

    def _debug_rules(self) -> AbstractContextManager[None]:
        options = {k: v for k, v in self._get_debug_options().items() if v is not None}
        return debug_rules(self.name, **options) if options else nullcontext()


def _add_debugging(apply: _Apply) -> _Apply:
    """Return an `apply` whose options span all the runs of the driver that it makes."""

    @wraps(apply)
    def apply_with_options(self: Any, ctx: Context, op: ModuleOp) -> None:
        if _RUNNING_PASS.get() is self:  # A subclass called `super().apply`.
            return apply(self, ctx, op)
        with _RUNNING_PASS.set(self), self._debug_rules():
            apply(self, ctx, op)

    return apply_with_options


@dataclass(frozen=True, kw_only=True)
class RulePipeline(RulePass):
    """Base class of a pass that runs other passes. The rule options apply to all of them."""

    def _get_debug_options(self) -> dict[str, Any]:
        selection = {"enable": self.enable or None, "disable": self.disable or None}
        return super()._get_debug_options() | selection
