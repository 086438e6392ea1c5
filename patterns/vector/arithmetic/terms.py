"""Matches and plans the ops of `arith`, `vector` and `llvm` for the rules of this package."""

from collections.abc import Sequence

from xdsl.dialects import arith, llvm, vector
from xdsl.ir import Operation, OpResult, SSAValue

from vdialects.upstream.types import (
    get_element_type,
)

from ...builder import OpBuilder
from ...engine import (
    Op,
)
from ...machine import Machine
from ..elementwise import estimate_elementwise_cost
from ..moves import find_move
from ..planner import Planner
from ..plans import Lanes, Plan, PlanEmitter, Step

type OpClass = type[Operation]

ASSOCIATIVE_OPS = (
    *(arith.AddiOp, arith.MuliOp, arith.AndIOp, arith.OrIOp, arith.XOrIOp),
    *(llvm.AddOp, llvm.MulOp, llvm.AndOp, llvm.OrOp, llvm.XOrOp),
)
COMMUTATIVE_OPS = (
    *ASSOCIATIVE_OPS,
    *(arith.AddfOp, arith.MulfOp, llvm.FAddOp, llvm.FMulOp),
    *(arith.MinSIOp, arith.MaxSIOp, arith.MinUIOp, arith.MaxUIOp),
    *(llvm.SMinOp, llvm.SMaxOp, llvm.UMinOp, llvm.UMaxOp),
)


def match_shuffle(cls: OpClass, *, commutative: bool = False) -> Op:
    """Return the shuffle that goes with the dialect of `cls`."""
    shuffle_class = llvm.ShuffleVectorOp if cls.dialect_name() == "llvm" else vector.ShuffleOp
    return Op(shuffle_class, "mask", commutative=commutative)


def match_op(cls: OpClass) -> Op:
    return Op(cls, commutative=cls in COMMUTATIVE_OPS)


def create_planner(value: OpResult) -> Planner:
    as_llvm = value.op.dialect_name() == "llvm"
    return Planner(get_element_type(value.type), Machine.from_op(value.op), as_llvm)


def emit_plan(plan: Plan, root: Operation, build: OpBuilder) -> SSAValue:
    return PlanEmitter(root.dialect_name() == "llvm").emit_plan(plan, build)


def plan_op(root: Operation, template: Operation, operands: Sequence[Plan], width: int) -> Step:
    """Plan an op like `template` that costs as much for each lane as `root`."""
    planner = create_planner(root.results[0])
    cost = estimate_elementwise_cost(planner.table, root, width)
    return planner.plan_elementwise(template, operands, width, cost)


def read_shuffled_lanes(value: SSAValue) -> Lanes | None:
    move = find_move(value)
    return tuple(move.get_lane_origins()) if move and move.kind == "shuffle" else None
