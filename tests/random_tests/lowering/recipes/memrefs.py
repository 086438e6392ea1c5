"""Recipes for the `memref` ops that allocate arrays and make views of them."""

from dataclasses import replace
from math import prod

import numpy as np

from ..builder import is_memref, is_numeric, recipe
from ..elements import I1, I8, INDEX, require_condition
from ..literals import format_dense, pack_lanes
from ..memory import Buffer, Contents, View, compute_dense_strides
from ..program import ARENA_TYPE, MemRefType, Type, Value, join
from .vectors import draw_factorization, resolve_indices, select_values


def _get_static(item):
    return None if isinstance(item, Value) else item


def _multiply(*factors):
    return None if None in factors else prod(factors)


def get_static_strides(type):
    if type.strides is not None:
        return type.strides
    return tuple(_multiply(*type.shape[axis + 1 :]) for axis in range(len(type.shape)))


def is_array(value):
    return is_memref(value) and bool(value.shape)


def _is_dense_array(value):
    return is_array(value) and value.type.strides is None


def _make_dense_view(buffer, element, shape):
    return View(buffer, element, tuple(shape), compute_dense_strides(shape))


def _draw_dynamic_sizes(builder, shape):
    sizes = builder.make_mixed_indices(shape)
    return tuple(map(_get_static, sizes)), select_values(sizes)


def make_dense_array(builder, element, shape, *, is_static=False):
    """Return a memref with the identity layout, over new random elements of the arena."""
    require_condition(prod(shape) <= 150)
    lanes = [builder.draw_lane(element) for _ in range(prod(shape))]
    bits = pack_lanes(lanes, 8 * element.byte_stride)
    buffer = builder.allocate_buffer(max(len(lanes), 1) * element.byte_stride, bits)
    static_shape, sizes = (shape, []) if is_static else _draw_dynamic_sizes(builder, shape)
    type, view = MemRefType(element, tuple(static_shape)), _make_dense_view(buffer, element, shape)
    shift = builder.make_constant(Type(INDEX), [buffer.arena_offset])
    text = f"memref.view %arena[{shift}][{join(sizes)}] : {ARENA_TYPE} to {type}"
    with builder.hoist_insertion_point():
        operands = [shift, *sizes]
        return builder.emit(text, operands, type, lambda *_: view, is_candidate=False)


def make_array(builder, element, shape):
    """Return a memref of `shape` with a random layout."""
    rng = builder.rng
    if not shape or builder.flip_coin(0.6):
        return make_dense_array(builder, element, shape)
    with builder.hoist_insertion_point():
        if len(shape) > 1 and builder.flip_coin(0.3):
            array = make_dense_array(builder, element, shape[::-1])
            return _emit_transpose(builder, array, list(range(len(shape)))[::-1])
        steps = [rng.choice([1, 1, 2, 3]) if len(shape) < 3 else 1 for _ in shape]
        offsets = [rng.randrange(2) for _ in shape]
        base_shape = [k + max(n, 1) * s for k, n, s in zip(offsets, shape, steps, strict=True)]
        base = make_dense_array(builder, element, base_shape)
        return _emit_subview(builder, base, offsets, shape, steps)


def cast_to_static_shape(builder, array):
    type = replace(array.type, shape=builder.get_data(array).shape)
    text = f"memref.cast {array} : {array.type} to {type}"
    return array if type == array.type else builder.emit(text, [array], type, lambda view: view)


def draw_shape(builder):
    rank = builder.choose([0, 1, 1, 1, 2, 2, 2, 3])
    return [builder.rng.randint(1, (12, 6, 3)[rank - 1]) for _ in range(rank)]


def get_array(builder, subject):
    """Return `subject` if it is a memref, and else one of its element type."""
    if is_memref(subject):
        return subject
    found = builder.find_value(lambda value: is_memref(value) and value.element is subject.element)
    if found and builder.flip_coin(0.8):
        return found
    array = make_array(builder, subject.element, draw_shape(builder))
    if array not in builder.function_scope.values:
        builder.function_scope.values.append(array)
    return array


