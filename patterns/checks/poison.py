"""Keeps poison out of subscripts, divisors and branches, where LLVM could drop or skip a check.

k = int(x)                         k = freeze(int(x))
require(0 <= k < len(A))    ==>    require(0 <= k < len(A))
A[k] = 0                           A[k] = 0

Only the ops that feed such an operand change, so arithmetic on data keeps its flags and idioms.
`arith` shifts, lane indices and `ub.poison` are made safe by their own lowering rules.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator

from xdsl.dialects import arith, func, memref, scf
from xdsl.dialects.builtin import ModuleOp, VectorType, i64
from xdsl.ir import Block, Operation, SSAValue
from xdsl.rewriter import InsertPoint
from xdsl.traits import IsTerminator

from vdialects.upstream.gpu.attributes import is_workgroup_type
from vdialects.upstream.llvm.ops import FreezeOp
from vdialects.upstream.types import (
    get_element_bit_width,
    get_element_type,
    get_vector_shape,
    is_float,
    match_memref,
    match_vector,
)

from ..aliases import find_view_root
from ..attributes import read_attribute
from ..builder import INDEX, OpBuilder
from ..engine import get_fast_math_flags
from ..symbols import find_symbol
from ..values import get_constant_lanes

_ALWAYS_FROZEN = frozenset(
    [
        *("arith.fptosi", "arith.fptoui", "llvm.fptosi", "llvm.fptoui"),
        *("llvm.mlir.undef", "llvm.mlir.poison"),
    ]
)
_SHIFTS = ("llvm.shl", "llvm.ashr", "llvm.lshr")
_BRANCHES = frozenset(
    [
        *("cf.assert", "cf.cond_br", "cf.switch", "llvm.cond_br", "llvm.switch"),
        *("scf.condition", "scf.if", "scf.index_switch"),
    ]
)


def _collect_critical_operands(op: Operation, divisions: Collection[str]) -> Iterator[SSAValue]:
    """Yield the operands of `op` for which poison is undefined behaviour."""
    if op.name in _BRANCHES:
        yield op.operands[0]
    elif isinstance(op, scf.ForOp):
        yield from (op.lb, op.ub, op.step)
    elif op.name in divisions:
        divisors = get_constant_lanes(op.operands[1])
        yield from () if divisors and min(divisors) > 0 else op.operands
    elif op.dialect_name() in ("memref", "vector") and any(
        map(match_memref, (*op.operand_types, *op.result_types))
    ):
        operands = list(op.operands)
        if (stored := _get_stored_value(op)) is not None:
            operands.remove(stored)
        elif op.name in ("vector.maskedload", "vector.expandload", "vector.gather"):
            operands.pop()  # The pass-through operand.
        yield from (value for value in operands if not is_float(value.type))


def _get_stored_value(op: Operation) -> SSAValue | None:
    if op.name in ("memref.store", "memref.atomic_rmw", "vector.store"):
        return op.operands[0]
    is_masked = op.name in ("vector.maskedstore", "vector.compressstore", "vector.scatter")
    return op.operands[-1] if is_masked else None


def _is_load(op: Operation) -> bool:
    return op.name.endswith(("load", "gather", "atomic_rmw"))


def _get_root_array(op: Operation) -> SSAValue | None:
    """Return the view root of the memref operand of `op`, or None if it has none."""
    return next((find_view_root(value) for value in op.operands if match_memref(value.type)), None)


def _is_before(first: Operation, second: Operation) -> bool:
    """Return whether `first` precedes `second`, or an ancestor of it, in the same block."""
    outer = first.parent and first.parent.find_ancestor_op_in_block(second)
    while outer is not None and outer is not first:
        outer = outer.prev_op
    return outer is first


def _collect_terminator_operands(op: Operation) -> Iterator[SSAValue]:
    for region in op.regions:
        for block in region.blocks:
            if block.last_op is not None and block.last_op.has_trait(IsTerminator):
                yield from block.last_op.operands


class _DataFlow:
    """The def-use edges of a module, including those through memory and calls."""

    def __init__(self, module: ModuleOp) -> None:
        self.stores = defaultdict[SSAValue | None, list[Operation]](list)
        self.calls = defaultdict[str, list[Operation]](list)
        self.counter_dependent = set[SSAValue]()
        """The results of `arith` ops on loop counters."""
        self.load_dependent = set[SSAValue]()
        """The results of loads, and of `arith` ops on them up to an `llvm.freeze`."""
        self.assumes_finite = False
        for op in module.walk():
            self.assumes_finite |= not {"nnan", "ninf"}.isdisjoint(get_fast_math_flags(op))
            if _get_stored_value(op) is not None:
                self.stores[_get_root_array(op)].append(op)
            elif isinstance(op, func.CallOp):
                self.calls[op.callee.string_value()].append(op)
            elif isinstance(op, scf.ForOp):
                self.counter_dependent.add(op.body.block.args[0])
            elif isinstance(op, memref.LoadOp):
                # A scalar alloca may hold a loop counter, as in IR from a C front end.
                is_scalar_slot = not op.indices and isinstance(op.memref.owner, memref.AllocaOp)
                (self.counter_dependent if is_scalar_slot else self.load_dependent).add(op.res)
            elif op.dialect_name() == "arith":
                for values in (self.counter_dependent, self.load_dependent):
                    values.update(() if values.isdisjoint(op.operands) else op.results)

    def collect_inputs(self, owner: Operation | Block) -> Iterator[SSAValue]:
        """Yield every value that may flow into a result or an argument of `owner`."""
        if isinstance(owner, Operation):
            yield from (*owner.operands, *_collect_terminator_operands(owner))
            if isinstance(owner, func.CallOp):
                callee = find_symbol(owner.callee.string_value(), owner)
                yield from _collect_terminator_operands(callee) if callee else ()
            elif _is_load(owner) and (array := _get_root_array(owner)) is not None:
                yield from filter(None, map(_get_stored_value, self.stores.get(array, ())))
        elif (parent := owner.parent_op()) is not None:
            is_function = isinstance(parent, func.FuncOp)
            if is_function and not owner.uses:
                for call in self.calls[parent.sym_name.data]:
                    yield from call.operands
            else:
                yield from (*parent.operands, *_collect_terminator_operands(parent))

    def is_loop_arithmetic(self, result: SSAValue) -> bool:
        """Return whether `result` is a counter, bound or subscript, whose flags LLVM needs."""
        is_address = result in self.counter_dependent or get_element_type(result.type) == INDEX
        return is_address and result not in self.load_dependent

    def can_create_poison(self, op: Operation) -> bool:
        if op.name in _SHIFTS:
            amounts = get_constant_lanes(op.operands[1])
            return not amounts or not all(
                0 <= n < get_element_bit_width(op.results[0].type) for n in amounts
            )
        if op.name == "vector.shuffle":
            return -1 in read_attribute(op.properties["mask"])
        if op.name in ("arith.cmpf", "arith.bitcast", "llvm.fcmp"):
            return self.assumes_finite
        return op.name in _ALWAYS_FROZEN or self._can_read_uninitialized(op)

    def _can_read_uninitialized(self, op: Operation) -> bool:
        array = _get_root_array(op) if _is_load(op) else None
        if array is not None and is_workgroup_type(array.type):
            return True
        if array is None or not isinstance(array.owner, memref.AllocaOp | memref.AllocOp):
            return False
        # A loop counter that is kept in memory must stay visible to LLVM.
        return not any(
            isinstance(store, memref.StoreOp)
            and tuple(store.operands[1:]) == tuple(op.operands)
            and _is_before(store, op)
            for store in self.stores.get(array, ())
        )


def _freeze_result(result: SSAValue, op: Operation) -> None:
    uses, build = list(result.uses), OpBuilder.at(InsertPoint.after(op), op.location)
    if get_element_type(result.type) == INDEX:
        type = VectorType(i64, get_vector_shape(result.type)) if match_vector(result.type) else i64
        integer = build(FreezeOp, build(arith.IndexCastOp, result, type=type))
        frozen = build(arith.IndexCastOp, integer, type=result.type)
    else:
        frozen = build(FreezeOp, result)
    for use in uses:
        use.operation.operands[use.index] = frozen


def _drop_poison_flags(op: Operation) -> None:
    if "overflowFlags" in op.properties:
        op.properties["overflowFlags"] = arith.IntegerOverflowAttr("none")
    op.properties.pop("isExact", None)


def freeze_poison(module: ModuleOp, divisions: Collection[str]) -> None:
    """Freeze the poison sources that reach a subscript, a branch or one of the `divisions` ops."""
    flow, ops = _DataFlow(module), list(module.walk())
    worklist = [value for op in ops for value in _collect_critical_operands(op, divisions)]
    backward_slice = set[Operation | Block]()
    while worklist:
        value = worklist.pop()
        is_counter = isinstance(value.owner, Block) and value in flow.counter_dependent
        if value.owner not in backward_slice and not is_counter and not match_memref(value.type):
            backward_slice.add(value.owner)
            worklist += flow.collect_inputs(value.owner)
    sources: list[Operation] = []
    for op in (op for op in ops if len(op.results) == 1 and not match_memref(op.results[0].type)):
        (result,) = op.results
        if op.name in _ALWAYS_FROZEN and (op.operands or not match_vector(result.type)):
            sources.append(op)  # It may reach a check through an alias, and freezing is free.
        elif op not in backward_slice:
            continue
        elif flow.can_create_poison(op):
            sources.append(op)
        elif op.dialect_name() == "arith" and not flow.is_loop_arithmetic(result):
            _drop_poison_flags(op)
    for op in sources:
        _freeze_result(op.results[0], op)
