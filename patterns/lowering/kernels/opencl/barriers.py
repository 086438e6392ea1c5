"""Makes all threads of a block return together after one of them has failed a check.

In OpenCL, either all threads of a block reach a barrier, or none does. So a failed thread skips
ahead to the next meeting point: a barrier, the entry of a loop around one, or a branch that decides
which barrier comes next.

    if not condition: return              if not condition: flag = 1; goto meeting
    ...                            ==>    ...
    barrier                               meeting: barrier; failed = flag; barrier
                                          if failed: return
"""

from collections.abc import Sequence

from xdsl.dialects import llvm
from xdsl.dialects.builtin import i1, i32
from xdsl.ir import Block, Operation, SSAValue
from xdsl.rewriter import InsertPoint, Rewriter

from vdialects.dominance import DominatorTree, sort_reverse_postorder

from ....builder import OpBuilder
from ....llvm_builder.ops import build_constant, build_poison
from ....symbols import get_enclosing_module
from ..backends import SHARED_SPACE, OpenCLBackend, create_pointer_type
from .branches import append_edge_operand, insert_preheader

_NOT_EQUAL = 1


def _list_successors(block: Block, failures: set[Block]) -> list[Block]:
    return [x for x in (block.last_op.successors if block.last_op else ()) if x not in failures]


def _split_before(op: Operation) -> Block:
    """Start a new block at `op`, and return it."""
    before = op.parent
    assert before is not None
    after = before.split_before(op)
    OpBuilder.at(InsertPoint.at_end(before), op.location).insert(llvm.BrOp(after))
    return after


def _add_loop_entries(kernel: llvm.FuncOp, meetings: set[Block]) -> None:
    """Add a meeting point before each loop that has one, so that no thread jumps into a loop."""
    tree = DominatorTree(kernel.body)
    for header in list(kernel.body.blocks):
        latches = [x for x in header.predecessors() if tree.is_dominator(header, x)]
        entries = [x for x in header.predecessors() if x not in latches]
        body, worklist = {header, *latches}, [x for x in latches if x is not header]
        while worklist:
            worklist += (reached := set(worklist.pop().predecessors()) - body)
            body |= reached
        if latches and not meetings.isdisjoint(body) and not meetings.issuperset(entries):
            meetings.add(_split_before(insert_preheader(header, entries)))


def _find_next_meetings(
    kernel: llvm.FuncOp, meetings: set[Block], failures: set[Block]
) -> dict[Block, frozenset[Block | None]]:
    """Return the meeting points that can come first from the start of each block.

    None stands for a return. A branch whose successors disagree is added to `meetings`.
    """
    while True:
        _add_loop_entries(kernel, meetings)
        blocks = sort_reverse_postorder(kernel.body.blocks[0])[::-1]
        reached = {x: frozenset[Block | None]([x] if x in meetings else []) for x in blocks}
        is_changed = True
        while is_changed:
            is_changed = False
            for block in (block for block in blocks if block not in meetings):
                exits = frozenset([None] * isinstance(block.last_op, llvm.ReturnOp))
                union = exits.union(*(reached[x] for x in _list_successors(block, failures)))
                is_changed |= union != reached[block]
                reached[block] = union
        deciders = [
            block.last_op
            for block in blocks
            if block not in meetings
            and len({reached[x] for x in _list_successors(block, failures) if reached[x]}) > 1
        ]
        if not deciders:
            return reached
        meetings.update(_split_before(op) for op in deciders if op is not None)


