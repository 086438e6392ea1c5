"""Generators for the normalisation of scalars, counters and invariant loads."""

from dataclasses import replace

from ..syntax import If, Result, constant, convert_value
from . import integers, schedules, statements


def generate_induction_variables(b):
    """Generate integers of any width that advance by invariants, through one loop or two."""
    b.rows = (b.i,) * b.flip_coin(0.6)
    type = b.choose(["index", "index", "i8", "i16", "i32", "i32", "i64"])
    outer, inner, previous = (b.make_variable(type) for _ in range(3))

    def draw_invariant():
        extreme = b.make_extreme_parameter(type)
        return b.choose([constant(b.choose([1, 2, 3, 6, -1]), type), extreme, extreme * 3])

    following = inner.apply(b.choose(["addi", "subi"]), draw_invariant())
    if b.flip_coin(0.2):
        following = following + b.choose([draw_invariant(), b.j, inner])
    counter = convert_value(b.j, type)
    results = [
        Result(inner.attribute, outer if b.rows else draw_invariant(), following),
        Result(previous.attribute, draw_invariant(), b.choose([counter, counter * 3 + 1, inner])),
    ]
    element = b.make_array()(b.limit_value(b.choose([inner, previous]), 32))
    value = b.combine(b.choose([element, b.make_input(b.j)]), b.choose([inner, previous]))
    b.rng.shuffle(results)
    loop = b.make_columns([b.store_output(value)], results=results)
    loop = replace(loop, step=b.choose([1, 1, 2, 3]))
    body = [loop, *[b.store_output(previous, 0)] * b.flip_coin(0.3)]
    if not b.rows:
        return [*body, b.store_output(inner, 0)]
    carried = Result(outer.attribute, draw_invariant(), inner + b.choose([0, 0, 5]))
    nest = b.make_loop(b.i, body, results=[carried])
    b.rows = ()
    return [nest, b.store_output(outer, 0)]


def generate_invariant_loads(b):
    """Generate subscripts and bounds that are loaded in a nest, from elements that never vary."""
    b.type = b.choose([b.type, "i32"])
    rows, b.rows = b.rows, ()
    offset = b.make_data_index(b.choose([0, 1, b.n]))
    length = b.make_index(b.make_data_index(b.choose([0, b.make_index(offset)])))
    b.rows = rows
    array = b.make_array()
    body = b.store(array(b.j), b.combine(b.choose([array, b.make_array()])(b.j + offset), b.j))
    body = If(b.make_data_condition(b.j), (body,)) if b.flip_coin(0.2) else body
    return b.make_rows(b.make_columns([body], upper=b.choose([b.m, length, b.m + length])))


def generate_spellings(b):
    """Generate a program with carried scalars, and print it with allocas and `while` loops."""
    b.spelling_seed = b.rng.getrandbits(32)
    generators = [
        generate_induction_variables,
        integers.generate_cursors,
        schedules.generate_carried_scalars,
        statements.generate_branches,
        statements.generate_general,
        statements.generate_reductions,
    ]
    return b.choose(generators)(b)
