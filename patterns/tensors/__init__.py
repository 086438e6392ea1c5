"""Fuses ops on tensors, and replaces the tensors with memrefs."""

from xdsl.dialects.builtin import FunctionType, TensorType, UnrankedTensorType
from xdsl.ir import Attribute, Operation

TENSOR = "vd.tensor"
"""Marks an argument or a result that was a tensor: one is never written, the other is new."""
TEMPORARY = "vd.temporary"
"""Marks a `memref.alloc` that only its own block uses, and that this block frees."""


def collect_types(op: Operation) -> list[Attribute]:
    """Return the types of the values that `op` defines, and those in its signature."""
    types = [result.type for result in op.results]
    if op.regions:
        types += (x.type for region in op.regions for block in region.blocks for x in block.args)
        if isinstance(signature := op.properties.get("function_type"), FunctionType):
            types += (*signature.inputs, *signature.outputs)
    return types


def has_tensors(root: Operation) -> bool:
    """Return whether `root` holds a tensor or a `bufferization` op."""
    return any(
        op.name.startswith("bufferization.")
        or any(type.__class__ in (TensorType, UnrankedTensorType) for type in collect_types(op))
        for op in root.walk()
    )
