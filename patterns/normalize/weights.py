"""Rewrites the forms in which exporters store weights as dense constants.

ml_program.global @w(dense_resource<data>)
%w = ml_program.global_load_const @w          ==>    %w = arith.constant dense<...>
"""

from typing import Any

from xdsl.dialects import arith
from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation
from xdsl.rewriter import InsertPoint, Rewriter

from vdialects.errors import InputError
from vdialects.upstream.dense.resources import resolve_resources

from ..builder import OpBuilder
from ..symbols import collect_referenced_names, get_symbol_name

_GLOBAL, _LOAD = "ml_program.global", "ml_program.global_load_const"
_OPS_WITH_DATA = frozenset(("arith.constant", "llvm.mlir.global", "memref.global", _GLOBAL))


def _inline_load(load: Any, variables: dict[str | None, Operation]) -> None:
    variable = variables.get(load.global_attr.root_reference.data)
    value: Any = None if variable is None else variable.properties.get("value")
    if variable is None or "is_mutable" in variable.properties or value is None:
        raise InputError.from_op(load, f"{load.global_attr} is no immutable global with a value")
    if getattr(value, "type", None) != load.result.type:
        raise InputError.from_op(load, f"{load.global_attr} does not hold a {load.result.type}")
    build = OpBuilder.at(InsertPoint.before(load), load.location)
    load.result.replace_all_uses_with(build(arith.ConstantOp, type=value.type, value=value))
    Rewriter.erase_op(load)


def inline_weights(module: ModuleOp) -> None:
    """Resolve the resources of `module`, and remove its `ml_program` globals.

    A mutable global goes only if it is unused, as the random seed that torch-mlir prints is.
    """
    loads: list[Operation] = []
    for op in module.walk():
        if op.name in _OPS_WITH_DATA:
            resolve_resources(op)
        elif op.name == _LOAD:
            loads.append(op)
    variables = {get_symbol_name(op): op for op in module.ops if op.name == _GLOBAL}
    for load in loads:
        _inline_load(load, variables)
    for name in variables.keys() - collect_referenced_names(module) if variables else ():
        Rewriter.erase_op(variables[name])
