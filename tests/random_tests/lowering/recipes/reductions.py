"""Recipes for the `vector` ops that combine lanes. Terms join the total in iterator order."""

from functools import partial

import numpy as np

from ..builder import is_vector, recipe
from ..elements import INDEX, require_condition
from ..program import Type, join
from ..semantics import cast_lane, compute_lane, get_kinds, list_casts, reduce_lanes
from .elementwise import emit_lanewise, is_ordering_portable
from .vectors import make_mask, make_vector_type


def format_map(dimension_count, results):
    return f"affine_map<({join(f'd{k}' for k in range(dimension_count))}) -> ({join(results)})>"


def _choose_kind(builder, element):
    kind = builder.choose(["add", *get_kinds(element)])
    require_condition(is_ordering_portable(builder, kind))
    return kind


def _emit_maskable(builder, text, operands, type, mask_shape, compute):
    """Emit an op, at random in `vector.mask`. `compute` takes the mask before the operands."""
    if builder.flip_coin(0.7) or (builder.profile.is_portable and "contract" in text):
        return builder.emit(text, operands, type, partial(compute, np.ones(mask_shape, object)))
    mask = make_mask(builder, mask_shape)
    text = f"vector.mask {mask} {{ {text} }} : {mask.type} -> {type}"
    return builder.emit(text, [mask, *operands], type, compute)


def _accumulate(kind, element, accumulator, kept_axes, mask, get_term):
    terms = {index: [accumulator[index]] for index in np.ndindex(accumulator.shape)}
    for point in np.ndindex(mask.shape):
        if mask[point]:
            terms[tuple(point[axis] for axis in kept_axes)].append(get_term(point))
    return [reduce_lanes(kind, element, lanes) for lanes in terms.values()]


@recipe(lambda value: is_vector(value) and len(value.shape) == 1, weight=3)
def emit_reduction(builder, subject):
    element, type = subject.element, Type(subject.element)
    kind = _choose_kind(builder, element)
    operands = [subject, builder.get_operand(type)] if builder.flip_coin(0.4) else [subject]

    def compute(mask, array, *accumulator):
        # Without an accumulator, a sum starts at +0.0, although that is no identity for -0.0.
        lanes = [a.item() for a in accumulator] or [0] * (kind == "add")
        lanes += list(array[mask.astype(bool)])
        require_condition(lanes)
        return reduce_lanes(kind, element, lanes)

    text = f"vector.reduction <{kind}>, {join(operands)} : {subject.type} into {type}"
    _emit_maskable(builder, text, operands, type, subject.shape, compute)


@recipe(is_vector)
def emit_multi_reduction(builder, subject):
    element, axes = subject.element, range(len(subject.shape))
    kind = _choose_kind(builder, element)
    reduced = sorted(builder.rng.sample(axes, builder.rng.randint(1, len(axes))))
    kept = [axis for axis in axes if axis not in reduced]
    type = Type(element, tuple(subject.shape[axis] for axis in kept) or None)
    operands = [subject, builder.get_operand(type)]

    def compute(mask, array, accumulator):
        return _accumulate(kind, element, accumulator, kept, mask, array.__getitem__)

    text = f"vector.multi_reduction <{kind}>, {join(operands)} {reduced} : {subject.type} to {type}"
    _emit_maskable(builder, text, operands, type, subject.shape, compute)


