"""Converts counted `scf.while` loops to `scf.for`.

i = 0
while i < n: body(i); i += 1       ==>     for i in range(n): body(i)

If the counter might wrap, as `i <= n` does for the greatest `n`, the whole nest is versioned:

if n < MAX: for i in range(n + 1): body(i)
else: the original loop
"""

from collections.abc import Container, Sequence
from functools import reduce

from xdsl.dialects import arith, scf
from xdsl.dialects.builtin import UnitAttr
from xdsl.ir import Block, Operation, Region, SSAValue
from xdsl.rewriter import InsertPoint, Rewriter

from ...builder import OpBuilder
from .control_flow import append_arguments, get_terminator, is_loop, walk_structured
from .invariants import LoopInvariants, walk_outermost_loops
from .speculation import try_remove_poison
from .trip_counts import CountedRange, build_counted_range, find_exit_test

_FALLBACK_ATTRIBUTE = "vd.may_wrap"
"""Marks a loop that runs only if its preconditions fail, so that it is not versioned again."""


def _is_do_while(loop: scf.WhileOp) -> bool:
    """Return whether the second region of `loop` only carries all its arguments to the first."""
    after = loop.after_region.block
    latch = get_terminator(after)
    return after.first_op is latch and set(after.args) <= set(latch.operands)


def _build_range(loop: scf.WhileOp) -> CountedRange | None:
    """Build the range of `loop`, or return None if it cannot be converted."""
    # The two kinds of loop free their allocas at different points.
    if _FALLBACK_ATTRIBUTE in loop.attributes or any(
        op.name in ("memref.alloca", "llvm.alloca") for op in loop.walk()
    ):
        return None
    is_do_while = _is_do_while(loop)
    if not is_do_while and any(map(is_loop, loop.before_region.walk())):
        return None  # The first region would be duplicated, at every level of a nest.
    test = find_exit_test(loop)
    return test and build_counted_range(loop, test, counts_last_test=is_do_while)


def _inline_block(block: Block, arguments: Sequence[SSAValue], body: Block) -> list[SSAValue]:
    """Move the ops of `block` to `body`, and return the operands of its erased terminator."""
    terminator = get_terminator(block)
    Rewriter.inline_block(block, InsertPoint.at_end(body), arguments)
    operands = list(terminator.operands)
    Rewriter.erase_op(terminator)
    return operands


def _convert_loop(loop: scf.WhileOp, bounds: CountedRange) -> None:
    """Run both regions in a `for` loop. Unless it is a `do`-`while`, run the first once more."""
    before, after = loop.before_region.block, loop.after_region.block
    body = Block(arg_types=[bounds.lower.type])
    arguments = append_arguments(body, before.args)
    new_loop = scf.ForOp(bounds.lower, bounds.upper, bounds.step, loop.operands, Region(body))
    build = OpBuilder.at(InsertPoint.before(loop), loop.location)
    build.insert(new_loop)
    if _is_do_while(loop):
        final = dict(zip(get_terminator(after).operands, new_loop.results, strict=True))
        results = [final[argument] for argument in after.args]
    else:
        final = dict[SSAValue, SSAValue](zip(before.args, new_loop.results, strict=True))
        *ops, condition = before.ops
        Rewriter.insert_op([op.clone(final) for op in ops], InsertPoint.before(loop))
        results = [final.get(value, value) for value in condition.operands[1:]]
    if bounds.counter is not None:
        arguments[bounds.counter.index] = body.args[0]
    _, *forwarded = _inline_block(before, arguments, body)
    yielded, inside = _inline_block(after, forwarded, body), build.into(body)
    if bounds.counter is not None:
        # As an induction variable of its own, the final counter gets a closed form.
        index = bounds.counter.index
        yielded[index] = inside(arith.AddiOp, body.args[1 + index], bounds.step)
    inside.op(scf.YieldOp, yielded)
    Rewriter.replace_op(loop, (), results)


def _collect_while_loops(root: Operation) -> list[scf.WhileOp]:
    return [op for op in walk_structured(root) if isinstance(op, scf.WhileOp)]


def _convert_loops(nest: Operation, guarded: Container[Operation] = ()) -> None:
    """Convert the loops in `nest` whose preconditions are proved, and those in `guarded`."""
    # Outer loops come first, because the range of a counter may prove an inner precondition.
    for loop in _collect_while_loops(nest):
        bounds = _build_range(loop)
        if bounds is not None and (loop in guarded or not bounds.preconditions):
            _convert_loop(loop, bounds)


def _insert_fallback(nest: Operation, tests: list[tuple[SSAValue, SSAValue]]) -> None:
    """Move `nest` into a branch that runs if each pair in `tests` ascends, beside a copy of it."""
    build, fallback = OpBuilder.at(InsertPoint.before(nest), nest.location), nest.clone()
    for loop in _collect_while_loops(fallback):
        loop.attributes[_FALLBACK_ATTRIBUTE] = UnitAttr()
    compares = [build.compare("sle", *pair) for pair in tests]
    condition = reduce(lambda lhs, rhs: build(arith.AndIOp, lhs, rhs), compares)
    blocks = Block(), Block()
    branch = build.insert(
        scf.IfOp(condition, nest.result_types, Region(blocks[0]), Region(blocks[1]))
    )
    for old, new in zip(nest.results, branch.results, strict=True):
        old.replace_all_uses_with(new)
    nest.detach()
    for block, version in zip(blocks, (nest, fallback), strict=True):
        block.add_ops([version, scf.YieldOp(*version.results)])


def _version_nest(nest: Operation) -> None:
    """Convert the loops whose preconditions can be tested once, before `nest`."""
    ranges = {loop: _build_range(loop) for loop in _collect_while_loops(nest)}
    if not any(ranges.values()):
        return
    invariants = LoopInvariants(nest)
    guarded: dict[Operation, list[tuple[SSAValue, SSAValue]]] = {}
    for loop, bounds in ranges.items():
        values = [value for pair in bounds.preconditions for value in pair] if bounds else []
        if bounds and all(invariants.is_invariant(x) and try_remove_poison(x) for x in values):
            guarded[loop] = bounds.preconditions
            for value in values:
                invariants.hoist_value(value)
    if tests := [pair for pairs in guarded.values() for pair in pairs]:
        _insert_fallback(nest, tests)
        _convert_loops(nest, guarded)


def convert_while_loops(function: Operation) -> bool:
    """Convert the counted `while` loops of `function`. Return whether it may have changed."""
    if not any(isinstance(op, scf.WhileOp) for op in function.walk()):
        return False
    for transform in (_convert_loops, _version_nest):
        for nest in list(walk_outermost_loops(function)):
            transform(nest)
    return True
