"""Checks the subscripts of loads and stores, and the views that escape their function or region."""

from collections.abc import Sequence
from dataclasses import dataclass

from xdsl.dialects import arith, memref, scf, vector
from xdsl.dialects.builtin import NoneAttr, VectorType, i1
from xdsl.ir import Block, Operation, Region, SSAValue

from vdialects.upstream.types import (
    get_element_type,
    get_lane_count,
    get_memref_type,
    get_vector_shape,
    match_memref,
)
from vdialects.upstream.vector.ops import ShapeCastOp, StepOp

from ..aliases import DESCRIPTOR_OPS
from ..attributes import read_attribute
from ..builder import INDEX, OpBuilder
from ..values import get_constant_integer
from . import IN_BOUNDS
from .folding import Condition, FoldingBuilder, Index, fold_constant
from .hoisting import CheckEmitter, HoistScope
from .limits import ArrayBoundsTable, Constraint

_ARRAY_OPERAND_INDICES = {
    "memref.load": 0,
    "memref.store": 1,
    "memref.atomic_rmw": 1,
    "memref.generic_atomic_rmw": 0,
    "vector.load": 0,
    "vector.store": 1,
    "vector.maskedload": 0,
    "vector.maskedstore": 0,
    "vector.expandload": 0,
    "vector.compressstore": 0,
    "vector.gather": 0,
    "vector.scatter": 0,
}
"""The index of the memref among the operands. The subscripts follow it."""
_MAX_RECORD_LENGTH = 8


@dataclass(frozen=True)
class _Access:
    op: Operation
    array: SSAValue
    subscripts: Sequence[SSAValue]
    lane_count: int
    mask: SSAValue | None
    lane_offsets: SSAValue | None

    @staticmethod
    def from_op(op: Operation) -> _Access:
        array, *rest = op.operands[_ARRAY_OPERAND_INDICES[op.name] :]
        type = get_memref_type(array)
        subscripts, extras = rest[: type.get_num_dims()], rest[type.get_num_dims() :]
        value = (*op.results, *extras[-1:], op.operands[0])[0]
        lane_count = 1 if value.type == type.element_type else get_lane_count(value.type)
        mask, lane_offsets = [*reversed(extras[:-1]), None, None][:2]
        return _Access(op, array, subscripts, lane_count, mask, lane_offsets)

    def get_lane_span(self, constraint: Constraint) -> tuple[Index, Index]:
        """Return the lane-to-lane step of `constraint`, and the index of the last lane."""
        return constraint.factors.get(len(self.subscripts) - 1, 0), self.lane_count - 1


def _find_in_bounds_flag(array: SSAValue) -> bool | None:
    """Return whether a scop has tested all accesses to `array`, or None outside generated loops."""
    while isinstance(op := array.owner, Operation):
        if IN_BOUNDS in op.attributes:
            return bool(read_attribute(op.attributes[IN_BOUNDS]))
        if not isinstance(op, memref.CastOp):
            break
        array = op.source
    return None


def is_marked_in_bounds(op: Operation) -> bool:
    """Return whether `op` is a load or a store that a test in generated code covers."""
    index = _ARRAY_OPERAND_INDICES.get(op.name)
    return index is not None and (
        IN_BOUNDS in op.attributes or bool(_find_in_bounds_flag(op.operands[index]))
    )


def _can_cross_rows(access: _Access, *, is_generated: bool) -> bool:
    """Return whether a vector access may continue into the next row, which must be contiguous."""
    type = get_memref_type(access.array)
    if type.get_num_dims() < 2 or access.op.dialect_name() != "vector":
        return False
    row_stride = list(type.get_strides() or ())[-2]
    if is_generated:  # Only records are joined, and their gaps are masked off.
        return (
            access.lane_offsets is None
            and row_stride is not None
            and row_stride <= _MAX_RECORD_LENGTH
        )
    return isinstance(type.layout, NoneAttr) or row_stride == type.get_shape()[-1]


def _describe_array(array: SSAValue) -> str:
    return f"%{array.name_hint}" if array.name_hint else f"a {array.type}"


def _flatten_vector(value: SSAValue, build: OpBuilder) -> SSAValue:
    type = VectorType(get_element_type(value.type), [get_lane_count(value.type)])
    return value if len(get_vector_shape(value.type)) == 1 else build(ShapeCastOp, value, type=type)


def reduce_lanes(kind: str, lanes: SSAValue, build: OpBuilder) -> SSAValue:
    """Reduce all of `lanes`, a vector of any rank, with the combining `kind`."""
    attribute = vector.CombiningKindAttr(vector.CombiningKindFlag(kind))
    flat = _flatten_vector(lanes, build)
    return build(vector.ReductionOp, flat, type=get_element_type(lanes.type), kind=attribute)


