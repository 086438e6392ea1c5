"""Turns an access to a freed array into a failure, in checked code that Python calls.

Only an array that may be freed before one of its uses is checked. Its handle is looked up outside
the loops that free nothing, and each access tests the result:

    memref.dealloc %A                       memref.dealloc %A
                                            %is_live = <look up the handle of %B>
    scf.for ... {                    ==>    scf.for ... {
                                              <fail unless %is_live>
      memref.store %x, %B[%i]                 memref.store %x, %B[%i]
    }                                       }
"""

from collections.abc import Collection

from xdsl.dialects import memref
from xdsl.dialects.builtin import ModuleOp, UnitAttr
from xdsl.ir import Operation, SSAValue
from xdsl.rewriter import InsertPoint

from vdialects.upstream.types import match_memref

from ..aliases import DESCRIPTOR_OPS, find_view_root
from ..builder import INDEX, OpBuilder
from .escapes import EscapeAnalysis, EscapeInfo, find_allocation_scope
from .library import REQUIRE, build_failure_message, call_runtime
from .tracking import MAY_DANGLE, TESTS_HANDLE

_ALLOCATIONS = ("memref.alloc", "memref.alloca", "memref.realloc")
_FREES = ("memref.dealloc", "memref.realloc")


def _is_access(op: Operation, index: int) -> bool:
    """Return whether `op` reads or writes the elements of its operand `index`."""
    if op.name == "memref.reshape":
        return index == 1
    if op.name in DESCRIPTOR_OPS or op.name in _FREES or op.name.endswith(".return"):
        return False
    is_stored_value = isinstance(op, memref.StoreOp) and index == 0
    return op.dialect_name() in ("gpu", "memref", "vector") and not is_stored_value


def _can_be_used_after_free(allocation: Operation, escapes: EscapeInfo) -> bool:
    """Return False if `allocation` is never freed, or is freed once in its block after all uses."""
    users = {use.operation for value in escapes.values for use in value.uses}
    frees = [op for op in users if op.name in _FREES]
    if not frees:
        return False
    if len(frees) > 1 or frees[0].parent is not allocation.parent or escapes.is_stored:
        return True
    later = frees[0].next_op
    while later is not None and users.isdisjoint(later.walk()):
        later = later.next_op
    block = allocation.parent
    has_other_blocks = block is not None and (block.next_block or block.prev_block) is not None
    return later is not None or has_other_blocks


def _can_outlive_scope(alloca: Operation, escapes: EscapeInfo) -> bool:
    scope = find_allocation_scope(alloca)
    is_returned = any(op.parent_op() is scope and not op.successors for op in escapes.terminators)
    return (is_returned or escapes.is_stored) and not escapes.is_captured


def _collect_freeing_ops(module: ModuleOp) -> set[Operation]:
    """Return each op that may free an array, itself or in its regions."""
    freeing = set[Operation]()
    for op in module.walk():
        ancestor = op if op.name in (*_FREES, "func.call", "memref.alloca_scope") else None
        while ancestor is not None and ancestor not in freeing:
            freeing.add(ancestor)
            ancestor = ancestor.parent_op()
    return freeing


def _find_lookup_point(op: Operation, array: SSAValue, freeing: Collection[Operation]) -> Operation:
    """Return the earliest op from which `array` is defined and nothing is freed until `op`."""
    while (parent := op.parent_op()) is not None and "function_type" not in parent.properties:
        if parent in freeing or parent.is_ancestor(array.owner):
            break
        op = parent
    while (previous := op.prev_op) and previous not in freeing and previous is not array.owner:
        op = previous
    return op


def insert_liveness_checks(module: ModuleOp) -> None:
    """Insert the use-after-free checks, before loops are lowered or outlined."""
    allocations = [op for op in module.walk() if op.name in _ALLOCATIONS]
    if not allocations:
        return
    analysis, unsafe_values = EscapeAnalysis(module), set[SSAValue]()
    for allocation in allocations:
        escapes = analysis.find_escapes(allocation.results[0])
        if not isinstance(allocation, memref.AllocaOp):
            unsafe_values |= (
                escapes.values if _can_be_used_after_free(allocation, escapes) else set()
            )
        elif _can_outlive_scope(allocation, escapes):
            allocation.attributes[MAY_DANGLE] = UnitAttr()
            unsafe_values |= escapes.values
    freeing_ops = _collect_freeing_ops(module) if unsafe_values else set[Operation]()
    checks: list[tuple[Operation, SSAValue, Operation]] = []
    for op in module.walk() if unsafe_values else ():
        for index, array in enumerate(op.operands):
            if array in unsafe_values and match_memref(array.type) and _is_access(op, index):
                root = find_view_root(array)
                checks.append((op, root, _find_lookup_point(op, root, freeing_ops)))
    liveness_flags: dict[tuple[SSAValue, Operation], SSAValue] = {}
    for op, array, point in checks:
        if (array, point) not in liveness_flags:
            build = OpBuilder.at(InsertPoint.before(point), op.location)
            lookup = build.op(memref.ExtractAlignedPointerAsIndexOp, [array], [INDEX])
            lookup.attributes[TESTS_HANDLE] = UnitAttr()
            liveness_flags[array, point] = build.compare("ne", lookup.results[0], build.constant(0))
        build = OpBuilder.at(InsertPoint.before(op), op.location)
        message = build_failure_message(op, "the memref has already been freed", build)
        call_runtime(REQUIRE, [liveness_flags[array, point], message], None, build)
