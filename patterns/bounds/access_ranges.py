"""Computes the subscript ranges of a function's accesses, as exact functions of its sizes.

The sizes are its integer arguments and the dynamic extents of its array arguments. An access is
recorded only if its subscript and its execution domain are affine in them. The result is therefore
an underapproximation: every recorded access executes, but others may too.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import reduce
from itertools import count
from typing import Any, NamedTuple, cast

from xdsl.dialects import affine, cf, func, memref, scf, vector
from xdsl.dialects.builtin import DYNAMIC_INDEX, IndexType, IntegerType, i1
from xdsl.ir import Block, Operation, Region
from xdsl.ir.affine import (
    AffineDimExpr,
    AffineExpr,
    AffineMap,
)

from vdialects.polly import ScopOp
from vdialects.upstream.affine.ops import get_parallel_bounds
from vdialects.upstream.types import (
    get_integer_values,
    get_lane_count,
    get_memref_type,
    get_vector_shape,
    match_memref,
)

from .. import isl
from ..symbols import find_symbol
from .arithmetic import (
    Domain,
    Number,
    Outcomes,
    apply_operator,
    compare_numbers,
    evaluate_comparison,
    intersect_domains,
    parse_set,
    restrict_to_range,
    unite_domains,
)
from .values import Array, ParameterSpace, ValueEvaluator

MAX_CALL_DEPTH = 32
"""Every function is analysed with its callees, so a longer chain would take quadratic time."""
MAX_VISITED_OPS = 20_000
"""After this many ops, callees are no longer analysed."""

_PREDICATE_BY_RELATION = {"==": "eq", "<=": "sle", ">=": "sge"}
# For each kind of access, the operand index of the array. The subscripts follow it.
_ARRAY_OPERAND_INDICES = {
    f"{prefix}{verb}": position
    for prefix in ("affine.", "affine.vector_", "memref.", "vector.")
    for position, verb in enumerate(("load", "store"))
} | {"memref.atomic_rmw": 1, "memref.generic_atomic_rmw": 0}
_NON_ACCESSING_OPS = frozenset(["memref.dim", "memref.dealloc", "memref.subview", "memref.cast"])


class Size(NamedTuple):
    """An integer argument, or with an `axis` an extent of an array argument."""

    argument_index: int
    axis: int | None = None

    @property
    def name(self) -> str:
        return (
            f"a{self.argument_index}"
            if self.axis is None
            else f"a{self.argument_index}_{self.axis}"
        )


@dataclass(frozen=True)
class Access:
    """One subscript of one op."""

    op: Operation
    array: Array
    axis: int
    domain: isl.Set
    subscript: isl.PwAff
    extent: isl.PwAff


def collect_sizes(function: func.FuncOp) -> list[Size]:
    sizes: list[Size] = []
    for value in function.args:
        if (array := match_memref(value.type)) is not None:
            axes = [axis for axis, n in enumerate(array.get_shape()) if n == DYNAMIC_INDEX]
            sizes += [Size(value.index, axis) for axis in axes]
        elif value.type.name in (IndexType.name, IntegerType.name) and value.type != i1:
            sizes.append(Size(value.index))
    return sizes


class AccessRangeAnalysis(ParameterSpace):
    """Collects the accesses of a function and its callees. `known_sizes` become constants."""

    def __init__(
        self,
        function: func.FuncOp,
        known_sizes: Mapping[Size, int] = {},
        *,
        models_products: bool = True,
        excludes_wrapping: bool = True,
    ) -> None:
        super().__init__(models_products=models_products, excludes_wrapping=excludes_wrapping)
        self.sizes = {size.name: size for size in collect_sizes(function)}
        self.accesses: list[Access] = []
        self.loop_domains: list[isl.Set] = []
        """The execution domain of each loop body."""
        self.max_loop_depth = 0
        self.non_affine_arguments: set[int] = set()
        """The indices of the array arguments that also have non-affine accesses."""
        self.counter_indices = count()
        self.visit_count = 0
        self.visited_calls: dict[tuple[object, ...], object] = {}
        """Keyed by the ids of a call's callee, domain and arguments, which the value retains."""
        self.universe = parse_set("{ : }")

        def get_size(argument_index: int, axis: int | None = None) -> isl.PwAff:
            size = Size(argument_index, axis)
            return (
                self.make_constant(known_sizes[size])
                if size in known_sizes
                else self.get_parameter(size.name)
            )

        frame = _Frame(self, analysis=self, call_stack=(function,))
        for value in function.args:
            if (array := match_memref(value.type)) is not None:
                extents = [
                    get_size(value.index, axis) if n == DYNAMIC_INDEX else self.make_constant(n)
                    for axis, n in enumerate(array.get_shape())
                ]
                name = value.name_hint or f"arg{value.index}"
                frame.arrays[value] = Array(
                    name, extents, value.index, is_dense=array.layout.name == "none"
                )
            elif Size(value.index).name in self.sizes:
                frame.numbers[value] = get_size(value.index)
        try:
            frame.visit_region(function.body, self.universe, 0)
        except isl.Error, RecursionError:
            self.non_affine_arguments.update(range(len(function.args)))
        self.context.reset_operations()


