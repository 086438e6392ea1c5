"""Unrolls the short innermost loops of a nest, so that a window or a record is one statement."""

from collections.abc import Sequence
from math import lcm

from xdsl.dialects import arith, memref, scf
from xdsl.ir import Block, Operation, Region, SSAValue
from xdsl.rewriter import InsertPoint, Rewriter

from vdialects.upstream.types import is_float

from ..analysis.affine import AffineAnalysis, is_counter
from ..analysis.contractions import match_contraction_nest
from ..analysis.op_costs import get_op_cost
from ..analysis.slices import collect_backward_slice
from ..builder import OpBuilder
from ..engine import get_fast_math_flags
from ..isl.linear import Floor, Linear, variable
from ..values import get_constant_integer, get_counter_values

_MAX_RECORD_TRIPS = 4
"""For a loop that stores to a new element in each iteration, and for a period."""
_MAX_WINDOW_SIZE = 9
"""A 3x3 window: the limit on a sum's steps, and on the guards and elements that are copied."""
_MAX_ORDERED_TRIPS = 25
"""For iterations that must keep their order, and so cannot be vectorised anyway."""
_MAX_OP_COUNT = 320


def unroll_short_loops(block: Block) -> None:
    """Fully unroll the short inner loops in `block`, then unroll periodic loops by their period."""
    first_copies: dict[Operation, Operation] = {}
    # A register tile needs its registers for the sums, and not for the taps of a window.
    nests = [nest for nest in block.ops if not _has_register_tile(nest)]
    for op in [op for nest in nests for op in nest.walk(region_first=True)]:
        if isinstance(op, scf.ForOp) and op.parent is not block:
            values = (get_counter_values(op) or range(0))[: _MAX_ORDERED_TRIPS + 1]
            if values and _is_unrolling_profitable(op, len(values), block, first_copies):
                _unroll_fully(op, values, first_copies)
    for op in list(block.walk()):
        if isinstance(op, scf.ForOp) and (period := _find_period(op, block)) > 1:
            unroll_by_period(op, period)


def _has_register_tile(nest: Operation) -> bool:
    return (match := match_contraction_nest(nest)) is not None and match.parallel_count > 1


def _count_data_ops(loop: scf.ForOp) -> float:
    """Count the ops on data. Index arithmetic folds away, and so may one side of a branch."""
    data: set[SSAValue] = set(loop.body.block.args[1:])
    op_count = 0.0
    for op in loop.body.walk():
        is_access = isinstance(op, memref.LoadOp | memref.StoreOp)
        if is_access or op.regions or (op.results and not data.isdisjoint(op.operands)):
            data.update(op.results)
            size = cost.count / 2 if (cost := get_op_cost(op)).is_library_call else 1
            op_count += size if op.parent_op() is loop else size / 2
    return op_count


def _is_innermost(loop: scf.ForOp) -> bool:
    return not any(isinstance(op, scf.ForOp | memref.AllocaOp) for op in loop.body.walk())


def _is_unrolling_profitable(
    loop: scf.ForOp, trip_count: int, nest: Block, first_copies: dict[Operation, Operation]
) -> bool:
    """Decide on full unrolling. `first_copies` maps copies of an invariant store to the first."""
    if not _is_innermost(loop):
        return False
    # The remaining guards split the enclosing loop into an interior and its borders.
    branches = [op for op in loop.body.ops if op.regions]
    remaining = [op for op in branches if not _is_constant_after_unrolling(op)]
    if any(isinstance(op, memref.StoreOp) for branch in branches for op in branch.walk()):
        return False
    analysis = AffineAnalysis.from_counters(nest)
    element_count = len({first_copies.get(op, op) for op in find_varying_stores(loop)})
    max_trips = _MAX_ORDERED_TRIPS if _is_standalone_ordered_sum(loop) else _MAX_WINDOW_SIZE
    return (
        trip_count <= (_MAX_RECORD_TRIPS if element_count else max_trips)
        and trip_count * max(element_count, len(remaining)) <= _MAX_WINDOW_SIZE
        and trip_count * _count_data_ops(loop) <= _MAX_OP_COUNT
        and all(analysis.read_condition(op.operands[0]) is not None for op in remaining)
    )


def _is_constant_after_unrolling(branch: Operation) -> bool:
    inputs = collect_backward_slice(branch.operands, lambda op: op.dialect_name() == "arith").leaves
    loops = (x.owner.parent_op() if is_counter(x) else None for x in inputs)
    return all(
        isinstance(loop, scf.ForOp)
        and (values := get_counter_values(loop))
        and not values[_MAX_ORDERED_TRIPS:]
        for loop in loops
    )


def _is_standalone_ordered_sum(loop: scf.ForOp) -> bool:
    """Return whether `loop` is a complete ordered float sum, which would lengthen no recurrence."""
    assert loop.parent is not None
    siblings = list(loop.parent.walk())
    written = {op.memref for op in siblings if isinstance(op, memref.StoreOp)}
    return (
        any(map(is_float, loop.result_types))
        and not any(value.owner is loop.parent for value in loop.iter_args)
        and not any("reassoc" in get_fast_math_flags(op) for op in loop.body.ops)
        and not any(
            isinstance(op, memref.LoadOp) and op.parent is loop.parent and op.memref in written
            for op in siblings
        )
    )


