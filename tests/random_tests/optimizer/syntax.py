"""The syntax tree of a random program. Types are MLIR's, as strings."""

from dataclasses import dataclass, fields, is_dataclass

DIVISIONS = ("divsi", "divui", "remsi", "remui", "floordivsi", "ceildivsi", "ceildivui")
HELPER_FORMS = ("private", "public", "no_inline", "no_inline", "blocks", "llvm", "llvm no_inline")
SHIFTS = ("shli", "shrsi", "shrui")


def is_float(type):
    return type[0] == "f"


def is_integer(type):
    return type[0] == "i"


def get_bit_width(type):
    return 64 if type == "index" else int(type[1:])


def get_lane_count(type):
    """Return 1 for a scalar type."""
    return int(type[len("vector<") : type.index("x")]) if type.startswith("vector") else 1


def wrap_signed(number, bit_width):
    return (number + (1 << bit_width - 1)) % (1 << bit_width) - (1 << bit_width - 1)


@dataclass(frozen=True)
class Array:
    name: str
    element_type: str
    rank: int
    kind: str = "dynamic"
    """An argument: `dynamic`, `static` or `strided`. Local: `alloca` or `alloc`. Or a `view`."""
    row_length: int | None = None
    """If set, the static size of the last axis, as for the fields of a record."""
    value_limit: int | None = None
    """If set, the array is read-only and holds values in `range(value_limit)`."""
    base: Array | None = None
    """Of a view: the dynamic array of which it takes `base[offset::step]` on each axis."""
    offsets: tuple = ()
    steps: tuple = ()
    view_op: str = "subview"
    """Or another op of `memref`. For `reinterpret_cast`, `steps` are the strides in a flat base."""

    @property
    def is_local(self):
        return self.kind in ("alloca", "alloc")


@dataclass(frozen=True)
class Expr:
    """`op` is an op of `arith` without its prefix, the full name of another op, or one of:

    | op | operands | attribute |
    |---|---|---|
    | `constant` | | the value |
    | `parameter`, `variable` | | the name |
    | `load` | the subscripts | the `Array` |
    | `if` | a condition and two values, of which one is evaluated | |
    | `call` | one value or two, which a function returns; they are added | perhaps a `Helper` |
    | `mod` | as in `affine` | |
    | `guarded_division` | a dividend, and a divisor that is used if positive | the division |
    | `guarded_fptosi` | a float, which counts as 0 if it does not fit | |
    """

    op: str
    type: str
    operands: tuple = ()
    attribute: object = None

    def apply(self, op, other):
        """Return the binary `op` of this value and `other`, which may be a number."""
        return Expr(op, self.type, (self, self.convert_operand(other)))

    def compare(self, predicate, other):
        op = "cmpf" if is_float(self.type) else "cmpi"
        return Expr(op, "i1", (self, self.convert_operand(other)), predicate)

    def convert_operand(self, other):
        return (
            convert_value(other, self.type)
            if isinstance(other, Expr)
            else constant(other, self.type)
        )

    def __add__(self, other):
        return self if other == 0 else self.apply("addi", other)

    def __sub__(self, other):
        return self if other == 0 else self.apply("subi", other)

    def __rsub__(self, other):
        return constant(other, self.type).apply("subi", self)

    def __mul__(self, other):
        return self if other == 1 else self.apply("muli", other)


def constant(number, type):
    value = float(number) if is_float(type) else wrap_signed(number, get_bit_width(type))
    return Expr("constant", type, attribute=value)


def variable(name, type):
    return Expr("variable", type, attribute=name)


def select(condition, if_true, if_false, op="select"):
    return Expr(op, if_true.type, (condition, if_true, if_true.convert_operand(if_false)))


def convert_value(value, type, is_signed=True):
    """Return `value` as a `type`, by casts that are defined for every input."""
    if value.type == type:
        return value
    if is_float(value.type) and is_integer(type):
        return convert_value(Expr("guarded_fptosi", "i32", (value,)), type)
    if is_integer(value.type) and is_float(type):
        if value.type == "index" or get_bit_width(value.type) > 64:
            value = convert_value(value, "i64")
        return Expr("sitofp" if is_signed else "uitofp", type, (value,))
    if "index" in (value.type, type):
        return Expr("index_cast" if is_signed else "index_castui", type, (value,))
    is_wider = get_bit_width(type) > get_bit_width(value.type)
    if is_float(type):
        return Expr("extf" if is_wider else "truncf", type, (value,))
    return Expr(("extsi" if is_signed else "extui") if is_wider else "trunci", type, (value,))


@dataclass(frozen=True)
class Helper:
    """The function of a `call`, which runs `body` before it computes its results."""

    form: str = "private"
    body: tuple = ()


class Statement:
    pass


@dataclass(frozen=True)
class Store(Statement):
    target: Expr
    """The load of the element that is written."""
    value: Expr


@dataclass(frozen=True)
class Let(Statement):
    name: str
    value: Expr


@dataclass(frozen=True)
class Allocate(Statement):
    """Allocates a local array, and fills it with ones."""

    array: Array


@dataclass(frozen=True)
class Result:
    """A value that a loop or a branch defines as `name`."""

    name: str
    first: Expr
    """A loop's initial value, or what a branch yields if its condition holds."""
    second: Expr
    """What a loop's body yields, or what a branch yields otherwise."""


@dataclass(frozen=True)
class Exit:
    """Ends a loop of step 1 early. Its counter is then defined after it."""

    condition: Expr
    form: str
    """Where the test lies: in the `condition`, in a `flag`, or with all in the `first region`."""
    is_descending: bool
    variant: int
    """Picks among equivalent spellings."""


@dataclass(frozen=True)
class For(Statement):
    counter: str
    lower: Expr
    upper: Expr
    body: tuple
    step: int = 1
    results: tuple = ()
    exit: Exit | None = None


@dataclass(frozen=True)
class If(Statement):
    condition: Expr
    body: tuple
    else_body: tuple = ()
    results: tuple = ()


@dataclass(frozen=True)
class Call(Statement):
    """Runs `body` in a function of its own."""

    body: tuple


@dataclass(frozen=True)
class Program:
    body: tuple
    calls: tuple
    """For each call, the value of each parameter by name."""
    constant_parameters: frozenset = frozenset()
    """Those that are constants in the text. They have one value in all calls."""
    uses_affine: bool = True
    nsw_probability: float = 0
    """Of an op that cannot overflow to get the flag."""
    hoists_invariants: bool = False
    spelling_seed: int | None = None
    """If set, it picks the scalars that live in allocas, and the loops that are `scf.while`."""
    has_exact_floats: bool = False
    """Floats are small integers and arrays are disjoint, so `reassoc` changes no result."""


def walk_nodes(node):
    """Yield `node` and all nodes under it, parents first."""
    if isinstance(node, tuple):
        for child in node:
            yield from walk_nodes(child)
    elif isinstance(node, Expr):
        yield node
        yield from walk_nodes(node.operands)
        yield from walk_nodes(node.attribute)
    elif is_dataclass(node):
        yield node
        for field in fields(node):
            yield from walk_nodes(getattr(node, field.name))


def collect_arrays(node):
    return list(dict.fromkeys(array for array in walk_nodes(node) if isinstance(array, Array)))


def collect_leaves(node, op):
    """Return the distinct expressions under `node` with the given `op`."""
    return list(dict.fromkeys(x for x in walk_nodes(node) if isinstance(x, Expr) and x.op == op))