def _test_enabled_lanes(
    access: _Access, constraints: Sequence[Constraint], fold: FoldingBuilder
) -> SSAValue:
    """Build a test that each lane enabled by the mask of `access` satisfies `constraints`."""
    assert access.mask is not None
    build, last_axis = fold.build, len(access.subscripts) - 1
    type, mask = VectorType(INDEX, [access.lane_count]), _flatten_vector(access.mask, build)

    def build_splat(value: Index) -> SSAValue:
        return build(vector.BroadcastOp, fold.materialize_value(value), type=type)

    offsets = _flatten_vector(access.lane_offsets or build(StepOp, type=type), build)
    if offsets.type != type:
        offsets = build(arith.IndexCastOp, offsets, type=type)
    if access.op.name in ("vector.expandload", "vector.compressstore"):
        enabled_count = reduce_lanes(
            "add", build.select(mask, build_splat(1), build_splat(0)), build
        )
        mask = build.compare("ult", offsets, build_splat(enabled_count))
    tests: list[Condition] = []
    for constraint in constraints:
        factor = fold_constant(constraint.factors.get(last_axis, 0))
        scaled = offsets if factor == 1 else build(arith.MuliOp, offsets, build_splat(factor))
        values = build(
            arith.AddiOp, scaled, build_splat(constraint.evaluate_at(access.subscripts, fold))
        )
        tests.append(build.compare("ult", values, build_splat(constraint.size)))
    is_inside = build.constant(1, mask.type) if not tests else fold.build_and(tests)
    assert isinstance(is_inside, SSAValue)
    if not get_constant_integer(mask):
        is_inside = build.select(mask, is_inside, build.constant(1, mask.type))
    return reduce_lanes("and", is_inside, build)


def _test_contiguous_lanes(
    access: _Access, constraints: Sequence[Constraint], fold: FoldingBuilder
) -> Condition:
    """Build a bounds test that reads the mask only if some lane, enabled or not, is outside."""
    is_inside = fold.build_and(_test_all_lanes(access, c, fold) for c in constraints)
    if is_inside is True:
        return True
    then_block, else_block = Block(), Block()
    fold.build.into(then_block).op(scf.YieldOp, [fold.materialize_value(True)])
    build = fold.build.into(else_block)
    build.op(scf.YieldOp, [_test_enabled_lanes(access, constraints, FoldingBuilder(build))])
    if_op = scf.IfOp(
        fold.materialize_value(is_inside), [i1], Region(then_block), Region(else_block)
    )
    return fold.build.insert(if_op).results[0]


def _test_all_lanes(access: _Access, constraint: Constraint, fold: FoldingBuilder) -> Condition:
    first = constraint.evaluate_at(access.subscripts, fold)
    return constraint.test_spans(first, [access.get_lane_span(constraint)], fold)


class AccessChecker:
    """Emits the bounds checks for memory ops."""

    def __init__(self) -> None:
        self.bounds = ArrayBoundsTable()

    def check_op(self, op: Operation, emitter: CheckEmitter, scope: HoistScope | None) -> None:
        """Emit the checks for the memref operands of `op`, whose parent is `scope` if given."""
        if op.name in _ARRAY_OPERAND_INDICES:
            self._check_access(_Access.from_op(op), emitter, scope)
        if isinstance(op, memref.CopyOp):
            self._check_copy(op, emitter)
        for index, operand in enumerate(op.operands):
            is_read = op.name in DESCRIPTOR_OPS or index == _ARRAY_OPERAND_INDICES.get(op.name)
            if not is_read and match_memref(operand.type) is not None:
                is_inside = self.bounds[operand].test_view_in_bounds(
                    emitter.set_insertion_point(op)
                )
                cause = f"the view {_describe_array(operand)} reaches outside its array"
                emitter.require_condition(is_inside, op, cause)

    def _check_copy(self, op: memref.CopyOp, emitter: CheckEmitter) -> None:
        fold = emitter.set_insertion_point(op)
        sizes = zip(*(self.bounds[array].sizes for array in op.operands), strict=True)
        is_same_shape = fold.build_and(
            fold.compare_indices("ule", fold.subtract_term(*pair), 0) for pair in sizes
        )
        emitter.require_condition(
            is_same_shape, op, "the source and the destination of a copy differ in shape"
        )

    def _check_access(
        self, access: _Access, emitter: CheckEmitter, scope: HoistScope | None
    ) -> None:
        if is_marked_in_bounds(access.op):
            return
        is_in_bounds = _find_in_bounds_flag(access.array)
        op, bounds = access.op, self.bounds[access.array]
        crosses_rows = _can_cross_rows(access, is_generated=is_in_bounds is not None)
        constraints = [bounds.linear_constraint] if crosses_rows else bounds.constraints
        cause = f"a subscript is outside {_describe_array(access.array)}"
        if access.mask is not None:
            test = _test_contiguous_lanes if access.lane_offsets is None else _test_enabled_lanes
            emitter.require_condition(
                test(access, constraints, emitter.set_insertion_point(op)), op, cause
            )
            return
        hoisted: list[Condition] = []
        remaining: list[Condition] = []
        for constraint in constraints:
            subscripts = [access.subscripts[axis] for axis in constraint.factors]
            if scope is not None and scope.is_invariant(access.array):
                fold = scope.outer.set_insertion_point(scope.op)
                if (recurrences := scope.find_recurrences(subscripts)) is not None:
                    pairs = list(zip(constraint.factors.values(), recurrences, strict=True))
                    first = fold.add_terms(
                        constraint.start, *(fold.multiply_factors(k, r[0]) for k, r in pairs)
                    )
                    slope = fold.add_terms(*(fold.multiply_factors(k, r[1]) for k, r in pairs))
                    spans = [(slope, scope.last_iteration), access.get_lane_span(constraint)]
                    hoisted.append(constraint.test_spans(first, spans, fold))
                    continue
            remaining.append(_test_all_lanes(access, constraint, emitter.set_insertion_point(op)))
        if scope is not None:
            scope.require_condition(
                scope.outer.set_insertion_point(scope.op).build_and(hoisted), op, cause
            )
        emitter.require_condition(emitter.set_insertion_point(op).build_and(remaining), op, cause)
