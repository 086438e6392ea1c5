"""Runs a masked vector loop lane by lane if few lanes are active, as its source did.

for k: t = m ? t + A[k:k + 64] : t   =>   if count(m) <= 8: for l in m: for k: t[l] += A[k + l]
                                          else: for k: t = m ? t + A[k:k + 64] : t
"""

from collections.abc import Sequence
from functools import reduce

from xdsl.dialects import arith, llvm, math, scf, vector
from xdsl.dialects.builtin import DYNAMIC_INDEX, IntegerType, VectorType
from xdsl.ir import Block, Operation, Region, SSAValue
from xdsl.rewriter import InsertPoint, Rewriter

from vdialects import polly
from vdialects.upstream.types import get_element_type, get_lane_count, match_memref, match_vector

from ..analysis.op_costs import is_cheap
from ..builder import INDEX, OpBuilder

_LANES_PER_SCALAR_STEP = 8
"""A step of this many lanes takes about as long as a scalar step."""
_LANEWISE_OPS = ("polly.strided_load", "vector.gather", "vector.broadcast", "vector.fma")
_READ_ONLY_OPS = ("memref.load", "memref.prefetch", "scf.if", "scf.yield", "llvm.freeze")


def can_hoist(op: Operation) -> bool:
    return is_cheap(op) or op.name in ("vector.broadcast", "vector.reduction", "llvm.freeze")


def _find_invariant_ops(loop: scf.ForOp) -> dict[Operation | Block, None]:
    """Return the ops in `loop` that can run before it, as an ordered set."""
    invariant: dict[Operation | Block, None] = {}
    for op in filter(can_hoist, loop.body.walk()):
        if all(x.owner in invariant or not loop.is_ancestor(x.owner) for x in op.operands):
            invariant[op] = None
    return invariant


def _is_lanewise(op: Operation, lane_count: int) -> bool:
    """Return whether `op` writes no memory, and each lane of its results needs only that lane."""
    vectors = filter(None, map(match_vector, (*op.operand_types, *op.result_types)))
    arrays = filter(None, map(match_memref, op.operand_types))
    return (
        (op.dialect_name() in ("arith", "math") or op.name in _LANEWISE_OPS + _READ_ONLY_OPS)
        and all(type.get_shape() == (lane_count,) for type in vectors)
        and not any(match_vector(array.element_type) for array in arrays)
    )


def _emit_lane_loop(
    loop: scf.ForOp,
    inputs: Sequence[SSAValue],
    lane: SSAValue,
    active_mask: SSAValue | None,
    build: OpBuilder,
) -> list[SSAValue]:
    """Emit `loop` for one `lane`, in which `active_mask` is true. Return the updated `inputs`."""
    copies: dict[SSAValue, SSAValue] = {}
    copy = loop.clone(copies)
    copy.attributes.clear()
    copy.set_operands([loop.lb, loop.ub, loop.step, *inputs])
    for op in _find_invariant_ops(copy):
        assert isinstance(op, Operation)
        op.detach()
        build.builder.insert(op)

    def narrow_type(value: SSAValue) -> VectorType:
        return VectorType(get_element_type(value.type), [1])

    def extract_lane(value: SSAValue) -> SSAValue:
        if match_vector(value.type) is None or copy.is_ancestor(value.owner):
            return value
        if active_mask is not None and value is copies.get(active_mask, active_mask):
            return build.constant(1, narrow_type(value))
        type = get_element_type(value.type)
        element = build(vector.ExtractOp, value, lane, type=type, static_position=[DYNAMIC_INDEX])
        return build(vector.BroadcastOp, element, type=narrow_type(value))

    values: list[SSAValue] = [*copy.body.block.args]
    for op in list(copy.walk()):
        op.set_operands([extract_lane(value) for value in op.operands])
        values += op.results
        if isinstance(op, polly.StridedLoadOp):
            before = OpBuilder.at(InsertPoint.before(op), op.location)
            for axis, stride in enumerate(op.strides.get_values()):
                offset = before(arith.MuliOp, lane, before.constant(stride, INDEX))
                op.operands[1 + axis] = before(arith.AddiOp, op.subscripts[axis], offset)
    build.builder.insert(copy)
    for value in values:
        if match_vector(value.type) is not None:
            Rewriter.replace_value_with_new_type(value, narrow_type(value))
    elements = (
        build(vector.ExtractOp, x, type=get_element_type(x.type), static_position=[0])
        for x in copy.results
    )
    return [
        build(vector.InsertOp, element, x, lane, type=x.type, static_position=[DYNAMIC_INDEX])
        for element, x in zip(elements, inputs, strict=True)
    ]


def add_sparse_version(loop: scf.ForOp, masks: dict[SSAValue, SSAValue]) -> None:
    """Version `loop`, which changes only the lanes of its results in which some mask is true.

    `masks` maps each vector mask in `loop` to a frozen copy that is defined before it.
    """
    mask, *other_masks = masks
    lane_count = get_lane_count(mask.type)
    invariant = _find_invariant_ops(loop)
    if lane_count < 2 * _LANES_PER_SCALAR_STEP or not all(
        op in invariant or _is_lanewise(op, lane_count) for op in loop.body.walk()
    ):
        return
    build = OpBuilder.at(InsertPoint.before(loop), loop.location)
    active = reduce(lambda lhs, rhs: build(arith.OrIOp, lhs, rhs), masks.values())
    bits = build(llvm.BitcastOp, active, type=IntegerType(lane_count))
    count = build(arith.IndexCastOp, build(math.CtPopOp, bits), type=INDEX)
    limit = build.constant(lane_count // _LANES_PER_SCALAR_STEP, INDEX)
    zero, one = build.constant(0, INDEX), build.constant(1, INDEX)
    is_dense = build.compare("uge", build(arith.SubiOp, count, one), limit)

    body = Block(arg_types=[INDEX, bits.type, *loop.result_types])
    _, remaining, *inputs = body.args
    inside = build.into(body)
    lane = inside(arith.IndexCastOp, inside(math.CountTrailingZerosOp, remaining), type=INDEX)
    results = _emit_lane_loop(loop, inputs, lane, None if other_masks else mask, inside)
    lower_bits = inside(arith.SubiOp, remaining, inside.constant(1, bits.type))
    inside.op(scf.YieldOp, [inside(arith.AndIOp, remaining, lower_bits), *results])
    lanes = scf.ForOp(zero, count, one, [bits, *loop.iter_args], Region(body))
    wrap_in_branch(loop, is_dense, Block([lanes, scf.YieldOp(*lanes.results[1:])]))


def wrap_in_branch(loop: scf.ForOp, condition: SSAValue, alternative: Block) -> None:
    """Run `loop` only if `condition` is true, and otherwise `alternative`."""
    guard = scf.IfOp(condition, loop.result_types, Region(body := Block()), Region(alternative))
    OpBuilder.at(InsertPoint.before(loop), loop.location).insert(guard)
    for old, new in zip(loop.results, guard.results, strict=True):
        old.replace_all_uses_with(new)
    loop.detach()
    Rewriter.insert_op([loop, scf.YieldOp(*loop.results)], InsertPoint.at_end(body))
