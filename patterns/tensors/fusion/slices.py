"""Computes only the slice that is read, and computes a result where it is going to be inserted.

T = relu(A);  R = insert_slice(T, P)    ==>    T = relu(A) outs(extract_slice(P));  R = ...
"""

from functools import cache

from xdsl.dialects import tensor
from xdsl.dialects.linalg.ops import GenericOp
from xdsl.ir import Operation, SSAValue
from xdsl.ir.affine import AffineDimExpr

from ...builder import OpBuilder
from ...checks.folding import FoldingBuilder
from ...engine import RuleSet, rule, satisfies, single_use, variables
from ..generics import (
    Access,
    Generic,
    build_generic,
    build_index,
    create_parallel_iterators,
)
from ..shapes import (
    Slice,
    build_empty,
    get_scalar_type,
    get_shape,
)
from ..sizes import build_sizes
from .reshapes import build_squeeze, build_unsqueeze
from .terms import (
    RESHAPE_OPS,
    Values,
    expand_shape,
    extract_slice,
    generic,
    has_simple_subscripts,
    insert_slice,
    is_input,
    is_used_once_nearby,
    match_elementwise,
    match_generic,
    match_rearrangement,
    offsets,
    root,
    sizes,
    source,
    steps,
    target,
    value,
)

(shape,) = variables("shape")
_SLICE = [*offsets], [*sizes], [*steps]


def _is_only_input(result: SSAValue) -> bool:
    """Return whether only generics read `result`. A slice that is written must stay in place."""
    return all(
        _is_only_input(op.results[0])
        if isinstance(op := use.operation, RESHAPE_OPS)
        else is_input(use)
        for use in result.uses
    )


def _can_slice_operands(result: SSAValue, root: Operation) -> bool:
    producer = (
        match_elementwise(result) if is_used_once_nearby(result) else match_rearrangement(result)
    )
    is_simple = producer is not None and has_simple_subscripts(producer.accesses)
    return is_simple and _is_only_input(root.results[0])


@rule(
    extract_slice(source, *_SLICE),
    when=satisfies("{} is elementwise, and {} is only read", _can_slice_operands, source, root),
)
def slice_producer_operands(root: Operation, source: SSAValue, build: OpBuilder):
    """The iterations that compute the slice read slices of the operands."""
    producer, whole = match_elementwise(source), Slice.from_op(root)
    assert producer is not None
    output = producer.outputs[0]
    ranges = dict(
        zip(output.loops, zip(whole.offsets, whole.sizes, whole.steps, strict=True), strict=True)
    )

    def slice_access(access: Access) -> Access:
        if not access.loops:
            return access
        axes = [
            ranges[subscript.position] if isinstance(subscript, AffineDimExpr) else (0, size, 1)
            for subscript, size in zip(
                access.subscripts, build_sizes(access.value, build), strict=True
            )
        ]
        return access._replace(
            value=Slice(*zip(*axes, strict=True)).build_extract(access.value, build)
        )

    def build_body(elements: Values, build: OpBuilder) -> Values:
        fold = FoldingBuilder(build)

        def get_index(loop: int) -> SSAValue:
            offset, _, step = ranges[loop]
            scaled = fold.multiply_factors(build_index(AffineDimExpr(loop), build), step)
            return fold.materialize_value(fold.add_terms(scaled, offset))

        return producer.copy_body(elements[:-1], cache(get_index), build)

    inputs = list(map(slice_access, producer.accesses))
    output = output._replace(value=build_empty(get_scalar_type(source), whole.sizes, build))
    (result,) = build_generic(inputs, [output], producer.iterators, build_body, build)
    if result.type == root.results[0].type:
        return result
    return build_unsqueeze(build_squeeze(result, build), root.results[0], build)


def _adds_only_unit_axes(expanded: SSAValue, source: SSAValue) -> bool:
    """Return whether `source` is `expanded` without any of its axes of size 1."""
    return get_shape(source) == tuple(size for size in get_shape(expanded) if size != 1)


@rule(
    insert_slice(expand_shape(source, *shape).named(value), target, *_SLICE),
    when=satisfies("{} only adds unit axes to {}", _adds_only_unit_axes, value, source),
)
def insert_without_unit_axes(root: Operation, source: SSAValue, target: SSAValue, build: OpBuilder):
    """An insert may leave out axes of size 1."""
    return Slice.from_op(root).build_insert(source, target, build)


