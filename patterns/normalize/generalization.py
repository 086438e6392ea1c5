"""Rewrites every other `linalg` op as `linalg.generic`, on tensors or on memrefs.

    linalg.matvec ins(A, x) outs(y)
    ==>  linalg.generic {(m, k), (k), (m)} ins(A, x) outs(y) { yield y + a * x }

The loops, the casts and the order of the arithmetic are MLIR's.
"""

from collections.abc import Callable, Sequence
from typing import Any

from xdsl.dialects import arith, linalg, math, memref, tensor
from xdsl.dialects.builtin import DYNAMIC_INDEX, ArrayAttr, MemRefType, TensorType
from xdsl.dialects.linalg.attrs import IteratorType, IteratorTypeAttr
from xdsl.ir import Block, Operation, Region, SSAValue
from xdsl.ir.affine import AffineMap

from vdialects.upstream import load_op_classes, refine_nested_ops
from vdialects.upstream.linalg.bodies import get_element_types
from vdialects.upstream.linalg.ops import GenericOp, SoftmaxOp
from vdialects.upstream.linalg.shared import (
    create_map_array,
    create_projection,
    get_tensor_types,
    infer_iterator_types,
)

from ..builder import INDEX, OpBuilder, move_region
from ..engine import RuleSet, apply_greedily, rule

NAMED_OPS = [
    op
    for name, op in load_op_classes("linalg").items()
    if name
    not in ("linalg.generic", "linalg.index", "linalg.pack", "linalg.softmax", "linalg.unpack")
]
ElementBuilder = Callable[[Sequence[SSAValue], OpBuilder], Sequence[SSAValue]]
"""Takes an element of each operand, and returns the new element of each output."""


def build_generic(
    build: OpBuilder,
    inputs: Sequence[SSAValue],
    outputs: Sequence[SSAValue],
    maps: Sequence[AffineMap],
    iterator_types: Sequence[IteratorTypeAttr | str] | None,
    body: Region | ElementBuilder,
) -> linalg.ops.GenericOp:
    """Build a `linalg.generic`, with a result for each output that is a tensor.

    Without `iterator_types`, the iterators that the last map does not use are reductions.
    """
    if not isinstance(body, Region):
        block = Block(arg_types=get_element_types([*inputs, *outputs]))
        inner = build.into(block)
        inner.op(linalg.ops.YieldOp, body(block.args, inner))
        body = Region(block)
    kinds = infer_iterator_types(maps[-1]) if iterator_types is None else iterator_types
    op = GenericOp.build(
        operands=[inputs, outputs],
        result_types=[get_tensor_types(outputs)],
        properties={
            "indexing_maps": create_map_array(maps),
            "iterator_types": ArrayAttr(
                IteratorTypeAttr(IteratorType(k)) if isinstance(k, str) else k for k in kinds
            ),
        },
        regions=[body],
    )
    build.insert(op)
    return op


@rule(*NAMED_OPS)
def generalize_named_op(root: Any, build: OpBuilder):
    """A named op is a generic one whose maps and body follow from its name."""
    refine_nested_ops(root)
    maps, kinds = [map.data for map in root.get_indexing_maps()], root.get_iterator_types().data
    body = move_region(root.regions[0])
    return tuple(build_generic(build, root.dps_inputs(), root.dps_inits(), maps, kinds, body).res)


def _build_reduced_array(source: SSAValue, reduced_dim: int, build: OpBuilder) -> SSAValue:
    """Build an uninitialised tensor or memref with the shape of `source` but for `reduced_dim`."""
    type: Any = source.type
    is_tensor = type.name == TensorType.name
    kept = {dim: size for dim, size in enumerate(type.get_shape()) if dim != reduced_dim}
    sizes = [
        build(tensor.DimOp if is_tensor else memref.DimOp, source, build.constant(dim), type=INDEX)
        for dim, size in kept.items()
        if size == DYNAMIC_INDEX
    ]
    if is_tensor:
        return build(tensor.EmptyOp, *sizes, type=TensorType(type.element_type, kept.values()))
    allocation = memref.AllocOp(sizes, [], MemRefType(type.element_type, kept.values()))
    return build.insert(allocation).results[0]


@rule(SoftmaxOp)
def decompose_softmax(root: Any, build: OpBuilder):
    """Each row takes its maximum, the exponentials of the differences, their sum and a division."""
    source, dim = root.input, root.dimension.value.data
    rank, element_type = source.type.get_num_dims(), source.type.element_type
    identity, projection = AffineMap.identity(rank), create_projection(rank, [dim])
    rows = _build_reduced_array(source, dim, build)

    def apply(
        inputs: list[SSAValue], output: SSAValue, maps: list[AffineMap], body: ElementBuilder
    ) -> SSAValue:
        return (*build_generic(build, inputs, [output], maps, None, body).res, output)[0]

    def reduce_rows(array: SSAValue, initial_value: float, combiner: type[Operation]) -> SSAValue:
        maps = [AffineMap(rank - 1, 0, ()), AffineMap.identity(rank - 1)]
        filled = apply(
            [build.constant(initial_value, element_type)], rows, maps, lambda x, _: x[:1]
        )
        return apply([array], filled, [identity, projection], lambda x, b: [b(combiner, *x)])

    maps = [identity, projection, identity]
    maxima = reduce_rows(source, -float("nan"), arith.MaxnumfOp)
    numerators = apply(
        [source, maxima], root.output, maps, lambda x, b: [b(math.ExpOp, b(arith.SubfOp, *x[:2]))]
    )
    sums = reduce_rows(numerators, 0.0, arith.AddfOp)
    result = apply([numerators, sums], root.output, maps, lambda x, b: [b(arith.DivfOp, *x[:2])])
    if root.results:
        return (result,)
    build.op(memref.DeallocOp, [rows])
    return ()


RULES = RuleSet.of_module(globals()).require()


def generalize_linalg_ops(scope: Operation) -> None:
    """Rewrite each `linalg` op in `scope` as `linalg.generic`."""
    apply_greedily(RULES, scope)