def _emit_subview(builder, source, offsets, sizes, steps, *, drops_first=False):
    offsets, steps = map(builder.make_mixed_indices, (offsets, steps))
    sizes = [1, *sizes[1:]] if drops_first else builder.make_mixed_indices(sizes)
    strides = get_static_strides(source.type)
    # MLIR infers a static offset if every term with a dynamic factor has a static zero too.
    terms = [
        _multiply(_get_static(k), s) if k else 0 for k, s in zip(offsets, strides, strict=True)
    ]
    terms.append(source.type.offset)
    type = MemRefType(
        source.element,
        tuple(map(_get_static, sizes[drops_first:])),
        tuple(map(_multiply, strides, map(_get_static, steps), strict=True))[drops_first:],
        None if None in terms else sum(terms),
    )

    def compute(state, view, *_):
        start, shape, factors = (resolve_indices(state, x) for x in (offsets, sizes, steps))
        last = [k + max(n - 1, 0) * s for k, n, s in zip(start, shape, factors, strict=True)]
        require_condition(view.contains(start) and view.contains(last))
        strides = list(map(_multiply, view.strides, factors, strict=True))[drops_first:]
        return [view.with_layout(shape[drops_first:], strides, view.compute_offset(start))]

    lists = "".join(f"[{join(items)}]" for items in (offsets, sizes, steps))
    text = f"memref.subview {source}{lists} : {source.type} to {type}"
    operands = [source, *select_values([*offsets, *sizes, *steps])]
    return builder.emit_stateful(text, operands, [type], compute)[0]


