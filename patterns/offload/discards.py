"""A `gpu.memset` of poison says that an array's elements need not be copied to the device."""

from xdsl.dialects import llvm
from xdsl.dialects.builtin import UnitAttr
from xdsl.ir import Operation, SSAValue

from vdialects.upstream.gpu.host import MemsetOp
from vdialects.upstream.types import get_memref_type

from ..builder import OpBuilder

_DISCARD = "vd.discard"
"""It keeps the meaning when a checked program replaces poison with a number."""


def build_discard(array: SSAValue, build: OpBuilder) -> None:
    poison = build(llvm.PoisonOp, type=get_memref_type(array).element_type)
    build.op(MemsetOp, [array, poison]).attributes[_DISCARD] = UnitAttr()


def is_discard(op: Operation) -> bool:
    return _DISCARD in op.attributes
