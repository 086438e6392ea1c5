"""Rewrites `linalg.pack`, `linalg.unpack`, `tensor.gather` and `tensor.scatter` element by element.

pack(%A, tiles=[8])    ==>    generate(lambda tile, k: extract(%A, 8 * tile + k))
"""

from collections.abc import Callable, Sequence
from typing import Any

from xdsl.dialects import arith, cf, scf, tensor
from xdsl.dialects.linalg.ops import IndexOp
from xdsl.ir import SSAValue

from vdialects.upstream.linalg.packing import PackOp, UnpackOp
from vdialects.upstream.tensor import GatherOp, ScatterOp

from ..builder import INDEX, OpBuilder
from ..checks.folding import FoldingBuilder, Index
from ..engine import RuleSet, rule
from ..normalize.desugaring.function_values import build_branch
from ..normalize.nests import build_nest
from .generics import build_elementwise
from .shapes import (
    build_empty,
    cast_tensor,
    get_scalar_type,
    get_shape,
    materialize_index,
    merge_sizes,
)
from .sizes import build_sizes

type Values = Sequence[SSAValue]


def _build_extract(source: SSAValue, subscripts: Sequence[Index], build: OpBuilder) -> SSAValue:
    indices = [materialize_index(subscript, build) for subscript in subscripts]
    return build(tensor.ExtractOp, source, *indices, type=get_scalar_type(source))


def _generate_result(
    root: Any,
    sizes: Sequence[Index],
    build_element: Callable[[Values, OpBuilder], SSAValue],
    build: OpBuilder,
) -> SSAValue:
    def build_body(_: Values, build: OpBuilder) -> Values:
        indices = [build(IndexOp, type=INDEX, dim=axis) for axis in range(len(sizes))]
        return [build_element(indices, build)]

    target = build_empty(get_scalar_type(root.result), sizes, build)
    return cast_tensor(
        build_elementwise([], [target], build_body, build)[0], root.result.type, build
    )


def _get_tile_sizes(root: Any) -> dict[int, Index]:
    tiles = merge_sizes(root.static_inner_tiles.get_values(), root.inner_tiles)
    return dict(zip(root.inner_dims_pos.get_values(), tiles, strict=True))


def _assert_tile_sizes(root: Any, tiled: SSAValue, build: OpBuilder) -> None:
    fold, tiles = FoldingBuilder(build), _get_tile_sizes(root).values()
    actual_sizes = build_sizes(tiled, build)[len(root.outer_axes) :]
    for tile, actual in zip(tiles, actual_sizes, strict=True):
        if not (isinstance(tile, int) and isinstance(actual, int)):
            is_equal = build.compare("eq", *map(fold.materialize_value, (tile, actual)))
            build.insert(cf.AssertOp(is_equal, "the tiled tensor does not have the inner_tiles"))


@rule(PackOp)
def pack_to_generic(root: Any, build: OpBuilder):
    """An element of a tile is one of the source, or else the padding value."""
    tiles, sizes = _get_tile_sizes(root), build_sizes(root.source, build)
    _assert_tile_sizes(root, root.dest, build)

    def build_element(indices: Values, build: OpBuilder) -> SSAValue:
        fold = FoldingBuilder(build)
        by_axis: dict[int, Index] = dict(zip(root.outer_axes, indices, strict=False))
        for (axis, tile), index in zip(tiles.items(), indices[len(sizes) :], strict=True):
            by_axis[axis] = fold.add_terms(fold.multiply_factors(tile, by_axis[axis]), index)
        subscripts = [by_axis[axis] for axis in range(len(sizes))]
        if root.padding_value is None:
            return _build_extract(root.source, subscripts, build)
        is_inside = fold.build_and(fold.compare_indices("slt", by_axis[k], sizes[k]) for k in tiles)
        return build_branch(
            fold.materialize_value(is_inside),
            lambda build: [_build_extract(root.source, subscripts, build)],
            lambda _: [root.padding_value],
            build,
        )[0]

    return _generate_result(root, build_sizes(root.dest, build), build_element, build)


@rule(UnpackOp)
def unpack_to_generic(root: UnpackOp, build: OpBuilder):
    """The quotient of a subscript by its tile size is the tile, and the remainder is within it."""
    tiles = {axis: materialize_index(n, build) for axis, n in _get_tile_sizes(root).items()}
    _assert_tile_sizes(root, root.source, build)

    def build_element(indices: Values, build: OpBuilder) -> SSAValue:
        outer: list[SSAValue] = [
            build(arith.DivSIOp, indices[axis], tiles[axis]) if axis in tiles else indices[axis]
            for axis in root.outer_axes
        ]
        inner = [build(arith.RemSIOp, indices[axis], tile) for axis, tile in tiles.items()]
        return _build_extract(root.source, [*outer, *inner], build)

    return _generate_result(root, build_sizes(root.dest, build), build_element, build)


def _build_indirect_subscripts(
    root: Any, whole: SSAValue, indices: Values, build: OpBuilder
) -> list[SSAValue]:
    """Return the subscripts in `whole` of the element of the slices that has `indices`."""
    axes, rank = root.indexed_axes, len(get_shape(whole))
    count = len(get_shape(root.indices)) - 1
    kept = [k for k in range(rank) if k not in axes or len(indices) == count + rank]
    by_axis = dict(zip(kept, indices[count:], strict=True))
    for position, axis in enumerate(axes):
        index = _build_extract(root.indices, [*indices[:count], position], build)
        by_axis[axis] = (
            index if index.type == INDEX else build(arith.IndexCastOp, index, type=INDEX)
        )
    return [by_axis[axis] for axis in range(rank)]


@rule(GatherOp)
def gather_to_generic(root: Any, build: OpBuilder):
    """The last axis of `indices` holds the subscripts of one slice."""
    sizes, source_sizes = build_sizes(root.indices, build)[:-1], build_sizes(root.source, build)
    keeps_rank = len(get_shape(root.result)) == len(sizes) + len(source_sizes)
    for axis, size in enumerate(source_sizes):
        sizes += [1] * keeps_rank if axis in root.indexed_axes else [size]

    def build_element(indices: Values, build: OpBuilder) -> SSAValue:
        subscripts = _build_indirect_subscripts(root, root.source, indices, build)
        return _build_extract(root.source, subscripts, build)

    return _generate_result(root, sizes, build_element, build)


@rule(ScatterOp)
def scatter_to_loops(root: Any, build: OpBuilder):
    """The elements are inserted in row-major order."""
    zero, one = build.constant(0), build.constant(1)

    def make_loop_factory(stop: SSAValue) -> Any:
        return lambda values, body: scf.ForOp(zero, stop, one, values, body)  # pyright: ignore

    def build_body(indices: Values, carried: Values, build: OpBuilder) -> Values:
        element = _build_extract(root.source, indices, build)
        subscripts = _build_indirect_subscripts(root, root.dest, indices, build)
        return [build(tensor.InsertOp, element, *carried, *subscripts, type=root.dest.type)]

    loops = [
        make_loop_factory(materialize_index(n, build)) for n in build_sizes(root.source, build)
    ]
    return tuple(build_nest(loops, [root.dest], scf.YieldOp, build_body, build))


RULES = RuleSet.of_module(globals()).require()
