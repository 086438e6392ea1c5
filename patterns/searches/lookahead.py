"""Emits the code that counts how many iterations of a search would only step its counters."""

from collections.abc import Mapping, Sequence
from functools import cache, partial, reduce

from xdsl.dialects import arith, memref, scf, vector
from xdsl.dialects.builtin import BoolAttr, VectorType, i1, i64
from xdsl.ir import Attribute, Block, BlockArgument, Operation, Region, SSAValue

from vdialects.upstream import create_op
from vdialects.upstream.llvm.ops import FreezeOp
from vdialects.upstream.types import get_element_bit_width

from ..builder import INDEX, OpBuilder
from ..checks import IN_BOUNDS, is_checked
from ..checks.folding import Condition, FoldingBuilder
from ..checks.limits import ArrayBoundsTable
from ..loop_hints import mark_loops_final
from ..normalize.scalars.control_flow import match_choice
from ..normalize.scalars.speculation import drop_overflow_flags
from ..polly.detection.searches import Search
from ..polly.recipes.lane_ops import build_any_lane, build_first_lane, build_guarded
from ..polly.scop.indices import freeze_index
from ..vector.permute import permute

type _Values = Mapping[SSAValue, SSAValue]


def _cast_integer(value: SSAValue, type: Attribute, build: OpBuilder) -> SSAValue:
    return value if value.type == type else build(arith.IndexCastOp, value, type=type)


def _extend_unsigned(value: SSAValue, build: OpBuilder) -> SSAValue:
    if get_element_bit_width(value.type) < 64:
        value = build(arith.ExtUIOp, value, type=i64)
    return _cast_integer(value, INDEX, build)


def _copy_op(
    op: Operation, operands: Sequence[SSAValue], type: Attribute, build: OpBuilder
) -> SSAValue:
    drop_overflow_flags(copy := create_op(op.__class__, operands, [type], dict(op.properties)))
    return build.insert(copy).results[0]


def advance_counters(
    search: Search, state: Sequence[SSAValue], count: SSAValue, build: OpBuilder
) -> list[SSAValue]:
    """Emit the carried values of `search`, `count` iterations after `state`."""
    return [
        build(arith.AddiOp if step > 0 else arith.SubiOp, x, _cast_integer(count, x.type, build))
        if step
        else x
        for x, step in zip(state, search.steps.values(), strict=True)
    ]


class _Iteration:
    """Emits the values of the iteration that starts with `state`, and of those that follow it."""

    def __init__(
        self, search: Search, state: Sequence[SSAValue], inputs: _Values, build: OpBuilder
    ) -> None:
        self.search, self.inputs, self.build = search, inputs, build
        self.state = dict[SSAValue, SSAValue](zip(search.updates, state, strict=True))
        self.get_scalar = cache(self._emit_scalar)
        self.get_vector = cache(self._emit_vector)

    def _emit_scalar(self, value: SSAValue) -> SSAValue:
        value = self.search.resolve_value(value)
        if (known := self.state.get(value) or self.inputs.get(value)) is not None:
            return known
        op = value.owner
        assert isinstance(op, Operation)
        return _copy_op(op, list(map(self.get_scalar, op.operands)), value.type, self.build)

    def _emit_vector(self, value: SSAValue, lane_count: int) -> SSAValue:
        search, build, value = self.search, self.build, self.search.resolve_value(value)
        op, type = value.owner, VectorType(value.type, [lane_count])
        if value in search.bounds:
            return build.constant(int(search.bounds[value].result), type)
        if isinstance(op, memref.LoadOp) and search.is_inside(value) and any(search.loads[op]):
            return self._emit_row(op, type)
        if value in self.inputs or isinstance(op, Block | memref.LoadOp | arith.ConstantOp):
            lanes = build(vector.BroadcastOp, self.get_scalar(value), type=type)
            if isinstance(value, BlockArgument) and (step := search.steps.get(value)):
                offsets = build.constant([step * lane for lane in range(lane_count)], type)
                return build(arith.AddiOp, lanes, offsets)
            return lanes
        operands = [self.get_vector(x, lane_count) for x in match_choice(value) or op.operands]
        if isinstance(op, scf.IfOp):
            return build.select(*operands)
        return _copy_op(op, operands, type, build)

    def _emit_row(self, load: memref.LoadOp, type: VectorType) -> SSAValue:
        build, (lane_count,) = self.build, type.get_shape()
        *row, first = map(self.get_scalar, load.operands)
        if self.search.loads[load][-1] == 1:
            return build(vector.LoadOp, *row, first, type=type)
        lowest = build(arith.SubiOp, first, build.constant(lane_count - 1))
        lanes = build(vector.LoadOp, *row, lowest, type=type)
        return permute([lanes], range(lane_count)[::-1], build)

    def _test_steady(self, value: SSAValue, argument: BlockArgument, lane_count: int) -> SSAValue:
        """Emit, for each lane, whether `value` is `argument` plus its step."""
        search, build, value = self.search, self.build, self.search.resolve_value(value)
        if search.is_inside(value) and (choice := match_choice(value)):
            sides = (self._test_steady(side, argument, lane_count) for side in choice[1:])
            return build.select(self.get_vector(choice[0], lane_count), *sides)
        if (is_steady := search.is_steady(value, argument)) is None:
            return build.compare("eq", *(self.get_vector(x, lane_count) for x in (value, argument)))
        return build.constant(int(is_steady), VectorType(i1, [lane_count]))

    def test_events(self, lane_count: int) -> SSAValue:
        """Emit a mask of the iterations that would leave the loop, or do more than count."""
        build = self.build
        tests = [self.get_vector(self.search.condition, lane_count)]
        tests += (self._test_steady(x, arg, lane_count) for arg, x in self.search.updates.items())
        is_steady = reduce(partial(build, arith.AndIOp), tests)
        # The lanes past the exit may have read memory that is not initialised.
        return build(FreezeOp, build(arith.XOrIOp, is_steady, build.constant(1, is_steady.type)))


