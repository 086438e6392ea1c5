"""Computes the elements of a tensor where they are read, so that the tensor is never stored.

    T[j, i] = exp(A[i, j])
    S[j] += T[j, i]             ==>     S[j] += exp(A[i, j])

Fills, broadcasts and transposes become subscripts of any consumer. Arithmetic is fused only into
consumers that read each element once, so never into an operand of a matrix product.
"""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import starmap

from xdsl.dialects import scf, tensor
from xdsl.dialects.linalg.ops import GenericOp
from xdsl.ir import Block, Operation, Region, SSAValue, Use
from xdsl.ir.affine import AffineExpr

from ...analysis.op_costs import is_cheap
from ...builder import OpBuilder
from ...checks.folding import FoldingBuilder
from ...engine import Op, RuleSet, rule, satisfies, variables
from ...normalize.affine import expand_expression
from ..generics import Access, Generic, build_generic, build_index, create_loops, substitute_loops
from ..shapes import Slice, get_scalar_type, get_shape, is_tensor
from .terms import (
    Values,
    determines_loops,
    generic,
    has_no_effect,
    is_input,
    is_pure,
    is_used_once_nearby,
    list_computations,
    list_read_accesses,
    match_elementwise,
    match_rearrangement,
    source,
)

_MAX_REPEATED_OPS = 3
"""A producer of up to this many cheap ops costs less to repeat than to store and load."""
_MAX_BODY_OPS = 128
"""Each fusion copies the body, so without a limit a long chain would take quadratic time."""

type ElementBuilder = Callable[[Values, OpBuilder], SSAValue]

(subscripts,) = variables("subscripts")


def _is_read_once(use: Use[SSAValue], producer: Operation) -> bool:
    """Return whether `use` is an input of a generic beside `producer`, with no element repeated."""
    op = use.operation
    if not (isinstance(op, GenericOp) and is_input(use) and op.parent is producer.parent):
        return False
    consumer = Generic.from_op(op)
    return consumer.inputs[use.index].is_permutation(consumer.loop_count) and has_no_effect(op)


def _is_cheaper_to_repeat(producer: Generic) -> bool:
    ops, accesses = list_computations(producer), list_read_accesses(producer)
    stream_count = sum(access.is_permutation(producer.loop_count) for access in accesses)
    return len(ops) <= _MAX_REPEATED_OPS and all(map(is_cheap, ops)) and stream_count <= 1


def _saves_work(producer: Generic, consumer: Generic) -> bool:
    (result,), ops = producer.op.results, list_computations(producer)
    if not ops:
        return True
    is_small = len(ops) + len(list_computations(consumer)) <= _MAX_BODY_OPS
    if not is_small or not all(_is_read_once(use, producer.op) for use in result.uses):
        return False
    return result.has_one_use() or _is_cheaper_to_repeat(producer)


def _map_loops(producer: Generic, subscripts: Sequence[AffineExpr]) -> list[AffineExpr]:
    """Return the loops of the iteration of `producer` that computes the element `subscripts`."""
    by_loop = dict(zip(producer.outputs[0].loops, subscripts, strict=True))
    return [by_loop[loop] for loop in range(producer.loop_count)]


def _compose_accesses(producer: Generic, access: Access) -> list[Access]:
    """Return the accesses by which the consumer's iterations would compute `access`."""
    loops = _map_loops(producer, access.subscripts)
    reads = list_read_accesses(producer)
    return [Access(value, substitute_loops(subscripts, loops)) for value, subscripts in reads]


def _inline_producer(
    producer: Generic, access: Access, reads: Values, build: OpBuilder
) -> SSAValue:
    """Build the element `access` of `producer`, given an element for each operand that it reads."""
    remaining = iter(reads)
    elements = [next(remaining) if x.first_use else x for x in producer.body.args]
    return producer.inline_body(elements, _map_loops(producer, access.subscripts), build)[0]


def _splice_inputs(consumer: Generic, index: int, accesses: Sequence[Access]) -> list[Access]:
    return [*consumer.inputs[:index], *accesses, *consumer.inputs[index + 1 :]]


def _keeps_trip_counts(consumer: Generic, index: int, accesses: Sequence[Access]) -> bool:
    inputs = _splice_inputs(consumer, index, accesses)
    return determines_loops([*inputs, *consumer.outputs], consumer.loop_count)


def _replace_input(
    consumer: Generic,
    index: int,
    accesses: Sequence[Access],
    build_element: ElementBuilder,
    build: OpBuilder,
) -> Values:
    """Rebuild `consumer` so that it computes its input `index` from the elements of `accesses`."""
    end, loops = index + len(accesses), create_loops(consumer.loop_count)
    inputs = list(dict.fromkeys(spliced := _splice_inputs(consumer, index, accesses)))

    def build_body(elements: Values, build: OpBuilder) -> Values:
        by_access = dict(zip(inputs, elements, strict=False))
        elements = [*map(by_access.__getitem__, spliced), *elements[len(inputs) :]]
        element = build_element(elements[index:end], build)
        return consumer.inline_body([*elements[:index], element, *elements[end:]], loops, build)

    return build_generic(inputs, consumer.outputs, consumer.iterators, build_body, build)


