"""Replaces one kind of type throughout a module, and rewrites the ops that depend on it."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

from xdsl.dialects import func, memref
from xdsl.dialects.builtin import (
    FunctionType,
    MemRefType,
    ModuleOp,
    StringAttr,
    UnrankedMemRefType,
    VectorType,
)
from xdsl.ir import Attribute, SSAValue
from xdsl.rewriter import InsertPoint, Rewriter

from ...builder import OpBuilder
from ...symbols import has_body

type TypeMap = Callable[[Attribute], Attribute | None]
"""Returns the replacement of a type, or None for any other kind of type."""


class SourceTypes(NamedTuple):
    """The types that an op had before they were replaced."""

    operands: Sequence[Any]
    results: Sequence[Any]


type OpRewriter = Callable[[Any, SourceTypes, OpBuilder], Sequence[SSAValue] | None]
"""Builds the replacement of a retyped op and returns its results, or returns None to keep it."""


def _convert_signature(type: FunctionType, map_type: TypeMap) -> FunctionType:
    inputs, outputs = ([convert_type(t, map_type) for t in x] for x in (type.inputs, type.outputs))
    return FunctionType.from_lists(inputs, outputs)


def convert_type(type: Any, map_type: TypeMap) -> Any:
    """Apply `map_type` to `type`, or else to the types that it contains."""
    if (mapped := map_type(type)) is not None:
        return mapped
    if type.__class__ is FunctionType:
        return _convert_signature(type, map_type)
    if type.__class__ in (MemRefType, UnrankedMemRefType, VectorType):
        element = convert_type(type.element_type, map_type)
        return type.new([element if x is type.element_type else x for x in type.parameters])
    return type


def replace_types(module: ModuleOp, map_type: TypeMap, rewrite_op: OpRewriter) -> None:
    """Convert every type in `module`, and call `rewrite_op` on each op whose types changed."""
    ops = {op: SourceTypes(op.operand_types, op.result_types) for op in module.body.walk()}
    for op in ops:
        arguments = [x for region in op.regions for block in region.blocks for x in block.args]
        for value in (*op.results, *arguments):
            if (type := convert_type(value.type, map_type)) != value.type:
                Rewriter.replace_value_with_new_type(value, type)
        if isinstance(op, func.FuncOp):
            op.function_type = _convert_signature(op.function_type, map_type)
        elif isinstance(op, memref.GlobalOp):
            op.type = convert_type(op.type, map_type)
    for op, types in ops.items():
        if types != (op.operand_types, op.result_types):
            build = OpBuilder.at(InsertPoint.before(op), op.location)
            if (results := rewrite_op(op, types, build)) is not None:
                Rewriter.replace_op(op, (), results)


def list_functions(module: ModuleOp, type_class: type[Attribute]) -> list[func.FuncOp]:
    """Return the functions that take or return a `type_class`."""
    return [
        op
        for op in module.ops
        if isinstance(op, func.FuncOp)
        and any(
            isinstance(t, type_class) for t in (*op.function_type.inputs, *op.function_type.outputs)
        )
    ]


def hide_definitions(functions: Iterable[func.FuncOp]) -> None:
    """Make the definitions among `functions` private, since their ABI will differ from MLIR's."""
    for function in filter(has_body, functions):
        function.sym_visibility = StringAttr("private")
