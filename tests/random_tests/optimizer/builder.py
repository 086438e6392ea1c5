"""Draws the parts that all generators share: types, arrays, loops, values and conditions."""

import math
import random
from functools import reduce
from itertools import count

from .syntax import (
    DIVISIONS,
    SHIFTS,
    Array,
    Call,
    Expr,
    For,
    If,
    Program,
    Store,
    constant,
    convert_value,
    get_bit_width,
    is_float,
    select,
    variable,
    wrap_signed,
)

ELEMENT_TYPES = "f32 f32 f32 f64 f64 f64 f64 i8 i16 i32 i32 i32 i64 i64 index".split()
INTEGER_TYPES = "i1 i4 i8 i8 i12 i16 i16 i24 i32 i32 i33 i64 i64 i64 index index i128 i128".split()
PREDICATES = "eq ne slt sle sgt sge ult ule ugt uge".split()
_FLOAT_PREDICATES = "olt olt ogt ole oge ult uge oeq une uno".split()
_FLOAT_OPS = "addf addf addf addf subf subf mulf mulf divf maximumf minimumf".split()
_INTEGER_OPS = "addi addi addi subi subi muli xori xori andi ori maxsi minsi maxui minui".split()
_SPECIAL_FLOATS = (0.0, -0.0, math.inf, -math.inf, math.nan, 1e-40, 1e-310, 3e38, 1.0, -1.0)
_CALL_COUNT = 9


