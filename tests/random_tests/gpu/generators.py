"""Generators of nests for the GPU scheduler: parallel loops around sequential ones."""

from ..optimizer.syntax import If, Let, Result, is_float


def _prepare_nest(b):
    b.rows, b.irregularity = (), b.choose([0.02, 0.02, 0.15])
    b.type = b.choose(["f64", "f64", "f32", "f32", "i32", "i64", "i16"])
    b.limit_columns(50)


def generate_fused_contractions(b):
    """Generate a contraction between an initialisation and an epilogue, perhaps triangular."""
    _prepare_nest(b)
    result, depth = b.make_array(2), b.make_size(0, 40)
    lower, upper = b.choose([(0, depth)] * 4 + [(0, b.i), (b.j + 1, b.m), (b.i, b.j), (-3, depth)])

    def make_term():
        axes = b.choose([[(b.i, b.k), (b.k, b.j)]] * 3 + [[(b.i + b.k,), (b.k, b.j), (b.k,)]])
        operands = [b.make_input(*b.choose([x, x[::-1]])) for x in axes]
        if b.flip_coin(0.4):
            operands[0] = b.combine(operands[0], b.choose([b.k, b.make_input(b.i)]))
        return b.combine(*operands)

    element, total = result(b.i, b.j), b.make_variable()
    if b.flip_coin(0.4):
        start = b.choose([b.make_constant(b.type), element])
        results = [Result(total.attribute, start, b.combine(total, make_term()))]
        body = [
            b.make_loop(b.k, [], upper, lower, results),
            b.store(element, b.combine(total, b.i)),
        ]
    else:
        targets = [element, *[b.make_input(b.i, b.j, type=b.type)] * b.flip_coin(0.25)]
        updates = [b.store(target, b.combine(target, make_term())) for target in targets]
        if b.flip_coin(0.15):
            updates = [If(b.make_affine_condition([b.i, b.j, b.k]), tuple(updates))]
        body = [b.make_loop(b.k, updates, upper, lower)]
        if b.flip_coin(0.6):
            start = b.store(element, b.choose([b.make_constant(b.type), b.make_input(b.j)]))
            guarded = If(b.make_affine_condition([b.i, b.j]), (start,))
            body.insert(0, b.choose([start, start, guarded]))
        if b.flip_coin(0.5):
            target = b.choose([element, result(b.j, b.i), b.make_input(b.i, b.j)])
            body.append(b.store(target, b.combine(element, b.make_input(b.j))))
    columns = b.make_loop(b.j, body, *b.choose([(), (), (b.i + 1, 0), (b.m, b.i)]))
    return [b.make_loop(b.i, [columns])]


def generate_sweeps(b):
    """Generate independent rows, each with sequential passes that read what earlier ones wrote."""
    _prepare_nest(b)
    tables = [b.make_array(2) for _ in range(b.choose([1, 2, 3]))]
    is_transposed, total = b.flip_coin(0.5), b.make_input(b.i, type=b.type)

    def make_element(column):
        table = b.choose(tables)
        return table(column, b.i) if is_transposed else table(b.i, column)

    def make_sweep():
        column, step = b.choose([(b.j, -1), (b.j, -1), (b.m - b.j, 1)])
        inputs = [make_element(b.shift(column)), b.make_input(b.i, b.j), b.make_input(b.j)]
        shared = b.make_variable()
        value = Let(shared.attribute, b.combine(*b.rng.sample(inputs, b.choose([1, 2]))))
        stores = [
            b.store(total, b.combine(total, shared)),
            b.store(make_element(column), b.combine(make_element(column + step), shared)),
            b.store(make_element(column), b.combine(shared, total)),
        ]
        return b.make_loop(b.j, [value, *b.rng.sample(stores, b.choose([1, 1, 2]))], outer=[b.i])

    sweeps = [make_sweep() for _ in range(b.choose([1, 2, 2]))]
    if b.flip_coin(0.3):
        sweeps = [b.make_loop(b.k, sweeps, b.make_size(0, 3))]
    return [b.make_loop(b.i, sweeps)]


def generate_boxes(b):
    """Generate a map over up to four parallel loops, which may read ahead in its own output."""
    _prepare_nest(b)
    counters = [b.i, b.k, b.make_variable(b.index_type), b.j][-b.choose([1, 2, 3, 4]) :]
    target = b.make_array(len(counters))
    inputs = [b.make_input(*counters), b.make_input(b.choose(counters))]
    if b.flip_coin(0.3):
        inputs.append(target(*counters[:-1], b.j + b.choose([1, 2])))
    body = b.store(target(*counters), b.combine(*inputs))
    body = b.make_loop(b.j, [body], *b.choose([(), (b.m, 0)]))
    for counter in counters[-2::-1]:
        body = b.make_loop(counter, [body], b.make_size(1, 7), b.choose([0, 0, -2]))
    return [body]


def generate_trees(b):
    """Generate reductions that may be reordered, beside statements that feed or use them."""
    _prepare_nest(b)
    ops = (
        ["maximumf", "minimumf"] if is_float(b.type) else ["addi", "subi", "muli", "maxsi", "andi"]
    )
    table, totals = b.make_array(2), b.make_array()
    total = totals(b.choose([0, 0, b.i, b.j]))
    body = [b.store(total, total.apply(b.choose(ops), b.combine(table(b.i, b.j), b.j)))]
    if b.flip_coin(0.5):
        value = b.combine(b.make_input(b.i, b.j), *[total] * b.flip_coin(0.2))
        body.insert(b.rng.randrange(2), b.store(table(b.i, b.shift(b.j)), value))
    body = [b.make_loop(b.j, body, outer=[b.i])]
    if b.flip_coin(0.3):
        body.append(b.store_output(totals(b.choose([0, b.i])), b.i))
    return [b.make_loop(b.i, body)]
