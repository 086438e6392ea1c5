"""Lowers xDSL's `stencil` dialect to `scf.parallel` over memrefs."""

from xdsl.dialects.builtin import FunctionType, ModuleOp
from xdsl.ir import Operation


def _is_stencil_user(op: Operation) -> bool:
    signature = op.properties.get("function_type")
    types = (*signature.inputs, *signature.outputs) if isinstance(signature, FunctionType) else ()
    return any(part.name.startswith("stencil.") for part in (op, *types))


def lower_stencils(module: ModuleOp) -> None:
    """Lower the stencils of `module`. Fields become memrefs, in function signatures too."""
    if any(map(_is_stencil_user, module.walk())):
        from .lowering import lower_module  # Most programs need not import the dialect.

        lower_module(module)
