"""Reads integers, conditions and views as exact functions of a function's sizes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial, reduce
from typing import Any, cast

from xdsl.dialects import arith, memref
from xdsl.dialects.builtin import DYNAMIC_INDEX, IndexType, IntegerType, i1
from xdsl.dialects.utils import get_dynamic_index_list
from xdsl.ir import OpResult, SSAValue
from xdsl.ir.affine import (
    AffineBinaryOpExpr,
    AffineBinaryOpKind,
    AffineConstantExpr,
    AffineDimExpr,
    AffineExpr,
    AffineMap,
    AffineSymExpr,
)

from vdialects.upstream.memref.views import find_kept_dimensions
from vdialects.upstream.types import get_element_bit_width, get_memref_type, match_memref

from .. import isl
from ..isl import PARAMETER
from ..values import get_constant_integer
from .arithmetic import (
    Domain,
    Number,
    Outcomes,
    apply_operator,
    evaluate_comparison,
    intersect_domains,
    reset_isl_context,
    restrict_to_range,
    unite_domains,
)
from .products import Products

_AFFINE_KINDS = {
    AffineBinaryOpKind.Add: "addi",
    AffineBinaryOpKind.Mul: "muli",
    AffineBinaryOpKind.Mod: "mod",
    AffineBinaryOpKind.FloorDiv: "floordivsi",
    AffineBinaryOpKind.CeilDiv: "ceildivsi",
}
_RING_OPS = ("addi", "subi", "muli")
_INDEX_RANGE = -(1 << 63), (1 << 63) - 1


def _can_wrap(op: object) -> bool:
    return isinstance(op, arith.AddiOp | arith.SubiOp | arith.MuliOp) and (
        arith.IntegerOverflowFlag.NSW not in op.overflow_flags.data
    )


@dataclass(frozen=True)
class Array:
    name: str
    extents: Sequence[Number]
    argument_index: int | None = None
    """The argument index of this array, or of the array that it is a view of."""
    source: Array | None = None
    to_source: Callable[[Sequence[Number]], Sequence[Number]] = tuple
    is_dense: bool = False


class ParameterSpace:
    """Builds isl expressions over the sizes, the loop counters and their products."""

    def __init__(self, *, models_products: bool, excludes_wrapping: bool) -> None:
        self.context = reset_isl_context()
        self.products = Products(self.get_parameter, self.project_out_counters)
        self.models_products = models_products
        self.excludes_wrapping = excludes_wrapping
        """Whether arithmetic without `nsw` is defined only where it does not wrap."""
        self._zero = isl.PwAff.read_from_str(self.context, "{ [(0)] }")
        self._parameters: dict[str, isl.PwAff] = {}

    def make_constant(self, value: int) -> isl.PwAff:
        return self._zero.add_constant_val(isl.Val.read_from_str(self.context, str(value)))

    def get_parameter(self, name: str) -> isl.PwAff:
        if name not in self._parameters:
            text = f"[{name}] -> {{ [({name})] }}"
            self._parameters[name] = isl.PwAff.read_from_str(self.context, text)
        return self._parameters[name]

    def project_out_counters(self, points: isl.Set) -> isl.Set:
        """Return the sizes for which some iteration is in `points`."""
        for index in reversed(range(points.dim(PARAMETER))):
            if points.get_dim_name(PARAMETER, index).startswith("i"):
                points = points.project_out(PARAMETER, index, 1)
        return points


@dataclass
class ValueEvaluator:
    """Evaluates the SSA values of one call on demand, and caches the results."""

    space: ParameterSpace
    numbers: dict[SSAValue, Number] = field(default_factory=dict[SSAValue, Number])
    arrays: dict[SSAValue, Array] = field(default_factory=dict[SSAValue, Array])
    residues: dict[SSAValue, Number] = field(default_factory=dict[SSAValue, Number])
    domain: Domain = None
    """The execution domain of the op that is being visited."""

    def read_number(self, value: SSAValue) -> Number:
        if value not in self.numbers:
            if _can_wrap(value.owner):
                number = self._read_modular(value)
                is_limited = self.space.excludes_wrapping
                self.numbers[value] = (
                    restrict_to_range(number, *_INDEX_RANGE) if is_limited else number
                )
            else:
                self.numbers[value] = (
                    self._evaluate_result(value) if isinstance(value, OpResult) else None
                )
        return self.numbers[value]

    def _read_modular(self, value: SSAValue) -> Number:
        """Return a number that is congruent to `value` modulo 2^64."""
        if not (isinstance(value, OpResult) and _can_wrap(value.op)):
            return self.read_number(value)
        if value not in self.residues:
            self.residues[value] = self._evaluate_result(value)
        return self.residues[value]

    def _evaluate_result(self, value: OpResult) -> Number:
        op, name = value.op, value.op.name.partition(".")[2]
        if value.type.name not in (IndexType.name, IntegerType.name) or value.type == i1:
            return None
        if (constant := get_constant_integer(value)) is not None:
            # Arithmetic on a huge constant may be meant to wrap around.
            return self.space.make_constant(constant) if abs(constant) < 1 << 31 else None
        if op.name in ("affine.apply", "affine.min", "affine.max"):
            results = self.apply_affine_map(cast(Any, op).map.data, op.operands)
            return reduce(lambda lhs, rhs: apply_operator(f"{name}si", lhs, rhs), results)
        if isinstance(op, memref.DimOp):
            extents, axis = self.read_array(op.source).extents, get_constant_integer(op.index)
            return extents[axis] if axis is not None and 0 <= axis < len(extents) else None
        if op.dialect_name() != "arith" or not op.operands:
            return None
        if name in ("index_cast", "extsi", "index_castui", "extui"):
            source = op.operands[0]
            number = (
                self.read_number(source)
                if get_element_bit_width(source.type) <= get_element_bit_width(value.type)
                else None
            )
            return restrict_to_range(number, 0) if name.endswith("ui") else number
        # Narrow integers wrap around in valid programs, unless `nsw` excludes that.
        if len(op.operands) != 2 or (_can_wrap(op) and get_element_bit_width(value.type) != 64):
            return None
        if name in _RING_OPS:
            read = self._read_modular if _can_wrap(op) else self.read_number
            return self.evaluate_operator(name, *map(read, op.operands))
        return apply_operator(name, *map(self.read_number, op.operands))

    def evaluate_operator(self, name: str, lhs: Number, rhs: Number) -> Number:
        result = apply_operator(name, lhs, rhs)
        if result is None and name == "muli" and self.space.models_products:
            return self.space.products.multiply_factors(lhs, rhs, self.domain)
        return result

    def read_condition(self, value: SSAValue) -> Outcomes:
        op = value.owner
        if isinstance(op, arith.CmpiOp):
            predicate = arith.CMPI_COMPARISON_OPERATIONS[op.predicate.value.data]
            return evaluate_comparison(
                predicate, self.read_number(op.lhs), self.read_number(op.rhs)
            )
        if not isinstance(op, arith.AndIOp | arith.OrIOp):
            return None, None
        true_domains, false_domains = zip(*map(self.read_condition, op.operands), strict=True)
        if isinstance(op, arith.AndIOp):
            return intersect_domains(*true_domains), unite_domains(*false_domains)
        return unite_domains(*true_domains), intersect_domains(*false_domains)

    def evaluate_affine_expr(
        self, expr: AffineExpr, dim_count: int, operands: Sequence[Number]
    ) -> Number:
        if isinstance(expr, AffineConstantExpr):
            return self.space.make_constant(expr.value)
        if isinstance(expr, AffineDimExpr):
            return operands[expr.position]
        if isinstance(expr, AffineSymExpr):
            return operands[dim_count + expr.position]
        expr = cast(AffineBinaryOpExpr, expr)
        lhs, rhs = (
            self.evaluate_affine_expr(side, dim_count, operands) for side in (expr.lhs, expr.rhs)
        )
        return self.evaluate_operator(_AFFINE_KINDS[expr.kind], lhs, rhs)

    def apply_affine_map(self, map: AffineMap, operands: Sequence[SSAValue]) -> list[Number]:
        numbers = [self.read_number(operand) for operand in operands]
        return [self.evaluate_affine_expr(result, map.num_dims, numbers) for result in map.results]

    def read_mixed_values(self, static: Sequence[int], dynamic: Sequence[SSAValue]) -> list[Number]:
        """Return `static` with each `DYNAMIC_INDEX` replaced by the next `dynamic` value."""
        return [
            self.space.make_constant(n) if isinstance(n, int) else self.read_number(n)
            for n in get_dynamic_index_list(static, dynamic, DYNAMIC_INDEX)
        ]

    def read_array(self, value: SSAValue) -> Array:
        if value not in self.arrays:
            self.arrays[value] = self._create_array(value)
        return self.arrays[value]

    def _create_array(self, value: SSAValue) -> Array:
        op, name = value.owner, value.name_hint or "an array"
        if match_memref(value.type) is None:
            return Array(name, [])
        if isinstance(op, memref.CastOp) and match_memref(op.source.type) is not None:
            return self.read_array(op.source)
        if isinstance(op, memref.ReinterpretCastOp) and (
            view := self._read_reinterpret_cast(op, name)
        ):
            return view
        if not isinstance(op, memref.SubviewOp) or (kept_axes := find_kept_dimensions(op)) is None:
            shape = get_memref_type(value).get_shape()
            if isinstance(op, memref.AllocOp | memref.AllocaOp):
                return Array(name, self.read_mixed_values(shape, op.dynamic_sizes))
            make_constant = self.space.make_constant
            return Array(name, [None if n == DYNAMIC_INDEX else make_constant(n) for n in shape])
        offsets = self.read_mixed_values(op.static_offsets.get_values(), op.offsets)
        steps = self.read_mixed_values(op.static_strides.get_values(), op.strides)
        extents = self.read_mixed_values(op.static_sizes.get_values(), op.sizes)

        def map_to_source(subscripts: Sequence[Number]) -> list[Number]:
            source_subscripts = list(offsets)
            for axis, subscript in zip(kept_axes, subscripts, strict=True):
                source_subscripts[axis] = apply_operator(
                    "addi", source_subscripts[axis], apply_operator("muli", subscript, steps[axis])
                )
            return source_subscripts

        source = self.read_array(op.source)
        return Array(
            name,
            [extents[axis] for axis in kept_axes],
            source.argument_index,
            source,
            map_to_source,
        )

    def _read_reinterpret_cast(self, op: memref.ReinterpretCastOp, name: str) -> Array | None:
        """Read a view of an entire dense argument array as flat subscripts into that array."""
        source = self.read_array(op.source)
        if source.argument_index is None or source.source or not source.is_dense:
            return None
        length = reduce(
            partial(self.evaluate_operator, "muli"), source.extents, self.space.make_constant(1)
        )
        (offset,) = self.read_mixed_values(op.static_offsets.get_values(), op.offsets)
        strides = self.read_mixed_values(op.static_strides.get_values(), op.strides)

        def map_to_source(subscripts: Sequence[Number]) -> list[Number]:
            terms = map(partial(self.evaluate_operator, "muli"), subscripts, strides, strict=True)
            return [reduce(partial(apply_operator, "addi"), terms, offset)]

        flat_name = source.name if len(source.extents) == 1 else f"{source.name}, flattened"
        flat = Array(flat_name, [length], source.argument_index)
        extents = self.read_mixed_values(op.static_sizes.get_values(), op.sizes)
        return Array(name, extents, source.argument_index, flat, map_to_source)
