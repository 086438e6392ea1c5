"""Generators of integer arithmetic: wrapping, narrowing, flat subscripts and carried indices."""

from functools import reduce

from ..builder import INTEGER_TYPES, PREDICATES
from ..syntax import (
    DIVISIONS,
    SHIFTS,
    Expr,
    If,
    Let,
    Result,
    collect_leaves,
    constant,
    convert_value,
    get_bit_width,
    select,
    walk_nodes,
)

_PROMOTED_CONSTANTS = [1, 2, 3, 127, 128, 255, 256, 32767, 32768, 65535, -1, -128, -129]
_AFFINE_STEPS = (
    "add add add scale scale scale divide shift mask cast product extreme cancel".split()
)


def _draw_quasi_affine(b, type, depth):
    """Return a function of counters and parameters that is quasi-affine unless it wraps."""
    bit_width = get_bit_width(type)
    if not depth:
        counter = convert_value(b.choose([b.j, b.j, *b.rows]), type, b.flip_coin(0.95))
        parameter = b.make_extreme_parameter(type)
        return b.choose([counter, parameter, counter + parameter])
    kind = b.choose(_AFFINE_STEPS)
    if kind == "cast" or bit_width < 4:
        return convert_value(
            _draw_quasi_affine(b, b.choose(INTEGER_TYPES), depth - 1), type, b.flip_coin(0.7)
        )
    if kind == "product":
        factor = b.make_extreme_parameter(type)
        return factor * b.choose([factor, b.make_extreme_parameter(type)])
    value = _draw_quasi_affine(b, type, depth - 1)
    match kind:
        case "add" | "extreme":
            other = _draw_quasi_affine(b, type, b.choose([0, 0, depth - 1]))
            other = other if b.flip_coin(0.7) else b.draw_integer(bit_width)
            ops = ["addi", "addi", "subi"] if kind == "add" else ["minsi", "maxsi", "minui"]
            return value.apply(b.choose(ops), other)
        case "scale":
            return value * b.draw_integer(min(64, bit_width))
        case "mask":
            return value.apply("andi", (1 << b.rng.randint(1, bit_width - 1)) - 1)
        case "shift":
            return value.apply(b.choose(SHIFTS), b.rng.randrange(min(40, bit_width)))
        case "cancel":
            # `f(x + p) - p`, in which the parameter cancels unless something wraps.
            parameter, factor = (
                b.make_extreme_parameter(type),
                1 << b.rng.randint(1, min(8, bit_width - 2)),
            )
            restored = ((value + parameter) * factor).apply("floordivsi", factor)
            return restored - parameter
    return _divide_by_constant(b, value)


def _divide_with_selects(b, value, divisor):
    """Return `floordiv`, `ceildiv` or `mod`, as MLIR's lowering of `affine` expands them."""
    match b.choose(["floordiv", "ceildiv", "mod"]):
        case "floordiv":
            is_negative = value.compare("slt", 0)
            quotient = select(is_negative, -1 - value, value).apply("divsi", divisor)
            return select(is_negative, -1 - quotient, quotient)
        case "ceildiv":
            is_negative = value.compare("sle", 0)
            quotient = select(is_negative, 0 - value, value - 1).apply("divsi", divisor)
            return select(is_negative, 0 - quotient, quotient + 1)
    return value.apply("mod", divisor)


def _divide_by_constant(b, value):
    bit_width = get_bit_width(value.type)
    if b.flip_coin(0.4):
        return value.apply(
            b.choose(["shrsi", "shrsi", "shrui"]), b.rng.randrange(min(32, bit_width))
        )
    divisor = b.choose([2, 3, 5, 7, max(1, abs(b.draw_integer(min(32, bit_width - 1))))])
    if b.flip_coin(0.3):
        return _divide_with_selects(b, value, divisor)
    return value.apply(b.choose(DIVISIONS[:6] if bit_width <= 64 else DIVISIONS[:4]), divisor)


