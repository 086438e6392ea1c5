"""Recipes for `affine`'s maps, loops and conditions."""

import operator
from math import prod

from ..builder import is_numeric, is_scalar, recipe
from ..elements import I64, INDEX, require_condition
from ..literals import draw_lane
from ..program import Type, join
from ..semantics import get_kinds, reduce_lanes
from .accesses import format_atomic_kind
from .control_flow import (
    build_parallel_body,
    choose_carried_values,
    format_initializers,
    format_region,
    get_pure_recipes,
    list_types,
    run_parallel_body,
)
from .elementwise import is_ordering_portable
from .memrefs import make_array
from .vectors import resolve_indices, select_values

_OPERATORS = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "floordiv": operator.floordiv,
    "ceildiv": lambda a, b: -(-a // b),
    "mod": operator.mod,
}


def _draw_expression(builder, depth):
    """Return text over `d0` and the positive `s0`, and a function that evaluates it."""
    if not depth:
        return "d0", lambda dimension, symbol: dimension
    text, evaluate_left = _draw_expression(builder, depth - 1)
    name = builder.choose(list(_OPERATORS))
    constant = builder.choose([None, None, 1, 2, 3, 4, 7, 16])
    if constant and name in "+*" and builder.flip_coin(0.3):
        constant = -constant

    def evaluate(dimension, symbol):
        number = _OPERATORS[name](evaluate_left(dimension, symbol), constant or symbol)
        require_condition(abs(number) < 1 << 56)  # Simplifying the expression may scale its terms.
        return number

    return f"({text} {name} {constant or 's0'})", evaluate


def _draw_map(builder, result_count):
    """Return the results' texts, the operands, and a function of the state that evaluates them."""
    rng = builder.rng
    number = rng.choice([rng.randint(-20, 20), INDEX.to_signed(draw_lane(rng, INDEX)) >> 16])
    operands = [builder.make_index(number), builder.make_index(rng.randint(1, 9))]
    expressions = [_draw_expression(builder, rng.randint(1, 3)) for _ in range(result_count)]

    def evaluate(state):
        return [function(*resolve_indices(state, operands)) for _, function in expressions]

    return [text for text, _ in expressions], operands, evaluate


@recipe(is_numeric, variants=["apply", "min", "max"])
def emit_affine_map(builder, subject, name):
    combine = max if name == "max" else min
    texts, operands, evaluate = _draw_map(builder, 1 if name == "apply" else 2)
    builder.emit_stateful(
        f"affine.{name} affine_map<(d0)[s0] -> ({join(texts)})>({operands[0]})[{operands[1]}]",
        operands,
        [Type(INDEX)],
        lambda state, *_: [combine(evaluate(state)) & INDEX.mask],
    )


@recipe(is_numeric, weight=0.5, variants=["linearize", "delinearize"])
def emit_linearization(builder, subject, direction):
    sizes = [builder.rng.randint(1, 9) for _ in range(builder.rng.randint(2, 3))]
    digits = [builder.rng.randrange(size) for size in sizes]
    number = sum(digit * prod(sizes[axis + 1 :]) for axis, digit in enumerate(digits))
    basis = builder.make_mixed_indices(sizes[builder.flip_coin() :])
    if direction == "linearize":
        operands, results = list(map(builder.make_index, digits)), [number]
        text = f"affine.linearize_index [{join(operands)}] by ({join(basis)}) : index"
    else:
        operands, results = [builder.make_index(number)], digits
        text = f"affine.delinearize_index {operands[0]} into ({join(basis)}) : "
        text += join(["index"] * len(digits))
    operands += select_values(basis)
    builder.emit_stateful(text, operands, [Type(INDEX)] * len(results), lambda *_: results)


@recipe(lambda value: value.type in (Type(INDEX), Type(I64)), weight=0.5)
def emit_conversion_cast(builder, subject):
    type = Type(I64 if subject.element is INDEX else INDEX)
    require_condition(not builder.profile.is_portable)
    text = f"builtin.unrealized_conversion_cast {subject} : {subject.type} to {type}"
    builder.emit(text, [subject], type, lambda array: array)


