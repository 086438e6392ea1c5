"""Simplifies the operands of a `linalg.generic`, so that only real data flow connects the ops."""

from collections.abc import Sequence

from xdsl.dialects import tensor
from xdsl.dialects.builtin import DYNAMIC_INDEX
from xdsl.dialects.linalg.ops import GenericOp
from xdsl.ir import Operation, SSAValue

from ...builder import OpBuilder
from ...engine import RuleSet, rule, satisfies
from ..generics import Access, Generic
from ..shapes import get_shape, is_tensor, is_undefined
from ..sizes import build_empty_like, find_destination
from .terms import (
    Values,
    generic,
    is_pure,
    match_rearrangement,
    root,
)


def _strip_cast(access: Access) -> Access:
    """Return `access` on the source of a cast, unless the cast adds a static size."""
    if not isinstance(op := access.value.owner, tensor.CastOp):
        return access
    pairs = zip(get_shape(op.source), get_shape(access.value), strict=True)
    is_redundant = all(new in (old, DYNAMIC_INDEX) for old, new in pairs)
    return access._replace(value=op.source) if is_redundant else access


def _list_required_inputs(op: GenericOp) -> list[Access]:
    """Return the distinct tensors that `op` reads, and those that alone give a trip count."""
    consumer = Generic.from_op(op)
    inputs = [(_strip_cast(x), consumer.is_read(k)) for k, x in enumerate(consumer.inputs)]
    required = list(dict.fromkeys(x for x, is_read in inputs if is_read and is_tensor(x.value)))
    for access, _ in inputs:
        known = {loop for other in (*required, *consumer.outputs) for loop in other.loops}
        required += [access] * (not known.issuperset(access.loops))
    return required


def _has_redundant_inputs(op: GenericOp) -> bool:
    return set(required := _list_required_inputs(op)) != set(
        inputs := Generic.from_op(op).inputs
    ) or len(required) < len(inputs)


@rule(generic, when=is_pure & satisfies("{} has a redundant input", _has_redundant_inputs, root))
def drop_redundant_inputs(root: GenericOp, build: OpBuilder):
    """The body uses a scalar directly, and needs no unused, repeated or cast tensor."""
    consumer, inputs = Generic.from_op(root), _list_required_inputs(root)

    def get_elements(elements: Values) -> Values:
        by_access = dict(zip(inputs, elements, strict=False))
        old = [by_access.get(_strip_cast(access), access.value) for access in consumer.inputs]
        return [*old, *elements[len(inputs) :]]

    return consumer.rebuild(inputs, consumer.outputs, get_elements, build)


def _replace_output(
    consumer: Generic, index: int, output: SSAValue, build: OpBuilder
) -> Sequence[SSAValue]:
    outputs = list(consumer.outputs)
    outputs[index] = outputs[index]._replace(value=output)
    return consumer.rebuild(consumer.inputs, outputs, lambda elements: elements, build)


def _find_stale_output(op: GenericOp) -> int | None:
    consumer = Generic.from_op(op)
    indices = (k for k, output in enumerate(op.outputs) if isinstance(output.owner, GenericOp))
    return next((k for k in indices if consumer.is_overwritten(len(op.inputs) + k)), None)


@rule(generic, when=is_pure)
def skip_overwritten_producer(root: GenericOp, build: OpBuilder):
    """An output whose elements are all replaced needs only the sizes of its own destination."""
    if (index := _find_stale_output(root)) is None:
        return None
    destination = find_destination(root.outputs[index])
    assert destination is not None
    return _replace_output(Generic.from_op(root), index, destination, build)


def _find_updated_output(op: GenericOp) -> int | None:
    consumer = Generic.from_op(op)
    for index, output in enumerate(consumer.outputs):
        is_update = consumer.is_read(len(op.inputs) + index)
        if is_update and output.is_permutation(consumer.loop_count):
            return index
    return None


@rule(generic, when=is_pure)
def read_output_as_input(root: GenericOp, build: OpBuilder):
    """Where one iteration updates each element, it reads the initial value, as from an input."""
    if (index := _find_updated_output(root)) is None:
        return None
    consumer, count = Generic.from_op(root), len(root.inputs)

    def get_elements(elements: Values) -> Values:
        old = [*elements[:count], *elements[count + 1 :]]
        old[count + index] = elements[count]
        return old

    inputs = [*consumer.inputs, consumer.outputs[index]]
    return consumer.rebuild(inputs, consumer.outputs, get_elements, build)


def _is_separated(initializer: Operation, op: Operation) -> bool:
    """Return whether another user or another loop nest comes between `initializer` and `op`."""
    if initializer.parent is not op.parent or not initializer.results[0].has_one_use():
        return True
    other = initializer.next_op
    while other is not None and other is not op:
        if other.regions and not set(other.results) & set(op.operands):
            return True
        other = other.next_op
    return False


def _find_distant_initializer(op: GenericOp) -> int | None:
    for index, output in enumerate(op.outputs):
        producer = match_rearrangement(output)
        if producer and is_undefined(producer.outputs[0].value) and _is_separated(producer.op, op):
            return index
    return None


@rule(generic, when=is_pure, benefit=-1)
def repeat_initializer(root: GenericOp, build: OpBuilder):
    """Each reduction gets a fill of its own, just before it, instead of a copy of a shared one."""
    if (index := _find_distant_initializer(root)) is None:
        return None
    producer = match_rearrangement(root.outputs[index])
    assert producer is not None
    (copy,) = _replace_output(producer, 0, build_empty_like(root.outputs[index], build), build)
    return _replace_output(Generic.from_op(root), index, copy, build)


RULES = RuleSet.of_module(globals())
