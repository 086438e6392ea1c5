"""Rewrites parallel loops, unsigned loops and strided copies as sequential `for` nests.

parallel (i, j) in (m, n):          for i in range(m):
    body(i, j)               ==>        for j in range(n): body(i, j)
"""

from collections.abc import Sequence

from xdsl.dialects import affine, arith, memref, scf, tensor
from xdsl.dialects.builtin import AffineMapAttr, NoneAttr
from xdsl.ir import Operation, SSAValue
from xdsl.ir.affine import AffineMap

from vdialects.upstream.affine.ops import get_parallel_bounds
from vdialects.upstream.arith import IndexCastUIOp
from vdialects.upstream.scf import UNSIGNED_CMP, ForallOp
from vdialects.upstream.types import (
    INDEX_BITS,
    get_element_bit_width,
    get_integer_values,
    get_memref_type,
)

from ..builder import INDEX, OpBuilder
from ..combining import build_identity_value, combine_values, get_combining_kind
from ..engine import RuleSet, python, rule
from ..values import get_constant_integer
from .nests import (
    LoopFactory,
    build_nest,
    get_dimension_size,
    make_affine_loop_factory,
    make_counted_loop_factory,
    move_body,
)

Values = Sequence[SSAValue]


def _make_scf_loop_factory(start: SSAValue, stop: SSAValue, step: SSAValue) -> LoopFactory:
    return lambda initial_values, body: scf.ForOp(start, stop, step, initial_values, body)


@rule(scf.ParallelOp)
def serialize_scf_parallel(root: scf.ParallelOp, build: OpBuilder):
    """Any iteration order is valid, including row-major. Reductions follow that order."""

    def build_body(counters: Values, totals: Values, build: OpBuilder) -> Values:
        reduce_op = move_body(root.body.block, counters, build)
        return [
            move_body(region.block, [total, term], build).operands[0]
            for region, total, term in zip(
                reduce_op.regions, totals, reduce_op.operands, strict=True
            )
        ]

    loops = list(
        map(_make_scf_loop_factory, root.lowerBound, root.upperBound, root.step, strict=True)
    )
    return tuple(build_nest(loops, root.initVals, scf.YieldOp, build_body, build))


@rule(ForallOp)
def serialize_forall(root: ForallOp, build: OpBuilder):
    """Any iteration order is valid, including row-major. Each inserts into the last result."""

    def build_body(counters: Values, outputs: Values, build: OpBuilder) -> Values:
        versions = {output: output for output in outputs}
        for op in move_body(root.body.block, [*counters, *outputs], build).regions[0].ops:
            source, output, *rest = op.operands
            versions[output] = build(
                tensor.InsertSliceOp,
                source,
                versions[output],
                *rest,
                type=output.type,
                **op.properties,
            )
        return list(versions.values())

    bounds = [
        [build.constant(n) if isinstance(n, int) else n for n in x] for x in root.get_bounds()
    ]
    loops = list(map(_make_scf_loop_factory, *bounds, strict=True))
    return tuple(build_nest(loops, root.outputs, scf.YieldOp, build_body, build))


@rule(affine.ParallelOp)
def serialize_affine_parallel(root: affine.ParallelOp, build: OpBuilder):
    """Any iteration order is valid, including row-major. Sums start from +0."""
    kinds = [get_combining_kind(number) for number in get_integer_values(root.reductions)]

    def build_body(counters: Values, totals: Values, build: OpBuilder) -> Values:
        terms = move_body(root.body.block, counters, build).operands
        return [combine_values(*parts, build) for parts in zip(kinds, totals, terms, strict=True)]

    (lowers, lower_operands), (uppers, upper_operands) = get_parallel_bounds(root)
    loops = [
        make_affine_loop_factory((lower, lower_operands), (upper, upper_operands), step)
        for lower, upper, step in zip(lowers, uppers, get_integer_values(root.steps), strict=True)
    ]
    initial_values = [
        build.constant(0, type)
        if kind in ("add", "assign")
        else build_identity_value(kind, type, build)
        for kind, type in zip(kinds, root.result_types, strict=True)
    ]
    return tuple(build_nest(loops, initial_values, affine.YieldOp, build_body, build))


@python
def is_unsigned_loop(root: Operation) -> bool:
    return UNSIGNED_CMP in root.properties


def _can_trip_count_overflow(loop: scf.ForOp) -> bool:
    is_bounded = (
        stop := get_constant_integer(loop.ub)
    ) is not None and 0 <= stop < 1 << INDEX_BITS - 1
    return get_element_bit_width(loop.ub.type) >= INDEX_BITS and not is_bounded


@rule(scf.ForOp, when=is_unsigned_loop)
def count_unsigned_loop(root: scf.ForOp, build: OpBuilder):
    """A signed loop counts the iterations: from 0, or from -2^63 if there are 2^63 or more."""
    type = root.lb.type
    span = build(arith.SubiOp, build(arith.MaxUIOp, root.ub, root.lb), root.lb)
    trip_count = build(arith.CeilDivUIOp, span, root.step)
    if (
        get_element_bit_width(type) > INDEX_BITS
    ):  # A trip count above 2^64 - 1 would never complete.
        trip_count = build(arith.MinUIOp, trip_count, build.constant((1 << INDEX_BITS) - 1, type))
    trip_count = trip_count if type == INDEX else build(IndexCastUIOp, trip_count, type=INDEX)
    start, stop = build.constant(0), trip_count
    is_offset = _can_trip_count_overflow(root)
    if is_offset:
        start = build(arith.AndIOp, trip_count, build.constant(-1 << INDEX_BITS - 1))
        stop = build(arith.SubiOp, trip_count, start)
    loop = _make_scf_loop_factory(start, stop, build.constant(1))

    def build_body(counters: Values, carried: Values, build: OpBuilder) -> Values:
        (iteration,) = counters
        iteration = build(arith.SubiOp, iteration, start) if is_offset else iteration
        iteration = iteration if type == INDEX else build(IndexCastUIOp, iteration, type=type)
        counter = build(arith.AddiOp, root.lb, build(arith.MuliOp, iteration, root.step))
        return tuple(move_body(root.body.block, [counter, *carried], build).operands)

    return tuple(build_nest([loop], root.iter_args, scf.YieldOp, build_body, build))


@python
def has_explicit_layout(root: Operation) -> bool:
    return any(not isinstance(get_memref_type(array).layout, NoneAttr) for array in root.operands)


@rule(memref.CopyOp, when=has_explicit_layout)
def copy_by_elements(root: memref.CopyOp, build: OpBuilder):
    """Strided arrays may not be contiguous, so elements are copied in row-major order."""
    source = get_memref_type(root.source)
    map = AffineMapAttr(AffineMap.identity(source.get_num_dims()))

    def build_body(counters: Values, _: Values, build: OpBuilder) -> Values:
        element = build(affine.LoadOp, root.source, *counters, type=source.element_type, map=map)
        return build.op(affine.StoreOp, [element, root.destination, *counters], map=map).results

    loops = [
        make_counted_loop_factory(get_dimension_size(root.source, dim, build))
        for dim in range(source.get_num_dims())
    ]
    return tuple(build_nest(loops, (), affine.YieldOp, build_body, build))


RULES = RuleSet.of_module(globals()).require()
