"""Generators of nests for the scheduler: temporaries, recurrences, contractions and stencils."""

from ..syntax import Allocate, Expr, If, Let, Result, convert_value, is_float

_NARROW_CPUS = ("nehalem", "neoverse-n1", "haswell", "znver3")


def _prepare_deep_nest(b):
    """Select wide elements and narrow vectors, to keep the compile time of a tiled nest short."""
    b.rows, b.irregularity = (), 0.02
    b.type = b.choose(["f64", "f64", "f64", "i64", "f32", "i32"])
    b.cpu_choices = _NARROW_CPUS if b.flip_coin(0.8) else None
    b.limit_columns(60)


def generate_temporaries(b):
    """Generate accesses, in any order, to a scratch row or scalar that is local or an argument."""
    b.rows, b.irregularity = (b.i,), 0.03
    b.type = b.choose(["f64", "f64", "i64", "f32", "i32"])
    b.cpu_choices = _NARROW_CPUS if b.flip_coin(0.8) else None
    b.machine_fields["threads"] = b.choose([1, 2, 2, 3])
    rank, kind = (
        b.choose([0, 1, 1, 1]),
        b.choose(["alloca", "alloc", "dynamic", "dynamic", "dynamic"]),
    )
    scratch = b.declare_array(rank, kind=kind)
    source, target = (b.declare_array(2, kind="dynamic") for _ in range(2))
    shared = b.make_variable()

    def make_cell(shift_probability=0):
        return b.load(scratch, *[b.shift(b.j, shift_probability)] * rank)

    def make_write():
        other = make_cell(0.3) if b.flip_coin(0.25) else b.make_constant(b.type)
        return b.store(make_cell(), b.combine(shared, other))

    def make_read():
        store = b.store(b.load(target, b.i, b.j), b.combine(make_cell(0.2), shared))
        return If(b.make_condition(shared), (store,)) if b.flip_coin(0.5) else store

    statements = [b.store(make_cell(), b.combine(shared, shared)), make_read()]
    if b.flip_coin(0.7):
        statements.insert(b.choose([1, 2, 2]), make_write())
    if b.flip_coin(0.1):
        b.rng.shuffle(statements)
    bodies = [[]]
    for statement in statements:
        if bodies[-1] and rank and b.flip_coin(0.25):
            bodies.append([])
        bodies[-1].append(statement)
    # Stores that share a computation stay in one statement.
    value = b.combine(b.load(source, b.i, b.j), *[b.make_constant(b.type)] * b.flip_coin(0.7))
    definition = Let(shared.attribute, value)
    loops = [
        b.make_loop(b.j, [definition, *body], b.m - b.flip_coin(0.1), outer=b.rows)
        for body in bodies
    ]
    allocation = [Allocate(scratch)] * scratch.is_local
    if not rank and kind == "alloca" and b.flip_coin(0.4):
        return b.make_rows(*allocation, *loops)
    return allocation + b.make_rows(*loops)


def generate_carried_scalars(b):
    """Generate an inner loop that carries one or two scalars, which are stored after it."""
    _prepare_deep_nest(b)
    totals = [b.make_variable() for _ in range(b.choose([1, 1, 1, 2]))]
    source, target = b.make_array(2), b.make_array()
    element = source(*b.choose([(b.i, b.j), (b.i, b.j), (b.j, b.i)]))
    factor, definitions = b.make_variable(), []
    if b.flip_coin(0.5):
        # A value from the outer loop, which the inner one cannot recompute.
        definitions = [
            Let(factor.attribute, target(b.j)),
            b.store(target(b.j), b.combine(factor, b.j)),
        ]
        element = b.combine(element, factor)
    results = [
        Result(
            total.attribute,
            b.choose([b.make_constant(b.type), target(b.shift(b.j))]),
            b.combine(b.choose([total, *totals]), element),
        )
        for total in totals
    ]
    inner = b.make_loop(b.i, [], results=results, outer=[b.j])
    return [b.make_loop(b.j, [*definitions, inner, b.store(target(b.j), b.combine(*totals))])]


def generate_column_updates(b):
    """Generate one or two statements that update columns of a table from others, perhaps masked."""
    _prepare_deep_nest(b)
    table = b.make_array(2)
    is_transposed = b.flip_coin(0.4)
    b.planner_weights["random schedule"] = 80

    def make_element(row, column):
        return table(column, row) if is_transposed else table(row, column)

    def make_update():
        row = b.shift(b.j + b.j.apply("floordivsi", 5) if b.flip_coin(0.25) else b.j, 0.3)
        target = make_element(row, b.choose([0, 0, 1]))
        others = [make_element(row, b.i + 2), make_element(b.shift(row), b.choose([0, 1]))]
        update = b.store(target, b.combine(target, b.choose([*others, b.make_input(b.i, b.j)])))
        return If(b.make_data_condition(b.j), (update,)) if b.flip_coin(0.4) else update

    # Full vectors have no mask, and keep more in registers.
    upper = b.choose([None, 8, 16])
    columns = [b.make_loop(b.j, [make_update()], upper) for _ in range(b.choose([1, 2]))]
    return [b.make_loop(b.i, columns)]


