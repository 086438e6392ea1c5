"""Implements the pass `vd-shrink-loads`.

extract(load(p) : vector<8xf32>, 5)  ->  load(p + 5) : f32
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import gcd
from typing import NamedTuple

from xdsl.context import Context
from xdsl.dialects import arith, llvm, memref, vector
from xdsl.dialects.builtin import DenseArrayBase, IntegerAttr, ModuleOp, UnitAttr, i32
from xdsl.ir import Attribute, Block, Operation, OpResult, SSAValue

from vdialects.upstream.types import get_element_type, get_lane_count, get_memref_type, match_vector

from ..attributes import read_attribute
from ..builder import OpBuilder
from ..engine import Op, RulePass, RuleSet, Variable, rule, satisfies, variables
from ..llvm_builder.attributes import is_simple_access
from ..machine import Machine
from ..values import get_constant_integer
from .costs import ceil_power_of_two, get_cost_table
from .moves import (
    find_move,
    get_lane_bit_width,
    get_vector_width,
    has_fixed_width,
    is_uniform,
    make_vector_type,
)
from .networks import has_llvm_op
from .planner import Planner
from .plans import Plan, PlanEmitter, plan_poison, replace_by_plans, sum_plan_costs

MAX_LANE_COUNT = 32
MIN_LOAD_BITS = 33
"""Loads of 32 bits or fewer are not narrowed, because their unaligned parts would be slower."""
_MAX_USE_DEPTH = 8
_MIN_POINTER_BYTES = 4
_HINT_NAMES = ("nontemporal", "invariant", "lsc.cache.ctrl")

DemandedLanes = Mapping[OpResult, frozenset[int]]
"""For each value derived from a vector, the indices of its lanes that are used."""


def _compute_user_demand(value: SSAValue, lane_type: Attribute, depth: int) -> DemandedLanes | None:
    """Return the demanded lanes of each user of `value`, or None unless all users are moves."""
    demand: dict[OpResult, frozenset[int]] = {}
    for user in dict.fromkeys(use.operation for use in value.uses):
        moves = [find_move(result) for result in user.results]
        if not moves or any(move is None or move.lane_type != lane_type for move in moves):
            return None
        for result in user.results:
            if result.first_use is not None:
                demand[result] = _compute_demanded_lanes(result, lane_type, depth)
    return demand


def _compute_demanded_lanes(value: SSAValue, lane_type: Attribute, depth: int) -> frozenset[int]:
    # Multiple uses consume more depth, because they could cause exponentially many visits.
    remaining_depth = depth - min(value.uses.get_length(), 3)
    demand = (
        _compute_user_demand(value, lane_type, remaining_depth)
        if remaining_depth >= 0 and value.type != lane_type
        else None
    )
    all_lanes = frozenset(range(get_vector_width(value.type, lane_type)))
    if demand is None:
        return all_lanes
    lanes = _collect_read_lanes(value, demand)
    # A user that is planned again may read any lane of a uniform vector instead of its own.
    return all_lanes if lanes and is_uniform(value) else lanes


def _get_demanded_reads(
    user: SSAValue, demanded_lanes: frozenset[int]
) -> list[tuple[SSAValue, int] | None]:
    move = find_move(user)
    assert move is not None
    return [read if i in demanded_lanes else None for i, read in enumerate(move.get_lane_origins())]


def _collect_read_lanes(value: SSAValue, demand: DemandedLanes) -> frozenset[int]:
    reads = (
        read
        for user, demanded_lanes in demand.items()
        for read in _get_demanded_reads(user, demanded_lanes)
    )
    return frozenset(read[1] for read in reads if read and read[0] is value)


class _Narrowing(NamedTuple):
    """A `narrow_type` slice of `wide_value`, from lane `start`, that has all demanded lanes."""

    wide_value: OpResult
    start: int
    narrow_type: Attribute
    demand: DemandedLanes

    @staticmethod
    def from_load(load: Operation) -> _Narrowing | None:
        wide_value = load.results[0]
        lane_type, width = get_element_type(wide_value.type), get_lane_count(wide_value.type)
        demand = _compute_user_demand(wide_value, lane_type, _MAX_USE_DEPTH)
        if demand is None or not (lanes := _collect_read_lanes(wide_value, demand)):
            return None
        # A load of any other length would be split.
        lane_count = ceil_power_of_two(max(lanes) - min(lanes) + 1)
        if lane_count > 1 and lane_count >= width:
            return None
        type = lane_type if lane_count == 1 else make_vector_type(lane_type, lane_count)
        narrowing = _Narrowing(wide_value, min(*lanes, width - lane_count), type, demand)
        return narrowing if lane_count == 1 or narrowing._is_profitable() else None

    def _plan_user(self, user: OpResult, narrow_value: SSAValue) -> Plan:
        planner = Planner(
            get_element_type(self.narrow_type), Machine.from_op(user.op), has_llvm_op([user])
        )
        lanes = tuple(
            (narrow_value, read[1] - self.start) if read and read[0] is self.wide_value else read
            for read in _get_demanded_reads(user, self.demand[user])
        )
        return (
            planner.plan_scalar(lanes[0])
            if user.type == planner.lane_type
            else planner.plan_vector(lanes)
        )

    def _is_profitable(self) -> bool:
        """Return whether the users cost no more than before, although their lanes may shift."""
        placeholder, table = (
            Block(arg_types=[self.narrow_type]).args[0],
            get_cost_table(Machine.from_op(self.wide_value.op)),
        )
        new_cost = sum_plan_costs(self._plan_user(user, placeholder) for user in self.demand)
        return (
            new_cost
            < sum(move.estimate_cost(table) for move in map(find_move, self.demand) if move) + 0.5
        )

    def compute_alignment(self) -> int | None:
        """Return the alignment of the new address that the old load's alignment implies."""
        old_alignment = read_attribute(self.wide_value.op.get_attr_or_prop("alignment"))
        return old_alignment and gcd(old_alignment, self.start * self.get_lane_byte_size())

    def get_lane_byte_size(self) -> int:
        """Return the byte size of a lane or, for a target-dependent pointer, a divisor of it."""
        lane_type = get_element_type(self.narrow_type)
        is_pointer = isinstance(lane_type, llvm.LLVMPointerType)
        return _MIN_POINTER_BYTES if is_pointer else get_lane_bit_width(lane_type) // 8

    def emit_narrow_load(
        self,
        load_class: type[Operation],
        address: Sequence[SSAValue],
        alignment: int | None,
        build: OpBuilder,
    ) -> SSAValue:
        """Emit the narrow load, rewrite the users, and return poison to replace the wide load."""
        old_load, type = self.wide_value.op, self.narrow_type
        if load_class is vector.LoadOp and match_vector(type) is None:
            type = make_vector_type(type, 1)
        hints = {name: old_load.properties.get(name) for name in _HINT_NAMES}
        new_load = build.op(load_class, address, [type], alignment=alignment, **hints)
        new_load.attributes.update(
            {name: old_load.attributes[name] for name in _HINT_NAMES if name in old_load.attributes}
        )
        narrow_value = new_load.results[0]
        if type != self.narrow_type:
            narrow_value = build(
                vector.ExtractOp, narrow_value, type=self.narrow_type, static_position=[0]
            )
        poison = PlanEmitter(has_llvm_op([self.wide_value])).emit_plan(
            plan_poison(self.wide_value.type), build
        )
        for user in self.demand:
            if user.first_use is not None:
                replace_by_plans(
                    {user: self._plan_user(user, narrow_value)},
                    has_llvm_op([user]),
                    build,
                    keep=old_load,
                )
        return poison


