"""Defines plans: DAGs of ops that are not built yet. The plan that is costed is the one emitted."""

from collections import deque
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, cast

from xdsl.dialects import arith, llvm, ub, vector
from xdsl.dialects.builtin import BytesAttr, DenseArrayBase, DenseIntOrFPElementsAttr, i32, i64
from xdsl.ir import Attribute, Operation, OpResult, SSAValue
from xdsl.pattern_rewriter import PatternRewriter
from xdsl.rewriter import InsertPoint

from vdialects.upstream import create_op
from vdialects.upstream.constants import unpack_numbers
from vdialects.upstream.llvm.ops import ExtractElementOp
from vdialects.upstream.types import match_vector

from ..attributes import create_constant_attribute
from ..builder import OpBuilder
from .costs import Mask


@dataclass(frozen=True, eq=False)
class Step:
    """One planned op. `detail` is a mask, a constant's bytes, or an elementwise op to clone."""

    kind: Literal["shuffle", "insert", "extract", "splat", "poison", "undef", "constant", "compute"]
    type: Attribute
    operands: tuple[Plan, ...]
    detail: Mask | bytes | Operation
    cost: float


Plan = SSAValue | Step
LaneOrigin = tuple[Plan, int] | None
"""A source and a lane index in it, or None for poison."""
Lanes = tuple[LaneOrigin, ...]


def plan_poison(type: Attribute) -> Step:
    return Step("poison", type, (), (), 0)


def walk_plans(plans: Iterable[Plan]) -> Iterator[Plan]:
    """Yield each step and existing value that `plans` depend on, once."""
    pending = list(dict.fromkeys(plans))
    seen = set(pending)
    while pending:
        yield (node := pending.pop())
        for operand in node.operands if isinstance(node, Step) else ():
            if operand not in seen:
                seen.add(operand)
                pending.append(operand)


def sum_plan_costs(plans: Iterable[Plan]) -> float:
    """Return the total cost of `plans`, counting a shared step once."""
    return sum(node.cost for node in walk_plans(plans) if isinstance(node, Step))


class PlanEmitter:
    """Builds each step once, at its first use, in the `llvm` or the `vector` dialect."""

    def __init__(self, as_llvm: bool = False) -> None:
        self.as_llvm = as_llvm
        self.values: dict[Plan, SSAValue] = {}

    def emit_plan(self, plan: Plan, build: OpBuilder) -> SSAValue:
        pending = [plan]
        while pending:
            node = pending[-1]
            if not isinstance(node, Step):
                self.values[pending.pop()] = node
            elif node in self.values:
                pending.pop()
            elif missing := [operand for operand in node.operands if operand not in self.values]:
                pending += reversed(missing)
            else:
                operands = [self.values[operand] for operand in node.operands]
                self.values[node] = self._build_step(node, operands, build)
        return self.values[plan]

    def _build_step(self, step: Step, operands: Sequence[SSAValue], build: OpBuilder) -> SSAValue:
        type, detail = step.type, step.detail
        if isinstance(detail, Operation):
            keywords = {"attributes": detail.attributes}
            copy = create_op(detail.__class__, operands, [type], detail.properties, **keywords)
            return build.insert(copy).results[0]
        if isinstance(detail, bytes):
            value = (
                DenseIntOrFPElementsAttr(cast(Any, type), BytesAttr(detail))
                if match_vector(type) is not None
                else create_constant_attribute(unpack_numbers(detail, type)[0], type)
            )
            constant_class = llvm.ConstantOp if self.as_llvm else arith.ConstantOp
            return build(constant_class, type=type, value=value)
        if step.kind == "undef":
            return build(llvm.UndefOp, type=type)
        if step.kind == "poison":
            return build(llvm.PoisonOp if self.as_llvm else ub.PoisonOp, type=type)
        if step.kind == "splat":
            return build(vector.BroadcastOp, *operands, type=type)
        if step.kind == "shuffle":
            mask = DenseArrayBase.from_list(i32 if self.as_llvm else i64, detail)
            shuffle_class = llvm.ShuffleVectorOp if self.as_llvm else vector.ShuffleOp
            return build(shuffle_class, operands[0], operands[-1], type=type, mask=mask)
        is_insert, lane_index = step.kind == "insert", detail[0]
        if self.as_llvm:
            index = build(
                llvm.ConstantOp, type=i64, value=create_constant_attribute(lane_index, i64)
            )
            access_class = llvm.InsertElementOp if is_insert else ExtractElementOp
            return build(access_class, *operands, index, type=type)
        access_class = vector.InsertOp if is_insert else vector.ExtractOp
        return build(access_class, *operands[::-1], type=type, static_position=[lane_index])


def _sort_in_block_order(ops: Collection[Operation]) -> list[Operation]:
    """Sort `ops` by scanning outwards from one of them, as the block may far exceed their span."""
    before = after = next(iter(ops))
    ordered = deque([before])
    while len(ordered) < len(ops):
        before, after = before and before.prev_op, after and after.next_op
        if before is not None and before in ops:
            ordered.appendleft(before)
        if after is not None and after in ops:
            ordered.append(after)
    return list(ordered)


def replace_by_plans(
    plans: Mapping[OpResult, Plan], as_llvm: bool, build: OpBuilder, *, keep: Operation
) -> dict[SSAValue, SSAValue]:
    """Replace values of one block by their `plans`, each built before its value's defining op.

    Call this only inside a rule. Ops left unused are erased, except `keep`: the driver erases the
    rule's root.
    """
    rewriter, emitter = cast(PatternRewriter, build.builder), PlanEmitter(as_llvm)
    ops = _sort_in_block_order({old_value.op for old_value in plans})
    new_values: dict[SSAValue, SSAValue] = {}
    for op in ops:
        rewriter.insertion_point = InsertPoint.before(op)
        for old_value in filter(plans.__contains__, op.results):
            new_values[old_value] = emitter.emit_plan(
                plans[old_value], OpBuilder(rewriter, op.location)
            )
    for old_value, value in new_values.items():
        rewriter.replace_all_uses_with(old_value, value)
        value.name_hint = value.name_hint or old_value.name_hint
    for op in ops:
        if op is not keep and all(result.first_use is None for result in op.results):
            rewriter.erase(op)
    rewriter.insertion_point = InsertPoint.before(keep)
    return new_values
