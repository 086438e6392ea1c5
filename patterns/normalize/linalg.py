"""Lowers `linalg` on memrefs to affine loop nests, in the order of each op's iterators.

    linalg.add ins(A, B) outs(C)    ==>    for i in range(n): C[i] = A[i] + B[i]

xDSL's own lowering lacks `broadcast` and `reduce`, and does not check dynamic sizes.
"""

from collections.abc import Callable, Sequence
from typing import Any, cast

from xdsl.dialects import affine, arith, cf, linalg
from xdsl.dialects.builtin import AffineMapAttr
from xdsl.dialects.linalg.abstract_ops import DestinationStyleOperation
from xdsl.ir import Operation, SSAValue
from xdsl.ir.affine import AffineDimExpr, AffineMap

from vdialects.errors import InputError, format_location
from vdialects.upstream import refine_nested_ops
from vdialects.upstream.types import match_memref

from ..builder import INDEX, OpBuilder
from ..engine import RuleSet, rule
from .generalization import NAMED_OPS, decompose_softmax
from .nests import (
    build_nest,
    drop_unused_operands,
    get_dimension_size,
    make_counted_loop_factory,
    move_body,
)
from .views.sizes import find_size

SIZES_CHECKED = "vd.sizes_checked"
"""Marks a `linalg` op whose operands are known to have matching sizes."""


def _materialize_size(size: SSAValue | int, build: OpBuilder) -> SSAValue:
    return build.constant(size) if isinstance(size, int) else size


def build_trip_counts(
    root: Operation,
    maps: Sequence[AffineMap],
    build: OpBuilder,
    get_size: Callable[[SSAValue, int, OpBuilder], SSAValue | int] = get_dimension_size,
) -> list[Any]:
    """Return the trip count of each loop, and check that every operand's size matches them."""
    axes = [
        (operand_index, dim, expr, get_size(array, dim, build))
        for operand_index, (array, map) in enumerate(zip(root.operands, maps, strict=True))
        for dim, expr in enumerate(map.results)
    ]
    is_checked = SIZES_CHECKED in root.attributes

    def rank_axis(axis: tuple[int, int, object, object]) -> tuple[bool, bool]:
        """Prefer a static size. Among equal ones, other nests share that of an allocation."""
        is_defined = is_checked and find_size(root.operands[axis[0]], axis[1]) is not None
        return not isinstance(axis[-1], int), not is_defined

    counts: dict[int, SSAValue | int] = {}
    for *_, expr, size in sorted(axes, key=rank_axis):
        if isinstance(expr, AffineDimExpr):
            counts.setdefault(expr.position, size)
    trip_counts = [counts[loop] for loop in range(maps[0].num_dims)]
    for operand_index, dim, expr, size in () if is_checked else axes:
        used_counts = [trip_counts[loop] for loop in sorted(expr.used_dims())]
        message = f"dimension {dim} of operand {operand_index} does not fit the other operands"
        # A generic may be the expansion of another op, which only its location identifies.
        message = message if root.name == linalg.ops.GenericOp.name else f"{root.name}: {message}"
        if isinstance(expr, AffineDimExpr):
            if used_counts[0] is size or used_counts[0] == size:
                continue
            if isinstance(size, int):
                raise InputError(f"{format_location(root)}: {message}")
            is_valid = build.compare("eq", size, _materialize_size(used_counts[0], build))
        elif all(isinstance(number, int) for number in (size, *used_counts)):
            continue
        else:
            values = [_materialize_size(count, build) for count in trip_counts]
            last = expr.replace_dims_and_symbols(
                [AffineDimExpr(k) - 1 for k in range(len(trip_counts))], ()
            )
            map = AffineMapAttr(AffineMap(len(trip_counts), 0, (last,)))
            last_index = build(affine.ApplyOp, *values, type=INDEX, map=map)
            is_valid = build.compare("ult", last_index, _materialize_size(size, build))
            for count in values:
                is_valid = build(
                    arith.OrIOp, is_valid, build.compare("eq", count, build.constant(0))
                )
        build.op(cf.AssertOp, [is_valid], msg=message)
    return trip_counts


def _find_structured_parent(op: Operation) -> Operation | None:
    parent = op.parent_op()
    while parent is not None and not isinstance(parent, DestinationStyleOperation):
        parent = parent.parent_op()
    return parent


@rule(linalg.ops.GenericOp, *NAMED_OPS)
def lower_linalg(root: Operation, build: OpBuilder):
    """Each iteration loads an element of each operand, runs the body, and stores its results."""
    refine_nested_ops(root)
    maps, block = [map.data for map in cast(Any, root).get_indexing_maps()], root.regions[0].block
    index_ops = [op for op in block.walk() if isinstance(op, linalg.ops.IndexOp)]
    index_ops = [op for op in index_ops if _find_structured_parent(op) is root]

    def build_body(counters: Sequence[SSAValue], _: object, build: OpBuilder) -> Sequence[SSAValue]:
        bounds = (drop_unused_operands(map, counters) for map in maps)
        accesses = [(AffineMapAttr(map), subscripts) for map, subscripts in bounds]
        elements = [
            build(affine.LoadOp, operand, *subscripts, type=array.element_type, map=map)
            if (array := match_memref(operand.type)) is not None
            else operand
            for operand, (map, subscripts) in zip(root.operands, accesses, strict=True)
        ]
        for index in index_ops:
            index.results[0].replace_all_uses_with(counters[index.dim.value.data])
            cast(Any, index.parent).erase_op(index)
        results = tuple(move_body(block, elements, build).operands)
        outputs = list(zip(root.operands, accesses, strict=True))[len(accesses) - len(results) :]
        for result, (array, (map, subscripts)) in zip(results, outputs, strict=True):
            build.op(affine.StoreOp, [result, array, *subscripts], map=map)
        return ()

    loops = [make_counted_loop_factory(count) for count in build_trip_counts(root, maps, build)]
    return tuple(build_nest(loops, (), affine.YieldOp, build_body, build))


RULES = RuleSet([decompose_softmax, lower_linalg]).require()
