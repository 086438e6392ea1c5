"""Shortens the lifetimes of temporaries, and gives one buffer to several that do not overlap.

    %A = alloc;  %B = alloc;  %C = alloc            %A = alloc;  f(%A);  %B = alloc;  g(%A, %B)
    f(%A);  g(%A, %B);  h(%B, %C);  k(%C)    ==>    h(%B, %A);  dealloc %B
    dealloc %A, %B, %C                              k(%A);  dealloc %A

It runs after the loop optimiser, to which shared buffers would be false dependences.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from xdsl.dialects import memref
from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Block, Operation, SSAValue
from xdsl.rewriter import Rewriter

from ..aliases import DESCRIPTOR_OPS
from ..runtime.escapes import EscapeAnalysis
from . import TEMPORARY


def _collect_users(values: Iterable[SSAValue], block: Block) -> Iterator[Operation]:
    """Yield the ops of `block` that use one of `values`, or whose regions do."""
    uses = (use for value in values for use in value.uses)
    return filter(None, (block.find_ancestor_op_in_block(use.operation) for use in uses))


def _is_setup_op(op: Operation) -> bool:
    """Return whether `op` computes on descriptors and addresses, without accessing elements."""
    is_descriptor_op = op.name in DESCRIPTOR_OPS and bool(op.results)
    return is_descriptor_op or op.dialect_name() == "arith"


def _sink_allocations(block: Block, allocations: list[Operation]) -> None:
    """Move `allocations`, with the setup ops that depend on them, down to their first users."""
    movable, ops = set(allocations), list(block.ops)
    for op in ops:
        if _is_setup_op(op) and any(operand.owner in movable for operand in op.operands):
            movable.add(op)
    # A moved op takes the position of its first user, and comes before every op already there.
    positions = {op: (index, 0) for index, op in enumerate(ops)}
    heads = dict(enumerate(ops))
    for op in filter(movable.__contains__, reversed(ops)):
        if (
            user := min(_collect_users(op.results, block), key=positions.__getitem__, default=None)
        ) is None:
            Rewriter.erase_op(op)
            continue
        index = positions[user][0]
        block.insert_op_before(block.detach_op(op), heads[index])
        positions[op], heads[index] = (index, positions[heads[index]][1] - 1), op


def _collect_frees(allocation: Operation) -> list[Operation]:
    users = (use.operation for use in allocation.results[0].uses)
    return [user for user in users if isinstance(user, memref.DeallocOp)]


def _reuse_in_block(block: Block, allocations: list[Operation], analysis: EscapeAnalysis) -> None:
    for op in allocations:
        del op.attributes[TEMPORARY]
        Rewriter.erase_op(_collect_frees(op)[0])
    _sink_allocations(block, allocations)
    positions = {op: index for index, op in enumerate(block.ops)}
    buffers = defaultdict[tuple[object, ...], dict[SSAValue, Operation]](dict)
    for op in sorted(filter(positions.__contains__, allocations), key=positions.__getitem__):
        last_users = buffers[op.results[0].type, *op.operands]
        aliases = analysis.find_escapes(op.results[0]).values
        last_user = max(_collect_users(aliases, block), key=positions.__getitem__)
        unused = [x for x, user in last_users.items() if positions[user] < positions[op]]
        # The buffer that was used last is the most likely to be in cache.
        array = max(unused, key=lambda x: positions[last_users[x]], default=op.results[0])
        if unused:
            Rewriter.replace_op(op, (), [array])
        last_users[array] = last_user
    for array, last_user in (item for group in buffers.values() for item in group.items()):
        block.insert_op_after(free := memref.DeallocOp.get(array), last_user)
        free.location = last_user.location


def reuse_buffers(module: ModuleOp) -> None:
    """Allocate each temporary just before its first use, and free it after its last."""
    allocations = defaultdict[Block, list[Operation]](list)
    for op in module.walk():
        is_temporary = isinstance(op, memref.AllocOp) and TEMPORARY in op.attributes
        if is_temporary and op.parent and [x.parent for x in _collect_frees(op)] == [op.parent]:
            allocations[op.parent].append(op)
    if allocations:
        analysis = EscapeAnalysis(module)
        for block, ops in allocations.items():
            _reuse_in_block(block, ops, analysis)
