"""Recipes for the `vector` ops that move lanes or make masks."""

from math import prod

import numpy as np

from ..builder import is_numeric, is_vector, recipe
from ..elements import I1, INDEX, require_bits, require_condition
from ..literals import pack_lanes, unpack_lanes
from ..program import Type, Value, join

MAX_LANE_COUNT = 72


def make_vector_type(element, shape):
    require_condition(prod(shape) <= MAX_LANE_COUNT)
    return Type(element, tuple(shape))


def resolve_indices(state, indices):
    """Return the numbers that a list of numbers and `index` values stands for."""
    return tuple(
        index.element.to_signed(state.data[index].item()) if isinstance(index, Value) else index
        for index in indices
    )


def select_values(indices):
    return [index for index in indices if isinstance(index, Value)]


def draw_factorization(builder, count):
    shape = []
    for _ in range(builder.rng.randrange(3)):
        shape.append(builder.choose([n for n in range(1, count + 1) if count % n == 0]))
        count //= shape[-1]
    return (*shape, count)


def _emit_conversion(builder, name, subject, shape, compute, attributes=""):
    type = make_vector_type(subject.element, shape)
    text = f"vector.{name} {subject}{attributes} : {subject.type} to {type}"
    return builder.emit(text, [subject], type, compute)


def emit_broadcast_to(builder, subject, shape):
    return _emit_conversion(
        builder, "broadcast", subject, shape, lambda a: np.broadcast_to(a, shape)
    )


@recipe(is_numeric, weight=2)
def emit_broadcast(builder, subject):
    if subject.shape is None:
        shape = builder.choose([shape for shape in builder.profile.shapes if shape is not None])
    else:
        shape = [builder.rng.randint(1, 3) for _ in range(builder.rng.randrange(2))]
        shape += [builder.rng.randint(1, 4) if size == 1 else size for size in subject.shape]
    emit_broadcast_to(builder, subject, shape)


@recipe(is_vector)
def emit_shape_cast(builder, subject):
    shape = draw_factorization(builder, subject.type.lane_count)
    _emit_conversion(builder, "shape_cast", subject, shape, lambda array: array)


@recipe(is_vector)
def emit_transpose(builder, subject):
    order = builder.rng.sample(range(len(subject.shape)), len(subject.shape))
    shape = [subject.shape[axis] for axis in order]
    _emit_conversion(
        builder, "transpose", subject, shape, lambda a: a.transpose(order), f", {order}"
    )


def _draw_position(builder, type):
    depth = builder.choose([len(type.shape), builder.rng.randint(0, len(type.shape))])
    numbers = [builder.choose([0, builder.rng.randrange(size)]) for size in type.shape[:depth]]
    # MLIR lowers a dynamic index only in the last dimension.
    is_dynamic = [
        builder.flip_coin(0.35) and (axis == len(type.shape) - 1 or not builder.profile.is_portable)
        for axis in range(depth)
    ]
    position = [builder.make_index(n) if d else n for n, d in zip(numbers, is_dynamic, strict=True)]
    return position, Type(type.element, type.shape[depth:] or None)


@recipe(lambda value: is_numeric(value) and value.shape is not None, weight=2)
def emit_extract(builder, subject):
    position, type = _draw_position(builder, subject.type)
    builder.emit_stateful(
        f"vector.extract {subject}[{join(position)}] : {type} from {subject.type}",
        [subject, *select_values(position)],
        [type],
        lambda state, array, *_: [array[resolve_indices(state, position)]],
    )


@recipe(lambda value: is_numeric(value) and value.shape is not None, weight=2)
def emit_insert(builder, subject):
    position, type = _draw_position(builder, subject.type)
    source = builder.get_operand(type)

    def compute(state, part, array, *_):
        array = array.copy()
        array[(*resolve_indices(state, position), ...)] = part
        return [array]

    text = f"vector.insert {source}, {subject}[{join(position)}] : {type} into {subject.type}"
    operands = [source, subject, *select_values(position)]
    builder.emit_stateful(text, operands, [subject.type], compute)


def _draw_slices(builder, shape):
    sizes = [builder.rng.randint(1, size) for size in shape]
    offsets = [builder.rng.randint(0, total - n) for total, n in zip(shape, sizes, strict=True)]
    return offsets, sizes, tuple(slice(k, k + n) for k, n in zip(offsets, sizes, strict=True))


@recipe(is_vector)
def emit_extract_slice(builder, subject):
    depth = builder.rng.randint(1, len(subject.shape))
    offsets, sizes, slices = _draw_slices(builder, subject.shape[:depth])
    attributes = f" {{offsets = {offsets}, sizes = {sizes}, strides = {[1] * depth}}}"
    shape = (*sizes, *subject.shape[depth:])
    _emit_conversion(
        builder, "extract_strided_slice", subject, shape, lambda array: array[slices], attributes
    )


@recipe(is_vector)
def emit_insert_slice(builder, subject):
    depth = builder.rng.randrange(len(subject.shape))
    leading = [builder.rng.randrange(size) for size in subject.shape[:depth]]
    offsets, sizes, slices = _draw_slices(builder, subject.shape[depth:])
    source = builder.get_operand(Type(subject.element, tuple(sizes)))

    def compute(part, array):
        array = array.copy()
        array[(*leading, *slices)] = part
        return array

    text = (
        f"vector.insert_strided_slice {source}, {subject} {{offsets = {leading + offsets}, "
        f"strides = {[1] * len(sizes)}}} : {source.type} into {subject.type}"
    )
    builder.emit(text, [source, subject], subject.type, compute)


