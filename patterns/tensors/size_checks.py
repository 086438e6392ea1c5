"""Asserts that the sizes of tensors agree, ahead of the ops, and gives equal sizes one value.

    %S = add(%A, %B)                       assert dim(%A, 0) == dim(%B, 0)
    %T = empty(dim(%B, 0))        ==>      %S = add(%A, %B)
                                           %T = empty(dim(%A, 0))

Fusion may then drop operands, no assertion separates two loop nests, and their bounds are related.
"""

from collections import ChainMap
from functools import reduce
from typing import Any

from xdsl.dialects import arith, cf, tensor
from xdsl.dialects.builtin import DYNAMIC_INDEX, IndexType, IntegerType, i64
from xdsl.dialects.linalg.ops import GenericOp
from xdsl.ir import Block, BlockArgument, Operation, SSAValue
from xdsl.rewriter import InsertPoint, Rewriter

from ..builder import INDEX, OpBuilder
from ..checks.folding import Condition, FoldingBuilder, Index, fold_constant
from ..normalize.linalg import build_trip_counts
from ..normalize.nests import get_dimension_size
from ..values import get_constant_integer
from .effects import hoist_ops, is_effect_free
from .shapes import Slice, get_groups, get_shape, is_tensor, materialize_index
from .sizes import FOR_OPS, Axis, SizeTracer, create_builder_after, match_dim, match_equality

SLICE_IN_BOUNDS = "vd.slice_in_bounds"
"""Marks a slice that lies inside its tensor by construction."""
_LOOP_OPS = (*FOR_OPS, "scf.while", "scf.parallel", "affine.parallel", GenericOp.name)
_ROUND_TRIP = INDEX, i64, INDEX


def _test_equal(lhs: Index, rhs: Index, fold: FoldingBuilder) -> Condition:
    lhs, rhs = fold_constant(lhs), fold_constant(rhs)
    if lhs == rhs or (isinstance(lhs, int) and isinstance(rhs, int)):
        return lhs == rhs
    return fold.build.compare("eq", fold.materialize_value(lhs), fold.materialize_value(rhs))


def _test_range(start: Index, count: Index, step: Index, size: Index, fold: FoldingBuilder):
    """Test that `count` subscripts from `start`, in steps of `step`, are below `size`."""
    if fold_constant(step) == 1:
        limits = (start, size), (count, fold.subtract_term(size, start))
        return fold.build_and(fold.compare_indices("ule", *pair) for pair in limits)
    last = fold.add_terms(start, fold.multiply_factors(fold.add_terms(count, -1), step))
    ends = [fold.compare_indices("ult", end, size) for end in (start, last)]
    is_inside = fold.build_and([*ends, fold.compare_indices("sle", 0, count)])
    return fold.build_or(_test_equal(count, 0, fold), is_inside)


class _SizeChecker:
    """Resolves each `tensor.dim`, and inserts the assertions of each op before it."""

    def __init__(self) -> None:
        self._tracer = SizeTracer()
        self._sizes: dict[Axis, Index] = {}
        self.resolved_dims: list[Operation] = []

    def _get_size(self, value: SSAValue, index: int) -> Index:
        size = self._tracer.trace_axis(Axis(value, index))
        if not isinstance(size, Axis):
            return size
        if size not in self._sizes:
            self._sizes[size] = self._build_size(*size)
        return self._sizes[size]

    def _get_sizes(self, value: SSAValue) -> list[Index]:
        return [self._get_size(value, index) for index in range(len(get_shape(value)))]

    def _build_size(self, value: SSAValue, index: int) -> Index:
        """Build a size of `value` where that is defined, so that it dominates every use."""
        owner = value.owner
        if isinstance(owner, tensor.CollapseShapeOp):
            factors = [self._get_size(owner.src, axis) for axis in get_groups(owner)[index]]
            fold = FoldingBuilder(OpBuilder.at(InsertPoint.before(owner), owner.location))
            return reduce(fold.multiply_factors, factors, 1)
        build = create_builder_after(value)
        return build(tensor.DimOp, value, build.constant(index), type=INDEX)

    def check_block(self, block: Block, *, is_in_loop: bool) -> None:
        for op in list(block.ops):
            fold = FoldingBuilder(OpBuilder.at(InsertPoint.before(op), op.location))
            if isinstance(op, tensor.DimOp) and (axis := match_dim(op.result)) is not None:
                op.result.replace_all_uses_with(fold.materialize_value(self._get_size(*axis)))
                self.resolved_dims.append(op)
            elif any(map(is_tensor, op.operands)):
                for condition, message in self._list_conditions(op, fold, is_in_loop=is_in_loop):
                    if condition is not True:
                        fold.build.op(cf.AssertOp, [fold.materialize_value(condition)], msg=message)
            for inner in (inner for region in op.regions for inner in region.blocks):
                self.check_block(inner, is_in_loop=is_in_loop or op.name in _LOOP_OPS)

    def _list_conditions(
        self, op: Operation, fold: FoldingBuilder, *, is_in_loop: bool
    ) -> list[tuple[Condition, str]]:
        conditions: list[tuple[Condition, str]] = []
        pairs: Any = ()
        if isinstance(op, GenericOp):
            maps = [map.data for map in op.indexing_maps]
            build_trip_counts(op, maps, fold.build, self._get_operand_size)
        elif isinstance(op, tensor.CastOp):
            pairs = zip(self._get_sizes(op.source), self._get_sizes(op.results[0]), strict=True)
        elif isinstance(op, tensor.ExpandShapeOp):
            sizes = self._get_sizes(op.result)
            products = [
                reduce(fold.multiply_factors, (sizes[k] for k in x)) for x in get_groups(op)
            ]
            pairs = zip(self._get_sizes(op.src), products, strict=True)
            is_valid = fold.build_and(fold.compare_indices("sle", 0, size) for size in sizes)
            conditions += [(is_valid, "a size of the result is negative")] * (not is_in_loop)
        elif isinstance(op, tensor.CollapseShapeOp):
            sizes = self._get_sizes(op.src)
            products = [
                reduce(fold.multiply_factors, (sizes[k] for k in x)) for x in get_groups(op)
            ]
            pairs = zip(products, self._get_sizes(op.result), strict=True)
        elif isinstance(op, tensor.ExtractSliceOp | tensor.InsertSliceOp):
            slice, whole = Slice.from_op(op), op.operands[isinstance(op, tensor.InsertSliceOp)]
            if isinstance(op, tensor.InsertSliceOp):
                sizes = [slice.sizes[k] for k in slice.find_kept_axes(get_shape(op.source))]
                pairs = zip(self._get_sizes(op.source), sizes, strict=True)
            # An assertion would keep a loop from being optimised. Its accesses are checked.
            ranges = zip(
                slice.offsets, slice.sizes, slice.steps, self._get_sizes(whole), strict=True
            )
            is_skipped = is_in_loop or SLICE_IN_BOUNDS in op.attributes
            for axis, (start, count, step, size) in enumerate(() if is_skipped else ranges):
                message = f"the slice is outside its tensor on axis {axis}"
                conditions.append((_test_range(start, count, step, size, fold), message))
        for axis, (actual, expected) in enumerate(pairs):
            message = f"the size of axis {axis} of an operand does not match the result"
            conditions.append((_test_equal(actual, expected, fold), message))
        return conditions

    def _get_operand_size(self, value: SSAValue, index: int, build: OpBuilder) -> Index:
        """Return an `int` only for a static size, whose mismatch is an error in the input."""
        if (static := get_shape(value)[index]) != DYNAMIC_INDEX:
            return static
        if is_tensor(value):
            return materialize_index(self._get_size(value, index), build)
        return get_dimension_size(value, index, build)


