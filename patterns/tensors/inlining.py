"""Inlines calls on tensors, so that ops fuse and update in place across them."""

from collections import Counter
from contextlib import suppress
from graphlib import CycleError, TopologicalSorter

from xdsl.dialects import func
from xdsl.dialects.builtin import ModuleOp

from ..normalize.inlining import can_inline, erase_unused_functions, inline_body
from ..symbols import get_callee_name, is_public
from .shapes import is_tensor

_MAX_REPEATED_OPS = 32
"""A larger function is compiled once, unless only one call can reach it."""


def inline_tensor_calls(module: ModuleOp) -> None:
    """Inline the callees that are small or have one call, each before its own callers."""
    functions = {op.sym_name.data: op for op in module.ops if isinstance(op, func.FuncOp)}
    calls = {
        name: [x for x in op.walk() if isinstance(x, func.CallOp)] for name, op in functions.items()
    }
    call_counts = Counter(get_callee_name(call) for ops in calls.values() for call in ops)
    graph = TopologicalSorter(
        {name: list(map(get_callee_name, ops)) for name, ops in calls.items()}
    )
    with suppress(CycleError):  # Recursive functions, and their callers, never become ready.
        graph.prepare()
    inlined: dict[str, func.FuncOp] = {}
    while names := graph.get_ready():
        for call in (call for name in names for call in calls.get(name, ())):
            callee = functions.get(name := get_callee_name(call))
            if callee is None or not any(map(is_tensor, (*call.operands, *call.results))):
                continue
            is_only_call = call_counts[name] == 1 and not is_public(callee)
            if can_inline(callee, call) and (
                is_only_call or _count_ops(callee) <= _MAX_REPEATED_OPS
            ):
                inline_body(call, inlined.setdefault(name, callee))
        graph.done(*names)
    erase_unused_functions(module, inlined)


def _count_ops(function: func.FuncOp) -> int:
    """Count the ops of `function` that give or call for a loop nest."""
    return sum(bool(op.regions) or any(map(is_tensor, op.results)) for op in function.body.walk())