def _repair_uses(value: SSAValue, home: Block, failures: set[Block], tree: DominatorTree) -> None:
    """Pass `value` through block arguments to the users that its `home` no longer dominates.

    The edges from `failures` pass poison, since the threads return before any user runs.
    """
    arguments: dict[Block, SSAValue] = {}
    worklist: list[Block] = []

    def find_definition(block: Block) -> SSAValue:
        while not tree.is_dominator(home, block) and block not in arguments:
            first, *others = block.predecessors()
            if others:
                arguments[block] = block.insert_arg(value.type, len(block.args))
                worklist.append(block)
            else:
                block = first
        return arguments.get(block, value)

    for use in list(value.uses):
        use.operation.operands[use.index] = find_definition(use.operation.parent or home)
    while worklist:
        target = worklist.pop()
        for block in dict.fromkeys(target.predecessors()):
            assert block.last_op is not None
            build = OpBuilder.at(InsertPoint.before(block.last_op))
            passed = (
                build_poison(value.type, build) if block in failures else find_definition(block)
            )
            append_edge_operand(block.last_op, target, passed)


def _build_flag(kernel: llvm.FuncOp, backend: OpenCLBackend) -> SSAValue:
    """Return the address of a word in shared memory that is zero when the threads start."""
    name = f"{kernel.sym_name.data}_failed"
    flag = llvm.GlobalOp(i32, name, "internal", SHARED_SPACE, alignment=4)
    get_enclosing_module(kernel).body.block.add_op(flag)
    build = OpBuilder.at(InsertPoint.at_start(kernel.body.blocks[0]), kernel.location)
    (address,) = build.insert(llvm.AddressOfOp(name, create_pointer_type(SHARED_SPACE))).results
    build.op(llvm.StoreOp, [build_constant(0, build, i32), address])
    backend.build_barrier(kernel, build)
    return address


def _build_vote(
    meeting: Block, flag: SSAValue, exit: Block, kernel: llvm.FuncOp, backend: OpenCLBackend
) -> None:
    """Make all threads branch to `exit` at the start of `meeting`, if `flag` is set.

    The second barrier keeps a later failure from a thread that has not read `flag` yet.
    """
    first = meeting.first_op
    assert first is not None
    rest = meeting.split_before(first)
    build = OpBuilder.at(InsertPoint.at_end(meeting), first.location)
    backend.build_barrier(kernel, build)
    word = build(llvm.LoadOp, flag, type=i32)
    backend.build_barrier(kernel, build)
    zero = build_constant(0, build, i32)
    has_failed = build(llvm.ICmpOp, word, zero, type=i1, predicate=_NOT_EQUAL)
    build.insert(llvm.CondBrOp(has_failed, exit, [], rest, []))
    if backend.is_barrier(first):
        Rewriter.erase_op(first)


def exit_blocks_together(
    kernel: llvm.FuncOp, failures: Sequence[Block], backend: OpenCLBackend
) -> None:
    """Redirect each block of `failures` that returns while other threads may reach a barrier."""
    barriers = [op for op in kernel.walk() if backend.is_barrier(op)]
    if not barriers or not failures:
        return
    meetings = {_split_before(op) for op in reversed(barriers)}
    reached = _find_next_meetings(kernel, meetings, failure_set := set(failures))
    senders: dict[Block, list[Block]] = {}
    for failure in failures:
        (passed,) = _list_successors(failure.predecessors()[0], failure_set)
        if (meeting := next(iter(reached[passed]), None)) is not None:
            senders.setdefault(meeting, []).append(failure)
    if not senders:
        return
    order, flag = sort_reverse_postorder(kernel.body.blocks[0]), _build_flag(kernel, backend)
    for meeting, blocks in senders.items():
        for last in filter(None, (block.last_op for block in blocks)):
            build = OpBuilder.at(InsertPoint.before(last), last.location)
            build.op(llvm.StoreOp, [build_constant(1, build, i32), flag])
            Rewriter.replace_op(last, llvm.BrOp(meeting))
    tree = DominatorTree(kernel.body)
    for block in order:
        for value in [*block.args, *(result for op in block.ops for result in op.results)]:
            _repair_uses(value, block, failure_set, tree)
    kernel.body.add_block(exit := Block([llvm.ReturnOp()]))
    for meeting in senders:
        _build_vote(meeting, flag, exit, kernel, backend)
