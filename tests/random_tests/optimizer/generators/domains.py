"""Generators of loops under conditions on data, and of piecewise affine indices."""

from ..syntax import Allocate, Expr, If, Let, Result, select


def generate_guarded_loops(b):
    """Generate loops and local arrays under branches on data, perhaps nested or with results."""
    b.limit_columns(70)
    target, weights = b.make_array(), b.make_array()

    def make_side(depth):
        """Return the statements of one side of a branch, and a value that they compute."""
        start = b.make_variable()
        body = [Let(start.attribute, b.combine(b.choose([target, weights])(b.shift(b.j))))]
        kind = b.choose(["sum", "sum", "sum", "stores", "local", *["nested"] * 2 * (depth < 2)])
        trip_count = b.choose([b.rng.randint(10, 40), b.rng.randint(26, 90), b.n])
        term = b.combine(weights(b.choose([b.k, b.j + b.k])), *[start] * b.flip_coin(0.6))
        if kind == "nested":
            branch, value = make_branch(depth + 1)
            return (*body, branch), b.combine(value, start)
        if kind == "stores":
            element = target(b.choose([b.j, b.k, b.j + b.k]))
            update = b.store(element, b.combine(element, term))
            return (*body, b.make_loop(b.k, [update], b.rng.randint(5, 12))), start
        if kind == "local":
            array = b.declare_array(1, kind="alloca")
            fill = b.make_loop(b.k, [b.store(b.load(array, b.k), term)], 6)
            return (*body, Allocate(array), fill), b.load(array, b.rng.randint(0, 5))
        total = b.make_variable()
        following = b.combine(total, term)
        if b.flip_coin(0.2):
            following = select(b.make_data_condition(b.k), following, total, "if")
        results = [Result(total.attribute, start, following)]
        return (*body, b.make_loop(b.k, [], trip_count, 0, results)), total

    def make_branch(depth):
        body, value = make_side(depth)
        has_else = b.flip_coin(0.3)
        else_body, else_value = make_side(depth + 1) if has_else else ((), weights(b.j))
        body += (b.store(target(b.j), value),) * b.flip_coin(0.5)
        result = b.make_variable()
        results = (Result(result.attribute, value, else_value),)
        return If(b.make_data_condition(b.j), body, else_body, results), result

    branch, value = make_branch(0)
    if b.flip_coin(0.3):
        total = b.make_variable()
        results = [Result(total.attribute, b.make_constant(b.type), b.combine(total, value))]
        return b.make_rows(b.make_columns([branch], results=results), b.store_output(total, 0))
    return b.make_nest(branch, b.store_output(value))


def _make_piecewise(b, counters, depth=0):
    """Return a piecewise affine function of `counters`."""
    first = b.shift(b.choose(counters), 0.6)
    if depth < 2 and b.flip_coin(0.25):
        first = _make_piecewise(b, counters, depth + 1)
    second = b.make_index(b.choose([b.shift(b.choose(counters)), b.rng.randint(0, 20), b.n]))
    match b.choose(["extremum", "extremum", "abs", "select", "remainder"]):
        case "extremum":
            return first.apply(b.choose(["minsi", "maxsi"] * 3 + ["minui", "maxui"]), second)
        case "abs":
            return Expr("math.absi", first.type, (first - second,))
        case "select":
            return select(b.make_affine_condition(counters), first, second)
    return first.apply("remsi", b.make_size(5, 60))


def generate_piecewise(b):
    """Generate piecewise affine bounds, conditions and subscripts, in an outer or an inner loop."""
    b.rows = ()
    b.limit_columns(60)
    source, target = b.make_array(2), b.make_array(2)
    kinds = {b.choose(["bound", "condition", "row", "column"]) for _ in range(2)}
    outer, both = [b.i], [b.i, b.j]
    row, lower, upper = (b.make_variable(b.index_type) for _ in range(3))
    values = {
        row: _make_piecewise(b, outer) if "row" in kinds else b.i,
        lower: _make_piecewise(b, outer) if "bound" in kinds else b.make_index(0),
        upper: _make_piecewise(b, outer) + 9 if "bound" in kinds and b.flip_coin(0.5) else b.m,
    }
    column = _make_piecewise(b, both) if "column" in kinds else b.shift(b.j)
    loaded = b.choose([source, target, target])(row, column)
    body = b.store(target(b.i, b.j), b.combine(loaded, source(b.i, b.j)))
    if "condition" in kinds:
        limit = b.choose([b.rng.randint(0, 12), b.n, b.j])
        body = If(_make_piecewise(b, both).compare(b.choose(["slt", "sge", "ne"]), limit), (body,))
    definitions = [Let(name.attribute, value) for name, value in values.items()]
    return [b.make_loop(b.i, [*definitions, b.make_loop(b.j, [body], upper, lower)])]
