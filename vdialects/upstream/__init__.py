"""The MLIR ops, attributes and syntax that xDSL lacks, under MLIR's names.

Each module lists its ops in `OPS`. Other code builds ops with `create_op` and matches them by name,
so that a class here can be deleted once xDSL provides it.
"""

from collections.abc import Mapping, Sequence
from functools import cache
from importlib import import_module
from types import ModuleType
from typing import Any, cast

from xdsl.ir import Attribute, Operation, SSAValue
from xdsl.irdl import IRDLOperation, OptPropertyDef

from ..xdsl_internals import set_op_class
from .fallback_op import FallbackOp

EXTENDED_DIALECTS = (
    "affine arith bufferization dlti func gpu linalg llvm math memref scf tensor vector"
).split()
_GPU_TARGET_DIALECTS = ("nvvm", "rocdl", "spirv")


def _import_ops(dialect: str) -> ModuleType:
    """Import the module that lists the ops of `dialect`: `<dialect>` or `<dialect>.ops`."""
    module = import_module(f"{__name__}.{dialect}")
    return import_module(f"{module.__name__}.ops") if hasattr(module, "__path__") else module


@cache
def load_op_classes(dialect: str) -> Mapping[str, type[Operation]]:
    """Return the op classes added to `dialect`, by name. They load lazily, like xDSL's dialects."""
    if dialect not in EXTENDED_DIALECTS:
        return {}
    return {op.name: op for op in _import_ops(dialect).OPS}


@cache
def load_attribute_classes(dialect: str) -> Mapping[str, type[Attribute]]:
    """Return the attribute classes that the module of `dialect` lists in `ATTRIBUTES`, by name."""
    if dialect in _GPU_TARGET_DIALECTS:
        return load_attribute_classes("gpu")
    if dialect not in EXTENDED_DIALECTS:
        return {}
    if dialect == "llvm":
        return import_module(f"{__name__}.llvm.attributes").ATTRIBUTES
    module = _import_ops(dialect)
    return {attribute.name: attribute for attribute in getattr(module, "ATTRIBUTES", ())}


def _collect_default_properties(cls: type[Operation]) -> dict[str, Attribute]:
    """Return the defaults that xDSL's parser fills in. It leaves an optional property absent."""
    if not issubclass(cls, IRDLOperation):
        return {}
    return {
        name: definition.default_value
        for name, definition in cls.get_irdl_definition().properties.items()
        if definition.default_value is not None and not isinstance(definition, OptPropertyDef)
    }


@cache
def _resolve_op_class(cls: type[Operation]) -> tuple[type[Operation], dict[str, Attribute]]:
    """Return the class to instantiate for `cls`, and the default values of its properties."""
    own_class = load_op_classes(cls.dialect_name()).get(cls.name, cls)
    defaults = _collect_default_properties(cls)
    return own_class if issubclass(own_class, (FallbackOp, cls)) else cls, defaults


@cache
def find_flat_op_class(cls: type[Operation]) -> tuple[type[Operation], dict[str, Attribute]] | None:
    """Return the class and default properties for `create_flat_op`, if it may create `cls`."""
    own_class, defaults = _resolve_op_class(cls)
    if not issubclass(own_class, IRDLOperation) or issubclass(own_class, FallbackOp):
        return None
    definition = own_class.get_irdl_definition()
    is_standard = (
        own_class.__post_init__ is IRDLOperation.__post_init__
        and cast(Any, own_class.create).__func__ is cast(Any, Operation.create).__func__
        and not definition.attributes
        and _collect_default_properties(own_class).keys() <= defaults.keys()
    )
    return (own_class, defaults) if is_standard else None


def refine_nested_ops(root: Operation) -> None:
    """Give each xDSL op in `root` its refined subclass, if any, so that it prints MLIR's syntax."""
    for op in root.walk():
        own_class = load_op_classes(op.name.partition(".")[0]).get(op.name)
        if own_class is not None and issubclass(own_class, type(op)):
            set_op_class(op, own_class)


def create_op(
    cls: type[Operation],
    operands: Sequence[SSAValue] = (),
    result_types: Sequence[Attribute] = (),
    properties: Mapping[str, Attribute] = {},
    **kwargs: Any,
) -> Operation:
    """Create an op like `cls.create`, with default properties, in the class that its types need."""
    cls, defaults = _resolve_op_class(cls)
    if issubclass(cls, FallbackOp):
        types = [*(operand.type for operand in operands), *result_types]
        cls = cls if cls.is_needed(types, properties) else cls.XDSL_CLASS
    return cls.create(
        operands=operands,
        result_types=result_types,
        properties={**defaults, **properties},
        **kwargs,
    )
