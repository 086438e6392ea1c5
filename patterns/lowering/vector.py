"""Lowers one-dimensional `vector` ops to `llvm`."""

from collections.abc import Sequence
from functools import reduce
from math import isnan
from typing import Any

from xdsl.dialects import arith, llvm, math, vector
from xdsl.dialects.builtin import IntegerType, ModuleOp, VectorType, bf16, i16, i32, i64
from xdsl.ir import Attribute, Operation, SSAValue
from xdsl.rewriter import InsertPoint

from vdialects.upstream.llvm.ops import ExtractElementOp, FreezeOp
from vdialects.upstream.types import (
    get_element_bit_width,
    get_element_type,
    get_lane_count,
    is_float,
    match_vector,
    replace_element_type,
)
from vdialects.upstream.vector import ops as more_vector

from ..attributes import read_attribute
from ..builder import OpBuilder
from ..combining import combine_values
from ..engine import RuleSet, python, rule
from ..llvm_builder.descriptor import Descriptor, has_lowered_memrefs
from ..llvm_builder.ops import (
    build_constant,
    build_gep,
    build_intrinsic_call,
    build_poison,
    build_shuffle,
    convert_fast_math_flags,
)
from ..llvm_builder.types import get_llvm_type
from ..machine import Machine
from ..values import get_constant_integer, get_constant_lanes, get_splat_constant
from . import packed_lanes
from .arith import freeze_if_checked, get_result_type
from .memref import build_load, build_store, convert_from_stored_type, convert_to_stored_type

OPAQUE_ZERO = "# vd.zero"
_REDUCTIONS = {"minsi": "smin", "maxsi": "smax", "minui": "umin", "maxui": "umax"}


def _freeze_sub_byte_lanes(value: SSAValue, build: OpBuilder) -> SSAValue:
    """Freeze `value` if its lane width is not a multiple of 8, so LLVM cannot trace it to a load.

    LLVM 22 would narrow that load to part of a byte, and then assume that the other bits are zero.
    """
    lane = get_element_type(value.type)
    if not isinstance(lane, IntegerType) or lane.bitwidth % 8 == 0 or get_constant_lanes(value):
        return value
    return build(FreezeOp, value)


def _insert_lane(
    destination: SSAValue, scalar: SSAValue, index: SSAValue, build: OpBuilder
) -> SSAValue:
    scalar = _freeze_sub_byte_lanes(scalar, build)
    return build(
        llvm.InsertElementOp, destination, scalar, index, type=get_llvm_type(destination.type)
    )


def _build_splat(scalar: SSAValue, type: Attribute, build: OpBuilder) -> SSAValue:
    empty = build_poison(type, build)
    first = _insert_lane(empty, scalar, build_constant(0, build), build)
    return build_shuffle(first, empty, [0] * get_lane_count(type), build)


def _build_lane_index(root: vector.ExtractOp | vector.InsertOp, build: OpBuilder) -> SSAValue:
    """Build the lane index of `root`, which is always 0 in a single-lane vector.

    With AVX-512, LLVM aborts on a dynamic index into `<1 x i1>`.
    """
    (index,) = root.get_mixed_position()
    source = root.dest if isinstance(root, vector.InsertOp) else root.vector
    if get_lane_count(source.type) == 1:
        index = 0
    return build_constant(index, build) if isinstance(index, int) else index


def _freeze_unless_static(
    value: SSAValue, root: vector.ExtractOp | vector.InsertOp, build: OpBuilder
) -> SSAValue:
    """Freeze `value` in checked code if the index may be out of range, which gives poison."""
    (index,) = root.get_mixed_position()
    is_inside = isinstance(index, int) and index >= 0
    return value if is_inside else freeze_if_checked(value, root, build)


@rule(vector.BroadcastOp)
def lower_broadcast(root: vector.BroadcastOp, build: OpBuilder):
    """Every lane reads lane 0."""
    source, type = root.source, get_result_type(root)
    if match_vector(source.type) is None:
        if (
            is_float(type)
            and (number := get_splat_constant(source)) is not None
            and not isnan(number)
        ):
            return build_constant(number, build, type)  # A minimum or maximum with one is cheaper.
        return _build_splat(source, type, build)
    if get_lane_count(source.type) == get_lane_count(type):
        return source
    source = _freeze_sub_byte_lanes(source, build)
    return build_shuffle(source, source, [0] * get_lane_count(type), build)


