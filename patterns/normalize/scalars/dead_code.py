"""Erases the code that no effect depends on, including cycles through `iter_args`.

for i in range(n):
    s = s + A[i]        ==>     for i in range(n): B[i] = 0
    B[i] = 0
"""

from xdsl.dialects import scf
from xdsl.ir import Operation, SSAValue
from xdsl.rewriter import Rewriter
from xdsl.transforms.dead_code_elimination import would_be_trivially_dead

from ...analysis.purity import can_move
from ...values import get_constant_integer
from .control_flow import (
    Phi,
    collect_phis,
    get_blocks,
    get_control_operands,
    get_terminator,
    is_structured,
    select_phis,
)


def _has_effect(op: Operation) -> bool:
    """Return whether `op` must run, apart from the ops in its regions."""
    if isinstance(op, scf.ForOp):
        return (get_constant_integer(op.step) or 0) <= 0  # Checked code reports such a step.
    if op.regions:
        return isinstance(op, scf.WhileOp) or not is_structured(op)
    return not (op.results and (can_move(op) or would_be_trivially_dead(op)))


def eliminate_dead_code(function: Operation) -> None:
    """Mark what the effects in `function` depend on, and erase the other ops and phis."""
    ops = list(function.walk())
    phis = {op: collect_phis(op) for op in ops if is_structured(op)}
    phi_by_receiver = {value: phi for op in phis for phi in phis[op] for value in phi.receivers}
    yields = {get_terminator(block) for op in phis for block in get_blocks(op)}
    live: set[Operation | Phi] = {function}
    pending_ops = [op for op in ops if op not in yields and _has_effect(op)]
    pending_values: list[SSAValue] = []
    while pending_ops or pending_values:
        if pending_values:
            value = pending_values.pop()
            if (phi := phi_by_receiver.get(value)) is not None and phi not in live:
                live.add(phi)
                pending_values += phi.incoming_values
            if isinstance(value.owner, Operation):
                pending_ops.append(value.owner)
        elif (op := pending_ops.pop()) not in live:
            live.add(op)
            pending_values += get_control_operands(op) if op in phis else op.operands
            pending_ops += filter(None, [op.parent_op()])
    for op in reversed(ops):
        if op not in live and op not in yields:
            Rewriter.erase_op(op, safe_erase=False)
        elif not live.issuperset(phis.get(op, ())):
            select_phis(op, [phi for phi in phis[op] if phi in live])
