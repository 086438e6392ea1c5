"""Unrolls a loop that rotates rows or arrays by its period, so that each copy has fixed ones.

    for i in 0..n:                  for i in 0..m step 2:
        sweep(P, Q)          =>         sweep(P, Q); sweep(Q, P)
        P, Q = Q, P                 for i in m..n: sweep(P, Q)

The carried values may be arrays or subscripts, and a subscript may be toggled: `r = 1 - r`.
Up to four may rotate, as the time levels of a wave equation do. A loop that rotates whole grids
gets no remainder loop, so that a time tile covers all of its steps:

    for t in 0..n:                  for t in 0..n step 2:
        sweep(P, Q)          =>         sweep(P, Q)
        P, Q = Q, P                     if t + 1 < n: sweep(Q, P)
"""

from collections.abc import Iterable
from math import lcm

from xdsl.dialects import arith, memref, scf
from xdsl.dialects.builtin import MemRefType
from xdsl.ir import Block, Operation, Region, SSAValue
from xdsl.rewriter import InsertPoint, Rewriter

from vdialects.upstream.types import get_memref_type

from ..analysis.slices import collect_backward_slice
from ..builder import INDEX, OpBuilder
from ..values import get_constant_integer
from .unrolling import copy_loop_body, get_counter_values, list_row_stores, unroll_by_period

_MAX_PERIOD = 4


def _get_yield(loop: scf.ForOp) -> Operation:
    terminator = loop.body.block.last_op
    assert terminator is not None
    return terminator


def _is_toggled(value: SSAValue, argument: SSAValue) -> bool:
    """Return whether `value` is `argument ^ c` or `c - argument`, for a constant `c`."""
    if not isinstance(op := value.owner, arith.XOrIOp | arith.SubiOp):
        return False
    orders = [(op.lhs, op.rhs), *[(op.rhs, op.lhs)] * isinstance(op, arith.XOrIOp)]
    return any(get_constant_integer(x) is not None and y is argument for x, y in orders)


def _find_periods(loop: scf.ForOp) -> dict[int, int]:
    """Return the number of iterations after which each periodic `iter_arg` repeats, by index."""
    following = dict[SSAValue, SSAValue](
        zip(loop.body.block.args[1:], _get_yield(loop).operands, strict=True)
    )
    periods: dict[int, int] = {}
    for index, (argument, value) in enumerate(following.items()):
        period = 1
        while value is not argument and value in following and period < _MAX_PERIOD:
            value, period = following[value], period + 1
        if value is argument or _is_toggled(following[argument], argument):
            periods[index] = period if value is argument else 2
    return periods


def _selects_storage(loop: scf.ForOp, indices: Iterable[int]) -> bool:
    """Return whether the `iter_args` at `indices` choose an array or a row that a loop writes."""
    inner = (op for each in loop.body.ops if isinstance(each, scf.ForOp) for op in each.walk())
    arrays = [op.memref for op in inner if isinstance(op, memref.StoreOp)]
    rows = (value for op in list_row_stores(loop) for value in (op.memref, *op.indices[:-1]))
    inputs = collect_backward_slice([*arrays, *rows], lambda op: op.dialect_name() == "arith")
    return any(loop.body.block.args[1 + index] in inputs.leaves for index in indices)


def _peel_last_step(loop: scf.ForOp, initial: dict[int, SSAValue], build: OpBuilder) -> None:
    """Replace the `iter_args` of `loop`, which runs at most once, with their `initial` values."""
    arguments = loop.body.block.args[1:]
    values: dict[SSAValue, SSAValue] = {arguments[k]: start for k, start in initial.items()}
    has_remainder = build.compare("slt", loop.lb, loop.ub)
    for index, start in initial.items():
        value = _get_yield(loop).operands[index]
        if isinstance(toggle := value.owner, Operation):
            operands = (
                values.get(x) or build.constant(get_constant_integer(x) or 0, x.type)
                for x in toggle.operands
            )
            following = build(type(toggle), *operands)
        else:
            following = values[value]
        loop.results[index].replace_all_uses_with(build.select(has_remainder, following, start))
    for argument, start in values.items():
        argument.replace_all_uses_with(start)


