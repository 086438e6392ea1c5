"""Recipes for loads, stores and atomic updates, of scalars and of vectors."""

import numpy as np

from ..builder import is_memref, is_scalar, is_vector, recipe
from ..elements import ELEMENTS, I1, I64, INDEX, require_condition
from ..program import Type, join
from ..semantics import compute_lane, get_kinds
from .elementwise import is_ordering_portable
from .memrefs import get_array, get_static_strides, make_array, make_dense_array
from .reductions import format_map
from .vectors import make_mask, make_vector_type, resolve_indices


class Access:
    """An array, and subscripts at which a box of `extents`, over its last dimensions, fits."""

    def __init__(self, builder, array, extents=(), *, is_affine=False):
        shape = builder.get_data(array).shape
        require_condition(len(extents) <= len(shape))
        extents = [1] * (len(shape) - len(extents)) + list(extents)
        starts = [builder.choose(range(n - k + 1)) for n, k in zip(shape, extents, strict=True)]
        self.shifts = [builder.rng.randint(-2, 2) * is_affine for _ in starts]
        self.indices = [builder.make_index(k - s) for k, s in zip(starts, self.shifts, strict=True)]
        pairs = zip(self.indices, self.shifts, strict=True)
        subscripts = join(f"{index} + {shift}" if shift else index for index, shift in pairs)
        self.builder, self.array, self.text = builder, array, f"{array}[{subscripts}]"

    def emit(self, text, operands, types, compute):
        """Emit an access. `compute` takes the memory, view, subscripts and data of `operands`."""

        def compute_access(state, view, *data):
            start = tuple(
                map(int.__add__, resolve_indices(state, self.indices), self.shifts, strict=True)
            )
            result = compute(state.memory, view, start, *data[: len(operands)])
            return [result] * len(types)

        all_operands = [self.array, *operands, *self.indices]
        return self.builder.emit_stateful(text, all_operands, types, compute_access)


def _move_indices(start, steps):
    """Add `steps` to the last subscripts of `start`."""
    return tuple(
        map(int.__add__, start, (0,) * (len(start) - len(steps)) + tuple(steps), strict=True)
    )


def _get_stored_value(builder, subject, type):
    return subject if subject.type == type else builder.get_operand(type, 0.8)


def _is_scalar_or_memref(value):
    return is_scalar(value) or is_memref(value)


def _is_vector_or_memref(value):
    return is_vector(value) or is_memref(value)


@recipe(_is_scalar_or_memref, weight=5)
def emit_scalar_access(builder, subject):
    array, dialect = get_array(builder, subject), builder.choose(["memref", "affine"])
    access, type = Access(builder, array, is_affine=dialect == "affine"), Type(array.element)
    if builder.flip_coin():
        text = f"{dialect}.load {access.text} : {array.type}"
        access.emit(text, [], [type], lambda memory, view, start: memory.load(view, start))
    else:
        value = _get_stored_value(builder, subject, type)
        text = f"{dialect}.store {value}, {access.text} : {array.type}"
        access.emit(text, [value], [], lambda memory, *at: memory.store(*at[:2], at[2].item()))


@recipe(is_memref, weight=0.2, variants=["memref", "affine"])
def emit_prefetch(builder, subject, dialect):
    access = Access(builder, subject)
    text = f"{dialect}.prefetch {access.text}, read, locality<2>, data : {subject.type}"
    access.emit(text, [], [], lambda *_: None)


def format_atomic_kind(name):
    """Return the keyword of `memref.atomic_rmw` and `affine.parallel` for the `arith` op `name`."""
    kind = name.removeprefix("arith.")
    return kind.removesuffix("i") if kind[:3] in ("min", "max") else kind


@recipe(_is_scalar_or_memref, variants=["atomic_rmw", "generic_atomic_rmw"])
def emit_atomic_update(builder, subject, variant):
    element, type = subject.element, Type(subject.element)
    require_condition(element.bit_width in (8, 16, 32, 64) and element is not INDEX)
    array = get_array(builder, subject)
    access, value = Access(builder, array), _get_stored_value(builder, subject, type)
    name = builder.choose([*get_kinds(element).values(), "assign"])
    require_condition(is_ordering_portable(builder, name))
    require_condition("mul" not in name or not builder.profile.is_portable)  # MLIR cannot lower it.

    def compute(memory, view, start, operand):
        old, lane = memory.load(view, start), operand.item()
        memory.store(
            view, start, lane if name == "assign" else compute_lane(name, element, old, lane)
        )
        return old

    if name == "assign" or variant == "atomic_rmw":
        text = f"memref.atomic_rmw {format_atomic_kind(name)} {value}, {access.text}"
        text += f" : ({type}, {array.type}) -> {type}"
    else:
        require_condition(
            not (element.is_float and builder.profile.is_portable)
        )  # MLIR cannot lower it.
        old, new = builder.make_name("%old"), builder.make_name("%new")
        text = (
            f"memref.generic_atomic_rmw {access.text} : {array.type} {{\n^bb0({old}: {type}):\n"
            f"  {new} = {name} {old}, {value} : {type}\n  memref.atomic_yield {new} : {type}\n}}"
        )
    access.emit(text, [value], [type], compute)