@recipe(bool)
def emit_affine_if(builder, subject):
    texts, operands, evaluate = _draw_map(builder, builder.rng.randint(1, 2))
    relations = [builder.choose([">=", ">=", "=="]) for _ in texts]
    limits = [number + builder.choose([0, 0, -1, 1]) for number in evaluate(builder.state)]
    constraints = list(zip(relations, limits, strict=True))
    blocks = [builder.build_random_block([], [subject.type]) for _ in range(2)]

    def compute(state, *_):
        pairs = zip(evaluate(state), constraints, strict=True)
        holds = all(
            n == limit or (relation == ">=" and n > limit) for n, (relation, limit) in pairs
        )
        return state.run_block(blocks[0 if holds else 1])

    pairs = zip(texts, constraints, strict=True)
    condition = join(f"{text} + {-limit} {relation} 0" for text, (relation, limit) in pairs)
    parts = [
        f"affine.if affine_set<(d0)[s0] : ({condition})>({operands[0]})[{operands[1]}]",
        f" -> {subject.type}",
        *format_region(blocks[0], "affine.yield"),
        " else",
        *format_region(blocks[1], "affine.yield"),
    ]
    builder.emit_stateful(parts, operands, [subject.type], compute)


@recipe(bool)
def emit_affine_for(builder, subject):
    rng = builder.rng
    starts, stops = ([rng.randint(k, k + 5) for _ in range(2)] for k in (-4, 0))
    counters = range(max(starts), min(stops), rng.randint(1, 3))
    start, stop = builder.make_index(starts[0]), builder.make_index(stops[0])
    initial = choose_carried_values(builder, subject)
    arguments = [(Type(INDEX), counters.start & INDEX.mask), *builder.describe_arguments(initial)]
    body = builder.build_random_block(arguments, list_types(initial))

    def compute(state, *data):
        carried = data[2:]
        for counter in counters:
            carried = state.run_block(body, counter & INDEX.mask, *carried)
        return carried

    counter, *carried = body.arguments
    header = (
        f"affine.for {counter} = max affine_map<()[s0] -> (s0, {starts[1]})>()[{start}] "
        f"to min affine_map<()[s0] -> (s0, {stops[1]})>()[{stop}] step {counters.step} "
        f"iter_args({format_initializers(carried, initial)}) -> ({join(list_types(initial))})"
    )
    parts = [header, *format_region(body, "affine.yield")]
    builder.emit_stateful(parts, [start, stop, *initial], list_types(initial), compute)


@recipe(is_scalar, weight=0.7)
def emit_affine_parallel(builder, subject):
    type, element = subject.type, subject.element
    kind, name = builder.choose(list(get_kinds(element).items()))
    require_condition(is_ordering_portable(builder, kind) and element is not INDEX)
    # MLIR's verifier takes these only on signed and unsigned integer types.
    require_condition(not builder.profile.is_portable or kind in ("add", "mul", "and", "or"))
    ranges, body = build_parallel_body(builder, type)

    def compute(state):
        total = reduce_lanes(kind, element, list(run_parallel_body(state, ranges, body)))
        require_condition(
            name != "arith.addf" or total != element.sign_bit
        )  # The sum may start at +0.0.
        return [total]

    bounds = ([getattr(r, field) for r in ranges] for field in ("start", "stop", "step"))
    header = "affine.parallel ({}) = ({}) to ({}) step ({})".format(
        *map(join, [body.arguments, *bounds])
    )
    header += f' reduce ("{format_atomic_kind(name)}") -> ({type})'
    builder.emit_stateful([header, *format_region(body, "affine.yield")], [], [type], compute)


@recipe(is_numeric, weight=2)
def emit_array_loop(builder, subject):
    """Map scalar ops over arrays, in a loop that may be vectorised."""
    trip_count = builder.choose([0, 1, 3, 7, 9, 17, 19, 35])
    elements = [subject.element, builder.choose(builder.profile.elements)]
    arrays = [make_array(builder, element, [trip_count + 1]) for element in elements]
    stop = builder.make_index(trip_count)

    def fill(counter):
        builder.scopes[-1].values.clear()
        for array in builder.rng.sample(arrays, 2):
            builder.emit_stateful(
                f"affine.load {array}[{counter}] : {array.type}",
                [array, counter],
                [Type(array.element)],
                lambda state, view, index: [state.memory.load(view, [index.item()])],
            )
        builder.emit_steps(builder.rng.randint(1, 3), get_pure_recipes())
        value, shift = builder.scopes[-1].values[-1], builder.choose([0, 0, 0, 1])
        require_condition(is_scalar(value))
        target = builder.choose([None, *(a for a in arrays if a.element is value.element)])
        target = target or make_array(builder, value.element, [trip_count + 1])
        builder.emit_stateful(
            f"affine.store {value}, {target}[{counter} + {shift}] : {target.type}",
            [target, counter, value],
            [],
            lambda state, view, k, lane: state.memory.store(view, [k.item() + shift], lane.item()),
        )

    body = builder.build_block([(Type(INDEX), 0)], fill, stores_unused=False)

    def compute(state, _):
        for counter in range(trip_count):
            state.run_block(body, counter)

    parts = [f"affine.for {body.arguments[0]} = 0 to {stop} {{", body, "}"]
    builder.emit_stateful(parts, [stop], [], compute)
