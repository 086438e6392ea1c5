"""Lowers `affine` to `scf`, `memref` and `arith`.

affine.for %i = 0 to min(%n, 8) {          scf.for %i = 0 to minsi(%n, 8) step 1 {
  affine.load %A[%i + 1]            ==>      memref.load %A[addi(%i, 1)]
}                                          }
"""

from collections.abc import Sequence
from functools import reduce
from typing import cast

from xdsl.dialects import affine, arith, memref, scf
from xdsl.dialects.builtin import i1
from xdsl.ir import Attribute, Operation, SSAValue
from xdsl.ir.affine import (
    AffineBinaryOpExpr,
    AffineBinaryOpKind,
    AffineConstantExpr,
    AffineDimExpr,
    AffineExpr,
    AffineMap,
    AffineSymExpr,
)

from vdialects.errors import InputError
from vdialects.upstream.affine import ops as more_affine
from vdialects.upstream.memref.ops import PrefetchOp
from vdialects.upstream.types import get_lane_count, get_memref_type, get_vector_shape

from ..builder import NO_SIGNED_WRAP, OpBuilder, move_region
from ..engine import RuleSet, rule
from ..values import get_constant_log2
from ..vector.slices import load_slice, store_slice

_PREDICATES = {">=": "sge", "<=": "sle", "==": "eq"}


def expand_expression(
    expr: AffineExpr, dim_count: int, operands: Sequence[SSAValue], build: OpBuilder
) -> SSAValue:
    """Build `expr` in `arith`. `operands` holds `dim_count` dimensions, then the symbols."""
    if isinstance(expr, AffineConstantExpr):
        return build.constant(expr.value)
    if isinstance(expr, AffineDimExpr):
        return operands[expr.position]
    if isinstance(expr, AffineSymExpr):
        return operands[dim_count + expr.position]
    expr = cast(AffineBinaryOpExpr, expr)
    lhs, rhs = (
        expand_expression(side, dim_count, operands, build) for side in (expr.lhs, expr.rhs)
    )
    match expr.kind:
        case AffineBinaryOpKind.Add:
            return build(arith.AddiOp, lhs, rhs)  # As in MLIR, only a product may not wrap.
        case AffineBinaryOpKind.Mul:
            return build(arith.MuliOp, lhs, rhs, overflowFlags=NO_SIGNED_WRAP)
        case AffineBinaryOpKind.FloorDiv:
            return build(arith.FloorDivSIOp, lhs, rhs)
        case AffineBinaryOpKind.CeilDiv:
            return build(arith.CeilDivSIOp, lhs, rhs)
        case AffineBinaryOpKind.Mod:
            return build_modulo(lhs, rhs, build)


def build_modulo(lhs: SSAValue, rhs: SSAValue, build: OpBuilder) -> SSAValue:
    """Build `lhs mod rhs`, which is never negative for a positive `rhs`."""
    if (shift := get_constant_log2(rhs)) is not None:
        return build(arith.AndIOp, lhs, build.constant((1 << shift) - 1))
    remainder = build(arith.RemSIOp, lhs, rhs)
    is_negative = build.compare("slt", remainder, build.constant(0))
    return build.select(is_negative, build(arith.AddiOp, remainder, rhs), remainder)


def expand_map(map: AffineMap, operands: Sequence[SSAValue], build: OpBuilder) -> list[SSAValue]:
    return [expand_expression(result, map.num_dims, operands, build) for result in map.results]


def reduce_values(cls: type[Operation], values: Sequence[SSAValue], build: OpBuilder) -> SSAValue:
    return reduce(lambda lhs, rhs: build(cls, lhs, rhs), values)


@rule(affine.ApplyOp)
def lower_affine_apply(root: affine.ApplyOp, build: OpBuilder):
    """Division rounds down or up, and `mod` is never negative, whatever the sign."""
    return expand_map(root.map.data, root.operands, build)


@rule(affine.MinOp)
def lower_affine_min(root: affine.MinOp, build: OpBuilder):
    """The result is the minimum of the map's results."""
    return reduce_values(arith.MinSIOp, expand_map(root.map.data, root.operands, build), build)


@rule(more_affine.MaxOp)
def lower_affine_max(root: more_affine.MaxOp, build: OpBuilder):
    """The result is the maximum of the map's results."""
    return reduce_values(arith.MaxSIOp, expand_map(root.map.data, root.operands, build), build)