def _is_size_op(op: Operation) -> bool:
    """Return whether `op` computes integers, from integers or the sizes of tensors."""
    if isinstance(op, tensor.DimOp):
        return True
    types = (*op.operand_types, *op.result_types)
    is_integer = all(isinstance(type, IndexType | IntegerType) for type in types)
    is_arithmetic = op.name.startswith(("arith.", "affine.")) and bool(op.results)
    return is_integer and is_arithmetic and not op.regions


class _SizeMerger:
    """Merges equal integer ops, and the values that an assertion has shown to be equal."""

    def __init__(self) -> None:
        self._positions: dict[SSAValue, int] = {}

    def _rank_value(self, value: SSAValue) -> tuple[bool, int]:
        """Return a key that is least for a constant, and then for the earliest definition."""
        position = 0 if isinstance(value, BlockArgument) else self._positions.get(value, 1 << 62)
        return get_constant_integer(value) is None, position

    def merge_block(self, block: Block, known: ChainMap[Any, SSAValue]) -> None:
        """`known` maps a value to the one that replaces it, and an op's key to its result."""
        hoist_ops(block, lambda op: _is_size_op(op) or isinstance(op, cf.AssertOp), is_effect_free)
        for op in list(block.ops):
            for index, operand in enumerate(op.operands):
                while operand in known:
                    operand = op.operands[index] = known[operand]
            if isinstance(op, cf.AssertOp):
                self._record_assertion(op, known)
            elif _is_size_op(op) and len(op.results) == 1:
                self._merge_op(op, known)
            for inner in (inner for region in op.regions for inner in region.blocks):
                self.merge_block(inner, known.new_child())

    def _merge_op(self, op: Operation, known: ChainMap[Any, SSAValue]) -> None:
        (result,) = op.results
        self._positions[result] = len(self._positions) + 1
        key = op.name, result.type, *op.operands, *op.properties.items()
        equal = known.setdefault(key, result)
        if isinstance(op, arith.IndexCastOp) and isinstance(x := op.input.owner, arith.IndexCastOp):
            equal = x.input if (x.input.type, x.result.type, result.type) == _ROUND_TRIP else equal
        if equal is not result:
            known[key] = equal
            Rewriter.replace_op(op, (), [equal])

    def _record_assertion(self, op: cf.AssertOp, known: ChainMap[Any, SSAValue]) -> None:
        is_true = bool(get_constant_integer(op.arg)) or (op.name, op.arg) in known
        known[op.name, op.arg] = op.arg
        if (sides := match_equality(op)) is not None:
            values = list(sides)
            for index in range(len(values)):
                while values[index] in known:
                    values[index] = known[values[index]]
            first, second = sorted(values, key=self._rank_value)
            if first is second:
                is_true = True
            elif first.type == INDEX and get_constant_integer(second) is None:
                known[second] = first
        if is_true:
            Rewriter.erase_op(op)


def merge_equal_sizes(function: Operation) -> None:
    """Replace each size in `function` with the earliest value that is known to equal it."""
    for block in function.regions[0].blocks:
        _SizeMerger().merge_block(block, ChainMap())


def check_sizes(function: Operation) -> None:
    """Assert that the sizes in `function` agree, and merge those that do."""
    checker = _SizeChecker()
    for block in function.regions[0].blocks:
        checker.check_block(block, is_in_loop=False)
    for op in checker.resolved_dims:
        if op.results[0].first_use is None:
            Rewriter.erase_op(op)
    merge_equal_sizes(function)