@rule(vector.ExtractOp)
def lower_extract(root: vector.ExtractOp, build: OpBuilder):
    """With an empty position, the result is the source vector."""
    if not root.get_mixed_position():
        return root.vector
    lane = build(
        ExtractElementOp, root.vector, _build_lane_index(root, build), type=get_result_type(root)
    )
    return _freeze_unless_static(lane, root, build)


@rule(vector.InsertOp)
def lower_insert(root: vector.InsertOp, build: OpBuilder):
    """With an empty position, the result is the inserted vector."""
    if not root.get_mixed_position():
        return root.source
    result = _insert_lane(root.dest, root.source, _build_lane_index(root, build), build)
    return _freeze_unless_static(result, root, build)


@rule(more_vector.FromElementsOp)
def lower_from_elements(root: Operation, build: OpBuilder):
    """Each operand is inserted into its lane."""
    result = build_poison(get_result_type(root), build)
    for lane, element in enumerate(root.operands):
        result = _insert_lane(result, element, build_constant(lane, build), build)
    return result


@rule(more_vector.ToElementsOp)
def lower_to_elements(root: Operation, build: OpBuilder):
    """Each result is extracted from its lane."""
    return [
        build(
            ExtractElementOp,
            root.operands[0],
            build_constant(lane, build),
            type=get_result_type(root),
        )
        for lane in range(len(root.results))
    ]


@rule(vector.ShuffleOp)
def lower_shuffle(root: vector.ShuffleOp, build: OpBuilder):
    """LLVM requires sources of equal width, so the narrower is padded with poison."""
    first_count = get_lane_count(root.v1.type)
    width = max(first_count, get_lane_count(root.v2.type))

    def widen_source(source: SSAValue) -> SSAValue:
        source, lane_count = _freeze_sub_byte_lanes(source, build), get_lane_count(source.type)
        padding = [*range(lane_count), *[-1] * (width - lane_count)]
        return source if lane_count == width else build_shuffle(source, source, padding, build)

    mask = [
        lane if lane < first_count else lane - first_count + width
        for lane in read_attribute(root.mask)
    ]
    return build_shuffle(widen_source(root.v1), widen_source(root.v2), mask, build)


@rule(more_vector.ShapeCastOp)
def lower_shape_cast(root: Operation):
    """The row-major order of the lanes is unchanged."""
    return root.operands[0]


@rule(more_vector.StepOp)
def lower_step(root: Operation, build: OpBuilder):
    """The lane indices are a constant."""
    type = get_result_type(root)
    return build_constant(range(get_lane_count(type)), build, type)


def _build_active_lane_count(
    root: vector.CreateMaskOp, type: Attribute, build: OpBuilder
) -> SSAValue:
    count = build(arith.MaxSIOp, root.mask_dim_sizes[0], build_constant(0, build), type=i64)
    count = build(
        arith.MinSIOp, count, build_constant(get_lane_count(root.mask_vector.type), build)
    )
    return count if type == i64 else build(llvm.TruncOp, count, type=type)


@python
def is_all_true_mask(root: vector.CreateMaskOp) -> bool:
    return (get_constant_integer(root.mask_dim_sizes[0]) or 0) >= get_lane_count(
        root.mask_vector.type
    )


@rule(vector.CreateMaskOp, when=is_all_true_mask, benefit=2)
def create_full_mask(root: vector.CreateMaskOp, build: OpBuilder):
    """MLIR folds this too, which determines the memory layout of lanes of irregular widths."""
    return build_constant(1, build, get_result_type(root))


@python
def can_use_mask_register(root: vector.CreateMaskOp) -> bool:
    lane_count = get_lane_count(root.mask_vector.type)
    return Machine.from_op(root).hardware.has_mask_registers and lane_count in (8, 16, 32)


@rule(vector.CreateMaskOp, when=can_use_mask_register, benefit=1)
def create_mask_from_bits(root: vector.CreateMaskOp, build: OpBuilder):
    """Lane k is bit k. LLVM would repeat a comparison in each loop that uses the mask."""
    one, type = build_constant(1, build), get_result_type(root)
    bits = build(
        arith.SubiOp, build(arith.ShLIOp, one, _build_active_lane_count(root, i64, build)), one
    )
    narrow = build(llvm.TruncOp, bits, type=IntegerType(get_lane_count(type)))
    return build(llvm.BitcastOp, narrow, type=type)