@rule(more_affine.PrefetchOp)
def lower_affine_prefetch(root: more_affine.PrefetchOp, build: OpBuilder):
    """The map's results are the subscripts."""
    subscripts = expand_map(root.map.data, root.indices, build)
    hints = {name: value for name, value in root.properties.items() if name != "map"}
    return build.op(PrefetchOp, [root.memref, *subscripts], (), **hints).results


def _require_slice(root: affine.VectorLoadOp | affine.VectorStoreOp, type: Attribute) -> None:
    array, rank = get_memref_type(root.memref), len(get_vector_shape(type))
    if array.element_type != type and get_lane_count(type) > 1 and rank > array.get_num_dims():
        raise InputError.from_op(root, f"{type} is not a slice of {array}")


@rule(affine.LoadOp, affine.VectorLoadOp)
def lower_affine_load(root: affine.LoadOp | affine.VectorLoadOp, build: OpBuilder):
    """The map's results are the subscripts."""
    subscripts = expand_map(root.map.data, root.indices, build)
    if isinstance(root, affine.VectorLoadOp):
        _require_slice(root, root.result.type)
        return load_slice(root.memref, subscripts, root.result.type, build)
    return build(memref.LoadOp, root.memref, *subscripts, type=root.result.type)


@rule(affine.StoreOp, affine.VectorStoreOp)
def lower_affine_store(root: affine.StoreOp | affine.VectorStoreOp, build: OpBuilder):
    """The map's results are the subscripts."""
    subscripts = expand_map(root.map.data, root.indices, build)
    if isinstance(root, affine.VectorStoreOp):
        _require_slice(root, root.value.type)
        store_slice(root.value, root.memref, subscripts, build)
    else:
        build.op(memref.StoreOp, [root.value, root.memref, *subscripts])
    return ()


@rule(affine.ForOp)
def lower_affine_for(root: affine.ForOp, build: OpBuilder):
    """The loop runs from the maximum of the lower bounds to the minimum of the upper bounds."""
    lower = expand_map(root.lowerBoundMap.data, root.lowerBoundOperands, build)
    upper = expand_map(root.upperBoundMap.data, root.upperBoundOperands, build)
    start, stop = (
        reduce_values(arith.MaxSIOp, lower, build),
        reduce_values(arith.MinSIOp, upper, build),
    )
    step = build.constant(root.step.value.data)
    return build.insert(scf.ForOp(start, stop, step, root.inits, move_region(root.body))).results


@rule(affine.IfOp)
def lower_affine_if(root: affine.IfOp, build: OpBuilder):
    """The condition is the conjunction of all constraints."""
    condition = root.condition.data
    tests = [
        build.compare(
            _PREDICATES[constraint.kind.value],
            expand_expression(constraint.lhs, condition.num_dims, root.args, build),
            expand_expression(constraint.rhs, condition.num_dims, root.args, build),
        )
        for constraint in condition.constraints
    ]
    is_satisfied = reduce_values(arith.AndIOp, tests or [build.constant(1, i1)], build)
    regions = move_region(root.then_region), move_region(root.else_region)
    return build.insert(scf.IfOp(is_satisfied, root.result_types, *regions)).results


@rule(affine.YieldOp)
def lower_affine_yield(root: affine.YieldOp, build: OpBuilder):
    """Its parent has already become an `scf` op."""
    return build.op(scf.YieldOp, root.operands).results


def _build_inner_extents(
    basis: Sequence[SSAValue | int], digit_count: int, build: OpBuilder
) -> list[SSAValue]:
    inner = basis[len(basis) - digit_count + 1 :]
    return [build.constant(extent) if isinstance(extent, int) else extent for extent in inner]


@rule(more_affine.LinearizeIndexOp)
def lower_linearize_index(root: more_affine.LinearizeIndexOp, build: OpBuilder):
    """The indices are the digits of a number in a mixed radix."""
    total, *digits = root.multi_index
    extents = _build_inner_extents(root.basis, len(root.multi_index), build)
    for digit, extent in zip(digits, extents, strict=True):
        total = build(arith.AddiOp, build(arith.MuliOp, total, extent), digit)
    return total


@rule(more_affine.DelinearizeIndexOp)
def lower_delinearize_index(root: more_affine.DelinearizeIndexOp, build: OpBuilder):
    """Each inner digit is a remainder, and the outermost is the final quotient."""
    quotient, digits = root.linear_index, list[SSAValue]()
    for extent in reversed(_build_inner_extents(root.basis, len(root.results), build)):
        digits.append(build_modulo(quotient, extent, build))
        quotient = build(arith.FloorDivSIOp, quotient, extent)
    return [quotient, *reversed(digits)]


RULES = RuleSet.of_module(globals()).require()
