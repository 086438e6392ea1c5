"""Decides which ops on tensors have no effect, and moves other ops ahead of them."""

from collections.abc import Callable

from xdsl.ir import Block, Operation

from ..analysis.purity import is_pure, is_user_computation

_PURE_OPS = frozenset(
    [
        *("affine.apply", "affine.max", "affine.min", "affine.yield", "affine.if", "affine.for"),
        *("scf.for", "scf.if", "scf.index_switch", "scf.yield", "linalg.index", "linalg.yield"),
    ]
)
_PURE_ON_TENSORS = ("linalg.generic", "vector.transfer_read", "vector.transfer_write")


def _is_locally_pure(op: Operation) -> bool:
    if op.name in _PURE_ON_TENSORS:
        return not any(operand.type.name == "memref" for operand in op.operands)
    return op.name in _PURE_OPS or op.dialect_name() == "tensor" or is_pure(op)


def is_effect_free(root: Operation) -> bool:
    """Return whether `root`, with its regions, neither accesses memory nor asserts anything."""
    return all(_is_locally_pure(op) or is_user_computation(op) for op in root.walk())


def hoist_ops(
    block: Block, can_hoist: Callable[[Operation], bool], can_cross: Callable[[Operation], bool]
) -> None:
    """Move each op that `can_hoist` ahead of the preceding ops that it `can_cross`.

    An op stays if it uses a result of one of them. Both groups keep their order.
    """
    crossed: dict[Operation | Block, None] = {}
    first: Operation | None = None
    for op in list(block.ops)[:-1]:
        if can_hoist(op) and not any(operand.owner in crossed for operand in op.operands):
            if first is not None:
                block.insert_op_before(block.detach_op(op), first)
        elif can_cross(op):
            crossed[op], first = None, first or op
        else:
            crossed, first = {}, None