class Lookahead:
    """Looks ahead from the iteration of `search` that starts with `state`."""

    def __init__(self, search: Search, state: Sequence[SSAValue], build: OpBuilder) -> None:
        self.search, self.build = search, build
        # The source may never use a value that is poison.
        self.state = list(map(self._freeze_value, state))
        operands = (
            x for block in search.loop.walk_blocks() for op in block.ops for x in op.operands
        )
        outside = dict.fromkeys(x for x in operands if not search.is_inside(x))
        self.inputs = {value: self._freeze_value(value) for value in outside}

    def _freeze_value(self, value: SSAValue) -> SSAValue:
        if value.type.name == "memref":
            if not is_checked(self.search.loop):
                return value
            cast = self.build.op(memref.CastOp, [value], [value.type])
            cast.attributes[IN_BOUNDS] = BoolAttr.from_bool(True)
            return cast.results[0]
        if isinstance(value.owner, arith.ConstantOp):
            return value
        build = self.build
        return freeze_index(value, build) if value.type == INDEX else build(FreezeOp, value)

    def _enter_iteration(self, offset: SSAValue, build: OpBuilder) -> _Iteration:
        state = advance_counters(self.search, self.state, offset, build)
        return _Iteration(self.search, state, self.inputs, build)

    def _emit_range_length(self) -> SSAValue:
        """Emit the number of iterations that can be read ahead: up to each bound, or else 0."""
        search, build, fold = self.search, self.build, FoldingBuilder(self.build)
        first = _Iteration(search, self.state, self.inputs, build)
        distances, tests = list[SSAValue](), list[Condition]()
        for compare, bound in search.bounds.items():
            distance = build(arith.SubiOp, *map(first.get_scalar, (bound.upper, bound.lower)))
            distances.append(_extend_unsigned(distance, build))
            expected = build.constant(int(bound.result), i1)
            tests.append(build.compare("eq", first.get_scalar(compare), expected))
        length = reduce(partial(build, arith.MinUIOp), distances)
        span = build(arith.SubiOp, length, build.constant(1))
        last = self._enter_iteration(span, build)
        for value, step in search.extensions.items():
            ends = [_cast_integer(x.get_scalar(value), INDEX, build) for x in (last, first)]
            tests.append(build.compare("eq", build(arith.SubiOp, *ends[::step]), span))
        limits = ArrayBoundsTable()
        for load, steps in search.loads.items():
            ends = [list(map(x.get_scalar, load.indices)) for x in (first, last)]
            low, high = ends[::-1] if -1 in steps else ends
            tests += (x.test_box(low, high, fold) for x in limits[load.memref].constraints)
        is_valid = fold.materialize_value(fold.build_and(tests))
        return build.select(is_valid, length, build.constant(0))

    def _emit_scan(self, length: SSAValue, lane_count: int, build: OpBuilder) -> list[SSAValue]:
        """Emit the vector loop. Its last vector overlaps the one before, to end at `length`."""
        step = build.constant(lane_count)
        last, types = build(arith.SubiOp, length, step), [INDEX, VectorType(i1, [lane_count])]
        before, after = Block(arg_types=[INDEX]), Block(arg_types=types)
        test, latch = build.into(before), build.into(after)
        events = self._enter_iteration(before.args[0], test).test_events(lane_count)
        has_more = test.compare("ult", before.args[0], last)
        continues = test.select(build_any_lane(events, test), test.constant(0, i1), has_more)
        test.insert(scf.ConditionOp(continues, before.args[0], events))
        following = latch(arith.AddiOp, after.args[0], step)
        latch.op(scf.YieldOp, [latch(arith.MinUIOp, following, last)])
        loop = scf.WhileOp([build.constant(0)], types, Region(before), Region(after))
        mark_loops_final(loop)
        offset, events = build.insert(loop).results
        return [build(arith.AddiOp, offset, build_first_lane(events, build))]

    def _emit_versions(
        self, length: SSAValue, lane_counts: Sequence[int], build: OpBuilder
    ) -> list[SSAValue]:
        """Emit the scan with the last of the rising `lane_counts` that fits, if the first does."""
        narrow, *wider = lane_counts
        if not wider:
            return self._emit_scan(length, narrow, build)
        blocks = Block(), Block()
        for block, counts in zip(blocks, (wider, [narrow]), strict=True):
            inside = build.into(block)
            inside.op(scf.YieldOp, self._emit_versions(length, counts, inside))
        fits = build.compare("uge", length, build.constant(wider[0]))
        branch = scf.IfOp(fits, [INDEX], Region(blocks[0]), Region(blocks[1]))
        return [*build.insert(branch).results]

    def skip_iterations(self, lane_counts: Sequence[int]) -> list[SSAValue]:
        """Emit the carried values before the first iteration that the scalar loop must run."""
        build, length = self.build, self._emit_range_length()
        fits = build.compare("uge", length, build.constant(lane_counts[0]))
        emit_scan = partial(self._emit_versions, length, lane_counts)
        (count,) = build_guarded(fits, [INDEX], emit_scan, build)
        return advance_counters(self.search, self.state, count, build)
