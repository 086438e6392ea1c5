"""Copies a statement for one instance, or for several as the lanes of a vector."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial

from xdsl.dialects import arith, scf, vector
from xdsl.dialects.builtin import UnitAttr, VectorType, i1
from xdsl.ir import Attribute, Block, Operation, Region, SSAValue

from vdialects import polly
from vdialects.amdgpu_lib.functions import FUNCTIONS_BY_OP_NAME
from vdialects.upstream import create_op
from vdialects.upstream.llvm.ops import FreezeOp
from vdialects.upstream.vector.ops import FromElementsOp

from ...analysis.op_costs import get_op_cost
from ...analysis.purity import ELEMENTWISE_DIALECTS, is_opaque_op
from ...analysis.reduction_kinds import SUBTRACTIONS
from ...analysis.slices import collect_backward_slice, collect_inputs
from ...analysis.user_ops import create_vector_form, has_vector_form
from ...builder import OpBuilder
from ...combining import build_identity_value
from ...elementary.catalog import COMMON_ARGUMENTS
from ...isl.linear import Linear, number
from ...isl.sets import Subscripts, parse_linear
from ...machine import Machine
from ...normalize.scalars.speculation import can_speculate
from ..recipes.base import LaneAccess, Neighbors
from ..recipes.classification import classify_access
from ..recipes.lane_ops import (
    build_any_lane,
    build_guarded,
    build_zero,
    extract_lane,
    make_combining_kind,
)
from ..recipes.partial_sums import PartialSum
from ..recipes.redirected import Redirected
from ..recipes.shared import LoadGroup
from ..recipes.single import Gather
from ..recipes.steps import StepReader
from ..recipes.tables import TableLookup
from ..scop.gathers import find_load_groups
from ..scop.indices import IndexEmitter
from ..scop.lanes import LANE, is_lane_type
from ..scop.model import parse_array_subscripts
from ..scop.op_kinds import find_opaque_loop
from ..scop.reductions import Reduction, find_reductions, is_reduction_step
from ..scop.tables import find_table_length
from .lockstep import copy_loop

type _Access = polly.AccessOp | polly.StagedOp


@dataclass
class _LaneValue:
    """A value in all lanes. Each of its forms is emitted at most once, on first use."""

    uniform: SSAValue | None = None
    vector: SSAValue | None = None
    scalars: dict[int, SSAValue] = field(default_factory=dict[int, SSAValue])
    index: Linear | None = None
    """For a function of the iterators, its expression in terms of `LANE`."""


@dataclass
class StatementCopier:
    statement: polly.StatementOp
    names: Mapping[str, Linear]
    """The expression of each of the statement's names, in terms of `LANE`."""
    emitter: IndexEmitter
    machine: Machine
    lane_count: int = 1
    mask: SSAValue | None = None
    staged: Sequence[str] = ()
    disjoint_accesses: Collection[Operation] = ()
    """All their copies need `polly.DISJOINT_ATTR`, as unmarked ones count as disjoint from them."""
    grouped: bool = False
    """Emit only scalar copies, grouped by op."""
    is_conditional: bool = False
    """The mask may have no active lane."""
    values: dict[SSAValue, _LaneValue] = field(default_factory=dict[SSAValue, _LaneValue])

    @property
    def build(self) -> OpBuilder:
        return self.emitter.build

    @cached_property
    def _step_reader(self) -> StepReader:
        def get_step(expression: Linear) -> int | None:
            index = expression.substitute(self.names)
            return index[LANE] if index.is_linear_in(LANE) else None

        return StepReader(get_step, lambda value: not self.is_uniform([value]))

    @cached_property
    def _load_groups(self) -> Mapping[Operation, Sequence[Operation]]:
        groups, disjoint = find_load_groups(self.statement), set(self.disjoint_accesses)
        return {op: group for op, group in groups.items() if disjoint.isdisjoint(group)}

    def copy_statement(self) -> None:
        reductions: dict[Operation, Reduction] = {
            reduction.store: reduction
            for reduction in (find_reductions(self.statement) if self.lane_count > 1 else ())
            if not any(self._get_steps(reduction.store))
        }
        skipped = {op for r in reductions.values() for op in (r.load, r.combine)}
        for op in self._collect_live_ops(self.statement.body.block):
            self.build.location = op.location
            if op in reductions:
                self._emit_reduction(reductions[op])
            elif op not in skipped:
                self._copy_op(op)

    def _is_staged(self, op: Operation) -> bool:
        return isinstance(op, polly.StagedOp) and op.statement.string_value() in self.staged

    def _collect_live_ops(self, block: Block) -> list[Operation]:
        """Return the ops of `block` to copy, omitting those that only compute a staged value."""

        def get_inputs(op: Operation) -> list[SSAValue]:
            return [x for inner in op.walk() if not self._is_staged(inner) for x in inner.operands]

        roots = {op for op in block.ops if not op.results or op.regions}
        inputs = (value for op in roots for value in get_inputs(op))
        live = roots.union(collect_backward_slice(inputs, block.is_ancestor, get_inputs).ops)
        return [op for op in block.ops if op in live]

    def _get_forms(self, value: SSAValue) -> _LaneValue:
        if value not in self.values:
            self.values[value] = _LaneValue(uniform=value)
        return self.values[value]

    def get_scalar(self, value: SSAValue, lane: int) -> SSAValue:
        forms = self._get_forms(value)
        if forms.uniform is not None:
            return forms.uniform
        if forms.index is not None:
            return self.emitter(forms.index.substitute({LANE: number(lane)}))
        if lane not in forms.scalars:
            assert forms.vector is not None
            forms.scalars[lane] = extract_lane(forms.vector, lane, self.build)
        return forms.scalars[lane]

    def get_vector(self, value: SSAValue) -> SSAValue:
        forms = self._get_forms(value)
        if forms.vector is None:
            type = self._widen_type(value.type)
            if forms.uniform is not None:
                forms.vector = self.build(vector.BroadcastOp, forms.uniform, type=type)
            elif forms.index is not None:
                forms.vector = self.emitter.emit_vector(forms.index, LANE, self.lane_count)
            else:
                lanes = [forms.scalars[lane] for lane in range(self.lane_count)]
                forms.vector = self.build(FromElementsOp, *lanes, type=type)
        return forms.vector

    def _widen_type(self, type: Attribute) -> Attribute:
        return VectorType(type, [self.lane_count])

    def is_uniform(self, values: Sequence[SSAValue]) -> bool:
        return all(self._get_forms(value).uniform is not None for value in values)

    def define_value(self, old: SSAValue, new: SSAValue, *, is_uniform: bool) -> None:
        new.name_hint = new.name_hint or old.name_hint
        self.values[old] = _LaneValue(uniform=new) if is_uniform else _LaneValue(vector=new)

    def _copy_op(self, op: Operation) -> None:
        self.build.location = op.location
        can_trap = get_op_cost(op).can_trap and not can_speculate(op)
        if isinstance(op, polly.IndexOp):
            index = parse_linear(op.expression.data).substitute(self.names)
            is_varying = index.has_variable(LANE)
            forms = _LaneValue(index=index) if is_varying else _LaneValue(self.emitter(index))
            self.values[op.result] = forms
        elif isinstance(op, polly.StagedOp) and not self._is_staged(op):
            self.values[op.result] = self._get_forms(op.value)
        elif self.lane_count > 1 and (
            self.grouped or not all(map(is_lane_type, _collect_value_types(op)))
        ):
            self._scalarize_ops(op)
        elif isinstance(op, polly.AccessOp | polly.StagedOp):
            self._copy_access(op)
        elif isinstance(op, scf.WhileOp) and self.lane_count > 1 and _has_store(op):
            self._scalarize_ops(op)  # Only in a hand-written statement.
        elif isinstance(op, scf.WhileOp):
            copy_loop(op, self)
        elif isinstance(op, scf.IfOp) and self.is_uniform([op.cond]):
            self._copy_uniform_branch(op)
        elif isinstance(op, scf.IfOp):
            self._predicate_branch(op)
        elif is_opaque_op(op):
            self._copy_opaque_op(op, can_trap)
        elif self.is_uniform(op.operands) and not (self.is_conditional and can_trap):
            self._clone_op(op, [self.get_scalar(x, 0) for x in op.operands], is_uniform=True)
        elif op.dialect_name() in ELEMENTWISE_DIALECTS:
            operands = [self.get_vector(value) for value in op.operands]
            if self.mask is not None and can_trap:
                operands = self._mask_division(op, operands, self.mask)
            elif self.mask is not None and (function := FUNCTIONS_BY_OP_NAME.get(op.name)):
                operands[0] = self._mask_argument(function.name, operands[0], self.mask)
            self._clone_op(op, operands, is_uniform=False)
            reader = self._step_reader
            if reader.can_read(op) and reader.read_value(op.results[0]) is not None:
                # A strided access starts at this lane, and needs no vector of subscripts.
                first = self.build(type(op), *(self.get_scalar(x, 0) for x in op.operands))
                self.values[op.results[0]].scalars[0] = first
        else:
            self._scalarize_ops(op)

    def _copy_opaque_op(self, op: Operation, can_trap: bool) -> None:
        """Copy `op` once for all lanes if its traits allow that, and else for each active lane."""
        inputs = list(collect_inputs(op))
        if is_uniform := self.is_uniform(inputs) and not (self.is_conditional and can_trap):
            copy = op.clone({x: self.get_scalar(x, 0) for x in inputs})
        elif has_vector_form(op, self.lane_count) and not (self.mask and can_trap):
            operands = list(map(self.get_vector, inputs))
            if self.mask:  # An inactive lane may hold poison, which the lowering of `op` may test.
                pairs = zip(inputs, operands, strict=True)
                operands = [
                    v if self.is_uniform([x]) else self.build(FreezeOp, v) for x, v in pairs
                ]
            copy = create_vector_form(op, operands, self.lane_count)
        else:
            return self._scalarize_ops(op)
        for old, new in zip(op.results, self.build.insert(copy).results, strict=True):
            self.define_value(old, new, is_uniform=is_uniform)

    def _mask_division(
        self, op: Operation, operands: Sequence[SSAValue], mask: SSAValue
    ) -> list[SSAValue]:
        """Make inactive lanes divide by 1. They may hold poison, which the overflow check tests."""
        dividend, divisor = operands
        one = self.build.constant(1, divisor.type)
        if op.name.endswith("si"):
            dividend = self.build.select(mask, dividend, one)
        return [dividend, self.build.select(mask, divisor, one)]

    def _mask_argument(self, name: str, argument: SSAValue, mask: SSAValue) -> SSAValue:
        """Keep inactive lanes off the slow path of the function `name`, as in `log(0)`."""
        if (common := COMMON_ARGUMENTS.get(name)) is None:
            return argument
        return self.build.select(mask, argument, self.build.constant(common, argument.type))

    def _clone_op(self, op: Operation, operands: Sequence[SSAValue], *, is_uniform: bool) -> None:
        types = [type if is_uniform else self._widen_type(type) for type in op.result_types]
        copy = self.build.insert(create_op(type(op), operands, types, _copy_properties(op)))
        for old, new in zip(op.results, copy.results, strict=True):
            self.define_value(old, new, is_uniform=is_uniform)

    def _scalarize_ops(self, *ops: Operation) -> None:
        """Emit a scalar copy of `ops` for each active lane. Only the last op defines results."""
        op = ops[-1]
        inputs = [x for root in ops for x in collect_inputs(root) if x.owner not in ops]
        self.values |= {result: _LaneValue() for result in op.results}
        for lane in range(self.lane_count):
            scalars = {x: self.get_scalar(x, lane) for x in inputs if x in self.values}
            is_active = None if self.mask is None else extract_lane(self.mask, lane, self.build)
            copy_lane = partial(self._copy_lane, ops, lane, scalars)
            copies = build_guarded(is_active, op.result_types, copy_lane, self.build)
            for result, copy in zip(op.results, copies, strict=True):
                self.values[result].scalars[lane] = copy

    def _copy_lane(
        self,
        ops: Sequence[Operation],
        lane: int,
        scalars: Mapping[SSAValue, SSAValue],
        build: OpBuilder,
    ) -> list[SSAValue]:
        names = {name: value.substitute({LANE: number(lane)}) for name, value in self.names.items()}
        emitter = self.emitter if build is self.build else IndexEmitter(build, outer=self.emitter)
        values = {old: _LaneValue(uniform=new) for old, new in scalars.items()}
        copier = replace(self, names=names, emitter=emitter, values=values)
        copier.lane_count, copier.mask, copier.is_conditional = 1, None, False
        for op in ops:
            copier._copy_op(op)
        return [copier.get_scalar(result, 0) for result in ops[-1].results]

    def _get_steps(self, op: _Access) -> list[int | None]:
        """Return the increment of each subscript from lane to lane, where that is constant."""
        return self._step_reader.read_steps(*_resolve_access(op)[1:])

    def _emit_subscripts(
        self, op: _Access, lane: int, axis_count: int | None = None
    ) -> list[SSAValue]:
        """Emit the subscripts of `lane`, or only the first `axis_count`."""
        _, subscripts, indirect = _resolve_access(op)
        values = iter(indirect)
        return [
            self.emitter(s.substitute(self.names).substitute({LANE: number(lane)}))
            if s
            else self.get_scalar(next(values), lane)
            for s in subscripts[:axis_count]
        ]

    def _copy_access(self, op: _Access) -> None:
        steps = self._get_steps(op)
        if self.mask and find_opaque_loop(op) and self._try_redirect_load(op, steps, self.mask):
            return
        if None in steps:
            self._emit_indexed(op, steps)
        elif isinstance(op, polly.StoreOp):
            if any(steps) or self.is_conditional or not self.is_uniform([op.value]):
                self._emit_strided(op, self.get_vector(op.value), self.mask, self.build)
            else:
                self._emit_strided(op, self.get_scalar(op.value, 0), None, self.build)
        elif any(steps):
            type = self._widen_type(op.results[0].type)
            loaded = self._emit_strided(op, type, self.mask, self.build)
            self.define_value(op.results[0], loaded.results[0], is_uniform=False)
        else:
            (value,) = build_guarded(
                self._emit_any_active(),
                op.result_types,
                lambda build: self._emit_strided(op, op.results[0].type, None, build).results,
                self.build,
            )
            self.define_value(op.results[0], value, is_uniform=True)

    def _try_redirect_load(self, op: _Access, steps: Sequence[int | None], mask: SSAValue) -> bool:
        array, subscripts, indirect = _resolve_access(op)
        is_store = isinstance(op, polly.StoreOp)
        recipe = Redirected(LaneAccess(array, steps, self.lane_count, self.machine, is_store))
        if not recipe.is_applicable():
            return False
        values, indices = iter(indirect), list[SSAValue]()
        for subscript, step in zip(subscripts, steps, strict=True):
            if subscript is None:
                value = next(values)
                indices.append(self.get_scalar(value, 0) if step == 0 else self.get_vector(value))
            elif step == 0:
                indices.append(self.emitter(subscript.substitute(self.names)))
            else:
                index = subscript.substitute(self.names)
                indices.append(self.emitter.emit_vector(index, LANE, self.lane_count))
        (lanes,) = build_guarded(
            self._emit_any_active(),
            [recipe.access.vector_type],
            lambda build: [recipe.emit_load(indices, mask, build)],
            self.build,
        )
        self.define_value(op.results[0], lanes, is_uniform=False)
        return True

    def _emit_any_active(self) -> SSAValue | None:
        """Emit whether a lane is active, unless one always is."""
        return build_any_lane(self.mask, self.build) if self.mask and self.is_conditional else None

    def _emit_strided(
        self, op: _Access, data: SSAValue | Attribute, mask: SSAValue | None, build: OpBuilder
    ) -> Operation:
        """Emit a strided store if `data` is a value, or a strided load if it is a type."""
        first, steps = self._emit_subscripts(op, 0), [step or 0 for step in self._get_steps(op)]
        access = polly.create_strided_access(_resolve_access(op)[0], first, steps, mask, data)
        if op in self.disjoint_accesses:
            access.attributes[polly.DISJOINT_ATTR] = UnitAttr()
        return build.insert(access)

    def _emit_indexed(self, op: _Access, steps: Sequence[int | None]) -> None:
        """Emit an access whose lanes are not evenly spaced."""
        array, subscripts, indirect = _resolve_access(op)
        is_store, group = isinstance(op, polly.StoreOp), self._load_groups.get(op, ())
        access = LaneAccess(array, steps, self.lane_count, self.machine, is_store, bool(self.mask))
        access.is_conditional = self.is_conditional
        length = 0 if op in self.disjoint_accesses else find_table_length(op)
        match classify_access(access, Neighbors(group_size=len(group), table_length=length)):
            case TableLookup() as recipe:
                row = [*self._emit_subscripts(op, 0, len(steps) - 1), self.emitter(number(0))]
                strides, type = (
                    [*[0] * (len(row) - 1), 1],
                    VectorType(access.element_type, [length]),
                )
                load = self.build.insert(
                    polly.create_strided_access(array, row, strides, None, type)
                )
                lanes = recipe.emit_load(load.results[0], self.get_vector(indirect[-1]), self.build)
                self.define_value(op.results[0], lanes, is_uniform=False)
            case LoadGroup() as recipe:
                if op.results[0] not in self.values:
                    load = partial(self._load_group_segment, op, group.index(op))
                    columns = recipe.emit_loads(load, self.build)
                    for member, lanes in zip(group, columns, strict=True):
                        self.define_value(member.results[0], lanes, is_uniform=False)
            case Gather() as recipe:
                row = [*self._emit_subscripts(op, 0, len(steps) - 1), self.emitter(number(0))]
                if (last := subscripts[-1]) is None:
                    indices = self.get_vector(indirect[-1])
                else:
                    last = last.substitute(self.names)
                    indices = self.emitter.emit_vector(last, LANE, self.lane_count)
                stored = self.get_vector(op.value) if isinstance(op, polly.StoreOp) else None
                for lanes in recipe.emit_access(row, indices, self.mask, stored, self.build):
                    self.define_value(op.results[0], lanes, is_uniform=False)
            case _:
                self._scalarize_ops(op)

    def _load_group_segment(
        self, member: _Access, member_offset: int, lane: int, offset: int, count: int
    ) -> SSAValue:
        """Load a segment of a group, addressed from `member`, whose subscripts are available."""
        start = self._emit_subscripts(member, lane)
        if distance := member_offset - offset:
            start[-1] = self.build(arith.SubiOp, start[-1], self.emitter(number(distance)))
        array, steps = _resolve_access(member)[0], [*[0] * (len(start) - 1), 1]
        type = VectorType(member.results[0].type, [count])
        access = polly.create_strided_access(array, start, steps, None, type)
        return self.build.insert(access).results[0]

    def _emit_reduction(self, reduction: Reduction) -> None:
        """Combine the lanes and update their element once, or else update it lane by lane."""
        is_one_element = None not in self._get_steps(reduction.store)
        if self.grouped or not is_one_element or not is_lane_type(reduction.contribution.type):
            return self._scalarize_ops(reduction.load, reduction.combine, reduction.store)
        if (recipe := PartialSum(reduction, self.lane_count, self.machine)).is_applicable():
            lanes = recipe.emit_sum(self._get_active_lanes, self.build)
        else:
            lanes = self._emit_contribution(reduction)
        store = self._emit_strided(reduction.store, lanes, None, self.build)
        store.properties["kind"] = make_combining_kind(reduction.kind)
        if (flags := reduction.flags) is not None:
            store.attributes["fastmath"] = flags

    def _emit_contribution(self, reduction: Reduction) -> SSAValue:
        lanes = self.get_vector(reduction.contribution)
        if reduction.combine.name == SUBTRACTIONS[0]:
            lanes = self.build(arith.SubiOp, build_zero(lanes.type, self.build), lanes)
        elif reduction.combine.name == SUBTRACTIONS[1]:
            flags = reduction.combine.properties["fastmath"]
            lanes = self.build(arith.NegfOp, lanes, fastmath=flags)
        if self.mask is None:
            return lanes
        # Without a mask of its own, the store can stay in a register while the mask changes.
        identity = build_identity_value(reduction.kind, lanes.type, self.build)
        return self.build.select(self.mask, lanes, identity)

    def _get_active_lanes(self, value: SSAValue) -> SSAValue:
        """Return the vector of `value`, with 0 in the inactive lanes."""
        lanes = self.get_vector(value)
        if self.mask is None:
            return lanes
        return self.build.select(self.mask, lanes, build_zero(lanes.type, self.build))

    def enter_block(self, block: Block) -> StatementCopier:
        """Return a copier that appends to `block`, whose values do not dominate later code."""
        values = {x: replace(f, scalars=dict(f.scalars)) for x, f in self.values.items()}
        return replace(self, emitter=self.emitter.enter_block(block), values=values)

    def copy_region(self, region: Region) -> Sequence[SSAValue]:
        """Copy one region of a branch or loop, and return the operands of its terminator."""
        for op in polly.get_region_ops(region):
            if isinstance(op, scf.YieldOp | scf.ConditionOp):
                return op.operands
            self._copy_op(op)
        return ()

    def _copy_uniform_branch(self, op: scf.IfOp) -> None:
        """Copy an `scf.if` whose condition is the same in all lanes."""
        is_scalar = self.lane_count == 1
        blocks = Block(), Block()
        for region, block in zip(op.regions, blocks, strict=True):
            inner = self.enter_block(block)
            yielded = [
                inner.get_scalar(x, 0) if is_scalar else inner.get_vector(x)
                for x in inner.copy_region(region)
            ]
            inner.build.op(scf.YieldOp, yielded)
        types = [type if is_scalar else self._widen_type(type) for type in op.result_types]
        condition = self.get_scalar(op.cond, 0)
        if is_reached := self._emit_any_active():
            # With no active lane, the source would not compute the condition, which may be poison.
            condition = self.build.select(is_reached, condition, build_zero(i1, self.build))
        branch = self.build.insert(scf.IfOp(condition, types, Region(blocks[0]), Region(blocks[1])))
        for old, new in zip(op.results, branch.results, strict=True):
            self.define_value(old, new, is_uniform=is_scalar)

    def _predicate_branch(self, op: scf.IfOp) -> None:
        """If-convert `op`: run both regions under complementary masks, and select the results."""
        condition = self.get_vector(op.cond)
        negated = self.build(arith.XOrIOp, condition, self.build.constant(1, condition.type))
        sides: list[list[SSAValue]] = []
        for region, mask in zip(op.regions, (condition, negated), strict=True):
            if self.mask is not None:
                # An inactive lane may hold poison, which `and` would propagate.
                mask = self.build.select(self.mask, mask, build_zero(mask.type, self.build))
            inner = replace(self, mask=mask, is_conditional=True)
            sides.append([inner.get_vector(value) for value in inner.copy_region(region)])
        for result, true_value, false_value in zip(op.results, *sides, strict=True):
            blended = self.build.select(condition, true_value, false_value)
            self.define_value(result, blended, is_uniform=False)


def _resolve_access(op: _Access) -> tuple[SSAValue, Subscripts, Sequence[SSAValue]]:
    """Return the array that `op` really accesses, its subscripts, and those that are data."""
    if isinstance(op, polly.StagedOp):
        return op.local, parse_array_subscripts(op.local, op.subscripts.data), ()
    array, text = op.local or op.array, op.local_subscripts or op.subscripts
    return array, parse_array_subscripts(array, text.data, len(op.indirect)), op.indirect


def _copy_properties(op: Operation) -> Mapping[str, Attribute]:
    """Return the properties of `op`, without overflow flags if it is a reordered reduction step."""
    flags = op.properties.get("overflowFlags")
    if isinstance(flags, arith.IntegerOverflowAttr) and flags.data and is_reduction_step(op):
        return {**op.properties, "overflowFlags": arith.IntegerOverflowAttr("none")}
    return op.properties


def _has_store(op: Operation) -> bool:
    return any(isinstance(inner, polly.StoreOp) for inner in op.walk())


def _collect_value_types(op: Operation) -> list[Attribute]:
    types = (type for inner in op.walk() for type in (*inner.operand_types, *inner.result_types))
    return [type for type in types if type.name != "memref"]
