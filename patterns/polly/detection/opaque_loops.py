"""Prepares the loops whose trip count depends on data, which stay inside one statement.

Such an *opaque loop* is an `scf.while` that stores nothing. To the scheduler and the legality check
it is one op, whose loads may or may not run.

for i:                                      for i:
    for k in 0..N[i]: s = s * A[i]   =>         if 0 < N[i]: a = A[i]
    B[i] = s                                    k = 0; while k < N[i]: s = s * a; k += 1
                                                B[i] = s
"""

from functools import partial

from xdsl.dialects import arith, memref, scf
from xdsl.dialects.builtin import UnitAttr
from xdsl.ir import Block, Operation, Region, SSAValue
from xdsl.rewriter import InsertPoint, Rewriter

from ...analysis.op_costs import is_cheap
from ...analysis.slices import collect_backward_slice
from ...builder import OpBuilder, move_region
from ...normalize.scalars.control_flow import append_arguments, get_terminator, is_loop
from ...values import find_defining_op, get_constant_integer, get_counter_values
from ..recipes.lane_ops import build_guarded
from ..scop.lanes import is_lane_type
from ..scop.op_kinds import SEARCH_ATTRIBUTE
from .predication import is_ordered
from .searches import find_search

_COUNTING_OPS = ("arith.addi", "arith.subi", "arith.cmpi")
_MAX_LOOP_COUNT = 4
"""The copier emits a loop again whenever it finds a value to differ between lanes."""
_MAX_REDUCTION_TRIPS = 16
"""A longer reduction is vectorised along its own loop, as a scop of its own."""

type _Loads = dict[Operation, list[Operation]]


def _can_convert(loop: scf.ForOp) -> bool:
    values = get_counter_values(loop)
    is_short = values is not None and not values[_MAX_REDUCTION_TRIPS:]
    return get_constant_integer(loop.step) == 1 and (is_short or is_ordered(loop))


def _is_bit_count(loop: Operation) -> bool:
    """Return whether `loop` only counts shifts by 1 or cleared bits, which LLVM does in one op."""
    ops = [op for op in loop.walk() if op.results and op is not loop and op.operands]
    steps = [op for op in ops if op.name not in _COUNTING_OPS or not _has_constant(op, 0, 1, -1)]
    match steps:
        case [arith.AndIOp() as step]:
            return any(x.owner in ops for x in step.operands)
        case [arith.ShRSIOp() | arith.ShRUIOp() | arith.ShLIOp() as step]:
            return _has_constant(step, 1)
        case _:
            return False


def _has_constant(op: Operation, *numbers: int) -> bool:
    return get_constant_integer(op.operands[1]) in numbers


def find_opacity_obstacle(root: Operation) -> str | None:
    """Return why the loop `root` cannot stay inside a statement, or is better off outside."""
    loops = list(filter(is_loop, root.walk()))
    if any(isinstance(op, memref.StoreOp | memref.AllocaOp) for op in root.walk()):
        return "stores to memory"
    if len(loops) > _MAX_LOOP_COUNT:
        return f"is a nest of more than {_MAX_LOOP_COUNT} loops"
    if not all(_can_convert(loop) for loop in loops if isinstance(loop, scf.ForOp)):
        return "holds a long reduction, or a loop whose step is not 1"
    for values in (values for loop in loops for values in (loop.operands, loop.results)):
        if not values or not all(is_lane_type(value.type) for value in values):
            return "carries no number, or other values too"
    return "only counts bits" if _is_bit_count(root) else None


def _convert_to_while(loop: scf.ForOp) -> scf.WhileOp:
    """Replace `loop`, whose step is 1, so that its counter cannot wrap."""
    build, body = OpBuilder.at(InsertPoint.before(loop), loop.location), loop.body.block
    counter, *_ = arguments = append_arguments(before := Block(), body.args)
    test = build.into(before)
    test.insert(scf.ConditionOp(test.compare("slt", counter, loop.ub), *arguments))
    latch = get_terminator(body)
    at_latch = OpBuilder.at(InsertPoint.before(latch), loop.location)
    latch.set_operands([at_latch(arith.AddiOp, body.args[0], loop.step), *latch.operands])
    regions = Region(before), move_region(loop.body)
    build.insert(new_loop := scf.WhileOp([loop.lb, *loop.iter_args], body.arg_types, *regions))
    Rewriter.replace_op(loop, (), new_loop.results[1:])
    return new_loop


def _find_invariant_loads(block: Block, loop: scf.WhileOp) -> _Loads:
    """Map each load of one element in every run of `block` to the ops that it needs, and itself."""
    loads: _Loads = {}
    for load in (op for op in block.ops if isinstance(op, memref.LoadOp)):
        inputs = collect_backward_slice(
            load.results,
            lambda op: op.parent is block and (is_cheap(op) or isinstance(op, memref.LoadOp)),
        )
        if not any(loop.is_ancestor(value.owner) for value in inputs.leaves):
            loads[load] = inputs.ops
    return loads


def _copy_loads(
    loads: _Loads, copies: dict[SSAValue, SSAValue], build: OpBuilder
) -> list[SSAValue]:
    for op in dict.fromkeys(op for ops in loads.values() for op in ops):
        build.builder.insert(op.clone(copies))
    return [copies[load.results[0]] for load in loads]


def _hoist_loads(loop: scf.WhileOp) -> Operation | None:
    """Load before `loop` what it loads in every iteration. Return the test that it has one."""
    guard = None
    build = OpBuilder.at(InsertPoint.before(loop), loop.location)
    before, after = loop.before_region.block, loop.after_region.block
    for block in (before, after):
        loads = _find_invariant_loads(block, loop)
        if not loads or any(map(is_loop, before.walk())):
            continue
        copies = dict[SSAValue, SSAValue](zip(before.args, loop.operands, strict=True))
        condition = None
        if block is after:
            *ops, terminator = before.ops
            for op in ops:
                build.builder.insert(op.clone(copies))
            condition = copies.get(terminator.operands[0], terminator.operands[0])
        types = [load.result_types[0] for load in loads]
        values = build_guarded(condition, types, partial(_copy_loads, loads, copies), build)
        for load, value in zip(loads, values, strict=True):
            Rewriter.replace_op(load, (), [value])
        guard = find_defining_op(values[0], "scf.if")
    return guard


def make_loop_opaque(root: Operation) -> Operation | None:
    """Bring `root`, which has no obstacle, and the loops in it into `scf.while` form.

    Return the branch before it that holds its invariant loads, if there is one.
    """
    guard = None
    for loop in list(root.walk(region_first=True)):
        if isinstance(loop, scf.ForOp):
            guard = _hoist_loads(_convert_to_while(loop))
        elif isinstance(loop, scf.WhileOp):
            if find_search(loop) is not None:
                loop.attributes[SEARCH_ATTRIBUTE] = UnitAttr()
            guard = _hoist_loads(loop)
    return guard