def _unroll_loop(loop: scf.ForOp, indices: Iterable[int], period: int) -> None:
    build = OpBuilder.at(InsertPoint.before(loop), loop.location)
    loop.operands[1] = build(arith.MaxSIOp, loop.ub, loop.lb)  # So that the length is not negative.
    initial = {index: loop.iter_args[index] for index in indices}
    main = unroll_by_period(loop, period)
    for index, start in initial.items():
        main.body.block.args[1 + index].replace_all_uses_with(start)
        main.results[index].replace_all_uses_with(start)
    if period == 2:
        _peel_last_step(loop, initial, build)


def _rotates_only_grids(loop: scf.ForOp) -> bool:
    """Return whether `loop` only permutes its `iter_args`, which all have several axes."""
    arguments = loop.body.block.args[1:]
    return (
        loop.lb.type == INDEX
        and len(_find_periods(loop)) == len(arguments)
        and all(
            x.type.name == MemRefType.name and get_memref_type(x).get_num_dims() > 1
            for x in arguments
        )
    )


def _unroll_with_guards(loop: scf.ForOp, period: int) -> None:
    build = OpBuilder.at(InsertPoint.before(loop), loop.location)
    count = build(arith.SubiOp, build(arith.MaxSIOp, loop.ub, loop.lb), loop.lb)
    zero, step = build.constant(0), build.constant(period)
    body = Block(arg_types=[INDEX])
    body.args[0].name_hint = loop.body.block.args[0].name_hint
    inside, grids, results = build.into(body), list(loop.iter_args), list(loop.iter_args)
    remainder = build(arith.RemUIOp, count, step)
    for offset in range(period):
        target, index = inside, inside(arith.AddiOp, body.args[0], build.constant(offset))
        if offset:
            is_last = build.compare("eq", remainder, build.constant(offset))
            results = [build.select(is_last, *pair) for pair in zip(grids, results, strict=True)]
            branch = Block([scf.YieldOp()])
            inside.insert(scf.IfOp(inside.compare("slt", index, count), [], Region(branch)))
            target = OpBuilder.at(InsertPoint(branch, branch.last_op), loop.location)
        grids, _ = copy_loop_body(loop, [target(arith.AddiOp, loop.lb, index), *grids], target)
    inside.op(scf.YieldOp)
    build.insert(scf.ForOp(zero, count, step, [], Region(body)))
    Rewriter.replace_op(loop, [], results)


def _is_counted(loop: scf.ForOp, period: int) -> bool:
    """Return whether `loop` has step 1, a length that cannot wrap, and maybe a full period."""
    start, values = get_constant_integer(loop.lb), get_counter_values(loop)
    # An `index` loop whose length wraps has 2^63 iterations, and never reaches its end.
    is_bounded = loop.lb.type == INDEX or (start is not None and start >= 0)
    is_remainder = isinstance(loop.lb.owner, arith.MaxSIOp) or (
        values is not None and not values[period - 1 :]
    )
    return is_bounded and not is_remainder and get_constant_integer(loop.step) == 1


def unroll_alternating_loops(function: Operation) -> bool:
    """Unroll the loops of `function` that rotate rows or arrays. Return whether there were any."""
    is_changed = False
    for loop in [op for op in function.walk() if isinstance(op, scf.ForOp) and op.results]:
        periods = {index: n for index, n in _find_periods(loop).items() if n > 1}
        period = lcm(*periods.values())
        if (
            1 < period <= _MAX_PERIOD
            and _is_counted(loop, period)
            and _selects_storage(loop, periods)
        ):
            if _rotates_only_grids(loop):
                _unroll_with_guards(loop, period)
            else:
                _unroll_loop(loop, periods, period)
            is_changed = True
    return is_changed
