"""Subclasses of xDSL's ops that add MLIR's syntax or properties.

A refined op is still an instance of xDSL's class, so xDSL's patterns match it, and it prints
correctly with any printer.
"""

from collections.abc import Callable, Collection
from dataclasses import replace
from typing import Any

from xdsl.dialects.builtin import MemRefType, UnrankedMemRefType, VectorType
from xdsl.ir import Operation, OpTraits
from xdsl.irdl import (
    IRDLOperation,
    OperandDef,
    OptPropertyDef,
    ParsePropInAttrDict,
    RangeOf,
    ResultDef,
    get_accessors_from_op_def,
)
from xdsl.irdl import irdl_to_attr_constraint as constraint
from xdsl.utils.exceptions import VerifyException

_VECTOR = RangeOf(constraint(VectorType)).of_length(1)
_ANY_MEMREF = RangeOf(constraint(MemRefType | UnrankedMemRefType)).of_length(1)


def require_true(condition: object, message: str) -> None:
    """Raise `VerifyException(message)` unless `condition` is true."""
    if not condition:
        raise VerifyException(message)


def refine_op_class[Op: IRDLOperation](
    syntax: str | None = None,
    *,
    xdsl_verifier: bool = True,
    any_rank: Collection[str] = (),
    unranked: Collection[str] = (),
    traits: OpTraits | None = None,
    **optional_properties: Any,
) -> Callable[[type[Op]], type[Op]]:
    """Return a decorator for an xDSL op's subclass, which may define `parse`, `print`, `verify_`.

    `syntax` is an assembly format, and `optional_properties` gives the constraints of properties
    that xDSL lacks or restricts. Without `xdsl_verifier`, the subclass's `verify_` replaces xDSL's.
    The operands and results named in `any_rank` accept any vector, where xDSL requires rank 1.
    The memref operands named in `unranked` may be unranked. `traits` replaces xDSL's traits.
    """

    def decorate_class(cls: type[Op]) -> type[Op]:
        xdsl_class: Any = next(
            base for base in cls.__bases__ if "get_irdl_definition" in vars(base)
        )
        own_members, definition = dict(vars(cls)), xdsl_class.get_irdl_definition()
        added = optional_properties.keys() - definition.properties.keys()
        properties = {
            name: OptPropertyDef(constraint(kind)) for name, kind in optional_properties.items()
        }
        operands, results = definition.operands, definition.results
        relaxed = dict.fromkeys(any_rank, _VECTOR) | dict.fromkeys(unranked, _ANY_MEMREF)
        definition = replace(
            definition,
            operands=[(n, OperandDef(relaxed[n]) if n in relaxed else d) for n, d in operands],
            results=[(n, ResultDef(_VECTOR) if n in any_rank else d) for n, d in results],
            properties=definition.properties | properties,
            traits=definition.traits if traits is None else traits,
            options=[*definition.options, *([ParsePropInAttrDict()] if added else [])],
            accessor_names=definition.accessor_names | {name: (name, "property") for name in added},
            assembly_format=None
            if "parse" in own_members
            else syntax or definition.assembly_format,
        )

        def verify_op(op: Operation) -> None:
            if xdsl_verifier:
                _verify_without_properties(op, added, xdsl_class.verify_)
            if "verify_" in own_members:
                own_members["verify_"](op)

        for name, member in get_accessors_from_op_def(definition, verify_op).items():
            setattr(cls, name, member)
        if xdsl_verifier and not added:
            cls.verify_ = verify_op  # pyright: ignore[reportAttributeAccessIssue]
        return cls

    return decorate_class


def _verify_without_properties(
    op: Operation, names: set[str], verify: Callable[[Operation], None]
) -> None:
    """Call `verify` on `op` without the properties `names`, which xDSL rejects as unknown."""
    hidden = {name: op.properties.pop(name) for name in names if name in op.properties}
    try:
        verify(op)
    finally:
        op.properties.update(hidden)
