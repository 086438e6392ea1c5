"""Defines terms: the expressions that rules match and build."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, cast

from xdsl.dialects import arith
from xdsl.ir import Attribute, Block, Operation, ParametrizedAttribute, SSAValue

from ..attributes import Number
from .conditions import Captures, Expression

PREDICATES = {
    **dict.fromkeys(("arith.cmpi", "llvm.icmp"), arith.CMPI_COMPARISON_OPERATIONS),
    **dict.fromkeys(("arith.cmpf", "llvm.fcmp"), arith.CMPF_COMPARISON_OPERATIONS),
}
"""The names of each comparison op's predicates, in the order of their codes."""


@dataclass(frozen=True)
class Variable(Expression):
    """Captures a value, property, type or block. All its occurrences must match the same one."""

    name: str
    type: TypeTerm | None = field(default=None, repr=False)

    def of_type(self, type: TypeTerm) -> Variable:
        """Return a pattern that also tests or captures the type of this operand."""
        return replace(self, type=type)

    @property
    def capture_names(self) -> frozenset[str]:
        """The set of this variable's name."""
        return frozenset([self.name])

    def evaluate(self, captures: Captures) -> Any:
        """Return what this variable captured in one match."""
        return captures[self.name]

    def __iter__(self) -> Iterator[Variadic]:
        """Make `*variable` a pattern for any number of values."""
        yield Variadic(self.name)

    def __str__(self) -> str:
        return self.name if self.type is None else f"{self.name} : {self.type}"


@dataclass(frozen=True)
class Variadic:
    """Captures any number of consecutive values, as a tuple."""

    name: str

    def __str__(self) -> str:
        return f"*{self.name}"


@dataclass(frozen=True, eq=False)
class TypePattern:
    """Matches a type of class `cls` by its parameters. See `type_like`."""

    cls: type[ParametrizedAttribute]
    parts: Mapping[str, Any]

    def __str__(self) -> str:
        texts = (f"{name}={_format_part(part)}" for name, part in self.parts.items())
        return f"{self.cls.name}({', '.join(texts)})"


type TypeTerm = Attribute | Variable | TypePattern


def _format_part(part: Any) -> str:
    if not isinstance(part, list | tuple):
        return str(part)
    return f"[{', '.join(map(_format_part, cast(Sequence[Any], part)))}]"


@dataclass(frozen=True)
class Exact:
    """Matches a property that is present, as an attribute instead of as Python data."""

    value: Attribute | Variable
    type: TypeTerm | None = None

    def __str__(self) -> str:
        return str(self.value) if self.type is None else f"{self.value} : {self.type}"


@dataclass(frozen=True)
class Constant:
    """A scalar or splat constant. In a pattern, a `Variable` as `value` captures the number."""

    value: Number | Variable
    type: TypeTerm | None = None

    def __str__(self) -> str:
        text = f"const({self.value})" if isinstance(self.value, Variable) else str(self.value)
        return text if self.type is None else f"{text} : {self.type}"


@dataclass(frozen=True, eq=False)
class RegionTerm:
    """A region of one block, described by the operands of its terminator. See `yields`."""

    operands: tuple[Any, ...]
    args: tuple[Any, ...] | None
    block: Variable | Block | None
    terminator: type[Operation] | None = None
    is_empty: bool = False
    """The region has no block."""

    def __str__(self) -> str:
        if self.is_empty:
            return "empty_region()"
        texts = [*map(str, self.operands)]
        if self.args is not None:
            texts.append(f"args=[{', '.join(map(str, self.args))}]")
        if self.block is not None:
            texts.append(f"block={self.block}")
        return f"yields({', '.join(texts)})"


@dataclass(eq=False, slots=True)
class Term:
    """An op applied to operands. Inside another term, it stands for one of the op's results."""

    op: type[Operation]
    operands: tuple[Any, ...]
    properties: Mapping[str, Any]
    type: Any
    """The result's type or a pattern for it, or a tuple with one for each result."""
    commutative: bool
    variable: Variable | None = None
    regions: tuple[RegionTerm, ...] = ()
    group_sizes: tuple[int, ...] | None = None
    """How many of `operands` belong to each operand definition, if they were given as lists."""
    result_index: int = 0
    origin: Term | None = None
    """The term of which this one selects a result. Both match or build the same op."""

    def named(self, variable: Variable) -> Term:
        """Return a copy of this pattern that also captures the op's result in `variable`."""
        return replace(self, variable=variable)

    def result(self, index: int) -> Term:
        """Return a term for the result at `index`, in place of the first."""
        return replace(self, result_index=index, origin=self.origin or self)

    @property
    def inputs(self) -> tuple[Any, ...]:
        """The operands, then the values that the regions yield."""
        return (*self.operands, *(value for region in self.regions for value in region.operands))

    @property
    def groups(self) -> list[tuple[Any, ...]]:
        """The operands, split by `group_sizes`."""
        remaining = iter(self.operands)
        sizes = self.group_sizes or [len(self.operands)]
        return [tuple(next(remaining) for _ in range(size)) for size in sizes]

    def walk_terms(self) -> Iterator[Term]:
        """Yield this term and the terms nested in it, outermost first."""
        yield self
        for operand in self.inputs:
            if isinstance(operand, Term):
                yield from operand.walk_terms()

    @property
    def depth(self) -> int:
        """The number of ops on the longest path from this term to a leaf."""
        return 1 + max((o.depth for o in self.inputs if isinstance(o, Term)), default=0)

    def __str__(self) -> str:
        texts = [", ".join(map(str, group)) for group in self.groups]
        texts = [f"[{text}]" for text in texts] if self.group_sizes else [*filter(None, texts)]
        for name, value in self.properties.items():
            is_code = name == "predicate" and self.op.name in PREDICATES and isinstance(value, int)
            texts.append(f"{name}={PREDICATES[self.op.name][value] if is_code else value}")
        text = f"{self.op.name}({', '.join((*texts, *map(str, self.regions)))})"
        text = f"{text}#{self.result_index}" if self.result_index else text
        text = text if self.type is None else f"{text} : {_format_part(self.type)}"
        return text if self.variable is None else f"{text} as {self.variable}"