def _choose_array_and_type(builder, subject, max_rank, *, allows_strides=False):
    """Return an array, and a vector type that fits in its last dimensions."""
    rng = builder.rng
    if is_vector(subject) and len(subject.shape) <= max_rank and builder.flip_coin(0.6):
        shape = [2] * rng.randrange(2) + [size + rng.randrange(3) for size in subject.shape]
        array, type = make_array(builder, subject.element, shape), subject.type
        builder.function_scope.values.append(array)
    else:
        array = get_array(builder, subject)
        shape = builder.get_data(array).shape[-rng.randint(1, max_rank) :]
        type = make_vector_type(array.element, [rng.randint(1, size) for size in shape])
    require_condition(type.shape)
    require_condition(allows_strides or get_static_strides(array.type)[-1] == 1)
    return array, type


def _require_unpacked(builder, element):
    """Discard padded types, whose packing MLIR leaves open, and `i1` in portable programs."""
    require_condition(
        not element.has_padding and not (element is I1 and builder.profile.is_portable)
    )


@recipe(_is_vector_or_memref, weight=4)
def emit_vector_access(builder, subject):
    is_affine, is_portable = builder.flip_coin(0.3), builder.profile.is_portable
    is_packed = subject.element.has_padding
    max_rank = 1 if is_packed or is_portable else 3
    allows_strides = is_affine and not is_packed and not is_portable
    array, type = _choose_array_and_type(builder, subject, max_rank, allows_strides=allows_strides)
    require_condition(not (array.element is I1 and is_portable))
    access = Access(builder, array, type.shape, is_affine=is_affine)
    prefix = "affine.vector_" if is_affine else "vector."

    def load(memory, view, start):
        if is_packed:
            return memory.load_row(view, start, type.lane_count)
        return [memory.load(view, _move_indices(start, k)) for k in np.ndindex(type.shape)]

    def store(memory, view, start, lanes):
        if is_packed:
            return memory.store_row(view, start, list(lanes))
        for steps in np.ndindex(type.shape):
            memory.store(view, _move_indices(start, steps), lanes[steps])

    if builder.flip_coin():
        access.emit(f"{prefix}load {access.text} : {array.type}, {type}", [], [type], load)
    else:
        value = _get_stored_value(builder, subject, type)
        text = f"{prefix}store {value}, {access.text} : {array.type}, {type}"
        access.emit(text, [value], [], store)


def _draw_partial_mask(builder, type, limit):
    """Return a mask with no lane set from `limit` on, where the array ends."""
    if limit >= type.lane_count:
        return make_mask(builder, type.shape)
    lanes = [builder.rng.getrandbits(1) * (lane < limit) for lane in range(type.lane_count)]
    return builder.make_input(type.with_element(I1), lanes)


@recipe(_is_vector_or_memref, weight=4)
def emit_masked_access(builder, subject):
    array, type = _choose_array_and_type(builder, subject, 1)
    names = builder.choose(
        [("maskedload", "maskedstore"), ("expandload", "compressstore"), ("gather", "scatter")]
    )
    if names[0] != "gather" or array.element is I1:
        _require_unpacked(builder, array.element)
    access = Access(builder, array, builder.choose([type.shape, ()]))
    first = resolve_indices(builder.state, access.indices)[-1]
    limit = builder.get_data(array).shape[-1] - first
    if names[0] == "gather":
        mask = make_mask(builder, type.shape)
        integer = builder.choose([ELEMENTS["i16"], ELEMENTS["i32"], I64, INDEX])
        steps = [
            builder.rng.randrange(-first, limit) if is_set or builder.flip_coin() else 30000
            for is_set in builder.get_data(mask)
        ]
        offsets = builder.make_input(type.with_element(integer), [k & integer.mask for k in steps])
        operands, address = [mask, offsets], f"{access.text}[{offsets}], {mask}"
        types = [array.type, offsets.type, mask.type, type]
    else:
        mask = _draw_partial_mask(builder, type, limit)
        operands, address, types = [mask], f"{access.text}, {mask}", [array.type, mask.type, type]

    def locate_lanes(start, bits):
        for count, lane in enumerate(np.flatnonzero(bits).tolist()):
            step = steps[lane] if names[0] == "gather" else lane if "mask" in names[0] else count
            yield lane, _move_indices(start, [step])

    def load(memory, view, start, lanes, bits, *_):
        lanes = list(lanes)
        for lane, indices in locate_lanes(start, bits):
            lanes[lane] = memory.load(view, indices)
        return lanes

    def store(memory, view, start, lanes, bits, *_):
        for lane, indices in locate_lanes(start, bits):
            memory.store(view, indices, lanes[lane])

    value = _get_stored_value(builder, subject, type)
    if builder.flip_coin():
        text = f"vector.{names[0]} {address}, {value} : {join(types)} into {type}"
        access.emit(text, [value, *operands], [type], load)
    else:
        text = f"vector.{names[1]} {address}, {value} : {join(types)}"
        access.emit(text, [value, *operands], [], store)


