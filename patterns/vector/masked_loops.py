"""Skips a loop whose accesses and updates are all under invariant masks, if no lane is active.

for k: t = m ? t + A[k] : t   =>   if any(m): for k: t = m ? t + A[k] : t
"""

from functools import reduce

from xdsl.dialects import arith, scf, vector
from xdsl.dialects.builtin import i1
from xdsl.ir import Block, Operation, SSAValue
from xdsl.rewriter import InsertPoint

from vdialects.upstream.constants import is_bitwise_equal
from vdialects.upstream.llvm.ops import FreezeOp

from ..analysis.op_costs import get_op_cost
from ..analysis.purity import is_opaque_op, is_pure
from ..analysis.slices import collect_backward_slice
from ..builder import OpBuilder
from ..combining import KINDS_BY_OP_NAME, get_identity
from ..values import find_defining_op, get_constant_lanes, get_splat_constant
from .sparse_loops import add_sparse_version, can_hoist, wrap_in_branch

_PURE_DIALECTS = ("arith", "math", "vector", "amdgpu_lib")
_EFFECT_FREE_OPS = ("arith.constant", "llvm.freeze", "memref.prefetch", "scf.yield", "ub.poison")
_OR = vector.CombiningKindAttr(vector.CombiningKindFlag("or"))


def _find_op_masks(op: Operation) -> list[SSAValue] | None:
    """Return conditions such that `op` has no effect and cannot fail if all are false, or None."""
    if isinstance(op, scf.IfOp):
        is_else_empty = all(x.name in _EFFECT_FREE_OPS for x in op.false_region.walk())
        return [op.cond] if is_else_empty else None
    if op.name in _EFFECT_FREE_OPS:
        return []
    if any(type.name == "memref" for type in op.operand_types):
        return [mask] if isinstance(mask := getattr(op, "mask", None), SSAValue) else None
    if is_opaque_op(op):
        return [] if is_pure(op) and not get_op_cost(op).can_trap else None
    if get_op_cost(op).can_trap and not get_constant_lanes(op.operands[1]):
        select = find_defining_op(op.operands[1], "arith.select")  # Inactive lanes divide by 1.
        return [select.operands[0]] if select and get_constant_lanes(select.operands[2]) else None
    return [] if op.dialect_name() in _PURE_DIALECTS and op.results and not op.regions else None


def _match_choice(value: SSAValue) -> tuple[SSAValue, SSAValue] | None:
    """Return `m` and `x` if `value` is `m ? _ : x`, as a select or as a branch."""
    if op := find_defining_op(value, "arith.select") or find_defining_op(value, "scf.if"):
        skipped = op.operands[2:] or list(op.regions[1].ops)[-1].operands
        return op.operands[0], skipped[op.results.index(value)]
    return None


def _match_update(value: SSAValue) -> tuple[SSAValue, SSAValue] | None:
    """Return `m` and `x` if `value` is `m ? _ : x`, or a reduction's `x + (m ? _ : 0)`."""
    if not isinstance(op := value.owner, Operation) or op.name not in KINDS_BY_OP_NAME:
        return _match_choice(value)
    choice = _match_choice(op.operands[1])
    if choice is None or (skipped := get_splat_constant(choice[1])) is None:
        return None
    is_identity = is_bitwise_equal(skipped, get_identity(KINDS_BY_OP_NAME[op.name], value.type))
    return (choice[0], op.operands[0]) if is_identity else None


def _collect_update_masks(loop: scf.ForOp) -> list[SSAValue] | None:
    """Return conditions such that `loop` yields its initial values if all are false, or None."""
    *_, terminator = loop.body.ops
    masks: list[SSAValue] = []
    for value, argument in zip(terminator.operands, loop.body.block.args[1:], strict=True):
        while value is not argument:
            if value.owner.parent_op() is not loop or not (update := _match_update(value)):
                return None
            mask, value = update
            masks.append(mask)
    return masks


def skip_masked_loop(loop: scf.ForOp) -> None:
    """Guard `loop` by a test of its masks, if they are invariant and it compares data for them."""
    update_masks, op_masks = _collect_update_masks(loop), list(map(_find_op_masks, loop.body.ops))
    if update_masks is None or None in op_masks:
        return
    masks = list(dict.fromkeys(mask for part in (*op_masks, update_masks) for mask in part or ()))
    hoisted = collect_backward_slice(masks, lambda op: op.parent_op() is loop and can_hoist(op))
    if any(loop.is_ancestor(value.owner) for value in hoisted.leaves) or not any(
        op.name in ("arith.cmpi", "arith.cmpf") for op in hoisted.ops
    ):
        return
    build = OpBuilder.at(InsertPoint.before(loop), loop.location)
    copies: dict[SSAValue, SSAValue] = {}
    for op in hoisted.ops:
        build.builder.insert(op.clone(copies))
    # A lane that the loop never uses may be poison.
    frozen = [build(FreezeOp, copies.get(mask, mask)) for mask in masks]
    tests = (x if x.type == i1 else build(vector.ReductionOp, x, type=i1, kind=_OR) for x in frozen)
    is_active = reduce(lambda lhs, rhs: build(arith.OrIOp, lhs, rhs), tests)
    wrap_in_branch(loop, is_active, Block([scf.YieldOp(*loop.iter_args)]))
    if update_masks and all(mask.type != i1 for mask in update_masks):
        pairs = zip(masks, frozen, strict=True)
        add_sparse_version(loop, {mask: copy for mask, copy in pairs if mask.type != i1})
