"""The generator of loops that call functions of scalars."""

from ..syntax import (
    HELPER_FORMS,
    Expr,
    For,
    Helper,
    If,
    Let,
    Result,
    convert_value,
    select,
    variable,
)


def generate_calls(b):
    """Generate a loop around calls, of which some would trap in a lane that the source skips."""
    b.type = b.choose(["f32", "f64", "i32", "i64"])
    b.spelling_seed = b.choose([None, b.rng.getrandbits(30)])
    b.planner_weights = {"cheapest plan": 10, "random plan": 45, "random schedule": 45}
    b.limit_columns(70)
    arguments = [b.make_variable(), b.make_variable(), b.make_variable("i32")]
    first, second, divisor = arguments

    def make_branches(depth):
        if depth == 0:
            quotient = Expr("guarded_division", "i32", (divisor + 7, divisor), "remui")
            return b.combine(first, b.choose([second, quotient]))
        sides = (make_branches(b.rng.randrange(depth)) for _ in range(2))
        return select(b.make_condition(b.choose(arguments)), *sides, "if")

    def make_value(depth):
        kind = b.choose(["branch", "call", "division", "loop"]) if depth else "leaf"
        if kind == "branch":
            condition = b.make_condition(b.choose(arguments))
            return select(condition, make_value(depth - 1), make_value(depth - 1), "if")
        if kind == "call":
            return make_call(*(make_value(depth - 1) for _ in range(b.choose([1, 2]))))
        if kind == "division":
            quotient = make_call(convert_value(first, "i32").apply("divsi", divisor))
            return select(divisor.compare("sgt", 0), b.combine(quotient, second), first, "if")
        if kind == "loop":
            k, x = variable(b.make_name("k"), "i32"), b.make_variable()
            results = (Result(x.attribute, first, b.combine(x, make_value(depth - 1))),)
            upper = b.choose([k.convert_operand(3), divisor.apply("andi", 3)])
            loop = For(k.attribute, k.convert_operand(0), upper, (), results=results)
            return make_call(x, body=(loop,))
        return b.combine(*b.rng.sample(arguments, 2))

    def make_call(*values, body=(), forms=HELPER_FORMS):
        return Expr("call", values[0].type, values, Helper(b.choose(forms), body))

    target = b.make_array()
    inputs = [b.make_input(b.j), target(b.shift(b.j)), b.make_input(b.choose([b.j, b.j, 0]))]
    bindings = [
        Let(x.attribute, convert_value(value, x.type))
        for x, value in zip(arguments, inputs, strict=True)
    ]
    branches = make_call(make_branches(3), forms=("blocks", "llvm", "llvm no_inline"))
    statement = b.store(target(b.j), b.combine(make_call(make_value(2)), branches))
    if b.flip_coin(0.3):
        statement = If(b.make_data_condition(b.j), (statement,))
    return b.make_nest(*bindings, statement)
