"""Generates the shapes that the statement rules match, with operands that may or may not fit."""

from ..builder import PREDICATES
from ..syntax import Expr, If, Let, Result, constant, convert_value, select


def _draw_narrowable_ops(b, x, y):
    """Return one of each op that narrowing knows, on the promoted `x` and `y`."""
    shift, divisor = b.choose([1, 3, 8]), b.choose([3, 7, 255])
    return [
        x.apply(b.choose(["minsi", "maxsi", "maxsi", "maxui"]), y),
        x.apply(b.choose(["shrsi", "shrsi", "shrui"]), shift),
        x.apply("shli", shift),
        x.apply("divsi", divisor),
        Expr("math.absi", x.type, (x,)),
        select(x.compare(b.choose(PREDICATES), y), x + 1, y),
        select(x.compare(b.choose(PREDICATES[2:]), y), y, x),
    ]


def _draw_divisions(b, x):
    """Return the sequences to which MLIR lowers `floordiv`, `ceildiv` and `mod`."""
    divisor, zero, minus_one = b.choose([1, 3, 8, 100]), constant(0, x.type), constant(-1, x.type)
    is_negative, is_not_positive = x.compare("slt", 0), x.compare("sle", 0)
    floor = select(is_negative, minus_one - x, x).apply("divsi", divisor)
    ceiling = select(is_not_positive, zero - x, x.apply("subi", 1)).apply("divsi", divisor)
    remainder = x.apply("remsi", divisor)
    return [
        select(is_negative, minus_one - floor, floor),
        select(is_not_positive, zero - ceiling, ceiling + 1),
        select(remainder.compare("slt", 0), remainder + divisor, remainder),
    ]


def generate_idioms(b):
    """Generate promoted arithmetic, division idioms and a conditional update, side by side."""
    b.type = "i16"
    first, second = (b.make_input(b.j, type="i16") for _ in range(2))
    values = _draw_divisions(b, first)
    for is_signed in (True, False):
        x, y = (convert_value(v, "i32", is_signed != b.flip_coin(0.1)) for v in (first, second))
        values += (convert_value(value, "i16") for value in _draw_narrowable_ops(b, x, y))
    high_byte = convert_value((x * y).apply("shrsi", b.choose([4, 8, 8, 9])), "i8")
    total = b.make_input(b.j, type="i16")
    step = total.apply(b.choose(["addi", "muli", "andi", "minui", "maxsi"]), second)
    values += [convert_value(high_byte, "i16"), select(first.compare("sgt", 0), total, step)]
    loaded, kept, updated = (b.make_variable() for _ in range(3))
    guarded_step = loaded.apply(b.choose(["addi", "xori", "minsi"]), b.make_input(b.j, type="i16"))
    sides = b.choose([(guarded_step, loaded), (loaded, guarded_step)])
    results = Result(kept.attribute, first, second), Result(updated.attribute, *sides)
    branch = Let(loaded.attribute, total), If(second.compare("slt", 0), (), (), results)
    return b.make_nest(*map(b.store_output, values), *branch, b.store_output(kept - updated))
