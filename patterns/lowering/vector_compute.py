"""Lowers vector reductions, scans and products to elementwise ops on rows of lanes.

multi_reduction<add>(v: 2x4, acc: 4, dims=[0])    ==>    (acc + v[0]) + v[1]
"""

from collections.abc import Callable, Sequence
from typing import Any

from xdsl.dialects import arith, vector
from xdsl.dialects.builtin import VectorType, i1
from xdsl.ir import Attribute, Operation, SSAValue

from vdialects.errors import InputError, UnsupportedError
from vdialects.upstream.types import (
    get_element_type,
    get_lane_count,
    get_vector_shape,
    is_float,
    match_vector,
    replace_element_type,
)
from vdialects.upstream.vector import compute
from vdialects.upstream.vector.ops import GatherOp

from ..builder import OpBuilder
from ..combining import build_identity_value, combine_values
from ..engine import RuleSet, rule
from ..vector.shapes import (
    compute_row_major_strides,
    concatenate_vectors,
    flatten_vector,
    list_strided_lanes,
    reshape_vector,
    shuffle_flat_lanes,
)
from .vector_transfer import build_transfer_read, build_transfer_write


def _convert_to_row(value: SSAValue, build: OpBuilder) -> SSAValue:
    if match_vector(value.type) is not None:
        return flatten_vector(value, build)
    return build(vector.BroadcastOp, value, type=VectorType(value.type, [1]))


def _convert_from_row(row: SSAValue, type: Attribute, build: OpBuilder) -> SSAValue:
    if match_vector(type) is not None:
        return reshape_vector(row, type, build)
    return build(vector.ExtractOp, row, type=type, static_position=[0])


def _make_slice_reader(
    value: SSAValue,
    loops: Sequence[int],
    extents: Sequence[int],
    parallel_loops: Sequence[int],
    build: OpBuilder,
) -> Callable[[int], SSAValue]:
    """Return a function from a reduction step to the row of lanes of `value` that it reads.

    Steps enumerate the loops not in `parallel_loops`. `loops` has the loop of each dimension.
    """
    strides = dict(zip(loops, compute_row_major_strides(get_vector_shape(value.type)), strict=True))
    reduction_loops = [loop for loop in range(len(extents)) if loop not in parallel_loops]
    row, starts = (
        list_strided_lanes(
            [extents[loop] for loop in group], [strides.get(loop, 0) for loop in group]
        )
        for group in (parallel_loops, reduction_loops)
    )
    type, source = (
        VectorType(get_element_type(value.type), [len(row)]),
        flatten_vector(value, build),
    )
    return lambda step: shuffle_flat_lanes(
        [source], [starts[step] + lane for lane in row], type, build
    )