address, array, outer_indices, last_index, loaded_type = variables(
    "address array outer_indices last_index loaded_type"
)


def _is_shrinkable(loaded_type: Attribute) -> bool:
    """Return whether the vector is within the size limits and has addressable (unpacked) lanes."""
    type = match_vector(loaded_type)
    if type is None or type.get_num_dims() != 1 or not has_fixed_width(type):
        return False
    bit_width, lane_count = get_lane_bit_width(type.element_type), get_lane_count(type)
    return (
        bit_width >= 8
        and bit_width.bit_count() == 1
        and lane_count <= MAX_LANE_COUNT
        and bit_width * lane_count >= MIN_LOAD_BITS
    )


def _has_contiguous_lanes(array: SSAValue, loaded_type: Attribute) -> bool:
    type = get_memref_type(array)
    has_unit_stride = (type.get_strides() or [None])[-1] == 1
    return has_unit_stride and type.element_type == get_element_type(loaded_type)


_can_shrink = satisfies("{} is a vector of addressable lanes", _is_shrinkable, loaded_type)


@rule(
    Op(llvm.LoadOp)(address, type=loaded_type),
    when=_can_shrink
    & satisfies("{} is neither volatile nor atomic", is_simple_access, Variable("root")),
)
def shrink_llvm_load(address: SSAValue, root: Operation, build: OpBuilder):
    """The demanded lanes are loaded at the same program point, from a subset of the same bytes."""
    if (narrowing := _Narrowing.from_load(root)) is None:
        return None
    if narrowing.start:
        address = build(
            llvm.GEPOp,
            address,
            elem_type=get_element_type(narrowing.narrow_type),
            rawConstantIndices=DenseArrayBase.from_list(i32, [narrowing.start]),
            noWrapFlags=IntegerAttr(0, i32),
            inbounds=UnitAttr(),
        )
    alignment = narrowing.compute_alignment()
    if not alignment and match_vector(narrowing.narrow_type) is not None:
        alignment = narrowing.get_lane_byte_size()  # LLVM's default is the full vector's alignment.
    return narrowing.emit_narrow_load(llvm.LoadOp, [address], alignment, build)


