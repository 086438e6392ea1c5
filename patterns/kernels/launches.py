"""Builds `gpu.launch` ops, and tells device code from host code."""

from collections.abc import Sequence
from typing import NamedTuple

from xdsl.dialects import gpu
from xdsl.dialects.builtin import IntegerAttr, MemRefType, i64
from xdsl.ir import Block, Operation, Region, SSAValue
from xdsl.rewriter import InsertPoint

from vdialects.upstream.gpu.attributes import PRIVATE, WORKGROUP
from vdialects.upstream.gpu.kernels import LaunchOp
from vdialects.upstream.gpu.syntax import WORKGROUP_COUNT

from ..builder import INDEX, OpBuilder

DEVICE_REGION_OPS = ("gpu.launch", "gpu.module")


class Launch(NamedTuple):
    """A new `gpu.launch`, and the values that its body may use. Axes are ordered x, y, z."""

    op: gpu.LaunchOp
    build: OpBuilder
    """Inserts before the terminator of the body."""
    block_ids: Sequence[SSAValue]
    thread_ids: Sequence[SSAValue]
    workgroup_buffers: Sequence[SSAValue]
    private_buffers: Sequence[SSAValue]


def build_launch(
    build: OpBuilder,
    grid_sizes: Sequence[SSAValue | int],
    block_sizes: Sequence[SSAValue | int],
    workgroup_types: Sequence[MemRefType] = (),
    private_types: Sequence[MemRefType] = (),
) -> Launch:
    """Build a launch with an empty body. Missing axes have size 1, and buffers get their space."""
    sizes = [
        [build.constant(n) if isinstance(n, int) else n for n in (*group, 1, 1, 1)[:3]]
        for group in (grid_sizes, block_sizes)
    ]
    buffer_types = [
        MemRefType(type.element_type, type.shape, type.layout, space)
        for types, space in ((workgroup_types, WORKGROUP), (private_types, PRIVATE))
        for type in types
    ]
    block = Block(arg_types=[*[INDEX] * 12, *buffer_types])
    names = (
        f"{name}_{axis}" for name in ("block", "thread", "blocks", "threads") for axis in "xyz"
    )
    for argument, name in zip(block.args, names, strict=False):
        argument.name_hint = name
    terminator = build.into(block).insert(gpu.TerminatorOp())
    op = LaunchOp(Region(block), sizes[0], sizes[1])
    op.attributes[WORKGROUP_COUNT] = IntegerAttr(count := len(workgroup_types), i64)
    build.insert(op)
    build_body, values = OpBuilder.at(InsertPoint.before(terminator), build.location), block.args
    buffers = values[12:]
    return Launch(op, build_body, values[:3], values[3:6], buffers[:count], buffers[count:])


def is_device_code(op: Operation) -> bool:
    """Return whether `op` is inside a `gpu.launch` or a `gpu.module`."""
    parent = op.parent_op()
    while parent is not None and parent.name not in DEVICE_REGION_OPS:
        parent = parent.parent_op()
    return parent is not None
