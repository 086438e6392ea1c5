"""Validates the patterns of rules."""

from collections.abc import Iterator, Sequence
from math import inf
from typing import Any, cast

from xdsl.dialects.builtin import IndexType, bf16, f16, f32, f64, i1, i32, i64
from xdsl.ir import Attribute, Operation, ParametrizedAttribute
from xdsl.irdl import IRDLOperation, Variadicity

from ..properties import convert_property, get_declared_properties, is_valid_property
from .declarations import (
    find_declared_type,
    get_result_count,
    has_segment_sizes,
    list_type_constraints,
)
from .terms import PREDICATES, Constant, Exact, Term, TypePattern, Variable, Variadic

Pattern = Term | type[Operation]
"""An op class matches any op with the same name."""

RESERVED_NAMES = ("root", "build")
# The matcher nests an `if` for each test, and has a path for each commutative operand order.
_MAX_OPERANDS_AND_PROPERTIES = 40
_MAX_COMMUTATIVE_OPS = 8
_TYPE_PART = "part of a type"


def collect_captures(pattern: Pattern) -> Iterator[tuple[str, str]]:
    """Yield the name of each variable in `pattern`, and the kind of object that it captures."""
    for term in pattern.walk_terms() if isinstance(pattern, Term) else ():
        args = (arg for region in term.regions for arg in region.args or ())
        for part in (term, term.variable, *term.inputs, *args):
            if isinstance(part, Variable):
                yield part.name, "value"
            elif isinstance(part, Variadic):
                yield part.name, "tuple of values"
            elif isinstance(part, Constant) and isinstance(part.value, Variable):
                yield part.value.name, "number or property"
            yield from _collect_type_captures(getattr(part, "type", None), "type")
        for part in term.properties.values():
            if isinstance(part, Exact):
                yield from _collect_type_captures(part.type, "type")
                part = part.value
            if isinstance(part, Variable):
                yield part.name, "number or property"
        for region in term.regions:
            if isinstance(region.block, Variable):
                yield region.block.name, "block"


def _collect_type_captures(part: Any, kind: str) -> Iterator[tuple[str, str]]:
    if isinstance(part, Variable | Variadic):
        yield part.name, kind
    elif isinstance(part, TypePattern):
        yield from _collect_type_captures(list(part.parts.values()), _TYPE_PART)
    elif isinstance(part, list | tuple):
        for member in cast(Sequence[Any], part):
            yield from _collect_type_captures(member, kind)


def find_pattern_errors(pattern: object) -> Iterator[str]:
    """Yield an error message for each way in which `pattern` is malformed."""
    if not isinstance(pattern, Term):
        if not (isinstance(pattern, type) and issubclass(pattern, Operation)):
            yield f"a pattern is a term or an op class, not {pattern!r}"
        return
    terms = list(pattern.walk_terms())
    for term in terms:
        yield from _find_term_errors(term)
        yield from _find_property_errors(term)
        yield from _find_type_errors(term)
    kinds: dict[str, str] = {}
    for name, kind in collect_captures(pattern):
        if name in RESERVED_NAMES:
            yield f"no variable may be called {name}"
        pair = {kinds.setdefault(name, kind), kind}
        if len(pair) > 1 and not (_TYPE_PART in pair and pair & {"type", "number or property"}):
            yield f"{name} captures both a {kinds[name]} and a {kind}"
    if (
        part_count := sum(len(t.inputs) + len(t.properties) for t in terms)
    ) > _MAX_OPERANDS_AND_PROPERTIES:
        yield (
            f"the pattern has {part_count} operands and properties; the limit is "
            f"{_MAX_OPERANDS_AND_PROPERTIES}"
        )
    if (commutative_count := sum(term.commutative for term in terms)) > _MAX_COMMUTATIVE_OPS:
        yield (
            f"the pattern has {commutative_count} commutative ops; the limit is "
            f"{_MAX_COMMUTATIVE_OPS}"
        )


def _find_term_errors(term: Term) -> Iterator[str]:
    name, operand_count = term.op.name, len(term.operands)
    for operand in term.inputs:
        if not isinstance(operand, Variable | Variadic | Constant | Term):
            yield f"an operand of {name} is {operand!r}, not a variable, a number or a term"
    sequences = [*term.groups] if has_segment_sizes(term.op) else [term.operands]
    sequences += (part for region in term.regions for part in (region.operands, region.args or ()))
    if any(sum(isinstance(part, Variadic) for part in parts) > 1 for parts in sequences):
        yield f"{name} has two variadic patterns in one list of values"
    if term.result_index and not 0 < term.result_index < (get_result_count(term.op) or inf):
        yield f"{name} has no result {term.result_index}"
    if term.commutative and any(isinstance(part, Variadic) for part in term.operands[:2]):
        yield f"{name} cannot be commutative in a variadic pattern"
    if term.commutative and operand_count < 2:
        yield f"{name} needs two operands to be commutative, but has {operand_count}"
    if not issubclass(term.op, IRDLOperation):
        return
    definition = term.op.get_irdl_definition()
    operands = [operand for _, operand in definition.operands]
    min_count = sum(operand.variadicity is Variadicity.SINGLE for operand in operands)
    is_variadic = any(operand.variadicity is Variadicity.VARIADIC for operand in operands)
    star_count = sum(isinstance(operand, Variadic) for operand in term.operands)
    if len(term.regions) > len(definition.regions):
        yield f"{name} has {len(definition.regions)} regions, not {len(term.regions)}"
    if term.group_sizes is not None and len(term.group_sizes) != len(operands):
        yield f"{name} takes {len(operands)} operands or lists, not {len(term.group_sizes)}"
    if (operand_count < min_count and not star_count) or (
        operand_count - star_count > len(operands) and not is_variadic
    ):
        yield (
            f"{name} takes {'at least ' * (min_count < len(operands))}{min_count} operands, not "
            f"{operand_count}"
        )