@rule(vector.CreateMaskOp)
def lower_create_mask(root: vector.CreateMaskOp, build: OpBuilder):
    """A lane is set if its index is below the bound. The clamped bound fits in narrow lanes."""
    lane_count = get_lane_count(root.mask_vector.type)
    type = VectorType(element := i16 if 16 < lane_count < 1 << 15 else i32, [lane_count])
    bound = _build_splat(_build_active_lane_count(root, element, build), type, build)
    return build.compare("slt", build_constant(range(lane_count), build, type), bound)


@rule(vector.BitcastOp)
def lower_vector_bitcast(root: vector.BitcastOp, build: OpBuilder):
    """LLVM has the same op."""
    return build(llvm.BitcastOp, root.source, type=get_result_type(root))


@rule(vector.FMAOp)
def lower_vector_fma(root: vector.FMAOp, build: OpBuilder):
    """The op equals `math.fma`, which rounds once in every type."""
    return build(math.FmaOp, *root.operands)


def _reduce_lanes_in_order(root: vector.ReductionOp, start: SSAValue, build: OpBuilder) -> SSAValue:
    kind, types = root.kind.data.value, [start.type] * get_lane_count(root.vector.type)
    lanes = build.op(more_vector.ToElementsOp, [root.vector], types).results
    return reduce(lambda total, lane: combine_values(kind, total, lane, build), lanes, start)


