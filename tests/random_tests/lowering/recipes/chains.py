"""Recipes for combinations of ops and operands that independent choices would rarely make."""

from fractions import Fraction
from functools import partial

from ..builder import RECIPES, is_float, is_integer, is_numeric, is_vector, recipe
from ..elements import ELEMENTS, I1, INDEX, INTEGERS, require_condition
from ..literals import draw_lane
from ..program import Type, join
from ..semantics import FLOAT_OPS, INTEGER_OPS, compute_lane, list_casts
from . import control_flow, reductions, vectors
from .elementwise import (
    emit_cast_to,
    emit_op,
    is_ordering_portable,
    map_lanes,
    require_lowering_in_mlir,
)

_MOVES = (
    vectors.emit_broadcast,
    vectors.emit_extract,
    vectors.emit_insert,
    vectors.emit_shuffle,
    vectors.emit_elements,
    reductions.emit_reduction,
)


@recipe(is_numeric, weight=4, variants=["moves", "arithmetic"])
def emit_cast_round_trip(builder, subject, middle):
    """Cast, apply a few ops and cast back. LLVM tries to remove both casts."""
    source = subject.element
    target = builder.choose([e for e in builder.profile.elements if e not in (source, INDEX)])
    if builder.flip_coin():  # LLVM also narrows a load that has no other use.
        subject = builder.make_input(subject.type)
    value = emit_cast_to(builder, subject, target, builder.choose(list_casts(source, target)))
    recipes = [r for r in RECIPES if r.function in _MOVES] if middle == "moves" else None
    for _ in range(builder.rng.randint(1, 2)):
        builder.apply_recipe(recipes or control_flow.get_pure_recipes(), value)
        value = builder.scopes[-1].values[-1]
    require_condition(value.element is not source)
    emit_cast_to(builder, value, source, builder.choose(list_casts(value.element, source)))


@recipe(is_vector, variants=[vectors.emit_extract, reductions.emit_reduction])
def emit_narrow_splat(builder, subject, emit_scalar):
    """Truncate a loaded vector, splat one lane and extend it. LLVM narrows the load."""
    require_condition(not builder.profile.is_portable)
    narrow, wide = sorted(builder.rng.sample(INTEGERS[:8], 2), key=INTEGERS.index)
    shape = builder.choose([subject.shape[-1:], (1,), (8,), (16,)])
    source = builder.make_loaded_value(Type(wide, shape))
    emit_scalar(builder, emit_cast_to(builder, source, narrow, "trunci"))
    splat = vectors.emit_broadcast_to(builder, builder.scopes[-1].values[-1], shape)
    emit_cast_to(builder, splat, wide, builder.choose(["extui", "extui", "extsi"]))


@recipe(is_integer, weight=3)
def emit_narrow_op_before_branch(builder, subject):
    """Emit a narrow op before a branch. LLVM has separate rules to widen values across blocks."""
    require_condition(not builder.profile.is_portable)
    narrow, wide = sorted(builder.rng.sample(INTEGERS[:8], 2), key=INTEGERS.index)
    source = builder.make_loaded_value(Type(wide, builder.choose([subject.shape, (1,)])))
    value = emit_cast_to(builder, source, narrow, "trunci")
    name = builder.choose([name for name in INTEGER_OPS if name != "math.ipowi"])
    value = emit_op(builder, name, value)
    condition = builder.make_loaded_value(Type(I1))
    body = builder.build_block(
        [], lambda: builder.apply_recipe(control_flow.get_pure_recipes(), value)
    )
    builder.emit_stateful(
        [f"scf.if {condition}", *control_flow.format_region(body)],
        [condition],
        [],
        lambda state, bit: state.run_block(body) if bit.item() else [],
    )
    emit_cast_to(builder, value, wide, builder.choose(["extui", "extsi"]))


@recipe(is_float, weight=2, variants=[name for name in FLOAT_OPS if name != "math.clampf"])
def emit_op_on_edge_values(builder, subject, name):
    """Apply an op to many combinations of the values that its definition singles out."""
    element = subject.element
    type = Type(element, builder.choose([subject.shape, (7,), (16,)]))
    require_lowering_in_mlir(builder, name, type)
    require_condition(is_ordering_portable(builder, name))
    payloads = [0, 1, 3 << element.fraction_width - 2]
    magnitudes = [0, 0, 1, element.round_number(1), *(element.infinity | k for k in payloads)]
    lanes = [magnitude | sign for magnitude in magnitudes for sign in (0, element.sign_bit)]
    make = builder.choose([builder.make_constant, builder.make_input])
    operands = [
        make(type, builder.rng.choices(lanes, k=type.lane_count)) for _ in range(FLOAT_OPS[name][0])
    ]
    compute = partial(map_lanes, partial(compute_lane, name, element))
    builder.emit(f"{name} {join(operands)} : {type}", operands, type, compute)


@recipe(is_numeric, weight=3)
def emit_op_on_special_constant(builder, subject):
    """Apply an op to a special constant, which our rules and LLVM each fold with their own code."""
    lanes = builder.draw_special_lanes(subject.type)
    builder.apply_recipe(
        control_flow.get_pure_recipes(), builder.make_constant(subject.type, lanes)
    )


def _draw_lane_beside_tie(builder, source, target):
    """Return a lane of `source` at or next to the midpoint of two adjacent `target` floats."""
    if source.is_float:
        below = min(builder.draw_lane(target) & ~target.sign_bit, target.infinity - 2)
    else:
        below = target.round_number(builder.rng.getrandbits(source.bit_width - 1))
        below = min(below, target.infinity - 2)
    midpoint = (Fraction(target.to_float(below)) + Fraction(target.to_float(below + 1))) / 2
    lane = source.round_number(midpoint) if source.is_float else int(midpoint)
    lane += builder.choose([-1, 0, 1])
    if builder.flip_coin(0.3):
        lane = lane ^ source.sign_bit if source.is_float else -lane
    return lane & source.mask


@recipe(is_numeric, variants=["sitofp", "uitofp", "truncf"])
def emit_cast_beside_tie(builder, subject, name):
    """Cast values next to a tie, which a conversion through an intermediate type rounds wrongly."""
    elements = builder.profile.elements if builder.profile.is_portable else ELEMENTS.values()
    pairs = [(a, b) for a in elements for b in elements if name in list_casts(a, b)]
    source, target = builder.choose(
        [(a, b) for a, b in pairs if a.bit_width > b.fraction_width + 2]
    )
    type = subject.type.with_element(source)
    lanes = [_draw_lane_beside_tie(builder, source, target) for _ in range(type.lane_count)]
    emit_cast_to(builder, builder.make_input(type, lanes), target, name)


@recipe(is_float)
def emit_fma_beside_tie(builder, subject):
    """Emit an FMA whose products are often ties, which only the tiny addend breaks."""
    type = subject.type
    operands = [
        builder.make_input(
            type, [draw_lane(builder.rng, type.element, [c]) for _ in range(type.lane_count)]
        )
        for c in ("short", "short", "subnormal")
    ]
    require_lowering_in_mlir(builder, "math.fma", type)
    compute = partial(map_lanes, partial(compute_lane, "math.fma", type.element))
    builder.emit(f"math.fma {join(operands)} : {type}", operands, type, compute)
