"""Draws the parts of an op from its IRDL definition: types, attributes, regions and terminators."""

from collections.abc import Iterator, Sequence
from enum import Enum
from functools import cache
from random import Random
from typing import Any, cast

from xdsl.dialects.builtin import (
    ArrayAttr,
    DenseArrayBase,
    IndexType,
    IntegerType,
    Signedness,
    TensorType,
    UnitAttr,
    bf16,
    f16,
    f32,
    f64,
    i1,
    i8,
    i16,
    i32,
    i64,
)
from xdsl.dialects.utils import EnumAttribute
from xdsl.ir import Attribute, Operation
from xdsl.irdl import (
    AttrConstraint,
    AttrOrPropDef,
    IRDLOperation,
    OpDef,
    OptAttributeDef,
    OptPropertyDef,
    RangeConstraint,
    Variadicity,
    VerificationContext,
)
from xdsl.traits import HasParent, IsTerminator, SingleBlockImplicitTerminator
from xdsl.utils.hints import isa

from vdialects.upstream.types import (
    get_element_bit_width,
    get_element_type,
    get_lane_count,
    is_float,
    replace_element_type,
)

from ....patterns.attributes import create_constant_attribute

ELEMENT_TYPES: tuple[Attribute, ...] = (f16, f32, f64, i8, i32, i64, i1)
"""Every rule is tried on these."""
_OTHER_TYPES: tuple[Attribute, ...] = (
    *(i16, bf16, IndexType(), *map(IntegerType, (4, 12, 24, 48, 128))),
    *(IntegerType(width, sign) for sign in list(Signedness)[1:] for width in (8, 16, 32, 64)),
)
_SMALL_INTEGERS = (0, 1, 1, 2, 2, 3, 4, 5, 7, 8, 9, 15, 16, 31, 32, 63, 64, -1, -2, 127, 255)
_VARIADIC_COUNTS = (0, 1, 2, 2, 3, 3, 4)
_MAX_BLOCK_ARGUMENTS = 4


class InvalidInstanceError(Exception):
    """The random choices made so far cannot be completed to a valid instance."""


def get_definition(cls: type[Operation]) -> OpDef:
    if not issubclass(cls, IRDLOperation):
        raise InvalidInstanceError(f"{cls.name} has no IRDL definition")
    return cls.get_irdl_definition()


def get_inherent_definitions(cls: type[Operation]) -> dict[str, AttrOrPropDef]:
    """Return the definitions of the properties and attributes of `cls`, by name."""
    if not issubclass(cls, IRDLOperation):
        return {}
    definition = cls.get_irdl_definition()
    return {**definition.attributes, **definition.properties}


def is_attribute(cls: type[Operation], name: str) -> bool:
    """Return whether `cls` declares `name` as an attribute, and not as a property."""
    return issubclass(cls, IRDLOperation) and name in cls.get_irdl_definition().attributes


def is_optional(definition: AttrOrPropDef | None) -> bool:
    return isinstance(definition, OptAttributeDef | OptPropertyDef)


@cache
def list_required_types(cls: type[Operation]) -> list[Attribute]:
    """Return the types that the operands and results of `cls` need, beyond `ELEMENT_TYPES`."""
    definition = get_definition(cls) if issubclass(cls, IRDLOperation) else None
    constraints = (
        [d.constr for _, d in (*definition.operands, *definition.results)] if definition else []
    )
    return [
        type
        for constraint in constraints
        if not any(constraint.verifies([type]) for type in ELEMENT_TYPES)
        for type in _OTHER_TYPES
        if constraint.verifies([type])
    ]


def choose_group_sizes(definitions: Sequence[Any], total: int | None, rng: Random) -> list[int]:
    """Return how many values each operand or result definition gets. They add up to `total`."""
    counts = {
        Variadicity.SINGLE: (1,),
        Variadicity.OPTIONAL: (0, 1),
        Variadicity.VARIADIC: _VARIADIC_COUNTS,
    }
    sizes = [rng.choice(counts[definition.variadicity]) for definition in definitions]
    flexible = [k for k, d in enumerate(definitions) if d.variadicity is not Variadicity.SINGLE]
    for index in flexible if total is not None else ():
        sizes[index] = max(0, sizes[index] + cast(int, total) - sum(sizes))
    return sizes


