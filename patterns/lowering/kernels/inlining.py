"""Inlines every call in a lowered kernel, so that a failed check can end the thread."""

from collections.abc import Iterable, Mapping

from xdsl.dialects import llvm
from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Block, Operation
from xdsl.rewriter import BlockInsertPoint, InsertPoint, Rewriter

from vdialects.dominance import DominatorTree
from vdialects.errors import UnsupportedError

from ...builder import OpBuilder
from ...runtime.library import link_runtime
from ...symbols import get_callee_name
from ..allocation.allocas import MAX_STACK_BYTES
from ..control_flow import split_block_at
from ..element_types.retyping import list_defined_functions
from ..to_llvm import lower_device_ops

_MAX_OP_COUNT = 500_000


def _inline_call(call: Operation, callee: llvm.FuncOp) -> None:
    body, (before, after) = callee.body.clone(), split_block_at(call)
    OpBuilder.at(InsertPoint.at_end(before), call.location).insert(
        llvm.BrOp(body.blocks[0], *call.operands)
    )
    for block in body.blocks:
        if isinstance(last := block.last_op, llvm.ReturnOp):
            Rewriter.replace_op(last, llvm.BrOp(after, *last.operands))
    entry = body.blocks[0]
    Rewriter.inline_region(body, BlockInsertPoint.before(after))
    Rewriter.replace_op(call, (), after.args)
    _merge_into_predecessor(entry, before)


def _merge_into_predecessor(block: Block, predecessor: Block) -> None:
    """Remove the branch between the two, so that the users of a constant operand can see it."""
    branch = predecessor.last_op
    assert branch is not None
    values = tuple(branch.operands)
    predecessor.erase_op(branch)
    Rewriter.inline_block(block, InsertPoint.at_end(predecessor), values)


def _inline_calls(
    function: llvm.FuncOp,
    definitions: Mapping[str, llvm.FuncOp],
    callers: tuple[llvm.FuncOp, ...] = (),
) -> None:
    """Inline the calls to `definitions` in `function`, and first those in each callee."""
    calls = [op for op in function.walk() if get_callee_name(op) in definitions]
    sizes: dict[llvm.FuncOp, int] = {}
    total = 0
    for call in reversed(calls):  # A split moves the ops that follow the call.
        if (callee := definitions[get_callee_name(call)]) in (*callers, function):
            message = f"a kernel cannot call the recursive function @{callee.sym_name.data}"
            raise UnsupportedError.from_op(call, message)
        if callee not in sizes:
            _inline_calls(callee, definitions, (*callers, function))
            sizes[callee] = sum(1 for _ in callee.walk())
        if (total := total + sizes[callee]) > _MAX_OP_COUNT:
            message = f"the kernel has over {_MAX_OP_COUNT} ops once its calls are inlined"
            raise UnsupportedError.from_op(call, message)
        _inline_call(call, callee)


def collect_definitions(module: ModuleOp) -> dict[str, llvm.FuncOp]:
    return {op.sym_name.data: op for op in list_defined_functions(module)}


def link_and_inline(
    module: ModuleOp, kernels: Iterable[llvm.FuncOp], sources: Mapping[str, str]
) -> None:
    """Define the called functions of the runtime `sources`, and inline all calls in `kernels`."""
    called = [get_callee_name(op) for op in module.walk() if isinstance(op, llvm.CallOp)]
    link_runtime(module, called, lower_device_ops, sources, has_libc=False)
    definitions = collect_definitions(module)
    for kernel in kernels:
        _inline_calls(kernel, definitions)


def reject_dynamic_allocas(module: ModuleOp) -> None:
    """Raise an error for an alloca that needs a dynamic stack, before any call is inlined."""
    for op in (op for op in module.walk() if isinstance(op, llvm.AllocaOp)):
        if not isinstance(op.size.owner, llvm.ConstantOp) or (op.parent and op.parent.prev_block):
            raise UnsupportedError.from_op(
                op,
                f"an array of a kernel must have a static size of at most {MAX_STACK_BYTES >> 10} "
                "KiB, and must not outlive the iteration that allocates it",
            )


def hoist_allocas(function: llvm.FuncOp) -> None:
    """Move the allocas of inlined functions to the entry block."""
    entry = function.body.blocks[0]
    for op in [op for op in function.walk() if isinstance(op, llvm.AllocaOp)]:
        size = op.size.owner
        assert isinstance(size, Operation)
        op.detach()
        Rewriter.insert_op([size := size.clone(), op], InsertPoint.at_start(entry))
        op.operands[0] = size.results[0]


def erase_unreachable_blocks(function: llvm.FuncOp) -> None:
    tree = DominatorTree(function.body)
    blocks = [block for block in function.body.blocks if not tree.is_reachable(block)]
    for block in blocks:
        function.body.detach_block(block)
        block.drop_all_references()
