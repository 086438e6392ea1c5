"""Decides which fields may be the same memory. Distinct function arguments are distinct fields."""

from xdsl.dialects import func, memref, scf, stencil
from xdsl.dialects.builtin import UnrealizedConversionCastOp
from xdsl.ir import Block, BlockArgument, OpResult, SSAValue

CASTS = (stencil.CastOp, stencil.ExternalLoadOp, memref.CastOp, UnrealizedConversionCastOp)
_ALLOCATIONS = (stencil.AllocOp, memref.AllocOp, memref.AllocaOp)


def strip_casts(value: SSAValue) -> SSAValue:
    while isinstance(op := value.owner, CASTS) and len(op.operands) == 1:
        value = op.operands[0]
    return value


def _list_sources(value: SSAValue) -> tuple[SSAValue, ...]:
    """Return what a subview or an argument refers to: in a loop, the initial and next value."""
    owner = value.owner
    if isinstance(owner, memref.SubviewOp):
        return (owner.source,)
    loop = owner.parent_op() if isinstance(owner, Block) else owner
    if isinstance(loop, stencil.ApplyOp) and isinstance(value, BlockArgument):
        return (loop.args[value.index],)
    if not isinstance(loop, scf.ForOp) or (terminator := loop.body.block.last_op) is None:
        return ()
    assert isinstance(value, BlockArgument | OpResult)
    index = value.index - isinstance(value, BlockArgument)
    return loop.iter_args[index], terminator.operands[index]


def _is_distinct_array(value: SSAValue) -> bool:
    if isinstance(owner := value.owner, Block):
        return isinstance(function := owner.parent_op(), func.FuncOp) and (
            owner is function.body.first_block
        )
    return isinstance(owner, _ALLOCATIONS)


def may_alias(first: SSAValue, second: SSAValue) -> bool:
    """Return whether two fields or memrefs may share an element."""
    pending, visited = [(first, second)], set[tuple[SSAValue, SSAValue]]()
    while pending:
        a, b = map(strip_casts, pending.pop())
        if a is b:
            return True
        if (a, b) in visited:
            continue
        visited.add((a, b))
        sources, other_sources = _list_sources(a), _list_sources(b)
        if len(sources) == 2 and a.owner is b.owner:  # Both advance together, as in a swap.
            pending += zip(sources, other_sources, strict=True)
        elif sources or other_sources:
            pending += [(x, b) for x in sources] or [(a, x) for x in other_sources]
        elif not (_is_distinct_array(a) and _is_distinct_array(b)):
            return True
    return False
