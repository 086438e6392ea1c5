"""Reads and sets fast-math flags on the ops of any dialect."""

from collections.abc import Sequence
from functools import cache

from xdsl.dialects.utils import FastMathAttrBase, FastMathFlag
from xdsl.ir import Attribute, Operation
from xdsl.irdl import IRDLOperation

Flags = frozenset[str]
NO_FLAGS: Flags = frozenset()
POISON_GENERATING_FLAGS: Flags = frozenset(("nnan", "ninf"))
"""The flags that make the result poison if an operand or the result is NaN or infinite."""
VALUE_ASSUMPTION_FLAGS: Flags = POISON_GENERATING_FLAGS | {"nsz"}
"""The flags that describe an op's own operands and result, and no intermediate value."""


@cache
def find_flags_property(cls: type[Operation]) -> tuple[str, type[FastMathAttrBase]] | None:
    """Return the name and attribute class of the fast-math property of `cls`, if it has one."""
    if issubclass(cls, IRDLOperation):
        for name, definition in cls.get_irdl_definition().properties.items():
            for base in definition.constr.get_bases() or ():
                if issubclass(base, FastMathAttrBase):
                    return name, base
    return None


@cache
def _get_flag_names(flags: frozenset[FastMathFlag]) -> Flags:
    return frozenset(flag.value for flag in flags)


def get_fast_math_flags(op: Operation) -> Flags:
    """Return the fast-math flags of `op`, in any dialect."""
    if (property_definition := find_flags_property(op.__class__)) is None:
        return NO_FLAGS
    attribute = op.properties.get(property_definition[0])
    data = getattr(attribute, "data", None)
    return _get_flag_names(data) if data.__class__ is frozenset else NO_FLAGS


def intersect_flags(ops: Sequence[Operation]) -> Flags:
    """Return the flags that all of `ops` have, ignoring ops that cannot carry flags."""
    shared: Flags | None = None
    for op in ops:
        if find_flags_property(op.__class__) is not None:
            flags = get_fast_math_flags(op)
            shared = flags if shared is None or shared is flags else shared & flags
    return shared or NO_FLAGS


@cache
def make_flag_properties(cls: type[Operation], flags: Flags) -> dict[str, Attribute]:
    """Return the properties that set `flags` on a new op of `cls`, if it can carry flags."""
    if (property_definition := find_flags_property(cls)) is None:
        return {}
    name, attribute_class = property_definition
    return {name: attribute_class(tuple(map(FastMathFlag, sorted(flags))))}