def generate_projections(b):
    """Generate reductions of tables along rows, columns or diagonals, or into bins of them."""
    _prepare_deep_nest(b)
    b.type = b.choose(["i32", "i64", "i64", "f64"])
    b.planner_weights["random schedule"] = 150
    index = b.choose([b.i, b.j, b.j, b.i + b.j, b.i - b.j])
    if b.flip_coin(0.3):
        index = 0
    elif b.flip_coin(0.7):
        index = index.apply(b.choose(["floordivsi", "floordivsi", "mod"]), b.choose([5, 8, 16]))
    total = b.make_array()(index)
    op = b.choose(["maximumf", "minimumf"] if is_float(b.type) else ["addi", "subi", "xori"])
    # Vectors that a fused loop folds into one element are combined first.
    bounds = (b.choose([8, 16]), 0) if b.flip_coin(0.5) else ()
    stores = [
        b.store(total, total.apply(op, b.make_input(b.i, b.j))) for _ in range(b.choose([1, 2]))
    ]
    return [b.make_loop(b.i, [b.make_loop(b.j, [x], *bounds, outer=[b.i]) for x in stores])]


def generate_recurrences(b):
    """Generate a recurrence with a constant, symbolic or loaded distance."""
    array = b.make_array()
    term = b.make_input(b.j)
    if b.flip_coin(0.4):
        # Expensive work beside the recurrence is worth a statement of its own.
        b.type = b.choose(["f32", "f64"])
        array, term = b.make_array(), convert_value(term, b.type)
        root = Expr("math.sqrt", b.type, (Expr("math.absf", b.type, (term,)),))
        term = b.combine(root.apply("divf", b.make_input(b.j)), b.make_constant(b.type))
        distance = b.choose([1, 1, 2])
    else:
        distances = [1, 1, 2, 3, 8, 17, -1, b.make_size(0, 40), b.make_size(-3, 9), *b.rows]
        distance = b.make_data_index(0) if b.flip_coin(0.1) else b.choose(distances)
    direction = b.choose([1, 1, 1, -1])
    value = b.combine(array((b.j - distance) * direction), term)
    body = [b.store(array(b.j * direction), value)]
    if b.flip_coin(0.3):
        other = array(b.shift(b.j) * direction)
        extra = b.choose([b.store_output(other), b.store(other, b.combine(other, term))])
        body.insert(b.rng.randrange(2), extra)
    return b.make_nest(*body)


def generate_tables(b):
    """Generate a table whose elements depend on their neighbours, as in dynamic programming."""
    _prepare_deep_nest(b)
    table = b.make_array(2)
    steps = [(-1, 0), (0, -1), (-1, -1), (-1, 0), (0, -1), (-1, 1), (0, 1), (1, 0), (1, -1)]
    # With all four, as in Gauss-Seidel, a lane loads what its neighbour has loaded.
    offsets = (
        steps[3:5] + steps[6:8] if b.flip_coin(0.4) else b.rng.sample(steps, b.choose([1, 2, 3]))
    )
    neighbours = [table(b.i + x, b.j + y) for x, y in offsets]
    store = b.store(table(b.i, b.j), b.combine(*neighbours, b.make_input(b.choose([b.i, b.j]))))
    return [b.make_loop(b.i, [b.make_loop(b.j, [store], outer=[b.i])])]


def generate_contractions(b):
    """Generate three loops, of which each array omits one. An operand may be the result itself."""
    _prepare_deep_nest(b)
    b.machine_fields |= {
        "l1_bytes": b.choose([512, 1024, 4096]),
        "l2_bytes": b.choose([4096, 16384]),
    }
    b.is_static = False
    result = b.make_array(2)
    is_in_place = b.flip_coin(0.3)
    operands = [
        (result if is_in_place and b.flip_coin(0.8) else b.make_array(2))(
            *b.choose([axes, axes, axes[::-1]])
        )
        for axes in ((b.i, b.k), (b.k, b.shift(b.j, 0.1)))
    ]
    if b.flip_coin(0.3):
        operands[0] = b.combine(operands[0], b.make_constant(b.type))
    term = b.combine(*operands)
    update = result(b.i, b.j).apply("addf" if is_float(b.type) else "addi", term)
    body = b.store(
        result(b.i, b.j), update if b.flip_coin(0.6) else b.combine(result(b.i, b.j), term)
    )
    order = (
        [b.k, b.i, b.j] if is_in_place and b.flip_coin(0.7) else b.rng.sample([b.i, b.j, b.k], 3)
    )
    for depth in (2, 1, 0):
        body = b.make_loop(order[depth], [body], outer=order[:depth])
    return [body]


def generate_pivots(b):
    """Generate updates of a table from a pivot row and column, as in Floyd-Warshall and LU."""
    _prepare_deep_nest(b)
    b.machine_fields["threads"] = b.choose([2, 3])
    table = b.make_array(2)
    pivots = [table(b.k, b.j), table(b.i, b.k), table(b.k, b.k)]
    value = b.combine(table(b.i, b.j), *pivots[: b.choose([1, 2, 2, 3])])
    start = b.choose([0, 0, 0, b.k + 1])
    columns = b.make_loop(b.j, [b.store(table(b.i, b.j), value)], b.m, b.choose([0, start]))
    return [b.make_loop(b.k, [b.make_loop(b.i, [columns], b.n, start)], b.n)]


def generate_stencils(b):
    """Generate sweeps over one or two arrays in a loop over time."""
    _prepare_deep_nest(b)
    b.machine_fields |= {"l1_bytes": b.choose([512, 1024]), "l2_bytes": b.choose([2048, 4096])}
    b.machine_fields["threads"] = b.choose([1, 2, 3])
    b.is_static = False
    b.limit_columns(400)
    arrays = [b.make_array() for _ in range(b.choose([1, 2, 2]))]
    sweeps = []
    for target, source in zip(arrays, arrays[::-1], strict=True):
        value = b.combine(*(source(b.shift(b.j, 0.7)) for _ in range(b.choose([1, 2]))), b.i)
        sweeps.append(b.make_loop(b.j, [b.store(target(b.j), value)]))
    return [b.make_loop(b.i, sweeps)]
