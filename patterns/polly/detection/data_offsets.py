"""Finds the inner loops that are affine only alone, as an outer loop loads their offsets.

    for i:
        for j: if j >= W[i]: A[j] = max(A[j], A[j - W[i]])

In the nest, `A[j - W[i]]` may be any element, and the condition is a mask. In a scop of the inner
loop alone, `W[i]` is a parameter, so the dependence has a distance and the condition is a bound.
"""

from xdsl.dialects import memref, scf
from xdsl.ir import Block, Operation, SSAValue

from ...analysis.affine import AffineAnalysis
from ...analysis.slices import collect_backward_slice
from ...values import get_counter_values

_MAX_SHORT_TRIPS = 64
"""A shorter loop gains less from a scop of its own than the run-time check costs."""


def _collect_varying_values(loop: scf.ForOp) -> set[SSAValue]:
    """Return the values that may differ between the iterations of the innermost `loop`."""
    stored = {op.memref for op in loop.walk() if isinstance(op, memref.StoreOp)}
    varying: set[SSAValue] = {*loop.body.block.args, *stored}
    for op in loop.body.walk():
        if op.regions or not varying.isdisjoint(op.operands):
            varying.update(op.results)
    return varying


def _is_loaded(value: SSAValue, nest: Block) -> bool:
    """Return whether `value` is computed from a load in `nest`."""
    ops = collect_backward_slice([value], nest.is_ancestor).ops
    return any(isinstance(op, memref.LoadOp) for op in ops)


def find_data_offset(loop: scf.ForOp, nest: Block) -> Operation | None:
    """Return a load in `loop` that scans a row from an offset that is data in `nest`.

    It counts if `loop` stores to its array, or if a condition on the counter and data guards it.
    """
    values, counter = get_counter_values(loop), loop.body.block.args[0]
    ops = list(loop.body.walk())
    is_short = values is not None and not values[_MAX_SHORT_TRIPS:]
    if is_short or any(isinstance(op, scf.ForOp | scf.WhileOp) for op in ops):
        return None
    varying = _collect_varying_values(loop)
    analysis = AffineAnalysis(lambda x: x in varying and x is not counter)

    def is_affine_alone(value: SSAValue) -> bool:
        return (
            value in varying and analysis.read_value(value) is not None and _is_loaded(value, nest)
        )

    def is_bounded_by_data(load: Operation) -> bool:
        branch = load.parent_op()
        return (
            isinstance(branch, scf.IfOp)
            and branch.cond in varying
            and analysis.read_condition(branch.cond) is not None
            and _is_loaded(branch.cond, nest)
        )

    loads = (op for op in ops if isinstance(op, memref.LoadOp) and op.indices)
    offsets = (op for op in loads if is_affine_alone(op.indices[-1]))
    return next((op for op in offsets if op.memref in varying or is_bounded_by_data(op)), None)
