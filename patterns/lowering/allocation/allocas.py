"""Lowers `memref.alloca` to a stack slot, or to heap memory that is freed when its scope ends."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from xdsl.dialects import llvm, memref
from xdsl.dialects.builtin import (
    ModuleOp,
    i8,
)
from xdsl.ir import Block, Operation, SSAValue
from xdsl.rewriter import InsertPoint, Rewriter

from vdialects.upstream.types import get_memref_type

from ...builder import INDEX, OpBuilder
from ...llvm_builder.descriptor import (
    get_element_byte_count,
    get_stored_type,
)
from ...llvm_builder.ops import build_constant
from ...llvm_builder.types import POINTER
from ...runtime import tracking
from ...runtime.escapes import EscapeAnalysis, find_allocation_scope, is_nested_memref
from ...runtime.library import (
    ALLOCATE_SCRATCH,
    RELEASE_SCRATCH,
    call_runtime,
)
from ...values import get_constant_integer
from .arrays import (
    CACHE_LINE_BYTES,
    build_allocation_arguments,
    build_byte_count,
    build_memref,
    build_sizes,
    get_alignment,
    get_static_element_count,
    zero_memory_if_checked,
    zero_nested_memref,
)

MAX_STACK_BYTES = 64 << 10
"""The stack space that the arrays of one function may use."""
_LOOPS = ("scf.for", "scf.while")


@dataclass(frozen=True)
class Lifetime:
    """The lifetime of the arrays that one `memref.alloca` allocates."""

    is_repeated: bool
    """Whether the op may run again before its scope ends."""
    is_overlapping: bool
    """Whether an array may still be live when the op runs again, which prevents memory reuse."""
    scope_end: Operation | None
    """A placeholder at the end of the enclosing `memref.alloca_scope`."""


def _find_lifetime(alloca: Operation, analysis: EscapeAnalysis) -> Lifetime:
    scope, loop_ops, op = find_allocation_scope(alloca), set[Operation](), alloca
    while op is not scope and op.parent is not None and (parent := op.parent_op()) is not None:
        if parent.name in _LOOPS or op.parent.prev_block is not None:
            loop_ops.add(parent)
        op = parent
    is_overlapping = False
    if loop_ops:
        escapes = analysis.find_escapes(alloca.results[0])
        is_carried = any(op.parent_op() in loop_ops for op in escapes.terminators)
        is_overlapping = is_carried or escapes.is_stored or escapes.is_captured
    scope_end = None
    if isinstance(scope, memref.AllocaScopeOp) and (last := scope.scope.blocks[-1].last_op):
        scope_end = llvm.CallOp(RELEASE_SCRATCH)
        Rewriter.insert_op(scope_end, InsertPoint.before(last))
    return Lifetime(bool(loop_ops), is_overlapping, scope_end)


def compute_lifetimes(module: ModuleOp) -> dict[Operation, Lifetime]:
    """Return the lifetime of each `memref.alloca`. Loops and scopes must still be regions.

    This inserts the `scope_end` placeholders, which `lower_allocas` removes.
    """
    allocas = [op for op in module.walk() if isinstance(op, memref.AllocaOp)]
    analysis = EscapeAnalysis(module) if allocas else None
    return {op: _find_lifetime(op, analysis) for op in allocas if analysis}


def _can_be_promoted(alloca: memref.AllocaOp) -> bool:
    """Return whether LLVM may promote `alloca` to registers, where unwritten elements are `undef`.

    A branch on `undef` may compile to a crash. Zeroing is free in registers, unlike in memory.
    """

    def has_constant_subscripts(op: Operation) -> bool:
        subscripts = [x for x in op.operands[op.name.endswith("store") :] if x.type == INDEX]
        return all(get_constant_integer(subscript) is not None for subscript in subscripts)

    type = get_memref_type(alloca.memref)
    is_small = (get_static_element_count(type, alloca) or 0) * get_element_byte_count(
        type
    ) <= CACHE_LINE_BYTES
    users = [use.operation for use in alloca.memref.uses]
    are_accesses = all(op.name.endswith(("load", "store")) for op in users)
    return is_small or (are_accesses and all(map(has_constant_subscripts, users)))


def _allocate_on_stack(root: memref.AllocaOp, build: OpBuilder) -> SSAValue:
    sizes = build_sizes(root, root.dynamic_sizes, build)
    type = get_memref_type(root.memref)
    element, alignment = get_stored_type(type, type.element_type), get_alignment(root, type)
    if (element_count := get_static_element_count(type, root)) is None:
        count, element = build_byte_count(root, sizes, build), i8
    else:
        count = build_constant(element_count, build)
    memory = build(llvm.AllocaOp, count, type=POINTER, elem_type=element, alignment=alignment)
    if is_nested_memref(type) or _can_be_promoted(root):
        zero_memory_if_checked(root, memory, sizes, build)
    return build_memref(root, memory, sizes, build)


def _allocate_on_heap(
    root: memref.AllocaOp, lifetime: Lifetime, entry: Block, exits: Sequence[Operation]
) -> SSAValue:
    """Allocate `root` in its own list of heap blocks, which grows only if lifetimes overlap."""
    build = OpBuilder.at(InsertPoint.at_start(entry), root.location)
    block_list = build(llvm.AllocaOp, build_constant(1, build), type=POINTER, elem_type=POINTER)
    build.op(llvm.StoreOp, [build(llvm.ZeroOp, type=POINTER), block_list])
    can_dangle = tracking.MAY_DANGLE in root.attributes
    release = tracking.RELEASE_TRACKED_SCRATCH if can_dangle else RELEASE_SCRATCH
    ends = exits if lifetime.scope_end is None else [lifetime.scope_end]
    for op in (*ends, root) if lifetime.is_repeated and not lifetime.is_overlapping else ends:
        call_runtime(release, [block_list], None, OpBuilder.at(InsertPoint.before(op)))
    build = OpBuilder.at(InsertPoint.before(root), root.location)
    sizes = build_sizes(root, root.dynamic_sizes, build)
    arguments = [block_list, *build_allocation_arguments(root, sizes, build)]
    (memory,) = call_runtime(ALLOCATE_SCRATCH, arguments, POINTER, build)
    zero_nested_memref(root, memory, sizes, build)
    handle = None
    if can_dangle:
        (handle,) = call_runtime(
            tracking.TRACK_SCRATCH, [block_list, arguments[-1]], POINTER, build
        )
    return build_memref(root, memory, sizes, build, handle)


def lower_allocas(
    function: Operation, lifetimes: Mapping[Operation, Lifetime], *, has_heap: bool
) -> None:
    """Give small allocas a stack slot in the entry block, even in a loop, and others heap memory.

    The control flow of `function` must have been lowered to blocks.
    """
    blocks = list(function.regions[0].blocks)
    allocas = [op for block in blocks for op in block.ops if isinstance(op, memref.AllocaOp)]
    exits = [last for block in blocks if (last := block.last_op) and last.name.endswith(".return")]

    def get_byte_count(alloca: memref.AllocaOp) -> float:
        type = get_memref_type(alloca.memref)
        element_count = get_static_element_count(type, alloca)
        return (
            float("inf") if element_count is None else element_count * get_element_byte_count(type)
        )

    remaining_bytes = MAX_STACK_BYTES
    for alloca in sorted(allocas, key=get_byte_count):
        required_bytes = get_byte_count(alloca) + get_alignment(
            alloca, get_memref_type(alloca.memref)
        )
        lifetime = lifetimes[alloca]
        if required_bytes <= remaining_bytes and not (
            lifetime.is_overlapping or tracking.MAY_DANGLE in alloca.attributes
        ):
            remaining_bytes -= required_bytes
            array = _allocate_on_stack(
                alloca, OpBuilder.at(InsertPoint.at_start(blocks[0]), alloca.location)
            )
        elif has_heap:
            array = _allocate_on_heap(alloca, lifetime, blocks[0], exits)
        else:
            array = _allocate_on_stack(
                alloca, OpBuilder.at(InsertPoint.before(alloca), alloca.location)
            )
        Rewriter.replace_op(alloca, (), [array])
        if lifetime.scope_end is not None:
            Rewriter.erase_op(lifetime.scope_end)
