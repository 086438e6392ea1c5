"""Inlines the functions that loops call, so that those loops can be analysed.

for i in range(n):              for i in range(n):
    B[i] = square(A[i])   ==>       B[i] = A[i] * A[i]

Inlining runs the same ops in the same order, so the callee may have effects.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import cast

from xdsl.dialects import func, llvm
from xdsl.dialects.builtin import DictionaryAttr, ModuleOp, StringAttr
from xdsl.ir import Operation, SSAValue
from xdsl.rewriter import InsertPoint, Rewriter

from ..analysis.purity import is_computation
from ..engine import apply_greedily
from ..lane_intrinsics import lacks_fma
from ..machine import Machine
from ..symbols import CALL_OPS, collect_referenced_names, get_callee_name, has_final_body
from . import affine
from .calls import raising
from .calls.branches import try_merge_blocks
from .scalars.dead_code import eliminate_dead_code
from .scalars.promotion import promote_allocas

MAX_OP_COUNT = 100
"""A callee up to this size is inlined at every call, so the code grows linearly."""
_MAX_LARGE_OP_COUNT = 500
"""The limit for a callee that writes no memory, whose ops all gain from vectorisation."""
_LARGE_OP_BUDGET = 2000
"""The ops that such callees may add to one module. Each is then unrolled several times."""
_MAX_CALL_DEPTH = 8
_LOOPS = ("affine.for", "scf.for", "scf.while")
_NON_INLINABLE_OPS = ("memref.alloca", "llvm.alloca", "llvm.unreachable")
_CONTROL_OPS = (*_LOOPS, "scf.if")
_READ_ONLY_OPS = (
    *(*_CONTROL_OPS, *CALL_OPS, "scf.yield", "scf.condition", "func.return"),
    *("memref.load", "memref.dim", "memref.get_global"),
)
_BARRIER_ATTRIBUTES = (
    *("no_inline", "optimize_none", "convergent", "denormal_fp_math", "denormal_fp_math_f32"),
)
_COPYING_ATTRIBUTES = frozenset(["llvm.byval", "llvm.inalloca", "llvm.preallocated"])
"""These give the callee memory of its own for a pointer argument."""


def _is_in_loop(op: Operation) -> bool:
    parent = op.parent_op()
    return parent is not None and (parent.name in _LOOPS or _is_in_loop(parent))


def _copies_argument(op: Operation) -> bool:
    annotations = cast("list[DictionaryAttr]", op.get_attr_or_prop("arg_attrs") or [])
    return any(not _COPYING_ATTRIBUTES.isdisjoint(each.data) for each in annotations)


def is_inlining_forbidden(op: Operation) -> bool:
    """Return whether an attribute of the function or call `op` keeps it from being inlined."""
    passthrough = map(str, cast("list[object]", op.properties.get("passthrough", [])))
    return (
        any(op.get_attr_or_prop(name) is not None for name in _BARRIER_ATTRIBUTES)
        or any(text in ('"noinline"', '"strictfp"') for text in passthrough)
        or _copies_argument(op)
    )


def can_inline(function: func.FuncOp, call: func.CallOp) -> bool:
    """Return whether the body of `function` may replace `call`, whatever its size."""
    return (
        len(function.body.blocks) == 1
        and not any(map(is_inlining_forbidden, (function, call)))
        and not any(op.name in _NON_INLINABLE_OPS for op in function.walk())
    )


def inline_body(call: Operation, callee: func.FuncOp) -> list[Operation]:
    """Replace `call` with a copy of the body of `callee`, and return the new ops."""
    value_map: dict[SSAValue, SSAValue] = dict(zip(callee.args, call.operands, strict=True))
    *ops, terminator = callee.body.block.ops
    copies = [op.clone(value_map) for op in ops]
    Rewriter.insert_op(copies, InsertPoint.before(call))
    Rewriter.replace_op(call, (), [value_map[result] for result in terminator.operands])
    return copies


def erase_unused_functions(module: ModuleOp, functions: Mapping[str, Operation]) -> None:
    """Erase those of `functions`, given by name, that are private and that nothing refers to."""
    private = {
        name: op
        for name, op in functions.items()
        if isinstance(op, func.FuncOp) and op.sym_visibility == StringAttr("private")
    }
    while private and (unused := private.keys() - collect_referenced_names(module)):
        for name in unused:
            Rewriter.erase_op(private.pop(name))


def _count_ops(function: Operation) -> int:
    return sum(1 for _ in function.regions[0].walk())


def _collect_calls(root: Operation) -> list[Operation]:
    return [op for op in root.walk() if op.name in CALL_OPS]


@dataclass(frozen=True)
class _Template:
    """A detached copy of a callee, as one block of `scf` code without allocas."""

    function: func.FuncOp
    op_count: int


class _Inliner:
    def __init__(self, module: ModuleOp) -> None:
        self.definitions = {
            cast(StringAttr, op.properties["sym_name"]).data: op
            for op in filter(has_final_body, module.ops)
        }
        machine = Machine.from_op(module)
        is_fused = machine.architecture in ("x86_64", "aarch64") and not lacks_fma(machine)
        self.rules = affine.RULES + (raising.FUSED_RULES if is_fused else raising.RULES)
        self.templates: dict[str, _Template | None] = {}
        self.stack: list[str] = []
        """The functions whose templates are being created."""
        self.recursive: set[str] = set()
        self.inlined: dict[str, Operation] = {}
        self.budget = _LARGE_OP_BUDGET

    def find_template(self, call: Operation) -> _Template | None:
        """Return the code that may replace `call`, whatever is left of the budget."""
        name = get_callee_name(call)
        if name in self.stack:
            self.recursive.update(self.stack[self.stack.index(name) :])
        elif name in self.definitions and name not in self.templates:
            if len(self.stack) > _MAX_CALL_DEPTH:
                return None
            self.stack.append(name)
            template = self._create_template(self.definitions[name])
            self.templates[self.stack.pop()] = None if name in self.recursive else template
        if (template := self.templates.get(name)) is None or is_inlining_forbidden(call):
            return None
        block = template.function.body.block
        types = tuple(block.arg_types), tuple(cast(Operation, block.last_op).operand_types)
        # Nothing has verified an `llvm.call` against its callee yet.
        return template if types == (tuple(call.operand_types), tuple(call.result_types)) else None

    def _create_template(self, source: Operation) -> _Template | None:
        if is_inlining_forbidden(source) or _count_ops(source) > 2 * _MAX_LARGE_OP_COUNT:
            return None
        body = source.regions[0].clone()
        function = func.FuncOp("template", (body.blocks[0].arg_types, ()), body)
        if isinstance(source, llvm.FuncOp) and (
            source.function_type.is_variadic
            or not all(map(raising.is_signless_scalar, source.function_type.inputs))
        ):
            return None  # An attribute such as `byval` changes the meaning of a pointer.
        if (isinstance(source, llvm.FuncOp) or body.blocks[0].next_block) and (
            not try_merge_blocks(body)
        ):
            return None
        apply_greedily(self.rules, function)
        if any(op.regions and op.name not in _CONTROL_OPS for op in body.walk()):
            return None
        if promote_allocas(function):
            eliminate_dead_code(function)
        op_count = _count_ops(function)
        for call in _collect_calls(function):
            callee = self.find_template(call)
            if callee is not None and op_count + callee.op_count <= _MAX_LARGE_OP_COUNT:
                op_count += callee.op_count
                self._inline_template(call, callee)
        template = _Template(function, _count_ops(function))
        return template if _is_worth_inlining(template, source) else None

    def _inline_template(self, call: Operation, template: _Template) -> None:
        name = get_callee_name(call)
        self.inlined[name] = self.definitions[name]
        inline_body(call, template.function)

    def inline_call(self, call: Operation) -> None:
        if (template := self.find_template(call)) is None:
            return
        cost = template.op_count if template.op_count > MAX_OP_COUNT else 0
        if cost <= self.budget:
            self.budget -= cost
            self._inline_template(call, template)


def _is_worth_inlining(template: _Template, source: Operation) -> bool:
    ops = list(template.function.body.walk())
    if any(op.name in _NON_INLINABLE_OPS for op in ops):
        return False
    if isinstance(source, llvm.FuncOp) and any(
        op.dialect_name() == "llvm" and op.name not in CALL_OPS for op in ops
    ):
        return False  # No statement can hold that op, but one may hold the call.
    if template.op_count <= MAX_OP_COUNT and not any(op.name in _LOOPS for op in ops):
        return True
    # A loop that stores is a nest of its own, which is optimised once, where it is.
    return (
        template.op_count <= _MAX_LARGE_OP_COUNT
        and bool(ops[-1].operands)
        and all(op.name in _READ_ONLY_OPS or is_computation(op) for op in ops)
    )


def collect_calls_in_loops(module: ModuleOp) -> list[Operation]:
    """Return the calls in loops, except those in a `gpu.module`, which has its own functions."""
    functions = (op for op in module.ops if op.name != "gpu.module")
    return [call for op in functions for call in _collect_calls(op) if _is_in_loop(call)]


def inline_calls_in_loops(module: ModuleOp) -> None:
    """Inline the calls in loops, and erase the private functions that become unused."""
    if calls := collect_calls_in_loops(module):
        inliner = _Inliner(module)
        for call in calls:
            inliner.inline_call(call)
        erase_unused_functions(module, inliner.inlined)