@recipe(is_vector, weight=3)
def emit_shuffle(builder, subject):
    rng, (size, *row_shape) = builder.rng, subject.shape
    other_size = builder.choose([size, size, rng.randint(1, 5)])
    other_type = make_vector_type(subject.element, (other_size, *row_shape))
    if builder.flip_coin(0.15):
        unused = other_type.make_array([None] * other_type.lane_count)
        text = f"ub.poison : {other_type}"
        other, limit = builder.emit(text, [], other_type, lambda: unused, is_candidate=False), size
    else:
        other, limit = builder.get_operand(other_type), size + other_size
    count = builder.choose([size, size, rng.randint(1, 2 * size)])
    start, step = rng.randrange(limit), builder.choose([None, None, 0, 1, 2, -1])
    mask = [
        rng.randrange(limit) if step is None else (start + k * step) % limit for k in range(count)
    ]
    type = make_vector_type(subject.element, (count, *row_shape))
    text = f"vector.shuffle {subject}, {other} {mask} : {subject.type}, {other_type}"
    builder.emit(text, [subject, other], type, lambda a, b: np.concatenate([a, b])[mask])


@recipe(is_vector)
def emit_interleave(builder, subject):
    *leading, size = subject.shape
    require_condition(
        subject.element is not INDEX or not builder.profile.is_portable
    )  # MLIR fails on it.
    if size % 2 == 0 and builder.flip_coin(0.6):
        type = Type(subject.element, (*leading, size // 2))
        text = f"vector.deinterleave {subject} : {subject.type} -> {type}"
        builder.emit_stateful(text, [subject], [type] * 2, lambda _, a: [a[..., ::2], a[..., 1::2]])
        return
    other = builder.get_operand(subject.type)
    type = make_vector_type(subject.element, (*leading, 2 * size))
    text = f"vector.interleave {subject}, {other} : {subject.type} -> {type}"
    builder.emit(text, [subject, other], type, lambda a, b: np.stack([a, b], axis=-1))


@recipe(lambda value: is_vector(value) and value.element is not INDEX, weight=3)
def emit_vector_bitcast(builder, subject):
    source, (*leading, size) = subject.element, subject.shape
    row_width = size * source.bit_width
    elements = [e for e in builder.profile.elements if e is not INDEX and e is not source]
    target = builder.choose([e for e in elements if row_width % e.bit_width == 0])
    type = make_vector_type(target, (*leading, row_width // target.bit_width))

    def compute(array):
        bits = pack_lanes(map(require_bits, array.flat), source.bit_width)
        return unpack_lanes(bits, target.bit_width, type.lane_count)

    builder.emit(f"vector.bitcast {subject} : {subject.type} to {type}", [subject], type, compute)


@recipe(lambda value: is_vector(value) and value.type.lane_count <= 6)
def emit_elements(builder, subject):
    type, scalar = subject.type, Type(subject.element)
    text = f"vector.to_elements {subject} : {type}"
    types = [scalar] * type.lane_count
    lanes = builder.emit_stateful(text, [subject], types, lambda _, array: list(array.flat))
    lanes = [builder.choose([*lanes, None]) or builder.get_operand(scalar) for _ in lanes]
    text = f"vector.from_elements {join(lanes)} : {type}"
    builder.emit(text, lanes, type, lambda *arrays: [array.item() for array in arrays])


@recipe(is_vector, weight=0.4)
def emit_step(builder, subject):
    type = Type(INDEX, subject.shape[-1:])
    builder.emit(f"vector.step : {type}", [], type, lambda: list(range(type.lane_count)))


def _fill_mask(shape, bounds):
    mask = np.zeros(shape, object)
    mask[tuple(slice(max(bound, 0)) for bound in bounds)] = 1
    return mask


def make_mask(builder, shape):
    type, rng = Type(I1, tuple(shape)), builder.rng
    if builder.flip_coin(0.55):
        return builder.get_operand(type)
    if builder.flip_coin(0.3):
        bounds = [rng.randint(1, size) for size in shape]
        bounds = [0] * len(shape) if builder.flip_coin(0.1) else bounds
        text = f"vector.constant_mask {bounds} : {type}"
        return builder.emit(text, [], type, lambda: _fill_mask(shape, bounds))
    extremes = [-1, 0, 1000] + [1 << 16, 1 << 32, -1 << 63] * (not builder.profile.is_portable)
    bounds = [
        builder.make_index(rng.choice(extremes) if builder.flip_coin(0.2) else rng.randint(1, size))
        for size in shape
    ]
    return builder.emit_stateful(
        f"vector.create_mask {join(bounds)} : {type}",
        bounds,
        [type],
        lambda state, *_: [_fill_mask(shape, resolve_indices(state, bounds))],
    )[0]


@recipe(is_vector, weight=0.5)
def emit_mask(builder, subject):
    make_mask(builder, subject.shape)
