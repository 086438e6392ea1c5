"""Generates loops that carry values: scans, arg-reductions, compaction and table updates."""

from ..builder import PREDICATES
from ..syntax import If, Let, Result, constant, convert_value, is_float, select

_FLOAT_ORDERINGS = "olt ogt olt ogt ole oge ult ugt ule uge".split()
_SCAN_OPS = "addi addi addi subi xori andi ori muli maxsi minsi maxui minui".split()


def _draw_element(b, type=None):
    """Return a value of iteration `j`, which is sometimes computed."""
    value = b.make_input(b.j, type=type or b.type)
    return b.combine(value, b.make_input(b.j), type=value.type) if b.flip_coin(0.3) else value


def _choose_value(b, condition, if_true, if_false):
    sides = b.choose([(if_true, if_false), (if_true, if_false), (if_false, if_true)])
    return select(condition, *sides, b.choose(["select", "if"]))


def _compare_keys(b, key, old):
    predicate = b.choose(_FLOAT_ORDERINGS if is_float(key.type) else PREDICATES[2:])
    lhs, rhs = b.choose([(key, old), (old, key)])
    return lhs.compare(predicate, rhs)


def _carry_values(b, body, updates):
    """Return the nest that runs `body`, and then gives each variable of `updates` its new value."""
    results, stores = [], []
    for old, new in updates.items():
        is_loaded = b.flip_coin(0.5)
        initial = b.make_input(0, type=old.type) if is_loaded else constant(0, old.type)
        results.append(Result(old.attribute, initial, new))
        stores.append(b.store(b.make_array(1, old.type)(0), old))
    return b.make_rows(b.make_columns(body, results=results), *stores)


def _draw_scan_update(b, old):
    """Return a new value that mostly follows from `old` by one associative operator."""
    term, op = _draw_element(b, old.type), b.choose(_SCAN_OPS)
    if b.flip_coin(0.2):
        new = b.choose([term, _choose_value(b, b.make_data_condition(b.j), term, old)])
    elif is_float(old.type) and b.flip_coin(0.2):
        new = old.apply(b.choose(["maximumf", "minimumf"]), term)
    elif is_float(old.type) or b.flip_coin(0.1):
        new = _choose_value(b, _compare_keys(b, term, old), term, old)
    elif b.flip_coin(0.35):
        scaled = b.choose([old * b.choose([31, -3, 2]), old.apply("shli", 5) - old])
        return b.choose([scaled + term, term - scaled, (old + term) * 33, scaled + 12345])
    else:
        new = old.apply(op, term)
        if b.flip_coin(0.3):
            new = new.apply(b.choose([op, op, "subi"]), _draw_element(b, old.type))
    for _ in range(b.choose([0, 0, 1, 1, 2])):
        other = b.choose([old, old, b.make_constant(old.type), _draw_element(b, old.type)])
        new = _choose_value(b, b.make_data_condition(b.j), new, other)
    return new


def generate_scans(b):
    """Generate one or two scans, in scalars or from one element to the next, and their users."""
    b.type = b.choose([b.type, b.type, "i16", "i32"])  # These gain the most, so plans use them.
    if b.flip_coin(0.35):
        array = b.make_array()
        previous = array(b.j - b.choose([1, 1, 1, 1, 2]))
        users = [b.store_output(array(b.shift(b.j)))] * b.flip_coin(0.3)
        body = [b.store(array(b.j), _draw_scan_update(b, previous)), *users]
        return b.make_nest(*b.choose([body, body[::-1]]))
    body, updates, seen = [], {}, []
    for _ in range(b.choose([1, 1, 2])):
        old, new = b.make_variable(), b.make_variable()
        update = _draw_scan_update(b, old)
        if seen and b.flip_coin(0.6):
            update = _choose_value(b, _compare_keys(b, seen[0], old), seen[0], old)
        body.append(Let(new.attribute, update))
        seen.append(b.choose([old, new, new]))
        updates[old] = new
    target = b.make_array()(b.j)
    output = b.store(target, b.combine(*seen, *[target] * b.flip_coin(0.3)))
    if b.flip_coin(0.2):
        output = If(b.make_condition(seen[0]), (output,))
    return _carry_values(b, [*body, output], updates)


