"""Term rules for an elementwise op of several shuffles.

add(shuffle(a, m), shuffle(b, m))  ->  shuffle(add(a, b), m)
"""

from collections.abc import Sequence
from typing import cast

from xdsl.dialects import arith, llvm, math, vector
from xdsl.ir import Operation, OpResult, SSAValue

from vdialects.upstream.types import (
    match_vector,
)

from ...analysis.op_costs import get_op_cost
from ...builder import OpBuilder
from ...engine import (
    Op,
    RuleSet,
    is_profitable,
    rule,
    variables,
)
from ...machine import Machine
from ..costs import get_cost_table
from ..elementwise import can_merge, create_template, estimate_elementwise_cost, is_elementwise
from ..moves import find_move, get_constant_lane_bytes, get_vector_width, is_uniform
from ..planner import collect_sources
from ..plans import Plan, Step, sum_plan_costs, walk_plans
from .terms import (
    ASSOCIATIVE_OPS,
    COMMUTATIVE_OPS,
    create_planner,
    emit_plan,
    match_op,
    match_shuffle,
    plan_op,
    read_shuffled_lanes,
)

_BINARY_OPS = (
    *COMMUTATIVE_OPS,
    *(arith.SubiOp, arith.ShLIOp, arith.ShRUIOp, arith.ShRSIOp, arith.CmpiOp),
    *(arith.SubfOp, arith.DivfOp, arith.MinimumfOp, arith.MaximumfOp, arith.CmpfOp),
    *(llvm.SubOp, llvm.ShlOp, llvm.LShrOp, llvm.AShrOp, llvm.ICmpOp),
    *(llvm.FSubOp, llvm.FDivOp, llvm.VectorFMinOp, llvm.VectorFMaxOp, llvm.FCmpOp),
)
_TERNARY_OPS = (arith.SelectOp, math.FmaOp, vector.FMAOp, llvm.SelectOp, llvm.FMAOp)
_MAX_SINKING_DEPTH = 4
"""The number of elementwise ops below the root in which shuffles are looked for."""

a, b, c, d, y, z, mask, other_mask = variables("a b c d y z mask other_mask")
root, first, second = variables("root first second")


def _is_cheaper(root: Operation, plan: Plan | None) -> bool:
    """Return whether `plan` has fewer moves than the ops that it makes dead, and costs no more."""
    if plan is None:
        return False
    table, steps = get_cost_table(Machine.from_op(root)), list(walk_plans([plan]))
    dead_ops, saved_cost, saved_move_count = [root], 0.0, 0
    for op in dead_ops:
        value = op.results[0]
        if (move := find_move(value)) is not None:
            saved_cost += move.estimate_cost(table)
            saved_move_count += move.kind != "poison"
        else:
            saved_cost += estimate_elementwise_cost(table, op, get_vector_width(value.type))
        for operand in op.operands:
            if (
                isinstance(operand, OpResult)
                and operand.op.parent is root.parent
                and operand not in steps
                and operand.op not in dead_ops
                and len(operand.op.results) == 1
                and (move is None and (find_move(operand) or is_elementwise(operand)))
                and all(use.operation in dead_ops for use in operand.uses)
            ):
                dead_ops.append(operand.op)
    move_count = sum(isinstance(step, Step) and step.kind == "shuffle" for step in steps)
    return move_count < saved_move_count and sum_plan_costs([plan]) <= saved_cost


class _SinkingSearch:
    """Finds one mask that all shuffles in an elementwise expression share, to apply it last."""

    def __init__(self, root: Operation) -> None:
        self.root = root
        self.lanes: list[tuple[int, int] | None] = [None] * get_vector_width(root.results[0].type)
        """For each lane of the result, the index of the shuffles' source and of its lane."""
        self.widths: list[int] = []
        self.sources: dict[SSAValue, list[Plan]] = {}
        self.ops: dict[SSAValue, Operation] = {}

    def plan_expression(self, template: Operation, operands: Sequence[SSAValue]) -> Plan | None:
        """Plan `template` on `operands` as a shuffle of the expression on the shuffles' sources."""
        if not is_elementwise(self.root.results[0]):
            return None
        if not all(self._collect_operand(operand, 0) for operand in operands) or not self.widths:
            return None
        ops = [self.root, *self.ops.values()]
        # The op runs once for each source, which must not add lanes if there are two.
        if len(self.widths) > 1 and sum(self.widths) > len(self.lanes):
            return None
        if not all(can_merge([op], width) for op in ops for width in self.widths):
            return None
        # A select may be defined in a lane in which an operand is poison.
        if None in self.lanes and any(op.name.endswith(".select") for op in ops):
            return None
        parts: list[Plan] = []
        for index in range(len(self.widths)):
            if (part := self._plan_on_source(self.root, template, operands, index, {})) is None:
                return None
            parts.append(part)
        lanes = tuple(lane and (parts[lane[0]], lane[1]) for lane in self.lanes)
        return create_planner(self.root.results[0]).plan_vector(lanes)

    def _collect_operand(self, value: SSAValue, depth: int) -> bool:
        if value in self.sources or value in self.ops or match_vector(value.type) is None:
            return True
        if self._unify_mask(value) or is_uniform(value) or get_constant_lane_bytes(value):
            return True
        if depth == _MAX_SINKING_DEPTH or not is_elementwise(value):
            return False
        op = self.ops[value] = cast(OpResult, value).op
        # The lanes that a shuffle dropped may hold a divisor of 0.
        return not get_op_cost(op).can_trap and all(
            self._collect_operand(operand, depth + 1) for operand in op.operands
        )

    def _unify_mask(self, value: SSAValue) -> bool:
        """Add the lanes of the shuffle `value`, if they agree with those of the others."""
        if not (origins := read_shuffled_lanes(value)) or not (sources := collect_sources(origins)):
            return False
        widths = [get_vector_width(source.type) for source in sources]
        lanes = [origin and (sources.index(origin[0]), origin[1]) for origin in origins]
        pairs = list(zip(self.lanes, lanes, strict=True))
        if self.widths not in ([], widths) or any(p and q and p != q for p, q in pairs):
            return False
        self.lanes, self.widths, self.sources[value] = [p or q for p, q in pairs], widths, sources
        return True

    def _plan_on_source(
        self,
        op: Operation,
        template: Operation,
        operands: Sequence[SSAValue],
        index: int,
        plans: dict[SSAValue, Plan | None],
    ) -> Plan | None:
        for value in operands:
            if value in plans:
                continue
            if (inner_op := self.ops.get(value)) is not None:
                plans[value] = self._plan_on_source(
                    inner_op, inner_op, inner_op.operands, index, plans
                )
            else:
                plans[value] = self._plan_leaf(value, index)
        operand_plans = [plan for value in operands if (plan := plans[value]) is not None]
        if len(operand_plans) < len(operands):
            return None
        return plan_op(op, template, operand_plans, self.widths[index])

    def _plan_leaf(self, value: SSAValue, index: int) -> Plan | None:
        """Plan the vector that the shuffle turns into `value`, from its source at `index`."""
        if value in self.sources:
            return self.sources[value][index]
        if match_vector(value.type) is None:
            return value
        if (data := get_constant_lane_bytes(value)) is None:
            return value if get_vector_width(value.type) == self.widths[index] else None
        source_data: dict[int, bytes] = {}
        for lane, lane_data in zip(self.lanes, data, strict=True):
            if (
                lane
                and lane[0] == index
                and source_data.setdefault(lane[1], lane_data) != lane_data
            ):
                return None
        planner = create_planner(cast(OpResult, value))
        return planner.plan_constant([source_data.get(i) for i in range(self.widths[index])])