def _covers_unit_axes(root: Operation, expanded: SSAValue) -> bool:
    pairs = zip(Slice.from_op(root).sizes, get_shape(expanded), strict=True)
    return all(size == 1 for size, whole in pairs if whole == 1)


@rule(
    insert_slice(source, expand_shape(target, *shape).named(value), *_SLICE),
    when=satisfies("{} only adds unit axes to {}", _adds_only_unit_axes, value, target)
    & satisfies("{} has size 1 on the unit axes of {}", _covers_unit_axes, root, value)
    & single_use(value),
)
def insert_before_unit_axes(
    root: Operation, source: SSAValue, target: SSAValue, value: SSAValue, build: OpBuilder
):
    """On an axis of size 1, a slice of size 1 is the whole axis."""
    whole, kept = Slice.from_op(root), [k for k, size in enumerate(get_shape(value)) if size != 1]
    lists = (
        tuple(entries[k] for k in kept) for entries in (whole.offsets, whole.sizes, whole.steps)
    )
    result = Slice(*lists).build_insert(build_squeeze(source, build), target, build)
    return build_unsqueeze(result, value, build)


def _can_redirect(result: SSAValue) -> bool:
    """Return whether one generic defines `result`, from an output that is undefined or a fill."""
    if not is_used_once_nearby(result) or (producer := match_generic(result)) is None:
        return False
    output = producer.outputs[0].value
    if (initializer := match_rearrangement(output)) is not None:
        output = initializer.outputs[0].value
    return isinstance(output.owner, tensor.EmptyOp)


def _redirect_output(producer: Generic, target: Access, build: OpBuilder) -> SSAValue:
    """Rebuild `producer` with the output `target`, which first gets the old initial values."""
    if not producer.is_overwritten(len(producer.inputs)):
        old = producer.outputs[0]
        axes = [old.subscripts.index(subscript) for subscript in target.subscripts]
        copy = Access(target.value, tuple(map(AffineDimExpr, axes)))
        iterators = create_parallel_iterators(len(axes))
        (initial,) = build_generic(
            [Access.from_identity(old.value)], [copy], iterators, lambda x, _: x[:1], build
        )
        target = target._replace(value=initial)
    return producer.rebuild(producer.inputs, [target], lambda elements: elements, build)[0]


def _has_distinct_subscripts(result: SSAValue) -> bool:
    producer = match_generic(result)
    return producer is not None and len(set(producer.outputs[0].loops)) == len(get_shape(result))


@rule(
    insert_slice(source, target, *_SLICE),
    when=satisfies("{} can be computed elsewhere", _can_redirect, source)
    & satisfies("each axis of {} has its own loop", _has_distinct_subscripts, source),
)
def compute_in_slice(root: Operation, source: SSAValue, target: SSAValue, build: OpBuilder):
    """The insert replaces that slice anyway, so the producer can take it as its output."""
    producer, slice = match_generic(source), Slice.from_op(root)
    assert producer is not None
    view = slice.build_op(tensor.ExtractSliceOp, [target], source.type, build)
    result = _redirect_output(producer, producer.outputs[0]._replace(value=view), build)
    return slice.build_insert(result, target, build)


def _is_outer_transpose(op: GenericOp) -> bool:
    """Return whether `op` permutes the axes of a reduction's result, but for the last."""
    copy = match_rearrangement(op.results[0]) if op.results else None
    if copy is None or len(copy.inputs) != 1 or copy.yielded_values[0] is not copy.body.args[0]:
        return False
    (source,), (target,) = copy.inputs, copy.outputs
    return (
        source.is_permutation(copy.loop_count)
        and source.subscripts[-1:] == target.subscripts[-1:]
        and isinstance(target.value.owner, tensor.EmptyOp)
        and _can_redirect(source.value)
        and _has_distinct_subscripts(source.value)
    )


@rule(generic, when=satisfies("{} transposes the rows of a result", _is_outer_transpose, root))
def transpose_producer_output(root: GenericOp, build: OpBuilder):
    """The producer can write each element where the transpose would copy it."""
    copy, producer = Generic.from_op(root), match_generic(root.inputs[0])
    assert producer is not None
    by_loop = dict(zip(copy.inputs[0].loops, producer.outputs[0].subscripts, strict=True))
    target = Access(root.outputs[0], tuple(by_loop[loop] for loop in copy.outputs[0].loops))
    return _redirect_output(producer, target, build)


RULES = RuleSet.of_module(globals())
