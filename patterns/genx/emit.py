"""Builds the ops of a plan."""

from xdsl.dialects import arith, vector
from xdsl.dialects.builtin import DenseArrayBase, IntegerType, VectorType, bf16, f32, f64, i8, i32
from xdsl.ir import Attribute, Operation, SSAValue

from vdialects import genx
from vdialects.genx.bit_encoding import FLOAT_TYPES, Lanes, Packing
from vdialects.genx.literals import LiteralOp, PackedOp
from vdialects.upstream.types import (
    get_element_bit_width,
    get_element_type,
    get_lane_count,
    match_vector,
    replace_element_type,
)

from ..builder import OpBuilder
from .plan import Packed, Plan, Read, Splat, Step

_OPERATORS: dict[str, type[Operation]] = {
    "add": arith.AddiOp,
    "mul": arith.MuliOp,
    "fadd": arith.AddfOp,
    "fmul": arith.MulfOp,
}
_DIRECT_WRITE_SEGMENT_SIZES = DenseArrayBase.from_list(i32, [1, 1, 0, 0])


def build_literal(lanes: Lanes, type: Attribute, build: OpBuilder) -> SSAValue:
    return build.insert(LiteralOp.from_lanes(lanes, type)).results[0]


def build_bitcast(value: SSAValue, type: Attribute, build: OpBuilder) -> SSAValue:
    if value.type == type:
        return value
    op = arith.BitcastOp if match_vector(type) is None else vector.BitcastOp
    return build(op, value, type=type)


def emit_plan(plan: Plan, type: Attribute, build: OpBuilder) -> SSAValue:
    """Build the ops of `plan`, and return its register as a vector of `type`."""
    if len(plan.steps) == 1 and get_element_type(type) != bf16:
        (step,) = plan.steps
        if (
            isinstance(step.source, Splat)
            and step.lane_count == get_lane_count(type) == plan.byte_size * 8 // step.bit_width
        ):
            return build(
                genx.ConstantOp, build_literal((step.source.lane,) * step.lane_count, type, build)
            )
    sources = (step.source for step in plan.steps)
    is_read = any(isinstance(source, Read) and source.register is None for source in sources)
    return build_bitcast(_Emitter(build).emit_register(plan, is_read), type, build)


def _is_f64_addition(step: Step) -> bool:
    return step.bit_width == 64 and isinstance(step.source, Read) and step.source.operator == "fadd"


class _Emitter:
    def __init__(self, build: OpBuilder) -> None:
        self.build = build
        self.registers: dict[Plan, SSAValue] = {}

    def emit_register(self, plan: Plan, is_read: bool = True) -> SSAValue:
        if plan not in self.registers:
            built: SSAValue | None = None
            has_f64_addition = any(map(_is_f64_addition, plan.steps))
            for step in plan.steps:
                built = self.emit_step(step, built, plan.byte_size, is_read, has_f64_addition)
            self.registers[plan] = built or self.emit_undefined(IntegerType(8), plan.byte_size)
        return self.registers[plan]

    def emit_undefined(self, element: Attribute, byte_size: int) -> SSAValue:
        lane_count = byte_size * 8 // get_element_bit_width(element)
        return build_literal((None,) * lane_count, VectorType(element, [lane_count]), self.build)

    def emit_bitcast(self, value: SSAValue, element: Attribute) -> SSAValue:
        lane_count = (
            get_lane_count(value.type)
            * get_element_bit_width(value.type)
            // get_element_bit_width(element)
        )
        return build_bitcast(value, VectorType(element, [lane_count]), self.build)

    def emit_step(
        self,
        step: Step,
        old: SSAValue | None,
        byte_size: int,
        is_read: bool,
        has_f64_addition: bool,
    ) -> SSAValue:
        source = step.source
        if isinstance(source, Read):
            new, is_immediate = self.emit_computation(step, source, old), False
        else:
            new = self.emit_immediate(step, source, has_f64_addition)
            is_immediate = get_lane_count(new.type) == step.lane_count
            if not is_immediate:
                period = self.build(genx.ConstantOp, new)
                new = self.emit_region_read(
                    period, step.lane_count, 0, 0, get_lane_count(new.type), 1
                )
        if step.lane_count * step.bit_width == byte_size * 8:
            return self.build(genx.ConstantOp, new) if is_immediate else new
        element = get_element_type(new.type)
        if is_immediate and is_read:
            # Intel's compiler would fold a read of `wrconstregion`s into a constant, and reload it.
            new, is_immediate = self.build(genx.ConstantOp, new), False
        return self.build(
            genx.WrConstRegionOp if is_immediate else genx.WrRegionOp,
            self.emit_undefined(element, byte_size)
            if old is None
            else self.emit_bitcast(old, element),
            new,
            offset=step.start * step.bit_width // 8,
            vstride=0,
            width=step.lane_count,
            stride=step.stride,
            operandSegmentSizes=None if is_immediate else _DIRECT_WRITE_SEGMENT_SIZES,
        )

    def emit_immediate(
        self, step: Step, source: Splat | Packed, has_f64_addition: bool
    ) -> SSAValue:
        integer = IntegerType(step.bit_width)
        if isinstance(source, Splat):
            # An f64 cannot be an immediate of `add`, but the finaliser reuses a lane with it.
            element = f64 if has_f64_addition and step.bit_width == 64 else integer
            return self.emit_splat(source.lane, VectorType(element, [step.lane_count]))
        type = VectorType(f32 if source.packing is Packing.VF else integer, [len(source.lanes)])
        return self.build.insert(PackedOp.from_lanes(source.packing, source.lanes, type)).results[0]

    def emit_splat(self, lane: int, type: Attribute) -> SSAValue:
        return build_literal((lane,) * get_lane_count(type), type, self.build)

    def emit_region_read(
        self, register: SSAValue, lane_count: int, start: int, vstride: int, width: int, stride: int
    ) -> SSAValue:
        if width == 1:
            vstride, width, stride = 0, lane_count, vstride
        if (start, width, stride) == (0, lane_count, 1) and lane_count == get_lane_count(
            register.type
        ):
            return register
        return self.build(
            genx.RdRegionOp,
            register,
            type=VectorType(get_element_type(register.type), [lane_count]),
            offset=start * get_element_bit_width(register.type) // 8,
            vstride=vstride,
            width=width,
            stride=stride,
        )

    def emit_computation(self, step: Step, source: Read, destination: SSAValue | None) -> SSAValue:
        register = destination if source.register is None else self.emit_register(source.register)
        operator = source.operator
        element = (
            FLOAT_TYPES.get(source.bit_width) if operator[0] == "f" else None
        ) or IntegerType(source.bit_width)
        assert register is not None
        region = source.start, source.vstride, source.width, source.stride
        value = self.emit_region_read(
            self.emit_bitcast(register, element), step.lane_count, *region
        )
        if operator == "convert":
            type = VectorType(FLOAT_TYPES[step.bit_width], [step.lane_count])
            return self.build(arith.SIToFPOp, value, type=type)
        if source.bit_width > step.bit_width:
            value = self.build(arith.TruncIOp, value, type=replace_element_type(value.type, i8))
        elif source.bit_width < step.bit_width:
            type = VectorType(IntegerType(step.bit_width), [step.lane_count])
            value = self.build(
                arith.ExtSIOp if source.is_signed else arith.ExtUIOp, value, type=type
            )
        if operator == "mov":
            return value
        return self.build(_OPERATORS[operator], value, self.emit_splat(source.operand, value.type))
