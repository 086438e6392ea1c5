"""Gives a loop that ends through a flag a counter that does not depend on the flag.

`break` reaches MLIR as a flag, which also stops the counter. Each iteration would then wait for
the test of the one before, and in lockstep `A[k]` would be a gather.

while running and k < n:                    while running and t < n:
    if A[k] > x: running = false    =>          if A[t] > x: running = false
    else: k += 1                                else: k += 1
                                                t += 1
"""

from collections.abc import Iterator

from xdsl.dialects import arith, scf
from xdsl.dialects.builtin import i1
from xdsl.ir import BlockArgument, Operation, SSAValue
from xdsl.rewriter import InsertPoint

from ...attributes import read_attribute
from ...builder import OpBuilder
from ...values import get_constant_integer
from .control_flow import (
    append_arguments,
    get_blocks,
    get_terminator,
    is_structured,
    match_choice,
    replace_results,
)
from .speculation import can_speculate, drop_overflow_flags

type _Facts = dict[SSAValue, bool]
"""Whether each integer is non-zero."""
_CHOICE_USERS = (arith.SelectOp, scf.YieldOp, scf.ConditionOp)


def _list_implications(value: SSAValue, is_set: bool) -> Iterator[tuple[SSAValue, bool]]:
    """Yield what is known of the operands of `value`, given whether it is non-zero."""
    op = value.owner
    if choice := match_choice(value):
        condition, *sides = choice
        for is_taken, side, other in ((True, *sides), (False, *sides[::-1])):
            if (number := get_constant_integer(other)) is not None and bool(number) != is_set:
                yield from ((condition, is_taken), (side, is_set))
    elif isinstance(op, arith.AndIOp if is_set else arith.OrIOp):
        yield from ((operand, is_set) for operand in op.operands)
    elif isinstance(op, arith.ExtUIOp):
        yield op.input, is_set
    elif isinstance(op, arith.XOrIOp) and value.type == i1 and get_constant_integer(op.rhs):
        yield op.lhs, not is_set
    elif isinstance(op, arith.CmpiOp) and get_constant_integer(op.rhs) == 0:
        predicate = arith.CMPI_COMPARISON_OPERATIONS[int(read_attribute(op.predicate))]
        if predicate in ("eq", "ne"):
            yield op.lhs, is_set == (predicate == "ne")


def _derive_facts(facts: _Facts) -> _Facts:
    worklist, facts = list(facts.items()), dict(facts)
    while worklist:
        added = {x: is_set for x, is_set in _list_implications(*worklist.pop()) if x not in facts}
        facts |= added
        worklist += added.items()
    return facts


def _find_increment(loop: scf.WhileOp, argument: BlockArgument, facts: _Facts) -> Operation | None:
    """Return the op that steps `argument` whenever `facts` hold, if otherwise another may."""
    before, after = get_blocks(loop)
    condition, latch = get_terminator(before), get_terminator(after)
    value = latch.operands[argument.index]
    while (choice := match_choice(value)) and choice[0] in facts:
        value = choice[1 if facts[choice[0]] else 2]
    op = value.owner
    if value is latch.operands[argument.index] or not isinstance(op, arith.AddiOp | arith.SubiOp):
        return None
    sources = dict[SSAValue, SSAValue](zip(after.args, condition.operands[1:], strict=True))
    is_counter = sources.get(op.lhs) is argument
    return op if is_counter and not loop.is_ancestor(op.rhs.owner) else None


def _can_test_copy(loop: scf.WhileOp) -> bool:
    """Return whether the first region only computes the condition, which a flag alone can fail."""
    *ops, condition = loop.before_region.ops
    return all(map(can_speculate, ops)) and all(x.owner not in ops for x in condition.operands[1:])


def _add_counter(
    loop: scf.WhileOp, argument: BlockArgument, increment: Operation, is_tested: bool
) -> scf.WhileOp:
    before, after = get_blocks(loop)
    condition, latch = get_terminator(before), get_terminator(after)
    (counter,), (forwarded,) = (append_arguments(block, [argument]) for block in (before, after))
    increment.operands[0].replace_uses_with_if(
        forwarded,
        lambda use: use.operation is not increment and not isinstance(use.operation, _CHOICE_USERS),
    )
    if is_tested:
        for op in before.ops:
            drop_overflow_flags(op)
        argument.replace_uses_with_if(counter, lambda use: use.operation is not condition)
    build = OpBuilder.at(InsertPoint.before(latch), loop.location)
    latch.set_operands([*latch.operands, build(type(increment), forwarded, increment.operands[1])])
    condition.set_operands([*condition.operands, counter])
    loop.set_operands([*loop.operands, loop.operands[argument.index]])
    new_loop = replace_results(loop, loop.results, [counter])
    assert isinstance(new_loop, scf.WhileOp)
    return new_loop


def _separate_counters(loop: scf.WhileOp) -> None:
    """Add a copy of each counter that stops only when the loop will."""
    before, after = get_blocks(loop)
    at_test = _derive_facts({get_terminator(before).operands[0]: True})
    updates = zip(before.args, get_terminator(after).operands, strict=False)
    # These held in the previous iteration, if the second region runs.
    at_latch = _derive_facts({x: at_test[arg] for arg, x in updates if arg in at_test})
    is_tested = _can_test_copy(loop)
    for argument in before.args:
        if argument not in at_test and (increment := _find_increment(loop, argument, at_latch)):
            loop = _add_counter(loop, argument, increment, is_tested)
    # A flag that is constant in the second region no longer depends on its earlier values.
    build = OpBuilder.at(InsertPoint.at_start(after), loop.location)
    for flag, source in zip(after.args, get_terminator(before).operands[1:], strict=True):
        if flag.type == i1 and source in at_test:
            flag.replace_all_uses_with(build.constant(int(at_test[source]), i1))


def separate_exit_flags(function: Operation) -> bool:
    """Separate the counters of each `while` loop from its flags. Return whether there is one."""
    ops = function.walk(region_first=True)
    loops = [op for op in ops if isinstance(op, scf.WhileOp) and is_structured(op)]
    for loop in loops:
        _separate_counters(loop)
    return bool(loops)
