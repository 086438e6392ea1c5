"""Marks the calls that were not inlined, and that a statement may contain because they are pure.

A pure call returns, or fails as a division may, and depends on nothing but its operands.
"""

from collections.abc import Iterable

from xdsl.dialects import func, memref, scf
from xdsl.dialects.builtin import IntegerAttr, ModuleOp, i64
from xdsl.ir import Operation, Region, SSAValue
from xdsl.traits import is_side_effect_free

from vdialects.upstream.llvm.attributes import MemoryEffectsAttr
from vdialects.upstream.types import get_memref_type

from ...analysis.purity import PURE_CALL, has_numeric_types, is_computation
from ...device import CPU, get_device
from ...normalize.calls.branches import BRANCHES, RETURNS, sort_acyclic_blocks
from ...normalize.inlining import MAX_OP_COUNT, collect_calls_in_loops, is_inlining_forbidden
from ...symbols import CALL_OPS, find_symbol, get_callee_name, has_body, has_final_body
from ...values import get_counter_values

_MAX_STEP_COUNT = 4096
"""A longer callee could start threads of its own, from each thread of its caller."""
_MAX_CALL_DEPTH = 16
_MAX_LOCAL_ELEMENTS = 256
_STRUCTURAL_OPS = (*RETURNS, *BRANCHES, "scf.yield", "memref.get_global")


def _is_declared_pure(*ops: Operation) -> bool:
    """Return whether a function or its call promises to return, and to touch no memory."""
    if any(op.get_attr_or_prop("convergent") is not None for op in ops):
        return False
    if any(isinstance(op, func.FuncOp) and "llvm.readnone" in op.attributes for op in ops):
        return True
    attributes = {name: x for op in ops for name, x in (op.attributes | op.properties).items()}
    return (
        isinstance(effects := attributes.get("memory_effects"), MemoryEffectsAttr)
        and all(access == "none" for _, access in effects.data)
        and {"will_return", "no_unwind"} <= attributes.keys()
    )


def _is_local_array(array: SSAValue) -> bool:
    return (
        isinstance(op := array.owner, memref.AllocaOp)
        and not op.operands
        and get_memref_type(array).element_count() <= _MAX_LOCAL_ELEMENTS
    )


def _is_constant_array(array: SSAValue) -> bool:
    if not isinstance(op := array.owner, memref.GetGlobalOp):
        return False
    definition = find_symbol(op.name_.string_value(), op)
    return definition is not None and "constant" in definition.properties


def _is_pure_step(op: Operation) -> bool:
    if isinstance(op, memref.LoadOp) and _is_constant_array(op.memref):
        return True
    if isinstance(op, memref.AllocaOp | memref.LoadOp | memref.StoreOp):
        return _is_local_array(op.memref)
    if op.name in _STRUCTURAL_OPS or is_computation(op):
        return True
    return op.dialect_name() == "llvm" and has_numeric_types(op) and is_side_effect_free(op)


def _sum_counts(counts: Iterable[int | None]) -> int | None:
    total = 0
    for count in counts:
        if count is None or (total := total + count) > _MAX_STEP_COUNT:
            return None
    return total


class _StepCounter:
    """Bounds the ops that code runs. None stands for code that is not pure, or too long."""

    def __init__(self) -> None:
        self.counts: dict[Operation, int | None] = {}
        self.depth = 0

    def count_call(self, call: Operation) -> int | None:
        callee = find_symbol(get_callee_name(call), call)
        if callee is None or not has_numeric_types(call):
            return None
        if callee not in self.counts and has_final_body(callee) and self.depth < _MAX_CALL_DEPTH:
            self.counts[callee] = None  # A recursion may not end.
            self.depth += 1
            self.counts[callee] = self._count_region(callee.regions[0])
            self.depth -= 1
        count = self.counts.get(callee)
        return MAX_OP_COUNT if count is None and _is_declared_pure(callee, call) else count

    def _count_region(self, region: Region) -> int | None:
        blocks = sort_acyclic_blocks(region) if region.blocks else []
        ops = (op for block in blocks or () for op in block.ops)
        return None if blocks is None else _sum_counts(map(self._count_op, ops))

    def _count_op(self, op: Operation) -> int | None:
        if op.name in CALL_OPS:
            return self.count_call(op)
        if isinstance(op, scf.IfOp | scf.IndexSwitchOp):
            return _sum_counts(map(self._count_region, op.regions))
        if isinstance(op, scf.ForOp):
            values, count = get_counter_values(op), self._count_region(op.body)
            is_bounded = values is not None and "unsignedCmp" not in op.properties
            return count and len((values or ())[:_MAX_STEP_COUNT]) * count if is_bounded else None
        return 1 if _is_pure_step(op) else None


def mark_pure_calls(module: ModuleOp) -> None:
    """Give each pure call in a loop the attribute `PURE_CALL`, unless LLVM will inline it."""
    counter = _StepCounter()
    for call in collect_calls_in_loops(module) if get_device(module) == CPU else ():
        callee = find_symbol(get_callee_name(call), call)
        if callee is None or not any(result.uses for result in call.results):
            continue
        if (count := counter.count_call(call)) is None:
            continue
        is_opaque = not has_body(callee) or any(map(is_inlining_forbidden, (callee, call)))
        if is_opaque or count >= MAX_OP_COUNT:
            call.attributes[PURE_CALL] = IntegerAttr(count if has_body(callee) else 0, i64)