@recipe(lambda value: is_vector(value) and value.element is not INDEX)
def emit_contraction(builder, subject):
    rng, source, rank = builder.rng, subject.element, len(subject.shape)
    require_condition(
        not (source.is_float and builder.profile.is_portable)
    )  # MLIR fuses and reorders.
    extension = "extf" if source.is_float else "extsi"
    wider = [e for e in builder.profile.elements if extension in list_casts(source, e)]
    element = source if builder.profile.is_portable else builder.choose([source, source, *wider])
    kind = "add" if builder.profile.is_portable else builder.choose(["add", *get_kinds(element)])
    extents = [*subject.shape, *[rng.randint(1, 3)] * rng.randrange(2)]
    require_condition(np.prod(extents) <= 48)
    reduced = rng.sample(range(rank), rng.randint(1, rank))
    kept = [axis for axis in range(len(extents)) if axis not in reduced]
    right_axes = reduced + [axis for axis in kept if axis >= rank or builder.flip_coin(0.3)]
    rng.shuffle(right_axes)
    rng.shuffle(kept)
    right = builder.get_operand(Type(source, tuple(extents[axis] for axis in right_axes)))
    type = Type(element, tuple(extents[axis] for axis in kept) or None)
    operands = [subject, right, builder.get_operand(type)]

    def compute(mask, a, b, accumulator):
        def compute_product(point):
            factors = a[point[:rank]], b[tuple(point[axis] for axis in right_axes)]
            factors = [cast_lane(extension, source, element, lane) for lane in factors]
            return reduce_lanes("mul", element, factors)

        return _accumulate(kind, element, accumulator, kept, mask, compute_product)

    maps = [
        format_map(len(extents), [f"d{axis}" for axis in axes])
        for axes in (range(rank), right_axes, kept)
    ]
    iterators = ['"reduction"' if k in reduced else '"parallel"' for k in range(len(extents))]
    text = (
        f"vector.contract {{indexing_maps = [{join(maps)}], iterator_types = [{join(iterators)}], "
        f"kind = #vector.kind<{kind}>}} {join(operands)} : {subject.type}, {right.type} into {type}"
    )
    _emit_maskable(builder, text, operands, type, extents, compute)


@recipe(lambda value: is_vector(value) and len(value.shape) == 1)
def emit_outer_product(builder, subject):
    element = subject.element
    right = builder.get_operand(Type(element, builder.choose([None, (1,), (2,), (3,)])))
    type = make_vector_type(element, subject.shape + (right.shape or ()))
    kind = _choose_kind(builder, element)
    require_condition(not (element.is_float and kind == "add" and builder.profile.is_portable))

    def compute(mask, a, b, accumulator=None):
        def compute_point(point):
            factors = a[point[0]], b[point[1:]]
            if accumulator is None:
                return reduce_lanes("mul", element, factors)
            if not mask[point]:
                return accumulator[point]
            if element.is_float and kind == "add":
                return compute_lane("math.fma", element, *factors, accumulator[point])
            product = reduce_lanes("mul", element, factors)
            return reduce_lanes(kind, element, [accumulator[point], product])

        return list(map(compute_point, np.ndindex(type.shape)))

    types = f"{subject.type}, {right.type}"
    if builder.flip_coin(0.3):
        text = f"vector.outerproduct {subject}, {right} : {types}"
        builder.emit(text, [subject, right], type, partial(compute, None))
        return
    operands = [subject, right, builder.get_operand(type)]
    text = f"vector.outerproduct {join(operands)} {{kind = #vector.kind<{kind}>}} : {types}"
    _emit_maskable(builder, text, operands, type, type.shape, compute)


@recipe(lambda value: is_vector(value) and value.element.is_float)
def emit_fma(builder, subject):
    require_condition(
        not builder.profile.is_portable
    )  # MLIR leaves it to LLVM whether to round once.
    type, function = subject.type, partial(compute_lane, "math.fma", subject.element)
    emit_lanewise(builder, subject, "vector.fma", [type] * 3, f" : {type}", type, function)


@recipe(lambda value: is_vector(value) and max(value.shape) <= 9)
def emit_scan(builder, subject):
    require_condition(not builder.profile.is_portable)  # No pass of `mlir-opt` lowers it.
    element, shape = subject.element, subject.shape
    kind, axis = _choose_kind(builder, element), builder.rng.randrange(len(shape))
    is_inclusive = builder.flip_coin()
    initial = builder.get_operand(Type(element, shape[:axis] + shape[axis + 1 :]))

    def compute(_, array, start):
        rows, totals = np.moveaxis(array, axis, -1), np.empty(shape, object)
        row_totals = np.moveaxis(totals, axis, -1)
        for *index, step in np.ndindex(rows.shape):
            terms = [start[*index, ...].item()] * (not is_inclusive)
            terms += list(rows[*index, : step + is_inclusive])
            row_totals[*index, step] = reduce_lanes(kind, element, terms)
        return [totals, row_totals[..., -1]]

    text = (
        f"vector.scan <{kind}>, {subject}, {initial} {{inclusive = {str(is_inclusive).lower()}, "
        f"reduction_dim = {axis} : i64}} : {subject.type}, {initial.type}"
    )
    builder.emit_stateful(text, [subject, initial], [subject.type, initial.type], compute)
