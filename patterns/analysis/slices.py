"""Collects the ops from which values are computed."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from xdsl.ir import Block, Operation, SSAValue


@dataclass(frozen=True)
class BackwardSlice:
    ops: list[Operation]
    """Each op follows those that define its inputs."""
    leaves: list[SSAValue]
    """The values at which the slice stops: block arguments, and results of excluded ops."""

    def list_ops_in(self, block: Block) -> list[Operation]:
        """Return the ops of the slice that lie directly in `block`, in program order."""
        members = set(self.ops)
        return [op for op in block.ops if op in members]


def collect_inputs(op: Operation) -> Iterator[SSAValue]:
    """Yield the operands of `op`, and the values that its regions use but do not define."""
    yield from op.operands
    for inner in (inner for region in op.regions for inner in region.walk()):
        yield from (value for value in inner.operands if not op.is_ancestor(value.owner))


def collect_backward_slice(
    roots: Iterable[SSAValue],
    can_include: Callable[[Operation], bool] = lambda _: True,
    get_inputs: Callable[[Operation], Iterable[SSAValue]] = collect_inputs,
) -> BackwardSlice:
    """Follow `roots` to their definitions, through the ops that `can_include` accepts."""
    ops: list[Operation] = []
    leaves: dict[SSAValue, None] = {}
    visited: set[Operation] = set()
    stack: list[tuple[Operation | None, Iterator[SSAValue]]] = [(None, iter(roots))]
    while stack:
        user, inputs = stack[-1]
        if (value := next(inputs, None)) is None:
            stack.pop()
            if user is not None:
                ops.append(user)
        elif (op := value.owner) in visited:
            continue
        elif isinstance(op, Operation) and can_include(op):
            visited.add(op)
            stack.append((op, iter(get_inputs(op))))
        else:
            leaves[value] = None
    return BackwardSlice(ops, list(leaves))