def generate_arg_reductions(b):
    """Generate a best or last value with payloads, in scalars or in array elements."""
    key, best, index = b.make_variable(), b.make_variable(), b.make_variable(b.index_type)
    body, kind = (
        [Let(key.attribute, _draw_element(b))],
        b.choose([*["best"] * 5, "last", "last", "two"]),
    )
    if b.flip_coin(0.2):
        array = b.make_array()
        body = [b.store(array(b.j), b.combine(array(b.j), _draw_element(b)))]
        key = array(b.j)
    if is_in_memory := b.flip_coin(0.15):
        best, index = b.make_array(1)(0), b.make_array(1, b.index_type)(0)
    test = b.make_condition(key) if kind == "last" else _compare_keys(b, key, best)
    if b.flip_coin(0.3):
        guard, op = b.make_data_condition(b.j), b.choose(["andi", "andi", "if", "if", "ori"])
        test = select(guard, test, 0, op) if op == "if" else guard.apply(op, test)
    payloads = {best: key, **({index: b.j} if b.flip_coin(0.6) else {})}
    if is_in_memory:
        return b.make_nest(*body, If(test, tuple(b.store(*pair) for pair in payloads.items())))
    if b.flip_coin(0.3):
        other = b.make_variable(b.choose(["i8", "i32", "f64"]))
        count = other.apply("addf" if is_float(other.type) else "addi", 1)
        payloads[other] = b.choose([count, *[_draw_element(b, other.type)] * 3])
    op, is_swapped = b.choose(["select", "if"]), b.flip_coin(0.3)
    updates = {
        old: select(test, *((old, new) if is_swapped != b.flip_coin(0.03) else (new, old)), op)
        for old, new in payloads.items()
    }
    if kind == "two":
        second = b.make_variable()
        runner_up = select(_compare_keys(b, key, second), key, second)
        updates[second] = select(test, best, runner_up, op)
    return _carry_values(b, body, updates)


def generate_compaction(b):
    """Generate filters, partitions and expansions, and counters that do not quite fit them."""
    flag, type = b.make_variable("i1"), b.choose(["i32", "index"])
    body, results, stores = [Let(flag.attribute, b.make_data_condition(b.j))], [], []
    for is_else in (False, True)[: b.choose([1, 1, 2])]:
        counter, accesses = b.make_variable(type), []
        for _ in range(b.choose([1, 1, 2])):
            array = b.make_array(1, b.choose([b.type, b.type, "i8", "f16", "i64"]))
            element = array(b.shift(b.make_index(counter)))
            is_expansion = b.flip_coin(0.4)
            value = b.choose([b.j, _draw_element(b), _draw_element(b)])
            accesses.append(b.store_output(element) if is_expansion else b.store(element, value))
        condition = b.make_data_condition(b.j) if b.flip_coin(0.05) else flag
        body.append(If(condition, *[()] * is_else, tuple(accesses)))
        steps = [constant(b.choose([*[1] * 8, 2, -1]), type), constant(0, type)]
        step = select(flag, *(steps[::-1] if is_else else steps))
        results.append(Result(counter.attribute, constant(b.choose([0, 3]), type), counter + step))
        stores.append(b.store_output(counter, 0))
    return b.make_rows(b.make_columns(body, results=results), *stores)


def generate_histograms(b):
    """Generate a histogram with a computed bin, under a condition or not."""
    table, value = b.make_array(), b.make_input(b.j, type="f32")
    scaled = convert_value(value.apply("mulf", 5).apply("divf", 0.7), "i32")
    element = table(b.limit_value(scaled, b.choose([2, 6, 17])))
    update = b.store(element, b.combine(element, _draw_element(b)))
    return b.make_nest(If(b.make_data_condition(b.j), (update,)) if b.flip_coin(0.5) else update)