@rule(
    Op(vector.LoadOp)(array, *outer_indices, last_index, type=loaded_type),
    when=_can_shrink
    & satisfies("{} holds the lanes of {} contiguously", _has_contiguous_lanes, array, loaded_type),
)
def shrink_vector_load(
    array: SSAValue,
    outer_indices: Sequence[SSAValue],
    last_index: SSAValue,
    root: vector.LoadOp,
    build: OpBuilder,
):
    """The demanded lanes are loaded at the same program point, from a subset of the same bytes."""
    if (narrowing := _Narrowing.from_load(root)) is None:
        return None
    constant_index, shape = get_constant_integer(last_index), get_memref_type(array).get_shape()
    # A vector may extend into the next row, where a `memref.load` would be out of bounds.
    is_in_bounds = len(shape) == 1 or (
        constant_index is not None and 0 <= constant_index + narrowing.start < shape[-1]
    )
    is_scalar = match_vector(narrowing.narrow_type) is None and is_in_bounds
    if get_lane_count(root.result.type) == 1 and not is_scalar:
        return None
    if narrowing.start and constant_index is not None:
        last_index = build.constant(constant_index + narrowing.start)
    elif narrowing.start:
        last_index = build(arith.AddiOp, last_index, build.constant(narrowing.start))
    load_class = memref.LoadOp if is_scalar else vector.LoadOp
    return narrowing.emit_narrow_load(
        load_class, [array, *outer_indices, last_index], narrowing.compute_alignment(), build
    )


RULES = RuleSet.of_module(globals())


@dataclass(frozen=True)
class ShrinkLoadsPass(RulePass):
    """Load only the lanes that are used. Each rule narrows a load, so the pass terminates."""

    name = "vd-shrink-loads"

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        self.apply_rules(RULES, op)
