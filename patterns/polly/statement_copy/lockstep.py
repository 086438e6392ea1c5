"""Runs the `scf.while` of a statement for all lanes in lockstep, until none is active.

while x < 9: x *= 2    =>    active = all lanes
B[i] = x                     loop:
                                 result = active ? x : result
                                 active &= x < 9;  if no lane is active: break
                                 x *= 2
                             B[i:i + 8] = result

An inactive lane keeps its results. Its carried values go on changing, which keeps selects off the
recurrence, but the mask keeps them from every access and division. A carried value that is the
same in all lanes stays a scalar, and a loop whose condition is one needs no mask.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial, reduce

from xdsl.dialects import arith, scf, vector
from xdsl.dialects.builtin import IntegerType, VectorType, i1
from xdsl.ir import Attribute, Block, Operation, Region, SSAValue

from vdialects.upstream.llvm.ops import FreezeOp
from vdialects.upstream.types import get_element_bit_width, get_element_type

from ...analysis.slices import collect_backward_slice
from ...builder import INDEX, OpBuilder
from ...machine import Machine
from ...values import get_constant_integer
from ..recipes.lane_ops import build_zero, make_combining_kind
from .region_copier import Copier, Values
from .remaining_lanes import emit_sparsity_test, finish_lanes, has_per_lane_cost


def _choose_mask_element(loop: scf.WhileOp, machine: Machine) -> IntegerType:
    """Without mask registers, LLVM would pack and unpack a carried i1 vector in each iteration."""
    if machine.hardware.has_mask_registers:
        return i1
    compares = (op for op in loop.walk() if isinstance(op, arith.CmpiOp | arith.CmpfOp))
    widths = (get_element_bit_width(op.lhs.type) for op in compares if op.lhs.type != INDEX)
    return IntegerType(min(64, max(widths, default=64)))


def _widen_mask(mask: SSAValue, type: Attribute, build: OpBuilder) -> SSAValue:
    return mask if mask.type == type else build(arith.ExtSIOp, mask, type=type)


def _narrow_mask(mask: SSAValue, build: OpBuilder) -> SSAValue:
    is_narrow = get_element_type(mask.type) == i1
    return mask if is_narrow else build.compare("slt", mask, build_zero(mask.type, build))


def _test_any_lane(mask: SSAValue, build: OpBuilder) -> SSAValue:
    type, kind = get_element_type(mask.type), make_combining_kind("or")
    return _narrow_mask(build(vector.ReductionOp, mask, type=type, kind=kind), build)


def _collect_conjuncts(condition: SSAValue, block: Block) -> list[SSAValue]:
    """Return the terms whose conjunction, in `block`, is `condition`."""

    def is_conjunction(op: Operation) -> bool:
        is_select = isinstance(op, arith.SelectOp) and get_constant_integer(op.rhs) == 0
        return op.parent is block and (is_select or isinstance(op, arith.AndIOp))

    return collect_backward_slice([condition], is_conjunction, lambda op: op.operands[:2]).leaves


@dataclass
class _Plan:
    """What a copy of a loop assumes. An attempt to emit it corrects what turns out false."""

    are_uniform: list[bool]
    """For each carried value."""
    is_divergent: bool
    """Lanes may leave in different iterations."""
    ends_in_scalar: bool = False
    """The last few lanes finish one by one."""


class _LoopCopy:
    """One attempt to copy `loop`. Both regions add the arguments mask, results and iteration."""

    def __init__(self, loop: scf.WhileOp, copier: Copier, plan: _Plan) -> None:
        self.loop, self.copier, self.plan = loop, copier, plan
        self.used_results = [x for x in loop.results if x.uses and plan.is_divergent]
        """The results that each lane records until it leaves."""
        self.mask_type = VectorType(_choose_mask_element(loop, copier.machine), [copier.lane_count])
        self.blocks: list[Block] = []

    def _get_form(self, copier: Copier, value: SSAValue, *, is_uniform: bool) -> SSAValue:
        """Return `value` in the form in which the loop carries it."""
        if is_uniform:
            return copier.get_scalar(value, 0)
        lanes = copier.get_vector(value)
        return _widen_mask(lanes, self.mask_type, copier.build) if value.type == i1 else lanes

    def _get_forms(self, copier: Copier, values: Values, flags: Sequence[bool]) -> list[SSAValue]:
        pairs = zip(values, flags, strict=True)
        return [self._get_form(copier, value, is_uniform=flag) for value, flag in pairs]

    def _define_values(self, copier: Copier, values: Values, forms: Values) -> None:
        """Define `values` as the first of `forms`."""
        for value, form in zip(values, forms, strict=False):
            is_uniform = form.type == value.type
            copy = _narrow_mask(form, copier.build) if value.type == i1 else form
            copier.define_value(value, copy, is_uniform=is_uniform)

    def _enter_region(self, region: Region, incoming: Values) -> tuple[Copier, Values]:
        """Return the copier of a new block for `region`, and the arguments that it adds."""
        self.blocks.append(block := Block(arg_types=[value.type for value in incoming]))
        inner = self.copier.enter_block(block)
        self._define_values(inner, region.block.args, block.args)
        added = block.args[len(region.block.args) :]
        if self.plan.is_divergent:
            inner.mask = _narrow_mask(added[0], inner.build)
        return inner, added

    def _update_mask(
        self, inner: Copier, condition: SSAValue, active: SSAValue
    ) -> tuple[SSAValue, SSAValue]:
        """Emit whether the loop goes on, and if so, the mask of the lanes that stay in it."""
        build, tests = inner.build, list[SSAValue]()
        for term in _collect_conjuncts(condition, self.loop.before_region.block):
            # It may be poison in a lane that is inactive, or that fails another term.
            if inner.is_uniform([term]):
                tests.append(build(FreezeOp, inner.get_scalar(term, 0)))
            else:
                holds = _widen_mask(build(FreezeOp, inner.get_vector(term)), active.type, build)
                active = build(arith.AndIOp, active, holds)
        return reduce(partial(build, arith.AndIOp), tests, _test_any_lane(active, build)), active

    def _copy_test(self, initial: Values) -> Values | None:
        """Copy the first region, and return what it forwards, or None if its lanes diverge."""
        inner, added = self._enter_region(self.loop.before_region, initial)
        condition, *values = inner.copy_region(self.loop.before_region)
        if not self.plan.is_divergent and not inner.is_uniform([condition]):
            self.plan.is_divergent = True
            return None
        forwarded = self._get_forms(inner, values, [inner.is_uniform([x]) for x in values])
        if self.plan.is_divergent and inner.mask is not None:
            continues, stays = self._update_mask(inner, condition, added[0])
            forwarded.append(stays)
            for result, earlier in zip(self.used_results, added[1:], strict=False):
                latest = self._get_form(inner, values[result.index], is_uniform=False)
                forwarded.append(inner.build.select(inner.mask, latest, earlier))
            if self.plan.ends_in_scalar:
                build = inner.build
                count = build(arith.AddiOp, added[-1], build.constant(1))
                is_sparse = emit_sparsity_test(count, _narrow_mask(stays, build), build)
                # A count of 0 tells the code after the loop that no lane remains.
                forwarded.append(build.select(continues, count, build.constant(0)))
                continues = build.select(is_sparse, build.constant(0, i1), continues)
        else:
            continues = inner.get_scalar(condition, 0)
        inner.build.insert(scf.ConditionOp(continues, *forwarded))
        return forwarded

    def _copy_step(self, forwarded: Values) -> bool:
        """Copy the second region. Return False if a carried value turns out to vary."""
        inner, added = self._enter_region(self.loop.after_region, forwarded)
        inner.is_conditional = False
        values, assumed = inner.copy_region(self.loop.after_region), self.plan.are_uniform
        pairs = zip(assumed, values, strict=True)
        self.plan.are_uniform = [was_uniform and inner.is_uniform([x]) for was_uniform, x in pairs]
        inner.build.op(
            scf.YieldOp, [*self._get_forms(inner, values, self.plan.are_uniform), *added]
        )
        return self.plan.are_uniform == assumed

    def _check_ending(self) -> bool:
        """Return False if the loop turns out to need a scalar end."""
        if self.plan.is_divergent and not self.plan.ends_in_scalar:
            self.plan.ends_in_scalar = has_per_lane_cost(self.blocks, self.copier.lane_count)
            return not self.plan.ends_in_scalar
        return True

    def try_emit(self, operands: Values) -> bool:
        """Emit the loop. If an assumption fails, correct it and return False."""
        loop, copier, build = self.loop, self.copier, self.copier.build
        initial = self._get_forms(copier, operands, self.plan.are_uniform)
        if self.plan.is_divergent:
            mask = copier.mask or build.constant(1, VectorType(i1, [copier.lane_count]))
            initial.append(_widen_mask(mask, self.mask_type, build))
            for result in self.used_results:
                type = VectorType(result.type, [copier.lane_count])
                initial.append(build_zero(self.mask_type if result.type == i1 else type, build))
        if self.plan.ends_in_scalar:
            initial.append(build.constant(0))
        forwarded = self._copy_test(initial)
        if forwarded is None or not self._copy_step(forwarded) or not self._check_ending():
            for block in self.blocks:
                block.drop_all_references()
            return False
        types = [value.type for value in forwarded]
        results = build.insert(scf.WhileOp(initial, types, *map(Region, self.blocks))).results
        if not self.plan.is_divergent:
            self._define_values(copier, loop.results, results)
            return True
        mask, *recorded = results[len(loop.results) :]
        self._define_values(copier, self.used_results, recorded)
        if self.plan.ends_in_scalar:
            self._define_values(copier, loop.after_region.block.args, results)
            has_lanes = build.compare("ne", recorded[-1], build.constant(0))
            mask = _narrow_mask(mask, build)
            finish_lanes(loop, copier, has_lanes, mask, copy_loop)
        return True


def copy_loop(loop: scf.WhileOp, copier: Copier, operands: Values | None = None) -> None:
    """Copy `loop` for the lanes of `copier`. It starts from `operands`, or else from its own."""
    operands = operands or list(loop.operands)
    # With no active lane, a uniform condition might be poison, or never become false.
    plan = _Plan([copier.is_uniform([x]) for x in operands], is_divergent=copier.is_conditional)
    while not _LoopCopy(loop, copier, plan).try_emit(operands):
        pass
