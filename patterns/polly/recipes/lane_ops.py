"""Builds the ops that read single lanes, and that guard an access by its mask."""

from collections.abc import Callable, Sequence

from xdsl.dialects import arith, llvm, math, scf, ub, vector
from xdsl.dialects.builtin import IntegerType, i1
from xdsl.ir import Attribute, Block, Region, SSAValue

from vdialects.upstream.types import get_element_type, get_lane_count

from ...builder import INDEX, OpBuilder
from ..scop.lanes import is_lane_type


def build_zero(type: Attribute, build: OpBuilder) -> SSAValue:
    is_number = is_lane_type(get_element_type(type))
    return build.constant(0, type) if is_number else build(ub.PoisonOp, type=type)


def extract_lane(lanes: SSAValue, lane: int, build: OpBuilder) -> SSAValue:
    return build(vector.ExtractOp, lanes, type=get_element_type(lanes.type), static_position=[lane])


def make_combining_kind(kind: str) -> vector.CombiningKindAttr:
    return vector.CombiningKindAttr(vector.CombiningKindFlag(kind))


def build_any_lane(mask: SSAValue, build: OpBuilder) -> SSAValue:
    return build(vector.ReductionOp, mask, type=i1, kind=make_combining_kind("or"))


def build_guarded(
    condition: SSAValue | None,
    types: Sequence[Attribute],
    build_body: Callable[[OpBuilder], Sequence[SSAValue]],
    build: OpBuilder,
) -> Sequence[SSAValue]:
    """Emit `build_body` under `condition`, if there is one. The else branch yields zeros."""
    if condition is None:
        return build_body(build)
    then_block, else_block = Block(), Block()
    then_builder, else_builder = build.into(then_block), build.into(else_block)
    then_builder.op(scf.YieldOp, build_body(then_builder))
    else_builder.op(scf.YieldOp, [build_zero(type, else_builder) for type in types])
    return build.insert(scf.IfOp(condition, types, Region(then_block), Region(else_block))).results


def build_mask_bits(mask: SSAValue, build: OpBuilder) -> SSAValue:
    return build(llvm.BitcastOp, mask, type=IntegerType(get_lane_count(mask.type)))


def build_first_lane(mask: SSAValue, build: OpBuilder) -> SSAValue:
    """Emit the index of the first active lane. With none, a mask of 4 or more gives its length."""
    bits = build_mask_bits(mask, build)
    return build(arith.IndexCastOp, build(math.CountTrailingZerosOp, bits), type=INDEX)