@recipe(_is_vector_or_memref, weight=3)
def emit_transfer(builder, subject):
    rng, is_read = builder.rng, builder.flip_coin()
    _require_unpacked(builder, subject.element)
    array = get_array(builder, subject)
    shape = builder.get_data(array).shape
    axes = rng.sample(range(len(shape)), builder.choose(range(1, len(shape) + 1)))
    if builder.flip_coin():
        axes = list(range(len(shape)))[-len(axes) :]
    if is_read and builder.flip_coin(0.2):
        axes.insert(rng.randint(0, len(axes)), None)
    type = make_vector_type(array.element, [rng.randint(1, 8 // len(axes) + 1) for _ in axes])
    if is_vector(subject) and len(subject.shape) == len(axes):
        type = subject.type
    access = Access(builder, array)
    starts = resolve_indices(builder.state, access.indices)
    is_in_bounds = [
        axis is None or (starts[axis] + size <= shape[axis] and builder.flip_coin())
        for axis, size in zip(axes, type.shape, strict=True)
    ]
    # The mask's dimensions are in the array's order.
    mask_axes = sorted((k for k, axis in enumerate(axes) if axis is not None), key=axes.__getitem__)
    masks = []
    if builder.flip_coin(0.4):
        masks = [make_mask(builder, [type.shape[k] for k in mask_axes])]

    def locate_lanes(view, start, bits):
        for point in np.ndindex(type.shape):
            steps = dict(zip(axes, point, strict=True))
            indices = [index + steps.get(axis, 0) for axis, index in enumerate(start)]
            for axis, is_assumed in zip(axes, is_in_bounds, strict=True):
                require_condition(
                    axis is None or not is_assumed or indices[axis] < view.shape[axis]
                )
            if view.contains(indices) and all(m[tuple(point[k] for k in mask_axes)] for m in bits):
                yield point, indices

    def read(memory, view, start, padding, *bits):
        lanes = np.full(type.shape, padding.item(), object)
        for point, indices in locate_lanes(view, start, bits):
            lanes[point] = memory.load(view, indices)
        return lanes

    def write(memory, view, start, lanes, *bits):
        targets = list(locate_lanes(view, start, bits))
        require_condition(
            len({view.compute_offset(indices) for _, indices in targets}) == len(targets)
        )
        for point, indices in targets:
            memory.store(view, indices, lanes[point])

    results = [0 if axis is None else f"d{axis}" for axis in axes]
    attributes = (
        f"{{in_bounds = {str(is_in_bounds).lower()}, "
        f"permutation_map = {format_map(len(shape), results)}}}"
    )
    is_wrapped = masks and builder.flip_coin(0.3)
    suffix = f"{''.join(f', {mask}' for mask in masks if not is_wrapped)} {attributes}"
    if is_read:
        value = builder.get_operand(Type(array.element))
        text = f"vector.transfer_read {access.text}, {value}{suffix} : {array.type}, {type}"
    else:
        value = _get_stored_value(builder, subject, type)
        text = f"vector.transfer_write {value}, {access.text}{suffix} : {type}, {array.type}"
    if is_wrapped:
        text = f"vector.mask {masks[0]} {{ {text} }} : {masks[0].type}" + f" -> {type}" * is_read
    access.emit(text, [value, *masks], [type] * is_read, read if is_read else write)


@recipe(is_vector, weight=0.4)
def emit_type_cast(builder, subject):
    type = subject.type
    require_condition(not builder.profile.is_portable)  # MLIR pads each row.
    require_condition(not type.element.has_padding and type.element is not I1)  # We refuse these.
    array = make_dense_array(builder, type.element, type.shape, is_static=True)
    text = f"vector.type_cast {array} : {array.type} to memref<{type}>"
    cast = builder.emit(text, [array], array.type, lambda view: view, is_candidate=False)

    def load(state, view):
        return [[state.memory.load(view, index) for index in np.ndindex(type.shape)]]

    def store(state, view, lanes):
        for index in np.ndindex(type.shape):
            state.memory.store(view, index, lanes[index])

    builder.emit_stateful(f"memref.load {cast}[] : memref<{type}>", [cast], [type], load)
    text = f"memref.store {subject}, {cast}[] : memref<{type}>"
    builder.emit_stateful(text, [cast, subject], [], store)
