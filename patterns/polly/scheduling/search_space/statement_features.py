"""Extracts the op costs and access strides of a statement, for the cost model."""

from collections.abc import Sequence
from functools import cache
from itertools import combinations

from xdsl.dialects import scf
from xdsl.ir import Operation, SSAValue

from vdialects import polly
from vdialects.upstream.types import get_element_bit_width, get_memref_type

from ....analysis.op_costs import OpCost, estimate_op_cost
from ....builder import INDEX
from ....hardware.record import Hardware
from ....isl.linear import Linear, variable
from ....isl.sets import collect_names
from ....machine import Machine
from ....normalize.scalars.control_flow import collect_phis
from ...recipes.base import LaneAccess
from ...recipes.steps import StepReader
from ...scop.gathers import find_load_groups
from ...scop.lanes import get_row_offset, get_row_stride, has_constant_offset, is_lane_type
from ...scop.model import Access, Statement
from ...scop.op_kinds import is_mask_load
from ...scop.tables import find_table_length, list_index_casts
from .record_features import find_flat_accesses

Direction = tuple[tuple[str, int], ...]
"""The increment of each iterator in one iteration of a loop."""
type _Iterators = dict[SSAValue, frozenset[str]]


def _find_op_iterators(op: Operation, statement: Statement, known: _Iterators) -> frozenset[str]:
    """Return the iterators on which `op` depends, given those of its operands."""
    inputs = op.indirect if isinstance(op, polly.AccessOp) else op.operands
    names = {name for value in inputs for name in known.get(value, ())}
    if isinstance(op, polly.AccessOp):
        names.update(collect_names(op.subscripts.data))
    elif isinstance(op, polly.IndexOp):
        names.update(collect_names(op.expression.data))
    elif isinstance(op, scf.IfOp):
        names.update(statement.iterators)
    elif isinstance(op, scf.WhileOp):
        names.update(n for inner in op.walk() for x in inner.operands for n in known.get(x, ()))
    return frozenset(names & set(statement.iterators))


def _find_value_iterators(statement: Statement, loops: Sequence[scf.WhileOp]) -> _Iterators:
    """Propagate iterators through `statement`, and around its `loops` until nothing changes."""
    known: _Iterators = {}
    while True:
        previous = dict(known)
        for op in statement.op.body.walk(region_first=True):
            known |= dict.fromkeys(op.results, _find_op_iterators(op, statement, known))
        for phi in (phi for loop in loops for phi in collect_phis(loop)):
            incoming = (known.get(value, ()) for value in phi.incoming_values)
            known[phi.receivers[0]] = frozenset[str]().union(*incoming)
        if not loops or known == previous:
            return known


def reads_neighbors(statement: Statement) -> bool:
    """Return whether `statement` is a stencil: it reads one array at several constant offsets."""
    pairs = combinations((access for access in statement.accesses if not access.is_write), 2)
    return any(
        a.array is b.array and has_constant_offset(a.subscripts, b.subscripts) for a, b in pairs
    )


