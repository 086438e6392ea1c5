"""Generators of the forms that detection rewrites: short loops, borders, branches, reductions."""

from dataclasses import replace
from functools import partial

from ..syntax import (
    Allocate,
    Call,
    Expr,
    If,
    Let,
    Result,
    constant,
    convert_value,
    is_float,
    select,
)


def _make_sum(b, counter, term, trip_count, initial):
    """Return a loop that folds `term` into a carried value, and the variable for the result."""
    total, start = b.make_variable(), b.choose([0, 0, -1, 1])
    following = term(total) if callable(term) else b.combine(total, term)
    results = [Result(total.attribute, convert_value(initial, b.type), following)]
    return b.make_loop(counter, [], start + trip_count, start, results), total


def generate_short_loops(b):
    """Generate an innermost loop of constant length: a sum, perhaps guarded, or stores."""
    source, weights, target = b.make_array(), b.make_array(), b.make_array()
    source = target if b.flip_coin(0.15) else source
    kind = b.choose(["sum", "long sum", "padding", "counter guard", "data guard", "stores"])
    trip_count = b.rng.randint(10, 13) if kind == "long sum" else b.rng.randint(1, 4)
    if kind == "long sum":
        b.type = b.choose(["f32", "f64"])
    column = b.j * b.choose([1, 1, 1, 1, 2] if kind != "long sum" else [1]) + b.k
    make_term = b.combine(source(column), *[weights(b.k)] * b.flip_coin(0.5))
    if kind == "stores":
        element = target(b.choose([b.j, b.j * trip_count + b.k, b.j + b.k]))
        body = [b.store(element, b.combine(element, make_term))]
        return b.make_nest(b.make_loop(b.k, body, trip_count))
    if kind in ("padding", "counter guard"):
        condition = column.compare("sge", 0).apply("andi", column.compare("slt", b.m))
        if kind == "counter guard":
            condition = b.k.compare(b.choose(["ne", "sgt", "eq"]), b.choose([0, 1]))
        loaded = make_term

        def make_term(total):
            return select(condition, b.combine(total, loaded), total, "if")

    initial = b.make_constant(b.type) if b.flip_coin(0.7) else target(b.j)
    loop, total = _make_sum(b, b.k, make_term, trip_count, initial)
    body = (loop, b.store(target(b.j), total))
    if kind == "data guard":
        body = (If(b.make_data_condition(b.j), body),)
    return b.make_nest(*body)


