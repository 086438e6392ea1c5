"""The base class of ops that replace an xDSL op that is more restrictive than MLIR's."""

from collections.abc import Mapping, Sequence
from typing import ClassVar

from xdsl.dialects.builtin import TensorType, VectorType
from xdsl.ir import Attribute, Operation
from xdsl.irdl import IRDLOperation


class FallbackOp(IRDLOperation):
    """Has the op name of `XDSL_CLASS`, and is used only where `XDSL_CLASS` would not verify.

    xDSL's patterns therefore still see every op that they can handle. Ours match by name.
    """

    XDSL_CLASS: ClassVar[type[Operation]]

    @classmethod
    def is_needed(cls, types: Sequence[Attribute], properties: Mapping[str, Attribute]) -> bool:
        """Return whether `XDSL_CLASS` is insufficient. `types` lists operand, then result types."""
        return any(type.__class__ in (VectorType, TensorType) for type in types)
