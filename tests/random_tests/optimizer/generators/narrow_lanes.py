"""Generators of sums of 8- and 16-bit integers, of records, and of lookups in short tables."""

from ..syntax import Expr, If, Let, constant, convert_value, is_float, select


def _draw_distance(b, x, y):
    difference, zero = x - y, constant(0, x.type)
    less, greater = b.choose(["slt", "sle"]), b.choose(["sgt", "sge"])
    forms = [
        Expr("math.absi", x.type, (difference,)),
        select(difference.compare(less, 0), zero - difference, difference),
        select(difference.compare(greater, 0), difference, zero - difference),
        select(x.compare(greater, y), difference, y - x),
        select(x.compare(less, y), y - x, difference),
        select(x.compare(greater, y), y - x, difference),
    ]
    return b.choose(forms)


def _draw_term(b):
    """Return a term in i32, whose parts may or may not fit 16 bits."""
    type = b.choose(["i8", "i8", "i8", "i16"])
    x, y = (
        convert_value(b.make_input(*subscripts, type=type), "i32", b.flip_coin(0.35))
        for subscripts in ([b.j], b.choose([[b.j], [b.j], [b.j * 2], [0]]))
    )
    zero_point = b.choose([3, 128, -7, 32600])
    terms = [
        x * y,
        x * y,
        (x - zero_point) * (y - 5),
        (x - y) * (x - y),
        _draw_distance(b, x, y),
        _draw_distance(b, x, y),
        _draw_distance(b, x, y),
        x,
        x * b.choose([3, 200, -300]) + y,
        select(
            x.compare("ult", y), constant(b.choose([1, 1, 255, 256]), "i32"), constant(0, "i32")
        ),
    ]
    return b.choose(terms)


def generate_narrow_sums(b):
    """Generate up to three wider sums of products, distances, counts and values of narrow lanes."""
    b.type, b.irregularity = b.choose(["i32", "i32", "i64"]), 0.03
    b.rows = (b.i,) if b.flip_coin(0.5) else ()
    body, totals = [], b.make_array(1, b.type)
    for index in range(b.choose([1, 2, 3])):
        element = totals(index) if b.flip_coin(0.5) else b.make_array(1, b.type)(0)
        updated = total = b.make_variable()
        for _ in range(b.choose([1, 1, 1, 2])):
            term = convert_value(_draw_term(b), b.type, b.flip_coin(0.9))
            updated = updated.apply(b.choose(["addi"] * 5 + ["subi"]), term)
        body += [Let(total.attribute, element), b.store(element, updated)]
    return b.make_nest(*body)


def generate_narrow_records(b):
    """Generate wider arithmetic on some fields of records, and stores of all fields of others."""
    b.type, b.irregularity = b.choose(["i8", "i8", "i8", "i16"]), 0.03

    def make_records(length):
        if b.flip_coin(0.5):
            array = b.make_array(1, b.type)
            return lambda field: array(b.j * length + field)
        array = b.make_array(2, b.type, row_length=length)
        return lambda field: array(b.j, field)

    length = b.choose([2, 2, 3, 3, 4, 4, 6])
    source = make_records(length)
    fields = b.rng.sample(range(length), b.rng.randint(1, length))
    wide = b.choose(["i32", "i32", "i32", "f32", b.type])
    inputs = [convert_value(source(field), wide, b.flip_coin(0.5)) for field in fields]
    if wide == "f32":
        return b.make_nest(b.store(b.make_array(1, wide)(b.j), b.combine(*inputs, type=wide)))
    stored_length = b.choose([1, 2, 3, 4, length])
    target = source if stored_length == length and b.flip_coin(0.5) else make_records(stored_length)
    values = [b.make_variable(wide) for _ in range(stored_length)]
    total = sum((x * b.choose([1, 77, 299]) for x in inputs[1:]), inputs[0] * 113)
    lets = [
        Let(x.attribute, (total * b.choose(inputs)).apply("shrsi", b.choose([3, 6, 7])))
        if wide == b.type or b.flip_coin(0.3)
        else Let(x.attribute, (total + b.choose(inputs) * 9001).apply("shrsi", b.choose([9, 13])))
        for x in values
    ]
    stores = (b.store(target(k), x) for k, x in enumerate(values) if b.flip_coin(0.93) or not k)
    return b.make_nest(*lets, *stores)


def generate_flat_records(b):
    """Generate records whose fields are computed alike, but for their constants or for one op."""
    b.irregularity, length = 0.03, b.choose([2, 2, 3, 3, 4])
    b.type = b.choose(["f32", "f64", "i8", "i16", "i32"])
    first, second, third = (b.make_array(2, b.type, row_length=length) for _ in range(3))
    factors, shared = b.make_array(1, b.type), b.make_variable()
    ops = ["addf", "subf", "mulf"] if is_float(b.type) else ["addi", "subi", "muli", "maxui"]
    inner, outer, shift = b.choose(ops), b.choose(ops), b.choose([0, 0, 1])
    other = b.choose([factors, factors, lambda _: shared, lambda field: second(b.j, field)])
    target, values = b.choose([first, second, third]), [b.make_variable() for _ in range(length)]
    body = [Let(shared.attribute, b.make_input(b.j, type=b.type))]
    for field, value in enumerate(values):
        term = first(b.j + shift, field).apply(b.choose([inner] * 19 + ops), other(field))
        body.append(Let(value.attribute, term.apply(outer, second(b.j, field))))
        body += [b.store(target(b.j, field), value)] * (is_early := b.flip_coin(0.5))
        values[field] = None if is_early else value
    body += [b.store(target(b.j, field), x) for field, x in enumerate(values) if x is not None]
    return b.make_nest(*body)


def generate_lookups(b):
    """Generate loads from static tables at subscripts of a small range, some on a condition."""
    b.type, b.irregularity = b.choose(["i8", "i8", "i8", "i32", "f32"]), 0.03
    b.rows, length = (), b.choose([4, 16, 32, 64, 256] if b.type == "i8" else [4, 8, 16, 32])
    table = b.declare_array(1, b.type, kind="static")
    key = convert_value(b.make_input(b.j, type="i8"), "i32", is_signed=False)
    subscripts = [
        key.apply("andi", length - 1),
        key.apply("minsi", length - b.choose([1, 2])),
        key.apply("shrui", 9 - length.bit_length()).apply("xori", 1),
    ]
    loads = [b.load(table, x) for x in b.rng.sample(subscripts, b.choose([1, 2]))]
    store = b.store_output(b.combine(*loads))
    body = [If(b.make_data_condition(b.j), (store,)) if b.flip_coin(0.15) else store]
    body += [b.store(b.load(table, 1), b.make_input(b.j))] * b.flip_coin(0.1)
    return b.make_nest(*body)
