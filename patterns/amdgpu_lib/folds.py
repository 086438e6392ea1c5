"""Folds constant calls, and simplifies `fma`, division and square roots."""

from collections.abc import Sequence
from math import isnan

from xdsl.dialects.builtin import f32
from xdsl.ir import Operation, SSAValue

from vdialects.amdgpu_lib.functions import HALF, NATIVE, STANDARD
from vdialects.upstream.types import match_vector

from ..builder import OpBuilder
from ..engine import Op, RuleSet, const, element_is, has_flags, rule, satisfies
from ..values import get_constant_lanes
from .terms import (
    add,
    arguments,
    c,
    get_library_function,
    get_op_class,
    list_op_classes,
    match_calls,
    multiply,
    require_functions,
    x,
    y,
    z,
)

_F32_MIN_NORMAL = 2.0**-126
_BITWISE_FUNCTIONS = ("fabs", "copysign")


def _match_fma(*operands: object):
    return match_calls("fma mad", *operands, commutative=True)


def _are_constants(values: Sequence[SSAValue]) -> bool:
    return all(map(get_constant_lanes, values))


def _build_constants(
    root: Operation, build: OpBuilder, *, is_correctly_rounded: bool
) -> list[SSAValue] | None:
    operands = [get_constant_lanes(operand) or () for operand in root.operands]
    if get_library_function(root).name in _BITWISE_FUNCTIONS and any(
        isnan(x) for lanes in operands for x in lanes
    ):
        return None  # A Python float would lose the payload, which these functions keep.
    # mpmath is slow to import, and most programs have nothing to fold.
    from .evaluation import evaluate_op

    if (results := evaluate_op(root, operands, is_correctly_rounded)) is None:
        return None
    type = root.results[0].type
    return [build.constant(lanes if match_vector(type) else lanes[0], type) for lanes in results]


_CALLS = [Op(cls)(*arguments) for cls in list_op_classes()]
_has_constant_arguments = satisfies("{} are constants", _are_constants, arguments)


@rule(*_CALLS, when=_has_constant_arguments)
def fold_constants(root: Operation, build: OpBuilder):
    """The correctly rounded result is within every ULP bound and meets every special case."""
    return _build_constants(root, build, is_correctly_rounded=True)


@rule(*_CALLS, when=_has_constant_arguments)
def evaluate_expansion(root: Operation, build: OpBuilder):
    """The result has the bits that the op's expansion computes at run time."""
    return _build_constants(root, build, is_correctly_rounded=False)


@rule(*_match_fma(0.0, y, z), *_match_fma(-0.0, y, z), when=has_flags("nnan", "nsz"))
def fma_of_zero(z: SSAValue):
    """Without the flags, an infinite `y` gives NaN, and 0 + -0 gives +0."""
    return z


@rule(*_match_fma(1.0, y, z))
def fma_of_one(y: SSAValue, z: SSAValue):
    """The product is exact, so only the sum rounds."""
    return add(y, z)


@rule(*match_calls("fma mad", x, y, -0.0))
def fma_plus_negative_zero(x: SSAValue, y: SSAValue):
    """Adding -0 changes no value, not even the sign of a zero."""
    return multiply(x, y)


@rule(*match_calls("fma mad", x, y, 0.0), when=has_flags("nsz"))
def fma_plus_zero(x: SSAValue, y: SSAValue):
    """Adding +0 changes only a product of -0."""
    return multiply(x, y)


def has_normal_reciprocal(c: float) -> bool:
    return _F32_MIN_NORMAL <= abs(c) <= 1 / _F32_MIN_NORMAL


@rule(
    *match_calls("divide", x, const(c), forms=(NATIVE, HALF)),
    when=satisfies("{0} and 1 / {0} are normal in f32", has_normal_reciprocal, c),
)
def multiply_by_reciprocal(x: SSAValue, c: float):
    """Two roundings are well within the ULP bound if neither `c` nor `1 / c` is subnormal."""
    return multiply(x, 1 / c)


def is_scalar(x: SSAValue) -> bool:
    return match_vector(x.type) is None


@require_functions("sqrt", form=NATIVE)
@rule(
    *match_calls("sqrt", x, forms=(STANDARD, HALF)),
    when=has_flags("afn") & element_is(x, f32) & satisfies("{} is a scalar", is_scalar, x),
)
def approximate_sqrt(x: SSAValue):
    """By policy, `afn` accepts the accuracy of the hardware instruction."""
    return Op(get_op_class(NATIVE, "sqrt"))(x)


RULES = RuleSet.of_module(globals())
