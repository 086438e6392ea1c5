"""Recognises a search: an `scf.while` that stores nothing, and scans arrays up to a bound."""

from collections.abc import Iterator
from dataclasses import dataclass

from xdsl.dialects import arith, memref, scf
from xdsl.dialects.builtin import i1
from xdsl.ir import BlockArgument, Operation, SSAValue

from vdialects.upstream.types import get_element_bit_width

from ...analysis.index_reader import RING_OPS, LinearReader, is_index_integer
from ...analysis.op_costs import get_op_cost
from ...analysis.slices import collect_backward_slice
from ...analysis.user_ops import is_user_op
from ...attributes import read_attribute
from ...isl.linear import Linear
from ...normalize.scalars.control_flow import get_blocks, get_terminator, match_choice
from ...normalize.scalars.speculation import can_speculate
from ..scop.lanes import is_contiguous, is_lane_type

_MAX_OP_COUNT = 100
_MAX_PATH_COUNT = 64
_MIN_COUNTER_BIT_WIDTH = 8
_CASTS = ("arith.index_cast", "arith.index_castui", "arith.extsi", "arith.extui")
_CONTROL_OPS = (scf.IfOp, scf.YieldOp, scf.ConditionOp)
_FLAG_OPS = frozenset(
    f"arith.{name}" for name in "constant subi xori ori andi minsi maxsi minui maxui extui".split()
)
"""These often give the same number in every iteration but the last, unlike a sum or a load."""
_SWAPPED_ORDERS = str.maketrans("lg", "gl")


@dataclass(frozen=True)
class Bound:
    """A comparison whose result is `result` while `lower` is below `upper`."""

    lower: SSAValue
    upper: SSAValue
    result: bool


def _can_run_ahead(op: Operation) -> bool:
    """Return whether `op` has a vector form that may run for iterations past the exit."""
    if is_user_op(op) or not all(map(is_lane_type, op.result_types)):
        return False
    if isinstance(op, (*_CONTROL_OPS, memref.LoadOp)):
        return True
    cost = get_op_cost(op)
    return len(op.results) == 1 and can_speculate(op) and not cost.is_scalarized