def generate_wrapping(b):
    """Generate arithmetic on counters and extreme parameters.

    The result is used as a value, a condition, a subscript or a bound.
    """
    type = b.choose([*INTEGER_TYPES[1:], "i64", "index", "i128"])
    b.type = b.choose(["i64", "i64", "i32"])
    value = _draw_quasi_affine(b, type, b.choose([1, 1, 2, 2, 3]))
    if b.flip_coin(0.5):
        value = _divide_by_constant(b, value)
    match b.choose(["value", "value", "condition", "condition", "subscript", "bound"]):
        case "value":
            return b.make_nest(b.store_output(convert_value(value, b.type, b.flip_coin(0.7))))
        case "condition":
            other = b.choose(
                [0, b.draw_integer(get_bit_width(type)), _draw_quasi_affine(b, type, 1)]
            )
            if b.flip_coin(0.25):
                # A comparison with one of its own operands, as in a test for overflow.
                other = b.choose([x for x in walk_nodes(value) if x.type == type])
            condition = value.compare(b.choose(PREDICATES), other)
            first, second = (b.store_output(b.j + k) for k in (1, 2))
            return b.make_nest(If(condition, (first,), (second,) * b.flip_coin(0.3)))
        case "subscript":
            is_small = get_bit_width(type) <= 12 and b.flip_coin(0.8)
            index = (
                convert_value(value, b.index_type, b.flip_coin(0.5))
                if is_small
                else b.limit_value(value, 64)
            )
            if b.flip_coin(0.3):
                return b.make_nest(b.store_output(b.j, index))
            return b.make_nest(b.store_output(b.make_input(index)))
    narrow = b.choose(["i8", "i8", "i12", "i16"])
    size = convert_value(b.m, narrow) * b.choose([1, 2, 130]) + b.make_extreme_parameter(narrow)
    upper = b.make_index(size).apply("minsi", 400)
    return b.make_rows(b.make_columns([b.store_output(value)], upper=upper))


def _draw_promoted(b, leaves, wide_type, depth):
    """Return arithmetic on narrow `leaves`, in `wide_type` as C would compute it."""
    if not depth or b.flip_coin(0.1):
        if b.flip_coin(0.15):
            return constant(b.choose(_PROMOTED_CONSTANTS), wide_type)
        return convert_value(b.choose(leaves), wide_type, b.flip_coin(0.5))
    value = _draw_promoted(b, leaves, wide_type, depth - 1)
    if b.flip_coin(0.3):
        op = b.choose([*SHIFTS, "shrsi", "divsi", "divui", "math.absi"])
        if op == "math.absi":
            return Expr(op, wide_type, (value,))
        return value.apply(op, b.choose([1, 2, 3, 7, 8, 9, 15]))
    other = _draw_promoted(b, leaves, wide_type, b.rng.randrange(depth))
    if b.flip_coin(0.2):
        condition = value.compare(b.choose(PREDICATES), other)
        if b.flip_coin(0.3):
            return convert_value(condition, wide_type, b.flip_coin(0.3))
        return select(condition, other, b.choose([value, value - other]))
    return value.apply(b.choose("addi addi subi muli andi ori xori minsi maxsi".split()), other)


def generate_narrowing(b):
    """Generate promoted integers that are truncated again, or kept as a running extreme."""
    b.type = b.choose(["i8", "i8", "i16", "i16", "i32"])
    wide_type = "i64" if b.type == "i32" or b.flip_coin(0.1) else "i32"
    leaves = [b.make_input(b.j, type=b.choose([b.type, "i8"])) for _ in range(2)]
    value = _draw_promoted(b, leaves, wide_type, b.choose([1, 2, 2, 3]))
    if b.flip_coin(0.75):
        odd_type = b.choose([b.type] * 5 + ["i1", "i4", "i12"])
        return b.make_nest(b.store_output(convert_value(value, odd_type)))
    b.type, total = wide_type, b.make_variable(wide_type)
    value = _draw_promoted(b, leaves, wide_type, b.choose([0, 1, 1]))
    following = total.apply(b.choose(["maxsi", "minsi", "andi", "maxsi", "addi"]), value)
    initial = constant(b.choose([0, 0, 1, b.choose(_PROMOTED_CONSTANTS)]), wide_type)
    b.rows = (b.i,)
    loop = b.make_columns([], results=[Result(total.attribute, initial, following)])
    return b.make_rows(loop, b.store_output(total, 0))


def _draw_polynomial(b, counters, sizes, depth):
    """Return sums and products of `sizes`, small constants and `counters`."""
    if not depth:
        return b.make_index(b.choose([*sizes, *sizes, *counters, b.rng.randint(1, 3)]))
    if b.flip_coin(0.25):
        # A length as the difference of two offsets, in which the counter cancels.
        start, size = b.choose([*counters, *sizes]), b.choose(sizes)
        return (start + b.rng.randint(1, 3)) * size - start * size
    lhs, rhs = (_draw_polynomial(b, counters, sizes, b.rng.randrange(depth)) for _ in range(2))
    return lhs.apply(b.choose(["addi", "addi", "subi", "muli", "muli"]), rhs)