@dataclass
class _Frame(ValueEvaluator):
    """Visits the ops of one call."""

    analysis: AccessRangeAnalysis = field(kw_only=True)
    call_stack: tuple[Operation, ...] = field(kw_only=True)

    def record_access(
        self, op: Operation, array: Array, subscripts: Sequence[Number], domain: Domain
    ) -> None:
        while array.source is not None:
            array, subscripts = array.source, array.to_source(subscripts)
        for axis, (subscript, extent) in enumerate(zip(subscripts, array.extents, strict=False)):
            if domain is not None and subscript is not None and extent is not None:
                self.analysis.accesses.append(Access(op, array, axis, domain, subscript, extent))
                if not self.analysis.products.has_product_parameter(subscript):
                    continue
            if array.argument_index is not None:
                self.analysis.non_affine_arguments.add(array.argument_index)

    def create_loop_counter(
        self, lower: Sequence[Number], upper: Sequence[Number], step: Number, domain: Domain
    ) -> tuple[isl.PwAff, Domain]:
        """Return a new loop counter, and the execution domain of the loop body."""
        counter = self.analysis.get_parameter(f"i{next(self.analysis.counter_indices)}")
        start = reduce(lambda lhs, rhs: apply_operator("maxsi", lhs, rhs), lower)
        phase = apply_operator("mod", apply_operator("subi", counter, start), step)
        body_domain = intersect_domains(
            domain,
            compare_numbers("eq", phase, self.analysis.make_constant(0)),
            compare_numbers("sge", counter, start),
            *(compare_numbers("slt", counter, end) for end in upper),
        )
        if body_domain is not None:
            self.analysis.loop_domains.append(body_domain)
        return counter, body_domain

    def _read_loop_ranges(self, op: Operation) -> list[tuple[list[Number], list[Number], Number]]:
        """Return the lower bounds, upper bounds and step of each loop counter of `op`."""
        make_constant, read_number = self.analysis.make_constant, self.read_number
        if isinstance(op, affine.ForOp):
            lower = self.apply_affine_map(op.lowerBoundMap.data, op.lowerBoundOperands)
            upper = self.apply_affine_map(op.upperBoundMap.data, op.upperBoundOperands)
            return [(lower, upper, make_constant(op.step.value.data))]
        if isinstance(op, affine.ParallelOp):
            bounds = [
                [self.apply_affine_map(m, operands) for m in maps]
                for maps, operands in get_parallel_bounds(op)
            ]
            return list(zip(*bounds, map(make_constant, get_integer_values(op.steps)), strict=True))
        if isinstance(op, scf.ForOp):
            lower, upper = read_number(op.lb), read_number(op.ub)
            if op.get_attr_or_prop("unsignedCmp") is not None:
                lower, upper = restrict_to_range(lower, 0), restrict_to_range(upper, 0)
            return [([lower], [upper], read_number(op.step))]
        if isinstance(op, scf.ParallelOp):
            ranges = zip(op.lowerBound, op.upperBound, op.step, strict=True)
            return [
                ([read_number(lower)], [read_number(upper)], read_number(step))
                for lower, upper, step in ranges
            ]
        return []

    def visit_region(self, region: Region, domain: Domain, depth: int) -> None:
        """Visit `region`. Only the entry block and its unconditional successors keep `domain`."""
        remaining, block = dict.fromkeys(region.blocks), region.first_block
        while block is not None and block in remaining:
            del remaining[block]
            self.visit_block(block, domain, depth)
            if not isinstance(branch := block.last_op, cf.BranchOp):
                break
            block = branch.successor
            # On a later visit the arguments may differ, but this visit always executes.
            for argument, value in zip(block.args, branch.arguments, strict=True):
                self.numbers.setdefault(argument, self.read_number(value))
        for block in remaining:
            self.visit_block(block, None, depth)

    def visit_block(self, block: Block, domain: Domain, depth: int) -> None:
        self.analysis.max_loop_depth = max(self.analysis.max_loop_depth, depth)
        for op in block.ops:
            self.analysis.visit_count += 1
            self.domain = domain
            self.analysis.context.reset_operations()
            if op.name in _ARRAY_OPERAND_INDICES:
                self._visit_load_or_store(op, domain)
            elif isinstance(op, vector.TransferReadOp | vector.TransferWriteOp):
                self._visit_transfer(op, domain)
            elif op.name in ("affine.if", "scf.if"):
                for region, branch in zip(op.regions, self._read_branch_domains(op), strict=True):
                    self.visit_region(region, intersect_domains(domain, branch), depth)
            elif isinstance(op, ScopOp):
                self.visit_region(op.otherwise, domain, depth)
            elif ranges := self._read_loop_ranges(op):
                body_domain = domain
                for value, bounds in zip(op.regions[0].block.args, ranges, strict=False):
                    self.numbers[value], body_domain = self.create_loop_counter(
                        *bounds, body_domain
                    )
                self.visit_region(op.regions[0], body_domain, depth + len(ranges))
            elif not (
                self._visit_call(op, domain, depth) or self._visit_structured_op(op, domain, depth)
            ):
                self._visit_other_op(op, domain, depth)

    def _visit_load_or_store(self, op: Operation, domain: Domain) -> None:
        index = _ARRAY_OPERAND_INDICES[op.name]
        array, indices = op.operands[index], op.operands[index + 1 :]
        map = op.get_attr_or_prop("map")
        affine_map = None if map is None else cast(AffineMap, cast(Any, map).data)
        subscripts = self.apply_affine_map(affine_map or AffineMap.identity(len(indices)), indices)
        self.record_access(op, self.read_array(array), subscripts, domain)
        # In an array of several dimensions, a vector may extend into the next row.
        value_type = (*op.results, *op.operands)[0].type
        if len(subscripts) == 1 and value_type != get_memref_type(array).element_type:
            last = apply_operator(
                "addi", subscripts[0], self.analysis.make_constant(get_lane_count(value_type) - 1)
            )
            self.record_access(op, self.read_array(array), [last], domain)

    def _visit_transfer(
        self, op: vector.TransferReadOp | vector.TransferWriteOp, domain: Domain
    ) -> None:
        """Record the corners of a transfer. Only an unmasked, in-bounds one accesses all lanes."""
        is_complete = op.mask is None and all(flag.value.data for flag in op.in_bounds)
        first = [self.read_number(index) for index in op.indices]
        last = list(first)
        shape = get_vector_shape((*op.results, *op.operands)[0].type)
        for expr, lane_count in zip(op.permutation_map.data.results, shape, strict=False):
            if isinstance(expr, AffineDimExpr):
                step = self.analysis.make_constant(lane_count - 1)
                last[expr.position] = apply_operator("addi", first[expr.position], step)
        for corner in (first, last):
            self.record_access(
                op, self.read_array(op.source), corner, domain if is_complete else None
            )

    def _read_branch_domains(self, op: Operation) -> Outcomes:
        if not isinstance(op, affine.IfOp):
            return self.read_condition(op.operands[0])
        dim_count, numbers = (
            op.condition.data.num_dims,
            [self.read_number(value) for value in op.args],
        )
        tests = [
            evaluate_comparison(
                _PREDICATE_BY_RELATION[constraint.kind.value],
                self.evaluate_affine_expr(constraint.lhs, dim_count, numbers),
                self.evaluate_affine_expr(constraint.rhs, dim_count, numbers),
            )
            for constraint in op.condition.data.constraints
        ]
        true_domains, false_domains = ([test[side] for test in tests] for side in (0, 1))
        return intersect_domains(self.analysis.universe, *true_domains), unite_domains(
            *false_domains
        ) if false_domains else None

    def _visit_call(self, op: Operation, domain: Domain, depth: int) -> bool:
        if not isinstance(op, func.CallOp) or self.analysis.visit_count > MAX_VISITED_OPS:
            return False
        callee = find_symbol(op.callee.string_value(), op)
        if (
            not isinstance(callee, func.FuncOp)
            or callee.is_declaration
            or callee in self.call_stack
            or len(self.call_stack) > MAX_CALL_DEPTH
        ):
            return False
        callee_frame = _Frame(
            self.analysis, analysis=self.analysis, call_stack=(*self.call_stack, callee)
        )
        for argument, operand in zip(callee.args, op.operands, strict=True):
            callee_frame.numbers[argument] = self.read_number(operand)
            callee_frame.arrays[argument] = self.read_array(operand)
        arrays = [array for value, array in callee_frame.arrays.items() if match_memref(value.type)]
        inputs = callee, domain, *callee_frame.numbers.values(), *arrays
        if (key := (depth, *map(id, inputs))) not in self.analysis.visited_calls:
            self.analysis.visited_calls[key] = inputs
            callee_frame.visit_region(callee.body, domain, depth)
        return True

    def _visit_structured_op(self, op: Operation, domain: Domain, depth: int) -> bool:
        """Visit a `linalg` op or a copy. Each loop spans the first extent it indexes alone."""
        if isinstance(op, memref.CopyOp):
            maps = [AffineMap.identity(len(self.read_array(op.source).extents))] * 2
        elif hasattr(op, "get_indexing_maps"):
            maps = cast(list[AffineMap], [map.data for map in cast(Any, op).get_indexing_maps()])
        else:
            return False
        if not maps or len(maps) != len(op.operands) or any(map.num_symbols for map in maps):
            return False
        arrays = [self.read_array(operand) for operand in op.operands]
        upper_bounds: dict[AffineExpr, Number] = {}
        for map, array in zip(maps, arrays, strict=True):
            upper_bounds = (
                dict(zip(map.results[::-1], array.extents[::-1], strict=False)) | upper_bounds
            )
        zero, one = self.analysis.make_constant(0), self.analysis.make_constant(1)
        counters: list[Number] = []
        for index in range(maps[0].num_dims):
            counter, domain = self.create_loop_counter(
                [zero], [upper_bounds.get(AffineDimExpr(index))], one, domain
            )
            counters.append(counter)
        self.analysis.max_loop_depth = max(self.analysis.max_loop_depth, depth + len(counters))
        for map, array in zip(maps, arrays, strict=True):
            subscripts = [
                self.evaluate_affine_expr(expr, len(counters), counters) for expr in map.results
            ]
            self.record_access(op, array, subscripts, domain)
        for region in op.regions:
            self.visit_region(region, domain, depth + len(counters))
        return True

    def _visit_other_op(self, op: Operation, domain: Domain, depth: int) -> None:
        for operand in () if op.name in _NON_ACCESSING_OPS else op.operands:
            if (
                match_memref(operand.type)
                and (argument_index := self.read_array(operand).argument_index) is not None
            ):
                self.analysis.non_affine_arguments.add(argument_index)
        runs_once = op.name in ("memref.alloca_scope", "scf.execute_region")
        for region in op.regions:
            self.visit_region(region, domain if runs_once else None, depth)
