"""Generators of dynamic programs, in each way of storing the rows of their table."""

from ..syntax import If, Result, convert_value, variable


def _prepare_table(b):
    """Give the table enough rows for a few vectors, and enough columns for their lag."""
    b.rows, b.irregularity = (), 0.02
    b.type = b.choose(["f64", "f32", "f32", "i64", "i32", "i32", "i32", "i16", "i8"])
    b.cpu_choices = ("nehalem", "neoverse-n1", "znver3") if b.flip_coin(0.8) else None
    b.planner_weights["random plan"] *= 3
    b.limit_columns(130)
    b.parameter_values[b.n.attribute][:2] = b.rng.randint(17, 70), b.rng.randint(8, 34)


def _make_cell(b, target, neighbors, column):
    """Return a statement that computes `target` from `neighbors`, often in a branch on a match."""
    string_type = b.choose(["i8", b.type])
    letters = [b.make_input(x, type=string_type) for x in (b.i, column)]
    is_match = b.make_condition(*letters)

    def make_store():
        chosen = b.rng.sample(neighbors, b.rng.randint(1, len(neighbors)))
        return b.store(target, b.combine(*chosen, b.make_constant(b.type)))

    match b.choose(["plain", "plain", "costs", "branch", "branch", "relaxation"]):
        case "plain":
            return b.store(target, b.combine(*neighbors, convert_value(is_match, b.type, False)))
        case "costs":
            return b.store(target, b.combine(*neighbors, b.make_input(b.i, column)))
        case "branch":
            return If(is_match, (make_store(),), (make_store(),))
    value = b.combine(*neighbors, *letters)
    return If(b.make_condition(value, target), (b.store(target, value),))


def _alternate_rows(b):
    """Return the subscripts of two rows that change roles, and the loop results that they use."""
    first, second = (b.make_variable(b.index_type) for _ in range(2))
    zero, one, parity = b.make_index(0), b.make_index(1), b.i.apply("andi", 1)
    flipped = b.choose([1 - first, first.apply("xori", 1)])
    swap = [Result(first.attribute, zero, second), Result(second.attribute, one, first)]
    return b.choose(
        [
            ([(b.i + k).apply("mod", 2) for k in (0, 1)], []),
            ([parity.apply("xori", 1), parity], []),
            (
                [x.apply("andi", 1) for x in (first, flipped)],
                [Result(first.attribute, b.choose([zero, one]), flipped)],
            ),
            ([x.apply("andi", 1) for x in (first, second)], swap),
        ]
    )


def generate_rolling_rows(b):
    """Generate a table in full, in two copied or alternating rows, or in one row."""
    _prepare_table(b)
    step = b.choose([1, 1, 1, -1])
    column = b.j if step > 0 else b.m - b.j
    offsets = [0, -step, *[step] * b.flip_coin(0.1)][: b.choose([1, 2, 3, 3])]
    layout = b.choose(["full", "copied", "alternating", "alternating", "in place", "in place"])
    carried_rows = []
    if layout in ("full", "alternating"):
        table = b.make_array(2)
        rows, carried_rows = ([b.i, b.i + 1], []) if layout == "full" else _alternate_rows(b)
        above, current = (lambda x, row=row: table(row, x) for row in rows)
    else:
        above = b.make_array()
        current = b.make_array() if layout == "copied" else above
    neighbors = [current(column - step), *(above(column + k) for k in offsets)]
    results, after = [], []
    if layout == "in place" and b.flip_coin(0.7):
        diagonal = b.make_variable()
        neighbors.append(diagonal)
        # A result is evaluated after the body, so it holds what the body has stored.
        source = b.choose([above(column + step), above(column)])
        results.append(Result(diagonal.attribute, above(b.choose([0, 1])), source))
    body = [_make_cell(b, current(column), neighbors, column)]
    if b.flip_coin(0.2):
        best = b.make_input(0, type=b.type)
        body.append(b.store(best, b.combine(best, current(column))))
    if layout == "copied":
        copy = b.store(above(column), current(column))
        after.append(b.make_loop(b.j, [copy], b.m, b.choose([0, 1])))
    before = [b.store(current(0 if step > 0 else b.m), b.i)] * b.flip_coin(0.5)
    columns = b.make_loop(b.j, body, b.m, 1, results)
    loop = b.make_loop(b.i, [*before, columns, *after], b.n, b.choose([0, 1]), carried_rows)
    return [loop, *(b.store_output(variable(x.name, b.index_type), 0) for x in carried_rows)]


def generate_cascades(b):
    """Generate a short chain of stages with state, through which each sample passes."""
    _prepare_table(b)
    state, sample = b.make_array(), b.make_variable()
    output = b.combine(sample, state(b.k), b.make_input(b.k))
    update = b.store(state(b.k), b.combine(output, sample))
    result = Result(sample.attribute, b.make_input(b.j, type=b.type), b.combine(state(b.k), sample))
    stages = b.make_loop(b.k, [update], b.choose([5, 8, 8, 16]), 0, [result])
    return [b.make_loop(b.j, [stages, b.store_output(sample)])]


def generate_knapsacks(b):
    """Generate updates of a row from an offset that an outer loop loads."""
    _prepare_table(b)
    b.is_static = False
    source, weight = b.make_array(), b.make_index(b.make_data_index(b.i))
    target = source if b.flip_coin(0.7) else b.make_array()
    column = b.choose([b.j, b.m - b.j])
    update = b.store(target(column), b.combine(source(column), source(column - weight)))
    guarded = If(column.compare("sge", weight), (update,))
    return [b.make_loop(b.i, [b.make_loop(b.j, [guarded], b.m, 0)])]