def _draw_flat_subscript(b, counters, sizes, strides):
    """Return a sum of counters times `strides`, each perturbed at random, or its Horner form."""

    def perturb(value):
        if b.flip_coin(0.3):
            factors = collect_leaves(tuple(strides), "parameter") or sizes
            term = b.choose(factors) if b.flip_coin(0.7) else _draw_polynomial(b, [], sizes, 1)
            return value.apply(b.choose(["addi", "addi", "subi"]), term)
        return b.shift(value, 0.15)

    def multiply(lhs, rhs):
        return lhs * rhs if b.flip_coin(0.7) else rhs * lhs

    terms = [perturb(counter) for counter in counters]
    if b.flip_coin(0.25):
        pairs = zip(terms[1:], sizes[1:], strict=True)
        return reduce(lambda total, pair: multiply(total, pair[1]) + pair[0], pairs, terms[0])
    terms[:-1] = map(multiply, terms[:-1], strides, strict=True)
    b.rng.shuffle(terms)
    return reduce(Expr.__add__, terms)


def generate_flat(b):
    """Generate subscripts such as `A[i * n + j]`, with random polynomial strides and offsets."""
    counters = [b.i, b.j] if b.flip_coin(0.55) else [b.k, b.i, b.j]
    b.rows, b.irregularity = (), 0.03
    b.type = b.choose(["f64", "i64", "i64", "i32"])
    sizes = [*(b.make_size(2, 4) for _ in counters[1:]), b.make_size(9, 24)]
    if b.flip_coin(0.2):
        sizes = [b.make_index(b.choose([3, 8, 12, 16])) for _ in counters]
    row_strides = [size if b.flip_coin(0.6) else b.make_size(24, 40) for size in sizes[-1:] * 2]
    strides = (
        [row_strides[0]] if len(counters) == 2 else [sizes[1] * row_strides[1], row_strides[0]]
    )
    if b.flip_coin(0.3):
        axis = b.rng.randrange(len(strides))
        strides[axis] = _draw_polynomial(b, counters, [*sizes, *row_strides], b.choose([1, 1, 2]))
    array = b.declare_array(1, kind=b.choose(["dynamic", "dynamic", "static"]))

    def access():
        order = b.rng.sample(counters, len(counters)) if b.flip_coin(0.15) else counters
        return b.load(array, _draw_flat_subscript(b, order, sizes, strides))

    value = b.combine(*(access() for _ in range(b.choose([1, 1, 2]))))
    if b.flip_coin(0.3):
        body = b.store(access(), b.combine(value, b.j))
    else:
        body = b.store_output(value, *counters)
    for counter, size in zip(counters[::-1], sizes[::-1], strict=True):
        body = b.make_loop(counter, [body], upper=size)
    return [body]


def generate_cursors(b):
    """Generate subscripts in `iter_args`, advanced always, on a condition, or by a lookup."""
    cursor = b.make_variable(b.choose([b.index_type, b.index_type, "index", "i32"]))
    value = b.make_input(b.j)
    condition, steps = b.make_condition(value), [1, 1, 1, 2, 3, -1]
    following = cursor + b.choose(steps)
    if b.flip_coin(0.4):
        following = cursor + select(condition, constant(b.choose(steps), cursor.type), 0)
    index = b.shift(b.make_index(cursor))
    if b.flip_coin(0.2):
        index = b.limit_value(cursor, 32)
        following = cursor.convert_operand(b.make_data_index(index)) + b.j
    array = b.make_array()
    body = b.choose(
        [
            b.store(array(index), value),
            b.store(array(index), b.combine(array(b.choose([index, b.j])), value)),
            b.store_output(b.combine(array(index), value)),
            b.store_output(b.combine(value, cursor)),
        ]
    )
    body = If(condition, (body,)) if b.flip_coin(0.25) else body
    start = convert_value(b.make_index(b.choose([0, 0, 2, b.n, *b.rows])), cursor.type)
    loop = b.make_columns([body], results=[Result(cursor.attribute, start, following)])
    return b.make_rows(loop, *[b.store_output(cursor, 0)] * b.flip_coin(0.5))


def generate_wide_arithmetic(b):
    """Generate divisions, shifts and ops with two results, on loaded integers of any width."""
    b.type = b.choose(["i8", "i16", "i32", "i32", "i64", "i64"])
    type = b.choose([b.type, b.type, *b.rng.sample(INTEGER_TYPES, 1)])
    lhs, rhs = b.make_variable(type), b.make_variable(type)
    inputs = b.make_input(b.j), b.choose([b.make_input(b.j), b.make_extreme_parameter(type), b.j])
    definitions = [
        Let(name.attribute, convert_value(value, type, b.flip_coin(0.5)))
        for name, value in zip((lhs, rhs), inputs, strict=True)
    ]
    store = b.store_output(b.combine_integers(lhs, rhs))
    return b.make_nest(
        *definitions, If(b.make_condition(lhs), (store,)) if b.flip_coin(0.2) else store
    )
