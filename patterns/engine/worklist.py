"""Provides the rewriter that rules receive, which queues the ops affected by each rewrite."""

from collections.abc import Sequence
from typing import Any, cast

from xdsl.builder import InsertOpInvT
from xdsl.ir import Operation, OpResult, SSAValue
from xdsl.pattern_rewriter import PatternRewriter
from xdsl.rewriter import InsertPoint

from vdialects.xdsl_internals import (
    collect_nested_ops,
    collect_users,
    erase_flat_op,
    get_operands,
    link_op_before,
    redirect_uses,
)

from .rule_set import RuleSet


class Worklist(PatternRewriter):
    def __init__(self, ops: Sequence[Operation], rules: RuleSet) -> None:
        """Queue `ops`. The last one is visited first."""
        super().__init__(InsertPoint.before(ops[0]))
        # A dict pops its newest key, and holds each op once. Hashing an op itself is slow.
        self.pending = dict(zip(map(id, ops), ops, strict=True))
        self.new_ops: list[Operation] = []
        self.user_depth = rules.depth - 1
        """The maximum def-use distance from a changed op to the root of a pattern on it."""
        self.lowerings = rules.required
        """The rules whose new ops may have types that a later rewrite converts."""
        self.depends_on_use_counts = rules.depends_on_use_counts
        self.region_root_names = rules.region_root_names
        self.operation_insertion_handler.append(self.new_ops.append)

    def handle_operation_modification(self, op: Operation) -> None:
        collect_users(op, self.user_depth, self.pending)

    def queue_parent(self, op: Operation) -> None:
        """Queue the op around `op`, if a pattern matches its regions."""
        if (parent := op.parent_op()) is not None and parent.name in self.region_root_names:
            collect_users(parent, self.user_depth, self.pending)

    def insert(self, op: InsertOpInvT, insertion_point: InsertPoint | None = None) -> InsertOpInvT:
        point = insertion_point or self.insertion_point
        next_op, block = point.insert_before, point.block
        is_single_new_op = getattr(op, "regions", None) == () and cast(Any, op).parent is None
        if not is_single_new_op or next_op is None or next_op.parent is not block or self.name_hint:
            return super().insert(op, point)
        new_op = cast(Operation, op)
        link_op_before(new_op, next_op, block)
        self.new_ops.append(new_op)
        return op

    def replace(
        self,
        op: Operation,
        new_ops: Operation | Sequence[Operation],
        new_results: Sequence[SSAValue | None] | None = None,
        safe_erase: bool = True,
    ) -> None:
        if new_ops != () or new_results is None:
            return super().replace(op, new_ops, new_results, safe_erase)
        for old, new in zip(op.results, new_results, strict=True):
            if new is None or new is old:
                self.replace_all_uses_with(old, new, safe_erase)
            else:
                redirect_uses(old, new, self.user_depth, self.pending)
        self.erase(op, safe_erase)

    def _unlink_ops(self, ops: Sequence[Operation]) -> None:
        """Detach `ops[0]`, in which the others are nested, and queue the producers of all."""
        for inner in ops:
            self.pending.pop(id(inner), None)
            for operand in get_operands(inner):
                if operand.__class__ is OpResult:
                    producer = cast(Any, operand).op
                    self.pending.setdefault(id(producer), producer)
        if (op := ops[0]).parent is not None:
            if self.region_root_names:
                self.queue_parent(op)
            op.parent.detach_op(op)
        op.drop_all_references()

    def erase(self, op: Operation, safe_erase: bool = True) -> None:
        erased = collect_nested_ops(op, [op]) if op.regions else (op,)
        pending = self.pending
        if self.region_root_names or not erase_flat_op(op, pending):
            self._unlink_ops(erased)
        pending.pop(id(op), None)
        for result in op.results:
            if result.first_use is not None:
                result.erase(safe_erase)
        if self.depends_on_use_counts:
            for operand in (operand for inner in erased for operand in get_operands(inner)):
                if (user := operand.get_user_of_unique_use()) is not None:
                    collect_users(user, self.user_depth, pending)
