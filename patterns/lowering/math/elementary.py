"""The rules that expand the elementary functions into arithmetic."""

from functools import partial

from xdsl.ir import Operation

from ...amdgpu_lib.definitions import calls_linked_definition
from ...amdgpu_lib.terms import list_op_classes
from ...builder import OpBuilder
from ...elementary.catalog import FUNCTIONS
from ...elementary.emission import TraceEmitter
from ...elementary.operations import expand_op, find_trace
from ...elementary.tracing import Trace
from ...engine import RuleSet, rule
from ...engine.analyses import get_analysis
from ...symbols import get_enclosing_module
from .elementary_functions import create_function_tables

_OP_CLASSES = list_op_classes(*FUNCTIONS)


def _find_own_trace(op: Operation) -> Trace | None:
    """Return the trace of `op`, unless the module defines the library function that it calls."""
    return None if calls_linked_definition(op) else find_trace(op)


@rule(*_OP_CLASSES)
def call_elementary_function(root: Operation, build: OpBuilder):
    """The callee computes each lane alike, within the op's ULP bound."""
    if (trace := _find_own_trace(root)) is None:
        return None
    table = get_analysis(create_function_tables)(get_enclosing_module(root))
    return expand_op(root, trace, build, partial(table.build_calls, build=build))


@rule(*_OP_CLASSES)
def inline_elementary_function(root: Operation, build: OpBuilder):
    """The ops are those of `call_elementary_function`, so a GPU kernel gets the CPU's bits."""
    if (trace := _find_own_trace(root)) is None:
        return None
    return expand_op(root, trace, build, TraceEmitter(build, root.results[0].type).emit_trace)


CPU_RULES = RuleSet([call_elementary_function])
KERNEL_RULES = RuleSet([inline_elementary_function])