class Search:
    """The steps of a loop's integers, on the assumption that it goes on and only counts."""

    def __init__(self, loop: scf.WhileOp) -> None:
        self.loop = loop
        before, after = get_blocks(loop)
        self.condition, *forwarded = get_terminator(before).operands
        self.forwarded = dict[SSAValue, SSAValue](zip(after.args, forwarded, strict=True))
        self.updates = dict(zip(before.args, get_terminator(after).operands, strict=True))
        self._reader = LinearReader(lambda op, _: op.name in RING_OPS, self._read_forwarded)
        self._steps: dict[SSAValue, int | None] = {}
        self.steps = {argument: self._find_counter_step(argument) for argument in self.updates}
        """For each carried value. It is 0 for one that is not a counter."""
        self.extensions: dict[SSAValue, int] = {}
        """The steps of the casts of counters, which hold only if their operands do not wrap."""
        self.loads = {
            op: list(map(self._find_step, op.indices))
            for op in loop.walk()
            if isinstance(op, memref.LoadOp)
        }
        compares = (op for op in loop.walk() if isinstance(op, arith.CmpiOp))
        self.bounds: dict[SSAValue, Bound] = {
            op.result: x for op in compares if (x := self._match_bound(op))
        }

    def resolve_value(self, value: SSAValue) -> SSAValue:
        """Return what the first region forwards as `value`, or else `value`."""
        return self.forwarded.get(value, value)

    def is_inside(self, value: SSAValue) -> bool:
        return self.loop.is_ancestor(value.owner)

    def _read_forwarded(self, value: SSAValue) -> Linear | None:
        return self._reader.read_index(self.forwarded[value]) if value in self.forwarded else None

    def _walk_alternatives(self, value: SSAValue) -> Iterator[SSAValue]:
        value = self.resolve_value(value)
        if self.is_inside(value) and (choice := match_choice(value)):
            for side in choice[1:]:
                yield from self._walk_alternatives(side)
        else:
            yield value

    def list_alternatives(self, argument: BlockArgument) -> list[SSAValue]:
        """List the next values of `argument`, or none if there are too many."""
        walk = self._walk_alternatives(self.updates[argument])
        values = [value for value, _ in zip(walk, range(_MAX_PATH_COUNT), strict=False)]
        return values if len(values) < _MAX_PATH_COUNT else []

    def _find_increment(self, value: SSAValue, argument: BlockArgument) -> int | None:
        if not is_index_integer(argument):
            return 0 if value is argument else None
        difference = self._reader.read_index(value) - self._reader.read_index(argument)
        return None if difference.terms else difference.constant

    def _find_counter_step(self, argument: BlockArgument) -> int:
        if get_element_bit_width(argument.type) < _MIN_COUNTER_BIT_WIDTH:
            return 0
        increments = (self._find_increment(x, argument) for x in self.list_alternatives(argument))
        return next((step for step in increments if step in (1, -1)), 0)

    def is_steady(self, value: SSAValue, argument: BlockArgument) -> bool | None:
        """Return whether `value` is `argument` plus its step, or None to compare at run time."""
        if (increment := self._find_increment(value, argument)) is not None:
            return increment == self.steps[argument]
        is_flag = isinstance(value.owner, Operation) and value.owner.name in _FLAG_OPS
        is_comparable = value.type == i1 or (is_flag and is_index_integer(value))
        return None if is_comparable and not self.steps[argument] else False

    def _find_step(self, value: SSAValue) -> int | None:
        """Return the increment of `value` per iteration, or None if it varies or needs a load."""
        value = self.resolve_value(value)
        if value not in self._steps:
            self._steps[value] = self._compute_step(value)
        return self._steps[value]

    def _compute_step(self, value: SSAValue) -> int | None:
        if not self.is_inside(value):
            return 0
        if isinstance(value, BlockArgument):
            return self.steps[value]
        op = value.owner
        assert isinstance(op, Operation)
        if not can_speculate(op):
            return None
        match op.name, list(map(self._find_step, op.operands)):
            case _, steps if all(step == 0 for step in steps):
                return 0
            case "arith.addi", [int(lhs), int(rhs)]:
                return lhs + rhs
            case "arith.subi", [int(lhs), int(rhs)]:
                return lhs - rhs
            case name, [1 | -1 as step] if name in _CASTS:
                widths = (get_element_bit_width(x.type) for x in (op.operands[0], value))
                if next(widths) < next(widths):
                    self.extensions[value] = step
                return step
            case _:
                return None

    def _match_bound(self, op: arith.CmpiOp) -> Bound | None:
        """Match a comparison of two values whose distance falls by 1 in each iteration."""
        predicate = arith.CMPI_COMPARISON_OPERATIONS[int(read_attribute(op.predicate))]
        lower, upper = op.operands
        match self._find_step(lower), self._find_step(upper):
            case (1, 0) | (0, -1):
                pass
            case (-1, 0) | (0, 1):
                lower, upper, predicate = upper, lower, predicate.translate(_SWAPPED_ORDERS)
            case _:
                return None
        return Bound(lower, upper, predicate == "ne" or predicate[1] == "l")

    def _is_counted(self) -> bool:
        """Return whether only a bound ends the loop, as it does a hash or a checksum."""
        if (bound := self.bounds.get(self.condition)) is None:
            return False
        leaves = collect_backward_slice([bound.lower, bound.upper], self.loop.is_ancestor).leaves
        arguments = (argument for argument in self.updates if argument in leaves)
        return all(
            self.is_steady(x, argument)
            for argument in arguments
            for x in self.list_alternatives(argument)
        )

    def is_vectorizable(self) -> bool:
        """Return whether the loop may end before its bound, scans rows, and can only count."""
        return (
            bool(self.bounds)
            and not self._is_counted()
            and any(map(any, self.loads.values()))
            and all(_is_row_scan(load, steps) for load, steps in self.loads.items())
            and all(
                any(
                    self.is_steady(x, argument) is not False
                    for x in self.list_alternatives(argument)
                )
                for argument in self.updates
            )
        )


def _is_row_scan(load: memref.LoadOp, steps: list[int | None]) -> bool:
    """Return whether `load` reads one element, or consecutive ones."""
    if all(step == 0 for step in steps):
        return True
    is_whole_bytes = get_element_bit_width(load.res.type) in (8, 16, 32, 64)
    is_unit_step = all(step == 0 for step in steps[:-1]) and steps[-1] in (1, -1)
    return is_unit_step and is_whole_bytes and is_contiguous(load.memref)


def find_search(loop: scf.WhileOp) -> Search | None:
    ops = [op for op in loop.walk() if op is not loop]
    if len(ops) > _MAX_OP_COUNT or not all(map(_can_run_ahead, ops)):
        return None
    if not all(is_lane_type(value.type) for value in (*loop.operands, *loop.results)):
        return None
    return search if (search := Search(loop)).is_vectorizable() else None
