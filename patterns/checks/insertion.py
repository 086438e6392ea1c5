"""Adds the run-time checks to a module of `scf`, `memref`, `arith` and `vector` ops."""

from collections.abc import Iterator

from xdsl.dialects import memref, scf
from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Block, Operation, SSAValue

from vdialects.upstream.types import get_element_bit_width, match_memref, match_vector

from ..aliases import find_view_root, find_written_arrays
from ..builder import INDEX
from ..machine import Machine
from ..symbols import get_symbol_name
from ..values import get_constant_integer, get_constant_lanes
from .accesses import AccessChecker, is_marked_in_bounds, reduce_lanes
from .folding import Condition, FoldingBuilder
from .hoisting import CheckEmitter, HoistScope, find_hoist_scope
from .poison import freeze_poison

_SIGNED_DIVISIONS = {
    *("arith.divsi", "arith.remsi", "arith.floordivsi", "arith.ceildivsi"),
    *("llvm.sdiv", "llvm.srem"),
}
_DIVISIONS = _SIGNED_DIVISIONS | {
    *("arith.divui", "arith.remui", "arith.ceildivui"),
    *("llvm.udiv", "llvm.urem"),
}
_UNREACHABLE = ("llvm.unreachable", "ub.unreachable")


def _test_lanes_differ(value: SSAValue, number: int, fold: FoldingBuilder) -> Condition:
    """Test each lane of `value` against `number`. The result is a mask if `value` is a vector."""
    modulus = 1 << get_element_bit_width(value.type)
    if (lanes := get_constant_lanes(value)) and all((lane - number) % modulus for lane in lanes):
        return True
    build = fold.build
    return fold.get_or_build(
        ("ne", value, number),
        lambda: build.compare("ne", value, build.constant(number, value.type)),
    )


def _test_all_lanes(lanes: Condition, fold: FoldingBuilder) -> Condition:
    if isinstance(lanes, bool) or match_vector(lanes.type) is None:
        return lanes
    return fold.get_or_build(("all", lanes), lambda: reduce_lanes("and", lanes, fold.build))


def _check_division(op: Operation, emitter: CheckEmitter, scope: HoistScope | None) -> None:
    dividend, divisor = op.operands
    if scope is not None and scope.is_invariant(divisor):
        target, fold = scope, scope.outer.set_insertion_point(scope.op)
    else:
        target, fold = emitter, emitter.set_insertion_point(op)
    is_nonzero = _test_all_lanes(_test_lanes_differ(divisor, 0, fold), fold)
    target.require_condition(is_nonzero, op, "integer division by zero")
    if op.name not in _SIGNED_DIVISIONS:
        return
    fold, minimum = (
        emitter.set_insertion_point(op),
        -(1 << get_element_bit_width(dividend.type) - 1),
    )
    if (is_safe := _test_lanes_differ(divisor, -1, fold)) is not True:
        is_safe = _test_all_lanes(
            fold.build_or(is_safe, _test_lanes_differ(dividend, minimum, fold)), fold
        )
        emitter.require_condition(is_safe, op, f"integer division of {minimum} by -1 overflows")


def _check_step(op: scf.ForOp, emitter: CheckEmitter) -> None:
    if (get_constant_integer(op.step) or 0) <= 0:
        build = emitter.set_insertion_point(op).build
        is_positive = build.compare("sgt", op.step, build.constant(0, op.step.type))
        terminates = emitter.fold.build_or(build.compare("sge", op.lb, op.ub), is_positive)
        emitter.require_condition(terminates, op, "the step of a loop is not positive")


def _collect_view_roots(op: Operation) -> Iterator[SSAValue]:
    """Yield the view root of each memref operand of `op`."""
    return (find_view_root(array) for array in op.operands if match_memref(array.type) is not None)


def _check_loaded_memref(op: memref.LoadOp, emitter: CheckEmitter) -> None:
    """Check that the memref that `op` loads is not null, as in an uninitialised global."""
    assert op.next_op is not None
    fold = emitter.set_insertion_point(op.next_op)
    address = fold.build(memref.ExtractAlignedPointerAsIndexOp, op.res, type=INDEX)
    emitter.require_condition(
        fold.compare_indices("ult", 0, address), op, "the loaded memref is not initialised"
    )


def _check_block(
    block: Block, scope: HoistScope | None, checker: AccessChecker, freed: frozenset[SSAValue]
) -> None:
    """Insert the checks of `block`, before which the arrays in `freed` are certainly freed."""
    emitter = CheckEmitter(block)
    for op in list(block.ops):
        checker.check_op(op, emitter, scope)
        if op.name in _DIVISIONS:
            _check_division(op, emitter, scope)
        elif op.name in _UNREACHABLE:
            emitter.set_insertion_point(op)
            emitter.require_condition(False, op, f"control reached {op.name}")
        elif isinstance(op, scf.ForOp):
            _check_step(op, emitter)
        elif isinstance(op, memref.LoadOp) and match_memref(op.res.type) is not None:
            _check_loaded_memref(op, emitter)
        elif isinstance(op, memref.DeallocOp):
            freed |= {a for a in _collect_view_roots(op) if isinstance(a.owner, memref.AllocOp)}
            continue
        if freed and op.name != "memref.dim" and not freed.isdisjoint(_collect_view_roots(op)):
            emitter.set_insertion_point(op)
            emitter.require_condition(False, op, "a memref is used after its memref.dealloc")
        for region in op.regions:
            for inner_block in region.blocks:
                _check_block(inner_block, find_hoist_scope(op, region, emitter), checker, freed)


def _remove_assumptions(module: ModuleOp) -> None:
    """Remove the attributes that let LLVM drop a check, or make an in-bounds access trap."""
    global_ops = {get_symbol_name(op): op for op in module.ops if isinstance(op, memref.GlobalOp)}
    ops, is_gpu = list(module.walk()), Machine.from_op(module).is_gpu
    arrays = (op.memref for op in ops if isinstance(op, memref.GetGlobalOp))
    written = find_written_arrays(module, arrays)
    for op in ops:
        if isinstance(op, memref.GetGlobalOp) and op.memref in written:
            global_ops[op.name_.string_value()].properties.pop("constant", None)
        elif op.name.startswith(("memref.", "vector.")) and any(_collect_view_roots(op)):
            if is_gpu and is_marked_in_bounds(op):
                continue  # Generated code has tested the alignment, which a GPU's vectors need.
            op.properties.pop("alignment", None)
            op.attributes.pop("alignment", None)


def insert_checks(module: ModuleOp) -> None:
    """Insert checks for out-of-bounds accesses, invalid divisions and non-positive loop steps."""
    _remove_assumptions(module)
    freeze_poison(module, _DIVISIONS)
    _check_block(module.body.block, None, AccessChecker(), frozenset())
