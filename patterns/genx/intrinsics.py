"""Lowers `genx` ops to calls of the `llvm.genx.*` intrinsics."""

from collections.abc import Sequence

from xdsl.dialects import arith, llvm, vector
from xdsl.dialects.builtin import IntegerType, i1, i16, i32
from xdsl.ir import Attribute, Operation, SSAValue

from vdialects import genx
from vdialects.genx.bit_encoding import get_defined_lanes
from vdialects.genx.literals import find_constant_lanes
from vdialects.upstream.constants import decode_float
from vdialects.upstream.types import (
    get_element_bit_width,
    get_element_type,
    get_lane_count,
    is_float,
    match_vector,
)
from vdialects.upstream.vector.ops import FromElementsOp

from ..builder import OpBuilder
from ..engine import Op, RuleSet, rule, variables
from ..llvm_builder.ops import build_intrinsic_call
from .terms import CONSTANT_LOADS, LITERALS, REGION_READ, REGION_WRITES, get_indirect_and_mask

elements, type = variables("elements type")
_ELEMENTS = Op(FromElementsOp)(*elements, type=type)
_BROADCAST = Op(vector.BroadcastOp)(*elements, type=type)


def mangle_type(type: Attribute) -> str:
    element = get_element_type(type)
    name = f"i{get_element_bit_width(type)}" if isinstance(element, IntegerType) else str(element)
    return name if match_vector(type) is None else f"v{get_lane_count(type)}{name}"


def _call_intrinsic(
    name: str, overloads: Sequence[Attribute], operands: Sequence[SSAValue], build: OpBuilder
) -> Sequence[SSAValue]:
    """Call `llvm.genx.<name>`, mangled with `overloads`, of which the first is the result type."""
    full_name = ".".join(["genx", name, *map(mangle_type, overloads)])
    return build_intrinsic_call(full_name, operands, overloads[0], build)


def get_type_suffix(type: Attribute) -> str:
    return "f" if is_float(type) else "i"


def _build_region_operands(
    root: genx.RegionOp, indirect: SSAValue | None, build: OpBuilder
) -> list[SSAValue]:
    """Build the operands for the vertical stride, width, stride, offset and parent width."""
    offset = build.constant(root.offset.value.data, i16 if indirect is None else indirect.type)
    if indirect is not None:
        offset = build(arith.AddiOp, indirect, offset) if root.offset.value.data else indirect
    shape = [build.constant(n.value.data, i32) for n in (root.vstride, root.width, root.stride)]
    return [*shape, offset, build(llvm.UndefOp, type=i32)]


@rule(*LITERALS, _ELEMENTS, _BROADCAST)
def spell_literal(type: Attribute, root: Operation, build: OpBuilder):
    """An undefined lane copies a defined one, so splats and packed immediates keep their form."""
    if (lanes := find_constant_lanes(root.results[0])) is None:
        return None
    if not (values := get_defined_lanes(lanes)):
        return build(llvm.UndefOp, type=type)
    filled = [values[0] if lane is None else lane for lane in lanes]
    element = get_element_type(type)
    numbers = [decode_float(lane, element) for lane in filled] if is_float(type) else filled
    return build.constant(numbers[0] if match_vector(type) is None else numbers, type)


@rule(*CONSTANT_LOADS)
def call_constant(value: SSAValue, root: Operation, build: OpBuilder):
    """There is one intrinsic each for integers, floats and predicates."""
    type = value.type
    kind = "pred" if isinstance(root, genx.ConstantPredOp) else get_type_suffix(type)
    return _call_intrinsic(f"constant{kind}", [type], [value], build)


@rule(REGION_READ)
def call_rdregion(source: SSAValue, type: Attribute, root: genx.RdRegionOp, build: OpBuilder):
    """The intrinsic takes the same region parameters as the op."""
    region = _build_region_operands(root, root.indirect, build)
    overloads = [type, source.type, region[3].type]
    return _call_intrinsic(
        f"rdregion{get_type_suffix(source.type)}", overloads, [source, *region], build
    )


@rule(*REGION_WRITES)
def call_wrregion(old: SSAValue, new: SSAValue, root: genx.RegionOp, build: OpBuilder):
    """The intrinsic takes the same region parameters. An absent mask is all ones."""
    is_constant = isinstance(root, genx.WrConstRegionOp)
    name = "wrconstregion" if is_constant else f"wrregion{get_type_suffix(old.type)}"
    indirect, mask = get_indirect_and_mask(root)
    region = _build_region_operands(root, indirect, build)
    mask = mask or build.constant(1, i1)
    overloads = [old.type, new.type, region[3].type, mask.type]
    return _call_intrinsic(name, overloads, [old, new, *region, mask], build)


RULES = RuleSet.of_module(globals())
