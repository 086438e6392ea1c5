"""Allocates, copies, moves and frees the buffers of one function."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from math import prod
from typing import Any

from xdsl.dialects import memref
from xdsl.dialects.builtin import DYNAMIC_INDEX, AnyFloat, IntegerType, UnitAttr
from xdsl.dialects.linalg.ops import CopyOp
from xdsl.ir import Block, BlockArgument, Operation, SSAValue
from xdsl.rewriter import InsertPoint, Rewriter

from vdialects.upstream import refine_nested_ops
from vdialects.upstream.types import get_memref_type

from ...builder import INDEX, OpBuilder
from ...llvm_builder.descriptor import get_element_byte_count
from ...normalize.linalg import SIZES_CHECKED
from .. import TEMPORARY
from ..shapes import get_scalar_type, get_shape, is_undefined, select_dynamic_sizes
from ..sizes import collect_fixed_size_results, create_builder_after
from .arrays import Array, Buffer, Sizes, convert_type
from .liveness import Liveness

_MAX_STACK_BYTES = 4096
"""A temporary of up to this size is a `memref.alloca`, which costs no call."""


@dataclass(eq=False)
class Frame:
    """A block that is being converted."""

    block: Block
    scope: Block
    """The innermost function or loop body around it. A loop may not overwrite outer buffers."""
    buffers: list[Buffer] = field(default_factory=list[Buffer])
    """The buffers that it owns."""

    @property
    def terminator(self) -> Operation:
        assert self.block.last_op is not None
        return self.block.last_op

    def adopt_buffer(self, array: SSAValue) -> Buffer:
        """Take the ownership of the memref `array`."""
        self.buffers.append(buffer := Buffer(array, self.scope, self.block))
        return buffer

    def can_move(self, array: Array) -> bool:
        return array.is_dense and array.buffer.owner is self.block and not array.buffer.is_moved


def create_builder(op: Operation) -> OpBuilder:
    return OpBuilder.at(InsertPoint.before(op), op.location)


def build_memref_sizes(array: SSAValue, build: OpBuilder) -> Sizes:
    return tuple(
        build(memref.DimOp, array, build.constant(axis), type=INDEX) if n == DYNAMIC_INDEX else n
        for axis, n in enumerate(get_shape(array))
    )


def build_allocation(
    cls: type[memref.AllocOp | memref.AllocaOp], like: SSAValue, sizes: Sizes, build: OpBuilder
) -> SSAValue:
    """Build a row-major memref of `sizes`, with the element type and static shape of `like`."""
    dynamic = select_dynamic_sizes(get_shape(like), sizes, build)
    element: Any = get_scalar_type(like)
    op = cls.get(element, shape=get_shape(like), dynamic_sizes=dynamic)
    op.results[0].name_hint = like.name_hint
    return build.insert(op).results[0]


def build_copy(
    source: SSAValue, target: SSAValue, build: OpBuilder, *, checked: bool = True
) -> None:
    """Copy between memrefs. Unlike `memref.copy`, this can join a loop nest.

    `checked` says that their sizes are known to be equal.
    """
    if not isinstance(get_scalar_type(source), AnyFloat | IntegerType):  # As xDSL's op requires.
        build.insert(memref.CopyOp(source, target))
        return
    op = CopyOp((source,), (target,), (), {SIZES_CHECKED: UnitAttr()} if checked else {})
    refine_nested_ops(build.insert(op))


def _is_small(array: SSAValue) -> bool:
    shape, type = get_shape(array), get_memref_type(array)
    is_static = DYNAMIC_INDEX not in shape
    return is_static and prod(shape) * get_element_byte_count(type) <= _MAX_STACK_BYTES


def _can_hoist(allocation: Operation, loop: Operation) -> bool:
    """Return whether `allocation` has invariant sizes, which are valid even if it never runs."""
    sizes = [size.owner for size in allocation.operands]
    return all(isinstance(op, memref.DimOp) and not loop.is_ancestor(op) for op in sizes)


class State:
    """The array of each tensor so far. Replaced ops stay until `erase_tensors`, for liveness."""

    def __init__(
        self,
        function: Operation,
        convert_op: Callable[[State, Operation, Frame], None],
        globals: dict[int, str],
        exposed_copies: list[Operation],
    ) -> None:
        self.globals = globals
        """The name of the global that holds each constant, by the `id` of its attribute."""
        self.exposed_copies = exposed_copies
        """The allocations that `bufferization.to_buffer` gave to the program."""
        self.fixed_size_results = collect_fixed_size_results(function)
        self.arrays: dict[SSAValue, Array] = {}
        self.replaced_ops: list[Operation] = []
        self._replaced_arguments: list[BlockArgument] = []
        self._liveness = Liveness(function, self.arrays)
        self._convert_op = convert_op

    def convert_block(self, frame: Frame) -> None:
        """Convert the ops of `frame`, but for its terminator."""
        for op in list(frame.block.ops)[:-1]:
            self._convert_op(self, op, frame)

    def bind_array(self, tensor: SSAValue, array: Array) -> None:
        self.arrays[tensor] = array
        array.buffer.tensors.append(tensor)

    def bind_buffer(self, tensor: SSAValue, buffer: Buffer, sizes: Sizes | None = None) -> None:
        """Make all of `buffer` the array of `tensor`. Without `sizes`, its memref gives them."""
        if sizes is None:
            sizes = build_memref_sizes(buffer.memref, create_builder_after(buffer.memref))
        buffer.memref.name_hint = buffer.memref.name_hint or tensor.name_hint
        self.bind_array(tensor, Array(buffer.memref, sizes, buffer))

    def add_argument(self, tensor: BlockArgument, like: SSAValue | None = None) -> BlockArgument:
        """Add the memref argument that replaces `tensor`, with the type of `like` if given."""
        self._replaced_arguments.append(tensor)
        type = convert_type(tensor.type) if like is None else like.type
        return tensor.block.insert_arg(type, tensor.index)

    def can_overwrite(self, array: Array, op: Operation, frame: Frame) -> bool:
        """Return whether `op` may write `array`, as far as the other ops are concerned."""
        is_writable = array.buffer.scope is frame.scope and not array.buffer.is_moved
        return is_writable and not self._liveness.is_read_later(array, op)

    def allocate_array(self, like: SSAValue, sizes: Sizes, op: Operation, frame: Frame) -> Array:
        array = build_allocation(memref.AllocOp, like, sizes, create_builder(op))
        return Array(array, sizes, frame.adopt_buffer(array))

    def copy_tensor(self, tensor: SSAValue, op: Operation, frame: Frame) -> Array:
        """Copy `tensor` to a new buffer, before `op`."""
        source = self.arrays[tensor]
        array = self.allocate_array(tensor, source.sizes, op, frame)
        if not is_undefined(tensor):
            build_copy(source.memref, array.memref, create_builder(op))
        return array

    def get_writable_array(self, tensor: SSAValue, op: Operation, frame: Frame) -> Array:
        """Return the array of `tensor` if `op` may overwrite it, or else a copy."""
        array = self.arrays[tensor]
        return (
            array if self.can_overwrite(array, op, frame) else self.copy_tensor(tensor, op, frame)
        )

    def move_tensor(self, tensor: SSAValue, frame: Frame) -> Array:
        """Return an array of `tensor` whose ownership the terminator of `frame` passes on."""
        if not frame.can_move(array := self.arrays[tensor]):
            array = self.copy_tensor(tensor, frame.terminator, frame)
        array.buffer.is_moved = True
        return array

    def move_operands(self, frame: Frame) -> None:
        """Make the terminator of `frame` pass on a buffer of its own for each tensor."""
        frame.terminator.set_operands(
            [
                self.move_tensor(value, frame).memref if value in self.arrays else value
                for value in frame.terminator.operands
            ]
        )

    def free_buffers(self, frame: Frame, outer: Frame | None = None) -> None:
        """Free what `frame` still owns. For a loop body, `outer` takes the invariant buffers."""
        for buffer in frame.buffers:
            if not buffer.is_moved and not self._dispose_allocation(buffer.memref, frame, outer):
                create_builder(frame.terminator).op(memref.DeallocOp, [buffer.memref])

    def _dispose_allocation(self, array: SSAValue, frame: Frame, outer: Frame | None) -> bool:
        """Erase or hoist the allocation `array`, or put it on the stack. Return whether one did."""
        if not isinstance(op := array.owner, memref.AllocOp):
            return False
        loop = frame.block.parent_op()
        if array.first_use is None:
            Rewriter.erase_op(op)
        elif _is_small(array):
            slot = build_allocation(memref.AllocaOp, array, get_shape(array), create_builder(op))
            Rewriter.replace_op(op, (), [slot])
        elif outer is not None and loop is not None and _can_hoist(op, loop):
            outer.block.insert_op_before(frame.block.detach_op(op), loop)
            outer.adopt_buffer(array)
        else:
            op.attributes[TEMPORARY] = UnitAttr()
            return False
        return True

    def replace_op(self, op: Operation, results: Sequence[SSAValue] = ()) -> None:
        """Mark `op` as replaced. `results` replace those of its results that are not tensors."""
        others = (result for result in op.results if result not in self.arrays)
        for old, new in zip(others, results, strict=True):
            new.name_hint = new.name_hint or old.name_hint
            old.replace_all_uses_with(new)
        self.replaced_ops.append(op)

    def erase_tensors(self) -> None:
        for op in reversed(self.replaced_ops):
            Rewriter.erase_op(op, safe_erase=False)
        for argument in self._replaced_arguments:
            argument.block.erase_arg(argument)