def _find_property_errors(term: Term) -> Iterator[str]:
    op_name, declared = term.op.name, get_declared_properties(term.op)
    for name, expected in term.properties.items():
        if isinstance(expected, Exact) or not issubclass(term.op, IRDLOperation):
            continue
        if name not in declared:
            yield f"{op_name} has no property {name}; it has {', '.join(declared) or 'none'}"
        elif name == "predicate" and op_name in PREDICATES and not isinstance(expected, Variable):
            names = PREDICATES[op_name]
            if not isinstance(expected, Attribute) and expected not in range(len(names)):
                yield f"{op_name} has no predicate {expected}; it has {', '.join(names)}"
        elif not isinstance(expected, Variable | None) and not _can_hold(term.op, name, expected):
            bases = sorted(declared[name][0].constr.get_bases() or (), key=lambda base: base.name)
            members = [str(member) for base in bases for member in getattr(base, "enum_type", ())]
            hint = f"; it takes {', '.join(members)}" if members else ""
            yield f"{name} of {op_name} cannot be {expected!r}{hint}"


def _can_hold(cls: type[Operation], name: str, data: object) -> bool:
    try:
        attribute = convert_property(cls, name, data)
    except TypeError:
        return False
    return attribute is None or is_valid_property(cls, name, attribute)


def _find_type_errors(term: Term) -> Iterator[str]:
    """Yield an error for each operand or result whose type the op's definition excludes."""
    name, result_count = term.op.name, get_result_count(term.op)
    if isinstance(term.type, tuple):
        types = dict(enumerate(cast(Sequence[Any], term.type)))  # pyright: ignore[reportUnknownMemberType]
        if result_count not in (None, len(types)):
            yield f"{name} has {result_count} results, not {len(types)}"
    else:
        types = {term.result_index: term.type}
        if result_count == 0 and (term.type is not None or term.variable is not None):
            yield f"{name} has no result"
    for index, type in types.items():
        yield from _find_type_pattern_errors(type)
        if not _can_have_type(term.op, "results", index, type):
            yield f"the result of {name} cannot have type {type}"
    for part in term.inputs:
        if isinstance(part, Variable | Constant):
            yield from _find_type_pattern_errors(part.type)
        elif isinstance(part, Term) and get_result_count(part.op) == 0:
            yield f"{part.op.name} has no result, so it cannot be an operand"
    for index, operand in enumerate(term.operands):
        if isinstance(operand, Variadic):
            break
        if not _can_be_operand(term.op, index, operand):
            is_boolean = find_declared_type(term.op, "operands", index) == i1
            hint = "; write True or False for an i1" * (
                is_boolean and isinstance(operand, Constant)
            )
            yield f"operand {index} of {name} cannot be {operand}{hint}"


def _find_type_pattern_errors(type: object) -> Iterator[str]:
    if not isinstance(type, Attribute | Variable | TypePattern | None):
        yield f"a type is an attribute, a variable or type_like(...), not {type!r}"
    if not isinstance(type, TypePattern):
        return
    is_parametrized = issubclass(cast(Any, type.cls), ParametrizedAttribute)
    names = dict(type.cls.get_irdl_definition().parameters) if is_parametrized else {}
    for name, part in type.parts.items():
        members = cast(Sequence[Any], part) if isinstance(part, list | tuple) else [part]
        if name not in names:
            yield f"{type.cls.name} has no parameter {name}; it has {', '.join(names) or 'none'}"
        if sum(isinstance(member, Variadic) for member in members) > 1:
            yield f"{name} of {type.cls.name} has two variadic patterns"
        for member in members:
            if isinstance(member, TypePattern):
                yield from _find_type_pattern_errors(member)


def _can_have_type(cls: type[Operation], kind: str, index: int, type: object) -> bool:
    if not isinstance(type, Attribute | TypePattern):
        return True
    constraints = list_type_constraints(cls, kind, index)
    if isinstance(type, Attribute):
        return any(constraint.verifies(type) for constraint in constraints)
    bases = (constraint.get_bases() for constraint in constraints)
    return any(b is None or any(issubclass(base, type.cls) for base in b) for b in bases)


def _can_be_operand(cls: type[Operation], index: int, operand: Any) -> bool:
    def accepts_any(*types: object) -> bool:
        return any(_can_have_type(cls, "operands", index, type) for type in types)

    if not accepts_any(getattr(operand, "type", None)):
        return False
    if isinstance(operand, Term):
        return accepts_any(find_declared_type(operand.op, "results", operand.result_index))
    if not isinstance(operand, Constant) or isinstance(number := operand.value, Variable | bool):
        return True
    if (operand.type or find_declared_type(cls, "operands", index)) == i1:
        return number in (0, -1)
    return (
        number % 1 == 0
        or accepts_any(f32, f64, f16, bf16)
        or not accepts_any(i32, i64, IndexType())
    )