def copy_loop_body(
    loop: scf.ForOp, arguments: Sequence[SSAValue], build: OpBuilder
) -> tuple[list[SSAValue], dict[Operation, Operation]]:
    """Emit one iteration of `loop`. Return its yielded values, and the copy of each op."""
    *ops, terminator = loop.body.ops
    values: dict[SSAValue, SSAValue] = dict(zip(loop.body.block.args, arguments, strict=True))
    copies = {op: build.builder.insert(op.clone(values)) for op in ops}
    return [values.get(operand, operand) for operand in terminator.operands], copies


def _unroll_fully(loop: scf.ForOp, values: range, first_copies: dict[Operation, Operation]) -> None:
    """Rewrite `for k in 0..2: S(k)` to `S(0); S(1)`."""
    build = OpBuilder.at(InsertPoint.before(loop), loop.location)
    varying = find_varying_stores(loop)
    carried: Sequence[SSAValue] = loop.iter_args
    for value in values:
        carried, copies = copy_loop_body(
            loop, [build.constant(value, loop.lb.type), *carried], build
        )
        originals: dict[Operation, Operation] = {}
        for op, copy in copies.items():
            if isinstance(op, memref.StoreOp):
                first = first_copies.get(op, op)
                first_copies[copy] = originals.setdefault(first, copy) if op in varying else first
    Rewriter.replace_op(loop, [], carried)


def list_row_stores(loop: scf.ForOp) -> list[memref.StoreOp]:
    """Return the stores in the loops inside `loop`, if those are all innermost."""
    inner = [op for op in loop.body.walk() if isinstance(op, scf.ForOp)]
    ops = (op for each in inner for op in each.walk()) if all(map(_is_innermost, inner)) else ()
    return [op for op in ops if isinstance(op, memref.StoreOp)]


def _is_parity(value: Linear, counter: Linear) -> bool:
    """Return whether `value` repeats after two values of `counter`, as `i % 2` does."""
    return not value.substitute({name: variable(name) * 2 for name in counter.names}).terms


def _find_period(loop: scf.ForOp, nest: Block) -> int:
    """Return the period of the small divisions of the counter, such as 2 for `x / 2`.

    For a loop around innermost loops, only the choice between two rolling rows counts.
    """
    if get_constant_integer(loop.lb) is None or get_constant_integer(loop.step) != 1:
        return 1
    if isinstance(loop.ub.owner, arith.MinSIOp):
        return 1
    analysis = AffineAnalysis.from_counters(nest)
    counter = analysis.read_expression(loop.body.block.args[0])
    if _is_innermost(loop):
        values = [analysis.read_expression(x) for op in loop.body.walk() for x in op.results]
    else:
        rows = (
            analysis.read_expression(x) for op in list_row_stores(loop) for x in op.indices[:-1]
        )
        values = [x for x in rows if x and counter and _is_parity(x, counter)]
    floors = (term for x in values if x for term in x.terms if isinstance(term, Floor))
    divisors = (x.divisor for x in floors if counter and x.dividend.has_variable(*counter.names))
    period = lcm(*(divisor for divisor in divisors if divisor <= _MAX_RECORD_TRIPS))
    is_small = period * _count_data_ops(loop) <= _MAX_OP_COUNT
    return period if period <= _MAX_RECORD_TRIPS and is_small else 1


def unroll_by_period(loop: scf.ForOp, period: int) -> scf.ForOp:
    """Return a new loop over full periods, before `loop`, which becomes the remainder loop.

    for x in 0..n: S(x)   =>   for x in 0..m step 2: S(x); S(x + 1);  for x in m..n: S(x)
    """
    build = OpBuilder.at(InsertPoint.before(loop), loop.location)
    counter, type = loop.body.block.args[0], loop.lb.type
    step = build.constant(period, type)
    count = build(arith.FloorDivSIOp, build(arith.SubiOp, loop.ub, loop.lb), step)
    end = build(arith.AddiOp, loop.lb, build(arith.MuliOp, count, step))
    body = Block(arg_types=loop.body.block.arg_types)
    for new, old in zip(body.args, loop.body.block.args, strict=True):
        new.name_hint = old.name_hint
    inside = build.into(body)
    carried: Sequence[SSAValue] = body.args[1:]
    for offset in range(period):
        value = inside(arith.AddiOp, body.args[0], inside.constant(offset, counter.type))
        carried, _ = copy_loop_body(loop, [value, *carried], inside)
    inside.op(scf.YieldOp, carried)
    build.insert(main_loop := scf.ForOp(loop.lb, end, step, loop.iter_args, Region(body)))
    loop.set_operands([build(arith.MaxSIOp, loop.lb, end), loop.ub, loop.step, *main_loop.results])
    return main_loop


def find_varying_stores(loop: scf.ForOp) -> list[memref.StoreOp]:
    """Return the stores in the body of `loop` whose subscripts depend on its counter."""
    varying: set[SSAValue] = {loop.body.block.args[0]}
    for op in loop.body.ops:
        varying.update(() if varying.isdisjoint(op.operands) else op.results)
    stores = (op for op in loop.body.ops if isinstance(op, memref.StoreOp))
    return [op for op in stores if not varying.isdisjoint(op.indices)]