class StatementFeatures:
    """The op costs of a statement, and the iterators on which each of its values depends."""

    def __init__(self, statement: Statement, hardware: Hardware) -> None:
        self.statement = statement
        self.loops = [op for op in statement.op.body.walk() if isinstance(op, scf.WhileOp)]
        self.value_iterators = _find_value_iterators(statement, self.loops)
        self.table_lengths = {a: find_table_length(a.op) for a in statement.accesses}
        self.source_arrays: dict[object, frozenset[SSAValue]] = {}
        """For each op, the arrays from whose elements its results are computed."""
        self.ops: list[tuple[Operation, OpCost, frozenset[str], int]] = []
        widths: list[int] = []
        index_casts = {
            cast
            for a, length in self.table_lengths.items()
            if length and get_element_bit_width(a.op.results[0].type) == 8
            for cast in list_index_casts(a.op.indirect[-1])
        }
        for op in statement.op.body.walk(region_first=True):
            iterators = _find_op_iterators(op, statement, self.value_iterators)
            types = filter(is_lane_type, {*op.operand_types, *op.result_types} - {INDEX})
            bit_width = max(map(get_element_bit_width, types), default=8)
            widths += [bit_width] * bool(iterators and op not in index_casts)
            if isinstance(op, polly.AccessOp):
                self.source_arrays[op] = frozenset([op.array])
            else:
                sources = (self.source_arrays.get(value.owner, ()) for value in op.operands)
                self.source_arrays[op] = frozenset[SSAValue]().union(*sources)
                self.ops.append((op, estimate_op_cost(op, hardware), iterators, bit_width))
        self.constraint_names = [
            set(c.value.names) for c in statement.domain.compute_hull().get_constraints()
        ]
        self.load_groups = find_load_groups(statement.op)
        self.max_live_count = self._count_live_values()
        self.get_row_offsets = cache(self._collect_row_offsets)
        self.get_axis_steps = cache(self._compute_axis_steps)
        self.get_steps = cache(self._compute_steps)
        self.max_bit_width = max([8, *widths])
        self.bit_widths = {
            a: get_element_bit_width(get_memref_type(a.array).element_type)
            for a in statement.accesses
        }
        depths = {name: variable(f"depth__{k}") for k, name in enumerate(statement.iterators)}
        self.positional_subscripts = {
            a: tuple(s and s.substitute(depths) for s in a.subscripts) for a in statement.accesses
        }
        """With iterators named by depth, so that they compare across statements."""
        self.get_flat_accesses = cache(self._find_flat_accesses)
        self.get_stride = cache(self._compute_stride)
        self.latencies = {
            a: self._compute_latency(a, hardware) for a in statement.accesses if not a.is_write
        }

    def has_varying_mask(self, iterator: str) -> bool:
        """Return whether a mask varies with `iterator`, but not in the source's innermost loop."""
        return any(
            iterator in (names := self.value_iterators[a.op.results[0]])
            and self.statement.iterators[-1] not in names
            for a in self.statement.accesses
            if is_mask_load(a.op)
        )

    def _find_flat_accesses(self, lane: Direction) -> set[Access]:
        def is_varying(value: SSAValue) -> bool:
            return any(name in self.value_iterators.get(value, ()) for name, _ in lane)

        return find_flat_accesses(self.statement, lambda a: self.get_stride(a, lane), is_varying)

    def _count_live_values(self) -> int:
        """Return the maximum number of iterator-dependent values that are live at once."""
        live: set[SSAValue] = set()
        maximum = 0
        for op in reversed(list(self.statement.op.body.walk(region_first=True))):
            live.difference_update(op.results)
            live.update(value for value in op.operands if self.value_iterators.get(value))
            maximum = max(maximum, len(live))
        return maximum

    def _compute_latency(self, load: Access, hardware: Hardware) -> float:
        """Return the latency from `load` to the dependent stores into the same array."""
        plan = self.statement.carried_plan
        if plan and plan.is_float_extremum(load.op):
            return hardware.float_extremum_latency
        ready: dict[SSAValue, float] = {load.op.results[0]: 0}
        for op, cost, _, _ in self.ops:
            inputs = [ready[x] for inner in op.walk() for x in inner.operands if x in ready]
            if inputs:
                ready |= dict.fromkeys(op.results, max(inputs) + cost.latency)
        stores = (a.op for a in self.statement.accesses if a.is_write and a.array is load.array)
        return max((ready.get(store.operands[0], 0) for store in stores), default=0)

    def _compute_stride(self, access: Access, direction: Direction) -> int | None:
        """Return the element stride of `access` in `direction`, if it stays within one row."""
        steps = self.get_steps(access, direction)
        return None if steps is None else get_row_stride(access.array, steps)

    def _compute_steps(self, access: Access, direction: Direction) -> tuple[int, ...] | None:
        """Return the increment of each subscript in `direction`, or None if one is not constant."""
        steps = self.get_axis_steps(access, direction)
        return None if None in steps else tuple(step or 0 for step in steps)

    def _compute_axis_steps(self, access: Access, direction: Direction) -> list[int | None]:
        names = [name for name, _ in direction]

        def get_step(index: Linear) -> int | None:
            is_linear = index.is_linear_in(*names)
            return sum(index[name] * k for name, k in direction) if is_linear else None

        def is_varying(value: SSAValue) -> bool:
            return not self.value_iterators.get(value, frozenset()).isdisjoint(names)

        return StepReader(get_step, is_varying).read_steps(access.subscripts, access.op.indirect)

    def _collect_row_offsets(self, access: Access, is_write: bool) -> frozenset[int]:
        """Return the offsets from `access` of the statement's loads, or stores, in the same row."""
        offsets = (
            get_row_offset(access.array, access.subscripts, other.subscripts)
            for other in self.statement.accesses
            if other.array is access.array and other.is_write == is_write and other.is_must_access
        )
        return frozenset(offset for offset in offsets if offset is not None)

    def describe_access(
        self, access: Access, lane: Direction, lane_count: int, machine: Machine, is_masked: bool
    ) -> LaneAccess:
        """Describe the copy of `access` whose lanes run in the direction `lane`."""
        steps = self.get_axis_steps(access, lane)
        flags = access.is_write, is_masked, access.op.parent_op() is not self.statement.op
        return LaneAccess(access.array, steps, lane_count, machine, *flags)
