"""The pass `vd-bufferize`."""

from dataclasses import dataclass
from typing import Any

from xdsl.context import Context
from xdsl.dialects.builtin import FunctionType, ModuleOp, NoneAttr, TensorType, UnrankedTensorType

from vdialects.errors import UnsupportedError
from vdialects.upstream import refine_nested_ops
from vdialects.upstream.verifier import verify_module

from ..amdgpu_lib.source_folds import fold_source_powers
from ..engine import RulePipeline, RuleSet, apply_greedily
from ..normalize.desugaring.function_values import lower_function_values
from ..normalize.weights import inline_weights
from ..stencils import lower_stencils
from ..symbols import has_body
from . import collect_types, has_tensors
from .reuse import reuse_buffers
from .unranked import replace_unranked_tensors


def _convert_unusual_types(module: ModuleOp) -> None:
    """Remove function values and unranked tensors, and reject tensors with an encoding."""
    classes = set[object]()
    for op in module.walk():
        for type in collect_types(op):
            tensor: Any = type
            classes.add(type.__class__)
            if type.__class__ is TensorType and tensor.encoding != NoneAttr():
                cause = "tensors with an encoding, such as sparse ones, are not supported"
                raise UnsupportedError.from_op(op, f"{type}: {cause}; remove the encoding")
    if FunctionType in classes:
        lower_function_values(module)
    if UnrankedTensorType in classes:
        replace_unranked_tensors(module)


def bufferize_module(module: ModuleOp, *, fuse: bool) -> None:
    """Replace the tensors of `module` with memrefs, and leave `reuse_buffers` to the caller."""
    fold_source_powers(module)  # Every pipeline starts with this function.
    inline_weights(module)
    if not has_tensors(module):
        return
    lower_stencils(module)  # Their cells may be tensors.
    # xDSL's `linalg` is slow to import.
    from ..normalize import generalization
    from . import decomposition, indexing
    from .bufferization.functions import bufferize_functions
    from .fusion.stages import fuse_ops
    from .inlining import inline_tensor_calls
    from .size_checks import check_sizes, merge_equal_sizes

    _convert_unusual_types(module)
    refine_nested_ops(module)
    verify_module(module)
    if fuse:
        inline_tensor_calls(module)
    functions = [op for op in module.ops if has_body(op) and has_tensors(op)]
    for function in functions:
        apply_greedily(generalization.RULES + decomposition.RULES + indexing.RULES, function)
        check_sizes(function)
        if fuse:
            fuse_ops(function)
            merge_equal_sizes(function)
        apply_greedily(RuleSet([]), function)
    bufferize_functions(module)
    for function in functions:
        apply_greedily(RuleSet([]), function)
    refine_nested_ops(module)


@dataclass(frozen=True)
class BufferizePass(RulePipeline):
    """Fuse the ops on tensors, and replace the tensors with memrefs, in signatures too."""

    name = "vd-bufferize"
    fuse: bool = True
    """Apply the fusion rules first."""
    reuse: bool = True
    """Share buffers now. Otherwise `vd-lower-to-llvm` does, after the loops are optimised."""

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        bufferize_module(op, fuse=self.fuse)
        if self.reuse:
            reuse_buffers(op)
