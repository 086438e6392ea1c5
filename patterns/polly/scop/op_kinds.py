"""Classifies the ops that a statement may contain."""

from xdsl.dialects import scf
from xdsl.dialects.builtin import MemRefElementTypeInterface, i8
from xdsl.ir import Attribute, Block, Operation

from vdialects import polly

from ...values import get_constant_integer

MASK_TYPE = i8
"""The type that holds the condition of a predicated branch. An array of i1 has no vector access."""
TYPICAL_OPAQUE_TRIP_COUNT = 12
"""Assumed for a loop inside a statement, whose trip count depends on data."""
SEARCH_ATTRIBUTE = "polly.search"
"""Marks such a loop if `vd-vectorize-searches` will vectorise its scalar copies."""


def is_mask_load(op: Operation) -> bool:
    """Return whether `op` loads the mask of a predicated branch, or a local flag used like one."""
    if not isinstance(op, polly.LoadOp) or not isinstance(op.array.owner, polly.ArrayOp):
        return False
    test = op.result.get_user_of_unique_use() if op.result.type == MASK_TYPE else None
    return bool(test and test.name == "arith.cmpi" and get_constant_integer(test.operands[1]) == 0)


def find_opaque_loop(op: Operation) -> scf.WhileOp | None:
    """Return the innermost loop around `op` in its statement."""
    parent = op.parent_op()
    while isinstance(parent, scf.IfOp):
        parent = parent.parent_op()
    return parent if isinstance(parent, scf.WhileOp) else None


def estimate_op_count(block: Block) -> int:
    """Estimate how many ops one run of `block`, in a statement, executes."""
    loops = (op for op in block.walk() if isinstance(op, scf.WhileOp))
    repeated = (inner for loop in loops for inner in loop.walk())
    return len(block.ops) + TYPICAL_OPAQUE_TRIP_COUNT * sum(1 for _ in repeated)


def cast_to_element_type(type: Attribute) -> MemRefElementTypeInterface:
    """Cast `type`, which `check_supported_ops` has accepted, to a memref element type."""
    assert isinstance(type, MemRefElementTypeInterface)
    return type