class Builder:
    """The state of one program. A generator may set the attributes before it draws any part."""

    def __init__(self, seed):
        self.rng = rng = random.Random(seed)
        self.choose = rng.choice
        self.serial = count()
        self.type = self.choose(ELEMENT_TYPES)
        self.irregularity = self.choose([0.03, 0.03, 0.1, 0.3])
        """The probability of each unusual part. Regular programs reach deeper optimisations."""
        self.index_type = self.choose(["index"] * 7 + ["i32", "i32", "i64"])
        self.i, self.j, self.k = (variable(name, self.index_type) for name in "ijk")
        self.rows = (self.i,) if self.flip_coin(0.2) else ()
        """The counter of the optional outer loop that `make_rows` adds."""
        self.parameter_values = {}
        self.n = self.make_parameter(
            [rng.randint(9, 24), rng.randint(2, 8), self.choose([0, 1, 3])]
        )
        columns = [rng.randint(130, 290), rng.randint(9, 70), self.choose([0, 1, 2, 5])]
        self.m = self.make_parameter(columns)
        self.row_stride = self.make_parameter(
            [size + self.choose([0, 2, 3, 3, 8, 8, -1]) for size in columns]
        )
        self.is_static = self.flip_coin(0.2)
        self.has_exact_floats = False
        self.spelling_seed = None
        self.cpu_choices = None
        self.machine_fields = {}
        self.planner_weights = {"cheapest plan": 45, "random plan": 35, "random schedule": 20}

    def flip_coin(self, probability):
        return self.rng.random() < probability

    def is_irregular(self, weight=1.0):
        return self.flip_coin(self.irregularity * weight)

    def make_name(self, prefix):
        return f"{prefix}{next(self.serial)}"

    def make_variable(self, type=None):
        return variable(self.make_name("x"), type or self.type)

    def make_parameter(self, values, type=None):
        """Return a new parameter. The calls take `values` in rotation."""
        name = self.make_name("n")
        self.parameter_values[name] = values
        return Expr("parameter", type or self.index_type, attribute=name)

    def make_size(self, low, high):
        return self.make_parameter([self.rng.randint(low, high) for _ in range(_CALL_COUNT)])

    def limit_columns(self, maximum):
        """Shorten the longest rows, for a deep nest."""
        excess = self.parameter_values[self.m.attribute][0] - self.rng.randint(
            maximum // 2, maximum
        )
        for parameter in (self.m, self.row_stride):
            self.parameter_values[parameter.attribute][0] -= excess

    def draw_integer(self, bit_width):
        """Return a number of any magnitude, often near a power of two or the root of the range."""
        magnitude = 1 << self.rng.randint(0, bit_width)
        boundary = 1 << min(bit_width - 1, self.choose([7, 8, 15, 16, 31, 32, 63, 63]))
        candidates = [
            self.rng.randint(-9, 9),
            self.rng.getrandbits(bit_width // 2 + self.rng.randint(0, bit_width // 8)),
            self.rng.getrandbits(bit_width // 2 + self.rng.randint(0, bit_width // 8)),
            self.rng.randrange(magnitude) * self.choose([1, -1]),
            self.choose([boundary, -boundary]) - self.choose([0, 1, self.rng.randint(2, 60)]),
        ]
        return wrap_signed(self.choose(candidates), bit_width)

    def make_extreme_parameter(self, type):
        if get_bit_width(type) > 64 and self.flip_coin(0.6):
            high, low = (convert_value(self.make_extreme_parameter("i64"), type) for _ in range(2))
            return high.apply("shli", 64) + low
        passed_type = type if type in ("i8", "i16", "i32", "index") else "i64"
        values = [self.draw_integer(get_bit_width(passed_type)) for _ in range(_CALL_COUNT)]
        return convert_value(self.make_parameter(values, passed_type), type, self.flip_coin(0.8))

    def make_constant(self, type):
        if is_float(type):
            special = self.is_irregular(2)
            return constant(self.choose(_SPECIAL_FLOATS if special else [0.5, 2, 3, 0.1]), type)
        is_large = self.is_irregular(2)
        number = self.draw_integer(get_bit_width(type)) if is_large else self.rng.randint(1, 7)
        return constant(number, type)

    def make_index(self, value):
        """Return `value`, a number or an expression, in the type of the counters."""
        return self.j.convert_operand(value)

    def declare_array(self, rank, type=None, **fields):
        type, name = type or self.type, self.make_name("A")
        if not fields and rank and self.is_irregular(0.5):
            return self.declare_view(Array(f"{name}_base", type, rank))
        kind = "static" if self.is_static or self.flip_coin(0.1) else "dynamic"
        kind = "strided" if rank and self.is_irregular(0.5) else kind
        return Array(name, type, rank, **{"kind": kind, **fields})

    def declare_view(self, base):
        offsets = tuple(self.choose([0, 1, 2, 5]) for _ in range(base.rank))
        steps = tuple(self.choose([1, 1, 1, 2, 3]) for _ in range(base.rank))
        fields = {"base": base, "offsets": offsets, "steps": steps}
        return Array(self.make_name("V"), base.element_type, base.rank, "view", **fields)

    def load(self, array, *subscripts):
        return Expr("load", array.element_type, tuple(map(self.make_index, subscripts)), array)

    def make_array(self, rank=1, type=None, **fields):
        """Return a function from `rank` subscripts to the load of that element of a new array.

        The array may have a leading axis for `rows`. Two axes may be flattened into one. Some
        accesses may go through a view that overlaps the others.
        """
        prefix = self.rows if self.flip_coin(0.8) and "kind" not in fields else ()
        is_flat = len(prefix) + rank == 2 and not fields and self.flip_coin(0.12)
        arrays = [self.declare_array(len(prefix) + rank - is_flat, type, **fields)]
        if not fields and arrays[0].kind == "dynamic" and arrays[0].rank and self.is_irregular(0.3):
            arrays.append(self.declare_view(arrays[0]))

        def access(*subscripts):
            subscripts = [*prefix, *map(self.make_index, subscripts)]
            if is_flat:
                subscripts = [subscripts[0] * self.row_stride + subscripts[1]]
            return self.load(self.choose(arrays), *subscripts)

        return access

    def make_input(self, *subscripts, type=None):
        """Return the load of an element of a new array."""
        if type is None and self.is_irregular(0.5):
            type = self.choose([*ELEMENT_TYPES, "f16"])
        return self.make_array(len(subscripts), type)(*subscripts)

    def shift(self, subscript, probability=0.3):
        return subscript + self.choose([-2, -1, -1, 1, 1, 2, 3]) * self.flip_coin(probability)

    def store(self, target, value):
        return Store(target, convert_value(value, target.type))

    def store_output(self, value, *subscripts):
        """Store `value` in a new array, by default at column `j`."""
        subscripts = subscripts or [self.j]
        return self.store(self.make_array(len(subscripts))(*subscripts), value)

    def make_loop(self, counter, body, upper=None, lower=None, results=(), outer=()):
        """Return a loop. Omitted bounds are random, and may depend on the `outer` counters."""
        is_free = upper is None
        if is_free:
            upper = (self.n if counter == self.i else self.m) - self.choose([0, 0, 0, 1])
        if lower is None:
            lower = self.choose([0, 0, 0, 0, 1, 2, -3]) * is_free
        lower, upper = self.make_index(lower), self.make_index(upper)
        if is_free and outer and self.is_irregular(2):
            edge = self.shift(self.choose(outer))
            lower, upper = self.choose(
                [
                    (edge, upper),
                    (lower, edge),
                    (lower.apply("maxsi", edge - 4), upper),
                    (lower, upper.apply("minsi", edge + 20)),
                ]
            )
        step = self.choose([2, 3]) if is_free and self.is_irregular(0.5) else 1
        return For(counter.attribute, lower, upper, tuple(body), step, tuple(results))

    def make_columns(self, body, **options):
        """Return the loop over `j`."""
        if not options and self.is_irregular(0.3):
            body = [If(self.make_affine_condition([*self.rows, self.j]), tuple(body))]
        if not options and self.is_irregular(0.3):
            body = [Call(tuple(body))]
        return self.make_loop(self.j, body, outer=self.rows, **options)

    def make_rows(self, *body):
        return [self.make_loop(self.i, body)] if self.rows else list(body)

    def make_nest(self, *body):
        return self.make_rows(self.make_columns(body))

    def combine_pair(self, lhs, rhs):
        """Return a random function of two values, in the type of the first."""
        rhs = convert_value(rhs, lhs.type, self.flip_coin(0.7))
        if self.is_irregular():
            return self.combine_irregularly(lhs, rhs)
        return lhs.apply(self.choose(_FLOAT_OPS if is_float(lhs.type) else _INTEGER_OPS), rhs)

    def combine(self, *values, type=None):
        """Return a random function of all `values`."""
        return reduce(self.combine_pair, values[1:], convert_value(values[0], type or self.type))

    def combine_irregularly(self, lhs, rhs):
        type = lhs.type
        match self.choose(["select", "if", "call", "cast", "special", "special"]):
            case "select" | "if" as op:
                return select(self.make_condition(rhs), self.combine_pair(lhs, rhs), lhs, op)
            case "call":
                return Expr("call", type, (self.combine_pair(lhs, rhs),))
            case "cast":
                other = self.choose([*INTEGER_TYPES, "f32", "f64"])
                return convert_value(self.combine(lhs, rhs, type=other), type, self.flip_coin(0.5))
        if not is_float(type):
            return self.combine_integers(lhs, rhs)
        op = self.choose(["math.sqrt", "math.absf", "math.floor", "negf", "minnumf", "maxnumf"])
        if op.endswith("numf"):
            # These may return either zero, and adding +0.0 hides which.
            return lhs.apply(op, rhs).apply("addf", 0)
        return lhs.apply("addf", Expr(op, type, (rhs,)))

    def combine_integers(self, lhs, rhs):
        """Return a division, a shift or an op with two results."""
        type, bit_width = lhs.type, get_bit_width(lhs.type)
        kind = self.choose(["extended", "extended", "division", "shift"])
        if bit_width < 4:
            return lhs.apply("xori", rhs)
        if kind == "shift":
            return lhs.apply(self.choose(SHIFTS), rhs.apply("remui", min(7, bit_width)))
        if kind == "division" and self.flip_coin(0.5):
            return Expr("guarded_division", type, (lhs, rhs), self.choose(DIVISIONS[:4]))
        if kind == "division":
            return lhs.apply(self.choose(DIVISIONS[:4]), rhs.apply("maxsi", 1))
        op = self.choose(["mului_extended", "mulsi_extended", "addui_extended"])
        if op == "addui_extended" and type == "index":
            op = "mului_extended"
        high = Expr(op, "i1" if op == "addui_extended" else type, (lhs, rhs), 1)
        high = convert_value(high, type, is_signed=False)
        return high if self.flip_coin(0.5) else high.apply("xori", Expr(op, type, (lhs, rhs), 0))

    def make_condition(self, value, other=None):
        """Return a comparison of `value` that is true for part of the data."""
        if is_float(value.type):
            return value.compare(self.choose(_FLOAT_PREDICATES), other or self.choose([0, 0.5, 1]))
        return value.compare(self.choose(PREDICATES), other or self.choose([0, 1, 3]))

    def make_data_condition(self, *subscripts):
        """Return a condition on an element of a new array, which may be one of flags."""
        if self.flip_coin(0.4):
            return self.make_input(*subscripts, type="i1")
        return self.make_condition(self.make_input(*subscripts))

    def make_affine_condition(self, counters):
        value = self.choose(counters) * self.choose([1, 1, 1, 2, -1])
        if len(counters) > 1 and self.flip_coin(0.5):
            value = value.apply(self.choose(["addi", "subi"]), self.choose(counters))
        if self.flip_coin(0.15):
            return value.apply("mod", self.choose([2, 3])).compare(self.choose(["eq", "ne"]), 0)
        limit = self.choose([self.rng.randint(-2, 12), self.shift(self.m - 2), self.n])
        condition = value.compare(self.choose([*PREDICATES, *PREDICATES[2:6] * 2]), limit)
        if self.flip_coin(0.15):
            op = self.choose(["andi", "ori", "xori"])
            return condition.apply(op, self.make_affine_condition(counters))
        return condition

    def limit_value(self, value, limit):
        """Return a function of the integer `value` in `range(limit)`, as a subscript."""
        value = value if 8 <= get_bit_width(value.type) <= 64 else convert_value(value, "i32")
        candidates = [
            value.apply("andi", (1 << limit.bit_length() - 1) - 1),
            value.apply("remui", limit),
            value.apply("minui", limit - 1),
            value.apply("maxsi", 0).apply("minsi", limit - 1),
        ]
        return self.make_index(self.choose(candidates))

    def make_data_index(self, *subscripts):
        """Return a small subscript that is loaded from a new array."""
        limit, type = self.choose([2, 6, 17, 40]), self.choose(["i32", "i32", "i64", "index", "i8"])
        if self.flip_coin(0.7):
            return self.make_array(len(subscripts), type, value_limit=limit)(*subscripts)
        type = type if is_float(self.type) else self.type
        return self.limit_value(self.make_input(*subscripts, type=type), limit)

    def build_program(self, body):
        values = self.parameter_values
        constants = {name for name in values if self.flip_coin(0.85 if self.is_static else 0.03)}
        calls = tuple(
            {name: x[0 if name in constants else k % len(x)] for name, x in values.items()}
            for k in range(_CALL_COUNT)
        )
        return Program(
            tuple(body),
            calls,
            frozenset(constants),
            uses_affine=self.flip_coin(0.6),
            nsw_probability=self.choose([0, 0, 0.5, 1]),
            hoists_invariants=self.flip_coin(0.5),
            spelling_seed=self.spelling_seed,
            has_exact_floats=self.has_exact_floats,
        )
