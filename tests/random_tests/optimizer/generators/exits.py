"""Generators of loops whose trip counts depend on data."""

from dataclasses import replace

from ..syntax import (
    Exit,
    For,
    If,
    Result,
    constant,
    convert_value,
    is_float,
    select,
    variable,
)

_FORMS = ("condition", "flag", "flag", "first region")


def _add_exit(b, loop, condition):
    """Only the form `flag` has statements in its body."""
    form = "flag" if loop.body else b.choose(_FORMS)
    return replace(loop, exit=Exit(condition, form, b.flip_coin(0.25), b.rng.randrange(60)))


def generate_opaque_loops(b):
    """Generate a loop around one or two that store nothing, and that end depending on data."""
    b.limit_columns(70)
    target, table = b.make_array(), b.make_array()

    def make_inner_loop(outer):
        """Return a loop and its results, which depend on the values `outer`."""
        k, x = variable(b.make_name("k"), b.index_type), b.make_variable()

        def make_term():
            return b.choose(
                [
                    lambda: table(k),
                    lambda: table(b.j + k),
                    lambda: b.make_input(b.j + k, type=b.choose(["i8", "i16"])),
                    lambda: b.make_input(b.j - k),
                    lambda: b.make_input(b.j, k),
                    lambda: b.make_input(b.j),
                    lambda: table(b.make_data_index(k)),
                    lambda: table(b.limit_value(convert_value(x, "i32"), 16)),
                    lambda: target(b.j + b.choose([0, 1, -1, -20])),
                    lambda: b.choose(outer),
                    lambda: b.choose(outer),
                ]
            )()

        body, terms = (), [make_term() for _ in range(b.choose([1, 1, 2]))]
        if len(outer) < 3 and b.flip_coin(0.15):
            inner, values = make_inner_loop([*outer, x])
            body, terms = (inner,), [*terms, *values]
        following = b.combine(x, *terms)
        if b.flip_coin(0.2):
            following = select(b.make_condition(x), b.combine(x, make_term()), following, "if")
        if not is_float(x.type) and b.flip_coin(0.3):
            following = following.apply(b.choose(["divsi", "remui"]), x.apply("maxsi", 1))
        results = (Result(x.attribute, b.combine(b.choose(outer)), following),)
        lower, upper = b.choose(
            [
                (0, b.rng.randint(3, 9)),
                (0, b.make_size(0, 12)),
                (0, b.make_data_index(b.j)),
                (b.make_data_index(b.j), b.make_data_index(b.j + 1)),
                (b.make_data_index(0), b.make_data_index(1)),
            ]
        )
        loop = For(k.attribute, b.make_index(lower), b.make_index(upper), body, results=results)
        if isinstance(upper, int) or b.flip_coin(0.6):
            condition = b.make_condition(b.choose([x, b.combine(make_term(), x), make_term()]))
            return _add_exit(b, loop, condition), b.choose([[x], [k], [x, k]])
        return loop, [x]

    loop, values = make_inner_loop([b.make_input(b.j), target(b.j)][:: b.choose([1, -1])])
    body, value = (loop,), b.combine(*values)
    if b.flip_coin(0.25):
        result = b.make_variable()
        results = (Result(result.attribute, value, b.make_constant(b.type)),)
        body, value = (If(b.make_data_condition(b.j), body, (), results),), result
    if b.flip_coin(0.2):
        total = b.make_variable()
        results = [Result(total.attribute, b.make_constant(b.type), b.combine(total, value))]
        return b.make_rows(b.make_columns(body, results=results), b.store_output(total, 0))
    return b.make_nest(*body, b.store(target(b.j), value))


def generate_searches(b):
    """Generate a loop that scans arrays for a rare element, and may record what it found."""

    def make_test():
        element = b.make_input(b.choose([b.shift(b.j), b.j, b.m - b.j]))
        if b.flip_coin(0.3):
            element = b.combine(element, b.make_input(b.choose([b.j, 0])))
        if is_float(element.type):
            return element.compare(b.choose(["ogt", "ugt"]), b.choose([1.9, 1.98]))
        return element.compare("eq", b.choose([8, -1]))

    condition = make_test()
    if b.flip_coin(0.6):
        condition = select(condition, make_test(), constant(0, "i1"), b.choose(["if", "select"]))
    if b.flip_coin(0.15):
        condition = condition.apply("ori", b.make_affine_condition([b.j]))
    found, other = b.make_variable(b.index_type), variable("other", "i32")
    results = [
        Result(found.attribute, b.make_index(-1), select(condition, b.j, found, "if")),
        Result(other.attribute, constant(5, "i32"), other + b.choose([1, -1])),
        Result("count", constant(0, "i32"), variable("count", "i32").apply("ori", make_test())),
    ]
    results = tuple(result for result in results if b.flip_coin(0.35))
    lower = b.make_index(b.choose([0, 0, 2, -3]))
    loop = _add_exit(b, For("j", lower, b.m, (), results=results), condition)
    values = [b.j, *(variable(result.name, result.first.type) for result in results)]
    outputs = [b.store(b.make_array(1, "i32")(0), value) for value in values]
    return b.make_rows(loop, *outputs)
