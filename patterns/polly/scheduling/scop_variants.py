"""Rewrites a scop into variants that keep values in more local arrays, for the search to price."""

from collections.abc import Callable, Collection, Iterator, Sequence
from functools import partial

from xdsl.dialects.builtin import StringAttr
from xdsl.ir import Block, Operation, Region, SSAValue
from xdsl.rewriter import InsertPoint, Rewriter

from vdialects import polly

from ...analysis.op_costs import is_cheap
from ...analysis.purity import is_computation
from ..scop.dependences import Dependences
from ..scop.lanes import is_lane_type
from ..scop.model import (
    Access,
    Scop,
    Statement,
    get_affine_subscripts,
    get_backward_slice,
    shift_positions,
)
from ..scop.temporaries import (
    LiveRange,
    collect_array_uses,
    declare_array,
    expand_live_range,
    expand_temporaries,
    find_live_ranges,
)

_MAX_PRIVATIZED_COST_RATIO = 0.95
_MAX_THREADED_COST_RATIO = 1.3
"""Above 1, because privatisation also lets the loop run on several threads."""
_MAX_SPLIT_COST_RATIO = 0.75
"""Split statements run in sequence, so their computation no longer overlaps memory latency."""
_MIN_CHEAP_OPS = 10
"""The number of cheap ops from which a value is worth a store and a load."""


def enumerate_variants(
    scop: Scop, unvectorized: Sequence[Statement], thread_count: int
) -> Iterator[tuple[str, float, Callable[[polly.ScopOp], None]]]:
    """Yield the remark, the maximum cost ratio and the rewrite of each variant of `scop`."""
    if _find_privatizable_ranges(scop):
        max_ratio = _MAX_THREADED_COST_RATIO if thread_count > 1 else _MAX_PRIVATIZED_COST_RATIO
        yield "scratch arrays privatised", max_ratio, _privatize_arrays
    if names := [s.name for s in unvectorized if _find_expensive_values(s)]:
        yield f"{' '.join(names)} split", _MAX_SPLIT_COST_RATIO, partial(_split_statements, names)


def _is_shared(statement: Statement, access: Access, depth: int) -> bool:
    """Return whether different iterations of the loop at `depth` may write the same element."""
    iterator = statement.iterators[depth]
    return not any(subscript.has_variable(iterator) for subscript in get_affine_subscripts(access))


def _find_privatizable_ranges(scop: Scop) -> list[LiveRange]:
    """Return the live ranges whose privatisation leaves a loop around them no shared write."""
    candidates = [
        (range_uses, depth)
        for array, uses in collect_array_uses(scop).items()
        if array not in scop.local_arrays
        and {access.is_write for _, access in uses} == {True, False}
        and all(access.is_must_access for _, access in uses if access.is_write)
        and any(a.is_write and s.iterators and _is_shared(s, a, 0) for s, a in uses)
        for range_uses, depth in find_live_ranges(scop, uses, is_uninitialized=True)
        if any(not access.is_write for _, access in range_uses)
    ]
    moved = {access for uses, _ in candidates for _, access in uses}

    def can_parallelize_loop(live_range: LiveRange) -> bool:
        uses, depth = live_range
        used = {access.array for statement, _ in uses for access in statement.accesses}
        writes = [
            (statement, access)
            for statement in scop.source_statements
            if statement.get_common_depth(uses[0][0]) >= depth
            for access in statement.accesses
            if access.is_write and access.array in used and access not in moved
        ]
        return any(not any(_is_shared(*write, loop) for write in writes) for loop in range(depth))

    return list(filter(can_parallelize_loop, candidates))