def _plan_sinking(root: Operation) -> Plan | None:
    return _SinkingSearch(root).plan_expression(root, root.operands)


def _is_sinking_cheaper(root: Operation) -> bool:
    return _is_cheaper(root, _plan_sinking(root))


# `commutative` only lets the shuffle be either operand. The plan keeps their order.
@rule(
    *(Op(cls, commutative=True)(match_shuffle(cls)(a, b, mask), y) for cls in _BINARY_OPS),
    *(Op(cls, commutative=True)(match_shuffle(cls)(a, b, mask), y, z) for cls in _TERNARY_OPS),
    when=is_profitable("one shuffle after {} is cheaper", _is_sinking_cheaper, root),
)
def sink_shuffles(root: Operation, build: OpBuilder):
    """An op that cannot trap commutes with a mask that is applied to all its operands."""
    plan = _plan_sinking(root)
    return plan and emit_plan(plan, root, build)


def _plan_regrouping(
    root: Operation, y: SSAValue, first: SSAValue, second: SSAValue
) -> Plan | None:
    template = create_template([root], keep_flags=False)
    plan = _SinkingSearch(root).plan_expression(template, [first, second])
    return plan and plan_op(root, template, [plan, y], get_vector_width(y.type))


def _is_regrouping_cheaper(root: Operation, y: SSAValue, first: SSAValue, second: SSAValue) -> bool:
    return _is_cheaper(root, _plan_regrouping(root, y, first, second))


@rule(
    *(
        match_op(cls)(
            match_op(cls)(y, match_shuffle(cls)(a, b, mask).named(first)),
            match_shuffle(cls)(c, d, other_mask).named(second),
        )
        for cls in ASSOCIATIVE_OPS
    ),
    when=is_profitable(
        "{0} is cheaper with one shuffle for {2} and {3}",
        _is_regrouping_cheaper,
        root,
        y,
        first,
        second,
    ),
)
def regroup_shuffled_operands(
    root: Operation, y: SSAValue, first: SSAValue, second: SSAValue, build: OpBuilder
):
    """Without its flags the op is associative, so the two shuffled operands can combine first."""
    plan = _plan_regrouping(root, y, first, second)
    return plan and emit_plan(plan, root, build)


def _plan_sorted_operands(root: Operation, a: SSAValue) -> Plan | None:
    """Plan `root` with its operands swapped in each lane where only the second is from `a`."""
    left, right = map(read_shuffled_lanes, root.operands)
    if not left or not right or not is_elementwise(root.results[0]):
        return None
    pairs = [
        (None, None)
        if p is None or q is None
        else (q, p)
        if q[0] is a and p[0] is not a
        else (p, q)
        for p, q in zip(left, right, strict=True)
    ]
    planner = create_planner(root.results[0])
    operands = [planner.plan_vector(lanes) for lanes in zip(*pairs, strict=True)]
    return plan_op(root, root, operands, len(pairs))


def _is_sorting_cheaper(root: Operation, a: SSAValue) -> bool:
    return _is_cheaper(root, _plan_sorted_operands(root, a))


@rule(
    *(
        Op(cls)(
            match_shuffle(cls)(a, b, mask), match_shuffle(cls, commutative=True)(a, b, other_mask)
        )
        for cls in COMMUTATIVE_OPS
    ),
    when=is_profitable("{} is cheaper with the lanes of {} first", _is_sorting_cheaper, root, a),
)
def sort_shuffled_operands(root: Operation, a: SSAValue, build: OpBuilder):
    """The op is commutative, so its operands may be swapped in any of the lanes."""
    plan = _plan_sorted_operands(root, a)
    return plan and emit_plan(plan, root, build)


SINKING_RULES = RuleSet.of_module(globals())
