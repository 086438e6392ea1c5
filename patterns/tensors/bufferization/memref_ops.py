"""Converts constants, and the `bufferization` ops between tensors and the program's own memrefs."""

from typing import cast

from xdsl.dialects import memref
from xdsl.dialects.builtin import ModuleOp, NoneAttr, SymbolRefAttr
from xdsl.ir import Operation, SSAValue
from xdsl.rewriter import Rewriter

from vdialects.errors import UnsupportedError
from vdialects.upstream.types import get_memref_type

from ...runtime.escapes import EscapeAnalysis
from ...symbols import add_constant_global
from ..effects import is_effect_free
from ..shapes import get_shape, is_tensor
from .arrays import Array, Buffer, convert_type
from .state import Frame, State, build_allocation, build_copy, build_memref_sizes, create_builder
from .tensor_ops import Converter

_READ_ONLY_OPS = ("affine.load", "bufferization.to_tensor", "cf.assert", "memref.load")


def _convert_constant(state: State, op: Operation, frame: Frame) -> None:
    value, type = op.properties["value"], convert_type(op.results[0].type)
    # Hashing the attribute would read all its bytes.
    if (name := state.globals.get(id(value))) is None:
        name = state.globals[id(value)] = add_constant_global(value, type, "constant", op)
    array = create_builder(op)(memref.GetGlobalOp, type=type, name=SymbolRefAttr(name))
    state.bind_buffer(op.results[0], Buffer(array))
    state.replace_op(op)


def _can_change_while_live(tensor: SSAValue, frame: Frame) -> bool:
    """Return whether an op may write memory before the last use of `tensor`, or of a view of it."""
    worklist, users = [tensor], set[Operation]()
    while worklist:
        for use in worklist.pop().uses:
            # A tensor that another block uses is copied at the end of this one.
            user = frame.block.find_ancestor_op_in_block(use.operation) or frame.terminator
            if user not in users:
                users.add(user)
                worklist += filter(is_tensor, user.results * (user.name != "linalg.generic"))
    op = tensor.owner
    assert isinstance(op, Operation)
    while users and (op := op.next_op) is not None:
        users.discard(op)
        if not (op.name in _READ_ONLY_OPS or op is frame.terminator or is_effect_free(op)):
            return True
    return False


def _convert_to_tensor(state: State, op: Operation, frame: Frame) -> None:
    """The tensor keeps the elements that the memref has now, and never writes to it."""
    source, result, build = op.operands[0], op.results[0], create_builder(op)
    array = Array(source, build_memref_sizes(source, build), Buffer(source))
    state.bind_array(result, array.build_cast(get_shape(result), build))
    if _can_change_while_live(result, frame) or get_memref_type(source).memory_space != NoneAttr():
        state.bind_array(result, state.copy_tensor(result, op, frame))
    state.replace_op(op)


def _build_typed_copy(
    cls: type[memref.AllocOp | memref.AllocaOp], source: SSAValue, op: Operation
) -> tuple[SSAValue, SSAValue]:
    """Copy `source` to a new memref. Return that, and its cast to the result type of `op`."""
    build, type = create_builder(op), get_memref_type(op.results[0])
    copy = build_allocation(cls, op.results[0], build_memref_sizes(source, build), build)
    layouts = [(x.get_offset(), *(x.get_strides() or ())) for x in (type, get_memref_type(copy))]
    is_row_major = all(new in (None, old) for new, old in zip(*layouts, strict=True))
    if not is_row_major or type.memory_space != NoneAttr():
        raise UnsupportedError.from_op(op, f"{type} must be row-major, in the default memory space")
    build_copy(source, copy, build)
    return copy, copy if copy.type == type else build(memref.CastOp, copy, type=type)


def _convert_to_buffer(state: State, op: Operation, frame: Frame) -> None:
    """The program may write the memref, and may use it until the function returns."""
    copy, result = _build_typed_copy(memref.AllocaOp, state.arrays[op.operands[0]].memref, op)
    state.exposed_copies.append(cast(Operation, copy.owner))
    state.replace_op(op, [result])


def promote_escaping_copies(copies: list[Operation], module: ModuleOp) -> None:
    """Allocate on the heap those `copies` that the program returns, stores or frees."""
    analysis = EscapeAnalysis(module)
    for op in copies:
        (copy,) = op.results
        escapes = analysis.find_escapes(copy)
        users = (use.operation for value in escapes.values for use in value.uses)
        if escapes.is_stored or any(x.name in ("func.return", "memref.dealloc") for x in users):
            Rewriter.replace_op(op, memref.AllocOp(op.operands, [], copy.type))


def _convert_clone(state: State, op: Operation, frame: Frame) -> None:
    state.replace_op(op, _build_typed_copy(memref.AllocOp, op.operands[0], op)[1:])


def _convert_materialize(state: State, op: Operation, frame: Frame) -> None:
    """The destination is a memref, whose sizes nothing has checked yet."""
    build_copy(
        state.arrays[op.operands[0]].memref, op.operands[1], create_builder(op), checked=False
    )
    state.replace_op(op)


CONVERTERS: dict[str, Converter] = {
    "arith.constant": _convert_constant,
    "bufferization.clone": _convert_clone,
    "bufferization.materialize_in_destination": _convert_materialize,
    "bufferization.to_buffer": _convert_to_buffer,
    "bufferization.to_tensor": _convert_to_tensor,
}
