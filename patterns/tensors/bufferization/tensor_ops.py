"""Converts the ops that create, view, read and update tensors."""

from collections.abc import Callable
from itertools import product

from xdsl.dialects import memref, tensor
from xdsl.dialects.builtin import UnitAttr
from xdsl.dialects.linalg.ops import GenericOp
from xdsl.ir import Operation, SSAValue

from vdialects.upstream import create_op

from ...builder import INDEX, move_region
from ...normalize.linalg import SIZES_CHECKED
from ..generics import Generic
from ..shapes import (
    Slice,
    get_expanded_sizes,
    get_groups,
    get_shape,
    is_tensor,
    is_undefined,
    materialize_index,
    merge_sizes,
)
from ..sizes import match_dim
from .arrays import Array, Buffer
from .state import Frame, State, build_copy, create_builder

type Converter = Callable[[State, Operation, Frame], None]


def _define_result(state: State, op: Operation, array: Array) -> None:
    state.bind_array(op.results[0], array)
    state.replace_op(op)


def _convert_empty(state: State, op: Operation, frame: Frame) -> None:
    sizes = merge_sizes(get_shape(op.results[0]), op.operands)
    _define_result(state, op, state.allocate_array(op.results[0], sizes, op, frame))


def _convert_from_elements(state: State, op: Operation, frame: Frame) -> None:
    shape, build = get_shape(op.results[0]), create_builder(op)
    array = state.allocate_array(op.results[0], shape, op, frame)
    for element, subscripts in zip(op.operands, product(*map(range, shape)), strict=True):
        build.op(memref.StoreOp, [element, array.memref, *map(build.constant, subscripts)])
    _define_result(state, op, array)


def _convert_dim(state: State, op: Operation, frame: Frame) -> None:
    array, build = state.arrays[op.operands[0]], create_builder(op)
    if (axis := match_dim(op.results[0])) is not None:
        size = materialize_index(array.sizes[axis.index], build)
    else:
        size = build(memref.DimOp, array.memref, op.operands[1], type=INDEX)
    state.replace_op(op, [size])


def _convert_extract(state: State, op: Operation, frame: Frame) -> None:
    operands = [state.arrays[op.operands[0]].memref, *op.operands[1:]]
    state.replace_op(op, create_builder(op).op(memref.LoadOp, operands, op.result_types).results)


def _convert_vector_read(state: State, op: Operation, frame: Frame) -> None:
    op.operands[0] = state.arrays[op.operands[0]].memref


def _convert_write(state: State, op: Operation, frame: Frame) -> None:
    """Convert a `tensor.insert` or a `vector.transfer_write`."""
    value, target, *rest = op.operands
    array = state.get_writable_array(target, op, frame)
    cls = memref.StoreOp if isinstance(op, tensor.InsertOp) else type(op)
    create_builder(op).insert(create_op(cls, [value, array.memref, *rest], (), op.properties))
    _define_result(state, op, array)


def _convert_cast(state: State, op: Operation, frame: Frame) -> None:
    source = state.arrays[op.operands[0]]
    _define_result(state, op, source.build_cast(get_shape(op.results[0]), create_builder(op)))


def _convert_collapse(state: State, op: Operation, frame: Frame) -> None:
    source, groups, shape = state.arrays[op.operands[0]], get_groups(op), get_shape(op.results[0])
    if not source.can_collapse(groups):
        source = state.copy_tensor(op.operands[0], op, frame)
    _define_result(state, op, source.build_collapse(groups, shape, create_builder(op)))


def _convert_expand(state: State, op: Operation, frame: Frame) -> None:
    source, shape = state.arrays[op.operands[0]], get_shape(op.results[0])
    view = source.build_expand(get_groups(op), get_expanded_sizes(op), shape, create_builder(op))
    _define_result(state, op, view)


def _convert_extract_slice(state: State, op: Operation, frame: Frame) -> None:
    source, shape = state.arrays[op.operands[0]], get_shape(op.results[0])
    _define_result(state, op, source.build_slice(Slice.from_op(op), shape, create_builder(op)))


