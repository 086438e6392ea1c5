"""Finds the plan by which a statement runs iterations that depend on each other as lanes."""

from xdsl.dialects import scf
from xdsl.ir import Operation

from vdialects import polly

from ...analysis.op_costs import get_op_cost
from ...analysis.purity import ELEMENTWISE_DIALECTS
from ...analysis.user_ops import is_user_op
from ...isl.sets import collect_names
from ..carried.plan import CarriedPlan, plan_lanes
from .lanes import is_lane_type
from .reductions import find_reductions


def _has_vector_form(op: Operation) -> bool:
    types = (type for type in (*op.operand_types, *op.result_types) if type.name != "memref")
    is_elementwise = len(op.results) == 1 and (
        not get_op_cost(op).is_scalarized
        if is_user_op(op)
        else op.dialect_name() in ELEMENTWISE_DIALECTS
    )
    is_structural = isinstance(op, polly.AccessOp | polly.IndexOp | scf.IfOp | scf.YieldOp)
    return (is_elementwise or is_structural) and all(map(is_lane_type, types))


def find_carried_plan(statement: polly.StatementOp) -> CarriedPlan | None:
    """The legality check, the cost model and the copier all use this one plan."""
    if not statement.iterators.data or not all(map(_has_vector_form, statement.body.walk())):
        return None
    iterator = statement.iterators.data[-1].data
    reductions = find_reductions(statement)
    # In `A[i] += A[i - 1]`, the lanes have accumulators of their own, and form a scan.
    reductions = [r for r in reductions if iterator not in collect_names(r.store.subscripts.data)]
    reduced = {op for r in reductions for op in (r.load, r.store)}
    return plan_lanes(statement, reduced)