def fit_type(
    constraint: RangeConstraint, proposed: Attribute, count: int, rng: Random
) -> Attribute:
    """Return `proposed`, or another type if `constraint` refuses `count` values of it."""
    if constraint.verifies([proposed] * count):
        return proposed
    if constraint.can_infer(set(), length_known=True):
        return constraint.infer(VerificationContext(), length=count)[0]
    elements = (*ELEMENT_TYPES, *_OTHER_TYPES)
    types = [*(replace_element_type(proposed, element) for element in elements), *elements]
    return rng.choice([t for t in types if constraint.verifies([t] * count)] or [proposed])


def _generate_values(
    constraint: AttrConstraint, type: Attribute, rng: Random
) -> Iterator[Attribute]:
    for base in sorted(constraint.get_bases() or (), key=lambda base: base.name):
        if issubclass(base, EnumAttribute):
            members = cast(list[Enum], list(cast(Any, base).enum_type))
            yield cast(Any, base)(rng.choice(members))
    number = rng.choice(_SMALL_INTEGERS)
    type = type.element_type if isa(type, TensorType) else type
    types: list[Attribute] = [i64, i32, IndexType(), f32, f64]
    types.insert(rng.choice((0, 5)), rng.choice((type, get_element_type(type))))
    for value_type in types:
        if is_float(value_type) or get_element_bit_width(value_type) >= number.bit_length() + 1:
            yield create_constant_attribute(number, value_type)
    for integer in (i64, i32):
        yield DenseArrayBase.from_list(integer, rng.choices(range(4), k=get_lane_count(type)))
    yield UnitAttr()
    yield from (create_constant_attribute(number, t) for t in (*ELEMENT_TYPES, *_OTHER_TYPES))
    members = rng.choices(_SMALL_INTEGERS, k=rng.choice(_VARIADIC_COUNTS))
    for element in ELEMENT_TYPES:
        yield ArrayAttr(create_constant_attribute(member, element) for member in members)
    yield from (DenseArrayBase.from_list(float_type, members) for float_type in (f32, f64))
    if constraint.can_infer(set()):
        yield constraint.infer(VerificationContext())


def choose_value(definition: AttrOrPropDef, type: Attribute, rng: Random) -> Attribute | None:
    """Return a random valid value of a property or attribute of an op with results of `type`."""
    values = _generate_values(definition.constr, type, rng)
    return next(filter(definition.constr.verifies, values), definition.default_value)


def choose_argument_types(
    constraint: RangeConstraint, count: int | None, proposed: Attribute, rng: Random
) -> list[Attribute]:
    """Return the types of a region's entry block. `count` is None unless the pattern fixes it."""
    count = rng.randrange(_MAX_BLOCK_ARGUMENTS) if count is None else count
    return [fit_type(constraint, proposed, count, rng)] * count if count else []


def _walk_subclasses(cls: type[Operation]) -> Iterator[type[Operation]]:
    for subclass in cls.__subclasses__():
        yield subclass
        yield from _walk_subclasses(subclass)


@cache
def find_terminator(cls: type[Operation]) -> type[Operation]:
    """Return the terminator of the regions of `cls`: by its traits, or that of its dialect."""
    if trait := cls.get_trait(SingleBlockImplicitTerminator):
        return trait.op_type
    terminators = [
        other
        for other in _walk_subclasses(IRDLOperation)
        if "get_irdl_definition" in vars(other)
        and getattr(other, "name", "").startswith(f"{cls.dialect_name()}.")
        and other.has_trait(IsTerminator)
        and all(cls in parent.op_types for parent in other.get_traits_of_type(HasParent))
    ]
    if not terminators:
        raise InvalidInstanceError(f"no terminator is known for the regions of {cls.name}")
    return max(terminators, key=lambda other: bool(other.get_traits_of_type(HasParent)))
