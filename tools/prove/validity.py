"""Finds the errors of a rewrite that are detectable without evaluating it."""

from collections.abc import Iterable
from traceback import walk_tb

from xdsl.dialects.builtin import TensorType, VectorType
from xdsl.ir import Attribute, Operation
from xdsl.rewriter import Rewriter
from xdsl.utils.exceptions import VerifyException
from xdsl.utils.hints import isa

from vdialects.errors import InputError
from vdialects.upstream.types import match_vector

from ...patterns.engine import RuleSet, apply_greedily, get_fast_math_flags
from ...patterns.engine.flags import NO_FLAGS
from .comparison import RELAXING_FLAGS
from .evaluation import get_format
from .instances.generator import Instance


def apply_meanings(meanings: RuleSet, *instances: Instance) -> None:
    """Rewrite the user's ops in `instances` into known ones. An error names the rule at fault."""
    try:
        for instance in instances if meanings.rules else ():
            apply_greedily(meanings, instance.module)
    except Exception as error:
        lines = {frame.f_code: line for frame, line in walk_tb(error.__traceback__)}
        for rule in meanings.rules:
            if (code := rule.result.__code__) in lines:
                location = f"{code.co_filename}:{lines[code]}"
                raise InputError(f"{location}: the meaning {rule.name} raises {error!r}") from None
        raise
    for instance in instances if meanings.rules else ():
        _convert_tensors_to_vectors(instance)


def _convert_tensors_to_vectors(instance: Instance) -> None:
    """Make each static tensor a flat vector. Only elementwise ops on tensors have semantics."""
    results = (result for op in instance.block.walk() for result in op.results)
    for value in (*instance.block.args, *results):
        if isa(type := value.type, TensorType) and type.has_static_shape():
            vector = VectorType(type.element_type, [type.element_count()])
            Rewriter.replace_value_with_new_type(value, vector)


def find_invalid_op(before: Instance, new_ops: Iterable[Operation]) -> str | None:
    """Describe a new op that does not verify, or that has a relaxing flag which `before` lacks."""
    allowed = NO_FLAGS.union(*map(get_fast_math_flags, before.block.walk()))
    for op in new_ops:
        if gained := get_fast_math_flags(op) & RELAXING_FLAGS - allowed:
            return f"{op.name} gains {' '.join(sorted(gained))}"
        try:
            op.verify()
        except VerifyException as error:
            return f"it builds an invalid {op.name}: {str(error).splitlines()[0]}"
    return None


def find_type_change(before: Instance, after: Instance) -> str | None:
    """Describe a result whose type differs in `after`, if any. An index may become an i64."""

    def get_layout(type: Attribute) -> object:
        return get_format(type), (shape := match_vector(type)) and shape.get_shape()

    for old, new in zip(before.outputs, after.outputs, strict=True):
        if get_layout(old) != get_layout(new):
            return f"a result of type {old} becomes one of type {new}"
    return None