def _convert_insert_slice(state: State, op: Operation, frame: Frame) -> None:
    part, whole = op.operands[:2]
    source, target, slice = state.arrays[part], state.arrays[whole], Slice.from_op(op)
    is_in_place = source.buffer is target.buffer and source.path == target.extend_path(slice)
    if not is_in_place and not is_undefined(part):
        target = state.get_writable_array(whole, op, frame)
        if source.buffer is target.buffer:  # The two slices may overlap.
            source = state.copy_tensor(part, op, frame)
        build = create_builder(op)
        build_copy(source.memref, target.build_slice(slice, get_shape(part), build).memref, build)
    _define_result(state, op, target)


def _reads_other_elements(state: State, generic: Generic, index: int, array: Array) -> bool:
    """Return whether an input reads `array` elsewhere than where the output `index` writes it."""
    output = generic.accesses[index]
    inputs = [(state.arrays.get(value), subscripts) for value, subscripts in generic.inputs]
    return any(
        not source.is_same_view(array)
        or subscripts != output.subscripts
        or not output.is_permutation(generic.loop_count)
        for source, subscripts in inputs
        if source is not None and source.buffer is array.buffer
    )


def _list_candidates(state: State, generic: Generic, index: int) -> list[Array]:
    """Return the arrays that might hold the output `index`: its own, then those of equal inputs."""
    output = generic.accesses[index]
    # Ops often share one `tensor.empty`, whose buffer would make each depend on the last.
    arrays = [] if isinstance(output.value.owner, tensor.EmptyOp) else [state.arrays[output.value]]
    for value, subscripts in generic.inputs if generic.is_overwritten(index) else ():
        if (value.type, subscripts) == (output.value.type, output.subscripts):
            arrays += [state.arrays[value]] * state.arrays[value].is_dense
    return arrays


def _choose_output_array(
    state: State, generic: Generic, index: int, taken: set[Buffer], frame: Frame
) -> Array:
    op, output = generic.op, generic.accesses[index].value
    for array in _list_candidates(state, generic, index):
        is_free = array.buffer not in taken and state.can_overwrite(array, op, frame)
        if is_free and not _reads_other_elements(state, generic, index, array):
            return array
    if generic.is_overwritten(index):
        return state.allocate_array(output, state.arrays[output].sizes, op, frame)
    return state.copy_tensor(output, op, frame)


def _convert_generic(state: State, op: Operation, frame: Frame) -> None:
    assert isinstance(op, GenericOp)
    generic, outputs = Generic.from_op(op), list[Array]()
    operands: list[SSAValue] = []
    for index, value in enumerate(op.operands):
        if is_tensor(value) and index >= len(op.inputs):
            taken = {array.buffer for array in outputs}
            outputs.append(_choose_output_array(state, generic, index, taken, frame))
            operands.append(outputs[-1].memref)
        else:
            operands.append(state.arrays[value].memref if is_tensor(value) else value)
    state.convert_block(body := Frame(generic.body, generic.body))
    state.free_buffers(body, frame)
    attributes = op.attributes | {SIZES_CHECKED: UnitAttr()}
    regions = [move_region(op.body)]
    new_op = create_op(
        GenericOp, operands, (), op.properties, attributes=attributes, regions=regions
    )
    create_builder(op).insert(new_op)
    for result, array in zip(op.results, outputs, strict=True):
        state.bind_array(result, array)
    state.replace_op(op)


CONVERTERS: dict[str, Converter] = {
    "linalg.generic": _convert_generic,
    "tensor.cast": _convert_cast,
    "tensor.collapse_shape": _convert_collapse,
    "tensor.dim": _convert_dim,
    "tensor.empty": _convert_empty,
    "tensor.expand_shape": _convert_expand,
    "tensor.extract": _convert_extract,
    "tensor.extract_slice": _convert_extract_slice,
    "tensor.from_elements": _convert_from_elements,
    "tensor.insert": _convert_write,
    "tensor.insert_slice": _convert_insert_slice,
    "vector.gather": _convert_vector_read,
    "vector.transfer_read": _convert_vector_read,
    "vector.transfer_write": _convert_write,
}