def generate_periodic(b):
    """Generate divisions of the counter by a small constant, as in resampling."""
    period, source, target = b.choose([2, 2, 2, 3, 4]), b.make_array(), b.make_array()

    def divide():
        value = b.shift(b.j * b.choose([1, 1, 1, 3]))
        ops = "floordivsi floordivsi divsi divui remsi remui mod ceildivsi shrsi andi".split()
        op = b.choose(ops)
        return value.apply(op, {"shrsi": period // 2, "andi": period // 2 * 2 - 1}.get(op, period))

    value = b.combine(b.choose([source, source, target])(divide()), *[divide()] * b.flip_coin(0.3))
    if b.flip_coin(0.2):
        element = target(divide())
        return b.make_nest(b.store(element, b.combine(element, source(b.j))))
    store = b.store(target(b.j), value)
    return b.make_nest(If(divide().compare("eq", 0), (store,)) if b.flip_coin(0.15) else store)


def _apply_border(b, index, size):
    """Return `index`, brought back where it leaves `range(size)`."""
    last = size - 1
    match b.choose(["low", "high", "clamp", "select", "mirror", "wrap", "wrap"]):
        case "low":
            return index.apply("maxsi", 0)
        case "high":
            return index.apply("minsi", last)
        case "clamp":
            return index.apply("maxsi", 0).apply("minsi", last)
        case "select":
            predicate = b.choose(["sge", "sgt", "uge"])
            return select(index.compare(predicate, b.choose([size, last, last])), last, index)
        case "mirror":
            index = select(index.compare("slt", 0), 0 - index, index)
            return select(index.compare("sgt", last), last * 2 - index, index)
    period = size.apply("maxsi", 1) if size.op != "constant" else size
    if size.op != "constant" and b.flip_coin(0.7):
        period = b.make_size(5, 90)
    return (index + period * b.flip_coin(0.7)).apply(b.choose(["remsi", "remui"]), period)


def generate_borders(b):
    """Generate neighbours with clamped, mirrored or wrapped subscripts, or behind a guard."""
    source = b.make_array()
    size = b.m if b.flip_coin(0.8) else b.make_index(b.choose([16, 20, 50]))

    def load_neighbour():
        index = b.shift(b.j * b.choose([1] * 9 + [-1, 2]), 0.9)
        if b.flip_coin(0.6):
            return source(_apply_border(b, index, size))
        low, high = index.compare("sge", 0), index.compare("slt", b.m)
        condition = b.choose([low, high, *[low.apply("andi", high)] * 3])
        return select(condition, source(index), b.make_constant(b.type), "if")

    value = b.combine(*(load_neighbour() for _ in range(b.choose([1, 1, 2]))))
    if b.flip_coin(0.2):
        return b.make_nest(b.store(source(_apply_border(b, b.shift(b.j), size)), value))
    return b.make_nest(b.store_output(value))


def generate_branches(b):
    """Generate branches on data, counters or invariants, with stores or several results."""
    arrays = [b.make_array() for _ in range(2)]

    def make_value():
        loads = (b.choose(arrays)(b.shift(b.j, 0.15)) for _ in range(b.choose([1, 1, 2])))
        return b.combine(*loads, b.make_constant(b.type))

    def make_store():
        target = usual_target if b.flip_coin(0.6) else b.choose(arrays)(b.shift(b.j))
        return b.store(target, make_value())

    def make_condition():
        invariant = b.make_variable()
        match b.choose(["data", "data", "data", "invariant", "invariant", "counter"]):
            case "data":
                return b.make_condition(b.choose(arrays)(b.j))
            case "counter":
                return b.make_affine_condition([*b.rows, b.j])
        prologue.append(Let(invariant.attribute, convert_value(b.make_input(0), b.type)))
        return b.make_condition(invariant)

    def make_branch_body():
        if b.flip_coin(0.12):
            return (If(make_condition(), (make_store(),)),)
        return tuple(make_store() for _ in range(b.choose([1, 1, 1, 1, 2])))

    prologue, usual_target = [], arrays[0](b.j)
    if b.flip_coin(0.65):
        body = [
            If(make_condition(), make_branch_body(), make_branch_body() if b.flip_coin(0.8) else ())
        ]
    else:
        variables = [b.make_variable() for _ in range(b.choose([1, 2]))]
        results = tuple(Result(x.attribute, make_value(), make_value()) for x in variables)
        branch = If(make_condition(), make_branch_body() if b.flip_coin(0.25) else (), (), results)
        body = [branch, b.store(b.choose(arrays)(b.j), b.combine(*variables))]
    loop = b.make_columns(body)
    return b.make_rows(*prologue, loop)


def _make_update(b, total, op, terms):
    """Return `total` with `terms` folded into it, perhaps only on a condition."""
    flags = "reassoc" if b.has_exact_floats else None
    updated = total
    for term in terms:
        operands = (updated, term) if "sub" in op or b.flip_coin(0.8) else (term, updated)
        updated = Expr(op, total.type, operands, flags)
    if b.flip_coin(0.3):
        condition = b.make_condition(terms[0])
        branch_values = (updated, total) if b.flip_coin(0.7) else (total, updated)
        return select(condition, *branch_values, b.choose(["select", "if"]))
    return updated


def generate_reductions(b):
    """Generate sums, extrema and dot products along rows or columns, in memory or `iter_args`."""
    b.has_exact_floats = is_float(b.type) and b.flip_coin(0.6)
    ops = "addi addi addi subi muli xori andi ori maxsi minsi maxui minui".split()
    if is_float(b.type):
        ops = ["addf", "addf", "subf"] if b.has_exact_floats else ["maximumf", "minimumf", "addf"]
    b.rows = (b.i,) if b.flip_coin(0.2) else b.rows
    shared, source = b.make_variable(), b.make_array()
    if not is_float(b.type) and b.flip_coin(0.4):
        b.type, ops = "i32", ["addi"]
        factors = (b.make_input(b.j, type=b.choose(["i8", "i16"])) for _ in range(2))
        shared = Expr.__mul__(*(convert_value(x, "i32", b.flip_coin(0.6)) for x in factors))
        body = []
    else:
        body = [Let(shared.attribute, source(b.j))]
    results, epilogue = [], []
    totals = b.make_array() if b.flip_coin(0.5) else partial(b.load, b.declare_array(1))
    for index in range(b.choose([1, 1, 1, 2])):
        terms = [shared, *[convert_value(source(b.shift(b.j)), b.type)] * b.flip_coin(0.3)]
        total = b.make_variable()
        if b.flip_coin(0.4):
            update = _make_update(b, total, b.choose(ops), terms)
            results.append(Result(total.attribute, convert_value(totals(index), b.type), update))
            epilogue.append(b.store(totals(index), total))
            continue
        subscripts = [index] * 4 + [b.j.apply("floordivsi", 8)] + [b.j + index] * len(b.rows) * 2
        element = totals(b.choose(subscripts))
        update = _make_update(b, total, b.choose(ops), terms)
        body += [Let(total.attribute, convert_value(element, b.type)), b.store(element, update)]
    if b.flip_coin(0.2):
        body.append(b.store_output(b.choose([shared, total])))
    loop = b.make_columns(body, results=results)
    if b.flip_coin(0.15):
        loop = b.make_loop(b.k, [loop, *epilogue], b.choose([2, 3, b.n]))
        epilogue = []
    return b.make_rows(loop, *epilogue)


def generate_invariant_offsets(b):
    """Generate a subscript that is loaded before a nest, and again inside it."""
    b.type = b.choose([b.type, "i32"])
    offset, loaded = b.make_data_index(b.choose([0, 1, *b.rows])), b.make_variable(b.index_type)
    array = b.make_array()
    sign = b.choose(["addi", "subi"])
    value = b.combine(b.choose([array, array, b.make_array()])(b.j.apply(sign, offset)), array(b.j))
    options = {"upper": b.m + loaded, "lower": loaded} if b.flip_coin(0.6) else {}
    # An outer loop that is no scop leaves the first load outside the inner one.
    body = [Let(loaded.attribute, b.make_index(offset))]
    body.append(b.make_columns([b.store(array(b.j), value)], **options))
    return b.make_rows(*body, *[b.store_output(loaded, 0)] * (not options))


def generate_general(b):
    """Generate a nest of any shape, with no transformation in mind."""
    b.rows, b.irregularity = (), max(0.1, b.irregularity)
    b.limit_columns(70)
    ranks = [b.choose([1, 1, 2, 2, 0]) for _ in range(3)]
    arrays = [(b.make_array(rank), rank) for rank in ranks]
    prologue = []
    if b.flip_coin(0.2):
        prologue.append(Allocate(local := b.declare_array(0, kind="alloca")))
        arrays.append((lambda: b.load(local), 0))

    def make_subscript(counter, counters):
        subscript = b.shift(counter * (b.choose([-1, 2, 3, 0]) if b.is_irregular() else 1))
        if b.is_irregular(0.5):
            subscript += b.choose([*counters, b.n])
        if b.is_irregular(0.3):
            return b.choose([b.make_data_index(counter), _apply_border(b, subscript, b.m)])
        return subscript

    def make_element(counters):
        array, rank = b.choose(arrays)
        chosen = ([b.make_index(0)] * rank + counters)[-rank:] if rank else []
        chosen = chosen[::-1] if b.flip_coin(0.15) else chosen
        return array(*(make_subscript(counter, counters or chosen) for counter in chosen))

    def make_value(counters, variables):
        def make_leaf():
            if b.flip_coin(0.7):
                return make_element(counters)
            return b.choose([*variables, *variables, *counters, b.make_constant(b.type)])

        return b.combine(*(make_leaf() for _ in range(b.choose([1, 2, 2]))))

    def make_block(counters, remaining, variables):
        if not remaining:
            store = b.store(make_element(counters), make_value(counters, variables))
            if counters and b.is_irregular():
                data_condition = b.make_condition(make_element(counters))
                return [If(b.choose([data_condition, b.make_affine_condition(counters)]), (store,))]
            return [store]
        inner, total = [*counters, remaining[0]], b.make_variable()
        carried = [total] * b.flip_coin(0.25)
        body = make_block(inner, remaining[1:], variables + carried)
        if b.flip_coin(0.2):
            extra = make_block(inner, remaining[1:] * b.flip_coin(0.4), variables + carried)
            body = b.choose([body + extra, extra + body])
        loop = b.make_loop(remaining[0], body, outer=counters)
        if not carried:
            return [Call((loop,)) if b.is_irregular(0.2) else loop]
        following = b.combine(total, make_value(inner, variables))
        results = (Result(total.attribute, constant(1, b.type), following),)
        return [replace(loop, results=results), b.store(make_element(counters), total)]

    return prologue + make_block([], b.choose([[b.j], [b.i, b.j]]), [])