def _reduce_lanes_by_halving(kind: str, row: SSAValue, build: OpBuilder) -> SSAValue:
    """Reduce `row` as a tree. `kind` must be idempotent: the middle lane may be used twice."""
    while (lane_count := get_lane_count(row.type)) > 1:
        halves = range((lane_count + 1) // 2), range(lane_count // 2, lane_count)
        low, high = (build_shuffle(row, row, half, build) for half in halves)
        row = combine_values(kind, low, high, build)
    return build(vector.ExtractOp, row, type=get_element_type(row.type), static_position=[0])


@rule(vector.ReductionOp)
def lower_reduction(root: vector.ReductionOp, build: OpBuilder):
    """Without `reassoc`, floats are added or multiplied in lane order, and rounded at each step."""
    kind, type = root.kind.data.value, get_result_type(root)
    if not is_float(type):
        name = f"vector.reduce.{_REDUCTIONS.get(kind, kind)}"
        (total,) = build_intrinsic_call(
            name, [_freeze_sub_byte_lanes(root.vector, build)], type, build
        )
    elif kind not in ("add", "mul"):
        total = _reduce_lanes_by_halving(kind, root.vector, build)
    else:
        start = root.acc or build_constant(
            int(kind == "mul"), build, type
        )  # MLIR's sums start at +0.
        if get_element_bit_width(type) < 32:
            return _reduce_lanes_in_order(root, start, build)
        operands = [start, root.vector]
        return build_intrinsic_call(
            f"vector.reduce.f{kind}", operands, type, build, convert_fast_math_flags(root)
        )
    return total if root.acc is None else combine_values(kind, total, root.acc, build)


@rule(vector.LoadOp, when=has_lowered_memrefs)
def lower_vector_load(root: vector.LoadOp, build: OpBuilder):
    """The lanes are contiguous in memory."""
    return build_load(root, root.base, root.indices, build)


@python
def is_used_only_by_bitcast(root: vector.LoadOp) -> bool:
    user = root.result.get_user_of_unique_use()
    return (
        isinstance(user, vector.BitcastOp | llvm.BitcastOp)
        and is_float(root.result.type)
        and get_element_bit_width(user.result_types[0])
        == get_element_bit_width(root.result.type)
        >= 32
    )


@rule(vector.LoadOp, when=is_used_only_by_bitcast & has_lowered_memrefs, benefit=1)
def load_in_type_of_bitcast(root: vector.LoadOp, build: OpBuilder):
    """The bits are the same. The type of a load determines which shuffles LLVM selects for it."""
    (use,) = root.result.uses
    loaded = build_load(root, root.base, root.indices, build, use.operation.result_types[0])
    return build(llvm.BitcastOp, loaded, type=get_result_type(root))


@rule(vector.StoreOp, when=has_lowered_memrefs)
def lower_vector_store(root: vector.StoreOp, build: OpBuilder):
    """The lanes are contiguous in memory."""
    return build_store(root, root.base, root.indices, build)


def _get_opaque_zero(root: Operation) -> SSAValue:
    """Return the function's inline-assembly zero, at its entry because LLVM does not hoist it."""
    function = root
    while (outer := function.parent_op()) and not isinstance(outer, ModuleOp):
        function = outer
    entry = function.regions[0].blocks[0]
    for op in entry.ops:
        if isinstance(op, llvm.InlineAsmOp) and op.asm_string.data == OPAQUE_ZERO:
            return op.results[0]
    build = OpBuilder.at(InsertPoint.at_start(entry), root.location)
    zero = build_constant(0, build, i32)
    return build.insert(llvm.InlineAsmOp(OPAQUE_ZERO, "=r,0", [zero], [i32])).results[0]


def _build_opaque_mask(mask: SSAValue, zero: SSAValue, build: OpBuilder) -> SSAValue:
    """Return `mask` in a form that LLVM cannot fold to a constant.

    Given a constant mask of one lane and a truncated value, LLVM 22 stores the untruncated lane.
    """
    lanes = build(vector.BroadcastOp, zero, type=replace_element_type(mask.type, i32))
    # Against equal limits, LLVM would compare one scalar and rebuild the mask at each use.
    limits = build.constant(list(range(get_lane_count(mask.type))), lanes.type)
    return build(arith.OrIOp, mask, build.compare("sgt", lanes, limits))


def _build_masked_access(
    name: str, root: Any, pointer: SSAValue, build: OpBuilder
) -> Sequence[SSAValue]:
    """Call `llvm.masked.<name>`. `root` ends with a mask and the stored or pass-through lanes."""
    array, (mask, lanes) = Descriptor.from_memref(root.base), root.operands[-2:]
    type = array.get_stored_type(lanes.type)
    lanes = convert_to_stored_type(lanes, type, build)
    if not root.results:
        is_integer = not is_float(type) or get_element_type(type) == bf16  # It will become an i16.
        if name == "store" and is_integer and Machine.from_op(root).architecture == "x86_64":
            mask = _build_opaque_mask(mask, _get_opaque_zero(root), build)
        return build_intrinsic_call(f"masked.{name}", [lanes, pointer, mask], None, build)
    (loaded,) = build_intrinsic_call(f"masked.{name}", [pointer, mask, lanes], type, build)
    return [convert_from_stored_type(loaded, root.result.type, build)]


@rule(
    vector.MaskedLoadOp,
    vector.MaskedStoreOp,
    more_vector.ExpandLoadOp,
    more_vector.CompressStoreOp,
    when=has_lowered_memrefs,
)
def lower_masked_access(root: Any, build: OpBuilder):
    """Lane 0 may be out of bounds if it is masked off, so the address is not `inbounds`."""
    address = Descriptor.from_memref(root.base).build_address(root.indices, build, inbounds=False)
    name = root.name.removeprefix("vector.").removeprefix("masked")
    return _build_masked_access(name, root, address, build)


@rule(more_vector.GatherOp, more_vector.ScatterOp, when=has_lowered_memrefs)
def lower_gather_or_scatter(root: more_vector.GatherOp | more_vector.ScatterOp, build: OpBuilder):
    """Each lane has its own pointer."""
    array, offsets = Descriptor.from_memref(root.base), root.indices
    if array.strides and get_constant_integer(array.strides[-1]) != 1:
        wide_type = replace_element_type(offsets.type, i64)
        offsets = (
            offsets
            if get_element_bit_width(offsets.type) == 64
            else build(llvm.SExtOp, offsets, type=wide_type)
        )
        offsets = build(
            arith.MuliOp, offsets, _build_splat(array.strides[-1], wide_type, build), type=wide_type
        )
    start = array.build_address(root.offsets, build, inbounds=False)
    pointers = build_gep(start, offsets, array.element_type, build, inbounds=False)
    return _build_masked_access(root.name.removeprefix("vector."), root, pointers, build)


RULES = RuleSet.of_module(globals()) + packed_lanes.RULES
