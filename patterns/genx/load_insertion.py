"""Inserts a load before each constant operand that needs one. Rules then expand the loads.

addi(x, [1, 20, 300, 4000])  ->  addi(x, genx.constant([1, 20, 300, 4000]))
"""

from xdsl.dialects import llvm
from xdsl.dialects.builtin import DenseArrayBase, ModuleOp, i1, i32, i64
from xdsl.ir import Attribute, Operation, SSAValue
from xdsl.rewriter import InsertPoint, Rewriter

from vdialects import genx
from vdialects.genx.bit_encoding import is_register_type
from vdialects.genx.devices import Device
from vdialects.genx.intrinsics import (
    collect_overwritten_lanes,
    get_intrinsic_name,
    is_constant_load,
    is_immediate_write,
    is_region_write,
)
from vdialects.upstream.types import (
    get_element_type,
    get_lane_count,
    match_vector,
    replace_element_type,
)

from ..builder import OpBuilder
from ..llvm_builder.ops import build_intrinsic_call
from ..remarks import add_remark
from ..values import find_defining_op
from .classification import Constant
from .emit import build_bitcast, build_literal
from .intrinsics import get_type_suffix
from .operands import find_tied_operand, is_register_required, is_struct_register_required
from .webs import collect_phi_inputs, plan_shared_loads

_CONSTANT_BUILDING_OPS = ("vector.from_elements", "vector.broadcast")


def _create_builder_before(op: Operation) -> OpBuilder:
    return OpBuilder.at(InsertPoint.before(op), op.location)


def _is_zero_struct(value: SSAValue) -> bool:
    return isinstance(value.owner, llvm.ZeroOp) and isinstance(value.type, llvm.LLVMStructType)


def _is_null_pointer_vector(value: SSAValue) -> bool:
    return (
        find_defining_op(value, llvm.ZeroOp.name) is not None
        and match_vector(value.type) is not None
        and isinstance(get_element_type(value.type), llvm.LLVMPointerType)
        and get_lane_count(value.type) * 8 <= genx.MAX_REGION_BYTES
    )


def _replace_by_variable_write(op: Operation) -> None:
    """Replace the `wrconstregion` op or call `op` by the `wrregion` of the same operands."""
    build, type = _create_builder_before(op), op.results[0].type
    if isinstance(op, genx.WrConstRegionOp):
        segments = DenseArrayBase.from_list(i32, [1, 1, 0, 0])
        properties = {**op.properties, "operandSegmentSizes": segments}
        results = build.op(genx.WrRegionOp, op.operands, [type], **properties).results
    else:
        name = f"wrregion{get_type_suffix(type)}"
        name = get_intrinsic_name(op)[:-1].replace("wrconstregion", name)
        results = build_intrinsic_call(name, op.operands, type, build)
    Rewriter.replace_op(op, [], results)


class LoadInserter:
    def __init__(self, device: Device) -> None:
        self.device = device
        self.pending: dict[Operation, Constant] = {}
        """The loads to expand, whose operand may not be a legal immediate."""
        self.shared_loads: dict[tuple[object, Constant], SSAValue] = {}

    def insert_loads(self, module: ModuleOp, *, early: bool) -> None:
        # A global's initialiser never runs.
        top_level_ops = (op for op in module.ops if not isinstance(op, llvm.GlobalOp))
        ops = [op for outer in top_level_ops for op in outer.walk()]
        self.load_phi_inputs(ops, early=early)
        for op in () if early else ops:
            self.load_operands(op)

    def load_constant(self, constant: Constant, build: OpBuilder) -> SSAValue:
        value = build_literal(constant.lanes, constant.type, build)
        if constant.is_undefined:
            return value
        if constant.is_predicate:
            return build(genx.ConstantPredOp, value)
        load = build.op(genx.ConstantOp, [value], [value.type])
        self.pending[load] = constant
        return load.results[0]

    def load_zero(self, type: Attribute, build: OpBuilder) -> SSAValue:
        if isinstance(type, llvm.LLVMStructType):
            aggregate = build(llvm.UndefOp, type=type)
            for index, member in enumerate(type.types):
                loaded = self.load_zero(member, build)
                aggregate = build(llvm.InsertValueOp, aggregate, loaded, position=[index])
            return aggregate
        if is_register_type(type):
            return self.load_constant(Constant(type, (0,) * get_lane_count(type)), build)
        return build(llvm.ZeroOp, type=type)

    def is_addressable(self, constant: Constant, user: Operation) -> bool:
        byte_size = len(constant.lanes) * constant.bit_width // 8
        if byte_size > genx.MAX_REGION_BYTES:
            limit = f"regions reach {genx.MAX_REGION_BYTES} bytes"
            add_remark(user, f"a constant of {byte_size} bytes is not loaded: {limit}")
        return byte_size <= genx.MAX_REGION_BYTES

    def load_phi_inputs(self, ops: list[Operation], *, early: bool) -> None:
        for constant, before, operands in plan_shared_loads(ops, early=early):
            if not self.is_addressable(constant, before):
                continue
            build = _create_builder_before(before)
            loaded = self.load_constant(constant, build)
            views = {constant.type: loaded}
            for operand in operands:
                if (type := operand.value.type) not in views:
                    views[type] = build_bitcast(loaded, type, build)
                operand.op.operands[operand.operand_index] = views[type]

    def load_operands(self, op: Operation) -> None:
        if is_constant_load(op) and get_element_type(op.results[0].type) == i1:
            return
        if op.name in _CONSTANT_BUILDING_OPS and Constant.from_value(op.results[0]) is not None:
            return
        phis = collect_phi_inputs(op)
        for index, value in enumerate(op.operands):
            if _is_zero_struct(value) and (index in phis or is_struct_register_required(op)):
                op.operands[index] = self.load_zero(value.type, _create_builder_before(op))
            elif _is_null_pointer_vector(value):
                self.load_null_pointers(op, index)
            elif index in phis or (constant := Constant.from_value(value)) is None:
                continue
            elif is_register_required(op, index, constant, self.device):
                self.load_operand(op, index, constant)
        if is_immediate_write(op) and Constant.from_value(op.operands[1]) is None:
            _replace_by_variable_write(op)

    def load_null_pointers(self, op: Operation, index: int) -> None:
        """Load a vector of null pointers as integers, if `op` needs such integers in a register."""
        type = op.operands[index].type
        constant = Constant(replace_element_type(type, i64), (0,) * get_lane_count(type))
        is_phi_input = index in collect_phi_inputs(op)
        if is_phi_input or is_register_required(op, index, constant, self.device):
            build = _create_builder_before(op)
            loaded = self.load_constant(constant, build)
            op.operands[index] = build(llvm.IntToPtrOp, loaded, type=type)

    def load_operand(self, op: Operation, index: int, constant: Constant) -> None:
        """Load operand `index` of `op`. A block shares one load, except for tied operands.

        A tied operand is overwritten, so sharing it would need a copy.
        """
        if not self.is_addressable(constant, op):
            return
        key = op.parent, constant
        if isinstance(op, genx.ConstantOp):
            self.pending[op] = constant
        elif is_constant_load(op):
            Rewriter.replace_op(op, [], [self.load_constant(constant, _create_builder_before(op))])
        elif index == find_tied_operand(op):
            if is_region_write(op):
                constant = constant.with_undefined_lanes(collect_overwritten_lanes(op))
            op.operands[index] = self.load_constant(constant, _create_builder_before(op))
        else:
            if key not in self.shared_loads:
                self.shared_loads[key] = self.load_constant(constant, _create_builder_before(op))
            op.operands[index] = self.shared_loads[key]
