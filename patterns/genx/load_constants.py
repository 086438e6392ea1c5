"""Implements the pass `genx-load-constants`."""

from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any, Literal, cast

from xdsl.context import Context
from xdsl.dialects import arith, llvm
from xdsl.dialects.builtin import ModuleOp, VectorType, bf16, i16
from xdsl.ir import Operation, SSAValue

from vdialects import genx
from vdialects.errors import InputError
from vdialects.genx.bit_encoding import is_register_type, is_splat, to_signed, to_unsigned
from vdialects.genx.devices import DEVICES, Device, get_device
from vdialects.genx.intrinsics import is_constant_load
from vdialects.genx.literals import find_constant_lanes

from ..attributes import read_attribute
from ..builder import OpBuilder
from ..engine import RulePass, RuleSet, python, rule
from . import folding
from .classification import Constant, is_legal_size
from .emit import build_bitcast, build_literal, emit_plan
from .intel import compute_intel_plan
from .load_insertion import LoadInserter
from .plan import Plan
from .search import find_cheapest_plan

Strategy = Literal["cheapest", "intel"]


class _LoadState:
    """The state that the rules share about the loads that a `LoadInserter` has left pending."""

    def __init__(self, inserter: LoadInserter, strategy: Strategy) -> None:
        self.pending, self.device = inserter.pending, inserter.device
        self.planner = compute_intel_plan if strategy == "intel" else find_cheapest_plan
        self.expanded_loads: dict[object, tuple[int, SSAValue]] = {}
        """By reuse key: the value of lane 0, and the loaded vector."""

    def plan_load(self, load: Operation) -> Plan:
        return self.planner(self.pending[load], self.device)

    def get_reuse_key(self, load: Operation) -> object:
        """Return a key shared by loads that differ by a scalar addend, or None if ineligible."""
        constant = self.pending[load]
        lanes, bit_width = constant.lanes, constant.bit_width
        if not constant.is_integer or not is_legal_size(len(lanes), bit_width, self.device):
            return None
        if None in lanes or is_splat(lanes) or (bit_width == 64 and not self.device.has_add64):
            return None
        differences = tuple(to_unsigned((b or 0) - (a or 0), bit_width) for a, b in pairwise(lanes))
        return (load.parent, constant.type, differences) if all(differences) else None


def _load_scalar(constant: Constant, build: OpBuilder) -> SSAValue:
    """Load a scalar `constant`. A bf16 is loaded as an i16, as there are no bf16 immediates."""
    type = i16 if constant.type == bf16 else constant.type
    return build_bitcast(
        build(genx.ConstantOp, build_literal(constant.lanes, type, build)), constant.type, build
    )


def _create_rules(loads: _LoadState) -> RuleSet:
    @python
    def is_pending(root: Operation) -> bool:
        return root in loads.pending

    @python
    def is_load_of_variable(root: Operation) -> bool:
        return (
            is_constant_load(root)
            and is_register_type(root.results[0].type)
            and find_constant_lanes(root.operands[0]) is None
        )

    @rule(genx.ConstantOp, genx.ConstantPredOp, llvm.CallIntrinsicOp, when=is_load_of_variable)
    def drop_load_of_variable(root: Operation):
        """A load returns its operand, and a non-constant operand is already in a register."""
        return root.operands[0]

    @rule(genx.ConstantOp, when=is_pending, benefit=1)
    def offset_earlier_load(root: Operation, build: OpBuilder):
        """All lanes differ from an earlier load's by one integer, so one addition suffices."""
        if (
            reusable := loads.expanded_loads.get(loads.get_reuse_key(root))
        ) is None or loads.plan_load(root).cost < 2:
            return None
        (first_lane, earlier), (type, lanes) = reusable, loads.pending[root]
        bit_width = loads.pending[root].bit_width
        offset = to_unsigned((lanes[0] or 0) - first_lane, bit_width)
        if (
            not 0
            < abs(to_signed(offset, bit_width))
            <= max(abs(to_signed(v or 0, bit_width)) for v in lanes)
        ):
            return None
        return build(arith.AddiOp, earlier, build_literal((offset,) * len(lanes), type, build))

    @rule(genx.ConstantOp, when=is_pending)
    def expand_load(root: Operation, build: OpBuilder):
        """The steps of the plan write the bit pattern of every defined lane."""
        constant = loads.pending[root]
        if not isinstance(constant.type, VectorType):
            return _load_scalar(constant, build)
        value = emit_plan(loads.plan_load(root), root.results[0].type, build)
        if (reuse_key := loads.get_reuse_key(root)) is not None:
            loads.expanded_loads[reuse_key] = constant.lanes[0] or 0, value
        return value

    return RuleSet([drop_load_of_variable, offset_earlier_load, expand_load])


RULES = _create_rules(_LoadState(LoadInserter(DEVICES["skl"]), "cheapest"))
"""The rules for `vd-rules` to list. Each run of the pass creates rules bound to its own state."""


def _is_stack_call(function: Operation) -> bool:
    """Return whether `function` has our attribute for a stack call, or one of Intel's."""
    imported = cast(Any, function.get_attr_or_prop("passthrough") or ())
    return genx.STACK_CALL_ATTR in function.attributes or any(
        read_attribute(entry) in ("CMStackCall", "VCStackCall") for entry in imported
    )


@dataclass(frozen=True)
class LoadConstantsPass(RulePass):
    """Replace each constant that cannot be an immediate by instructions that build it.

    The rules expand only the loads that were inserted beforehand, so the pass terminates.
    """

    name = "genx-load-constants"
    device: str = "skl"
    """The GPU, by its `ocloc` device name."""
    strategy: Strategy = "cheapest"
    """With `intel`, always emit the same sequence as Intel's compiler."""
    simd16: bool = False
    """Write at most 16 lanes in one instruction."""
    early: bool = False
    """Load only large phi constants, as is done before legalisation."""

    def resolve_device(self, module: ModuleOp) -> Device:
        device = get_device(self.device)
        has_stack_calls = any(map(_is_stack_call, module.ops))
        is_simd16 = self.simd16 or (device.has_fused_eus and has_stack_calls)
        return replace(device, max_simd_width=16) if is_simd16 else device

    def _is_rule_enabled(self, name: str) -> bool:
        return name == "expand_load" or super()._is_rule_enabled(name)

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        if "expand_load" in self.disable:
            raise InputError(f"{self.name} needs expand_load: other loads would not verify")
        inserter, all_rules = LoadInserter(self.resolve_device(op)), folding.RULES + RULES
        self.apply_rules(folding.RULES, op, all_rules=all_rules)
        inserter.insert_loads(op, early=self.early)
        self.apply_rules(
            _create_rules(_LoadState(inserter, self.strategy)), op, all_rules=all_rules
        )
