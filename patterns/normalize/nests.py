"""Builds loop nests from the outermost loop inwards."""

from collections.abc import Callable, Mapping, Sequence

from xdsl.dialects import affine, memref
from xdsl.dialects.builtin import DYNAMIC_INDEX, AffineMapAttr, IntegerAttr
from xdsl.ir import Block, Operation, Region, SSAValue
from xdsl.ir.affine import AffineBinaryOpExpr, AffineDimExpr, AffineExpr, AffineMap, AffineSymExpr

from vdialects.upstream.types import get_memref_type

from ..builder import INDEX, OpBuilder

Bound = tuple[AffineMap, Sequence[SSAValue]]
LoopFactory = Callable[[Sequence[SSAValue], Region], Operation]
"""Creates a loop op from the initial loop-carried values and a body region."""
BodyBuilder = Callable[[Sequence[SSAValue], Sequence[SSAValue], OpBuilder], Sequence[SSAValue]]
"""Takes the counters and the loop-carried values, and returns the next loop-carried values."""


def build_nest(
    loops: Sequence[LoopFactory],
    initial_values: Sequence[SSAValue],
    terminator: type[Operation],
    build_body: BodyBuilder,
    build: OpBuilder,
    counters: Sequence[SSAValue] = (),
) -> Sequence[SSAValue]:
    """Build `loops`, outermost first, around `build_body`. Return the final loop-carried values."""
    if not loops:
        return build_body(counters, initial_values, build)
    block = Block(arg_types=[INDEX, *(value.type for value in initial_values)])
    inner, (counter, *carried) = build.into(block), block.args
    inner.op(
        terminator,
        build_nest(loops[1:], carried, terminator, build_body, inner, [*counters, counter]),
    )
    return build.insert(loops[0](initial_values, Region(block))).results


def _substitute_variables(
    expr: AffineExpr, substitutions: Mapping[AffineExpr, AffineExpr]
) -> AffineExpr:
    """Apply `substitutions` to `expr`. xDSL's own substitution rejects a semi-affine expression."""
    if isinstance(expr, AffineBinaryOpExpr):
        return AffineBinaryOpExpr(
            expr.kind,
            _substitute_variables(expr.lhs, substitutions),
            _substitute_variables(expr.rhs, substitutions),
        )
    return substitutions.get(expr, expr)


def drop_unused_operands(map: AffineMap, operands: Sequence[SSAValue]) -> Bound:
    """Return `map` and `operands` without the dimensions and symbols that `map` does not use."""
    used = {part for result in map.results for part in result.dfs()}
    dims = [k for k in range(map.num_dims) if AffineDimExpr(k) in used]
    symbols = [k for k in range(map.num_symbols) if AffineSymExpr(k) in used]
    substitutions: dict[AffineExpr, AffineExpr] = {
        kind(old): kind(new)
        for kind, indices in ((AffineDimExpr, dims), (AffineSymExpr, symbols))
        for new, old in enumerate(indices)
    }
    results = tuple(_substitute_variables(result, substitutions) for result in map.results)
    used_operands = [*(operands[k] for k in dims), *(operands[map.num_dims + k] for k in symbols)]
    return AffineMap(len(dims), len(symbols), results), used_operands


def make_affine_loop_factory(lower: Bound, upper: Bound, step: int = 1) -> LoopFactory:
    lower, upper = drop_unused_operands(*lower), drop_unused_operands(*upper)
    maps = AffineMapAttr(lower[0]), AffineMapAttr(upper[0])
    return lambda initial_values, body: affine.ForOp.from_region(
        lower[1],
        upper[1],
        initial_values,
        [v.type for v in initial_values],
        *maps,
        body,
        IntegerAttr(step, INDEX),
    )


def make_counted_loop_factory(trip_count: SSAValue | int) -> LoopFactory:
    """Return a factory of `affine.for` loops from 0 to `trip_count`."""
    zero = AffineMap.constant_map(0), ()
    if isinstance(trip_count, int):
        return make_affine_loop_factory(zero, (AffineMap.constant_map(trip_count), ()))
    return make_affine_loop_factory(zero, (AffineMap(0, 1, (AffineExpr.symbol(0),)), [trip_count]))


def get_dimension_size(array: SSAValue, dim: int, build: OpBuilder) -> SSAValue | int:
    """Return the size of `array` in `dim`: an int if it is static, or else a `memref.dim`."""
    size = get_memref_type(array).get_shape()[dim]
    if size != DYNAMIC_INDEX:
        return size
    return build(memref.DimOp, array, build.constant(dim), type=INDEX)


def move_body(block: Block, arguments: Sequence[SSAValue], build: OpBuilder) -> Operation:
    """Move the ops of `block` to `build`, except the terminator, which is returned."""
    for old, new in zip(block.args, arguments, strict=True):
        new.name_hint = new.name_hint or old.name_hint
        old.replace_all_uses_with(new)
    *ops, terminator = block.ops
    for op in ops:
        build.builder.insert(block.detach_op(op))
    return terminator