def _find_fusable_input(consumer: Generic) -> tuple[int, Generic] | None:
    for index, access in enumerate(consumer.inputs):
        producer = match_elementwise(access.value)
        if producer is None or not _saves_work(producer, consumer):
            continue
        if _keeps_trip_counts(consumer, index, _compose_accesses(producer, access)):
            return index, producer
    return None


@rule(generic, when=is_pure, benefit=-2)
def fuse_elementwise_producer(root: GenericOp, build: OpBuilder):
    """One iteration of the producer computes each element, so the consumer can run it instead."""
    consumer = Generic.from_op(root)
    if (match := _find_fusable_input(consumer)) is None:
        return None
    index, producer = match
    access = consumer.inputs[index]
    accesses, build_element = (
        _compose_accesses(producer, access),
        partial(_inline_producer, producer, access),
    )
    return _replace_input(consumer, index, accesses, build_element, build)


def _match_padding(result: SSAValue) -> Generic | None:
    """Return the fill of which `result` is a version with one dense box replaced."""
    op = result.owner
    if not isinstance(op, tensor.InsertSliceOp) or set(Slice.from_op(op).steps) != {1}:
        return None
    border = match_rearrangement(op.dest)
    return None if border is None or list_read_accesses(border) else border


def _build_padded_element(access: Access, border: Generic, _: Values, build: OpBuilder) -> SSAValue:
    insert, fold = access.value.owner, FoldingBuilder(build)
    assert isinstance(insert, tensor.InsertSliceOp)
    box, type = Slice.from_op(insert), get_scalar_type(access.value)
    indices = [build_index(subscript, build) for subscript in access.subscripts]
    shifted = list(map(fold.subtract_term, indices, box.offsets, strict=True))
    is_inside = fold.build_and(
        test
        for axis, (index, size) in enumerate(zip(shifted, box.sizes, strict=True))
        if size != get_shape(access.value)[axis]
        for test in (
            fold.compare_indices("sle", 0, index),
            fold.compare_indices("slt", index, size),
        )
    )
    kept = [
        fold.materialize_value(shifted[k]) for k in box.find_kept_axes(get_shape(insert.source))
    ]
    inner, outer = build.into(inside := Block()), build.into(outside := Block())
    inner.op(scf.YieldOp, [inner(tensor.ExtractOp, insert.source, *kept, type=type)])
    outer.op(scf.YieldOp, [_inline_producer(border, access, (), outer)])
    branch = scf.IfOp(fold.materialize_value(is_inside), [type], Region(inside), Region(outside))
    return build.insert(branch).results[0]


@rule(generic, when=is_pure, benefit=-3)
def fuse_padding(root: GenericOp, build: OpBuilder):
    """An element comes from the source if its subscripts lie in the box, or else from the fill."""
    consumer = Generic.from_op(root)
    for index, access in enumerate(consumer.inputs):
        is_read_once = access.is_permutation(consumer.loop_count) and is_used_once_nearby(
            access.value
        )
        border = _match_padding(access.value) if is_read_once else None
        if border is not None and _keeps_trip_counts(consumer, index, ()):
            build_element = partial(_build_padded_element, access, border)
            return _replace_input(consumer, index, (), build_element, build)
    return None


def _is_computable(result: SSAValue) -> bool:
    is_free = match_rearrangement(result) is not None
    return is_free or (is_used_once_nearby(result) and match_elementwise(result) is not None)


@rule(
    Op(tensor.ExtractOp)(source, *subscripts),
    when=satisfies("{} is elementwise, and free or used once", _is_computable, source),
)
def compute_extracted_element(source: SSAValue, subscripts: Values, build: OpBuilder):
    """One iteration of the producer computes that element."""
    producer = match_elementwise(source)
    assert producer is not None
    indices = dict(zip(producer.outputs[0].loops, subscripts, strict=True))
    loops = [indices[loop] for loop in range(producer.loop_count)]

    def build_element(index: int, access: Access) -> SSAValue:
        if not (producer.is_read(index) and is_tensor(access.value)):
            return access.value
        indices = [expand_expression(x, len(loops), loops, build) for x in access.subscripts]
        return build(tensor.ExtractOp, access.value, *indices, type=get_scalar_type(access.value))

    elements = list(starmap(build_element, enumerate(producer.accesses)))
    return producer.copy_body(elements, loops.__getitem__, build)[0]


RULES = RuleSet.of_module(globals())
