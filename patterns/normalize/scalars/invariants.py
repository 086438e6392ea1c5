"""Hoists loop-invariant computations and views.

for i in range(n):                      t = a * b
    A[i] = A[i] + a * b         ==>     for i in range(n): A[i] = A[i] + t

Code leaves a whole nest or stays where it is. A value between two loops of a nest would pass
between statements as a scalar, which constrains the schedule, and LLVM hoists it later anyway.
"""

from collections.abc import Iterator, Sequence

from xdsl.dialects import memref
from xdsl.ir import Operation, SSAValue
from xdsl.rewriter import InsertPoint, Rewriter

from ...analysis.slices import collect_backward_slice
from .control_flow import get_blocks, is_loop, walk_structured
from .speculation import can_speculate, drop_overflow_flags


def _move_before(op: Operation, first: Operation) -> None:
    if op.parent is not first.parent:
        drop_overflow_flags(op)  # It now runs where it may overflow.
    op.detach()
    Rewriter.insert_op(op, InsertPoint.before(first))


class LoopInvariants:
    """Answers which values are invariant in `loop`, and hoists them on request."""

    def __init__(self, loop: Operation) -> None:
        self.loop = loop
        self.ops: set[Operation] = set()
        for op in walk_structured(loop):
            if all(map(self.is_invariant, op.operands)) and can_speculate(op):
                self.ops.add(op)

    def is_invariant(self, value: SSAValue) -> bool:
        return value.owner in self.ops or not self.loop.is_ancestor(value.owner)

    def hoist_value(self, value: SSAValue) -> SSAValue:
        """Move the computation of the invariant `value` before the loop, and return `value`."""
        for op in collect_backward_slice([value], self.ops.__contains__).ops:
            self.ops.remove(op)
            _move_before(op, self.loop)
        return value


def can_hoist_within_block(op: Operation) -> bool:
    """Return whether `op` can precede the earlier ops of its block, if its operands do."""
    return isinstance(op, memref.AllocOp | memref.AllocaOp) or can_speculate(op)


def hoist_invariants(ops: Sequence[Operation]) -> None:
    """Move the code in the consecutive `ops` that depends on none of them before the first."""
    first = ops[0]
    remaining: set[Operation | None] = {first}
    for op in [inner for root in ops for inner in walk_structured(root) if inner is not first]:
        owners = (value.owner for value in op.operands)
        is_invariant = remaining.isdisjoint(
            owner if isinstance(owner, Operation) else owner.parent_op() for owner in owners
        )
        can_hoist = can_hoist_within_block if op.parent is first.parent else can_speculate
        if is_invariant and can_hoist(op):
            _move_before(op, first)
        else:
            remaining.add(op)


def walk_outermost_loops(scope: Operation) -> Iterator[Operation]:
    for op in [op for block in get_blocks(scope) for op in block.ops if op.regions]:
        yield from [op] if is_loop(op) else walk_outermost_loops(op)


def hoist_from_nests(function: Operation) -> None:
    for loop in walk_outermost_loops(function):
        hoist_invariants([loop])
