"""Reads and edits the values that structured control flow passes between its regions."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from xdsl.dialects import arith, scf
from xdsl.ir import Block, BlockArgument, Operation, OpResult, SSAValue
from xdsl.rewriter import InsertPoint, Rewriter

from ...builder import move_region

_STRUCTURED_OPS = frozenset(
    [
        "scf.for",
        "scf.while",
        "scf.if",
        "scf.index_switch",
        "scf.execute_region",
        "memref.alloca_scope",
    ]
)
_FOR_BOUND_COUNT = 3


@dataclass(frozen=True)
class Phi:
    """One value that a structured op forwards, such as an `iter_arg` with its loop result."""

    incoming: tuple[tuple[Operation, int], ...]
    """The op and operand index of each value that flows in."""
    receivers: tuple[SSAValue, ...]
    """The block arguments and results that hold the value."""

    @property
    def incoming_values(self) -> list[SSAValue]:
        return [op.operands[index] for op, index in self.incoming]


def is_structured(op: Operation) -> bool:
    """Return whether `op` is a loop, branch or scope whose regions have at most one block."""
    return op.name in _STRUCTURED_OPS and all(len(region.blocks) <= 1 for region in op.regions)


def is_loop(op: Operation) -> bool:
    return isinstance(op, scf.ForOp | scf.WhileOp)


def get_blocks(op: Operation) -> list[Block]:
    return [block for region in op.regions for block in region.blocks]


def get_terminator(block: Block) -> Operation:
    assert block.last_op is not None
    return block.last_op


def match_choice(value: SSAValue) -> tuple[SSAValue, SSAValue, SSAValue] | None:
    """Return `c`, `x` and `y` if `value` is `c ? x : y`, as a select or as a branch."""
    if isinstance(op := value.owner, arith.SelectOp):
        return op.cond, op.lhs, op.rhs
    if isinstance(op, scf.IfOp):
        x, y = (get_terminator(b).operands[op.results.index(value)] for b in get_blocks(op))
        return op.cond, x, y
    return None


def walk_structured(op: Operation) -> Iterator[Operation]:
    """Yield `op` and the ops in it, parents first, without entering unstructured regions."""
    yield op
    if op.regions and is_structured(op):
        for block in get_blocks(op):
            for inner in block.ops:
                yield from walk_structured(inner)


def collect_phis(op: Operation) -> list[Phi]:
    """Return the phis of the structured `op`, in the order of its operands and then its results."""
    blocks = get_blocks(op)
    terminators = [get_terminator(block) for block in blocks]
    if isinstance(op, scf.ForOp):
        return [
            Phi(((op, _FOR_BOUND_COUNT + k), (terminators[0], k)), (blocks[0].args[1 + k], result))
            for k, result in enumerate(op.results)
        ]
    if isinstance(op, scf.WhileOp):
        (before, after), (condition, latch) = blocks, terminators
        carried = [Phi(((op, k), (latch, k)), (arg,)) for k, arg in enumerate(before.args)]
        return carried + [
            Phi(((condition, 1 + k),), (after.args[k], result))
            for k, result in enumerate(op.results)
        ]
    return [
        Phi(tuple((terminator, k) for terminator in terminators), (result,))
        for k, result in enumerate(op.results)
    ]


def get_control_operands(op: Operation) -> Sequence[SSAValue]:
    """Return the bounds or the condition that decide which regions of the structured `op` run."""
    if isinstance(op, scf.WhileOp):
        return get_terminator(op.before_region.block).operands[:1]
    return op.operands[:_FOR_BOUND_COUNT]


def replace_results(
    op: Operation, kept: Sequence[OpResult], added: Sequence[SSAValue] = ()
) -> Operation:
    """Recreate `op` with the results `kept`, then one with the type and name of each of `added`."""
    templates = [*kept, *added]
    new_op = type(op).create(
        operands=op.operands,
        result_types=[value.type for value in templates],
        properties=dict(op.properties),
        attributes=dict(op.attributes),
        regions=[move_region(region) for region in op.regions],
        location=op.location,
    )
    Rewriter.insert_op(new_op, InsertPoint.before(op))
    for template, result in zip(templates, new_op.results, strict=True):
        result.name_hint = template.name_hint
    for old, new in zip(kept, new_op.results, strict=False):
        old.replace_all_uses_with(new)
    Rewriter.erase_op(op, safe_erase=False)
    return new_op


def append_arguments(block: Block, templates: Sequence[SSAValue]) -> list[SSAValue]:
    """Append an argument with the type and name of each of `templates` to `block`."""
    arguments: list[SSAValue] = []
    for template in templates:
        arguments.append(block.insert_arg(template.type, len(block.args)))
        arguments[-1].name_hint = template.name_hint
    return arguments


def select_phis(op: Operation, kept: Collection[Phi]) -> None:
    """Retain only the phis `kept` of `op`, in their order. Other phis must have no live user."""
    blocks, phis = get_blocks(op), collect_phis(op)
    forwarded = {operand for phi in phis for operand in phi.incoming}
    operands = {
        user: [value for k, value in enumerate(user.operands) if (user, k) not in forwarded]
        for user in (op, *map(get_terminator, blocks))
    }
    for user, index in (operand for phi in kept for operand in phi.incoming):
        operands[user].append(user.operands[index])
    for user, values in operands.items():
        user.set_operands(values)
    receivers = [receiver for phi in kept for receiver in phi.receivers]
    for old in receivers:
        if isinstance(old, BlockArgument):
            old.replace_all_uses_with(*append_arguments(old.block, [old]))
    for old in (receiver for phi in reversed(phis) for receiver in phi.receivers):
        if isinstance(old, BlockArgument):
            old.block.erase_arg(old, safe_erase=False)
    replace_results(op, [receiver for receiver in receivers if isinstance(receiver, OpResult)])
