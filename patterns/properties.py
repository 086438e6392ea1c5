"""Converts Python data to the properties and attributes that an op's definition declares."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache, lru_cache
from typing import Any, cast

from xdsl.dialects.builtin import (
    ArrayAttr,
    DenseArrayBase,
    IndexType,
    IntAttr,
    IntegerAttr,
    IntegerType,
    LocationAttr,
    Signedness,
    SymbolRefAttr,
    UnitAttr,
    UnknownLoc,
    bf16,
    f16,
    f32,
    f64,
    i1,
    i32,
    i64,
)
from xdsl.dialects.utils import BitEnumAttribute, EnumAttribute
from xdsl.ir import Attribute, Operation, Region, SSAValue
from xdsl.irdl import AttrOrPropDef, IRDLOperation, OpDef
from xdsl.utils.exceptions import VerifyException

from vdialects.upstream import create_op, find_flat_op_class, load_op_classes
from vdialects.upstream.constants import create_float_attribute
from vdialects.xdsl_internals import create_flat_op

from .attributes import convert_to_attribute, create_constant_attribute

_UNKNOWN_LOCATION = UnknownLoc()
_FLOAT_TYPES = (f64, f32, f16, bf16)
_CONVERSION_ERRORS = (VerifyException, ValueError, TypeError, OverflowError, AttributeError)


@cache
def list_definitions(cls: type[Operation]) -> tuple[OpDef, ...]:
    """Return the definitions of `cls` and of our class with the same op name, if there is one."""
    classes = dict.fromkeys((cls, load_op_classes(cls.dialect_name()).get(cls.name, cls)))
    return tuple(c.get_irdl_definition() for c in classes if issubclass(c, IRDLOperation))


@cache
def get_declared_properties(cls: type[Operation]) -> Mapping[str, tuple[AttrOrPropDef, ...]]:
    """Return the declarations of each property and attribute of the ops named like `cls`."""
    declared: dict[str, tuple[AttrOrPropDef, ...]] = {}
    for definition in list_definitions(cls):
        for name, declaration in (*definition.properties.items(), *definition.attributes.items()):
            declared[name] = (*declared.get(name, ()), declaration)
    return declared


@cache
def _get_attribute_names(cls: type[Operation]) -> frozenset[str]:
    definitions = list_definitions(cls)
    names = frozenset(name for definition in definitions for name in definition.attributes)
    return names.difference(*(definition.properties for definition in definitions))


@cache
def _is_attribute_class(cls: type) -> bool:
    """Cached, because `isinstance` is slow for an abstract base class."""
    return issubclass(cls, Attribute)


def is_valid_property(cls: type[Operation], name: str, attribute: Attribute) -> bool:
    """Return whether `cls` accepts `attribute` as its declared property `name`."""
    return any(d.constr.verifies(attribute) for d in get_declared_properties(cls)[name])


def convert_property(
    cls: type[Operation],
    name: str,
    data: object,
    result_types: Sequence[Attribute] = (),
    previous: Attribute | None = None,
) -> Attribute | None:
    """Return `data` as the attribute that `cls` declares for `name`, or None for an absent one.

    Where the declaration allows several types, a number takes that of the result if the two are
    tied, or else that of `previous`. Data that no declared form can hold is converted by
    `convert_to_attribute`, so that the op's verifier reports it.
    """
    if data is None or _is_attribute_class(data.__class__):
        return cast(Any, data)
    if (declarations := get_declared_properties(cls).get(name)) is None:
        return convert_to_attribute(data)
    preferred_type = getattr(previous, "type", None) or getattr(previous, "elt_type", None)
    if result_types and declarations[0].constr.variables():
        preferred_type = result_types[0]
        with suppress(AssertionError, *_CONVERSION_ERRORS):
            constant = create_constant_attribute(cast(Any, data), preferred_type)
            if is_valid_property(cls, name, constant):
                return constant
    if isinstance(data, list | set):
        data = tuple(cast(Any, data))
    # Equal floats may differ in their bits, so they are not cached.
    members = cast(tuple[object, ...], data) if isinstance(data, tuple) else (data,)
    has_float = any(isinstance(member, float) for member in members)
    convert = _convert_declared.__wrapped__ if has_float else _convert_declared
    return convert(cls, name, cast(Any, data), preferred_type)


@lru_cache(maxsize=4096, typed=True)
def _convert_declared(
    cls: type[Operation], name: str, data: Any, preferred_type: Attribute | None
) -> Attribute | None:
    declarations = get_declared_properties(cls)[name]
    bases = {base for d in declarations for base in d.constr.get_bases() or ()}
    if bases == {UnitAttr} and isinstance(data, bool):
        return UnitAttr() if data else None
    for create, *arguments in _propose_constructors(data, bases, preferred_type):
        with suppress(*_CONVERSION_ERRORS):
            if is_valid_property(cls, name, attribute := create(*arguments)):
                return attribute
    return _convert_member(data)


def _propose_constructors(
    data: Any, bases: set[type[Attribute]], preferred_type: Attribute | None
) -> Iterator[tuple[Any, ...]]:
    """Yield each function that may convert `data`, followed by its arguments."""
    for base in bases:
        if issubclass(base, EnumAttribute | BitEnumAttribute):
            yield _create_enum_attribute, base, data
    if isinstance(data, str):
        yield convert_to_attribute, data
        yield SymbolRefAttr, data
    elif isinstance(data, int | float):
        for type in _generate_number_types((data,), preferred_type):
            yield _create_number_attribute, data, type
        yield from [(IntAttr, data)] * isinstance(data, int)
    elif isinstance(data, Sequence):
        members = cast(Sequence[Any], data)
        yield _create_array_attribute, members, None
        for type in _generate_number_types(members, preferred_type):
            if ArrayAttr in bases:
                yield _create_array_attribute, members, type
            else:
                yield DenseArrayBase.from_list, type, members


def _generate_number_types(
    numbers: Sequence[object], preferred_type: Attribute | None
) -> Iterator[Attribute]:
    if preferred_type is not None:
        yield preferred_type
    if all(isinstance(number, int) for number in numbers):
        yield from [i1] * any(isinstance(number, bool) for number in numbers)
        yield from (i64, i32, IndexType())
        for width in (64, 32, 16, 8, 1, 128, *range(2, 64)):
            yield from (IntegerType(width, signedness) for signedness in Signedness)
    yield from _FLOAT_TYPES


def _create_number_attribute(number: float, type: Attribute) -> Attribute:
    if not isinstance(type, IntegerType | IndexType):
        return create_float_attribute(float(number), type)
    if not isinstance(number, int):
        raise TypeError(number)
    if type == i64:
        return convert_to_attribute(number)
    return IntegerAttr(int(number), cast(IntegerType, type))


def _create_array_attribute(members: Sequence[Any], type: Attribute | None) -> Attribute:
    """Create an array of numbers of `type`, or without `type`, of attributes and strings."""
    if type is not None:
        return ArrayAttr([_create_number_attribute(member, type) for member in members])
    if not members or not all(isinstance(member, Attribute | str) for member in members):
        raise TypeError(members)
    return ArrayAttr(list(map(convert_to_attribute, members)))


def _create_enum_attribute(base: Any, data: Any) -> Attribute:
    if issubclass(base, EnumAttribute):
        return cast(Any, base)(base.enum_type(data))
    if data in (base.none_value, base.all_value):
        return base(data)
    return base(map(base.enum_type, [data] if isinstance(data, str) else data))


def _convert_member(data: Any) -> Attribute:
    """Convert `data`, which no declaration accepts, to an attribute that shows it."""
    if isinstance(data, float):
        return create_float_attribute(data, f64)
    if isinstance(data, tuple | frozenset):
        members = cast(Sequence[Any], data)
        if not all(isinstance(member, int) for member in members):
            return ArrayAttr(list(map(_convert_member, members)))
    return convert_to_attribute(cast(object, data))


def create_op_from_data(
    cls: type[Operation],
    operands: Sequence[SSAValue],
    types: Sequence[Attribute],
    data: Mapping[str, Any],
    location: LocationAttr | None = None,
    regions: Sequence[Region] = (),
) -> Operation:
    """Create an op with each item of `data` as the property or attribute that `cls` declares."""
    properties: dict[str, Attribute] = {}
    for name, value in data.items():
        if (attribute := convert_property(cls, name, value, types)) is not None:
            properties[name] = attribute
    if not regions and (flat := find_flat_op_class(cls)) is not None:
        location = _UNKNOWN_LOCATION if location is None else location
        return create_flat_op(flat[0], operands, types, flat[1] | properties, location)
    attributes = {
        n: properties.pop(n) for n in sorted(_get_attribute_names(cls)) if n in properties
    }
    return create_op(
        cls, operands, types, properties, attributes=attributes, location=location, regions=regions
    )