@recipe(bool, weight=2)
def emit_subview(builder, subject):
    source, rng, axes = get_array(builder, subject), builder.rng, []
    for total in builder.get_data(source).shape:
        step = builder.choose([1, 1, 1, 2, 3, -1])
        size = rng.randint(1, (total - 1) // abs(step) + 1)
        start = rng.randrange(total - (size - 1) * abs(step))
        axes.append((start if step > 0 else start + size - 1, size, step))
    require_condition(axes)
    offsets, sizes, steps = map(list, zip(*axes, strict=True))
    drops_first = builder.flip_coin(0.3) and 1 not in sizes[1:]
    _emit_subview(builder, source, offsets, sizes, steps, drops_first=drops_first)


def _emit_transpose(builder, source, order):
    def permute(items):
        return tuple(items[axis] for axis in order)

    def compute(view):
        return view.with_layout(permute(view.shape), permute(view.strides), view.offset)

    strides = permute(get_static_strides(source.type))
    type = replace(source.type, shape=permute(source.shape), strides=strides)
    names = [f"d{axis}" for axis in range(len(order))]
    text = f"memref.transpose {source} ({join(names)}) -> ({join(permute(names))})"
    return builder.emit(f"{text} : {source.type} to {type}", [source], type, compute)


@recipe(is_array)
def emit_memref_transpose(builder, subject):
    rank = len(subject.shape)
    _emit_transpose(builder, subject, builder.rng.sample(range(rank), rank))


@recipe(is_memref)
def emit_memref_cast(builder, subject):
    def make_dynamic(items):
        return tuple(None if builder.flip_coin() else item for item in items)

    type = replace(subject.type, shape=make_dynamic(subject.shape))
    if type.strides is not None or builder.flip_coin():
        offset, *strides = make_dynamic([type.offset, *get_static_strides(subject.type)])
        type = replace(type, strides=tuple(strides), offset=offset)
    builder.emit(f"memref.cast {subject} : {subject.type} to {type}", [subject], type, lambda v: v)


@recipe(is_memref, variants=["assume_alignment", "distinct_objects", "memory_space_cast"])
def emit_memref_annotation(builder, subject, name):
    type = subject.type
    text = f"memref.{name} {subject}{', 1' * (name == 'assume_alignment')} : {type}"
    text += f" to {type}" * (name == "memory_space_cast")
    builder.emit(text, [subject], type, lambda view: view)


@recipe(is_memref)
def emit_memref_select(builder, subject):
    condition = builder.get_operand(Type(I1))
    other = builder.find_value(lambda value: value.type == subject.type and value is not subject)
    if other is None and None not in subject.shape:
        other = make_dense_array(builder, subject.element, subject.shape, is_static=True)
    require_condition(other and other.type == subject.type)
    operands = [condition, subject, other]
    text = f"arith.select {join(operands)} : {subject.type}"
    builder.emit(text, operands, subject.type, lambda bit, a, b: a if bit.item() else b)


@recipe(_is_dense_array, weight=3, variants=["collapse_shape", "expand_shape", "reshape"])
def emit_reshape(builder, subject, name):
    element, old_shape = subject.element, builder.get_data(subject).shape
    operands = [subject]
    if name == "collapse_shape":
        cut = builder.rng.randrange(len(old_shape))
        groups = [[axis] for axis in range(cut)] + [list(range(cut, len(old_shape)))]
        shape = (*old_shape[:cut], prod(old_shape[cut:]))
        type = MemRefType(element, (*subject.shape[:cut], _multiply(*subject.shape[cut:])))
        text = f"{subject} {groups} : {subject.type} into {type}"
    elif name == "expand_shape":
        first, *rest = draw_factorization(builder, old_shape[0])
        shape = (first, *rest, *old_shape[1:])
        require_condition(len(shape) <= 4)
        groups = [list(range(len(rest) + 1)), *([k] for k in range(len(rest) + 1, len(shape)))]
        static_shape = (subject.shape[0] and first, *rest, *subject.shape[1:])
        sizes = [n or builder.make_index(shape[axis]) for axis, n in enumerate(static_shape)]
        operands += select_values(sizes)
        type = MemRefType(element, static_shape)
        text = f"{subject} {groups} output_shape [{join(sizes)}] : {subject.type} into {type}"
    else:
        shape = draw_factorization(builder, prod(old_shape))
        require_condition(builder.get_data(subject).offset == 0)
        buffer = builder.allocate_buffer(8 * len(shape), pack_lanes(shape, 64))
        shift = builder.make_constant(Type(INDEX), [buffer.arena_offset])
        sizes_type = MemRefType(INDEX, (len(shape),))
        text = f"memref.view %arena[{shift}][] : {ARENA_TYPE} to {sizes_type}"
        operands.append(builder.emit(text, [shift], sizes_type, lambda _: None, is_candidate=False))
        type = MemRefType(element, (None,) * len(shape))
        text = f"{subject}({operands[1]}) : ({subject.type}, {sizes_type}) -> {type}"

    def compute(view, *_):
        require_condition(view.shape == old_shape)
        return view.with_layout(shape, compute_dense_strides(shape), view.offset)

    builder.emit(f"memref.{name} {text}", operands, type, compute)


@recipe(is_memref)
def emit_reinterpret_cast(builder, subject):
    rng, source_view = builder.rng, builder.get_data(subject)
    shape = [rng.randint(1, 4) for _ in range(rng.randint(1, 2))]
    strides = [rng.choice([1, 1, 2, 3, 0, -1]) for _ in shape]
    reaches = [(size - 1) * stride for size, stride in zip(shape, strides, strict=True)]
    capacity = source_view.buffer.byte_count - source_view.byte_shift
    slack = capacity // subject.element.byte_stride - sum(map(abs, reaches))
    offset = builder.choose(range(slack)) - sum(reach for reach in reaches if reach < 0)
    lists = [builder.make_mixed_indices(items) for items in ([offset], shape, strides)]
    # A static stride may not be zero.
    lists[2] = [stride or builder.make_index(0) for stride in lists[2]]
    (static_offset,), static_shape, static_strides = (tuple(map(_get_static, x)) for x in lists)
    type = MemRefType(subject.element, static_shape, static_strides, static_offset)

    def compute(view, *_):
        require_condition(view.buffer.byte_count - view.byte_shift == capacity)
        return view.with_layout(shape, strides, offset)

    text = "offset: [{}], sizes: [{}], strides: [{}]".format(*map(join, lists))
    text = f"memref.reinterpret_cast {subject} to {text} : {subject.type} to {type}"
    builder.emit(text, [subject, *select_values([x for y in lists for x in y])], type, compute)


@recipe(is_numeric)
def emit_aliasing_views(builder, subject):
    """View the same bytes as several element types, so that their accesses interleave."""
    byte_count = max(builder.choose([16, 32]), *(e.byte_stride for e in builder.profile.elements))
    require_condition(subject.element.byte_stride <= byte_count)
    source = make_dense_array(builder, I8, [byte_count], is_static=True)
    others = [builder.choose(builder.profile.elements), I8]
    for element in (builder.choose(others), subject.element):
        # MLIR reads only the low bit of an `i1`, and we read the whole byte.
        if element is not I1:
            stride = element.byte_stride
            byte_shift = stride * builder.rng.randrange(max(byte_count // stride // 2, 1))
            shape = ((byte_count - byte_shift) // stride,)
            shift, type = builder.make_index(byte_shift), MemRefType(element, shape)
            view = _make_dense_view(builder.get_data(source).buffer, element, shape)
            view = replace(view, byte_shift=byte_shift)
            text = f"memref.view {source}[{shift}][] : {source.type} to {type}"
            builder.emit(text, [source, shift], type, lambda *_, view=view: view)


@recipe(is_memref, variants=["dim", "metadata", "rank", "pointer"])
def emit_layout_query(builder, subject, query):
    index, type, rank = Type(INDEX), subject.type, len(subject.shape)
    match query:
        case "dim":
            axis = builder.make_index(builder.choose(range(rank)))
            text = f"memref.dim {subject}, {axis} : {type}"
            builder.emit(text, [subject, axis], index, lambda view, k: view.shape[k.item()])
        case "rank":
            builder.emit(f"memref.rank {subject} : {type}", [subject], index, lambda _: rank)
        case "pointer":
            text = f"memref.extract_aligned_pointer_as_index {subject} : {type} -> index"
            address = builder.emit(text, [subject], index, lambda _: None, is_candidate=False)
            mask = builder.make_constant(index, [min(subject.element.byte_stride, 8) - 1])
            builder.emit(
                f"arith.andi {address}, {mask} : index", [address, mask], index, lambda *_: 0
            )
        case _:
            types = [MemRefType(subject.element, ()), *[index] * (1 + 2 * rank)]

            def compute(_, view):
                # The stride of a dimension of size 1 is arbitrary.
                require_condition(min(view.shape, default=2) > 1)
                numbers = view.offset, *view.shape, *view.strides
                return [view.with_layout((), (), 0), *(n & INDEX.mask for n in numbers)]

            text = f"memref.extract_strided_metadata {subject} : {type} -> {join(types)}"
            builder.emit_stateful(text, [subject], types, compute)


def emit_copy_between(builder, source, target):
    def compute(state, source_view, target_view):
        require_condition(source_view.buffer is not target_view.buffer)
        require_condition(source_view.shape == target_view.shape)
        for index in np.ndindex(source_view.shape):
            state.memory.store(target_view, index, state.memory.load(source_view, index))

    if builder.profile.is_portable:  # MLIR needs its runtime library for a strided `memref.copy`.
        text = f"linalg.copy ins({source} : {source.type}) outs({target} : {target.type})"
    else:
        text = f"memref.copy {source}, {target} : {source.type} to {target.type}"
    builder.emit_stateful(text, [source, target], [], compute)


@recipe(bool)
def emit_copy(builder, subject):
    array = get_array(builder, subject)
    other = make_array(builder, array.element, builder.get_data(array).shape)
    emit_copy_between(builder, *builder.rng.sample([array, other], 2))


def _emit_realloc(builder, array):
    (size,), element = builder.get_data(array).shape, array.element
    capacity = builder.make_index(size + builder.choose([0, 1, 100]))

    def compute(state, view, _):
        buffer = Buffer(view.buffer.byte_count)
        state.memory[buffer] = state.memory[view.buffer]
        return [replace(view, buffer=buffer)]

    type = MemRefType(element, (None,))
    text = f"memref.realloc {array}({capacity}) : {array.type} to {type}"
    (grown,) = builder.emit_stateful(text, [array, capacity], [type], compute, is_candidate=False)
    return grown, _emit_subview(builder, grown, [0], [size], [1])


@recipe(bool, weight=2, variants=["alloca", "alloc", "realloc"])
def emit_allocation(builder, subject, variant):
    """Copy an array to a new one, which is copied out at the end of the block."""
    source = get_array(builder, subject)
    element, shape = source.element, builder.get_data(source).shape
    name = variant.removeprefix("re")
    require_condition(variant != "realloc" or len(shape) == 1)
    static_shape, sizes = _draw_dynamic_sizes(builder, shape)
    type, byte_count = MemRefType(element, static_shape), prod(shape) * element.byte_stride
    alignment = builder.choose(["", "", " {alignment = 128 : i64}"])
    allocation = array = builder.emit(
        f"memref.{name}({join(sizes)}){alignment} : {type}",
        sizes,
        type,
        lambda *_: _make_dense_view(Buffer(byte_count), element, shape),
        is_candidate=False,
    )
    emit_copy_between(builder, source, array)
    if variant == "realloc":
        allocation, array = _emit_realloc(builder, array)
    else:
        builder.scopes[-1].values.append(array)

    def copy_out(_):
        emit_copy_between(builder, array, make_dense_array(builder, element, shape))

    def finalize():
        builder.try_emit_ops(copy_out)
        if name == "alloc":
            text = f"memref.dealloc {allocation} : {allocation.type}"
            builder.emit_stateful(text, [allocation], [], lambda *_: None)

    builder.scopes[-1].finalizers.append(finalize)


@recipe(is_numeric)
def emit_global(builder, subject):
    element, shape = subject.element, tuple(draw_shape(builder))
    lanes = builder.draw_lanes(Type(element, shape))
    type, symbol, is_constant = (
        MemRefType(element, shape),
        builder.make_symbol(),
        builder.flip_coin(),
    )
    byte_count = len(lanes) * element.byte_stride
    contents = Contents()
    for index, lane in enumerate(lanes):
        contents = contents.with_lane(8 * index * element.byte_stride, element, lane)
    view = _make_dense_view(Buffer(byte_count, contents, is_constant=is_constant), element, shape)
    literal = format_dense(builder.rng, element, Type(element, shape).make_array(lanes))
    declaration = (
        f'memref.global "private" {"constant " * is_constant}{symbol} : {type} = {literal}'
    )
    text = f"memref.get_global {symbol} : {type}"
    array = builder.emit(text, [], type, lambda: view, declaration=[f"{declaration}\n"])
    if builder.flip_coin():
        emit_copy_between(builder, array, make_dense_array(builder, element, shape))