def _privatize_arrays(op: polly.ScopOp) -> None:
    """Expand the scratch arrays of `op`, and add statements that copy their last values out.

    for i: W[0] = f(i); use(W[0])   =>   for i: P[i] = f(i); use(P[i]); if last: W[0] = P[i]
    """
    chosen = _find_privatizable_ranges(scop := Scop(op))
    dependences, names = Dependences(scop), scop.create_name_generator()
    live_out = [
        (writer, write, depth, points)
        for uses, depth in chosen
        for writer, write in uses
        if write.is_write and (points := dependences.find_last_writes(writer, write))
    ]
    moved = {a: new for each in chosen for a, new in expand_live_range(scop, *each).items()}
    next_position = 1 + max(index for s in scop.source_statements for index in s.position or ())
    for serial, (writer, write, depth, points) in enumerate(live_out, next_position):
        if write in moved:
            # The copy-out is last in the loop that owns the private copy, in separate loops.
            inner = [0] * (len(writer.iterators) - depth)
            position = [*(writer.position or ())[:depth], serial, *inner]
            load = polly.LoadOp(moved[write].array, moved[write].subscripts)
            store = polly.StoreOp(load.result, write.array, write.op.subscripts)
            name, body = names.create_name("Out"), Region(Block([load, store]))
            copy = polly.StatementOp(name, writer.iterators, str(points), position, body)
            copy.location = writer.op.location
            Rewriter.insert_op(copy, InsertPoint.after(writer.op))


def _find_expensive_values(statement: Statement) -> list[SSAValue]:
    """Return the expensive values that the recurrence uses, and that do not depend on it."""
    written = {access.array for access in statement.accesses if access.is_write}
    independent: dict[SSAValue, None] = {}
    dependent: list[Operation] = []
    for op in statement.op.body.ops:
        is_read = isinstance(op, polly.LoadOp) and op.array not in written
        is_movable = is_read or isinstance(op, polly.IndexOp) or is_computation(op)
        inputs = (x for x in op.operands if statement.op.is_ancestor(x.owner))
        if is_movable and not op.regions and all(x in independent for x in inputs):
            independent |= dict.fromkeys(op.results)
        else:
            dependent.append(op)

    def is_expensive(x: SSAValue) -> bool:
        ops = [op for op in get_backward_slice(x, statement) if op.operands and is_computation(op)]
        return len(ops) >= _MIN_CHEAP_OPS or not all(map(is_cheap, ops))

    used = {x for op in dependent for inner in op.walk() for x in inner.operands}
    return [x for x in independent if x in used and is_lane_type(x.type) and is_expensive(x)]


def _split_statement(scop: Scop, statement: Statement) -> list[SSAValue]:
    """Move the expensive values to a new statement. Return the scalars that carry them.

    x[i] = x[i - 1] + exp(a[i])   =>   t = exp(a[i]); x[i] = x[i - 1] + t
    """
    assert statement.position is not None
    position, block = statement.position, statement.op.body.block
    values, no_subscripts = _find_expensive_values(statement), StringAttr("[]")
    required = {op for value in values for op in get_backward_slice(value, statement)}
    copies: dict[SSAValue, SSAValue] = {}
    body = Block([op.clone(copies) for op in block.ops if op in required])
    scalars = [declare_array(scop, value.type, [], value.name_hint) for value in values]
    for value, scalar in zip(values, scalars, strict=True):
        body.add_op(polly.StoreOp(copies[value], scalar, no_subscripts))
        Rewriter.insert_op(load := polly.LoadOp(scalar, no_subscripts), InsertPoint.at_start(block))
        value.replace_all_uses_with(load.result)
    for op in reversed(list(block.ops)):
        if op in required and not any(result.uses for result in op.results):
            Rewriter.erase_op(op)
    shift_positions(scop, position, 1)
    name = scop.create_name_generator().create_name(f"{statement.name}_part")
    domain = statement.op.domain.data
    first = polly.StatementOp(name, statement.iterators, domain, position, Region(body))
    first.location = statement.op.location
    Rewriter.insert_op(first, InsertPoint.before(statement.op))
    return scalars


def _split_statements(names: Collection[str], op: polly.ScopOp) -> None:
    scalars: set[SSAValue] = set()
    for name in names:
        scop = Scop(op)
        scalars.update(_split_statement(scop, scop.statements[name]))
    expand_temporaries(Scop(op), scalars)
