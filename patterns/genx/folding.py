"""Folds ops that assemble a constant vector into one `genx.literal`.

MLIR imports an LLVM constant that has an undefined lane as one insertion for each lane.
"""

from xdsl.dialects import llvm, vector
from xdsl.ir import Operation, OpResult, SSAValue

from vdialects.genx.bit_encoding import is_register_type
from vdialects.genx.literals import find_constant_lanes
from vdialects.upstream.types import get_lane_count

from ..attributes import read_attribute
from ..builder import OpBuilder
from ..engine import RuleSet, python, rule
from ..values import get_constant_integer
from .emit import build_literal


def _match_lane_insertion(op: Operation) -> tuple[SSAValue, int, int | None] | None:
    """Return the vector, the index and the bits if `op` inserts a constant at a constant index."""
    if op.name == llvm.InsertElementOp.name:
        (old, scalar, _), index = op.operands, get_constant_integer(op.operands[2])
    elif op.name == vector.InsertOp.name and len(op.operands) == 2:
        (scalar, old), position = op.operands, read_attribute(op.properties["static_position"])
        index = position[0] if len(position) == 1 else None
    else:
        return None
    if not is_register_type(old.type) or index is None or not 0 <= index < get_lane_count(old.type):
        return None
    return None if (lanes := find_constant_lanes(scalar)) is None else (old, index, lanes[0])


@python
def is_last_insertion(root: Operation) -> bool:
    """Folding each op of a chain would take quadratic time."""
    return any(_match_lane_insertion(use.operation) is None for use in root.results[0].uses)


@rule(llvm.InsertElementOp, vector.InsertOp, when=is_last_insertion)
def fold_lane_insertions(root: Operation, build: OpBuilder):
    """Each lane has the last constant inserted there, or else its value in the first vector."""
    value: SSAValue = root.results[0]
    inserted: dict[int, int | None] = {}
    while isinstance(value, OpResult) and (insertion := _match_lane_insertion(value.op)):
        value, index, lane = insertion
        inserted.setdefault(index, lane)
    if (lanes := find_constant_lanes(value)) is None:
        return None
    return build_literal(
        tuple(inserted.get(k, lane) for k, lane in enumerate(lanes)), value.type, build
    )


@rule(llvm.ShuffleVectorOp, vector.ShuffleOp)
def fold_constant_shuffle(root: Operation, build: OpBuilder):
    """Each lane is the one that the mask selects. A negative index gives an undefined lane."""
    first, second = map(find_constant_lanes, root.operands)
    if first is None or second is None:
        return None
    mask: tuple[int, ...] = read_attribute(root.properties["mask"])
    lanes = first + second
    selected = tuple(None if index < 0 else lanes[index] for index in mask)
    return build_literal(selected, root.results[0].type, build)


RULES = RuleSet.of_module(globals())