def _accumulate_terms(
    root: Any,
    build_term: Callable[[int], SSAValue],
    extents: Sequence[int],
    parallel_loops: Sequence[int],
    acc: SSAValue,
    mask: SSAValue | None,
    build: OpBuilder,
) -> SSAValue:
    """Combine each step's `build_term` into `acc`. A masked-off lane leaves the total unchanged."""
    shape = VectorType(i1, extents)
    _verify_mask_type(root, mask, shape)
    build_mask = mask and _make_slice_reader(
        mask, range(len(extents)), extents, parallel_loops, build
    )
    total = _convert_to_row(acc, build)
    for step in range(get_lane_count(shape) // get_lane_count(acc.type)):
        updated = combine_values(root.kind.data.value, total, build_term(step), build)
        total = build.select(build_mask(step), updated, total) if build_mask else updated
    return _convert_from_row(total, acc.type, build)


def _verify_mask_type(root: Operation, mask: SSAValue | None, value_type: Attribute) -> None:
    if mask is not None and mask.type != replace_element_type(value_type, i1):
        raise InputError.from_op(
            root, f"needs a mask of {replace_element_type(value_type, i1)}, got {mask.type}"
        )


def _lower_multi_reduction(root: Any, mask: SSAValue | None, build: OpBuilder) -> SSAValue:
    shape = get_vector_shape(root.source.type)
    parallel_loops = [
        dim for dim in range(len(shape)) if dim not in root.reduction_dims.get_values()
    ]
    if match_vector(root.acc.type) is None and mask is None:
        lanes = flatten_vector(root.source, build)
        return build(vector.ReductionOp, lanes, root.acc, type=root.acc.type, kind=root.kind)
    build_term = _make_slice_reader(root.source, range(len(shape)), shape, parallel_loops, build)
    return _accumulate_terms(root, build_term, shape, parallel_loops, root.acc, mask, build)


def _lower_masked_reduction(root: Any, mask: SSAValue, build: OpBuilder) -> SSAValue:
    type = root.vector.type
    _verify_mask_type(root, mask, type)
    lanes = build.select(mask, root.vector, build_identity_value(root.kind.data.value, type, build))
    operands = lanes, *root.operands[1:]
    return build(vector.ReductionOp, *operands, type=root.dest.type, **root.properties)


def _lower_contraction(root: Any, mask: SSAValue | None, build: OpBuilder) -> SSAValue:
    *factor_loops, parallel_loops = root.operand_iterators
    extents, element = root.extents, get_element_type(root.acc.type)

    def extend_factor(factor: SSAValue) -> SSAValue:
        if get_element_type(factor.type) == element:
            return factor
        extend = arith.ExtFOp if is_float(element) else arith.ExtSIOp
        return build(extend, factor, type=replace_element_type(factor.type, element))

    lhs, rhs = (
        _make_slice_reader(extend_factor(factor), loops, extents, parallel_loops, build)
        for factor, loops in zip(root.operands[:2], factor_loops, strict=True)
    )

    def build_term(step: int) -> SSAValue:
        return combine_values("mul", lhs(step), rhs(step), build)

    return _accumulate_terms(root, build_term, extents, parallel_loops, root.acc, mask, build)


def _lower_outer_product(root: Any, mask: SSAValue | None, build: OpBuilder) -> SSAValue:
    type, kind = root.result.type, root.kind.data.value
    _verify_mask_type(root, mask, type)
    shape = [get_lane_count(root.lhs.type), get_lane_count(root.rhs.type)]
    lhs = shuffle_flat_lanes([root.lhs], list_strided_lanes(shape, [1, 0]), type, build)
    rhs = shuffle_flat_lanes(
        [_convert_to_row(root.rhs, build)], list_strided_lanes(shape, [0, 1]), type, build
    )
    if root.acc is None:
        return combine_values("mul", lhs, rhs, build)
    if kind == "add" and is_float(type):
        total = build(vector.FMAOp, lhs, rhs, root.acc)
    else:
        total = combine_values(kind, root.acc, combine_values("mul", lhs, rhs, build), build)
    return total if mask is None else build.select(mask, total, root.acc)


def _lower_masked_gather(root: Any, mask: SSAValue, build: OpBuilder) -> SSAValue:
    _verify_mask_type(root, mask, root.mask.type)
    *address, own_mask, pass_through = root.operands
    operands = *address, build(arith.AndIOp, own_mask, mask), pass_through
    return build(GatherOp, *operands, type=pass_through.type, **root.properties)


_MASKABLE_LOWERINGS: dict[str, Callable[[Any, Any, OpBuilder], SSAValue | None]] = {
    "vector.contract": _lower_contraction,
    "vector.gather": _lower_masked_gather,
    "vector.multi_reduction": _lower_multi_reduction,
    "vector.outerproduct": _lower_outer_product,
    "vector.reduction": _lower_masked_reduction,
    "vector.transfer_read": build_transfer_read,
    "vector.transfer_write": build_transfer_write,
}


@rule(compute.MultiReductionOp, compute.ContractionOp, compute.OuterProductOp)
def lower_combination(root: Operation, build: OpBuilder):
    """Terms are accumulated in iterator order. Only an outer product uses a fused multiply-add."""
    return _MASKABLE_LOWERINGS[root.name](root, None, build)


@rule(compute.MaskOp)
def lower_mask(root: compute.MaskOp, build: OpBuilder):
    """The masked op is lowered with the mask. The other lanes come from `passthru`, if given."""
    results = list(root.body.block.ops)[-1].operands
    for op in root.masked_ops:
        if op.name not in _MASKABLE_LOWERINGS:
            raise UnsupportedError.from_op(
                op, f"vector.mask takes one of {', '.join(_MASKABLE_LOWERINGS)}"
            )
        result = _MASKABLE_LOWERINGS[op.name](op, root.mask, build)
        results = [] if result is None else [result]
    if root.passthru is None:
        return tuple(results)
    return build.select(root.mask, results[0], root.passthru)


@rule(compute.ScanOp)
def lower_scan(root: compute.ScanOp, build: OpBuilder):
    """Each slice of the result is the previous slice combined with a slice of the source."""
    shape, scan_dim = get_vector_shape(root.source.type), root.reduction_dim.value.data
    parallel_loops = [dim for dim in range(len(shape)) if dim != scan_dim]
    build_term = _make_slice_reader(root.source, range(len(shape)), shape, parallel_loops, build)
    is_inclusive = bool(root.inclusive.value.data)
    totals = [build_term(0) if is_inclusive else flatten_vector(root.initial_value, build)]
    for step in range(shape[scan_dim] - 1):
        totals.append(
            combine_values(root.kind.data.value, totals[-1], build_term(step + is_inclusive), build)
        )
    order = [scan_dim, *parallel_loops]
    strides = dict(
        zip(order, compute_row_major_strides([shape[dim] for dim in order]), strict=True)
    )
    lanes = list_strided_lanes(shape, [strides[dim] for dim in range(len(shape))])
    scanned = shuffle_flat_lanes([concatenate_vectors(totals, build)], lanes, root.dest.type, build)
    return scanned, reshape_vector(totals[-1], root.initial_value.type, build)


RULES = RuleSet.of_module(globals())
