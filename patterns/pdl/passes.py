"""The pass `vd-apply-pdl`."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation
from xdsl.pattern_rewriter import (
    GreedyRewritePatternApplier,
    PatternRewriter,
    PatternRewriteWalker,
    RewritePattern,
)

from ..engine import Rule, RuleError, RulePass, RuleSet
from ..engine.debugging import get_matchers
from ..engine.driver import RewriteHistory, extend_history, record_firings
from ..engine.matcher import Matcher
from .compiler import compile_pdl, load_pdl_file


class _TreePattern(RewritePattern):
    """Applies decision trees under xDSL's walker, verifies new ops and detects cycles."""

    def __init__(self, matchers: Mapping[str, Matcher | None], op_count: int) -> None:
        self.matchers, self.op_count = matchers, op_count
        self.firing_counts = Counter[Rule]()
        self.histories: dict[Operation, RewriteHistory] = {}
        self.new_ops: list[Operation] = []
        self.error: RuleError | None = None

    def match_and_rewrite(self, op: Operation, rewriter: PatternRewriter, /) -> None:
        if self.error is not None or (matcher := self.matchers[op.name]) is None:
            return
        try:
            if (rule := matcher(op, rewriter)) is not None:
                self._record_rewrite(rule, op)
        except RuleError as error:  # The walker would wrap it, with a dump of the module.
            self.error = error

    def _record_rewrite(self, rule: Rule, root: Operation) -> None:
        self.firing_counts[rule] += 1
        ops = [*self.new_ops, root]
        history = extend_history(self.histories.pop(root, None), rule, self.op_count, ops)
        self.histories.update((op, history) for op in ops if op.parent is not None)
        while self.new_ops:
            rule.verify_new_op(self.new_ops.pop())


@dataclass(frozen=True)
class ApplyPDLPass(RulePass):
    """Compile PDL patterns to decision trees and apply them, with the results of `apply-pdl`."""

    name = "vd-apply-pdl"
    pdl_file: str | None = None
    """The file that holds the patterns. Without it, they are those in the module itself."""

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        rules = compile_pdl(op, ctx) if self.pdl_file is None else load_pdl_file(self.pdl_file, ctx)
        self.apply_patterns(rules, op)

    def apply_patterns(self, rules: RuleSet, op: ModuleOp) -> None:
        """Apply the compiled `rules` to `op`, in the order in which `apply-pdl` would."""
        matchers = get_matchers(rules, self.select_rules(rules))
        pattern = _TreePattern(matchers, sum(1 for _ in op.walk()))
        # The walker is xDSL's, because overlapping patterns depend on the order of visits.
        walker = PatternRewriteWalker(GreedyRewritePatternApplier([pattern]))
        walker.listener.operation_insertion_handler.append(pattern.new_ops.append)
        walker.rewrite_module(op)
        if pattern.error is not None:
            raise pattern.error
        record_firings(pattern.firing_counts)