class Op:
    """Constructs terms for an op class: `Op(ShuffleOp, "mask")` is called as `shuffle(a, b, mask)`.

    The named `properties` follow the operands; others are keyword arguments, as is the result
    `type`. A Python number denotes a constant. A `commutative` op matches its first two operands in
    either order. Regions come last. An op with several variadic or optional operands takes a list
    for each of those.
    """

    def __init__(self, op: type[Operation], *properties: str, commutative: bool = False) -> None:
        self.op = op
        self.properties = properties
        self.commutative = commutative

    def __call__(self, *arguments: Any, type: Any = None, **properties: Any) -> Term:
        """Return the term with these operands, positional properties and regions."""
        regions: tuple[RegionTerm, ...] = ()
        while arguments and arguments[-1].__class__ is RegionTerm:
            arguments, regions = arguments[:-1], (arguments[-1], *regions)
        if self.properties:
            operand_count = len(arguments) - len(self.properties)
            if operand_count < 0:
                raise TypeError(f"{self.op.name} takes operands, then {', '.join(self.properties)}")
            properties |= zip(self.properties, arguments[operand_count:], strict=True)
            arguments = arguments[:operand_count]
        if properties and properties.get("predicate").__class__ is str:
            properties["predicate"] = _encode_predicate(self.op.name, properties["predicate"])
        group_sizes = None
        if list in map(_get_class, arguments):
            groups = [cast(list[Any], a) if a.__class__ is list else [a] for a in arguments]
            group_sizes = tuple(map(len, groups))
            arguments = tuple(operand for group in groups for operand in group)
        operands = _wrap_numbers(arguments)
        return Term(
            self.op, operands, properties, type, self.commutative, None, regions, group_sizes
        )


_get_class = type


def _encode_predicate(op_name: str, predicate: str) -> int | str:
    names = PREDICATES.get(op_name, ())
    return names.index(predicate) if predicate in names else predicate


def _wrap_numbers(operands: Sequence[Any]) -> tuple[Any, ...]:
    return tuple([Constant(a) if isinstance(a, Number) else a for a in operands])


def yields(
    *values: Any,
    args: Sequence[Variable | Variadic | SSAValue] | None = None,
    block: Variable | Block | None = None,
    terminator: type[Operation] | None = None,
) -> RegionTerm:
    """Return a term for a region of one block, whose terminator has the operands `values`.

    In a pattern, `args` captures the block's arguments. The block may hold ops that the pattern
    does not match only if `block` captures it. In a result, `block` is a captured block, which
    moves to the new op with its arguments and ops, and then yields `values`. Otherwise the block is
    new, and has an argument for each of `args`: a variable with a type, or a captured argument.
    It ends in a `terminator`, which defaults to the one that the op declares or the match has.
    """
    arguments = None if args is None else tuple(args)
    return RegionTerm(_wrap_numbers(values), arguments, block, terminator)


def empty_region() -> RegionTerm:
    """Return a term for a region without a block, such as an absent `else`."""
    return RegionTerm((), None, None, is_empty=True)


def type_like(cls: type[ParametrizedAttribute], **parts: Any) -> TypePattern:
    """Return a pattern for the types of class `cls` whose parameters match `parts`.

    A part is a literal, a variable, another `type_like`, or a list of these that may hold one
    `*variable`. Integers are matched as `int`, and arrays as `tuple`:
    `type_like(VectorType, element_type=t, shape=[n, *rest])`.
    """
    return TypePattern(cls, parts)


def variables(names: str) -> tuple[Variable, ...]:
    """Return a `Variable` for each of the space-separated `names`."""
    return tuple(map(Variable, names.split()))


def const(value: Number | Variable, type: TypeTerm | None = None) -> Constant:
    """Return a term for a scalar or splat constant, optionally of the given `type`."""
    return Constant(value, type)
