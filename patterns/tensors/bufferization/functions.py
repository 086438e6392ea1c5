"""Converts functions and calls. A callee borrows its arguments, and its caller owns its results."""

from typing import Any

from xdsl.dialects import func, memref
from xdsl.dialects.builtin import ArrayAttr, DictionaryAttr, FunctionType, ModuleOp, UnitAttr
from xdsl.ir import Block, Operation, SSAValue
from xdsl.ir.post_order import PostOrderIterator

from vdialects.errors import UnsupportedError

from ...analysis.user_ops import is_user_op
from ...symbols import is_public
from .. import TENSOR, collect_types, has_tensors
from ..effects import hoist_ops
from ..shapes import is_tensor
from ..sizes import BRANCH_OPS, FOR_OPS
from . import control_flow, memref_ops, tensor_ops
from .arrays import Array, Buffer, convert_type
from .control_flow import adopt_results, rebuild_op
from .state import Frame, State, build_allocation, build_copy, create_builder

_LOOP_OPS = (*FOR_OPS, "affine.parallel", "scf.parallel", "scf.while")
_SETUP_OPS = frozenset(
    [
        *(f"memref.{name}" for name in "alloc alloca cast dim get_global subview".split()),
        *("memref.collapse_shape", "memref.expand_shape"),
        *(f"arith.{name}" for name in "addi constant muli subi".split()),
    ]
)


def _get_dense_array(state: State, tensor: SSAValue, op: Operation, frame: Frame) -> Array:
    array = state.arrays[tensor]
    return array if array.is_dense else state.copy_tensor(tensor, op, frame)


def _convert_call(state: State, op: Operation, frame: Frame) -> None:
    operands = [
        _get_dense_array(state, value, op, frame).memref if is_tensor(value) else value
        for value in op.operands
    ]
    call = rebuild_op(op, operands, list(map(convert_type, op.result_types)))
    adopt_results(state, op, call.results, frame)


_CONVERTERS = {
    **tensor_ops.CONVERTERS,
    **control_flow.CONVERTERS,
    **memref_ops.CONVERTERS,
    "func.call": _convert_call,
}


def _uses_tensors(op: Operation) -> bool:
    types = (*op.operand_types, *collect_types(op))
    return op.dialect_name() == "bufferization" or any(type.name == "tensor" for type in types)


def reject_op(op: Operation) -> UnsupportedError:
    hint = "; name a pass that lowers it in passes= or --passes, or before vd-bufferize"
    return UnsupportedError.from_op(op, "is not supported on tensors" + hint * is_user_op(op))


def _convert_op(state: State, op: Operation, frame: Frame) -> None:
    is_branch = op.name in BRANCH_OPS
    if is_branch and not _uses_tensors(op):
        for block in (block for region in op.regions for block in region.blocks):
            state.convert_block(branch := Frame(block, frame.scope))
            state.free_buffers(branch)
    elif _uses_tensors(op):
        if op.name not in _CONVERTERS:
            raise reject_op(op)
        _CONVERTERS[op.name](state, op, frame)
    else:
        is_loop = op.name in _LOOP_OPS
        for region in op.regions:
            _convert_region(state, list(region.blocks), frame if is_loop else None)


def _share_tensor(state: State, tensor: SSAValue, op: Operation) -> Array:
    """Copy `tensor` before `op`, to a read-only array that lives until the function returns."""
    source, build = state.arrays[tensor], create_builder(op)
    array = build_allocation(memref.AllocaOp, tensor, source.sizes, build)
    build_copy(source.memref, array, build)
    return Array(array, source.sizes, Buffer(array))


def _convert_exit(state: State, frame: Frame) -> None:
    """Convert the terminator of `frame`, and the tensors that other blocks of its region use."""
    end, block = frame.terminator, frame.block
    if isinstance(end, func.ReturnOp):
        return state.move_operands(frame)
    if not end.successors and _uses_tensors(end):
        raise reject_op(end)
    end.set_operands(
        [_share_tensor(state, x, end).memref if is_tensor(x) else x for x in end.operands]
    )
    results = (x for op in block.ops for x in op.results if is_tensor(x)) if end.successors else ()
    for result in list(results):
        if not all(block.is_ancestor(use.operation) for use in result.uses):
            state.bind_array(result, _share_tensor(state, result, end))


def _convert_region(state: State, blocks: list[Block], outer: Frame | None) -> None:
    """Convert `blocks`, each after those that dominate it. They borrow their arguments."""
    if len(blocks) > 1:
        blocks = list(dict.fromkeys([*reversed(list(PostOrderIterator(blocks[0]))), *blocks]))
    for block in blocks:
        for argument in [x for x in block.args if is_tensor(x)]:
            state.bind_buffer(argument, Buffer(state.add_argument(argument)))
        if block.first_op is not None:
            state.convert_block(frame := Frame(block, block))
            _convert_exit(state, frame)
            state.free_buffers(frame, outer)


def _convert_signature(function: func.FuncOp) -> None:
    signature = function.function_type
    for key, types in ("arg_attrs", signature.inputs), ("res_attrs", signature.outputs):
        if is_public(function) and any(type.name == "tensor" for type in types):
            annotations: Any = function.properties.get(key) or [DictionaryAttr({})] * len(types)
            function.properties[key] = ArrayAttr(
                DictionaryAttr({**old.data, TENSOR: UnitAttr()}) if type.name == "tensor" else old
                for old, type in zip(annotations, types, strict=True)
            )
    function.function_type = FunctionType.from_lists(
        *([convert_type(type) for type in types] for types in (signature.inputs, signature.outputs))
    )


def _hoist_setup_ops(function: Operation) -> None:
    """Move allocations and views ahead of the loop nests, which can then be optimised together."""
    blocks = [block for op in function.walk() for region in op.regions for block in region.blocks]
    for block in blocks:
        hoist_ops(
            block,
            lambda op: op.name in _SETUP_OPS,
            lambda op: op.name != "cf.assert",
        )


def bufferize_functions(module: ModuleOp) -> None:
    """Replace the tensors of `module` with memrefs. Its ops must have been decomposed."""
    globals: dict[int, str] = {}
    exposed_copies: list[Operation] = []
    for function in list(filter(has_tensors, module.ops)):
        if not isinstance(function, func.FuncOp):
            raise reject_op(next(filter(_uses_tensors, function.walk())))
        state = State(function, _convert_op, globals, exposed_copies)
        _convert_region(state, list(function.body.blocks), None)
        state.erase_tensors()
        _convert_signature(function)
        _hoist_setup_ops(function)
    memref_ops.promote_escaping_copies(exposed_copies, module)
